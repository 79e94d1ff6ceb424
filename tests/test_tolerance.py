"""Formatting with a bound on the rounding error."""

import numpy as np
import pytest

from passo.i18n import get_localizer
from passo.i18n.tolerance import count_column_decimals, format_threshold, format_within_tolerance
from tests.quizzes import read_numbers

LOCALIZER = get_localizer("en")


def test_a_printed_number_is_within_its_tolerance():
    rng = np.random.default_rng(0)
    for exponent in range(-20, 13):
        value, tolerance = rng.normal() * 10.0**exponent, 10.0 ** (exponent - rng.integers(1, 12))
        assert abs(read_numbers(format_within_tolerance(value, tolerance, LOCALIZER))[0] - value) <= tolerance


@pytest.mark.parametrize(
    ("threshold", "values", "expected"),
    [
        (2.5, [2, 3], "2.5"),
        (0.1 + 0.2, [0.2, 0.3, 0.4], "0.3"),
        (0.99985, [0.1, 0.9998, 0.9999], "0.99985"),
        (1 / 3, [1 / 3], "0.333"),
        (np.inf, [1, 2], "∞"),
    ],
)
def test_a_threshold_has_only_the_digits_that_separate_it_from_adjacent_values(threshold, values, expected):
    assert format_threshold(threshold, values, LOCALIZER) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [([1, 2], 3), ([0.1234, 0.1236, 5], 4), ([1e-7, 3e-7], 7), ([0, 1e-9, 5], 5), ([np.nan], 3)],
)
def test_a_column_has_enough_decimals_up_to_a_limit(values, expected):
    assert count_column_decimals(values) == expected
