"""The table of the calls in progress, and the tic-tac-toe board."""

from dataclasses import replace
from functools import cached_property

from passo.algorithms.minimax import Decided, MinimaxStep, MoveStep
from passo.lessons.minimax.game_tree import ROOT
from passo.lessons.minimax.presenter import MinimaxPresenter
from passo.problems.games import get_next_player
from passo.sdk import StepContext
from passo.sdk.panels import (
    Diagram,
    DiagramMark,
    Label,
    PanelState,
    Role,
    Row,
    Table,
    TicTacToeBoard,
    create_header_row,
)

BOARD_PANEL_SIZE = 210
MAX_NODE_NAME_LENGTH = 11
NAME_SUFFIX_LENGTH = 9  # the part of a longer name that is shown


def create_board_mark(board: str) -> TicTacToeBoard:
    """The large board that fills the panel of `BoardDiagram`."""
    return TicTacToeBoard("board", (BOARD_PANEL_SIZE / 2, BOARD_PANEL_SIZE / 2), board, BOARD_PANEL_SIZE - 12)


class CallStackTable(MinimaxPresenter):
    """One row for each inner node on the current path."""

    @cached_property
    def panel(self) -> Table:
        return Table(title=self.localizer.format_message("Nodes in progress"), align="llrrr")

    def render(self, current: StepContext[MinimaxStep]) -> PanelState:
        symbols = ("v", "α", "β") if self.params.pruning else ("v",)
        rows = [create_header_row(self.localizer.format_message("node"), "", *symbols)]
        for depth in range(len(current.step.path) + 1):
            path = current.step.path[:depth]
            if not self.tree.children[path]:
                continue
            step = self.history.get_status(path, current.index).step
            values = (step.result.v, step.alpha, step.beta)[: len(symbols)]
            name = self.format_name(path)
            if len(name) > MAX_NODE_NAME_LENGTH:
                name = "…" + name[-NAME_SUFFIX_LENGTH:]
            cells = (name, self.tree.get_player_name(path), *map(self.format_value, values))
            rows.append(Row(str(depth), cells, "current" if path == current.step.path else "plain"))
        return PanelState(rows)


class BoardDiagram(MinimaxPresenter):
    """The root's board. Each empty square shows its number and, once searched, the value of playing there."""

    @cached_property
    def panel(self) -> Diagram:
        title = self.localizer.format_message("{player} to move", player=get_next_player(self.problem.board))
        return Diagram(title=title, width=BOARD_PANEL_SIZE, height=BOARD_PANEL_SIZE, follow_focus=False)

    def render(self, current: StepContext[MinimaxStep]) -> PanelState:
        board = create_board_mark(self.problem.board)
        role: Role = "best" if isinstance(current.step, Decided) else "current"
        marks: list[DiagramMark] = [
            replace(board, role=role, highlighted_square=_get_root_move(current.step))
        ]
        for path in self.tree.children[ROOT]:
            (square,) = path
            x, y = board.get_square_center(square)
            marks.append(Label(f"number {path}", (x - 23, y - 21), str(square + 1), "muted"))
            status = self.history.find_status(path, current.index)
            if status and status.is_finished:
                marks.append(
                    Label(f"value {path}", (x, y + 5), self.format_status(status), "done", size=19, bold=True)
                )
        return PanelState(marks)


def _get_root_move(step: MinimaxStep) -> int | None:
    """The root's move that `step` is searching or has chosen, if any."""
    if isinstance(step, Decided):
        return step.result.move
    if step.path:
        return step.path[0]
    return step.move if isinstance(step, MoveStep) else None
