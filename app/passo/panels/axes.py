"""Axis ranges and ticks. Fit an axis to a whole run, so that it does not change between steps."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_AXIS_LENGTHS = 50  # the furthest that a point is drawn from a plot; browsers misdraw longer lines
MIN_RELATIVE_RANGE = 2e-14  # values that differ by less are drawn as one value
MIN_LOG_RANGE = 1e-9  # the same for a log axis, in powers of ten
MIN_LOG_VALUE = 1e-300  # a log axis draws smaller values here
POINTER_RESOLUTION = 40  # `Axis.round_value` distinguishes at least this many values along an axis
MIN_EQUAL_SCALE_RATIO, MAX_EQUAL_SCALE_RATIO = 1 / 5, 10  # of the x range to the y range


@dataclass(frozen=True)
class Axis:
    """The title and range of one axis."""

    title: str
    low: float  # in data units, on a log axis too
    high: float
    log: bool = False  # whether the scale is logarithmic
    integer_ticks: bool = False  # whether ticks are at whole numbers only

    def __post_init__(self) -> None:
        """Widen a range that is too narrow for floats of its magnitude, such as 1e11 ± 1e-9."""
        min_range = MIN_RELATIVE_RANGE * abs(self.high)
        if abs(self.high - self.low) < min_range:
            object.__setattr__(self, "low", self.low - min_range)
            object.__setattr__(self, "high", self.high + min_range)

    @classmethod
    def from_values(
        cls,
        title: str,
        values: ArrayLike,
        *,
        margin: float = 0.08,
        include_zero: bool = False,
        log: bool = False,
    ) -> "Axis":
        """An axis that spans the finite `values`, plus `margin` (a fraction of their range) at each end.

        A `log` axis ignores values that are not positive, and `include_zero`.
        """
        data = np.asarray(values, dtype=float).ravel()
        if log:
            data = np.log10(data[data > 0])
        elif include_zero:
            data = np.append(data, 0)
        data = data[np.isfinite(data)]
        low, high = (float(data.min()), float(data.max())) if data.size else (0.0, 1.0)
        min_range = MIN_LOG_RANGE if log else MIN_RELATIVE_RANGE * abs(high) + 1e-100
        padding = (high - low) * margin if high - low > min_range else max(abs(high) / 10, 1)
        low -= padding / 2 if include_zero and low == 0 else padding
        high += padding
        return cls(title, 10**low, 10**high, log=True) if log else cls(title, low, high)

    @classmethod
    def for_iterations(cls, title: str, last: float, first: float = 0) -> "Axis":
        """An axis with integer ticks from `first` to `last`, for iterations, epochs or episodes."""
        last = max(last, first + 1)
        padding = (last - first) * 0.03
        return cls(title, first - padding, last + padding, integer_ticks=True)

    @property
    def range(self) -> tuple[float, float]:
        """(low, high) in data units, or their base-10 logarithms on a log axis, as Plotly expects."""
        return (math.log10(self.low), math.log10(self.high)) if self.log else (self.low, self.high)

    def to_fraction(self, values: ArrayLike) -> NDArray[np.float64]:
        """Convert data units to fractions of the axis: 0 at `low` and 1 at `high`."""
        data = np.asarray(values, dtype=float)
        low, high = self.range
        scaled = np.log10(np.maximum(data, MIN_LOG_VALUE)) if self.log else data
        return np.asarray((scaled - low) / (high - low))

    def round_value(self, fraction: float) -> float:
        """The value at `fraction` of the axis, in data units, rounded to the precision of a pointer."""
        low, high = self.range
        value = low + (high - low) * max(-MAX_AXIS_LENGTHS, min(MAX_AXIS_LENGTHS, fraction))
        if self.log:
            return float(f"{10 ** min(value, 300):.2g}")
        return round(value, -math.floor(math.log10((high - low) / POINTER_RESOLUTION))) + 0.0

    def widen(self, factor: float) -> "Axis":
        """A copy of a linear axis with the same centre and `factor` times the range."""
        center, half_range = (self.low + self.high) / 2, (self.high - self.low) / 2 * factor
        return replace(self, low=center - half_range, high=center + half_range)

    def choose_tick_step(self, count: float) -> float:
        """The smallest step, 1, 2 or 5 times a power of ten, that splits `range` into at most `count`."""
        low, high = self.range
        min_step = (high - low) / count
        power = 10.0 ** math.floor(math.log10(min_step))
        step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= min_step)
        return max(step, 1) if self.integer_ticks or (self.log and high - low >= 1) else step

    def compute_ticks(self, step: float) -> list[float]:
        """The tick values in data units. On a log axis, `step` is in powers of ten."""
        low, high = self.range
        ticks = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [10**tick for tick in ticks] if self.log else ticks


def has_similar_scale(x: Axis, y: Axis) -> bool:
    """Whether the ranges are similar enough for `Plot.equal_scale` not to flatten the data into a line."""
    return MIN_EQUAL_SCALE_RATIO < (x.high - x.low) / (y.high - y.low) < MAX_EQUAL_SCALE_RATIO
