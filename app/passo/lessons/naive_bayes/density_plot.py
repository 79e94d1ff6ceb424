"""The examples of two numeric attributes, with each class's normal density drawn along each axis."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from passo.algorithms.naive_bayes import BayesStep, DensityApplied, Normalized, compute_log_density
from passo.lessons.naive_bayes.presenter import BayesContext, BayesPresenter
from passo.sdk import StepContext, find_steps
from passo.sdk.panels import (
    Area,
    Axis,
    LegendEntry,
    Line,
    Marker,
    Mesh,
    PanelState,
    Plot,
    PlotMark,
    Points,
    create_segments,
    get_class_role,
    get_role_symbol,
)

CURVE_HEIGHT = 0.2  # of the tallest density, as a fraction of the other axis
CURVE_POINT_COUNT = 90


class DensityPlot(BayesPresenter):
    def __init__(self, context: BayesContext) -> None:
        super().__init__(context)
        problem = self.problem
        self._densities = find_steps(self.steps, DensityApplied)
        points = np.column_stack([attribute.codes for attribute in problem.attributes])
        self._axes = []
        for name, values in zip(self.column_names, np.vstack([points, problem.query_codes]).T, strict=True):
            axis = Axis.from_values(name, values, margin=0.12)
            self._axes.append(replace(axis, low=axis.low - CURVE_HEIGHT * (axis.high - axis.low)))
        self.panel = Plot(
            title=self.localizer.format_message("Examples"),
            legend=[
                LegendEntry(get_class_role(c), name, get_role_symbol(get_class_role(c)))
                for c, name in enumerate(self.class_names)
            ],
            x=self._axes[0],
            y=self._axes[1],
            static_marks=[Points("examples", points, classes=problem.y)],
        )

    def render(self, current: StepContext[BayesStep]) -> PanelState:
        marks: list[PlotMark] = []
        for step in find_steps(self.steps[: current.index + 1], DensityApplied):
            marks += self._draw_density(step, is_current=step is current.step)
        if isinstance(current.step, Normalized):
            marks += self._draw_decision_regions()
        x, y = self.problem.query_codes
        projections = create_segments((x, y), [(x, self.panel.y.low), (self.panel.x.low, y)])
        marks.append(Line("cross", projections, "current", 1.5, dashed=True))
        marks.append(Marker("query", (x, y), size=26, text="?"))
        return PanelState(marks)

    def _draw_decision_regions(self) -> Iterable[PlotMark]:
        mesh = Mesh(self.panel)
        log_likelihoods = np.zeros((len(self.class_names), len(mesh.points)))
        for step in self._densities:
            log_likelihoods[step.c] += compute_log_density(mesh.points[:, step.j], step.mean, step.variance)
        return mesh.create_regions(log_likelihoods.T + np.log(self.problem.priors))

    def _draw_density(self, step: DensityApplied, is_current: bool) -> Iterator[PlotMark]:
        """The curve along the axis of feature `step.j`, the area under it, and its height at the query."""
        value_axis, height_axis = self._axes[step.j], self._axes[1 - step.j]
        max_log_density = max(
            float(compute_log_density(0, 0, other.variance)) for other in self._densities if other.j == step.j
        )
        values = np.linspace(value_axis.low, value_axis.high, CURVE_POINT_COUNT)
        values = np.append(values, self.problem.query_codes[step.j])
        relative_densities = np.exp(compute_log_density(values, step.mean, step.variance) - max_log_density)
        heights = height_axis.low + CURVE_HEIGHT * (height_axis.high - height_axis.low) * relative_densities
        points = np.column_stack([values, heights])
        baseline = np.array([(value_axis.high, height_axis.low), (value_axis.low, height_axis.low)])
        if step.j == 1:  # the values run along the y axis
            points, baseline = points[:, ::-1], baseline[:, ::-1]
        curve, (query_x, query_y) = points[:-1], points[-1]

        key, role = f"{step.j} {step.c}", get_class_role(step.c)
        yield Area(f"under {key}", np.vstack([curve, baseline]), role, 0.3 if is_current else 0.1)
        yield Line(f"bell {key}", curve, role, 4 if is_current else 2)
        yield Marker(f"height {key}", (query_x, query_y), role, size=17 if is_current else 10)
