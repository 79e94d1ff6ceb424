"""Small numpy helpers that the algorithms share."""

from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.precision import (
    RESOLUTION,
    compute_mean,
    find_offset,
    subtract_offset,
)

Floats = NDArray[np.floating]
Ints = NDArray[np.intp]
T = TypeVar("T", bound=np.generic)
GOLDEN_RATIO_CONJUGATE = (
    5**0.5 - 1
) / 2  # its multiples, modulo 1, cover [0, 1) evenly
TIE_TOLERANCE = 1e-12  # relative
MAX_DIRECT_DIMENSIONS = (
    4  # with more, distances are computed with a matrix product
)
# numpy's loops are slow for many short rows. With fewer rows than this, call overhead dominates.
MANY_ROWS = 100
MAX_SHORT_ROW_LENGTH = 32
MIN_EINSUM_PRODUCT_SIZE = 3000  # in elements
MIN_MAGNITUDE = 1e-30  # powers of smaller numbers can underflow


def copy_read_only(array: NDArray[T]) -> NDArray[T]:
    """A read-only copy, so that a recorded step cannot change when the algorithm continues."""
    copy = array.copy()
    copy.flags.writeable = False
    return copy


def find_ties(values: NDArray[Any], best: Any) -> NDArray[np.bool_]:
    """Where `values` equal `best`, within a tolerance relative to `best`."""
    return np.asarray(np.abs(values - best) <= TIE_TOLERANCE * np.abs(best))


def find_maxima(scores: Floats) -> NDArray[np.bool_]:
    """Where `scores` equal their maximum along the last axis.

    A maximum near 0 may result from cancellation, so the tolerance also grows with the lowest finite score.
    """
    best = scores.max(axis=-1, keepdims=True)
    lowest = scores.min(
        axis=-1, keepdims=True, where=scores > -np.inf, initial=0
    )
    return np.asarray(
        best - scores <= TIE_TOLERANCE * np.abs(best) - RESOLUTION * lowest
    )


def create_rng(
    seed: int, purpose: Literal["data", "algorithm"]
) -> np.random.Generator:
    """A random stream for each `purpose`, so that changing the algorithm does not change the data."""
    return np.random.default_rng([seed, ("data", "algorithm").index(purpose)])


def compute_mean_and_std(x: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation. A constant column gets 1, so that dividing is safe."""
    mean = compute_mean(x)
    deviation = np.sqrt(((x - mean) ** 2).mean(axis=0))
    return mean, np.where(
        deviation > RESOLUTION * np.abs(mean) + 1e-100, deviation, 1
    )


def remove_common_offset(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Translate both sets of points towards 0, so that equal distances between them stay equal."""
    offset = find_offset(np.concatenate([a, b]))
    return subtract_offset(a, offset), subtract_offset(b, offset)


def compute_squared_distances(a: Floats, b: Floats) -> Floats:
    """Squared Euclidean distances between the rows of `a` (n, d) and of `b` (m, d): shape (n, m)."""
    a, b = remove_common_offset(a, b)
    if a.shape[1] > MAX_DIRECT_DIMENSIONS:
        # ‖a‖² − 2 a·b + ‖b‖² is much faster. The pairs for which it cancels are computed again directly.
        a_squared = (a**2).sum(axis=1)[:, None]
        squared_distances: Floats = a_squared - 2 * a @ b.T + (b**2).sum(axis=1)
        i, j = np.divmod(
            np.flatnonzero(squared_distances < 1e-4 * a_squared), len(b)
        )
        squared_distances[i, j] = ((a[i] - b[j]) ** 2).sum(axis=1)
        return squared_distances
    squared_distances = np.zeros((len(a), len(b)))
    for a_column, b_column in zip(a.T, b.T, strict=True):
        squared_distances += np.subtract.outer(a_column, b_column) ** 2
    return squared_distances


def softmax(z: Floats) -> Floats:
    """exp(z) / Σ exp(z) along the last axis. Subtracting the maximum first prevents overflow."""
    _max_z, exponentials, sums = _exponentiate_rows(z)
    return exponentials / sums[..., None]


def compute_log_sum_exp(z: Floats) -> Floats:
    """ln Σ exp(z) along the last axis."""
    max_z, _exponentials, sums = _exponentiate_rows(z)
    return np.asarray(np.log(sums) + max_z)


def softmax_with_log_sum(z: Floats) -> tuple[Floats, Floats]:
    """`softmax` and `compute_log_sum_exp`, from the same exponentials."""
    max_z, exponentials, sums = _exponentiate_rows(z)
    return exponentials / sums[..., None], np.log(sums) + max_z


def _exponentiate_rows(z: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's maximum, exp(z − maximum), and each row's sum of those."""
    row_length = z.shape[-1]
    if row_length <= MAX_SHORT_ROW_LENGTH and z.size >= MANY_ROWS * row_length:
        max_z = np.maximum.reduce(z.T.copy()).T.copy()
    else:
        max_z = np.maximum.reduce(z, -1)
    exponentials = np.exp(z - max_z[..., None])
    return max_z, exponentials, np.add.reduce(exponentials, -1)


def multiply_matrices(a: Floats, b: Floats) -> Floats:
    """`a @ b`, bit for bit, but faster for a column times a row, for which `@` does not use BLAS."""
    if a.shape[-1] == 1 < a.shape[-2]:
        if a.ndim == b.ndim == 2:
            return np.asarray(a.dot(b))
        if a.size * b.shape[-1] >= MIN_EINSUM_PRODUCT_SIZE:
            return np.asarray(np.einsum("...ik,...kj->...ij", a, b))
    return a @ b


def sum_rows(a: Floats) -> Floats:
    """`a.sum(axis=-2)`, bit for bit, and up to three times as fast for many short rows."""
    column_count = a.shape[-1]
    # `sum` adds contiguous rows in order, as `einsum` does, but adds a single column pairwise.
    if (
        a.size >= MANY_ROWS * column_count
        and column_count > 1
        and a.flags.c_contiguous
    ):
        return np.asarray(np.einsum("...ij->...j", a))
    return np.asarray(np.add.reduce(a, -2))


def should_record_iteration(t: int, detailed_count: int) -> bool:
    """Whether to record iteration `t`: each of the first `detailed_count`, then eight per doubling of `t`."""
    return t <= detailed_count or t % (1 << max(0, t.bit_length() - 4)) == 0


def subsample_evenly(rows: Ints, max_count: int) -> Ints:
    """At most `max_count` evenly spaced elements of `rows`, from the first to the last."""
    return np.asarray(
        rows[
            np.linspace(0, len(rows) - 1, min(max_count, len(rows)))
            .round()
            .astype(int)
        ]
    )


def argmax_with_tolerance(scores: Floats) -> Ints:
    """The index of the maximum along the last axis. Of scores equal within rounding error, the first."""
    return np.asarray(find_maxima(scores).argmax(axis=-1))


def flush_to_zero(x: Floats) -> Floats:
    """Replace each value whose magnitude is below `MIN_MAGNITUDE` with 0."""
    return np.where(np.abs(x) < MIN_MAGNITUDE, 0, x)
