"""Plots of a metric over a run, and the coordinates of common shapes. All are in data units."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from passo.panels.axes import Axis
from passo.panels.base import LegendEntry, PanelState, Role
from passo.panels.plot import Plot, PlotMark
from passo.panels.plot_marks import Curve, Marker, Points, downsample_curve
from passo.panels.regions import Array

ANGLES = np.linspace(0, 2 * np.pi, 65)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])  # the closed unit circle, shape (65, 2)
# The role of the metric cursor at the last step, by termination reason.
TERMINATION_ROLES: Mapping[str, Role] = {
    "converged": "best",
    "limit": "frontier",
    "diverged": "pruned",
    "collapsed": "pruned",
}
MAX_DOTTED_POINTS = 25  # a curve with no more points also gets a dot on each
MAX_CURVE_POINTS = 300  # a longer curve is downsampled
MAX_LINEAR_ITERATIONS = 50  # a longer run that skips iterations gets a log axis
LOG_ZERO = 0.5  # the x at which iteration 0 is drawn on a log axis


class Series(NamedTuple):
    """One curve of a metric plot."""

    points: ArrayLike  # (iteration, value) rows, shape (n, 2)
    role: Role = "done"
    label: str = ""  # for the legend, which omits a series without one
    dashed: bool = False


def create_metric_plot(
    title: str,
    x_title: str,
    *series: Series,
    y: Axis | None = None,
    x: Axis | None = None,
    max_tick_counts: tuple[int, int] = (5, 4),
    has_skipped_iterations: bool = False,
) -> Plot:
    """A plot of each of `series` over the whole run, which `render_metric_cursor` reveals step by step.

    The axes `x` and `y` are fitted to the series by default. If the run records only some of its iterations
    (`has_skipped_iterations`) and is long, x is replaced by a log axis.
    """
    curves = [np.array(entry.points, dtype=float).reshape(-1, 2) for entry in series]
    if has_skipped_iterations:
        last_iteration = max(curve[:, 0].max(initial=0) for curve in curves)
        if last_iteration > MAX_LINEAR_ITERATIONS:
            x = Axis(x_title, 0.8 * LOG_ZERO, 1.3 * last_iteration, log=True)
            curves = [np.maximum(curve, (LOG_ZERO, -np.inf)) for curve in curves]

    history_marks: list[PlotMark] = []
    legend = []
    for index, (entry, curve) in enumerate(zip(series, curves, strict=True)):
        points = downsample_curve(curve, MAX_CURVE_POINTS)
        history_marks.append(Curve(f"curve {index}", points, entry.role, dashed=entry.dashed))
        if 0 < len(curve) <= MAX_DOTTED_POINTS:
            history_marks.append(Points(f"dots {index}", curve, entry.role, size=8))
        if entry.label:
            legend.append(LegendEntry(entry.role, entry.label, "dashed" if entry.dashed else "line"))

    iterations, values = np.vstack(curves).T
    return Plot(
        title=title,
        legend=legend,
        x=x or Axis.for_iterations(x_title, iterations.max(initial=1), min(iterations, default=0)),
        y=y or Axis.from_values("", values, include_zero=True),
        history_marks=history_marks,
        max_tick_counts=max_tick_counts,
    )


def render_metric_cursor(plot: Plot, x: float, *values: float, note: str = "") -> PanelState:
    """Reveal the curves of `plot` up to iteration `x`, with a marker at each curve's entry in `values`."""
    if x == 0 and plot.x.log:
        x = LOG_ZERO
    roles = [mark.role for mark in plot.history_marks if isinstance(mark, Curve)]
    markers = [
        Marker(f"now {index}", (x, y), role if len(roles) > 1 else "current", size=12)
        for index, (y, role) in enumerate(zip(values, roles, strict=False))
        if math.isfinite(y)
    ]
    return PanelState(markers, (x, 1), note)


def mark_termination(state: PanelState, tag: str) -> PanelState:
    """If `tag` is in `TERMINATION_ROLES`, turn the markers of the metric cursor into squares of that role."""
    if tag not in TERMINATION_ROLES:
        return state
    role = TERMINATION_ROLES[tag]
    markers = [replace(mark, role=role, symbol="square") for mark in state.marks if isinstance(mark, Marker)]
    return replace(state, marks=markers)


def create_rectangle(left: float, bottom: float, right: float, top: float) -> Array:
    """A closed outline and a final row of NaN, shape (6, 2), so that several can be stacked in one mark."""
    return np.array(
        [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom), (np.nan, np.nan)]
    )


def create_circle(center: ArrayLike, radius: float) -> Array:
    """A closed outline, of shape (n, 2). It looks round only on a plot with `equal_scale`."""
    return np.asarray(np.asarray(center) + radius * CIRCLE)


def create_ellipse(center: ArrayLike, covariance: Array, radius: float = 1) -> Array:
    """The outline, shape (65, 2), at `radius` standard deviations of a Gaussian with a 2×2 `covariance`."""
    # The symmetric square root varies continuously with the covariance, so the outline animates smoothly.
    variances, eigenvectors = np.linalg.eigh(covariance)
    square_root = eigenvectors * np.sqrt(np.maximum(variances, 0)) @ eigenvectors.T
    return np.asarray(np.asarray(center) + radius * CIRCLE @ square_root)


def sample_function(plot: Plot, function: Callable[[Array], ArrayLike], count: int = 120) -> Array:
    """The points (x, function(x)) along the x axis, shape (count, 2). y is clipped well outside `plot`."""
    x = np.linspace(plot.x.low, plot.x.high, count)
    height = plot.y.high - plot.y.low
    y = np.asarray(function(x)).clip(plot.y.low - 2 * height, plot.y.high + 2 * height)
    return np.column_stack([x, y])


def create_vertical_line(plot: Plot, x: float) -> Array:
    """The endpoints, shape (2, 2), of a line at `x` across the visible area of `plot`."""
    _x_bounds, y_bounds = plot.visible_bounds
    return np.array([(x, y_bounds.low), (x, y_bounds.high)])


def create_horizontal_line(plot: Plot, y: float) -> Array:
    """The endpoints, shape (2, 2), of a line at `y` across the visible area of `plot`."""
    x_bounds, _y_bounds = plot.visible_bounds
    return np.array([(x_bounds.low, y), (x_bounds.high, y)])
