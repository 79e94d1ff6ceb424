"""The rings around the example, and the table with the counterfactual's values."""

from collections.abc import Iterator

from passo.algorithms.local_explanations.counterfactual import (
    CounterfactualFound,
    QueryStep,
    RadiusStep,
    RangeExceeded,
)
from passo.lessons.local_explanations.counterfactual.presenter import CounterfactualPresenter
from passo.lessons.local_explanations.plane import PlanePlot
from passo.lessons.local_explanations.presenter import ExampleTable
from passo.sdk import Step, StepContext
from passo.sdk.formatting import to_decimal
from passo.sdk.panels import CIRCLE, Arrow, Line, Marker, PanelState, PlotMark, Points

MAX_DRAWN_QUERIES = 60
RING_SCALES = {"both": (1, 1), "across": (1, 0), "up": (0, 1)}  # by `free`; 0 flattens a ring to a segment


class RingPlot(CounterfactualPresenter, PlanePlot):
    def render(self, current: StepContext[Step]) -> PanelState:
        step = current.step
        marks: list[PlotMark] = [*self.regions, self.example_marker]
        if isinstance(step, RadiusStep):
            marks.append(self._create_ring(step))
        if isinstance(step, QueryStep):
            marks.append(self._create_query_points(step))
        if isinstance(step, CounterfactualFound):
            marks += self._create_counterfactual_marks()
        return PanelState(marks)

    def _create_ring(self, step: RadiusStep) -> Line:
        points = self.problem.to_points(step.radius * CIRCLE * RING_SCALES[self.params.free])
        return Line(
            "ring", points, "pruned" if isinstance(step, RangeExceeded) else "current", 2, dashed=True
        )

    def _create_query_points(self, step: QueryStep) -> Points:
        stride = len(step.u) // MAX_DRAWN_QUERIES + 1
        return Points(
            "samples",
            self.problem.to_points(step.u[::stride]),
            classes=(step.p[::stride] > 0.5).astype(int),
            size=10 if len(step.u) > 2 else 18,
        )

    def _create_counterfactual_marks(self) -> Iterator[PlotMark]:
        x, y = self.counterfactual.point.tolist()
        yield Arrow("change", self.example_marker.position, (x, y), "best", 4)
        yield Marker("counterfactual", (x, y), "best", "star", 26)


class CounterfactualTable(CounterfactualPresenter, ExampleTable):
    def render(self, current: StepContext[Step]) -> PanelState:
        step, problem = current.step, self.problem
        if not isinstance(step, CounterfactualFound):
            return super().render(current)
        point = self.counterfactual.point
        new_values = {
            j: "→ " + self.format_exact(to_decimal(value))
            for j, value, offset in zip(problem.plane_columns, point.tolist(), step.offset, strict=True)
            if offset != 0
        }
        prediction = float(problem.predict_points(point[None])[0])
        return self.render_changes(new_values, self.localizer.format_number(prediction, 4))
