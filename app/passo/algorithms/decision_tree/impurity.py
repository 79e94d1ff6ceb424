"""The impurity of a set of examples, and the gain of each split.

x      the examples, one to a row; a category is its index, from 0
y      each example's class index, or its value for regression
n      the number of examples in the set
tally  sums over a set: the count of each class, or (n, Σy, Σy²)
gain   the impurity of a set, minus the mean impurity of its parts,
       weighted by their sizes

Tallies are additive, so one cumulative sum along a sorted attribute
scores all its thresholds.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.arrays import Floats, Ints
from passo.algorithms.precision import RESOLUTION

Criterion = Literal["entropy", "gini", "gain-ratio", "variance"]
GAIN_TOLERANCE = 1e-10  # gains within this fraction of the impurity are equal
MAX_BATCH_ELEMENTS = 100_000  # of the cumulative tallies in memory at once
TALLY_EXPONENTS = np.arange(3)[:, None]  # of y, for (n, Σy, Σy²)
MIN_SIZE = 1e-12  # prevents a division by 0 for an empty set
MIN_SPLIT_INFORMATION = 1e-9  # prevents a division by 0 in the gain ratio


@dataclass(frozen=True, eq=False)
class Examples:
    """A training set, and the criterion that measures its impurity."""

    x: Floats  # shape (example count, attribute count)
    y: Floats
    is_numeric: NDArray[np.bool_]  # whether each attribute is numeric
    class_count: int  # the number of classes, or 0 for regression
    criterion: Criterion
    weights: Floats | None = None  # for classification; their mean is about 1

    @cached_property
    def numeric_attributes(self) -> Ints:
        return np.flatnonzero(self.is_numeric)

    @cached_property
    def category_offsets(self) -> Ints:
        """Each categorical attribute's first index in one sequence of all
        categories, followed by that sequence's length."""
        category_counts = self.x[:, ~self.is_numeric].max(axis=0) + 1
        return np.append(0, np.cumsum(category_counts)).astype(np.intp)

    def compute_tallies(self, rows: Ints) -> Floats:
        """Each example's own tally. Shape: (tally length, len(rows))."""
        y = self.y[rows]
        if self.class_count:
            is_member = y == np.arange(self.class_count)[:, None]
            counts = np.asarray(is_member, dtype=float)
            if self.weights is None:
                return counts
            return np.asarray(counts * self.weights[rows])
        # Centring keeps the squares precise. A constant y gives exactly 0.
        is_constant = not np.count_nonzero(y != y[0])
        mean = y[0] if is_constant else y.sum() / len(y)
        return np.asarray((y - mean) ** TALLY_EXPONENTS)

    def count_examples(self, tally: Floats) -> Floats:
        """The weighted size of each set. Axis 0 of `tally` holds its sums."""
        return np.asarray(tally.sum(axis=0) if self.class_count else tally[0])

    def compute_weighted_impurity(self, tally: Floats) -> Floats:
        """Each set's impurity multiplied by its size."""
        size = self.count_examples(tally)
        n = np.maximum(size, MIN_SIZE)
        if self.criterion == "variance":
            return np.asarray(np.maximum(tally[2] - tally[1] ** 2 / n, 0))
        if self.criterion == "gini":
            return np.asarray(size - (tally**2).sum(axis=0) / n)
        return np.asarray(
            compute_n_log_n(n) - compute_n_log_n(tally).sum(axis=0)
        )

    def compute_impurity(self, rows: Ints) -> float:
        """The entropy in bits, Gini impurity or variance of `rows`."""
        tally = self.compute_tallies(rows).sum(axis=1)
        return float(self.compute_weighted_impurity(tally)) / len(rows)

    def compute_prediction(self, rows: Ints) -> float:
        """The mean of y, or the majority class (the first one in a tie)."""
        y = self.y[rows]
        if not self.class_count:
            return float(y.sum()) / len(y)
        weights = None if self.weights is None else self.weights[rows]
        return float(np.bincount(y.astype(int), weights).argmax())


class Scores(NamedTuple):
    """The best split on each attribute. Every array is indexed by attribute."""

    gain: Floats  # −∞ if the attribute has no allowed split
    threshold: Floats  # NaN for a categorical attribute
    split_information: Floats  # entropy of the parts' sizes; gain ratio only
    merit: Floats  # what the criterion compares: the gain or the gain ratio


def compute_n_log_n(n: NDArray[Any]) -> Floats:
    """n log₂ n, and 0 where n is below 1."""
    return np.asarray(n * np.log2(np.maximum(n, 1)))


def find_first_best(gains: Floats, impurity: float) -> Ints:
    """The first index along the last axis that ties for the highest gain."""
    cutoff = gains.max(axis=-1, keepdims=True) - GAIN_TOLERANCE * impurity
    return np.asarray((gains >= cutoff).argmax(axis=-1))


def exceeds_threshold(
    values: Floats, threshold: Floats | float
) -> NDArray[np.bool_]:
    """Whether `values` exceed `threshold` by more than rounding error.

    0.4 does not exceed (0.1 + 0.7) / 2, which is 0.39999999999999997.
    """
    return np.asarray(values > threshold + RESOLUTION * np.abs(threshold))


def score_thresholds(
    examples: Examples, rows: Ints, attributes: Ints, min_leaf_size: int
) -> tuple[Floats, Floats]:
    """The midpoints between consecutive values, and their gains.

    Both have the shape (len(attributes), n − 1). The gain is −∞
    between equal values, or if a part would be too small.
    """
    n = len(rows)
    values = examples.x.take(rows, axis=0).T.take(attributes, axis=0)
    order = values.argsort(axis=1)
    tallies = examples.compute_tallies(rows)
    total = tallies.sum(axis=1)
    left = tallies.take(order[:, :-1], axis=1).cumsum(axis=2)
    right = total[:, None, None] - left
    gains = (
        examples.compute_weighted_impurity(total)
        - examples.compute_weighted_impurity(left)
        - examples.compute_weighted_impurity(right)
    ) / n

    values = np.sort(values, axis=1)
    thresholds = (values[:, :-1] + values[:, 1:]) / 2
    is_allowed = exceeds_threshold(values[:, 1:], thresholds)
    is_allowed[:, : min_leaf_size - 1] = False
    is_allowed[:, max(n - min_leaf_size, 0) :] = False
    return thresholds, np.where(is_allowed, np.maximum(gains, 0), -np.inf)


def list_allowed_thresholds(
    examples: Examples, rows: Ints, attribute: int, min_leaf_size: int
) -> tuple[Floats, Floats]:
    """One numeric attribute's allowed thresholds, ascending, and their gains."""
    (thresholds,), (gains,) = score_thresholds(
        examples, rows, np.array([attribute]), min_leaf_size
    )
    is_allowed = gains >= 0
    return thresholds[is_allowed], gains[is_allowed]


def score_attributes(
    examples: Examples, rows: Ints, min_leaf_size: int, impurity: float
) -> Scores:
    """The best split of `rows`, whose `impurity` is known, on each attribute."""
    count = len(examples.is_numeric)
    gain = np.full(count, -np.inf)
    scores = Scores(gain, np.full(count, np.nan), np.zeros(count), gain)
    if len(rows) > 1:
        _fill_numeric_scores(scores, examples, rows, min_leaf_size, impurity)
    if len(examples.numeric_attributes) < count:
        _fill_category_scores(scores, examples, rows, min_leaf_size, impurity)
    if examples.criterion != "gain-ratio":
        return scores
    divisor = np.maximum(scores.split_information, MIN_SPLIT_INFORMATION)
    return scores._replace(merit=gain / divisor)


def _fill_numeric_scores(
    scores: Scores,
    examples: Examples,
    rows: Ints,
    min_leaf_size: int,
    impurity: float,
) -> None:
    """Write each numeric attribute's best threshold into `scores`."""
    n = len(rows)
    batch_size = MAX_BATCH_ELEMENTS // (n * max(examples.class_count, 3)) + 1
    for start in range(0, len(examples.numeric_attributes), batch_size):
        batch = examples.numeric_attributes[start : start + batch_size]
        thresholds, gains = score_thresholds(
            examples, rows, batch, min_leaf_size
        )
        best_indices = find_first_best(gains, impurity)
        best_cells = np.arange(len(batch)), best_indices
        scores.gain[batch] = gains[best_cells]
        scores.threshold[batch] = thresholds[best_cells]
        if examples.criterion == "gain-ratio":
            left_sizes = best_indices + 1.0
            sums = compute_n_log_n(left_sizes) + compute_n_log_n(n - left_sizes)
            scores.split_information[batch] = np.log2(n) - sums / n


def _fill_category_scores(
    scores: Scores,
    examples: Examples,
    rows: Ints,
    min_leaf_size: int,
    impurity: float,
) -> None:
    """Write each categorical attribute's multiway split into `scores`."""
    n, is_categorical = len(rows), ~examples.is_numeric
    offsets = examples.category_offsets[:-1]
    category_count = examples.category_offsets[-1]
    # Shape (categorical attribute count, n), with indices into all categories.
    categories = (examples.x[rows][:, is_categorical].astype(int) + offsets).T
    category_tallies = np.array(
        [
            np.bincount(
                categories.ravel(), np.tile(terms, len(offsets)), category_count
            )
            for terms in examples.compute_tallies(rows)
        ],
        dtype=float,
    )
    sizes = examples.count_examples(category_tallies)
    min_sizes = np.minimum.reduceat(np.where(sizes > 0, sizes, n), offsets)
    is_allowed = (min_sizes >= min_leaf_size) & (min_sizes < n)
    weighted_impurities = examples.compute_weighted_impurity(category_tallies)
    remainders = np.add.reduceat(weighted_impurities, offsets) / n
    gains = np.maximum(impurity - remainders, 0)
    scores.gain[is_categorical] = np.where(is_allowed, gains, -np.inf)
    if examples.criterion == "gain-ratio":
        sums = np.add.reduceat(compute_n_log_n(sizes), offsets)
        scores.split_information[is_categorical] = np.log2(n) - sums / n


def select_branches(values: Floats, threshold: float) -> Ints:
    """Each value's branch: 0 up to `threshold`, and 1 above it.

    If `threshold` is NaN, the values are categories, each with its own branch.
    """
    if math.isnan(threshold):
        return np.asarray(values).astype(np.intp)
    return exceeds_threshold(values, threshold).astype(np.intp)


def partition_rows(
    examples: Examples, rows: Ints, attribute: int, threshold: float
) -> dict[int, Ints]:
    """Branch -> its rows, in ascending order of the non-empty branches."""
    branches = select_branches(examples.x[rows, attribute], threshold)
    return {
        branch: rows[branches == branch]
        for branch in np.bincount(branches).nonzero()[0].tolist()
    }
