"""The panel with two axes.

Plotly draws its static content (axes, data, contours, complete curves) and provides hover and zoom. Until
Plotly has loaded, a plain SVG version, the poster, is shown. Each step's marks are always an SVG overlay.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar
from weakref import ref

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike, NDArray

from passo.i18n import Localizer
from passo.panels.axes import Axis
from passo.panels.base import Mark, Panel, PanelState, Point, define_value_type, format_length
from passo.panels.block_cache import render_plot_mark
from passo.panels.projection import Projection
from passo.panels.ticks import MAX_DIGITS, TickScale, count_digits

Trace = dict[str, Any]  # a Plotly trace
# A plot with equal scales extends its axes to fill the panel, up to this multiple of the longer range.
MAX_VISIBLE_AXIS_LENGTHS = 4
MAX_LONG_TICKS = 5  # the maximum tick count on x when the labels have `MAX_DIGITS` digits
PLOTLY_AXIS = {
    "exponentformat": "power",
    "gridcolor": "var(--grid)",
    "hoverformat": ".5~r",
    "minexponent": 5,
    "tickangle": 0,
    "ticklabelstandoff": 4,
    "zerolinecolor": "var(--line)",
}
# The Plotly template. Its colours are CSS variables, which the browser resolves for each theme.
PLOTLY_THEME = {
    "layout": {
        "font": {"color": "var(--soft)", "family": "Inter, Arial, sans-serif"},
        "hoverlabel": {
            "bgcolor": "var(--surface)",
            "bordercolor": "var(--line)",
            "font": {"color": "var(--text)"},
        },
        "hovermode": "closest",
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
        "xaxis": PLOTLY_AXIS,
        "yaxis": PLOTLY_AXIS,
    }
}


@define_value_type
class PlotMark(Mark):
    """The base class of marks on a plot. Positions are in data units, and sizes in pixels."""

    macro: ClassVar[str]  # the Jinja macro that renders it: see `render_macro`

    @property
    def is_dense(self) -> bool:
        """Whether it has too many points for Plotly, which creates an SVG element for each."""
        return False

    def create_traces(self) -> list[Trace]:
        """The equivalent Plotly traces. Only the marks that can be static implement it."""
        raise NotImplementedError(
            f"{type(self).__name__} cannot be in Plot.static_marks or Plot.history_marks; "
            "put it in a step's PanelState.marks"
        )


@dataclass(frozen=True, kw_only=True)
class Plot(Panel):
    """A panel of `PlotMark`s with the axes `x` and `y`."""

    x: Axis
    y: Axis
    equal_scale: bool = False  # whether a data unit has the same length on both axes, which preserves angles
    static_marks: Sequence[PlotMark] = ()  # sent once, and drawn under every step's marks
    history_marks: Sequence[PlotMark] = ()  # curves of the whole run, faded right of `PanelState.focus`
    max_tick_counts: tuple[int, int] = (7, 6)  # approximate, on x and on y
    kind = "plane"
    mark_type = PlotMark

    @cached_property
    def visible_bounds(self) -> tuple[Axis, Axis]:
        """The x and y ranges that can be on screen, which shaded regions should cover."""
        if not self.equal_scale:
            return self.x, self.y
        x_range, y_range = self.x.high - self.x.low, self.y.high - self.y.low
        visible_range = MAX_VISIBLE_AXIS_LENGTHS * max(x_range, y_range)
        return self.x.widen(visible_range / x_range), self.y.widen(visible_range / y_range)

    @cached_property
    def tick_scales(self) -> tuple[TickScale, TickScale]:
        """The spacing and labelling of the ticks on x and on y."""
        x_count, y_count = self.max_tick_counts
        x_step = self.x.choose_tick_step(1.5 * x_count if self.equal_scale else x_count)
        y_step = self.y.choose_tick_step(y_count)
        if not self.x.log and count_digits(max(-self.x.low, self.x.high), x_step) == MAX_DIGITS:
            x_step = max(x_step, self.x.choose_tick_step(MAX_LONG_TICKS))
        if self.equal_scale:
            x_step = y_step = max(x_step, y_step)
        return TickScale.fit_axis(self.x, x_step), TickScale.fit_axis(self.y, y_step)

    def compute_poster_ticks(self, localizer: Localizer) -> list[list[tuple[str, str]]]:
        """For x and for y, the formatted position (in percent) and the label of each visible tick."""
        ticks_by_axis = []
        for scale, bounds, is_y in zip(self.tick_scales, self.visible_bounds, (False, True), strict=True):
            values = bounds.compute_ticks(scale.step)
            percentages = scale.axis.to_fraction(values) * 100
            positions = map(format_length, (100 - percentages if is_y else percentages).tolist())
            labels = [str(scale.format_label(value, localizer)) for value in values]
            ticks_by_axis.append(list(zip(positions, labels, strict=True)))
        return ticks_by_axis

    @cached_property
    def projection(self) -> Projection:
        return Projection(self.x, self.y)

    def to_percentages(self, points: ArrayLike) -> NDArray[np.float64]:
        """Convert `points` (n, 2) from data units to percentages of the axis ranges, from the top left."""
        return self.projection.convert_array(points)

    def to_screen_points(self, points: Sequence[Point]) -> list[Point]:
        return [(x, y) for x, y in self.to_percentages(points).tolist()]

    def to_screen_point(self, point: Point) -> Point:
        return self.projection.convert_point(point)

    def to_data_point(self, screen_point: Point) -> Point:
        return self.x.round_value(screen_point[0] / 100), self.y.round_value(1 - screen_point[1] / 100)

    def render_mark(self, mark: PlotMark) -> Markup:
        """The markup is cached on `mark`, so a view can reuse a large mark in many frames at no cost."""
        # The reference is weak, because a plot and its static marks would otherwise form a cycle.
        cached: tuple[ref[Plot], Markup] | None = getattr(mark, "_cached_markup", None)
        if cached is not None:
            get_plot, markup = cached
            if get_plot() is self:
                return markup
        markup = render_plot_mark(mark.macro, mark, self.projection)
        object.__setattr__(mark, "_cached_markup", (ref(self), markup))
        return markup

    def render_static_marks(self, *, is_dense: bool = False) -> list[Markup]:
        """The markup of the static marks that Plotly replaces or, with `is_dense`, of those that stay SVG."""
        marks = [mark for mark in self.static_marks if mark.is_dense == is_dense]
        return self.render_marks(PanelState(marks))

    def render_history_marks(self) -> list[Markup]:
        """The markup of each of `history_marks`, in drawing order."""
        return self.render_marks(PanelState(self.history_marks))

    def create_figure(self, decimal_mark: str, show_future: bool = True) -> dict[str, Any]:
        """The Plotly figure: the axes, the static marks and, if `show_future`, the faded history marks."""
        traces: list[Trace] = []
        for mark in sorted(self.static_marks, key=lambda mark: mark.z_index):
            if not mark.is_dense:
                traces += mark.create_traces()
        if show_future:
            for mark in self.history_marks:
                traces += [trace | {"opacity": 0.2} for trace in mark.create_traces()]
        x_scale, y_scale = self.tick_scales
        layout: dict[str, Any] = {
            "template": PLOTLY_THEME,
            "separators": decimal_mark + "\N{NARROW NO-BREAK SPACE}",
            "xaxis": _create_axis_layout(x_scale),
            "yaxis": _create_axis_layout(y_scale),
        }
        if self.equal_scale:
            ratio = 10 ** (y_scale.exponent - x_scale.exponent)
            layout["yaxis"] |= {"scaleanchor": "x", "scaleratio": ratio}
        traces = [_convert_trace(trace, x_scale, y_scale) for trace in traces]
        return {"data": traces or [{"type": "scatter"}], "layout": layout}


def _create_axis_layout(scale: TickScale) -> dict[str, Any]:
    return {
        "type": "log" if scale.axis.log else "linear",
        "range": scale.convert_values(scale.axis.range).tolist(),
        "tick0": 0,
        "dtick": float(f"{scale.step / 10.0**scale.exponent:.1g}"),
        "zeroline": scale.offset == 0,
    }


def _convert_trace(trace: Trace, x_scale: TickScale, y_scale: TickScale) -> Trace:
    """Convert the coordinates of `trace` to the units of the tick labels. Hover text keeps data units."""
    converted: Trace = trace | {
        "x": _round_coordinates(x_scale.convert_values(trace["x"]), 8),
        "y": _round_coordinates(y_scale.convert_values(trace["y"]), 8),
    }
    if "hovertemplate" in trace and not (x_scale.is_identity and y_scale.is_identity):
        columns = _round_coordinates(trace["x"], 15), _round_coordinates(trace["y"], 15)
        converted["customdata"] = list(zip(*columns, strict=True))
        for index, (name, scale) in enumerate((("x", x_scale), ("y", y_scale))):
            number_format = ",.15~r" if scale.offset else ",.5~r"
            converted["hovertemplate"] = converted["hovertemplate"].replace(
                f"%{{{name}}}", f"%{{customdata[{index}]:{number_format}}}"
            )
    return converted


def _round_coordinates(values: NDArray[np.float64], digits: int) -> list[float | None]:
    """Round to `digits` significant digits. A non-finite value becomes None, which breaks a line."""
    texts = (f"%.{digits}g " * len(values) % tuple(values.tolist())).split()
    rounded: list[float | None] = list(map(float, texts))
    for index in (~np.isfinite(values)).nonzero()[0].tolist():
        rounded[index] = None
    return rounded
