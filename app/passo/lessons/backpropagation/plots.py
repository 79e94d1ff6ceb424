"""The network's output over the examples, and its errors over the epochs."""

from dataclasses import replace

import numpy as np

from passo.algorithms.backpropagation import BackpropagationStep, Diverged, StoppedEarly, TracedStep
from passo.lessons.backpropagation.presenter import Context, NetworkPresenter
from passo.lessons.backpropagation.problem import BackpropagationProblem
from passo.sdk import Floats, StepContext, cache_method_weakly
from passo.sdk.panels import (
    Axis,
    LegendEntry,
    Line,
    Mesh,
    PanelState,
    PlotMark,
    Points,
    Series,
    create_metric_plot,
    mark_termination,
    render_metric_cursor,
    sample_function,
)
from passo.sdk.points import PointPresenter

MESH_RESOLUTION = 44
CONFIDENCE_LEVELS = (0.3, 0.8)
MAX_LARGE_POINTS = 20  # a larger data set has smaller points
MAX_WIDE_MARGIN_POINTS = 9


class OutputPlot(PointPresenter[BackpropagationProblem, BackpropagationStep]):
    """The decision regions of a classifier, or the curve of a regression. Validation points are hollow."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        problem, localizer = self.problem, self.localizer
        self.prefer_equal_scale = not problem.standardizer.is_rescaling and not problem.is_regression
        self.axis_margin = 0.3 if len(self.x) <= MAX_WIDE_MARGIN_POINTS else 0.08
        if len(self.x) > MAX_LARGE_POINTS:
            self.point_size = min(self.point_size, 11)
        legend = []
        if problem.has_validation_rows:
            legend.append(LegendEntry("plain", localizer.format_message("validation"), "ring"))
        plot = self.create_scatter_plot(localizer.format_message("Output"), *legend, include_points=False)
        self.panel = replace(plot, static_marks=self._create_example_marks())
        self._mesh = Mesh(self.panel, MESH_RESOLUTION)
        self._mesh_inputs = problem.compute_features(self._mesh.points)
        # Most steps of the traced update have the same weights.
        self._get_output_marks = cache_method_weakly(self._create_output_marks, 1)

    def render(self, current: StepContext[BackpropagationStep]) -> PanelState:
        step = current.step
        marks = list(self._get_output_marks(step.w.tobytes()))
        if isinstance(step, TracedStep):
            marks.append(self.create_highlight_rings("example", [step.trace.example]))
        return PanelState(marks)

    def _create_example_marks(self) -> list[Points]:
        if self.is_dense:
            return [self.create_points("examples")]
        data = self.problem.dataset
        return [
            self.create_points("examples", data.training_rows),
            self.create_points("held", data.validation_rows, hollow=True, size=self.point_size - 2),
        ]

    def _create_output_marks(self, weight_bytes: bytes) -> list[PlotMark]:
        w = np.frombuffer(weight_bytes)
        return [self._render_curve(w)] if self.problem.is_regression else self._render_regions(w)

    def _render_regions(self, w: Floats) -> list[PlotMark]:
        y = self.problem.network.predict(w, self._mesh_inputs)
        probabilities = np.array([1 - y[:, 0], y[:, 0]]).T if len(self.class_names) == 2 else y
        return self._mesh.create_regions(probabilities, CONFIDENCE_LEVELS)

    def _render_curve(self, w: Floats) -> PlotMark:
        problem = self.problem

        def predict_values(x: Floats) -> Floats:
            # No feature of a regression reads the second coordinate.
            inputs = problem.compute_features(np.column_stack([x, x]))
            return problem.standardizer.inverse_transform(problem.network.predict(w, inputs))[:, 1]

        return Line("output", sample_function(self.panel, predict_values), "best", 4)


class ErrorPlot(NetworkPresenter):
    """The training error, and the validation error if there are validation rows."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        localizer = self.localizer
        epochs = [step for step in self.steps if not isinstance(step, TracedStep | StoppedEarly)]
        training_points = [(step.epoch, step.E) for step in epochs]
        series = [Series(training_points, "done")]
        if self.problem.has_validation_rows:
            validation_points = [(step.epoch, step.validation_error) for step in epochs]
            series = [
                Series(training_points, "done", localizer.format_message("training")),
                Series(validation_points, "pruned", localizer.format_message("validation"), dashed=True),
            ]
        y_axis = None
        if isinstance(self.steps[-1], Diverged):
            y_axis = Axis.from_values("", [step.E for step in epochs], log=True)
        self.panel = create_metric_plot(
            localizer.format_message("Error"),
            localizer.format_message("epoch"),
            *series,
            y=y_axis,
            has_skipped_iterations=True,
        )

    def render(self, current: StepContext[BackpropagationStep]) -> PanelState:
        """After an early stop, the cursor returns to the best epoch, and the whole curve stays visible."""
        step = current.step
        cursor_epoch = step.best_epoch if isinstance(step, StoppedEarly) else step.epoch
        state = render_metric_cursor(self.panel, cursor_epoch, step.E, step.validation_error)
        state = replace(state, focus=render_metric_cursor(self.panel, step.epoch).focus)
        return mark_termination(state, step.tag)
