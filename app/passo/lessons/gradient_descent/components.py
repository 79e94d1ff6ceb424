"""The fitted line with its residuals, and the cost at each iteration."""

from dataclasses import replace

import numpy as np

from passo.algorithms.gradient_descent import BatchStep, DescentStep, GradientComputed
from passo.lessons.gradient_descent.presenter import DescentContext, DescentPresenter
from passo.sdk import Floats, Ints, StepContext
from passo.sdk.panels import (
    Axis,
    Curve,
    LegendEntry,
    Line,
    Marker,
    PanelState,
    Plot,
    PlotMark,
    downsample_curve,
)

MAX_RESIDUALS = 150
MAX_THICK_RESIDUALS = 40
MAX_LARGE_POINTS = 12
MAX_QUIZ_CURVE_POINTS = 300
MAX_LINEAR_COST_RATIO = 30  # of the highest cost to the minimum; beyond it, the axis is logarithmic


class FitPlot(DescentPresenter):
    def __init__(self, context: DescentContext) -> None:
        super().__init__(context)
        localizer = self.localizer
        x, y = self.x.T
        x_name, y_name = self.axis_names
        self._x_axis = Axis.from_values(x_name, x, margin=0.12)
        initial_prediction = self._predict(self.steps[0].beta, x.mean())
        self.panel = Plot(
            title=localizer.format_message("Fit"),
            legend=[
                LegendEntry("best", localizer.format_message("best line"), "dashed"),
                LegendEntry("pruned", localizer.format_message("residual"), "line"),
            ],
            x=self._x_axis,
            y=Axis.from_values(y_name, np.append(y, initial_prediction), margin=0.2),
            static_marks=[
                Line("best", self._compute_endpoints(self.objective.minimizer), "best", dashed=True),
                self.create_points("data", size=16 if len(x) <= MAX_LARGE_POINTS else 10),
            ],
        )

    def render(self, current: StepContext[DescentStep]) -> PanelState:
        step = current.step
        line = Line("line", self._compute_endpoints(step.beta), "current", 3.5)
        if isinstance(step, BatchStep) and step.batch is not None:
            rows = step.batch[:MAX_RESIDUALS]
            rings = self.create_points(f"batch {step.t}", rows, role="pruned", size=20, hollow=True)
            return PanelState([self._create_residuals(f"residuals {step.t}", step, rows), line, rings])
        rows = np.arange(0, len(self.x), len(self.x) // MAX_RESIDUALS + 1)
        return PanelState([self._create_residuals("residuals", step, rows), line])

    def _predict(self, beta: Floats, x: Floats) -> Floats:
        intercept, slope = self.problem.to_original_units(beta)
        return np.asarray(intercept + slope * x)

    def _compute_endpoints(self, beta: Floats) -> Floats:
        """The line `beta` at both ends of the x axis, shape (2, 2)."""
        x = np.array([self._x_axis.low, self._x_axis.high])
        return np.column_stack([x, self._predict(beta, x)])

    def _create_residuals(self, key: str, step: DescentStep, rows: Ints) -> Line:
        width = 4 if isinstance(step, GradientComputed) else 2
        if len(rows) > MAX_THICK_RESIDUALS:
            width = 1
        residuals = self.create_residual_lines(key, rows, self._predict(step.beta, self.x[rows, 0]))
        return replace(residuals, width=width)


class CostCurve(DescentPresenter):
    def __init__(self, context: DescentContext) -> None:
        super().__init__(context)
        self._points = np.column_stack([np.arange(len(self.path)), self.path[:, 2]])
        self.panel = self._create_quiz_plot() if context.hide_answers else self._create_plot()

    def render(self, current: StepContext[DescentStep]) -> PanelState:
        t, J = current.step.update_count, current.step.J
        marks: list[PlotMark] = []
        if self.context.hide_answers:
            stride = t // MAX_QUIZ_CURVE_POINTS + 1
            marks.append(Line("so far", self._points[: t + 1 : stride], "current"))
        marks.append(Marker("now", (t, J), size=11))
        return PanelState(marks, (t, J), self.localizer.format_formula("J = {J:4}", J=J))

    def _create_plot(self) -> Plot:
        costs, min_cost = self.path[:, 2], self.problem.min_cost
        x_axis = Axis.for_iterations(self.localizer.format_message("iteration"), len(costs) - 1)
        is_logarithmic = min_cost > 0 and bool(costs.max() > MAX_LINEAR_COST_RATIO * min_cost)
        minimum_line = [(x_axis.low, min_cost), (x_axis.high, min_cost)]
        return Plot(
            title=self.localizer.format_message("Cost"),
            x=x_axis,
            y=Axis.from_values("J", np.append(costs, min_cost), include_zero=True, log=is_logarithmic),
            static_marks=[Line("least", minimum_line, "best", 1.5, dashed=True)],
            history_marks=[Curve("J", downsample_curve(self._points), "current")],
            max_tick_counts=(5, 4),
        )

    def _create_quiz_plot(self) -> Plot:
        """An empty plot whose axes do not reveal how the run ends."""
        return Plot(
            title=self.localizer.format_message("Cost"),
            x=Axis.for_iterations(self.localizer.format_message("iteration"), self.params.iterations),
            y=Axis.from_values("J", [2 * self.path[0, 2]], include_zero=True),
            max_tick_counts=(5, 4),
        )
