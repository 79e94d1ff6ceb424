"""What each workbook format's reader returns."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from passo.i18n import InputError, _
from passo.importers.cells import Cell
from passo.importers.lines import Line

MAX_NAME_CHARACTERS = 100
MAX_MERGED_CELLS = 100_000
MAX_SERIAL_DAYS = 2_900_000  # keeps the year below 10000, the limit of `datetime`


@dataclass
class SheetFindings:
    """A sheet's metadata, which `Worksheet.iterate_lines` collects for the report."""

    uncomputed_formula_lines: list[int] = field(default_factory=list)  # one item for each cell
    formula_results: set[Cell] = field(default_factory=set)
    has_hidden_columns: bool = False
    distant_cell_line: int | None = None  # the first line with a value beyond MAX_LINE_WIDTH
    # The column index, first line and last line of each vertically merged cell.
    merged_cells: list[tuple[int, int, int]] = field(default_factory=list)

    def add_merged_cell(self, column_index: int, first_line: int, last_line: int) -> None:
        """Ignores a cell that spans only one line."""
        if last_line > first_line:
            self.merged_cells.append((column_index, first_line, last_line))
        if len(self.merged_cells) > MAX_MERGED_CELLS:
            raise InputError(_("This sheet has more than {limit} merged cells."), limit=MAX_MERGED_CELLS)


@dataclass
class Worksheet:
    name: str
    iterate_lines: Callable[[SheetFindings], Iterator[Line]]
    is_hidden: bool = False
    is_active: bool = False

    def __post_init__(self) -> None:
        self.name = self.name[:MAX_NAME_CHARACTERS]


def parse_stored_number(text: str) -> float:
    """Parse a number in a workbook's XML. An integral value becomes an int."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def format_iso_date(text: str) -> str:
    return text.replace("T", " ").removesuffix(" 00:00:00")


def format_serial_date(days: float, is_1904_system: bool) -> Cell:
    """Format a count of `days` as an ISO date, or as a time if it is below 1. Out of range, it stays a number."""
    if not 0 <= days < MAX_SERIAL_DAYS:
        return days
    epoch = datetime.datetime(1904, 1, 1) if is_1904_system else datetime.datetime(1899, 12, 30)
    timestamp = epoch + datetime.timedelta(seconds=round(days * 86_400))
    return timestamp.time().isoformat() if days < 1 else format_iso_date(timestamp.isoformat())
