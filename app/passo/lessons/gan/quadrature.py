"""The mean of a smooth function over many fixed points, from its values at a few Chebyshev nodes."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from passo.sdk import Floats

NODE_COUNTS = (64, 192)  # tried in this order
TAIL_LENGTH = 4  # the number of final Chebyshev coefficients that test convergence
TAIL_TOLERANCE = 1e-10  # relative to the mean, whose own error is then about 1e-13


@cache
def _create_interpolation_matrix(node_count: int) -> Floats:
    """Maps a function's values at the Chebyshev nodes to the coefficients of its interpolant."""
    matrix = chebvander(chebpts1(node_count), node_count - 1).T * (2 / node_count)
    matrix[0] /= 2
    return matrix


class Quadrature:
    """Averages functions over `points`, of shape (n, 1), which must not all be equal."""

    def __init__(self, points: Floats) -> None:
        self._points = points
        self._rules: dict[int, tuple[Floats, Floats]] = {}  # by node count

    def compute_mean(self, function: Callable[[Floats], Floats]) -> float:
        """`function(points).mean()`, to about 13 digits.

        It is the mean of the first interpolant that converges. If none does, every point is evaluated.
        """
        for node_count in NODE_COUNTS:
            if node_count not in self._rules:
                self._rules[node_count] = self._create_rule(node_count)
            nodes, weights = self._rules[node_count]
            mean, *tail = weights.dot(function(nodes)).ravel().tolist()
            if max(map(abs, tail)) < TAIL_TOLERANCE * abs(mean):
                return float(mean)
        return float(function(self._points).mean())

    def _create_rule(self, node_count: int) -> tuple[Floats, Floats]:
        """The nodes, and a matrix that maps the values there to the interpolant's mean and final coefficients."""
        low, high = self._points.min(), self._points.max()
        center, radius = (low + high) / 2, (high - low) / 2
        polynomial_means = chebvander((self._points[:, 0] - center) / radius, node_count - 1).mean(axis=0)
        matrix = _create_interpolation_matrix(node_count)
        weights = np.vstack([polynomial_means @ matrix, matrix[-TAIL_LENGTH:]])
        return center + radius * chebpts1(node_count)[:, None], weights
