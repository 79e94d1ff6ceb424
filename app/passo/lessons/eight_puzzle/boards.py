"""The main diagram: the current board, the goal, and the successors or the moves of the solution."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from passo.algorithms import search
from passo.algorithms.eight_puzzle import (
    TILES,
    Expanded,
    InversionsCounted,
    Moved,
    ProvedUnsolvable,
    SolutionStep,
    find_moved_tile,
)
from passo.lessons.eight_puzzle.problem import PuzzleProblem
from passo.sdk import Presenter, Step, StepContext
from passo.sdk.panels import (
    Diagram,
    DiagramMark,
    Edge,
    Label,
    LegendEntry,
    Node,
    PanelState,
    Point,
    Role,
    Tile,
)

CENTER_X = 280
LARGE_SQUARE_SIZE, SMALL_SQUARE_SIZE = 68, 38
LINE_HEIGHT = 38
SUCCESSOR_Y, SUCCESSOR_SPACING = 335, 138
MOVES_PER_LINE = 12


class BoardLayout(NamedTuple):
    """Where a board is drawn. Its marks' keys start with `key`, so that a tile slides between steps."""

    key: str
    center: Point
    square_size: float

    def get_square_center(self, square: int) -> Point:
        x, y = self.center
        return x + (square % 3 - 1) * self.square_size, y + (square // 3 - 1) * self.square_size

    def create_marks(
        self, board: str, roles: Mapping[str, Role] = {}, details: Mapping[str, str] = {}
    ) -> Iterator[DiagramMark]:
        """The background and the tiles of `board`. `roles` and `details` are keyed by tile."""
        (x, y), size = self.center, self.square_size
        corner = (x - 1.5 * size - 3, y - 1.5 * size - 3)
        yield Tile(f"{self.key} tray", corner, (3 * size + 6, 3 * size + 6), "muted", 0.3)
        for tile in TILES:
            yield Node(
                f"{self.key} {tile}",
                self.get_square_center(board.index(tile)),
                tile,
                roles.get(tile, "plain"),
                "box",
                size=(size - 4, size - 4),
                detail=details.get(tile, ""),
                text_size=22 if details or size < LARGE_SQUARE_SIZE else 34,
            )


CURRENT_BOARD = BoardLayout("now", (CENTER_X, 118), LARGE_SQUARE_SIZE)
GOAL_BOARD = BoardLayout("goal", (482, 118), SMALL_SQUARE_SIZE)


class BoardDiagram(Presenter[PuzzleProblem, Step]):
    @cached_property
    def panel(self) -> Diagram:
        localizer, (x, y) = self.localizer, GOAL_BOARD.center
        goal_title = Label(
            "goal name", (x, y - 76), localizer.format_message("Goal"), "best", size=18, bold=True
        )
        return Diagram(
            title=localizer.format_message("Board"),
            legend=[
                LegendEntry("best", localizer.format_message("in place"), "square"),
                LegendEntry("frontier", localizer.format_message("misplaced"), "square"),
            ],
            width=2 * CENTER_X,
            height=440,
            static_marks=[*GOAL_BOARD.create_marks(self.problem.goal), goal_title],
            follow_focus=False,
        )

    def render(self, current: StepContext[Step]) -> PanelState:
        step = current.step
        if isinstance(step, InversionsCounted):
            return PanelState(list(CURRENT_BOARD.create_marks(self.problem.start)))
        node = self.problem.get_node(step)
        marks = [*self._render_board(step, node.state), *self._render_costs(node)]
        if isinstance(step, SolutionStep):
            marks += self._render_moves(node)
        elif isinstance(step, Expanded):
            marks += self._render_successors(step)
        return PanelState(marks)

    def _render_board(self, step: Step, board: str) -> Iterator[DiagramMark]:
        """The current board, with each misplaced tile's term in h."""
        costs = self.problem.compute_tile_costs(board, self.params.heuristic)
        roles: dict[str, Role] = {tile: "frontier" if cost else "best" for tile, cost in costs.items()}
        if isinstance(step, ProvedUnsolvable):
            roles = dict.fromkeys(TILES, "pruned")
        elif isinstance(step, Moved):
            roles[step.tile] = "current"
        details = {tile: f"+{cost}" for tile, cost in costs.items() if cost}
        return CURRENT_BOARD.create_marks(board, roles, details)

    def _render_costs(self, node: search.Node) -> Iterator[Label]:
        for line, (symbol, value) in enumerate({"g": node.g, "h": node.h, "f": node.g + node.h}.items()):
            yield Label(
                symbol,
                (50, 80 + LINE_HEIGHT * line),
                f"{symbol} = {self.localizer.format_number(value)}",
                "current" if symbol == "f" else "plain",
                anchor="start",
                size=26,
                bold=symbol == "f",
            )

    def _render_moves(self, node: search.Node) -> Iterator[Label]:
        """The tiles that are moved on the path to `node`."""
        tiles = [find_moved_tile(parent.state, child.state) for parent, child in pairwise(node.get_path())]
        yield Label("slid", (CENTER_X, 280), self.localizer.format_message("tiles slid"), "muted", size=20)
        for line, start in enumerate(range(0, len(tiles), MOVES_PER_LINE)):
            text = " ".join(tiles[start : start + MOVES_PER_LINE])
            yield Label(f"path {line}", (CENTER_X, 318 + LINE_HEIGHT * line), text, size=28, bold=True)

    def _render_successors(self, step: Expanded) -> Iterator[DiagramMark]:
        for index, (board, h, is_added) in enumerate(step.successors):
            x = CENTER_X + (index - (len(step.successors) - 1) / 2) * SUCCESSOR_SPACING
            role: Role = "plain" if is_added else "muted"
            tile_roles: dict[str, Role]
            if is_added:
                tile_roles = {find_moved_tile(step.node.state, board): "current"}
                caption = self._format_successor_cost(step.node.g + 1, h)
            else:
                tile_roles = dict.fromkeys(TILES, "muted")
                caption = self.localizer.format_message("seen before")
            start, end = (CENTER_X + (x - CENTER_X) / 3, 228), (x, SUCCESSOR_Y - 64)
            yield Edge(f"edge {index}", start, end, role, arrow=True, dashed=not is_added)
            layout = BoardLayout(f"child {index}", (x, SUCCESSOR_Y), SMALL_SQUARE_SIZE)
            yield from layout.create_marks(board, tile_roles)
            yield Label(f"f {index}", (x, SUCCESSOR_Y + 80), caption, role, size=19, bold=is_added)

    def _format_successor_cost(self, g: float, h: int) -> str:
        if self.context.hide_answers:  # the quiz asks for h
            return self.localizer.format_formula("g = {g}", g=g)
        return self.localizer.format_formula("{g} + {h} = {f}", g=g, h=h, f=g + h)
