"""A diagram of labelled horizontal bars on one scale."""

from collections.abc import Iterator
from dataclasses import dataclass

from passo.panels.base import Point, Role
from passo.panels.diagram import Diagram, DiagramMark, Edge, Label, Tile
from passo.panels.grid import Outline

WIDTH, MIN_HEIGHT, MARGIN = 340, 410, 8
MIN_ROW_HEIGHT, MAX_ROW_HEIGHT = 44, 100
LARGE_FONT_ROW_HEIGHT = 60  # the minimum for the larger font


@dataclass(frozen=True)
class BarChart:
    """The geometry of `row_count` bars whose scale runs from `min_value` to `max_value`."""

    row_count: int
    min_value: float
    max_value: float

    @property
    def row_height(self) -> float:
        return max(MIN_ROW_HEIGHT, min(MAX_ROW_HEIGHT, MIN_HEIGHT / self.row_count))

    def create_panel(self, title: str) -> Diagram:
        return Diagram(title=title, width=WIDTH, height=max(MIN_HEIGHT, self.row_count * self.row_height))

    def get_position(self, row: int, value: float) -> Point:
        """The point at `value` on the centre line of the bar in `row`."""
        fraction = (value - self.min_value) / (self.max_value - self.min_value or 1)
        return round(MARGIN + fraction * (WIDTH - 2 * MARGIN), 1), (row + 0.68) * self.row_height

    def create_row_outline(self, row: int) -> DiagramMark:
        top, bottom = (row + 0.1) * self.row_height + 2, (row + 1) * self.row_height - 4
        left, right = 2, WIDTH - 2
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
        return Outline("chosen", corners, "current", 3, dashed=False)

    def create_bar(
        self, key: str, row: int, name: str, value_text: str, span: tuple[float, float], role: Role
    ) -> Iterator[DiagramMark]:
        """The marks of a bar from the value `span[0]` to `span[1]`, which may be the lower of the two."""
        start_x, y = self.get_position(row, span[0])
        end_x, _y = self.get_position(row, span[1])
        thickness = 0.4 * self.row_height
        top = y - thickness / 2
        font_size = 15 if self.row_height < LARGE_FONT_ROW_HEIGHT else 18
        label_y = top - font_size + 3
        yield Label(f"{key} name", (MARGIN, label_y), name, anchor="start", size=font_size)
        yield Label(f"{key} value", (WIDTH - MARGIN, label_y), value_text, role, "end", font_size, bold=True)
        yield Tile(f"{key} track", (MARGIN, top), (WIDTH - 2 * MARGIN, thickness), "muted", 0.12)
        yield Tile(f"{key} bar", (min(start_x, end_x), top), (abs(end_x - start_x), thickness), role, 0.8)
        yield Edge(f"{key} start", (start_x, top - 2), (start_x, top + thickness + 2), "plain", 1.2)
