"""What the search lesson's view, components, narrators and questions share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from passo.algorithms.search import PRIORITY_FUNCTIONS
from passo.lessons.search.history import History, Snapshot
from passo.lessons.search.problem import SearchProblem
from passo.sdk import Presenter, Step, StepContext, Tool, ViewContext
from passo.sdk.panels import Diagram, PanelState, Point

# The quantity that each strategy minimises. Breadth-first and depth-first search use the depth.
PRIORITY_SYMBOLS = {"astar": "f", "greedy": "h", "ucs": "g"}


class SearchPresenter(Presenter[SearchProblem, Step]):
    def __init__(self, context: ViewContext[SearchProblem, Step]) -> None:
        super().__init__(context)
        self.history = context.get_cached(History)
        self.strategy = self.params.strategy
        self.f = PRIORITY_FUNCTIONS[self.strategy]
        self.h_symbol = "h" if self.problem.w == 1 else "w·h"

    @property
    def priority_label(self) -> str:
        """The symbol of the priority, or the translation of "depth"."""
        return PRIORITY_SYMBOLS.get(self.strategy) or self.localizer.format_text("depth")


class StateMap(SearchPresenter, ABC):
    """The main component, which draws each state at a fixed position."""

    panel: Diagram

    def render(self, current: StepContext[Step]) -> PanelState:
        index = self.history.clamp_index(current.index)
        note = self.localizer.format_plural(
            "{n} expanded", "{n} expanded", self.history.expansion_counts[index]
        )
        return replace(self.render_snapshot(self.history.create_snapshot(index)), note=note)

    @abstractmethod
    def render_snapshot(self, snapshot: Snapshot) -> PanelState: ...

    @abstractmethod
    def get_position(self, state: str) -> Point: ...

    @abstractmethod
    def create_tools(self) -> Sequence[Tool]: ...
