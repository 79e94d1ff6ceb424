"""Formats numbers with enough digits to bound their rounding error."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from passo.i18n.localizer import Localizer
from passo.i18n.numbers import MAX_DIGITS, count_distinct_decimals, create_number, to_decimal
from passo.i18n.numeric_text import create_text, get_text_parts, join_parts

MAX_COLUMN_DIGITS = 6  # significant digits of a table column's range
MIN_FIXED_MAGNITUDE = 1e-9  # a column of smaller values uses scientific notation
FLOAT_TOLERANCE = 1e-15  # relative; values closer than this are equal


def format_within_tolerance(value: float, tolerance: float, localizer: Localizer, flags: str = "") -> str:
    """Like `localizer.format_number`, with more digits until the rounding error is below `tolerance`."""
    if not math.isfinite(value):
        return localizer.format_number(value)
    is_noise = abs(value) <= localizer.data_scale.noise_floor and abs(value) < tolerance
    number = create_number(to_decimal(0 if is_noise else value), 3, flags, localizer.decimal_mark)
    while number.rounded != number.value and number.digit_count < MAX_DIGITS:
        if abs(number.rounded - number.value) < tolerance:
            break
        number = number.add_digits()
    return create_text([number])


def format_vector_within_tolerance(
    values: Sequence[float], tolerances: Sequence[float], localizer: Localizer
) -> str:
    """Like `localizer.format_vector`, with the rounding error of each component below its tolerance."""
    components = [
        get_text_parts(format_within_tolerance(value, tolerance, localizer))
        for value, tolerance in zip(values, tolerances, strict=True)
    ]
    return create_text(["(", *join_parts(components, f"{localizer.separator}\N{NO-BREAK SPACE}"), ")"])


def format_coefficients(
    terms: Iterable[tuple[float, float]], max_error: float, localizer: Localizer
) -> list[str]:
    """Format a linear model's coefficients, so that rounding changes its output by at most `max_error`.

    Each of `terms` is (coefficient, the largest magnitude of its input). A negative coefficient after the
    first is in parentheses.
    """
    terms = list(terms)
    texts = []
    for index, (coefficient, max_input) in enumerate(terms):
        tolerance = max_error / (float(max_input) * len(terms)) if max_input else math.inf
        texts.append(format_within_tolerance(coefficient, tolerance, localizer, "p" if index else ""))
    return texts


def format_threshold(threshold: float, values: ArrayLike, localizer: Localizer) -> str:
    """Format `threshold` so that the result is nearer to it than to any different element of `values`."""
    distances = np.abs(np.asarray(values) - threshold)
    nearest_distance = distances[distances > FLOAT_TOLERANCE * abs(threshold)].min(initial=np.inf)
    return format_within_tolerance(threshold, float(nearest_distance) / 2, localizer)


def count_column_decimals(values: ArrayLike, min_decimals: int = 3) -> int:
    """Return the decimals needed to distinguish `values`, up to `MAX_COLUMN_DIGITS` digits of their range."""
    array = np.asarray(values, dtype=float)
    finite_values = np.unique(array[np.isfinite(array)])
    if len(finite_values) < 2 or np.abs(finite_values).max() < MIN_FIXED_MAGNITUDE:
        return min_decimals
    max_decimals = MAX_COLUMN_DIGITS - 1 - math.floor(math.log10(np.ptp(finite_values)))
    return count_distinct_decimals(finite_values.tolist(), min_decimals, max(min_decimals, max_decimals))
