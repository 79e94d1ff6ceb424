"""Tables whose rows change from step to step."""

from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from passo.panels.base import Mark, Panel, Role, Symbol, define_value_type
from passo.panels.macros import render_macro


@define_value_type
class Cell:
    """A table cell with formatting. A plain string is also accepted as a cell."""

    text: str
    role: Role | None = None  # colours the text
    bar: float | None = None  # the length of a bar behind the text, as a fraction of the cell's width
    symbol: Symbol | None = None  # shown before the text, in the role's colour
    span: int = 1  # the number of columns that it covers
    shade: float | None = None  # the intensity, from 0 to 1, of a background in the role's colour


@define_value_type
class Row(Mark):
    """One row of a table. Rows appear in the order of `PanelState.marks`."""

    cells: tuple[Cell | str, ...]
    role: Role = "plain"  # the table scrolls to keep the first "current" row in view
    is_header: bool = False


@dataclass(frozen=True, kw_only=True)
class Table(Panel):
    """A panel whose marks are `Row`s.

    `align` has a character for each column: "l" (left), "c" (centre) or "r" (right). Its last character also
    applies to any further columns.
    """

    align: str = "l"
    # The maximum (row count, characters per row) over the run. If given, the text is scaled to fit.
    extent: tuple[int, int] | None = None
    kind = "table"
    mark_type = Row

    def __post_init__(self) -> None:
        if not self.align or not set(self.align) <= set("lcr"):
            raise ValueError(
                f'Table.align requires one of "l", "c" or "r" for each column; received {self.align!r}.'
            )

    def render_mark(self, mark: Row) -> Markup:
        return _render_row(mark, self.align)


def create_header_row(*titles: Cell | str) -> Row:
    """A row of column `titles`, with the key "header"."""
    return Row("header", titles, is_header=True)


@lru_cache(maxsize=8192)
def _render_row(row: Row, align: str) -> Markup:
    aligned_cells, column_index = [], 0
    for cell in row.cells:
        is_plain = not isinstance(cell, Cell)
        aligned_cells.append((cell, is_plain, align[column_index : column_index + 1] or align[-1]))
        column_index += cell.span if isinstance(cell, Cell) else 1
    return render_macro("table.row", row, aligned_cells)
