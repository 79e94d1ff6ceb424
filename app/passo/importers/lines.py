"""A file's lines of cells, before interpretation, and the limits on their size."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from passo.i18n import InputError, _
from passo.importers.cells import Cell
from passo.problems.table import MAX_COLUMNS, MAX_ROWS

EXTRA_LINE_ALLOWANCE = 50  # for titles, totals and notes
EXTRA_COLUMN_ALLOWANCE = 50  # for empty columns beside the table
MAX_LINE_WIDTH = MAX_COLUMNS + EXTRA_COLUMN_ALLOWANCE
MAX_LINE_NUMBER = 2**20 + 1  # Excel's last row, and a "sep=" line
MAX_CELL_CHARACTERS = 32_767  # as in Excel
MAX_TOTAL_CHARACTERS = 10_000_000
NOT_A_TABLE = _(
    "This is not a CSV, TSV, ARFF, xlsx, xls or ods file. Save it in one of those formats, or paste its cells."
)
TOO_MANY_ROWS = _("This table has more than {limit} rows.")
TOO_MANY_COLUMNS = _("This table has more than {limit} columns.")
TOO_MUCH_TEXT = _("The cells of this table hold more than {limit} characters in total.")
CELL_TOO_LONG = _("Line {line} has a cell of more than {limit} characters.")


@dataclass(slots=True)
class Line:
    number: int  # from 1, as a spreadsheet program counts it
    cells: list[Cell]
    trailing_empty_count: int = 0  # the empty cells that `collect_lines` removed from the end
    is_hidden: bool = False
    # For each column index where a vertically merged cell starts, the number of its last line.
    merged_until: Mapping[int, int] | None = None

    @property
    def filled_count(self) -> int:
        """The number of non-empty cells."""
        return len(self.cells) - self.cells.count("")

    @property
    def first_value(self) -> Cell:
        """The first non-empty cell, if there is one."""
        return next((cell for cell in self.cells if cell != ""), "")

    def has_prefix(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(str(self.first_value)) is not None

    def get_cell(self, index: int) -> Cell:
        return self.cells[index] if index < len(self.cells) else ""


def collect_lines(lines: Iterable[Line]) -> list[Line]:
    """Drops empty lines and trailing empty cells. Raises `InputError` at the first line past a limit."""
    collected = []
    character_count = 0
    for line in lines:
        if line.number > MAX_LINE_NUMBER:
            raise InputError(TOO_MANY_ROWS, limit=MAX_ROWS)
        while line.cells and line.cells[-1] == "":
            line.cells.pop()
            line.trailing_empty_count += 1
        if not line.cells:
            continue
        collected.append(line)
        if len(collected) > MAX_ROWS + EXTRA_LINE_ALLOWANCE:
            raise InputError(TOO_MANY_ROWS, limit=MAX_ROWS)
        if len(line.cells) > MAX_LINE_WIDTH:
            raise InputError(TOO_MANY_COLUMNS, limit=MAX_COLUMNS)
        lengths = [len(cell) for cell in line.cells if isinstance(cell, str)]
        if max(lengths, default=0) > MAX_CELL_CHARACTERS:
            raise InputError(CELL_TOO_LONG, line=line.number, limit=MAX_CELL_CHARACTERS)
        character_count += sum(lengths)
        if character_count > MAX_TOTAL_CHARACTERS:
            raise InputError(TOO_MUCH_TEXT, limit=MAX_TOTAL_CHARACTERS)
    return collected
