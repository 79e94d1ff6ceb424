"""The initial centroids. K-means++ is from Arthur and Vassilvitskii
(2007).

x   the points, one to a row
k   the number of clusters K
mu  the centroids μ, one to a row
D2  each point's squared distance D² to its nearest centroid so far
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from passo.algorithms.arrays import (
    Floats,
    compute_squared_distances,
    copy_read_only,
)
from passo.algorithms.k_means.steps import CentroidDrawn, KMeansStep, Started


def place_centroids(
    positions: Sequence[Sequence[float]],
) -> Iterator[KMeansStep]:
    # [start] μ₁, μ₂, … ← where they were placed
    mu = np.array(positions, dtype=float)
    yield Started(copy_read_only(mu))


def draw_centroids(x: Floats, k: int, rng: Generator) -> Iterator[KMeansStep]:
    _, first_rows = np.unique(x, axis=0, return_index=True)
    distinct_points = x[np.sort(first_rows)]

    # [start] μ₁, μ₂, … ← K random points
    mu = rng.choice(distinct_points, k, replace=False)
    yield Started(copy_read_only(mu))


def k_means_plus_plus(
    x: Floats, k: int, rng: Generator
) -> Iterator[KMeansStep]:
    # [start] μ₁ ← a random point
    mu = x[[rng.integers(len(x))]]
    yield Started(copy_read_only(mu))

    # [spread] each next μ ← a point, with odds D²
    while len(mu) < k:
        D2 = compute_squared_distances(x, mu).min(axis=1)
        point = rng.choice(x, p=D2 / D2.sum())
        mu = np.vstack([mu, point])
        yield CentroidDrawn(copy_read_only(mu))
