"""A pruned search finds the same neighbours and distances as an exhaustive one."""

import numpy as np
import pytest

from passo.algorithms.knn import compute_distances, find_neighbors, select_nearest
from passo.algorithms.query_batches import MIN_PRUNED_EXAMPLES, generate_query_batches

EXAMPLE_COUNT = MIN_PRUNED_EXAMPLES
GENERATORS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "ties": lambda rng, shape: rng.integers(0, 12, shape) / 10,
    "identical": lambda rng, shape: np.full(shape, 0.3),
    "timestamps": lambda rng, shape: 1.7e9 + rng.integers(0, 90, shape) / 10,
    "distant clusters": lambda rng, shape: rng.random(shape) + 1e6 * rng.integers(0, 2, (shape[0], 1)),
}


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.parametrize(("dimension_count", "k"), [(1, 40), (2, 1), (2, 7)])
def test_pruned_search_equals_exhaustive_search(metric, name, dimension_count, k):
    rng = np.random.default_rng(k)
    x = GENERATORS[name](rng, (EXAMPLE_COUNT, dimension_count))
    queries = np.vstack([x[:100], x[:100] + rng.integers(0, 30, (100, dimension_count)) / 10])
    d = compute_distances(queries, x, metric)
    expected = select_nearest(d, k)
    neighbors, distances = find_neighbors(queries, x, k, metric)
    assert np.array_equal(neighbors, expected)
    assert distances == pytest.approx(np.take_along_axis(d, expected, axis=1), rel=1e-12)


def test_batches_cover_each_query_once_and_omit_most_pairs():
    x = np.random.default_rng(0).random((3000, 2))
    batches = list(generate_query_batches(x, x, 5, lambda a, b: compute_distances(a, b, "euclidean")))
    assert sorted(np.concatenate([query_rows for query_rows, _rows in batches])) == list(range(len(x)))
    assert sum(len(query_rows) * len(rows) for query_rows, rows in batches) < len(x) ** 2 / 4
