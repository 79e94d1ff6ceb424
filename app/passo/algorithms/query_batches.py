"""Splits a nearest-neighbour search into batches that fit in the processor's cache.

In a plane, a batch of nearby queries needs only the examples around it. Let
the queries be within r of a centre, which has k examples within d. By the
triangle inequality, each query has k examples within d + r, and so all its
k nearest are within d + 2r of the centre.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from passo.algorithms.arrays import Floats, Ints
from passo.algorithms.precision import RESOLUTION

# From two sets of points to the distances between their rows.
DistanceFunction = Callable[[Floats, Floats], Floats]
BATCH_SIZE = 30_000  # distances
# Beyond these limits, pruning costs more than it saves.
MIN_PRUNED_EXAMPLES = 1500
MAX_PRUNED_DIMENSIONS = 2
RELATIVE_MARGIN = 1e-9  # retains the examples that tie with the kth nearest


def generate_query_batches(
    queries: Floats, x: Floats, k: int, compute_distances: DistanceFunction
) -> Iterator[tuple[Ints, Ints]]:
    """Each batch's rows of `queries`, and the ascending rows of `x` that include their `k` nearest."""
    groups: Iterable[tuple[Ints, Ints]]
    if len(x) >= MIN_PRUNED_EXAMPLES and x.shape[1] <= MAX_PRUNED_DIMENSIONS:
        groups = _group_nearby_queries(queries, x, k, compute_distances)
    else:
        groups = [(np.arange(len(queries)), np.arange(len(x)))]
    for query_rows, rows in groups:
        batch_count = len(query_rows) * len(rows) // BATCH_SIZE + 1
        batch_count = min(batch_count, len(query_rows))
        for batch in np.array_split(query_rows, batch_count):
            yield batch, rows


def _group_nearby_queries(
    queries: Floats, x: Floats, k: int, compute_distances: DistanceFunction
) -> Iterator[tuple[Ints, Ints]]:
    """Bisects the queries along their widest coordinate, and prunes the examples of each half."""
    # Every group retains the extremes, which determine `remove_common_offset`.
    is_extreme = np.zeros(len(x), dtype=bool)
    is_extreme[[x.argmin(axis=0), x.argmax(axis=0)]] = True
    absolute_margin = 10 * RESOLUTION * np.abs(x).max()
    # A query beyond the examples is too far from its neighbours for pruning.
    is_inside = ((queries >= x.min(axis=0)) & (queries <= x.max(axis=0))).all(
        axis=1
    )
    if not is_inside.all():
        yield np.flatnonzero(~is_inside), np.arange(len(x))
    stack = (
        [(np.flatnonzero(is_inside), np.arange(len(x)))]
        if is_inside.any()
        else []
    )
    while stack:
        query_rows, rows = stack.pop()
        batch = queries.take(query_rows, axis=0)
        columns = np.ascontiguousarray(batch.T)
        low, high = columns.min(axis=1), columns.max(axis=1)
        points = np.concatenate([x.take(rows, axis=0), batch])
        (d,) = compute_distances((low + high)[None] / 2, points)
        d, radius = d[: len(rows)], d[len(rows) :].max()
        max_distance = np.partition(d, k - 1)[k - 1] + 2 * radius
        limit = max_distance * (1 + RELATIVE_MARGIN) + absolute_margin
        rows = rows[(d <= limit) | is_extreme[rows]]
        is_one_batch = len(query_rows) * len(rows) < BATCH_SIZE
        if is_one_batch or len(query_rows) == 1:
            yield query_rows, rows
        else:
            middle = len(query_rows) // 2
            order = columns[(high - low).argmax()].argpartition(middle)
            stack.append((query_rows[order[:middle]], rows))
            stack.append((query_rows[order[middle:]], rows))
