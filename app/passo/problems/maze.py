"""Mazes, written as rows from the top: "." is free, "#" a wall, S the start and G the goal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from passo.algorithms.arrays import create_rng
from passo.algorithms.search import Graph
from passo.i18n import InputError, _
from passo.problems.grid_world import ACTION_OFFSETS, Cell, format_cell_name

MAX_SIDE = 40  # in cells
WALL_REMOVAL_PROBABILITY = 0.2
TRAP = [
    "............",
    "...######...",
    "........#...",
    "........#...",
    ".S......#.G.",
    "........#...",
    "....#####...",
    "............",
]


@dataclass(frozen=True)
class Maze:
    """Cells are (x, y), from (1, 1) at the bottom left."""

    column_count: int
    row_count: int
    walls: frozenset[Cell]
    start: Cell
    goal: Cell

    @cached_property
    def all_cells(self) -> list[Cell]:
        """The free cells and the walls, row by row from the top left."""
        return [(x, y) for y in range(self.row_count, 0, -1) for x in range(1, self.column_count + 1)]

    @cached_property
    def free_cells(self) -> dict[str, Cell]:
        """State name -> cell, for each cell that is not a wall."""
        return {format_cell_name(cell): cell for cell in self.all_cells if cell not in self.walls}

    def build_graph(self) -> Graph:
        """Joins adjacent free cells with edges of cost 1."""
        names = {cell: name for name, cell in self.free_cells.items()}
        return {
            name: {names[x + dx, y + dy]: 1 for dx, dy in ACTION_OFFSETS if (x + dx, y + dy) in names}
            for (x, y), name in names.items()
        }

    def compute_manhattan_distances(self) -> dict[str, float]:
        """State name -> Manhattan distance to the goal."""
        goal_x, goal_y = self.goal
        return {name: abs(x - goal_x) + abs(y - goal_y) for name, (x, y) in self.free_cells.items()}

    def format_lines(self, overrides: Mapping[Cell, str] | None = None) -> list[str]:
        """The inverse of `parse_maze`. `overrides` replaces the symbols of some cells."""
        symbols = {**dict.fromkeys(self.walls, "#"), self.start: "S", self.goal: "G", **(overrides or {})}
        return [
            "".join(symbols.get((x, y), ".") for x in range(1, self.column_count + 1))
            for y in range(self.row_count, 0, -1)
        ]


def parse_maze(lines: Sequence[str]) -> Maze:
    """Ignores whitespace. Raises `InputError` for the field `maze` if `lines` are not a valid maze."""
    rows = ["".join(line.split()) for line in lines]
    cells_by_symbol: dict[str, list[Cell]] = {symbol: [] for symbol in ".#SG"}
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]) or len(row) > MAX_SIDE:
            message = _(
                "Row {row} from the top has {count} cells. All rows need the same number, at most {limit}."
            )
            raise InputError(message, field="maze", row=index + 1, count=len(row), limit=MAX_SIDE)
        for x, symbol in enumerate(row, 1):
            if symbol not in cells_by_symbol:
                message = _("Row {row} from the top holds “{symbol}”. Write only “.”, “#”, S and G.")
                raise InputError(message, field="maze", row=index + 1, symbol=symbol)
            cells_by_symbol[symbol].append((x, len(rows) - index))
    starts, goals = cells_by_symbol["S"], cells_by_symbol["G"]
    if len(starts) != 1 or len(goals) != 1:
        raise InputError(_("A maze needs exactly one S and one G, in different cells."), field="maze")
    return Maze(len(rows[0]), len(rows), frozenset(cells_by_symbol["#"]), starts[0], goals[0])


def generate_maze(side: int, seed: int) -> Maze:
    """A square maze by randomised depth-first search, with extra walls removed to create alternative routes."""
    rng = create_rng(seed, "data")
    max_odd_coordinate = side - 1 + side % 2
    free_cells, stack = {(1, 1)}, [(1, 1)]
    while stack:
        x, y = stack[-1]
        neighbors = [(x + 2 * dx, y + 2 * dy) for dx, dy in ACTION_OFFSETS]
        unvisited = [
            cell
            for cell in neighbors
            if cell not in free_cells and min(cell) >= 1 and max(cell) <= max_odd_coordinate
        ]
        if unvisited:
            next_x, next_y = unvisited[int(rng.random() * len(unvisited))]
            free_cells |= {(next_x, next_y), ((x + next_x) // 2, (y + next_y) // 2)}
            stack.append((next_x, next_y))
        else:
            stack.pop()
    cells = [(x, y) for x in range(1, side + 1) for y in range(1, side + 1)]
    walls = frozenset(
        cell for cell in cells if cell not in free_cells and rng.random() > WALL_REMOVAL_PROBABILITY
    )
    return Maze(side, side, walls, (1, 1), (max_odd_coordinate, max_odd_coordinate))
