"""The fit to a growing training set, and its two errors as curves and as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import nan

import numpy as np

from passo.algorithms.learning_curves import (
    CurveStep,
    Diagnosed,
    ExamplesAdded,
    Fitted,
    ModelStep,
    Started,
    Validated,
)
from passo.lessons.learning_curves.problem import LearningCurveProblem
from passo.sdk import Ints, Presenter, StepContext, ViewContext, find_steps
from passo.sdk.panels import (
    Axis,
    Cell,
    LegendEntry,
    Line,
    Mark,
    PanelState,
    PlotMark,
    Points,
    Role,
    Row,
    Table,
    create_header_row,
    create_horizontal_line,
    create_metric_plot,
    render_metric_cursor,
    sample_function,
)
from passo.sdk.points import (
    TRAINING_ROLE,
    VALIDATION_ROLE,
    PointPresenter,
    create_error_series,
    create_split_legend,
)

CurveContext = ViewContext[LearningCurveProblem, CurveStep]


def list_validations(current: StepContext[CurveStep]) -> list[Validated]:
    """The validation steps up to and including the current step."""
    return find_steps(current.steps[: current.index + 1], Validated)


def find_latest_model(current: StepContext[CurveStep]) -> ModelStep | None:
    """The last step so far that has a fit, or None before the first fit."""
    models = find_steps(current.steps[: current.index + 1], ModelStep)
    return models[-1] if models else None


class FitPlot(PointPresenter[LearningCurveProblem, CurveStep]):
    axis_margin = 0.06

    def __init__(self, context: CurveContext) -> None:
        super().__init__(context)
        title, legend = self.localizer.format_message("Fit"), create_split_legend(self.localizer)
        plot = self.create_scatter_plot(title, *legend, include_points=False)
        self.panel = replace(plot, y=plot.y.widen(1.25))

    def render(self, current: StepContext[CurveStep]) -> PanelState:
        step = current.step
        training_rows, validation_rows = self.problem.training_rows[: step.m], self.problem.validation_rows
        validation_opacity = 1 if isinstance(step, Started | Validated) else 0.35
        marks: list[PlotMark] = [
            self.create_points(
                "validation", validation_rows, role=VALIDATION_ROLE, opacity=validation_opacity
            ),
            self.create_points("training", training_rows, role=TRAINING_ROLE, size=self.point_size + 3),
        ]
        if model := find_latest_model(current):
            marks.append(Line("fit", sample_function(self.panel, model.h), "current", 4))
        if isinstance(step, ExamplesAdded):
            new_rows = training_rows[current.find_previous(CurveStep).m :]
            marks.append(self.create_highlight_rings("new", new_rows, extra_size=15))
        elif isinstance(step, Fitted):
            marks.append(self._create_residuals(step, training_rows, TRAINING_ROLE))
        elif isinstance(step, Validated):
            marks.append(self._create_residuals(step, validation_rows, VALIDATION_ROLE))
        return PanelState(marks, note=f"m = {step.m}")

    def _create_residuals(self, step: ModelStep, rows: Ints, role: Role) -> Line:
        return self.create_residual_lines(f"{step.tag} errors", rows, step.h(self.x[rows, 0]), role)


class ErrorPlot(Presenter[LearningCurveProblem, CurveStep]):
    def __init__(self, context: CurveContext) -> None:
        super().__init__(context)
        localizer, noise = self.localizer, self.problem.noise_variance
        errors = np.array(
            [(step.training_error, step.validation_error) for step in find_steps(self.steps, Validated)]
        )
        # The first validation errors can be in the millions, and would flatten the rest.
        max_visible_error = 2.5 * max(noise, errors[-1].max())
        self._curves = create_metric_plot(
            localizer.format_message("Error"),
            localizer.format_message("training examples m"),
            *create_error_series(localizer, self.problem.sizes, errors),
            y=Axis.from_values("", errors.clip(0, max_visible_error), include_zero=True),
            max_tick_counts=(6, 6),
        )
        self.panel = replace(
            self._curves,
            legend=[*self._curves.legend, LegendEntry("best", localizer.format_message("noise"), "line")],
            static_marks=[Line("noise", create_horizontal_line(self._curves, noise), "best", 2)],
            # Clipped curves would still show the start of their next segments, so a quiz draws its own.
            history_marks=() if context.hide_answers else self._curves.history_marks,
        )

    def render(self, current: StepContext[CurveStep]) -> PanelState:
        validations = list_validations(current)
        marks = self._create_cursor(current.step, validations)
        if self.context.hide_answers:
            marks = [*_create_partial_curves(validations), *marks]
        return PanelState(marks, focus=(validations[-1].m if validations else 0, 0))

    def _create_cursor(self, step: CurveStep, validations: Sequence[Validated]) -> Sequence[Mark]:
        """Dots at the latest errors, or at the diagnosis the two differences that it compares."""
        if isinstance(step, Diagnosed):
            noise = self.problem.noise_variance
            return [
                Line("gap", [(step.m, step.training_error), (step.m, step.validation_error)], "current", 5),
                Line("excess", [(step.m, noise), (step.m, max(step.training_error, noise))], "pruned", 5),
            ]
        if isinstance(step, Fitted):
            return render_metric_cursor(self._curves, step.m, step.training_error, nan).marks
        if not validations:
            return []
        last = validations[-1]
        return render_metric_cursor(self._curves, last.m, last.training_error, last.validation_error).marks


def _create_partial_curves(validations: Sequence[Validated]) -> Iterator[PlotMark]:
    training = [(step.m, step.training_error) for step in validations]
    validation = [(step.m, step.validation_error) for step in validations]
    for role, points in ((TRAINING_ROLE, training), (VALIDATION_ROLE, validation)):
        yield Line(f"curve {role}", points, role, dashed=role == VALIDATION_ROLE)
        yield Points(f"dots {role}", points, role, size=8)


class ErrorTable(Presenter[LearningCurveProblem, CurveStep]):
    def __init__(self, context: CurveContext) -> None:
        super().__init__(context)
        self.panel = Table(title=self.localizer.format_message("Error"), align="rrr")

    def render(self, current: StepContext[CurveStep]) -> PanelState:
        localizer = self.localizer
        models: list[ModelStep] = [*list_validations(current)]
        if isinstance(current.step, Fitted):
            models.append(current.step)
        rows = [
            create_header_row(
                "m",
                Cell(localizer.format_message("training"), TRAINING_ROLE),
                Cell(localizer.format_message("validation"), VALIDATION_ROLE),
            )
        ]
        for model in models:
            validation = (
                localizer.format_number(model.validation_error) if isinstance(model, Validated) else ""
            )
            cells = (str(model.m), localizer.format_number(model.training_error), validation)
            rows.append(Row(str(model.m), cells, "current" if model is models[-1] else "plain"))
        return PanelState(rows)
