"""Polynomials fitted by least squares, which several lessons use as their model."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legval, legvander

from passo.algorithms.arrays import Floats


@dataclass(frozen=True, eq=False)
class Polynomial:
    """A polynomial in the Legendre basis, which is numerically more stable than powers of x."""

    # From degree 0 upwards. With a column for each of several polynomials,
    # a call returns a row for each.
    coefficients: Floats
    domain: Floats  # (low, high): the interval of x that is mapped to [−1, 1]

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(
            legval(map_to_unit_interval(x, self.domain), self.coefficients)
        )


def map_to_unit_interval(x: Floats, domain: Floats) -> Floats:
    """Map `domain` to [−1, 1]. Subtracting before scaling preserves the digits of an x far from 0."""
    low, high = domain
    return np.asarray(2 * (x - low) / (high - low) - 1)


def fit_polynomial(x: Floats, y: Floats, degree: int) -> Polynomial:
    """The least-squares fit of `y` on `x`. `degree` is capped at the number of distinct x values minus 1.

    If `y` has several rows, each gets its own fit.
    """
    domain = np.array(
        (x.min(), x.max()) if np.ptp(x) > 1e-100 else (x[0] - 1, x[0] + 1)
    )
    degree = min(degree, len(np.unique(x)) - 1)
    features = legvander(map_to_unit_interval(x, domain), degree)
    coefficients = np.empty((degree + 1, *y.shape[:-1]))
    # Solving for the rows together would change their rounding errors.
    for row in np.ndindex(y.shape[:-1]):
        deviations = y[row] - y[row][0]
        coefficients.T[row] = np.linalg.lstsq(features, deviations)[0]
    coefficients[0] += y[..., 0]  # an offset affects only the constant term
    return Polynomial(coefficients, domain)


def compute_mean_square(errors: Floats) -> float:
    return float(np.mean(errors**2))
