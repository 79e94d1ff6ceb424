"""Rounds and formats numbers: a Unicode minus sign, rounding half up, and no floating-point noise."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from itertools import pairwise

TO_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
TO_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
THOUSANDS_SEPARATOR = (
    "\N{NARROW NO-BREAK SPACE}"  # a point or a comma would read as a decimal mark in one language
)
NOISE_FLOOR = 1e-13  # below it, a value computed from numbers near 1 is rounding error
RELIABLE_DIGITS = 12  # significant digits of a computed float that are free of rounding error
MAX_DIGITS = 17  # significant digits that identify a float
LONG_EXPONENT = 4  # from this exponent, a rounded number keeps seven significant digits, or its integer part
LARGE_EXPONENT = 9  # from this exponent, numbers use scientific notation
MIN_GROUPED_MAGNITUDE = 10_000  # smaller numbers have no thousands separator
RELIABLE_CONTEXT = Context(RELIABLE_DIGITS, ROUND_HALF_UP)
RELATIVE_NOISE = Decimal("1e-13")  # a float's accumulated rounding error


def format_subscript(index: int) -> str:
    return str(index).translate(TO_SUBSCRIPT)


@dataclass(slots=True, unsafe_hash=True)
class PrintedNumber:
    """An exact value, with the precision and the format that it is printed in. Do not modify it."""

    value: Decimal
    quantum: int  # the exponent of the last digit: −2 for two decimals
    # f keeps trailing zeros, p puts a minus or a power of ten in parentheses, + signs a positive number,
    # e uses scientific notation, and i marks an integer or a constant, which never needs more digits.
    flags: str
    decimal_mark: str
    rounded: Decimal = field(init=False, repr=False, compare=False)
    _text: str = field(default="", init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self.rounded = round_half_up(self.value, self.quantum)

    @property
    def digit_count(self) -> int:
        """The number of significant digits, including trailing zeros."""
        return self.value.adjusted() - self.quantum + 1

    @property
    def is_exact(self) -> bool:
        """Whether rounding changes the value by no more than floating-point error."""
        return is_close(self.rounded, self.value)

    @property
    def text(self) -> str:
        if not self._text:
            self._text = _format_number(self)
        return self._text

    def replace_quantum(self, quantum: int) -> "PrintedNumber":
        return PrintedNumber(self.value, quantum, self.flags, self.decimal_mark)

    def add_digits(self, count: int = 1) -> "PrintedNumber":
        """Return a copy with `count` more digits. It never prints more than `MAX_DIGITS`."""
        if self.rounded == self.value and "f" not in self.flags:
            return self.replace_quantum(self.quantum - count)
        return self.replace_quantum(self.quantum - min(count, max(0, MAX_DIGITS - self.digit_count)))


def create_number(value: Decimal, decimals: int, flags: str, decimal_mark: str) -> PrintedNumber:
    """Choose the precision and the notation of `value` from its magnitude.

    Without the flag f, a small value gets more than `decimals` decimals, so that it never prints as 0.
    """
    exponent = RELIABLE_CONTEXT.plus(value).adjusted() if value else 0
    if exponent >= LARGE_EXPONENT:
        return PrintedNumber(value, exponent - 2, flags, decimal_mark)
    if exponent >= LONG_EXPONENT and value != round_half_up(value, -decimals):
        return PrintedNumber(value, max(-decimals, min(0, exponent - 6)), flags, decimal_mark)
    if "f" in flags or exponent >= 0:
        return PrintedNumber(value, -decimals, flags, decimal_mark)
    if exponent < -max(decimals, 4):
        return PrintedNumber(value, exponent - 2, flags + "e", decimal_mark)
    return PrintedNumber(value, min(-decimals, exponent - 1), flags, decimal_mark)


def to_decimal(value: float) -> Decimal:
    """Convert through the shortest representation, so that 0.1 becomes exactly 0.1."""
    return Decimal(repr(float(value)))


def is_close(a: Decimal, b: Decimal) -> bool:
    """Whether `a` and `b` differ by no more than a float's accumulated rounding error."""
    if a == b:
        return True
    return a.is_finite() and b.is_finite() and abs(a - b) <= max(abs(a), abs(b)) * RELATIVE_NOISE


def round_half_up(value: Decimal, quantum: int) -> Decimal:
    """Round to a multiple of 10**`quantum`, ignoring float error: 0.06249999999999999 rounds like 0.0625."""
    if not value.is_finite():
        return value
    digit_count = value.adjusted() - quantum + 3
    context = RELIABLE_CONTEXT if digit_count <= RELIABLE_DIGITS else Context(digit_count, ROUND_HALF_UP)
    return context.quantize(context.plus(value), get_power_of_ten(quantum))


@lru_cache(maxsize=256)
def get_power_of_ten(exponent: int) -> Decimal:
    return Decimal(1).scaleb(exponent)


def count_distinct_decimals(values: Iterable[float], min_decimals: int, max_decimals: int = 12) -> int:
    """Return a count of decimals, within the given limits, at which distinct `values` print differently."""
    sorted_values = [value for value in map(to_decimal, sorted(set(values))) if value.is_finite()]
    decimals = min_decimals
    for low, high in pairwise(sorted_values):
        if not is_close(low, high):
            decimals = max(decimals, -(high - low).adjusted())
    return min(decimals, max_decimals)


def _format_number(number: PrintedNumber) -> str:
    rounded, flags = number.rounded, number.flags
    if rounded.is_nan():
        return "—"
    magnitude = abs(rounded)
    if magnitude.is_infinite():
        text = "∞"
    elif magnitude and ("e" in flags or number.quantum > 0):
        mantissa, exponent = f"{magnitude:e}".split("e")
        text = f"{_trim_zeros(mantissa)}×10{str(int(exponent)).translate(TO_SUPERSCRIPT)}"
    else:
        text = (
            f"{magnitude:,f}".replace(",", THOUSANDS_SEPARATOR)
            if magnitude >= MIN_GROUPED_MAGNITUDE
            else f"{magnitude:f}"
        )
        if "f" not in flags:
            text = _trim_zeros(text)
    text = text.replace(".", number.decimal_mark)
    if rounded < 0:
        return f"(−{text})" if "p" in flags else f"−{text}"
    if "p" in flags and "×" in text:  # otherwise a following ² would read as part of the exponent
        return f"({text})"
    return f"+{text}" if "+" in flags and text != "0" else text


def _trim_zeros(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text
