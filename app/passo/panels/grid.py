"""A grid of square cells on a diagram, and its marks.

Fills and arrows are grouped into one mark per row, so a large grid has few elements, and a step that changes
one cell sends one row.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from passo.panels.base import LegendEntry, Point, Role, define_value_type
from passo.panels.diagram import TEXT_SIZE, Diagram, DiagramMark, Edge, Label

GridCell = tuple[int, int]  # (column, row), from (1, 1) at the bottom left
Side = int  # 0 is up, 1 is right, 2 is down and 3 is left
Fill = tuple[Role, float]  # a role and an opacity from 0 to 1
PathStyle = Literal["fills", "pixels", "walls", "lines", "diagonals", "pointers"]  # CSS class "grid-STYLE"

SIDE_NORMALS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # the outward unit vector of each side, with y downwards
# SVG path data in cell units, starting at a cell's top left corner.
TRIANGLE_PATHS = ("h1l-.5.5z", "m1 0v1l-.5-.5z", "m0 1h1l-.5-.5z", "v1l.5-.5z")  # by side
SQUARE_PATH = "h1v1h-1z"
DIAGONALS_PATH = "l1 1m0-1l-1 1"
# In diagram units.
MARGIN = 26  # at the left and the bottom, for the row and column numbers
PADDING = 6  # at the top and the right
MAX_CELL_SIZE = 150


@define_value_type
class Paths(DiagramMark):
    """A group of SVG paths whose coordinates are in cell units."""

    style: PathStyle
    paths: tuple[tuple[Fill, str], ...]  # the fill and the path data of each
    origin: Point  # the position of their (0, 0), in diagram units
    scale: float  # diagram units per cell
    width: float = 1  # of the stroke, in diagram units
    macro = "grid.paths"


@define_value_type
class Outline(DiagramMark):
    """The border of a polygon, in diagram units."""

    corners: tuple[Point, ...]
    role: Role
    width: float  # of the stroke
    dashed: bool
    macro = "grid.outline"
    z_index = 1


@define_value_type
class CellLabel(Label):
    """A label without a halo, for use on a filled cell."""

    macro = "grid.cell_label"


@dataclass(frozen=True)
class Grid:
    """The geometry of a grid. It creates the diagram, and marks that are positioned by cell."""

    column_count: int
    row_count: int
    walls: Collection[GridCell] = ()
    available_size: tuple[float, float] = (520, 430)  # the maximum (width, height), in diagram units

    @cached_property
    def cell_size(self) -> float:
        """The side length of a cell, in diagram units."""
        width, height = (length - MARGIN - PADDING for length in self.available_size)
        return min(width / self.column_count, height / self.row_count, MAX_CELL_SIZE)

    def get_position(self, cell: GridCell, dx: float = 0, dy: float = 0) -> Point:
        """The point `dx` cells right of and `dy` cells below the centre of `cell`, in diagram units."""
        x, y = self._get_top_left(cell)
        return MARGIN + (x + 0.5 + dx) * self.cell_size, PADDING + (y + 0.5 + dy) * self.cell_size

    def get_side_position(self, cell: GridCell, side: Side, distance: float) -> Point:
        """The point `distance` cells from the centre of `cell` towards `side`, in diagram units."""
        dx, dy = SIDE_NORMALS[side]
        return self.get_position(cell, dx * distance, dy * distance)

    def create_diagram(
        self, title: str, legend: Sequence[LegendEntry] = (), static_marks: Sequence[DiagramMark] = ()
    ) -> Diagram:
        """A panel with the grid lines, the walls, the row and column numbers, and `static_marks`."""
        lines = [f"M{x} 0v{self.row_count}" for x in range(self.column_count + 1)]
        lines += [f"M0 {y}h{self.column_count}" for y in range(self.row_count + 1)]
        walls = self._repeat_path(sorted(self.walls), SQUARE_PATH)
        return Diagram(
            title=title,
            legend=legend,
            width=MARGIN + self.column_count * self.cell_size + PADDING,
            height=MARGIN + self.row_count * self.cell_size + PADDING,
            static_marks=[
                self._create_paths("lines", "lines", {("muted", 1): "".join(lines)}),
                self._create_paths("walls", "walls", {("muted", 1): walls}),
                *self._create_axis_labels(),
                *static_marks,
            ],
            follow_focus=False,
        )

    def create_diagonals(self, cells: Iterable[GridCell]) -> Paths:
        """Lines that divide each of `cells` into four triangles, one for each side."""
        path = self._repeat_path(cells, DIAGONALS_PATH)
        return self._create_paths("diagonals", "diagonals", {("muted", 1): path})

    def create_fills(
        self, key: str, patches: Iterable[tuple[GridCell, Side | None, Fill]]
    ) -> Iterator[Paths]:
        """Fill the triangle on one side of each cell in `patches`, or the whole cell if the side is None."""
        paths_by_row: dict[int, dict[Fill, str]] = defaultdict(lambda: defaultdict(str))
        for cell, side, fill in patches:
            shape = SQUARE_PATH if side is None else TRIANGLE_PATHS[side]
            paths_by_row[cell[1]][fill] += self._move_commands[cell] + shape
        for row, paths in paths_by_row.items():
            yield self._create_paths(f"{key} {row}", "fills", paths)

    def create_arrows(
        self, key: str, arrows: Iterable[tuple[GridCell, Side]], *, length: float, dy: float = 0
    ) -> Iterator[Paths]:
        """An arrow towards the given side in each cell: `length` cells long, `dy` cells below the centre."""
        shapes = [_format_arrow_path(side, length, dy) for side in range(len(SIDE_NORMALS))]
        path_by_row: dict[int, str] = defaultdict(str)
        for cell, side in arrows:
            path_by_row[cell[1]] += self._move_commands[cell] + shapes[side]
        width = min(3.5, max(1.5, length * self.cell_size / 9))
        for row, path in path_by_row.items():
            yield self._create_paths(f"{key} {row}", "pointers", {("plain", 1): path}, width)

    def create_outline(
        self, key: str, cell: GridCell, role: Role, *, side: Side | None = None, dashed: bool = False
    ) -> Outline:
        """The border of `cell`, or of its triangle on `side`."""
        width = min(max(self.cell_size / 28, 2), 5)
        if dashed and side is None:
            width *= 0.7
        corners = self._get_corners(cell, 0.5 - width / 2 / self.cell_size)
        if side is not None:
            corners = [self.get_position(cell), corners[side], corners[(side + 1) % len(corners)]]
        return Outline(key, tuple(corners), role, round(width, 1), dashed)

    def create_inner_outline(self, key: str, cell: GridCell) -> Outline:
        """A thin outline inside `cell`, which can be shown together with that of `create_outline`."""
        return Outline(key, tuple(self._get_corners(cell, 0.45)), "plain", 1.5, dashed=False)

    def create_side_bar(self, key: str, cell: GridCell, side: Side, role: Role) -> Edge:
        """A thick line along the middle of one `side` of `cell`."""
        x, y = self.get_side_position(cell, side, 0.5)
        dx, dy = SIDE_NORMALS[side]
        half_length = self.cell_size * 0.3
        start = (x - dy * half_length, y - dx * half_length)
        end = (x + dy * half_length, y + dx * half_length)
        return Edge(key, start, end, role, width=max(4, self.cell_size / 18))

    def _get_corners(self, cell: GridCell, half_side: float) -> list[Point]:
        """The corners of a square centred in `cell`, clockwise from top left. `half_side` is in cells."""
        signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        return [self.get_position(cell, x * half_side, y * half_side) for x, y in signs]

    def _get_top_left(self, cell: GridCell) -> tuple[int, int]:
        """The top left corner of `cell`, in cell units from that of the grid."""
        return cell[0] - 1, self.row_count - cell[1]

    @cached_property
    def _move_commands(self) -> dict[GridCell, str]:
        """The path command that moves to each cell's top left corner."""
        cells = [(x + 1, y + 1) for x in range(self.column_count) for y in range(self.row_count)]
        return {cell: "M{} {}".format(*self._get_top_left(cell)) for cell in cells}

    def _repeat_path(self, cells: Iterable[GridCell], path: str) -> str:
        """Path data that draw the relative `path` in each of `cells`."""
        return "".join(self._move_commands[cell] + path for cell in cells)

    def _create_paths(self, key: str, style: PathStyle, paths: dict[Fill, str], width: float = 1) -> Paths:
        return Paths(key, style, tuple(paths.items()), (MARGIN, PADDING), self.cell_size, width)

    def _create_axis_labels(self) -> Iterator[Label]:
        """The column and row numbers. Small cells get only every second or fifth."""
        if self.cell_size >= 24:
            stride = 1
        elif self.cell_size >= 16:
            stride = 2
        else:
            stride = 5
        size = TEXT_SIZE + 2 if self.cell_size >= 60 else TEXT_SIZE
        for column in range(stride, self.column_count + 1, stride):
            x, bottom = self.get_position((column, 1), dy=0.5)
            yield Label(f"column {column}", (x, bottom + MARGIN / 2), str(column), "muted", size=size)
        for row in range(stride, self.row_count + 1, stride):
            _x, y = self.get_position((1, row))
            yield Label(f"row {row}", (MARGIN / 2, y), str(row), "muted", size=size)


def _format_arrow_path(side: Side, length: float, dy: float) -> str:
    """Path data for an arrow towards `side`, in cell units, relative to a cell's top left corner."""
    x, y = (length * component for component in SIDE_NORMALS[side])
    shaft = f"m{0.5 - x / 2:.3g} {0.5 + dy - y / 2:.3g}l{x:.3g} {y:.3g}"
    left, right = (f"{(sign * y - x) / 3:.3g} {(-sign * x - y) / 3:.3g}" for sign in (1, -1))
    head = f"m{left}l{(x - y) / 3:.3g} {(x + y) / 3:.3g}l{right}"
    return shaft + head
