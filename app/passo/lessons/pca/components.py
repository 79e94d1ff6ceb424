"""The points with the rotating axis, the variance at each angle, and the covariance matrix."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from passo.algorithms.arrays import Floats
from passo.algorithms.pca import (
    AxisStep,
    AxisTurned,
    CovarianceComputed,
    FirstComponentFound,
    PcaStep,
    Projected,
    Reconstructed,
    Scaled,
    SecondComponentFound,
    Started,
    compute_deviations,
    compute_unit_vector,
)
from passo.lessons.pca.presenter import PcaPresenter
from passo.lessons.pca.problem import PcaProblem
from passo.sdk import StepContext, ViewContext
from passo.sdk.formatting import format_subscript
from passo.sdk.panels import (
    Area,
    Arrow,
    Axis,
    Cell,
    LegendEntry,
    Line,
    PanelState,
    Plot,
    PlotMark,
    Points,
    Role,
    Row,
    Series,
    Table,
    create_header_row,
    create_metric_plot,
    create_rectangle,
    create_segments,
    render_metric_cursor,
    shorten_names,
    truncate_text,
)
from passo.sdk.points import MAX_POINT_MARKS

MAX_TABLE_NAME_LENGTH = 11


class ProjectionPlot(PcaPresenter):
    """The plot keeps the data's coordinates, and centring moves the origin to the points."""

    def __init__(self, context: ViewContext[PcaProblem, PcaStep]) -> None:
        super().__init__(context)
        localizer = self.localizer
        self._centered = self.first.x
        self._units = compute_deviations(self.x) if self.params.standardise else np.ones(2)
        self._line_radius = 6 * float(np.abs(self._centered).max())  # reaches beyond the plot
        radii = 1.12 * float(np.linalg.norm(self._centered, axis=1).max()) * self._units
        x_axis, y_axis = (
            Axis(truncate_text(name, 40), center - radius, center + radius)
            for name, center, radius in zip(self.axis_names, self.mean, radii, strict=True)
        )
        self.panel = Plot(
            title=localizer.format_message("Points"),
            legend=[
                LegendEntry("current", localizer.format_message("shadow")),
                LegendEntry("pruned", localizer.format_message("lost"), "line"),
            ],
            x=x_axis,
            y=y_axis,
            equal_scale=not self.params.standardise,
        )

    def render(self, current: StepContext[PcaStep]) -> PanelState:
        step = current.step
        marks = list(self._create_background(step))
        if isinstance(step, AxisStep):
            marks += self._create_projection_marks(step)
        else:
            marks.append(self.create_points("points", role="done"))
        if isinstance(step, FirstComponentFound | SecondComponentFound):
            marks.append(self._create_component_arrow(self.first))
        if isinstance(step, SecondComponentFound):
            marks.append(self._create_component_arrow(self.second))
        return PanelState(marks)

    def _to_data_coordinates(self, centered: ArrayLike) -> Floats:
        return np.asarray(self.mean + np.asarray(centered) * self._units)

    def _create_background(self, step: PcaStep) -> Iterator[PlotMark]:
        """The signed quadrants, the centred axes and the unit square, where `step` shows them."""
        radius = self._line_radius
        if isinstance(step, CovarianceComputed):
            for x, y in product((radius, -radius), repeat=2):
                outline = self._to_data_coordinates(create_rectangle(0, 0, x, y))
                yield Area(f"quadrant {x > 0} {y > 0}", outline, "positive" if x * y > 0 else "negative")
        if not isinstance(step, Started | Reconstructed):
            axes = create_segments([(-radius, 0), (0, -radius)], [(radius, 0), (0, radius)])
            yield Line("origin", self._to_data_coordinates(axes), "plain", 1.5)
        if isinstance(step, Scaled):
            square = self._to_data_coordinates(create_rectangle(-1, -1, 1, 1))
            yield Line("one deviation", square, "current", dashed=True)

    def _create_projection_marks(self, step: AxisStep) -> Iterator[PlotMark]:
        """The axis, the points, their projections on it, and the residuals between the two."""
        is_turning = isinstance(step, AxisTurned)
        u = compute_unit_vector(step.angle if is_turning else self.first.angle)
        projections = self._to_data_coordinates(np.outer(self._centered @ u, u))
        axis = self._to_data_coordinates([-self._line_radius * u, self._line_radius * u])
        yield Line("axis", axis, "current" if is_turning else "best", 3)
        if not isinstance(step, Projected):
            residuals = create_segments(self.x[:MAX_POINT_MARKS], projections[:MAX_POINT_MARKS])
            yield Line("lost", residuals, "pruned", 2 if len(self.x) < 30 else 1)
        if isinstance(step, Projected | Reconstructed):
            yield self.create_points("originals", role="muted", hollow=isinstance(step, Projected))
            yield Points("points", projections, "done", size=self.point_size)
        else:
            yield Points("points", self.x, "done", size=self.point_size)
            yield Points("shadows", projections, "current", size=0.65 * self.point_size)

    def _create_component_arrow(self, component: AxisStep) -> Arrow:
        """An arrow from the mean, one standard deviation long."""
        tip = self._to_data_coordinates(math.sqrt(component.variance) * compute_unit_vector(component.angle))
        return Arrow(component.tag, (self.mean[0], self.mean[1]), (tip[0], tip[1]), "plain", 4)


class VariancePlot(PcaPresenter):
    """The variance uᵀSu against the angle of u."""

    def __init__(self, context: ViewContext[PcaProblem, PcaStep]) -> None:
        super().__init__(context)
        points = []
        for angle in range(0, 181, 3):
            u = compute_unit_vector(angle)
            points.append((angle, float(u @ self.S @ u)))
        self.panel = create_metric_plot(
            self.localizer.format_message("Variance along the axis"),
            "",
            Series(points),
            x=Axis(self.localizer.format_message("angle (°)"), -5, 185),
            max_tick_counts=(4, 6),
        )

    def render(self, current: StepContext[PcaStep]) -> PanelState:
        step = current.step
        if not isinstance(step, AxisStep):
            return PanelState(focus=(self.panel.x.low, 0))
        state = render_metric_cursor(self.panel, step.angle % 180, step.variance)
        return state if isinstance(step, AxisTurned) else replace(state, focus=(self.panel.x.high, 0))


class CovarianceTable(PcaPresenter):
    """S once it is computed, then the eigenvalues found so far."""

    def __init__(self, context: ViewContext[PcaProblem, PcaStep]) -> None:
        super().__init__(context)
        self._names = shorten_names(self.axis_names, MAX_TABLE_NAME_LENGTH)
        name_length = min(max(map(len, self.axis_names)), MAX_TABLE_NAME_LENGTH)
        title = self.localizer.format_message("Covariance")
        self.panel = Table(title=title, align="lrr", extent=(5, 14 + 2 * name_length))

    def render(self, current: StepContext[PcaStep]) -> PanelState:
        step = current.step
        rows = [create_header_row("S", *self._names)]
        if isinstance(step, CovarianceComputed | AxisStep):
            for index, (name, values) in enumerate(zip(self._names, self.S.tolist(), strict=True)):
                rows.append(Row(str(index), (name, *map(self._create_covariance_cell, values))))
        if isinstance(step, FirstComponentFound | SecondComponentFound | Projected | Reconstructed):
            rows.append(self._create_eigenvalue_row(1, self.first))
        if isinstance(step, SecondComponentFound | Projected | Reconstructed):
            rows.append(self._create_eigenvalue_row(2, self.second))
        return PanelState(rows)

    def _create_covariance_cell(self, value: float) -> Cell:
        role: Role = "positive" if value >= 0 else "negative"
        return Cell(self.localizer.format_number(value), role, shade=abs(value) / self.S.max())

    def _create_eigenvalue_row(self, number: int, component: AxisStep) -> Row:
        text = self.localizer.format_number(component.variance)
        cell = Cell(text, "best", bar=component.variance / self.S.trace(), span=2)
        return Row(component.tag, (f"λ{format_subscript(number)}", cell))
