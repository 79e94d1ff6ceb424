"""k nearest neighbours (Mitchell, Machine Learning, 8.2).

x      the stored examples, one to a row
y      their targets, one to a row: a one-hot class, or a value
d      the distance from the query to each example
k      the number of neighbours
w      each neighbour's weight, 1 / d^power
power  0 gives every neighbour one vote

Of equally distant examples, the earlier is the nearer.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal

import numpy as np

from passo.algorithms.arrays import (
    Floats,
    Ints,
    compute_squared_distances,
    remove_common_offset,
)
from passo.algorithms.query_batches import generate_query_batches
from passo.algorithms.steps import Step

DistanceMetric = Literal["euclidean", "manhattan", "chebyshev"]
# Up to this many distances or neighbours get a step each.
MAX_DETAILED_COUNT = 15
# The low bits of a sort key, which hold an example's index.
INDEX_MASK = 0xFFFF


class KnnStep(Step): ...


class Started(KnnStep, tag="start"): ...


class DistanceStep(KnnStep):
    d: Floats  # the distances measured so far


class Measured(DistanceStep, tag="measure"): ...


class NeighborStep(DistanceStep):
    neighbors: Ints  # the indices of those picked so far, nearest first


class Picked(NeighborStep, tag="pick"): ...


class PredictionStep(NeighborStep):
    prediction: Floats  # each class's fraction of the vote, or one value


class Voted(PredictionStep, tag="vote"): ...


class Mapped(PredictionStep, tag="map"):
    """Presents `predict_batch` on a grid of queries, which depends on the plot's axes."""


def k_nearest_neighbors(
    query: Floats,
    x: Floats,
    y: Floats,
    k: int,
    metric: DistanceMetric,
    power: float,
) -> Iterator[KnnStep]:
    # [start] keep every example
    yield Started()  # no training: x and y are the model

    # [measure] measure the distance to each
    (d,) = compute_distances(np.array([query]), x, metric)
    yield Measured(d)

    # [pick] take the k nearest
    neighbors = select_nearest(d, k)
    yield Picked(d, neighbors)

    # [vote if classes] let them vote on the class
    # [vote if values] average their values
    w = compute_weights(d[neighbors], power)
    prediction = average_targets(y[neighbors], w)
    yield Voted(d, neighbors, prediction)

    yield Mapped(d, neighbors, prediction)  # see predict_batch


def compute_distances(
    queries: Floats, x: Floats, metric: DistanceMetric
) -> Floats:
    """A row for each query, a column for each example."""
    if metric == "euclidean":
        return np.sqrt(compute_squared_distances(queries, x))
    differences = np.abs(_subtract_pairwise(queries, x))
    if metric == "manhattan":
        return np.asarray(differences.sum(axis=0))
    return np.asarray(differences.max(axis=0))  # Chebyshev


def compute_weights(d: Floats, power: float) -> Floats:
    """1 / d^power, but an exact match takes all the weight."""
    if power == 0:
        return np.ones(d.shape)
    is_match = d == 0
    has_match = is_match.any(axis=-1, keepdims=True)
    nonzero_d = np.where(is_match, 1, d)
    return np.where(has_match, is_match, nonzero_d**-power)


def average_targets(y: Floats, w: Floats) -> Floats:
    """Σ w y / Σ w. For one-hot targets, this is a vote."""
    weighted_sum = np.einsum("...k,...kc->...c", w, y)
    total_weight = w.sum(axis=-1, keepdims=True)
    return np.asarray(weighted_sum / total_weight)


def predict_batch(
    queries: Floats,
    x: Floats,
    y: Floats,
    k: int,
    metric: DistanceMetric = "euclidean",
    power: float = 0,
) -> Floats:
    """The prediction for each row of `queries`."""
    # [map] do the same for every query
    neighbors, d = find_neighbors(queries, x, k, metric)
    w = compute_weights(d, power)
    return average_targets(y.take(neighbors, axis=0), w)


def find_neighbors(
    queries: Floats, x: Floats, k: int, metric: DistanceMetric = "euclidean"
) -> tuple[Ints, Floats]:
    """The indices of each query's neighbours and their distances, of shape (len(queries), min(k, len(x)))."""
    k = min(k, len(x))
    neighbors = np.empty((len(queries), k), dtype=np.intp)
    distances = np.empty((len(queries), k))
    measure = partial(compute_distances, metric=metric)
    for query_rows, rows in generate_query_batches(queries, x, k, measure):
        d = measure(queries.take(query_rows, axis=0), x.take(rows, axis=0))
        nearest = select_nearest(d, k)
        neighbors[query_rows] = rows.take(nearest)
        row_starts = np.arange(0, d.size, len(rows))[:, None]
        distances[query_rows] = d.take(row_starts + nearest)
    return neighbors, distances


def select_nearest(d: Floats, k: int) -> Ints:
    """The indices of the `k` smallest distances along the last axis, in order.

    Of distances that differ only by rounding error, the one with the lower index is first.
    """
    # Non-negative floats sort like their bits. Each key is a distance with its last 16 bits rounded off,
    # which leaves 11 significant digits, and with its index in those bits.
    keys = d.view(np.int64) + (INDEX_MASK + 1) // 2
    keys &= ~INDEX_MASK
    keys |= np.arange(d.shape[-1])
    keys.partition(k - 1, axis=-1)
    return np.asarray(np.sort(keys[..., :k], axis=-1) & INDEX_MASK)


def expand_steps(steps: Iterable[KnnStep]) -> Iterator[KnnStep]:
    """Gives each distance and each neighbour its own step, if there are at most `MAX_DETAILED_COUNT`."""
    for step in steps:
        if isinstance(step, Measured) and len(step.d) <= MAX_DETAILED_COUNT:
            for count in range(1, len(step.d)):
                yield Measured(step.d[:count])
        if (
            isinstance(step, Picked)
            and len(step.neighbors) <= MAX_DETAILED_COUNT
        ):
            for count in range(1, len(step.neighbors)):
                yield Picked(step.d, step.neighbors[:count])
        yield step


def _subtract_pairwise(queries: Floats, x: Floats) -> Floats:
    """Each query minus each example, of shape (feature count, len(queries), len(x))."""
    queries, x = remove_common_offset(queries, x)
    return queries.T[:, :, None] - x.T[:, None, :]
