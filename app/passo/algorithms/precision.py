"""Floating-point helpers that keep results independent of the scale and the offset of the data."""

import math
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
RESOLUTION = 2e-15  # a relative difference of about ten units in the last place is rounding error
SIGNIFICANT_DIGITS = (
    15  # any decimal of this length survives conversion to a float
)
LARGE_OFFSET = 100  # as a multiple of a column's range


def compute_mean(x: Floats) -> Floats:
    """The mean of each column. A second pass corrects its rounding error, so a constant column's is exact."""
    mean = x.sum(axis=0) / len(x)
    return np.asarray(mean + (x - mean).sum(axis=0) / len(x))


def find_offset(x: Floats) -> Floats:
    """For each column, its minimum if its values are far from 0 relative to their range, and otherwise 0."""
    columns = np.ascontiguousarray(
        x.T
    )  # numpy reduces contiguous rows several times faster
    low, high = columns.min(axis=-1), columns.max(axis=-1)
    return np.where(np.abs(low) > LARGE_OFFSET * (high - low), low, 0)


def subtract_offset(x: Floats, offset: Floats) -> Floats:
    """`x − offset`, exact for decimal inputs: 1700000000.3 − 1700000000.1 is 0.2, not 0.20000005."""
    if not offset.any():
        return x
    difference, magnitude = x - offset, np.maximum(np.abs(offset), 1e-100)
    factor = 10 ** (SIGNIFICANT_DIGITS - np.ceil(np.log10(magnitude)))
    rounded = np.rint(difference * factor) / factor
    return np.where(
        np.abs(rounded - difference) <= np.spacing(magnitude),
        rounded,
        difference,
    )


def sum_terms(terms: Floats) -> float:
    """The sum, rounded to 13 digits of the largest term, so that 0.1 + 0.2 − 0.3 is 0 at any scale."""
    largest = float(np.abs(terms).max(initial=0))
    if largest == 0:
        return 0.0
    return round(float(terms.sum()), 13 - math.ceil(math.log10(largest))) + 0.0


def to_decimal(value: float) -> Decimal:
    """The decimal that `value` represents: 0.1, not 0.1000000000000000055."""
    return Decimal(f"{value:.{SIGNIFICANT_DIGITS}g}")
