"""Tick labels that stay short on data of any magnitude or offset."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from passo.i18n import Localizer
from passo.i18n.numbers import THOUSANDS_SEPARATOR, TO_SUPERSCRIPT
from passo.panels.axes import Axis

MAX_DIGITS = 5  # of a tick label


@dataclass(frozen=True)
class TickScale:
    """The tick labelled t is at the value t × 10^exponent + offset, which the axis's title states."""

    axis: Axis
    step: float  # between ticks, in data units, or in powers of ten on a log axis
    offset: float = 0  # in data units
    exponent: int = 0

    @classmethod
    def fit_axis(cls, axis: Axis, step: float) -> "TickScale":
        """Use an offset or an exponent only if the plain labels would exceed `MAX_DIGITS`."""
        magnitude = max(abs(axis.low), abs(axis.high))
        if axis.log or count_digits(magnitude, step) <= MAX_DIGITS:
            return cls(axis, step)
        offset = 0.0
        if get_exponent(magnitude) - get_exponent(step) >= MAX_DIGITS - 1:
            middle = float(axis.low + axis.high) / 2
            offset = round(middle, -get_exponent(max(axis.high - axis.low, step)) - 1)
            magnitude = max(abs(axis.low - offset), abs(axis.high - offset))
        if count_digits(magnitude, step) <= MAX_DIGITS:
            return cls(axis, step, offset)
        return cls(axis, step, offset, get_exponent(magnitude) // 3 * 3)

    @property
    def is_identity(self) -> bool:
        """Whether the labels are in data units."""
        return self.offset == 0 and self.exponent == 0

    def convert_values(self, values: ArrayLike) -> NDArray[np.float64]:
        """Convert `values` from data units to the units of the labels."""
        return np.asarray((np.asarray(values, dtype=float) - self.offset) / 10.0**self.exponent)

    def format_label(self, value: float, localizer: Localizer) -> str:
        """The label of the tick at `value`, which is in data units."""
        if self.axis.log:
            exponent = math.log10(value)
            if abs(exponent) >= MAX_DIGITS and math.isclose(exponent, round(exponent)):
                return format_power(round(exponent))
            return localizer.format_number(value, MAX_DIGITS - 1)
        step_count = round((value - self.offset) / self.step)
        return localizer.format_number(step_count * self.step / 10.0**self.exponent, MAX_DIGITS - 1)

    def format_title(self, localizer: Localizer) -> str:
        """The expression whose values the ticks show, as in "(x − 1 700 000 000) × 10³" or "x / 10⁶"."""
        if self.is_identity:
            return self.axis.title
        expression = self.axis.title or localizer.format_text("value")
        if self.offset:
            digits = f"{Decimal(repr(abs(self.offset))).normalize():,f}"
            sign = "−" if self.offset > 0 else "+"
            expression += (
                f" {sign} {digits.replace(',', THOUSANDS_SEPARATOR).replace('.', localizer.decimal_mark)}"
            )
        if not self.exponent:
            return expression
        operand = f"({expression})" if self.offset else expression
        return f"{operand} {'/' if self.exponent > 0 else '×'} {format_power(abs(self.exponent))}"


def get_exponent(value: float) -> int:
    """The power of ten of the first digit of `value`."""
    return int(f"{value:e}".partition("e")[2])


def count_digits(magnitude: float, step: float) -> int:
    """The digit count of the longest multiple of `step` up to `magnitude`, written without an exponent."""
    return max(get_exponent(magnitude), 0) + 1 + max(-get_exponent(step), 0)


def format_power(exponent: int) -> str:
    """A power of ten with a superscript `exponent`, such as "10⁶"."""
    return "10" + str(exponent).translate(TO_SUPERSCRIPT)
