"""Cross-validation (Hastie, Tibshirani and Friedman,
The Elements of Statistical Learning, 7.10).

order   the indices of the examples, possibly shuffled
y       each example's class
n       the number of examples
k       the number of folds
i       the index of a fold
fold    the indices to train on, and those held out
fit     trains a model, given indices and hyperparameters
model   predicts the class of the examples at some indices
E       error: the fraction of held-out examples misclassified
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np

from passo.algorithms.arrays import Ints
from passo.algorithms.steps import Step

Scheme = Literal["hold-out", "k-fold", "stratified", "time"]
Fold = tuple[Ints, Ints]
# The number of neighbours, and the power of the distance that divides a vote.
Hyperparameters = tuple[int, float]
Model = Callable[[Ints], Ints]
Fit = Callable[[Ints, Hyperparameters], Model]

HOLD_OUT_FRACTION = 0.3
ERROR_DECIMALS = 12  # mean errors that agree to this many decimals are tied


class ValidationStep(Step):
    hyperparameters: Hyperparameters


class Split(ValidationStep, tag="split"): ...


class ErrorStep(ValidationStep):
    errors: tuple[float, ...]  # of the folds scored so far


class FoldStep(ErrorStep):
    fold_index: int


class Trained(FoldStep, tag="train"): ...


class Scored(FoldStep, tag="score"):
    misclassified: Ints


class EstimateStep(ErrorStep):
    mean_error: float


class Averaged(EstimateStep, tag="mean"): ...


class Reserved(ValidationStep, tag="reserve"): ...


class Tried(EstimateStep, tag="try"): ...


class Chosen(EstimateStep, tag="choose"): ...


class FinalModelScored(EstimateStep, tag="test"):
    misclassified: Ints
    test_error: float


def split_folds(order: Ints, y: Ints, scheme: Scheme, k: int) -> list[Fold]:
    n = len(order)
    if scheme == "time":
        # [split if time] cut the timeline into folds
        size = n // (k + 1)
        starts = range(n - k * size, n, size)
        return [
            (order[:start], order[start : start + size]) for start in starts
        ]

    if scheme == "hold-out":
        # [split if hold-out] set 30% of the examples aside
        size = math.ceil(HOLD_OUT_FRACTION * n)
        parts = [order[n - size :]]

    elif scheme == "stratified":
        # [split if stratified] deal each class out to the folds
        by_class = order[y[order].argsort(kind="stable")]
        parts = [by_class[i::k] for i in range(k)]

    else:
        # [split if k-fold] cut the examples into folds
        parts = np.array_split(order, k)

    return [(np.setdiff1d(order, part), np.sort(part)) for part in parts]


def cross_validate(
    folds: Sequence[Fold], y: Ints, fit: Fit, hyperparameters: Hyperparameters
) -> Iterator[ValidationStep]:
    errors: tuple[float, ...] = ()
    yield Split(hyperparameters)

    # [] for each fold i:
    for i, (training, held_out) in enumerate(folds):
        # [train if hold-out|k-fold|stratified] train on all the rest
        # [train if time] train on all that came before
        model = fit(training, hyperparameters)
        yield Trained(hyperparameters, errors, i)

        # [score] Eᵢ ← the error on the fold
        misclassified = held_out[model(held_out) != y[held_out]]
        E = len(misclassified) / len(held_out)
        errors = (*errors, E)
        yield Scored(hyperparameters, errors, i, misclassified)

    # [mean] return the mean of the Eᵢ
    mean_error = float(np.mean(errors))
    yield Averaged(hyperparameters, errors, mean_error)


def reserve_test_set(order: Ints) -> tuple[Ints, Ints]:
    """The indices for the search, and those for the test."""
    # [reserve] lock the test examples away
    start = len(order) * 3 // 4
    return order[:start], np.sort(order[start:])


def tune_hyperparameters(
    folds: Sequence[Fold],
    final_split: Fold,  # from reserve_test_set
    y: Ints,
    fit: Fit,
    candidates: Sequence[Hyperparameters],
) -> Iterator[ValidationStep]:
    trials: list[Tried] = []
    yield Reserved(candidates[0])

    # [ if grid] for each setting on the grid:
    # [ if random] for each setting drawn at random:
    for hyperparameters in candidates:
        # [try] cross-validate it
        steps = cross_validate(folds, y, fit, hyperparameters)
        trials.append(_summarize_trial(steps))
        yield trials[-1]

    # [choose] choose the lowest mean error
    best = min(trials, key=_round_mean_error)
    yield Chosen(best.hyperparameters, best.errors, best.mean_error)

    # [test] retrain it, and test it once
    training, test = final_split
    model = fit(np.sort(training), best.hyperparameters)
    misclassified = test[model(test) != y[test]]
    E = len(misclassified) / len(test)
    yield FinalModelScored(
        best.hyperparameters, best.errors, best.mean_error, misclassified, E
    )


def _summarize_trial(steps: Iterator[ValidationStep]) -> Tried:
    """Runs a cross-validation to its end, and keeps only its result."""
    (result,) = (step for step in steps if isinstance(step, Averaged))
    return Tried(result.hyperparameters, result.errors, result.mean_error)


def _round_mean_error(trial: Tried) -> float:
    return round(trial.mean_error, ERROR_DECIMALS)
