"""A maze, coloured by the status of each cell in the search."""

from collections.abc import Iterator, Mapping, Sequence

from passo.algorithms import search
from passo.lessons.search.history import Snapshot
from passo.lessons.search.presenter import StateMap
from passo.lessons.search.problem import SearchProblem
from passo.problems.grid_world import Cell, format_cell_name
from passo.problems.maze import Maze
from passo.sdk import Gesture, ParamUpdates, Step, Target, Tool, ViewContext
from passo.sdk.panels import (
    TEXT_SIZE,
    CellLabel,
    DiagramMark,
    Fill,
    Grid,
    LegendEntry,
    Node,
    PanelState,
    Point,
    Role,
)

FILLS: Mapping[Role, Fill] = {
    "done": ("done", 0.3),
    "frontier": ("frontier", 0.7),
    "current": ("current", 0.4),
    "best": ("best", 0.65),
}
MIN_LABELED_CELL_SIZE = 34  # in diagram units; a smaller cell cannot hold its priority


class MazeMap(StateMap):
    def __init__(self, context: ViewContext[SearchProblem, Step], maze: Maze) -> None:
        super().__init__(context)
        localizer = self.localizer
        self.maze = maze
        self.grid = Grid(maze.column_count, maze.row_count, maze.walls, available_size=(520, 445))
        legend = [
            LegendEntry("done", localizer.format_message("expanded"), "square"),
            LegendEntry("frontier", localizer.format_message("frontier"), "square"),
            LegendEntry("current", localizer.format_message("path in hand"), "square"),
            LegendEntry("best", localizer.format_message("route"), "square"),
        ]
        self.panel = self.grid.create_diagram(localizer.format_message("Maze"), legend)

    def get_position(self, state: str) -> Point:
        return self.grid.get_position(self.maze.free_cells[state])

    def render_snapshot(self, snapshot: Snapshot) -> PanelState:
        grid, cells, step = self.grid, self.maze.free_cells, snapshot.highlighted_step
        visited = {node.state: (node, role) for node, role in snapshot.roles.items() if role != "pruned"}
        visited |= {node.state: (node, "current") for node in _get_current_path(step)}
        fills = ((cells[state], None, FILLS[role]) for state, (_node, role) in visited.items())
        marks: list[DiagramMark] = list(grid.create_fills("seen", fills))
        if step:
            is_skipped = isinstance(step, search.Skipped)
            marks.append(grid.create_outline("current", cells[step.node.state], "current", dashed=is_skipped))
        if grid.cell_size >= MIN_LABELED_CELL_SIZE:
            marks += [
                self._create_priority_label(node, role)
                for node, role in visited.values()
                if cells[node.state] not in (self.maze.start, self.maze.goal)
            ]
        marks += self._create_endpoint_marks()
        return PanelState(marks, self.get_position(snapshot.node.state))

    def _create_priority_label(self, node: search.Node, role: Role) -> CellLabel:
        return CellLabel(
            f"f {node.state}",
            self.get_position(node.state),
            self.localizer.format_number(abs(self.f(node)), 1),
            size=max(TEXT_SIZE, self.grid.cell_size / 3),
            bold=role == "frontier",
        )

    def _create_endpoint_marks(self) -> Iterator[Node]:
        side = max(20, self.grid.cell_size * 0.7)
        for symbol, cell in (("S", self.maze.start), ("G", self.maze.goal)):
            yield Node(
                symbol,
                self.grid.get_position(cell),
                symbol,
                shape="circle" if symbol == "S" else "box",
                size=(side, side),
                text_size=max(TEXT_SIZE, side * 0.6),
                solid=True,
            )

    def create_tools(self) -> Sequence[Tool]:
        maze, cells, localizer = self.maze, self.maze.all_cells, self.localizer
        targets = [
            Target(self.grid.get_position(cell), format_cell_name(cell), cell_size=self.grid.cell_size)
            for cell in cells
        ]

        def set_symbols(symbols: Mapping[Cell, str]) -> ParamUpdates:
            return {"maze": maze.format_lines(symbols)}

        def paint_walls(gesture: Gesture) -> ParamUpdates:
            """Clears the stroke's cells if it begins on a wall, and otherwise fills them."""
            symbol = "." if cells[gesture.target] in maze.walls else "#"
            stroke = {cells[target] for target in gesture.targets} - {maze.start, maze.goal}
            return set_symbols(dict.fromkeys(stroke, symbol))

        def move_start(gesture: Gesture) -> ParamUpdates:
            return set_symbols({maze.start: ".", cells[gesture.target]: "S"})

        def move_goal(gesture: Gesture) -> ParamUpdates:
            return set_symbols({maze.goal: ".", cells[gesture.target]: "G"})

        return [
            Tool("wall", localizer.format_message("Build or clear walls"), "paint", paint_walls, targets),
            Tool("start", localizer.format_message("Move the start"), "pick", move_start, targets),
            Tool("goal", localizer.format_message("Move the goal"), "pick", move_goal, targets),
        ]


def _get_current_path(step: search.SearchStep | None) -> list[search.Node]:
    """The path to the node that `step` is expanding, or an empty list if there is none."""
    if isinstance(step, search.Generated):
        return step.parent.get_path()
    if isinstance(step, search.Popped | search.LimitReached):
        return step.node.get_path()
    return []
