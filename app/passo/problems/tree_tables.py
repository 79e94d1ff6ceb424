"""Small tables for decision trees. Play-tennis is from Quinlan (1986), as printed by Mitchell (1997)."""

from typing import Literal

import numpy as np

from passo.algorithms.arrays import create_rng
from passo.i18n import _
from passo.problems.table import Table

TableName = Literal["tennis", "days", "xor", "points", "noisy", "curve"]

TENNIS_COLUMNS = [_("Outlook"), _("Temperature"), _("Humidity"), _("Wind"), _("Play")]
TENNIS_VALUES = [
    {"S": _("Sunny"), "O": _("Overcast"), "R": _("Rain")},
    {"H": _("Hot"), "M": _("Mild"), "C": _("Cool")},
    {"H": _("High"), "N": _("Normal")},
    {"W": _("Weak"), "S": _("Strong")},
    {"Y": _("Yes"), "N": _("No")},
]
# A word for each row, with a key of `TENNIS_VALUES` for each column.
TENNIS_DAYS = "SHHWN SHHSN OHHWY RMHWY RCNWY RCNSN OCNSY SMHWN SCNWY RMNWY SMNSY OMHSY OHNWY RMHSN"
CLASS, WEEKDAY = _("Class"), _("Day")
WEEKDAY_NAMES = [_("Mon"), _("Tue"), _("Wed"), _("Thu"), _("Fri"), _("Sat"), _("Sun")]
LABEL_NOISE = 0.1  # the probability that a label of the "noisy" table is inverted


def load_built_in_table(name: TableName, seed: int) -> Table:
    """The table called `name`. Only "points", "noisy" and "curve" depend on `seed`."""
    match name:
        case "tennis":
            return Table(columns=TENNIS_COLUMNS, rows=_decode_tennis_rows())
        case "days":
            return _create_weekday_table()
        case "xor":
            rows = [[a, b, "AB"[a ^ b]] for a in (0, 1) for b in (0, 1)]
            return Table(columns=["x₁", "x₂", CLASS], rows=rows)
        case "points":
            return _generate_rectangle_table(seed, row_count=16, label_noise=0)
        case "noisy":
            return _generate_rectangle_table(seed, row_count=75, label_noise=LABEL_NOISE)
        case "curve":
            return _generate_curve_table(seed)


def _decode_tennis_rows() -> list[list[str]]:
    return [
        [values[letter] for values, letter in zip(TENNIS_VALUES, day, strict=True)]
        for day in TENNIS_DAYS.split()
    ]


def _create_weekday_table() -> Table:
    """Play-tennis with the temperature replaced by an irrelevant attribute that has many values."""
    weekdays = [WEEKDAY_NAMES[int(digit)] for digit in "00012132445563"]
    rows = [[row[0], weekday, *row[2:]] for row, weekday in zip(_decode_tennis_rows(), weekdays, strict=True)]
    return Table(columns=[TENNIS_COLUMNS[0], WEEKDAY, *TENNIS_COLUMNS[2:]], rows=rows)


def _generate_rectangle_table(seed: int, row_count: int, label_noise: float) -> Table:
    """Class B is x₁ > 4 and x₂ > 3.5. Each label is inverted with the probability `label_noise`."""
    draws = create_rng(seed, "data").random((row_count, 3))
    x = (10 * draws[:, :2]).round(1)
    is_inside = (x[:, 0] > 4) & (x[:, 1] > 3.5)
    is_inverted = draws[:, 2] < label_noise
    labels = np.where(is_inside ^ is_inverted, "B", "A")
    rows = [[*point, label] for point, label in zip(x.tolist(), labels.tolist(), strict=True)]
    return Table(columns=["x₁", "x₂", CLASS], rows=rows)


def _generate_curve_table(seed: int) -> Table:
    """20 points of a sine wave with uniform noise, for regression."""
    draws = create_rng(seed, "data").random((20, 3))
    x = (10 * draws[:, 0]).round(1)
    y = (5 + 3 * np.sin(0.6 * x) + 1.5 * (draws[:, 2] - 0.5)).round(1)
    return Table(columns=["x", "y"], rows=np.column_stack([x, y]).tolist())
