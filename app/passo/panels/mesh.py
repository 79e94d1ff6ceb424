"""A model's decision regions and decision boundaries on a plot."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from passo.panels.axes import Axis
from passo.panels.base import get_class_role
from passo.panels.plot import Plot, PlotMark
from passo.panels.plot_marks import Area, Line
from passo.panels.regions import Array, ContourGrid

OUTER_GRID_OFFSETS = np.array([0.04, 0.1, 0.18, 0.3, 0.5, 0.8, 1.5, 3])  # in axis lengths, beyond each end
DISCONTINUITY_RESOLUTION = 4000  # a discontinuity is sampled 1/4000 of the axis length away on each side


class Mesh:
    """A grid of points at which to evaluate a model: dense within the axis ranges, and sparse outside.

    `x` and `y` are the grid's coordinates on each axis, and `points`, of shape (len(x) × len(y), 2), has
    every combination, with x varying fastest. All are in data units.
    """

    def __init__(
        self, plot: Plot, resolution: int = 56, discontinuities: Sequence[ArrayLike] = ((), ())
    ) -> None:
        """`resolution` is the number of coordinates within each axis range.

        `discontinuities` has the x values and the y values at which the prediction jumps, such as a tree's
        thresholds. They get extra coordinates, so that the boundaries are sharp.
        """
        self.x, self.y = (
            _compute_coordinates(axis, resolution, np.asarray(values, dtype=float))
            for axis, values in zip((plot.x, plot.y), discontinuities, strict=True)
        )
        self.points = np.column_stack([np.tile(self.x, len(self.y)), self.y.repeat(len(self.x))])

    def create_contour_grid(self, values: Array) -> ContourGrid:
        """A contour generator for `values`, which has one value for each row of `points`."""
        shape = len(self.y), len(self.x)
        x, y = self.points.T
        return ContourGrid(x.reshape(shape), y.reshape(shape), values.reshape(shape))

    def create_regions(
        self, scores: Array, confidence_levels: Sequence[float] = (), border_width: float = 2
    ) -> list[PlotMark]:
        """Shade the region where each class has the highest of `scores` (points, classes), and its border.

        A region is shaded once more wherever its margin over the next class exceeds one of
        `confidence_levels`. `border_width` is in pixels.
        """
        scores = np.asarray(scores, dtype=float)
        class_count = scores.shape[1]
        class_scores = [
            scores[:, index] - 1e-9 * index for index in range(class_count)
        ]  # ties go to the first
        opacity = 0.07 if confidence_levels else 0.14
        marks: list[PlotMark] = []
        borders = []
        for index in range(class_count):
            other_scores = class_scores[:index] + class_scores[index + 1 :]
            best_other_scores = reduce(np.maximum, other_scores, np.array(-1e300))
            margins = self.create_contour_grid(class_scores[index] - best_other_scores)
            for level in (0, *confidence_levels):
                outline = margins.compute_band(level, np.inf)
                marks.append(
                    Area(f"region {index} {level}", outline, get_class_role(index), opacity, snap=True)
                )
            if index > 0:  # every border of class 0 is also a border of another class
                borders.append(margins.compute_contour(0))
        if borders:
            marks.append(Line("border", np.vstack(borders), width=border_width, snap=True))
        return marks


def _compute_coordinates(axis: Axis, resolution: int, discontinuities: Array) -> Array:
    """The sorted coordinates of a mesh along `axis`."""
    length = axis.high - axis.low
    coordinates = [
        np.linspace(axis.low, axis.high, resolution),
        axis.low - length * OUTER_GRID_OFFSETS,
        axis.high + length * OUTER_GRID_OFFSETS,
        discontinuities - length / DISCONTINUITY_RESOLUTION,
        discontinuities + length / DISCONTINUITY_RESOLUTION,
    ]
    return np.unique(np.concatenate(coordinates))
