"""Filters and wrappers, after Kohavi and John,
Wrappers for feature subset selection (1997).

x, y      the attributes, one example to a row, and the classes
j         the index of an attribute
subset    the indices of the attributes in use, in ascending order
merit     a filter's score for one attribute, taken alone
accuracy  a wrapper's score for a subset: the leave-one-out accuracy
          of a nearest-neighbour classifier that uses it
"""

from collections.abc import Callable, Iterator

import numpy as np

from passo.algorithms.arrays import Floats, compute_mean_and_std
from passo.algorithms.decision_tree.impurity import Examples, score_attributes
from passo.algorithms.knn import select_nearest
from passo.algorithms.steps import Step

Subset = tuple[int, ...]
AccuracyFunction = Callable[[Subset], float]

NEIGHBOR_COUNT = 3
SCORE_DECIMALS = 12  # scores that are equal to this many decimals tie
MAX_CORRELATED_CATEGORIES = 50


class SelectionStep(Step): ...


class AttributeScored(SelectionStep, tag="rank"):
    j: int
    merit: float


class SubsetStep(SelectionStep):
    subset: Subset
    accuracy: float


class Started(SubsetStep, tag="start"): ...


class ChangeStep(SubsetStep):
    j: int  # the attribute that was added or removed last


class Tried(ChangeStep, tag="try"): ...


class Kept(ChangeStep, tag="keep"): ...


class Finished(SubsetStep, tag="finished"): ...


def select_stepwise(
    attribute_count: int, compute_accuracy: AccuracyFunction, is_forward: bool
) -> Iterator[SelectionStep]:
    attributes = set(range(attribute_count))

    # [start if forward] begin with no attribute
    # [start if backward] begin with every attribute
    subset = () if is_forward else tuple(sorted(attributes))
    accuracy = compute_accuracy(subset)
    yield Started(subset, accuracy)

    # [] repeat:
    for _ in range(attribute_count):
        # [try if forward] try adding each of the others
        # [try if backward] try removing each one
        candidates = attributes - set(subset) if is_forward else set(subset)
        trials = []
        for j in sorted(candidates):
            trial_subset = toggle_attribute(subset, j)
            trial = Tried(trial_subset, compute_accuracy(trial_subset), j)
            trials.append(trial)
            yield trial

        # [keep if forward] keep the best, if it is better
        # [keep if backward] keep the best, if it is no worse
        best = max(trials, key=lambda trial: trial.accuracy)
        is_tie = best.accuracy == accuracy
        if best.accuracy < accuracy or (is_forward and is_tie):
            break
        subset, accuracy = best.subset, best.accuracy
        yield Kept(subset, accuracy, best.j)

    # [finished] return the subset
    yield Finished(subset, accuracy)


def select_by_rank(
    examples: Examples,
    compute_merits: Callable[[Examples], Floats],
    compute_accuracy: AccuracyFunction,
    subset_size: int | None,
) -> Iterator[SelectionStep]:
    """A filter keeps `subset_size` attributes.

    If it is None, RankSearch tries every size.
    """
    # [start] begin with no attribute
    yield Started((), compute_accuracy(()))

    # [rank] score each attribute alone
    merits = compute_merits(examples)
    for j, merit in enumerate(merits.tolist()):
        yield AttributeScored(j, merit)

    ranking = np.argsort(-merits.round(SCORE_DECIMALS), kind="stable").tolist()
    sizes = list(range(1, len(ranking) + 1))
    if subset_size is not None:
        sizes = [min(subset_size, len(ranking))]
    trials = []
    for size in sizes:
        # [try if filter] take the top few
        # [try if rank-search] try the top 1, the top 2, …
        subset = tuple(sorted(ranking[:size]))
        trial = Tried(subset, compute_accuracy(subset), ranking[size - 1])
        trials.append(trial)
        yield trial

    # [finished if filter] return the subset
    # [finished if rank-search] return the best of those
    best = max(trials, key=lambda trial: trial.accuracy)
    yield Finished(best.subset, best.accuracy)


def create_accuracy_function(examples: Examples) -> AccuracyFunction:
    """Leave-one-out accuracy: each example is classified by the others."""
    y = examples.y.astype(int)
    k = min(NEIGHBOR_COUNT, len(y) - 1)
    squared_differences = compute_squared_differences(examples)
    attributes = np.arange(len(squared_differences))

    def compute_accuracy(subset: Subset) -> float:
        if not subset:  # predict the majority class
            return float(np.bincount(y).max() / len(y))
        is_selected = np.isin(attributes, subset)
        distances = np.tensordot(is_selected, squared_differences, 1)
        # An example must not be its own neighbour.
        np.fill_diagonal(distances, 2 * distances.max() + 1)
        neighbor_classes = y[select_nearest(distances, k)]
        votes = np.eye(examples.class_count)[neighbor_classes].sum(axis=1)
        return float((votes.argmax(axis=1) == y).mean())

    return compute_accuracy


def toggle_attribute(subset: Subset, j: int) -> Subset:
    """`subset` with `j` added if it is absent, and removed if it is present."""
    return tuple(sorted(set(subset) ^ {j}))


def compute_squared_differences(examples: Examples) -> Floats:
    """Each attribute's term in the squared distance between two examples.

    The shape is (attribute count, example count, example count).
    """
    x = np.where(
        examples.is_numeric, standardize_columns(examples.x), examples.x
    )
    terms = []
    for column, is_numeric in zip(x.T, examples.is_numeric, strict=True):
        differences = np.subtract.outer(column, column)
        if is_numeric:
            terms.append(differences**2)
        else:  # two one-hot codes differ in two positions
            terms.append(np.where(differences != 0, 2.0, 0.0))
    return np.array(terms)


def compute_split_merits(examples: Examples) -> Floats:
    """The information gain or gain ratio of each attribute's best split."""
    rows = np.arange(len(examples.y))
    scores = score_attributes(
        examples, rows, 1, examples.compute_impurity(rows)
    )
    return np.maximum(scores.merit, 0)


def compute_class_correlations(examples: Examples) -> Floats:
    """Each attribute's highest |r| with the indicator of a class.

    A categorical attribute is represented by an indicator for each category.
    """
    rows = np.arange(len(examples.y))
    class_indicators = standardize_columns(examples.compute_tallies(rows).T)
    merits = []
    for values, is_numeric in zip(
        examples.x.T, examples.is_numeric, strict=True
    ):
        columns = values[:, None]
        if not is_numeric:
            categories = np.unique(values)[:MAX_CORRELATED_CATEGORIES]
            columns = (columns == categories).astype(float)
        products = standardize_columns(columns).T @ class_indicators
        merits.append(np.abs(products).max() / len(rows))
    return np.array(merits)


def standardize_columns(x: Floats) -> Floats:
    mean, std = compute_mean_and_std(x)
    return (x - mean) / std
