"""The marks of a `Plot`.

Positions are in data units, as (x, y) or as an array of shape (n, 2). In a line or an outline, a row of NaN
starts a new subpath. Sizes, widths and offsets are in pixels at 1280×720.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Literal

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike, NDArray

from passo.panels.base import (
    CLASS_ROLES,
    Point,
    Role,
    Symbol,
    define_value_type,
    get_class_role,
    get_role_symbol,
)
from passo.panels.macros import PIXELS_PER_EM
from passo.panels.plot import PlotMark, Trace
from passo.panels.projection import Projection

DENSE_POINT_THRESHOLD = 500  # more points than this are drawn as plain dots, with one SVG path per class
HOVER_TEMPLATE = "x = %{x}<br>y = %{y}<extra></extra>"


@define_value_type
class Area(PlotMark):
    """One or more filled polygons."""

    outline: ArrayLike  # the vertices, shape (n, 2)
    role: Role
    opacity: float = 0.13
    snap: bool = False  # disables animation, for vertices that do not correspond from step to step
    macro = "plane.area"

    def create_traces(self) -> list[Trace]:
        fill = {"fill": "toself", "fillcolor": _get_css_color(self.role), "opacity": self.opacity}
        return [_create_scatter_trace(self.outline) | fill | {"mode": "none", "hoverinfo": "skip"}]


@define_value_type
class Line(PlotMark):
    """One or more polylines."""

    points: ArrayLike  # shape (n, 2)
    role: Role = "plain"
    width: float = 2.5
    dashed: bool = False
    opacity: float = 1
    snap: bool = False  # disables animation, for points that do not correspond from step to step
    macro = "plane.line"
    z_index = 1

    def create_traces(self) -> list[Trace]:
        line = {
            "color": _get_css_color(self.role),
            "width": self.width,
            "dash": "6px,6px" if self.dashed else "solid",
        }
        return [
            _create_scatter_trace(self.points)
            | {"mode": "lines", "line": line, "opacity": self.opacity, "hoverinfo": "skip"}
        ]


@define_value_type
class Curve(Line):
    """A line whose points are measurements, so hovering shows them."""

    def create_traces(self) -> list[Trace]:
        return [
            trace | {"hoverinfo": "all", "hovertemplate": HOVER_TEMPLATE} for trace in super().create_traces()
        ]


@define_value_type
class Points(PlotMark):
    """A scatter of points. Small points, and more than `DENSE_POINT_THRESHOLD`, are drawn as plain dots."""

    points: ArrayLike  # shape (n, 2)
    role: Role = "plain"
    classes: Sequence[int] | NDArray[np.integer] | None = None  # each point's class index; overrides `role`
    size: float = 13  # the diameter
    symbol: Symbol | None = None  # by default, that of each point's role
    hollow: bool = False  # whether only the outlines are drawn
    weights: ArrayLike | None = None  # a factor on each point's area, shape (n,)
    opacity: float = 1
    macro = "plane.points"
    z_index = 2

    @property
    def coordinates(self) -> NDArray[np.float64]:
        """`points` as an array of shape (n, 2)."""
        return np.asarray(self.points, dtype=float).reshape(-1, 2)

    @property
    def is_dense(self) -> bool:
        return len(self.coordinates) > DENSE_POINT_THRESHOLD

    def render_symbols(self, projection: Projection) -> Markup:
        """An SVG `use` element for each point."""
        # A template would spend most of its time on escaping, which numbers and fixed names do not need.
        positions = self._format_positions(projection, "y")
        starts = [_format_symbol_start(role, self.symbol) for role in self._get_roles()]
        ends = map(_format_symbol_end, self._compute_sizes())
        return Markup("".join(chain.from_iterable(zip(starts, positions, ends, strict=True))))

    def group_by_role(self) -> list[tuple[Role, NDArray[np.float64]]]:
        """The role and the coordinates of each class that has points."""
        if self.classes is None:
            return [(self.role, self.coordinates)]
        classes = np.asarray(self.classes)
        return [(get_class_role(index), self.coordinates[classes == index]) for index in np.unique(classes)]

    def create_traces(self) -> list[Trace]:
        traces = []
        for role, coordinates in self.group_by_role():
            symbol = self.symbol or get_role_symbol(role)
            marker = {
                "symbol": f"{symbol}-open" if self.hollow else symbol,
                "size": self.size,
                "opacity": self.opacity,
                "color": _get_css_color(role),
                "line": {"width": 2 if self.hollow else 1, "color": "var(--surface)"},
            }
            style = {"mode": "markers", "marker": marker, "hovertemplate": HOVER_TEMPLATE}
            traces.append(_create_scatter_trace(coordinates) | style)
        return traces

    def _format_positions(self, projection: Projection, y_attribute: str) -> list[str]:
        """For each point, the markup from its x to its y, such as `1.5%" y="2.0`."""
        coordinates = self.coordinates
        if not len(coordinates):
            return []
        text = projection.format_coordinates(coordinates).replace("null", "nan")
        return text.replace("],[", "\n").replace(",", f'%" {y_attribute}="').split("\n")

    def _get_roles(self) -> list[Role]:
        if self.classes is None:
            return [self.role] * len(self.coordinates)
        return [CLASS_ROLES[index] for index in (np.asarray(self.classes, int) % len(CLASS_ROLES)).tolist()]

    def _compute_sizes(self) -> list[float]:
        """Each point's diameter, after `weights` is applied."""
        if self.weights is None:
            return [round(self.size * 10) / 10] * len(self.coordinates)
        return list((self.size * np.sqrt(np.asarray(self.weights, dtype=float))).round(1).tolist())


@define_value_type
class WeightedPoints(Points):
    """A faster `Points` for hundreds of points whose `weights` change, of at most two classes."""

    macro = "plane.weighted_points"

    def group_by_style(self) -> Iterator[tuple[Role, float, NDArray[np.float64]]]:
        """The role, diameter and coordinates of each group that is drawn as one path, largest first."""
        roles, sizes = np.array(self._get_roles()), np.round(self._compute_sizes())
        for size, role in sorted({*zip(sizes.tolist(), roles.tolist(), strict=True)}, reverse=True):
            yield role, size, self.coordinates[(sizes == size) & (roles == role)]


@define_value_type
class MovingPoints(Points):
    """A `Points` that a browser moves faster, for dozens of points that all move at most steps.

    With `classes` or `weights` it is an ordinary `Points`. It cannot be a static mark.
    """

    macro = "plane.moving_points"

    @property
    def resolved_symbol(self) -> Symbol:
        """`symbol`, or its default."""
        return self.symbol or get_role_symbol(self.role)

    def render_anchors(self, projection: Projection) -> Markup:
        """An unstroked SVG `line` that starts at each point, where its `marker-start` is drawn."""
        positions = self._format_positions(projection, "y1")
        return Markup("".join([f'<line x1="{position}%"/>' for position in positions]))


@define_value_type
class Arrow(PlotMark):
    """A straight line with an arrowhead at `end`. It cannot be a static mark."""

    start: Point
    end: Point
    role: Role = "current"
    width: float = 3
    macro = "plane.arrow"
    z_index = 3


@define_value_type
class Marker(PlotMark):
    """One emphasised point, such as a centroid or the current example. It cannot be a static mark."""

    position: Point
    role: Role = "current"
    symbol: Symbol | None = None  # by default, that of `role`
    size: float = 20  # the diameter
    hollow: bool = False  # whether only the outline is drawn
    text: str = ""  # a character or two, written inside
    macro = "plane.marker"
    z_index = 4

    @property
    def resolved_symbol(self) -> Symbol:
        """`symbol`, or its default."""
        return self.symbol or get_role_symbol(self.role)


@define_value_type
class Text(PlotMark):
    """One line of text. It cannot be a static mark."""

    position: Point
    text: str
    role: Role = "plain"
    offset: Point = (0, 0)  # from `position`, in pixels, with y increasing downwards
    anchor: Literal["start", "middle", "end"] = "middle"  # the part of the text that is at `position`
    macro = "plane.text"
    z_index = 5


def create_segments(starts: ArrayLike, ends: ArrayLike) -> NDArray[np.float64]:
    """The points of a `Line` with a separate segment from each of `starts` to its row of `ends`.

    The arguments are broadcast to shape (n, 2), so either can be a single point.
    """
    segments = np.full((*np.broadcast(starts, ends).shape[:-1], 3, 2), np.nan)
    segments[..., 0, :], segments[..., 1, :] = starts, ends
    return segments.reshape(-1, 2)


def downsample_curve(points: ArrayLike, max_count: int = 600) -> NDArray[np.float64]:
    """Reduce `points` (n, 2) to about `max_count`: the ends, and the lowest and highest of each interval."""
    rows = np.asarray(points, dtype=float).reshape(-1, 2)
    if len(rows) <= max_count:
        return rows
    indices = {0, len(rows) - 1}
    for interval in np.array_split(np.arange(len(rows)), max_count // 2):
        indices |= {int(interval[rows[interval, 1].argmin()]), int(interval[rows[interval, 1].argmax()])}
    return rows[sorted(indices)]


@cache
def _format_symbol_start(role: Role, symbol: Symbol | None) -> str:
    """The text of a point's `use` element before its x."""
    return f'<use href="#symbol-{symbol or get_role_symbol(role)}" class="r-{role}" x="'


@lru_cache(maxsize=1024)
def _format_symbol_end(size: float) -> str:
    """The text of a point's `use` element after its y."""
    return f'%" width="{size / PIXELS_PER_EM:.3g}em" height="{size / PIXELS_PER_EM:.3g}em"/>'


def _get_css_color(role: Role) -> str:
    return f"var(--{role})"


def _create_scatter_trace(points: ArrayLike) -> Trace:
    """The coordinates remain arrays, which `Plot.create_figure` converts to the units of its tick labels."""
    x, y = np.asarray(points, dtype=float).reshape(-1, 2).T
    return {"type": "scatter", "x": x, "y": y}
