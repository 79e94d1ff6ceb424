"""Kernel functions, and the kernel matrix of a training set."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from passo.algorithms.arrays import Floats, compute_squared_distances

KernelName = Literal["linear", "polynomial", "rbf", "sigmoid"]
MAX_CACHED_COLUMNS = 256
DIAGONAL_BLOCK_SIZE = 50  # rows
# The minimum curvature is this fraction of K[i, i], plus this constant.
MIN_RELATIVE_CURVATURE = 1e-14
MIN_CURVATURE = 1e-100


@dataclass(frozen=True)
class Kernel:
    name: KernelName
    gamma: float
    degree: int
    r: float  # the constant term of the polynomial and sigmoid kernels

    def __call__(self, a: Floats, b: Floats) -> Floats:
        """The kernel of each row of `a` with each row of `b`, of shape (len(a), len(b))."""
        match self.name:
            case "linear":
                return a @ b.T
            case "polynomial":
                return np.asarray(
                    (self.gamma * a @ b.T + self.r) ** self.degree
                )
            case "rbf":
                squared_distances = compute_squared_distances(a, b)
                return np.asarray(np.exp(-self.gamma * squared_distances))
            case "sigmoid":
                return np.tanh(self.gamma * a @ b.T + self.r)


class KernelMatrix:
    """K[i, j] = kernel(x[i], x[j]). It stores only the diagonal and the most recently used columns."""

    def __init__(self, kernel: Kernel, x: Floats) -> None:
        def compute_column(i: int) -> Floats:
            return kernel(x, x[i : i + 1])[:, 0]

        self.get_column = lru_cache(MAX_CACHED_COLUMNS)(compute_column)
        blocks = np.array_split(x, len(x) // DIAGONAL_BLOCK_SIZE + 1)
        self.diagonal = np.concatenate(
            [np.diag(kernel(block, block)) for block in blocks]
        )

    def compute_curvatures(self, i: int) -> Floats:
        """K[i, i] + K[j, j] − 2 K[i, j] for every j, clipped to a small positive minimum."""
        K_ii = self.diagonal[i]
        curvatures = K_ii + self.diagonal - 2 * self.get_column(i)
        minimum = MIN_RELATIVE_CURVATURE * abs(K_ii) + MIN_CURVATURE
        return np.asarray(np.maximum(curvatures, minimum))
