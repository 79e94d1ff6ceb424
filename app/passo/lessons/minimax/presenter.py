"""What the minimax lesson's view, components, narrator and questions share."""

from math import isfinite

from passo.algorithms.minimax import MinimaxStep, Path
from passo.lessons.minimax.history import History, NodeStatus
from passo.lessons.minimax.problem import MinimaxProblem
from passo.sdk import Highlight, Presenter, ViewContext


class MinimaxPresenter(Presenter[MinimaxProblem, MinimaxStep]):
    def __init__(self, context: ViewContext[MinimaxProblem, MinimaxStep]) -> None:
        super().__init__(context)
        self.history = context.get_cached(History)
        self.tree = self.history.tree

    def format_name(self, path: Path) -> str:
        if self.problem.is_tic_tac_toe and not path:
            return self.localizer.format_message("the start")
        return self.tree.get_node_name(path)

    def highlight_name(self, path: Path) -> Highlight:
        return Highlight(self.format_name(path))

    def format_value(self, value: float) -> str:
        """`value` with the tree's number of decimals, which overrides the format of a placeholder."""
        return self.localizer.format_number(value, self.history.decimals)

    def format_status(self, status: NodeStatus | None) -> str:
        """A node's exact value, or a bound such as "≥3", or "" if nothing is known."""
        if status is None:
            return ""
        if status.is_finished or status.low == status.high:
            return status.bound_sign + self.format_value(status.v)
        sign, bound = ("≥", status.low) if self.tree.is_max(status.step.path) else ("≤", status.high)
        return sign + self.format_value(bound) if isfinite(bound) else ""

    def format_utility(self, path: Path) -> str:
        """The utility of a numeric leaf, or "" for any other node."""
        position = self.tree.positions[path]
        return self.format_value(position) if isinstance(position, int | float) else ""
