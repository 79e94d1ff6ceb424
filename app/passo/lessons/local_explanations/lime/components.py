"""LIME's samples and line on the plane, and a bar for each slope."""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.local_explanations.lime import (
    Explained,
    FitStep,
    PredictionStep,
    SampleStep,
    Weighted,
    WeightStep,
)
from passo.lessons.local_explanations.lime.presenter import MAX_DRAWN_SAMPLES, LimePresenter
from passo.lessons.local_explanations.plane import PlanePlot
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import Step, StepContext, ViewContext
from passo.sdk.explanations import BarChart
from passo.sdk.panels import (
    CIRCLE,
    DiagramMark,
    Line,
    PanelState,
    PlotMark,
    Points,
    WeightedPoints,
    get_weight_role,
)

MIN_GRADIENT_NORM = 1e-9  # a flatter linear model has no boundary to draw
LINE_HALF_LENGTH = 20  # in standard deviations


class SamplePlot(LimePresenter, PlanePlot):
    def render(self, current: StepContext[Step]) -> PanelState:
        step = current.step
        marks: list[PlotMark] = [*self.regions]
        if isinstance(step, SampleStep):
            marks.append(self._create_samples(step))
        if isinstance(step, Weighted):
            marks += self._create_kernel_marks()
        if isinstance(step, FitStep):
            marks += self._create_boundary_line()
        return PanelState([*marks, self.example_marker])

    def _create_samples(self, step: SampleStep) -> WeightedPoints:
        classes = weights = None
        if isinstance(step, PredictionStep):
            classes = (step.p[:MAX_DRAWN_SAMPLES] > 0.5).astype(int)
        if isinstance(step, WeightStep):
            weights = 0.12 + 3.5 * step.pi[:MAX_DRAWN_SAMPLES]
        points = self.problem.to_points(step.u[:MAX_DRAWN_SAMPLES])
        return WeightedPoints("samples", points, classes=classes, size=9, weights=weights)

    def _create_kernel_marks(self) -> Iterator[PlotMark]:
        """A circle whose radius is the kernel width, and a ring around the tracked sample."""
        yield Line("width", self.problem.to_points(self.params.width * CIRCLE), "current", 2, dashed=True)
        point = self.problem.to_points(self.tracked_offset)
        yield Points("followed", point, "current", size=26, symbol="circle", hollow=True)

    def _create_boundary_line(self) -> Iterator[Line]:
        """The line on which the linear model predicts 0.5, if there is one."""
        gradient_norm = np.hypot(*self.slopes)
        if gradient_norm > MIN_GRADIENT_NORM:
            normal = self.slopes / gradient_norm
            tangent = normal[::-1] * (1, -1)
            nearest_offset = normal * (0.5 - self.intercept) / gradient_norm
            ends = nearest_offset + np.outer([-LINE_HALF_LENGTH, LINE_HALF_LENGTH], tangent)
            yield Line("line", self.problem.to_points(ends), "current", 4.5)


class SlopeBars(LimePresenter):
    def __init__(self, context: ViewContext[LocalProblem, Step]) -> None:
        super().__init__(context)
        limit = max(0.1, 1.1 * float(np.abs(self.slopes).max()))
        self._chart = BarChart(2, -limit, limit)
        self.panel = self._chart.create_panel(
            self.localizer.format_message("Slope for each standard deviation")
        )

    def render(self, current: StepContext[Step]) -> PanelState:
        step, is_reliable = current.step, self.has_slope and self.has_good_fit
        is_rejected = isinstance(step, Explained) and not is_reliable
        marks: list[DiagramMark] = []
        for axis, (name, slope) in enumerate(zip(self.axis_names, self.slopes.tolist(), strict=True)):
            if isinstance(step, FitStep):
                text = self.localizer.format_formula("{w:2+}", w=slope)
                role = "muted" if is_rejected else get_weight_role(slope)
                marks += self._chart.create_bar(str(axis), axis, name, text, (0, slope), role)
            else:
                marks += self._chart.create_bar(str(axis), axis, name, "?", (0, 0), "muted")
        if isinstance(step, Explained) and is_reliable:
            marks.append(self._chart.create_row_outline(self.steepest_axis))
        return PanelState(marks)
