"""Converts a plot's data units to percentages of its axis ranges, and formats those as SVG path data."""

from math import copysign, nan

import numpy as np
import orjson
from numpy.typing import ArrayLike, NDArray

from passo.panels.axes import MAX_AXIS_LENGTHS, MIN_LOG_VALUE, Axis
from passo.panels.base import Point

MAX_OFFSET = 1e100  # in axis lengths; it replaces an infinite one
MAX_SCALAR_POINTS = 10  # for more points, numpy's call overhead is less than the cost of a loop
MAX_PRECISE_DOTS = 1000  # more dots are rounded to half a percent, instead of a quarter
DOT_GRID_SIZE = 2**16  # in quarters of a percent; it exceeds twice `MAX_AXIS_LENGTHS`
ORIGIN = np.array([[0.0], [1.0]])  # where both axes are at `low`, in axis lengths from the top left


class Projection:
    """The map from data units to percentages from the top left corner, rounded to two decimals."""

    def __init__(self, x: Axis, y: Axis) -> None:
        (x_low, x_high), (y_low, y_high) = x.range, y.range
        self._is_x_log, self._is_y_log = x.log, y.log
        self._x_low, self._x_length = float(x_low), float(x_high - x_low)
        self._y_low, self._y_length = float(y_low), float(y_high - y_low)
        self._lows = np.array([[self._x_low], [self._y_low]])
        self._lengths = np.array([[self._x_length], [-self._y_length]])

    def convert_array(self, points: ArrayLike) -> NDArray[np.float64]:
        """Convert `points` (n, 2). A row that has a NaN becomes a row of NaN."""
        # Each operation is in place, on a contiguous row for each axis.
        offsets = np.asarray(points, dtype=float).reshape(-1, 2).T.copy()
        for row, is_log in enumerate((self._is_x_log, self._is_y_log)):
            if is_log:
                offsets[row] = np.log10(np.maximum(offsets[row], MIN_LOG_VALUE))
        offsets -= self._lows
        offsets /= self._lengths
        offsets += ORIGIN
        offsets -= 0.5  # from the centre
        offsets = np.maximum(np.minimum(offsets, MAX_OFFSET), -MAX_OFFSET)
        # Distant points are scaled towards the centre, not clipped, so that lines to them keep their slope.
        distances = np.abs(offsets)
        offsets /= np.maximum(np.maximum(distances[0], distances[1]) / MAX_AXIS_LENGTHS, 1.0)
        offsets += 0.5
        offsets *= 100.0
        return np.asarray(offsets.T.copy().round(2))

    def convert_point(self, point: Point) -> Point:
        """`convert_array` for one point. It avoids numpy unless the point is distant."""
        x, y = float(point[0]), float(point[1])
        if x != x or y != y:
            return nan, nan
        if self._is_x_log:
            x = float(np.log10(max(x, MIN_LOG_VALUE)))
        if self._is_y_log:
            y = float(np.log10(max(y, MIN_LOG_VALUE)))
        if self._x_length and self._y_length:
            x = (x - self._x_low) / self._x_length - 0.5
            y = 1 - (y - self._y_low) / self._y_length - 0.5
            if abs(x) <= MAX_AXIS_LENGTHS and abs(y) <= MAX_AXIS_LENGTHS:
                x, y = (x + 0.5) * 100 * 100, (y + 0.5) * 100 * 100
                return copysign(round(x) / 100, x), copysign(round(y) / 100, y)
        x, y = self.convert_array(point)[0].tolist()
        return x, y

    def format_coordinates(self, points: ArrayLike) -> str:
        """The converted `points` (n, 2) as JSON without the outer brackets: "1.0,2.5],[null,null"."""
        # Editing this text is several times faster than formatting the numbers in a loop.
        data = np.asarray(points, dtype=float).reshape(-1, 2)
        if len(data) > MAX_SCALAR_POINTS:
            return orjson.dumps(self.convert_array(data), option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].decode()
        return orjson.dumps([*map(self.convert_point, data.tolist())])[2:-2].decode()

    def format_path(self, points: ArrayLike, end: str = "") -> str:
        """SVG path data in percentages. A row of NaN starts a new subpath, and `end` follows each subpath."""
        text = self.format_coordinates(points).replace("],[", "L").replace(",", " ")  # 1.0 2.5Lnull null
        text = text.replace(".0 ", " ").replace(".0L", "L").removesuffix(".0")
        return "".join([f"M{path}{end}" for part in text.split("null null") if (path := part.strip("L"))])

    def format_dot_path(self, points: ArrayLike) -> str:
        """SVG path data in percentages: a subpath of length 0 at each point, drawn as a round dot."""
        percentages = self.convert_array(points)
        steps_per_percent = 2 if len(percentages) > MAX_PRECISE_DOTS else 4
        # Points are rounded to a grid, and duplicates dropped. They sort fastest as one number each.
        x, y = (np.rint(percentages * steps_per_percent) + DOT_GRID_SIZE / 2).T
        codes = x * DOT_GRID_SIZE + y
        codes = np.sort(codes[~np.isnan(codes)].astype(np.int64))
        if not len(codes):
            return ""
        codes = codes[np.concatenate([[True], codes[1:] != codes[:-1]])]
        dots = (np.column_stack(np.divmod(codes, DOT_GRID_SIZE)) - DOT_GRID_SIZE / 2) / steps_per_percent
        text = orjson.dumps(dots, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].decode()
        return f"M{text.replace('],[', 'h0M').replace(',', ' ')}h0".replace(".0 ", " ").replace(".0h", "h")
