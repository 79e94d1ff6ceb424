"""Affine changes of units, applied to the data of a lesson's preset."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from passo.problems.grid_world import TEXTBOOK
from passo.runs.spec import find_lesson, resolve_run_spec


@dataclass(frozen=True)
class Transform:
    """Column j of the data becomes `value * scales[j % 2] + offsets[j % 2]`."""

    scales: tuple = (1, 1)
    offsets: tuple = (0, 0)

    def __str__(self):
        return ",".join(
            f"{scale:g}x{offset:+g}" for scale, offset in zip(self.scales, self.offsets, strict=True)
        )

    @property
    def scale(self):
        """The common scale of all columns, which must be equal."""
        assert self.scales[0] == self.scales[1]
        return self.scales[0]

    @property
    def tolerance(self):
        """The relative tolerance of a result. A float near 1e11 holds its input only to 1e-5."""
        return 1e-6 + 5e-14 * np.abs(np.divide(self.offsets, self.scales)).max()

    def apply_to_value(self, value, column=0):
        """Uses decimal arithmetic, so that the result is the number that a user would enter."""
        scale, offset = (Decimal(repr(pair[column % 2])) for pair in (self.scales, self.offsets))
        return float(Decimal(repr(float(value))) * scale + offset)

    def apply_to_point(self, point):
        return [self.apply_to_value(value, column) for column, value in enumerate(point)]

    def apply_to_points(self, points):
        return [self.apply_to_point(point) for point in points]

    def restore_points(self, points):
        column_count = np.shape(points)[-1]
        return (points - np.resize(self.offsets, column_count)) / np.resize(self.scales, column_count)

    def restore_column(self, values, column):
        return (np.asarray(values) - self.offsets[column % 2]) / self.scales[column % 2]


IDENTITY = Transform()
SHIFTS = (Transform(offsets=(1.7e9, 0)), Transform(offsets=(1e11, -1e11)))
TINY, HUGE = Transform((1e-9, 1e-9)), Transform((1e9, 1e9))
SCALINGS = (TINY, HUGE)
SIMILARITIES = (*SHIFTS, *SCALINGS, Transform((1e-9, 1e-9), (1, -1)))
COLUMN_SCALINGS = (Transform((1e-9, 1e9)), Transform((1e9, 1e-9)))
AFFINE_MAPS = (*SIMILARITIES, *COLUMN_SCALINGS)


def resolve_spec(slug, values):
    return resolve_run_spec(find_lesson(slug), values)


def transform_data(slug, values, transform):
    """`values`, with the points or the table that they select given explicitly, and transformed."""
    spec = resolve_spec(slug, values)
    if "table" in spec.values:
        table = spec.problem.table
        rows = [
            [
                transform.apply_to_value(cell, column) if isinstance(cell, int | float) else cell
                for column, cell in enumerate(row)
            ]
            for row in table.rows
        ]
        return values | {"table": {"columns": table.columns, "rows": rows}}
    data = {"points": transform.apply_to_points(spec.form.get_display_value("points"))}
    if "labels" in spec.values:
        data["labels"] = spec.form.get_display_value("labels")
    return values | data


def scale_rewards(values, scale):
    """`values` for a grid world, by default the textbook's, with every reward multiplied by `scale`."""
    grid = [
        " ".join(cell if cell in ".#S" else repr(float(cell) * scale) for cell in row.split())
        for row in values.get("grid", TEXTBOOK)
    ]
    return values | {"grid": grid, "step_reward": values.get("step_reward", -0.04) * scale}
