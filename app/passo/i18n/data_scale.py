"""Derives the minimum precision of printed numbers from the range of a run's data."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from passo.i18n.numbers import LARGE_EXPONENT, NOISE_FLOOR

MAX_SMALL_SCALE = 0.01  # a column with a smaller scale lowers the noise floor
MAX_NARROW_SPREAD = 0.1  # with a smaller spread, the default decimals may not distinguish a column's values
SPREAD_DIGITS = 3  # significant digits of a narrow column's spread that are printed


class NarrowRange(NamedTuple):
    """An interval whose values have the same leading digits, such as timestamps."""

    low: float
    high: float
    quantum: int  # the exponent of the last digit needed to distinguish the values


class DataScale(NamedTuple):
    noise_floor: float = NOISE_FLOOR  # smaller values print as 0
    narrow_ranges: tuple[NarrowRange, ...] = ()

    def find_quantum(self, value: float) -> int | None:
        """Return the smallest quantum of the narrow ranges that contain `value`, or None if none does."""
        quanta = [quantum for low, high, quantum in self.narrow_ranges if low <= value <= high]
        return min(quanta, default=None)


def measure_data_scale(column_bounds: Iterable[tuple[float, float]]) -> DataScale:
    """Compute the scale from the (minimum, maximum) of each numeric column."""
    noise_floor, narrow_ranges = NOISE_FLOOR, []
    for low, high in column_bounds:
        spread, magnitude = high - low, max(abs(low), abs(high))
        scale = spread or magnitude
        if 0 < scale < MAX_SMALL_SCALE:
            noise_floor = min(noise_floor, NOISE_FLOOR * scale**2)  # squared, so that variances are not 0
        if magnitude >= 10**LARGE_EXPONENT and magnitude > 10 * spread:
            quantum = min(_compute_quantum(spread), 0) if spread else 0
            narrow_ranges.append(NarrowRange(low - spread, high + spread, quantum))
        elif 0 < spread < MAX_NARROW_SPREAD and magnitude > 3 * spread:
            narrow_ranges.append(NarrowRange(low - spread, high + spread, _compute_quantum(spread)))
    return DataScale(noise_floor, tuple(narrow_ranges))


def _compute_quantum(spread: float) -> int:
    """Return the exponent of the last of the first `SPREAD_DIGITS` significant digits of `spread`."""
    return math.floor(math.log10(spread)) - SPREAD_DIGITS + 1
