"""The cost over the two parameters, as contours or as a surface, with the path of the descent."""

from typing import NamedTuple

import numpy as np

from passo.algorithms.gradient_descent import DescentStep, GradientComputed
from passo.lessons.gradient_descent.presenter import DescentContext, DescentPresenter
from passo.lessons.gradient_descent.problem import DescentProblem
from passo.problems.costs import LineCost
from passo.sdk import Floats, Ints, StepContext
from passo.sdk.panels import (
    Area,
    Arrow,
    Axis,
    LegendEntry,
    Line,
    Marker,
    PanelState,
    Plot,
    PlotMark,
    Points,
    Surface,
    Trail,
    compute_contours,
    compute_convex_contour,
)

MAX_VISIBLE_COST_RATIO = 8  # the axes include the path where J is within this multiple of the initial J
CONTOUR_COUNT = 10
CONTOUR_RATIO = 0.48  # between the heights of successive contours above the minimum
INITIAL_TRAIL_LENGTH = 120  # iterations that are all drawn
TRAIL_SAMPLE_COUNT = 130  # further iterations that are drawn, evenly spaced
MAX_TRAIL_DOTS = 40
MIN_ARROW_LENGTH = 0.12  # as a fraction of the axes
EPSILON = 1e-100  # prevents division by 0


class CostRegion(NamedTuple):
    """The part of the parameter plane and of the path that the plots show."""

    x_axis: Axis
    y_axis: Axis
    cost_range: float  # from the minimum to the highest corner
    max_path_cost: float  # within the axes
    trail_indices: Ints  # the iterations that a trail includes

    def select_trail(self, path: Floats, step: DescentStep) -> Floats:
        """The drawn rows of `path`, up to and including that of `step`."""
        t = step.update_count
        return path.take(np.append(self.trail_indices[self.trail_indices < t], t), axis=0)


def compute_cost_region(problem: DescentProblem, path: Floats) -> CostRegion:
    objective = problem.objective
    visible_path = path[path[:, 2] <= MAX_VISIBLE_COST_RATIO * path[0, 2]]
    points = np.vstack([visible_path[:, :2], objective.minimizer])
    if problem.landscape:
        points = np.vstack([points, problem.landscape.plot_corners])
    elif problem.params.surface:
        points = np.vstack([points, 2 * objective.minimizer - points])  # centres the minimum
    margin = 0.04 if problem.landscape else 0.3
    x_axis = Axis.from_values("β₀", points[:, 0], margin=margin)
    y_axis = Axis.from_values("β₁", points[:, 1], margin=margin)
    corner_costs = objective.compute_cost(*np.meshgrid([x_axis.low, x_axis.high], [y_axis.low, y_axis.high]))
    trail_indices = np.union1d(
        np.arange(min(len(path), INITIAL_TRAIL_LENGTH)),
        np.linspace(0, len(path) - 1, TRAIL_SAMPLE_COUNT).astype(int),
    )
    cost_range = max(float(corner_costs.max()) - problem.min_cost, EPSILON)
    return CostRegion(x_axis, y_axis, cost_range, float(visible_path[:, 2].max()), trail_indices)


class ContourPlot(DescentPresenter):
    def __init__(self, context: DescentContext, region: CostRegion) -> None:
        super().__init__(context)
        localizer = self.localizer
        self._region = region
        marks: list[PlotMark] = [Points("lowest", [self.objective.minimizer], "best", size=21, symbol="star")]
        for index, (line, interior) in enumerate(self._compute_contours()):
            marks.append(Area(f"below {index}", interior, "done", 0.045))
            marks.append(Line(f"level {index}", line, "done", 1, opacity=0.5))
        self.panel = Plot(
            title=localizer.format_message("Cost J"),
            legend=[
                LegendEntry("best", localizer.format_message("lowest"), "star"),
                LegendEntry("current", localizer.format_message("path"), "line"),
            ],
            x=region.x_axis,
            y=region.y_axis,
            static_marks=marks,
        )

    def render(self, current: StepContext[DescentStep]) -> PanelState:
        step = current.step
        trail = self._region.select_trail(self.path, step)[:, :2]
        marks: list[PlotMark] = [
            Line("path", trail, "current", 2),
            Points("visited", trail[:-1][:MAX_TRAIL_DOTS], "current", size=7),
            Marker("here", (step.beta[0], step.beta[1]), size=14),
        ]
        if isinstance(step, GradientComputed) and step.g.any():
            marks.append(self._create_descent_arrow(step))
        return PanelState(marks)

    def _compute_contours(self) -> list[tuple[Floats, Floats]]:
        """Each level's contour line, and the outline of the area below that level."""
        objective, region = self.objective, self._region
        heights = region.cost_range * CONTOUR_RATIO ** np.arange(1, CONTOUR_COUNT + 1)
        levels = (self.problem.min_cost + heights).tolist()
        if isinstance(objective, LineCost) and objective.slope_curvature > 0:
            # In this basis the contours are nearly circles, however ill-conditioned the cost is.
            basis = np.array([[1, 0], np.array([-objective.x_mean, 1]) / np.sqrt(objective.slope_curvature)])
            basis = basis * np.sqrt(region.cost_range)
            lines = compute_convex_contour(
                objective.compute_cost, objective.minimizer, basis, np.array(levels)
            )
            return [(line, line) for line in lines]
        plot = Plot(title="", x=region.x_axis, y=region.y_axis)
        return list(compute_contours(plot, objective.compute_cost, levels, resolution=48))

    def _create_descent_arrow(self, step: GradientComputed) -> Arrow:
        """The vector −ηg, at least `MIN_ARROW_LENGTH` long. A quiz shows only its direction."""
        x_axis, y_axis = self.panel.x, self.panel.y
        change = -self.params.rate * step.g
        length = float(
            np.hypot(change[0] / (x_axis.high - x_axis.low), change[1] / (y_axis.high - y_axis.low))
        )
        scale = MIN_ARROW_LENGTH / max(length, EPSILON)
        if not self.context.hide_answers:
            scale = max(1, scale)
        tip = step.beta + change * scale
        return Arrow(f"downhill {step.t}", (step.beta[0], step.beta[1]), (tip[0], tip[1]), "plain")


class SurfacePlot(DescentPresenter):
    def __init__(self, context: DescentContext, region: CostRegion) -> None:
        super().__init__(context)
        self._region = region
        max_height = max(region.max_path_cost * 1.3, self.problem.min_cost + region.cost_range / 8)
        self.panel = Surface(
            title=self.localizer.format_message("Cost J in 3D"),
            x=region.x_axis,
            y=region.y_axis,
            z=Axis("J", 0, max_height),
            height=self.objective.compute_cost,
        )

    def render(self, current: StepContext[DescentStep]) -> PanelState:
        return PanelState([Trail("trail", self._region.select_trail(self.path, current.step))])
