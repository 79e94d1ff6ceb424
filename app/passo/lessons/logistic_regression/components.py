"""The probabilities over the examples, the tables of errors and of weights, and the loss curve."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from passo.algorithms.logistic_regression import (
    GradientComputed,
    LogisticStep,
    Predicted,
    Started,
    Updated,
    predict_probabilities,
)
from passo.lessons.logistic_regression.presenter import (
    MIN_SLOPE,
    LogisticContext,
    LogisticPresenter,
    find_steepest_weight,
)
from passo.sdk import MAX_CLASSES, Floats, StepContext, get_page_range
from passo.sdk.formatting import TO_SUPERSCRIPT, format_subscript
from passo.sdk.panels import (
    Cell,
    Line,
    Mesh,
    PanelState,
    PlotMark,
    Role,
    Row,
    Series,
    Table,
    create_header_row,
    create_horizontal_line,
    create_metric_plot,
    create_vertical_line,
    get_class_role,
    mark_termination,
    render_metric_cursor,
    sample_function,
    shorten_names,
)

CONFIDENCE_LEVELS = (0.5, 0.8)
ERROR_PAGE_SIZE = 20  # rows
FULL_BAR_LOSS = 2
MAX_COLUMN_NAME_LENGTH = 6


class ExamplePlot(LogisticPresenter):
    """The examples, over the marks of the model that a subclass creates."""

    def __init__(self, context: LogisticContext) -> None:
        super().__init__(context)
        title = self.localizer.format_message("Examples")
        self.panel = self.create_scatter_plot(title, include_points=self.is_dense)

    def create_example_marks(self, step: LogisticStep) -> Iterator[PlotMark]:
        """At a gradient step, each point's size grows with its error."""
        if not self.is_dense:
            weights = None
            if isinstance(step, GradientComputed):
                weights = 0.35 + 3 * self.compute_example_errors(step.W)
            yield self.create_points("examples", weights=weights)
        if isinstance(step, Predicted):
            yield self.create_highlight_rings("worked", [self.find_worst_example(step.W)], extra_size=14)


class RegionPlot(ExamplePlot):
    """For points with two coordinates: the region of each class."""

    def __init__(self, context: LogisticContext) -> None:
        super().__init__(context)
        self._mesh = Mesh(self.panel, 40 if self.params.degree == 1 else 60)
        self._mesh_features = self.problem.compute_features(self._mesh.points)

    def render(self, current: StepContext[LogisticStep]) -> PanelState:
        step = current.step
        marks: list[PlotMark] = []
        if step.W.any():
            probabilities = predict_probabilities(self._mesh_features, step.W)
            marks.extend(self._mesh.create_regions(probabilities, CONFIDENCE_LEVELS))
        return PanelState([*marks, *self.create_example_marks(step)])


class ProbabilityCurvePlot(ExamplePlot):
    """For points with one coordinate: the probability as a function of it."""

    def __init__(self, context: LogisticContext) -> None:
        super().__init__(context)
        self.panel = replace(self.panel, y=replace(self.panel.y, title="p"))

    def render(self, current: StepContext[LogisticStep]) -> PanelState:
        step = current.step
        lines = self._create_sigmoid_lines(step.W) if self.is_binary else self._create_softmax_lines(step.W)
        return PanelState([*lines, *self.create_example_marks(step)])

    def _create_sigmoid_lines(self, W: Floats) -> Iterator[Line]:
        yield Line("half", create_horizontal_line(self.panel, 0.5), "muted", 1.5, dashed=True)
        yield self.create_residual_lines(
            "errors", slice(None), predict_probabilities(self.problem.X, W)[:, 1]
        )
        yield Line("p", self._sample_probability(W, 1), "current", 4)
        if self.params.degree == 1:
            intercept, slope = self.problem.to_original_units(W)[:, 0]
            if abs(slope) > MIN_SLOPE:
                yield Line("boundary", create_vertical_line(self.panel, -intercept / slope), "plain", 2)

    def _create_softmax_lines(self, W: Floats) -> Iterator[Line]:
        for index in range(len(self.class_names)):
            yield Line(f"p {index}", self._sample_probability(W, index), get_class_role(index), 4)

    def _sample_probability(self, W: Floats, class_index: int) -> Floats:
        def predict_probability(x: Floats) -> Floats:
            return predict_probabilities(self.problem.compute_features(x[:, None]), W)[:, class_index]

        return sample_function(self.panel, predict_probability)


class ErrorTable(LogisticPresenter):
    """Each example's probability of its true class, and its loss."""

    def __init__(self, context: LogisticContext) -> None:
        super().__init__(context)
        self.panel = Table(title=self.localizer.format_message("Errors"), align="rlrr")

    def render(self, current: StepContext[LogisticStep]) -> PanelState:
        localizer, step = self.localizer, current.step
        rows = [
            create_header_row(
                "#",
                localizer.format_message("Class"),
                localizer.format_message("its p"),
                localizer.format_message("loss"),
            )
        ]
        if self.context.hide_answers and isinstance(step, Updated):  # the next question asks for one p
            return PanelState(rows)
        errors, losses = self.compute_example_errors(step.W), self.compute_example_losses(step.W)
        class_cells = list(map(self.create_class_cell, range(len(self.class_names))))
        bars = (losses / FULL_BAR_LOSS).round(2)
        highlighted_index = self.find_worst_example(step.W) if isinstance(step, Predicted) else -1
        for index in get_page_range(highlighted_index, len(losses), ERROR_PAGE_SIZE):
            bar = min(float(bars[index]), 1)
            cells = (
                str(self.params.get_row_number(index)),
                class_cells[self.y[index]],
                localizer.format_number(1 - errors[index], 2, fixed=True),
                Cell(localizer.format_number(losses[index], 2, fixed=True), "pruned", bar=bar),
            )
            rows.append(Row(str(index), cells, "current" if index == highlighted_index else "plain"))
        return PanelState(rows)


class WeightTable(LogisticPresenter):
    """A row for each feature, and a column for each column of W."""

    def __init__(self, context: LogisticContext) -> None:
        super().__init__(context)
        localizer = self.localizer
        self._feature_names = ["1", *map(_format_monomial, self.problem.exponents.tolist())]
        names = ["w"] if self.is_binary else shorten_names(self.full_class_names, MAX_COLUMN_NAME_LENGTH)
        self._header = create_header_row(localizer.format_message("feature"), *names)
        self.panel = Table(
            title=localizer.format_message("Weights"),
            align="l" + "r" * MAX_CLASSES,
            extent=(len(self._feature_names) + 1, 18 + 7 * len(names)),
        )

    def render(self, current: StepContext[LogisticStep]) -> PanelState:
        step = current.step
        max_magnitude = float(np.abs(step.W).max()) or 1
        steepest_index = find_steepest_weight(step.G)[0] if isinstance(step, GradientComputed) else None
        rows = [self._header]
        for index, (name, weights) in enumerate(zip(self._feature_names, step.W.tolist(), strict=True)):
            role: Role = "plain" if any(weights) else "muted"
            if index == steepest_index:
                role = "current"
            cells = [
                self._create_cell(weight, column, max_magnitude) for column, weight in enumerate(weights)
            ]
            rows.append(Row(str(index), (f"w{format_subscript(index)}: {name}", *cells), role))
        return PanelState(rows)

    def _create_cell(self, weight: float, column: int, max_magnitude: float) -> Cell:
        """The cell has the colour of its column's class or, for two classes, of the one that it favours."""
        class_index = int(weight >= 0) if self.is_binary else column
        text = self.localizer.format_number(weight, 2, fixed=bool(weight))
        return Cell(text, get_class_role(class_index), shade=round(abs(weight) / max_magnitude, 2))


def _format_monomial(exponents: Sequence[int]) -> str:
    """The exponents (2, 1) give "x₁² x₂"."""
    factors = []
    for axis, exponent in enumerate(exponents, start=1):
        if exponent:
            power = str(exponent).translate(TO_SUPERSCRIPT) if exponent > 1 else ""
            factors.append(f"x{format_subscript(axis)}{power}")
    return " ".join(factors)


class LossPlot(LogisticPresenter):
    def __init__(self, context: LogisticContext) -> None:
        super().__init__(context)
        localizer = self.localizer
        steps = [step for step in self.steps if isinstance(step, Started | Updated)]
        self.panel = create_metric_plot(
            localizer.format_message("Log loss"),
            localizer.format_message("iteration"),
            Series([(step.t, step.J) for step in [*steps, self.steps[-1]]], "pruned"),
            has_skipped_iterations=True,
        )

    def render(self, current: StepContext[LogisticStep]) -> PanelState:
        step = current.step
        update_count = step.t - 1 if isinstance(step, Predicted | GradientComputed) else step.t
        note = self.localizer.format_formula("J ≈ {J:4}", J=step.J)
        return mark_termination(render_metric_cursor(self.panel, update_count, step.J, note=note), step.tag)
