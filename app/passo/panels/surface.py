"""The 3D surface panel.

Plotly draws a version that can be rotated. Until it has loaded, an SVG poster shows a fixed projection.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from passo.panels.axes import Axis
from passo.panels.base import Mark, Panel, define_value_type
from passo.panels.macros import render_macro
from passo.panels.plot import PLOTLY_THEME
from passo.panels.ticks import TickScale

Array = NDArray[np.floating]
SAMPLE_COUNT = 37  # along each of x and y
# The poster is 400 units square. For fractions f of the three axes, the position is f @ PROJECTION + ORIGIN.
PROJECTION = np.array([[205, 55], [100, -100], [0, -170]])
ORIGIN = np.array([48, 295])
FACET_STRIDE = 2  # samples along each side of a facet
# For each axis: the corner of the unit cube where its labelled edge starts, and its labels' offset from it.
AXIS_EDGES = (((0, 0, 0), (-8, 15)), ((1, 0, 0), (18, 10)), ((0, 0, 0), (-7, 0)))
MAX_TICK_COUNT = 5


class Facet(NamedTuple):
    """One polygon of the poster's surface."""

    path: str  # SVG path data, in poster units
    height_fraction: float  # its mean height as a fraction of the z axis


class AxisLabel(NamedTuple):
    """One tick label of the poster."""

    position: tuple[float, float]  # in poster units
    value: float  # in data units


@define_value_type
class Trail(Mark):
    """A path on a surface, such as that of an optimiser, with a dot on its last point."""

    points: Array  # (x, y, z) rows in data units, shape (n, 3)


@dataclass(frozen=True, kw_only=True)
class Surface(Panel):
    """A panel with the graph of z = height(x, y). Its mark is a `Trail`."""

    x: Axis
    y: Axis
    z: Axis
    height: Callable[[Array, Array], Array]  # elementwise, in data units
    kind = "surface"
    mark_type = Trail

    @cached_property
    def mesh(self) -> Array:
        """The (x, y, z) samples, shape (SAMPLE_COUNT, SAMPLE_COUNT, 3), with a row for each y."""
        x, y = np.meshgrid(*(np.linspace(axis.low, axis.high, SAMPLE_COUNT) for axis in (self.x, self.y)))
        return np.stack([x, y, self.height(x, y)], axis=-1)

    @cached_property
    def tick_scales(self) -> list[TickScale]:
        """The spacing and labelling of the ticks on the poster's x, y and z axes."""
        return [
            TickScale.fit_axis(axis, axis.choose_tick_step(MAX_TICK_COUNT))
            for axis in (self.x, self.y, self.z)
        ]

    def project_points(self, points: Array) -> Array:
        """Convert `points` (n, 3) in data units to positions (n, 2) in poster units."""
        fractions = [
            axis.to_fraction(values) for axis, values in zip((self.x, self.y, self.z), points.T, strict=True)
        ]
        return np.asarray(np.clip(np.column_stack(fractions), -0.5, 1.5) @ PROJECTION + ORIGIN)

    def format_path(self, points: Array) -> str:
        """SVG path data, in poster units, for the polyline through `points` (n, 3)."""
        return _format_polyline(self.project_points(points).tolist())

    def compute_facets(self) -> Iterator[Facet]:
        """The poster's quadrilaterals, clipped at `z.high` and ordered from back to front."""
        grid = self.mesh[::FACET_STRIDE, ::FACET_STRIDE]
        far_rows, near_rows = grid[:0:-1], grid[-2::-1]
        corners = far_rows[:, :-1], far_rows[:, 1:], near_rows[:, 1:], near_rows[:, :-1]
        quadrilaterals = np.stack(corners, axis=2).reshape(-1, 4, 3)
        heights = quadrilaterals[..., 2]
        positions = self.project_points(quadrilaterals.reshape(-1, 3)).reshape(-1, 4, 2).tolist()
        height_fractions = self.z.to_fraction(heights.mean(axis=1)).tolist()
        for index, visible_count in enumerate((heights <= self.z.high).sum(axis=1).tolist()):
            if visible_count == len(corners):
                yield Facet(f"{_format_polyline(positions[index])}z", height_fractions[index])
            elif visible_count:
                polygon = _clip_polygon(quadrilaterals[index], self.z.high)
                yield Facet(f"{self.format_path(polygon)}z", float(self.z.to_fraction(polygon[:, 2].mean())))

    def compute_axis_labels(self, axis_index: int) -> Iterator[AxisLabel]:
        """The poster's tick labels for x, y or z (`axis_index` 0, 1 or 2)."""
        scale = self.tick_scales[axis_index]
        corner, offset = AXIS_EDGES[axis_index]
        for value in scale.axis.compute_ticks(scale.step):
            x, y = (
                np.array(corner) @ PROJECTION
                + scale.axis.to_fraction(value) * PROJECTION[axis_index]
                + ORIGIN
                + offset
            )
            yield AxisLabel((float(x), float(y)), value)

    def compute_grid_path(self) -> str:
        """Lines on the poster's floor and two back walls: one at each tick, and the edges."""
        xs, ys, zs = (
            [scale.axis.low, *scale.axis.compute_ticks(scale.step), scale.axis.high]
            for scale in self.tick_scales
        )
        (x0, x1), (y0, y1), (z0, z1) = self.x.range, self.y.range, self.z.range
        lines = [
            *([(x, y0, z0), (x, y1, z0), (x, y1, z1)] for x in xs),
            *([(x1, y, z0), (x0, y, z0), (x0, y, z1)] for y in ys),
            *([(x0, y0, z), (x0, y1, z), (x1, y1, z)] for z in zs),
        ]
        return "".join(self.format_path(np.array(line)) for line in lines)

    def render_mark(self, mark: Trail) -> Markup:
        return render_macro("surface.trail", mark, self, _round_rows(mark.points.T))

    def create_figure(self, decimal_mark: str) -> dict[str, Any]:
        """The Plotly figure: the surface, and two empty traces that the player fills with the trail."""
        surface = {
            "type": "surface",
            "x": _round_rows(self.mesh[:1, :, 0])[0],
            "y": _round_rows(self.mesh[:, :1, 1].T)[0],
            "z": _round_rows(self.mesh[..., 2]),
            "cmin": self.z.low,
            "cmax": self.z.high,
            "colorscale": [[0, "var(--done)"], [1, "var(--line)"]],
            "opacity": 0.75,
            "showscale": False,
        }
        trail = {"type": "scatter3d", "mode": "lines", "line": {"color": "var(--current)", "width": 7}}
        last_point = {
            "type": "scatter3d",
            "mode": "markers",
            "marker": {"color": "var(--current)", "size": 7},
        }
        scene: dict[str, Any] = {
            f"{name}axis": {
                "range": [axis.low, axis.high],
                "title": {"text": axis.title},
                "gridcolor": "var(--line)",
                "nticks": 5,
            }
            for name, axis in zip("xyz", (self.x, self.y, self.z), strict=True)
        }
        layout = {
            "template": PLOTLY_THEME,
            "separators": decimal_mark + "\N{NARROW NO-BREAK SPACE}",
            "font": {"size": 13},
            "margin": dict.fromkeys("lrtb", 0),
            "uirevision": "kept",
            "scene": scene | {"aspectmode": "cube", "camera": {"eye": {"x": 0.95, "y": -1.95, "z": 1.15}}},
        }
        return {"data": [surface, trail, last_point], "layout": layout}


def _format_polyline(positions: list[list[float]]) -> str:
    return "M" + "L".join([f"{x:.0f} {y:.0f}" for x, y in positions])


def _clip_polygon(vertices: Array, max_height: float) -> Array:
    """The part of a 3D polygon at or below `max_height` (Sutherland–Hodgman). Empty if there is none."""
    clipped = []
    for start, end in pairwise([*vertices, vertices[0]]):
        if start[2] <= max_height:
            clipped.append(start)
        if (start[2] <= max_height) != (end[2] <= max_height) and np.isfinite([start, end]).all():
            clipped.append(start + (end - start) * (max_height - start[2]) / (end[2] - start[2]))
    return np.array(clipped)


def _round_rows(rows: Array) -> list[list[float]]:
    """Round each value to five significant digits."""
    return [[float(f"{value:.5g}") for value in row] for row in rows.tolist()]
