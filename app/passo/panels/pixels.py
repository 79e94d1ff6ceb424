"""Images, kernels and heat maps on a diagram."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from passo.panels.base import Point, Role
from passo.panels.diagram import TEXT_SIZE, DiagramMark, estimate_text_width
from passo.panels.grid import CellLabel, Outline, Paths
from passo.panels.regions import Array

# The roles of positive values and of negative values.
SIGNED_ROLES: tuple[Role, Role] = ("positive", "negative")
GRAYSCALE_ROLES: tuple[Role, Role] = ("plain", "plain")
MIN_RULED_CELL_SIZE = 12  # in diagram units; smaller cells get no lines between them


@dataclass(frozen=True)
class Raster:
    """The geometry of a matrix of square cells, indexed (row, column) from 0 at the top left."""

    key: str  # the prefix of its marks' keys
    corner: Point  # top left, in diagram units
    cell_size: float  # in diagram units

    def get_position(self, row: float, column: float) -> Point:
        """The centre of a cell, in diagram units. The indices can be fractional."""
        return self.corner[0] + (column + 0.5) * self.cell_size, self.corner[1] + (row + 0.5) * self.cell_size

    def create_fill(
        self,
        values: Array,
        roles: tuple[Role, Role] = SIGNED_ROLES,
        max_opacity: float = 1,
        shade_count: int = 8,
    ) -> Paths:
        """Shade the cells by `values`, of shape (rows, columns), clipped to [−1, 1]. NaN is left empty.

        The sign selects one of `roles`, and the magnitude one of `shade_count` opacities up to `max_opacity`.
        """
        scaled_values = np.minimum(np.maximum(values, -1), 1) * shade_count
        scaled_values[np.isnan(scaled_values)] = 0
        levels = np.rint(scaled_values).astype(int)
        column_count = levels.shape[1]

        # Run-length encoding: adjacent cells of one row and level form one rectangle.
        is_run_start = np.ones(levels.shape, dtype=bool)
        is_run_start[:, 1:] = levels[:, 1:] != levels[:, :-1]
        starts = is_run_start.ravel().nonzero()[0].tolist()
        ends = [*starts[1:], levels.size]
        rectangles: dict[int, list[str]] = defaultdict(list)  # path data, by level
        for start, end, level in zip(starts, ends, levels[is_run_start].tolist(), strict=True):
            if level:
                rectangles[level].append(_format_rectangle(start, end, column_count))

        positive_role, negative_role = roles
        paths = []
        for level in sorted(rectangles):
            role = negative_role if level < 0 else positive_role
            opacity = round(max_opacity * abs(level) / shade_count, 2)
            paths.append(((role, opacity), "".join(rectangles[level])))
        return Paths(self.key, "pixels", tuple(paths), self._origin, self.cell_size)

    def create_grid_lines(self, rows: int, columns: int) -> Paths:
        """The borders of `rows` by `columns` cells, or only their outer border if the cells are small."""
        is_ruled = self.cell_size >= MIN_RULED_CELL_SIZE
        xs, ys = (range(count + 1) if is_ruled else (0, count) for count in (columns, rows))
        path = "".join([*(f"M{x} 0v{rows}" for x in xs), *(f"M0 {y}h{columns}" for y in ys)])
        return Paths(f"{self.key} lines", "lines", ((("muted", 1), path),), self._origin, self.cell_size)

    def create_outline(
        self, key: str, row: int, column: int, rows: int = 1, columns: int = 1, role: Role = "current"
    ) -> Outline:
        """The border of the block of `rows` by `columns` cells whose top left cell is (`row`, `column`)."""
        left, top = self.get_position(row - 0.5, column - 0.5)
        right, bottom = self.get_position(row + rows - 0.5, column + columns - 0.5)
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
        return Outline(key, corners, role, 3.5, dashed=False)

    def create_labels(
        self, texts: dict[tuple[int, int], str], size: float = 17, role: Role = "plain"
    ) -> Iterator[DiagramMark]:
        """A label for each (row, column) in `texts`, at font size `size` or smaller so that it fits.

        A label that would be smaller than `TEXT_SIZE` is omitted.
        """
        for (row, column), text in texts.items():
            size_for_width = int((self.cell_size - 3) / estimate_text_width(text, 1))
            font_size = min(size, size_for_width, int(self.cell_size * 0.8))
            if font_size >= TEXT_SIZE:
                position = self.get_position(row, column)
                yield CellLabel(f"{self.key} {row} {column}", position, text, role, size=font_size)

    @property
    def _origin(self) -> Point:
        return round(self.corner[0], 1), round(self.corner[1], 1)


@lru_cache(maxsize=8192)
def _format_rectangle(start: int, end: int, column_count: int) -> str:
    """Path data for the cells from flat index `start` up to `end`, which are in one row."""
    row, column = divmod(start, column_count)
    return f"M{column} {row}h{end - start}v1h-{end - start}"
