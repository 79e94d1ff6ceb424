"""The fitted curve, and the training and validation errors."""

from dataclasses import replace
from functools import partial

import numpy as np

from passo.algorithms.regularisation import LambdaChosen, LambdaRaised, RegularisationStep
from passo.lessons.regularisation.presenter import RegularisationContext, RegularisationPresenter
from passo.sdk import Floats, StepContext
from passo.sdk.panels import (
    TERMINATION_ROLES,
    Axis,
    Line,
    PanelState,
    Points,
    create_metric_plot,
    create_vertical_line,
    render_metric_cursor,
    sample_function,
)
from passo.sdk.points import TRAINING_ROLE, VALIDATION_ROLE, create_error_series, create_split_legend


class FitPlot(RegularisationPresenter):
    """The points, the current polynomial, and the unpenalised one for comparison."""

    def __init__(self, context: RegularisationContext) -> None:
        super().__init__(context)
        localizer = self.localizer
        training_rows, validation_rows = self.problem.split_indices
        points = [
            Points("training", self.x[training_rows], TRAINING_ROLE, size=self.point_size),
            Points("validation", self.x[validation_rows], VALIDATION_ROLE, size=self.point_size - 2),
        ]
        plot = self.create_scatter_plot(localizer.format_message("Fit"), *create_split_legend(localizer))
        self.panel = replace(plot, y=plot.y.widen(1.25), static_marks=points)
        self._unpenalized_line = Line(
            "free", self._sample_curve(self.steps[0].theta), "muted", 2, dashed=True
        )

    def render(self, current: StepContext[RegularisationStep]) -> PanelState:
        step = current.step
        role = "best" if isinstance(step, LambdaChosen) else TERMINATION_ROLES.get(step.tag, "current")
        marks = [self._unpenalized_line, Line("fit", self._sample_curve(step.theta), role, 4)]
        return PanelState(marks, note=self.localizer.format_formula("λ = {lam}", lam=step.lam))

    def _sample_curve(self, theta: Floats) -> Floats:
        return sample_function(self.panel, partial(self.problem.predict, theta))


class ErrorPlot(RegularisationPresenter):
    """The two errors against λ, or against the iteration."""

    def __init__(self, context: RegularisationContext) -> None:
        super().__init__(context)
        localizer, steps = self.localizer, self.curve_steps
        positions = [self.get_curve_position(step) for step in steps]
        errors = np.array([self.problem.compute_errors(step.theta) for step in steps])
        if self.problem.uses_descent:
            x_axis = Axis.for_iterations(localizer.format_message("iteration"), positions[-1])
        else:
            x_axis = Axis.from_values("λ", positions, log=True, margin=0.04)
        self.panel = create_metric_plot(
            localizer.format_message("Error"),
            "",
            *create_error_series(localizer, positions, errors),
            x=x_axis,
            y=self._create_error_axis(errors),
            max_tick_counts=(4, 4),
        )

    def render(self, current: StepContext[RegularisationStep]) -> PanelState:
        step = current.step
        errors = self.problem.compute_errors(step.theta)
        state = render_metric_cursor(self.panel, self.get_curve_position(step), *errors)
        if isinstance(step, LambdaChosen):
            return replace(state, focus=(self.panel.x.high, 1))
        if isinstance(step, LambdaRaised):
            line = Line("next", create_vertical_line(self.panel, step.lam), "current", 2, dashed=True)
            return replace(state, marks=[*state.marks, line])
        return state

    def _create_error_axis(self, errors: Floats) -> Axis:
        """It excludes errors far above the variance of y. For a high degree, it is logarithmic."""
        min_validation_error, y_variance = errors[:, 1].min(), self.x[:, 1].var()
        if self.params.degree > 2 and min_validation_error > 0:
            visible_errors = errors.clip(min_validation_error / 5, 10 * y_variance)
            return Axis.from_values("", visible_errors, include_zero=True, log=True)
        return Axis.from_values("", errors.clip(0, 2 * y_variance), include_zero=True)
