"""The coalitions with their values, and a waterfall chart from the mean prediction to the example's."""

from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.local_explanations.shapley import (
    AttributeStep,
    CoalitionEvaluated,
    ContributionComputed,
    ShapleyStarted,
    ShapleyValueComputed,
    ShapleyValuesSummed,
    add_member,
    has_member,
    list_coalitions_without,
)
from passo.lessons.local_explanations.problem import LocalProblem
from passo.lessons.local_explanations.shapley.presenter import ShapleyPresenter, format_attribute_symbol
from passo.sdk import Step, StepContext, ViewContext
from passo.sdk.explanations import BarChart
from passo.sdk.panels import (
    Diagram,
    DiagramMark,
    Edge,
    Label,
    Node,
    PanelState,
    Point,
    Role,
    create_weight_label,
    estimate_text_width,
    get_weight_role,
    interpolate_point,
)

WIDTH, HEIGHT = 540, 420
BOX_HEIGHT, MIN_BOX_WIDTH = 48, 64
ROWS_HEIGHT = HEIGHT - 56  # from the empty coalition to the full one
MAX_DOTS_PER_SIZE = 40


def _is_evaluated(S: int, step: Step) -> bool:
    """Whether v(S) is known at `step`. Coalitions are evaluated by size, then in ascending order."""
    if isinstance(step, CoalitionEvaluated):
        return (S.bit_count(), S) <= (step.S.bit_count(), step.S)
    return not isinstance(step, ShapleyStarted)


class CoalitionDiagram(ShapleyPresenter):
    """The panel of `CoalitionLattice` and `CoalitionDotPlot`."""

    def __init__(self, context: ViewContext[LocalProblem, Step]) -> None:
        super().__init__(context)
        self.panel = Diagram(
            title=self.localizer.format_message("Coalitions and v(S)"),
            width=WIDTH,
            height=HEIGHT,
            static_marks=list(self._create_symbol_legend()) if self.should_use_symbols else [],
            follow_focus=False,
        )

    def _create_symbol_legend(self) -> Iterator[DiagramMark]:
        """Two labels on each side of the empty coalition."""
        for j, name in enumerate(self.column_names):
            position = (4 + 326 * (j // 2), 12 + 20 * (j % 2))
            yield Label(
                f"symbol {j}", position, f"{format_attribute_symbol(j)}: {name}", anchor="start", size=15
            )


class CoalitionLattice(CoalitionDiagram):
    """A box for each coalition, and an edge for each attribute that can join it."""

    def render(self, current: StepContext[Step]) -> PanelState:
        highlighted_edges = self._find_highlighted_edges(current.step)
        marks: list[DiagramMark] = []
        for S in range(2**self.n):
            marks.append(self._create_box(S, current.step))
            for j in range(self.n):
                if not has_member(S, j):
                    marks += self._create_edge(S, j, (S, j) in highlighted_edges)
        return PanelState(marks)

    @property
    def _font_size(self) -> int:
        return 16 if self.n < 4 else 14

    def _get_position(self, S: int) -> Point:
        coalitions = self.coalitions_by_size[S.bit_count()]
        x = WIDTH * (coalitions.index(S) + 0.5) / len(coalitions)
        return x, 28 + ROWS_HEIGHT * S.bit_count() / self.n

    def _find_highlighted_edges(self, step: Step) -> list[tuple[int, int]]:
        """The (S, j) of each contribution of the current attribute that is known at `step`."""
        if not isinstance(step, AttributeStep):
            return []
        coalitions = list_coalitions_without(step.j, self.n)
        if isinstance(step, ContributionComputed):
            coalitions = coalitions[: coalitions.index(step.S) + 1]
        return [(S, step.j) for S in coalitions]

    def _create_box(self, S: int, step: Step) -> Node:
        role: Role = "muted"
        value_text = "?"
        if _is_evaluated(S, step):
            role = "current" if S in self._get_current_coalitions(step) else "done"
            value_text = self.localizer.format_number(self.v[S], 3, fixed=True)
        name = self.format_coalition(S)
        size = (max(estimate_text_width(name, self._font_size) + 10, MIN_BOX_WIDTH), BOX_HEIGHT)
        return Node(f"S {S}", self._get_position(S), name, role, "box", size, value_text, self._font_size)

    def _get_current_coalitions(self, step: Step) -> Sequence[int]:
        if isinstance(step, ContributionComputed):
            return step.S, add_member(step.S, step.j)
        return [step.S] if isinstance(step, CoalitionEvaluated) else []

    def _create_edge(self, S: int, j: int, is_highlighted: bool) -> Iterator[DiagramMark]:
        (x1, y1), (x2, y2) = self._get_position(S), self._get_position(add_member(S, j))
        start, end = (x1, y1 + BOX_HEIGHT / 2), (x2, y2 - BOX_HEIGHT / 2)
        if not is_highlighted:
            yield Edge(f"edge {S} {j}", start, end, "muted", 1)
            return
        contribution = self.compute_contribution(j, S)
        text = self.localizer.format_formula("{contribution:3f+}", contribution=contribution)
        yield Edge(f"edge {S} {j}", start, end, get_weight_role(contribution), 4)
        yield create_weight_label(
            f"margin {S}", interpolate_point(start, end), contribution, text, size=self._font_size
        )


class CoalitionDotPlot(CoalitionDiagram):
    """For too many coalitions to name: a row for each size, with a dot at each v(S)."""

    def render(self, current: StepContext[Step]) -> PanelState:
        step = current.step
        marks: list[DiagramMark] = [
            Label(
                f"tick {tick}", (self._get_x(tick), HEIGHT - 9), self.localizer.format_number(tick), "muted"
            )
            for tick in (0, 0.5, 1)
        ]
        for size, coalitions in enumerate(self.coalitions_by_size):
            y = 16 + ROWS_HEIGHT * size / self.n
            marks.append(Label(f"size {size}", (4, y), f"|S| = {size}", "muted", "start"))
            if _is_evaluated(coalitions[0], step):
                stride = len(coalitions) // MAX_DOTS_PER_SIZE + 1
                marks += (self._create_dot(S, y, step) for S in coalitions[::stride])
        return PanelState(marks)

    def _get_x(self, value: float) -> float:
        return round(70 + 450 * value, 1)

    def _create_dot(self, S: int, row_y: float, step: Step) -> Node:
        """It is raised and highlighted if `S` contains the current attribute."""
        is_highlighted = isinstance(step, AttributeStep) and has_member(S, step.j)
        position = (self._get_x(float(self.v[S])), row_y + (-6 if is_highlighted else 3))
        return Node(f"S {S}", position, role="current" if is_highlighted else "done", size=(9, 9), solid=True)


class WaterfallChart(ShapleyPresenter):
    """Rows: the mean prediction, each attribute's Shapley value, and the example's prediction."""

    def __init__(self, context: ViewContext[LocalProblem, Step]) -> None:
        super().__init__(context)
        self._totals = np.cumsum([self.v[0], *self.phi]).tolist()
        self._chart = BarChart(self.n + 2, min(0, *self._totals), max(1, *self._totals))
        self.panel = self._chart.create_panel(self.localizer.format_message("Shapley values"))

    def get_attribute_position(self, j: int, value: float) -> Point:
        return self._chart.get_position(j + 1, value)

    def render(self, current: StepContext[Step]) -> PanelState:
        step, localizer, chart = current.step, self.localizer, self._chart
        mean, mean_text = 0.0, ""
        if _is_evaluated(0, step):
            mean, mean_text = self._totals[0], localizer.format_number(self.v[0], 3, fixed=True)
        mean_name = localizer.format_text("mean prediction")
        marks = list(chart.create_bar("mean", 0, mean_name, mean_text, (0, mean), "muted"))

        for j, phi in enumerate(self.phi):
            span, text = (0.0, 0.0), ""
            if j < self._count_known_values(step):
                span = (self._totals[j], self._totals[j + 1])
                text = localizer.format_formula("{phi:3f+}", phi=phi)
            marks += chart.create_bar(str(j), j + 1, self.column_names[j], text, span, get_weight_role(phi))

        prediction = self.problem.prediction
        role: Role = "best" if isinstance(step, ShapleyValuesSummed) else "current"
        text = localizer.format_number(prediction, 3, fixed=True)
        marks += chart.create_bar("f", self.n + 1, "f(x)", text, (0, prediction), role)
        current_j = step.j if isinstance(step, AttributeStep) else 0
        return PanelState(marks, self.get_attribute_position(current_j, 0))

    def _count_known_values(self, step: Step) -> int:
        """The number of attributes whose Shapley value is known at `step`."""
        if isinstance(step, ContributionComputed):
            return step.j
        if isinstance(step, ShapleyValueComputed):
            return step.j + 1
        return self.n if isinstance(step, ShapleyValuesSummed) else 0
