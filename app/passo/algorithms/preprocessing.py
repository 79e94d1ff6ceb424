"""Exploring and preparing a table, after Kuhn and Johnson,
Feature Engineering and Selection.

x         the attributes, one example to a row; a category is its
          index, and a missing value is NaN
y         each example's class index
j, v      an attribute's index, and its value in each row
table     for each attribute, the columns that it has become
rows      the indices of the rows in use; every fourth is a test row
fit_rows  the rows that statistics are measured on: the training
          rows, or all the rows if the test set leaks
q1, q3    the first and third quartiles
r         Pearson's correlation coefficient
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.arrays import (
    Floats,
    Ints,
    argmax_with_tolerance,
    compute_mean_and_std,
)
from passo.algorithms.knn import predict_batch
from passo.algorithms.precision import RESOLUTION
from passo.algorithms.steps import Step

Encoding = Literal[
    "label", "one-hot", "dummy", "target", "frequency", "binary", "hash"
]
OutlierTreatment = Literal["gap", "clip", "keep"]
Imputation = Literal["median", "mean"]
Scaling = Literal["z-score", "min-max", "none"]
Categories = Sequence[str] | None  # None for a numeric attribute
Columns = dict[int, Floats]  # attribute index -> (row count, column count)

FENCE_FACTOR = 1.5  # in interquartile ranges
HASH_BUCKET_COUNT = 3
NEIGHBOR_COUNT = 5
MAX_TEST_ROWS = 500
MAX_CORRELATED_ATTRIBUTES = 4


@dataclass(frozen=True)
class PipelineConfig:
    should_drop_duplicates: bool
    outlier_treatment: OutlierTreatment
    imputation: Imputation
    scaling: Scaling
    encoding: Encoding
    has_leakage: bool


class Fences(NamedTuple):
    """Tukey's fences: a value below `low` or above `high` is an outlier."""

    q1: float
    q3: float
    low: float
    high: float


class PreprocessingStep(Step):
    table: Columns  # after this step; never modified
    rows: Ints


class Started(PreprocessingStep, tag="start"): ...


class ColumnStep(PreprocessingStep):
    j: int


class Inspected(ColumnStep, tag="look"):
    known_values: Floats


class Correlated(PreprocessingStep, tag="correlate"):
    attributes: list[int]
    r: Floats  # between `attributes` and, last, membership of the last class


class DuplicatesFound(PreprocessingStep, tag="duplicates"):
    duplicate_rows: Ints


class Split(PreprocessingStep, tag="split"): ...


class ChangeStep(ColumnStep):
    changed_rows: Ints


class OutliersTreated(ChangeStep, tag="outliers"):
    fences: Fences


class Imputed(ChangeStep, tag="fill"):
    fill_value: float


class Scaled(ChangeStep, tag="scale"):
    origin: float
    unit: float


class Encoded(ChangeStep, tag="encode"): ...


class Scored(PreprocessingStep, tag="score"):
    misclassified_rows: Ints
    test_count: int

    @property
    def correct_count(self) -> int:
        return self.test_count - len(self.misclassified_rows)

    @property
    def accuracy(self) -> float:
        return self.correct_count / self.test_count


def preprocess_table(
    x: Floats, categories: Sequence[Categories], y: Ints, config: PipelineConfig
) -> Iterator[PreprocessingStep]:
    # [start] take the table as it came
    table = {j: x[:, [j]] for j in range(len(categories))}
    rows = np.arange(len(y))
    yield Started(table, rows)

    # [look] look at each column
    for j in table:
        yield Inspected(table, rows, j, drop_missing(x[:, j]))

    # [correlate] look at the pairs of columns
    numeric = [j for j in table if not categories[j]]
    numeric = numeric[:MAX_CORRELATED_ATTRIBUTES]
    is_last_class = y == y.max()
    r = compute_correlations(np.column_stack([x[:, numeric], is_last_class]))
    yield Correlated(table, rows, numeric, r)

    # [duplicates] drop the repeated rows
    unique_rows = find_unique_rows(x, y)
    duplicate_rows = np.delete(rows, unique_rows)
    if config.should_drop_duplicates:
        rows = unique_rows
    yield DuplicatesFound(table, rows, duplicate_rows)

    # [split] set the test rows aside
    train_rows, test_rows = split_rows(rows)
    fit_rows = rows if config.has_leakage else train_rows
    yield Split(table, rows)

    # [] for each column:
    for j, names in enumerate(categories):
        v = x[:, j]

        # [outliers] deal with its outliers
        if not names:
            fences = compute_fences(v[fit_rows])
            is_outlier = find_outliers(v, fences)
            if is_outlier.any():
                v = treat_outliers(v, fences, config.outlier_treatment)
                table = replace_column(table, j, v)
                outlier_rows = rows[is_outlier[rows]]
                yield OutliersTreated(table, rows, j, outlier_rows, fences)

        # [fill] fill its gaps
        is_missing = np.isnan(v)
        if is_missing.any():
            statistic = "mode" if names else config.imputation
            fill_value = compute_fill_value(v[fit_rows], statistic)
            v = np.where(is_missing, fill_value, v)
            table = replace_column(table, j, v)
            yield Imputed(table, rows, j, rows[is_missing[rows]], fill_value)

        # [scale] if it holds numbers, scale them
        if not names and config.scaling != "none":
            origin, unit = fit_scaler(v[fit_rows], config.scaling)
            table = replace_column(table, j, (v - origin) / unit)
            yield Scaled(table, rows, j, rows, origin, unit)

        # [encode] else encode it as numbers
        if names:
            codes = v.astype(np.intp)
            codebook = create_codebook(
                codes[fit_rows], names, is_last_class[fit_rows], config.encoding
            )
            table = replace_column(table, j, codebook[codes])
            yield Encoded(table, rows, j, rows)

    # [score] train a model, and test it
    features = np.hstack(list(table.values()))
    test_rows = test_rows[:MAX_TEST_ROWS]
    one_hot_classes = np.eye(y.max() + 1)[y[train_rows]]
    votes = predict_batch(
        features[test_rows],
        features[train_rows],
        one_hot_classes,
        NEIGHBOR_COUNT,
    )
    is_misclassified = argmax_with_tolerance(votes) != y[test_rows]
    yield Scored(table, rows, test_rows[is_misclassified], len(test_rows))


def compute_fences(v: Floats) -> Fences:
    q1, q3 = np.percentile(drop_missing(v), [25, 75]).tolist()
    margin = FENCE_FACTOR * (q3 - q1)
    return Fences(q1, q3, q1 - margin, q3 + margin)


def find_outliers(v: Floats, fences: Fences) -> NDArray[np.bool_]:
    """A mask of the values beyond `fences` by more than rounding error."""
    q1, q3, low, high = fences
    tolerance = 2 * RESOLUTION * max(abs(q1), abs(q3))
    is_outside = (v < low - tolerance) | (v > high + tolerance)
    # If q1 = q3, as in a rare flag, every other value would be outside.
    return is_outside & (q3 > q1)


def treat_outliers(
    v: Floats, fences: Fences, treatment: OutlierTreatment
) -> Floats:
    if treatment == "gap":
        return np.where(find_outliers(v, fences), np.nan, v)
    if treatment == "clip":
        return v.clip(fences.low, fences.high)
    return v


def compute_fill_value(v: Floats, statistic: str) -> float:
    """The "mode", "median" or "mean" of the known values."""
    known_values = drop_missing(v)
    if statistic == "mode":
        return float(np.bincount(known_values.astype(int)).argmax())
    if statistic == "median":
        return float(np.median(known_values))
    return float(known_values.mean())


def fit_scaler(v: Floats, scaling: Scaling) -> tuple[float, float]:
    """The origin and the unit of the scale (v − origin) / unit."""
    if scaling == "z-score":
        mean, std = compute_mean_and_std(v)
        return float(mean), float(std)
    return float(v.min()), float(np.ptp(v) or 1)


def create_codebook(
    codes: Ints,
    names: Sequence[str],
    is_last_class: NDArray[np.bool_],
    encoding: Encoding,
) -> Floats:
    """A row of numbers for each category, fitted on `codes`."""
    category_count = len(names)
    counts = np.bincount(codes, minlength=category_count)
    indices = np.arange(category_count)[:, None]
    codebook: NDArray[Any]
    match encoding:
        case "label":
            codebook = indices
        case "dummy" if category_count > 1:
            codebook = indices == np.arange(1, category_count)
        case "one-hot" | "dummy":
            codebook = indices == np.arange(category_count)
        case "target":
            totals = np.bincount(codes, is_last_class, category_count)
            means = totals / np.maximum(counts, 1)
            codebook = np.where(counts, means, is_last_class.mean())[:, None]
        case "frequency":
            codebook = counts[:, None] / len(codes)
        case "binary":
            bit_count = max((category_count - 1).bit_length(), 1)
            codebook = (indices >> np.arange(bit_count)[::-1]) & 1
        case "hash":
            buckets = np.array([[hash_category(name)] for name in names])
            codebook = buckets == np.arange(HASH_BUCKET_COUNT)
    return codebook.astype(float)


def hash_category(name: str) -> int:
    """The index of the bucket of `name`, which is the same in every process."""
    return zlib.crc32(name.encode(errors="replace")) % HASH_BUCKET_COUNT


def split_rows(rows: Ints) -> tuple[Ints, Ints]:
    """The training rows, and the test rows: every fourth of `rows`."""
    return np.delete(rows, np.s_[3::4]), rows[3::4]


def find_unique_rows(x: Floats, y: Ints) -> Ints:
    """The ascending indices of the rows that repeat no earlier row."""
    # Missing values must compare equal, and NaNs do not.
    examples = np.column_stack([np.nan_to_num(x, nan=np.inf), y])
    _examples, first_indices = np.unique(examples, axis=0, return_index=True)
    return np.sort(first_indices)


def drop_missing(v: Floats) -> Floats:
    """The values that are not NaN, or [0] if there are none."""
    known_values = v[~np.isnan(v)]
    return known_values if len(known_values) else np.zeros(1)


def replace_column(table: Columns, j: int, values: Floats) -> Columns:
    """A copy of `table` in which attribute `j` has `values`."""
    return table | {j: values.reshape(len(values), -1)}


def compute_correlations(x: Floats) -> Floats:
    """r for each pair of columns, over the rows in which both are known.

    It is 0 if either column is constant.
    """
    column_count = x.shape[1]
    is_known = ~np.isnan(x)
    r = np.zeros((column_count, column_count))
    for a, b in combinations_with_replacement(range(column_count), 2):
        pair = x[is_known[:, a] & is_known[:, b]][:, [a, b]]
        if len(pair):
            mean, std = compute_mean_and_std(pair)
            r[a, b] = r[b, a] = ((pair - mean) / std).prod(axis=1).mean()
    return r
