"""The coefficients: in their plane with the constraint if there are two, and otherwise as paths."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from passo.algorithms.regularisation import (
    LambdaChosen,
    Moved,
    RegularisationStep,
    Shrunk,
    Solved,
    compute_penalty,
)
from passo.lessons.regularisation.presenter import (
    RegularisationContext,
    RegularisationPresenter,
    find_toggled_coefficient,
    format_coefficient_name,
    get_previous_theta,
)
from passo.sdk import Floats, StepContext
from passo.sdk.panels import (
    CIRCLE,
    Area,
    Arrow,
    Axis,
    Curve,
    LegendEntry,
    Line,
    Marker,
    PanelState,
    Plot,
    PlotMark,
    Points,
    Role,
    Series,
    Text,
    create_ellipse,
    create_metric_plot,
    get_class_role,
)
from passo.sdk.points import TRAINING_ROLE

MAX_TRAIL_STEPS = 60
GRAM_JITTER = 1e-6  # keeps XᵀX invertible
# As fractions of the axes:
LABEL_HEIGHT_RANGE = (0.06, 0.94)
MIN_LABEL_SPACING = 0.11
MAX_RIGHT_LABEL_POSITION = 0.75  # beyond it, labels go to the left of the cursor


class ConstraintPlot(RegularisationPresenter):
    """The contours of the penalty and of the training error that pass through (θ₁, θ₂)."""

    def __init__(self, context: RegularisationContext) -> None:
        super().__init__(context)
        localizer = self.localizer
        X, _y = self.problem.training_data
        self._gram = X.T @ X + GRAM_JITTER * np.eye(2)
        self._least_squares_theta = self.steps[0].theta
        radius = 1.25 * float(np.abs(self._least_squares_theta).sum()) or 1
        x_axis, y_axis = (
            Axis(name, center - radius, center + radius)
            for name, center in zip(("θ₁", "θ₂"), self._least_squares_theta / 5, strict=True)
        )
        self.panel = Plot(
            title=localizer.format_message("Coefficients"),
            legend=[
                LegendEntry(TRAINING_ROLE, localizer.format_message("same error"), "line"),
                LegendEntry("current", localizer.format_message("same penalty"), "line"),
            ],
            x=x_axis,
            y=y_axis,
            equal_scale=True,
        )

    def render(self, current: StepContext[RegularisationStep]) -> PanelState:
        step, theta, least_squares = current.step, current.step.theta, self._least_squares_theta
        penalty_contour = self._compute_penalty_contour(theta)
        recent_steps = self.steps[max(0, current.index - MAX_TRAIL_STEPS) : current.index + 1]
        trail = [recent.theta for recent in recent_steps if not isinstance(recent, LambdaChosen)]
        marks: list[PlotMark] = [
            Area("allowed", penalty_contour, "current"),
            Line("constraint", penalty_contour, "current"),
            Line("same error", self._compute_error_contour(theta), TRAINING_ROLE),
            Line("trail", trail, "plain", 1.5),
            Marker("least squares", (least_squares[0], least_squares[1]), TRAINING_ROLE, "star", 19),
            Marker("θ", (theta[0], theta[1]), size=15),
        ]
        if isinstance(step, Shrunk | Moved):
            old_theta = get_previous_theta(current)
            role: Role = "current" if isinstance(step, Shrunk) else TRAINING_ROLE
            marks.append(Arrow(step.tag, (old_theta[0], old_theta[1]), (theta[0], theta[1]), role))
        return PanelState(marks)

    def _compute_penalty_contour(self, theta: Floats) -> Floats:
        rho = self.problem.rho
        penalty = compute_penalty(theta, rho)
        # At the distance r in each direction, the penalty is a r² + b r. The root's form allows a = 0.
        a, b = (1 - rho) / 2, rho * np.abs(CIRCLE).sum(axis=1)
        radii = 2 * penalty / (b + np.sqrt(b**2 + 4 * a * penalty) + 1e-300)
        return np.asarray(CIRCLE * radii[:, None])

    def _compute_error_contour(self, theta: Floats) -> Floats:
        offset = theta - self._least_squares_theta
        radius = math.sqrt(offset @ self._gram @ offset)
        return create_ellipse(self._least_squares_theta, np.linalg.inv(self._gram), radius)


class CoefficientPathPlot(RegularisationPresenter):
    """One curve for each coefficient, over `x_axis`."""

    def __init__(self, context: RegularisationContext, x_axis: Axis) -> None:
        super().__init__(context)
        steps = self.curve_steps
        positions = [self.get_curve_position(step) for step in steps]
        thetas = np.array([step.theta for step in steps])
        # The first fits can have coefficients in the hundreds, which would flatten the rest.
        y_axis = Axis.from_values("", thetas[len(thetas) // 2 :], include_zero=True, margin=0.2)
        series = [
            Series(np.column_stack([positions, values]), get_class_role(index))
            for index, values in enumerate(thetas.T)
        ]
        title = self.localizer.format_message("Coefficients")
        plot = create_metric_plot(title, "", *series, x=x_axis, y=y_axis, max_tick_counts=(4, 6))
        curves = [mark for mark in plot.history_marks if isinstance(mark, Curve)]
        self.panel = replace(plot, history_marks=curves)

    def render(self, current: StepContext[RegularisationStep]) -> PanelState:
        step, theta = current.step, current.step.theta
        x = self.get_curve_position(step)
        cursors = np.column_stack([np.full(len(theta), x), theta])
        marks: list[PlotMark] = [Points("now", cursors, classes=range(len(theta)), size=11)]
        toggled_index = None
        if isinstance(step, Solved):
            toggled_index = find_toggled_coefficient(get_previous_theta(current), theta)
        if toggled_index is not None:
            marks.append(Marker("named", (x, theta[toggled_index]), size=24, hollow=True))
        marks.extend(self._create_labels(x, theta, toggled_index))
        note = self.localizer.format_plural(
            "{n} of {total} is 0", "{n} of {total} are 0", int((theta == 0).sum()), total=len(theta)
        )
        revealed_x = self.panel.x.high if isinstance(step, LambdaChosen) else x
        return PanelState(marks, (revealed_x, 1), note)

    def _create_labels(self, x: float, theta: Floats, toggled_index: int | None) -> Iterator[Text]:
        """The names of the toggled coefficient and then of the largest ones, where they do not overlap."""
        indices = sorted(np.flatnonzero(theta).tolist(), key=lambda index: -abs(theta[index]))
        if toggled_index is not None:
            indices = [toggled_index, *(index for index in indices if index != toggled_index)]
        offset = 28 if self.panel.x.to_fraction(x) < MAX_RIGHT_LABEL_POSITION else -28
        min_height, max_height = LABEL_HEIGHT_RANGE
        label_heights: list[float] = []
        for index in indices:
            height = float(self.panel.y.to_fraction(theta[index]))
            has_space = all(abs(height - other) > MIN_LABEL_SPACING for other in label_heights)
            if min_height < height < max_height and has_space:
                label_heights.append(height)
                name = format_coefficient_name(index)
                yield Text(name, (x, theta[index]), name, get_class_role(index), (offset, 0))
