"""Geometry for the `Area` and `Line` marks of a plot: half-planes, Voronoi cells and contours.

Polygons and paths are arrays of shape (n, 2) in data units, in which a row of NaN ends a subpath.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp
from numpy.typing import NDArray

from passo.panels.plot import Plot

Array = NDArray[np.floating]

SEPARATOR = np.full((1, 2), np.nan)
RAY_COUNT = 57
BISECTION_STEPS = 23
MAX_RADIUS_EXPONENT = 80.0  # a convex contour is sought at radii from 2⁻⁸⁰ to 2⁸⁰


class ContourGrid:
    """Computes the contours of a function from its values on a rectangular grid."""

    def __init__(self, x: Array, y: Array, heights: Array) -> None:
        """`heights` has shape (rows, columns). `x` and `y` have that shape, or (columns,) and (rows,)."""
        if np.ndim(x) == 1:
            x, y = np.meshgrid(x, y)
        is_finite = np.isfinite(heights)
        # `contourpy.contour_generator` spends longer on a masked array than the contours take.
        self._generator = SerialContourGenerator(
            cast(Any, x),
            cast(Any, y),
            cast(Any, heights),
            cast(Any, None if is_finite.all() else ~is_finite),
            corner_mask=True,
            line_type=LineType.Separate,
            fill_type=FillType.OuterOffset,
            quad_as_tri=False,
            z_interp=ZInterp.Linear,
        )

    def compute_contour(self, level: float) -> Array:
        """The lines along which the height equals `level`."""
        return _join_subpaths(cast(Any, self._generator.lines(level)))

    def compute_band(self, low: float, high: float) -> Array:
        """The outline, holes included, of the region where the height is between `low` and `high`."""
        polygons, offsets = cast(Any, self._generator.filled(low, high))
        rings = []
        for polygon, ring_offsets in zip(polygons, offsets, strict=True):
            rings += [polygon[start:stop] for start, stop in pairwise(ring_offsets.tolist())]
        return _join_subpaths(rings)


def get_visible_corners(plot: Plot) -> Array:
    """The rectangle of `plot.visible_bounds`, anticlockwise from the bottom left: shape (4, 2)."""
    x, y = plot.visible_bounds
    return np.array([[x.low, y.low], [x.high, y.low], [x.high, y.high], [x.low, y.high]])


def clip_polygon(polygon: Array, normal: Array, offset: float) -> Array:
    """The part of a convex `polygon` where normal · p + offset ≥ 0 (Sutherland–Hodgman). It can be empty."""
    distances = polygon @ normal + offset
    vertices = []
    for i in range(len(polygon)):
        j = (i + 1) % len(polygon)
        if distances[i] >= 0:
            vertices.append(polygon[i])
        if (distances[i] >= 0) != (distances[j] >= 0):
            fraction = distances[i] / (distances[i] - distances[j])
            vertices.append(polygon[i] + fraction * (polygon[j] - polygon[i]))
    return np.array(vertices).reshape(-1, 2)


def compute_voronoi_cells(plot: Plot, sites: Array) -> list[Array]:
    """For each of `sites` (n, 2), the visible polygon that is nearest to it. A repeated site's is empty."""
    cells = []
    for index, site in enumerate(sites):
        cell = get_visible_corners(plot)
        for other_index, other in enumerate(sites):
            if np.any(site != other):
                cell = clip_polygon(cell, site - other, -float((site - other) @ (site + other)) / 2)
            elif other_index < index:
                cell = cell[:0]
        cells.append(cell)
    return cells


def compute_contours(
    plot: Plot, height: Callable[[Array, Array], Array], levels: Sequence[float], resolution: int = 70
) -> list[tuple[Array, Array]]:
    """For each of `levels`, the contour lines of `height(x, y)` and the outline of the region below them.

    `height` is evaluated elementwise on a grid of `resolution` by `resolution` over the visible area.
    """
    x, y = np.meshgrid(*(np.linspace(axis.low, axis.high, resolution) for axis in plot.visible_bounds))
    grid = ContourGrid(x, y, height(x, y))
    return [(grid.compute_contour(level), grid.compute_band(-np.inf, level)) for level in levels]


def compute_convex_contour(
    height: Callable[[Array, Array], Array], minimum: Array, axes: Array, level: float | Array
) -> Array:
    """The closed contour of a convex `height(x, y)` at `level`, by bisection along rays from its `minimum`.

    The result has shape (RAY_COUNT, 2), or (k, RAY_COUNT, 2) for an array of k levels.
    The rows of `axes` (2, 2) are the contour's approximate semi-axes, which space the rays evenly along it.
    """
    angles = np.linspace(0, 2 * np.pi, RAY_COUNT)
    x_rays, y_rays = (np.column_stack([np.cos(angles), np.sin(angles)]) @ axes).T
    # Bounds on the base-2 logarithm of each ray's radius, with a row for each level.
    levels = np.expand_dims(level, -1)
    high = np.full((*np.shape(level), RAY_COUNT), MAX_RADIUS_EXPONENT)
    low = -high
    for _step in range(BISECTION_STEPS):
        middle = (low + high) / 2
        radii = 2**middle
        is_inside = height(minimum[0] + x_rays * radii, minimum[1] + y_rays * radii) < levels
        low, high = np.where(is_inside, middle, low), np.where(is_inside, high, middle)
    radii = 2**low
    return np.stack([minimum[0] + x_rays * radii, minimum[1] + y_rays * radii], axis=-1)


def _join_subpaths(subpaths: Sequence[Array]) -> Array:
    """Concatenate `subpaths`, with a row of NaN after each. With no subpaths, that row is the result."""
    return np.concatenate([part for subpath in subpaths for part in (subpath, SEPARATOR)] or [SEPARATOR])
