"""Permutation importance (Breiman, 2001), partial dependence
(Friedman, 2001) and ICE curves (Goldstein and others, 2015).
They only query the model, so they suit any model.

f    the model: from rows to probabilities
x    the test rows, shape (row count, attribute count)
y    their classes, each 0 or 1
p    the model's predictions
e    the error rate; e0 is e₀, the error with no shuffle
i    the index of a row
j    the index of an attribute
k    the index of a value that attribute j is given
ice  the ICE curves: ice[i, k] is f of row i with value k
"""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.arrays import Floats, Ints, copy_read_only
from passo.algorithms.black_boxes import Model
from passo.algorithms.precision import sum_terms
from passo.algorithms.steps import Step

MAX_VALUE_COUNT = 9  # for a numeric attribute
DETAILED_CURVE_COUNT = 5  # the curves that are recorded one at a time


class ImportanceStarted(Step, tag="start"):
    pass


class BaselineMeasured(Step, tag="baseline"):
    p: Floats
    error: float


class AttributeStep(Step):
    j: int


class Shuffled(AttributeStep, tag="shuffle"):
    repeat: int  # from 1
    order: Ints  # row i takes attribute j from row order[i]
    p: Floats
    error: float


class ImportanceComputed(AttributeStep, tag="importance"):
    errors: list[float]  # one for each shuffle
    importance: float


class Ranked(Step, tag="finished"):
    importances: Floats
    ranking: Ints  # attribute indices, the most important first


class ValuesChosen(Step, tag="start"):
    values: Floats


class CurveStep(Step):
    i: int


class RowProbed(CurveStep, tag="probe"):
    p: Floats  # a prediction for each value


class Probed(CurveStep, tag="probe"):
    """One prediction of a `RowProbed`, as it is recorded."""

    k: int
    prediction: float


class CurveJoined(CurveStep, tag="curve"):
    curve: Floats


class Averaged(Step, tag="average"):
    k: int
    mean: float


class DependenceComputed(Step, tag="finished"):
    values: Floats
    ice: Floats
    dependence: list[float]  # the mean prediction at each of `values`


def permutation_importance(
    f: Model,
    all_x: Floats,
    all_y: Floats,
    test_indices: Ints,
    repeats: int,
    rng: np.random.Generator,
) -> Iterator[Step]:
    # [start] take rows that the model never saw
    x, y = all_x[test_indices], all_y[test_indices]
    row_count, attribute_count = x.shape
    yield ImportanceStarted()

    # [baseline] e₀ ← the model's error on them
    p = f(x)
    e0 = compute_error(p, y)
    yield BaselineMeasured(p, e0)

    importances = np.zeros(attribute_count)
    # [] for each attribute:
    for j in range(attribute_count):
        # [shuffle] shuffle its column; measure the error
        errors = []
        for repeat in range(1, repeats + 1):
            order = rng.permutation(row_count)
            shuffled = x.copy()
            shuffled[:, j] = x[order, j]
            p = f(shuffled)
            e = compute_error(p, y)
            errors.append(e)
            yield Shuffled(j, repeat, order, p, e)

        # [importance] importance ← mean error − e₀
        importance = sum_terms(np.array([np.mean(errors), -e0]))
        importances[j] = importance
        yield ImportanceComputed(j, errors, importance)

    # [finished] rank the attributes
    ranking = np.argsort(-importances, kind="stable")
    yield Ranked(importances, ranking)


def compute_error(p: Floats, y: Floats) -> float:
    """The fraction of rows misclassified at a threshold of 0.5."""
    return float(np.mean((p > 0.5) != y))


def partial_dependence(
    f: Model, x: Floats, j: int, column: Floats, is_categorical: bool
) -> Iterator[Step]:
    """`column` holds attribute j of every row, training rows included."""
    # [start] choose values for the attribute
    values = choose_values(column, is_categorical)
    yield ValuesChosen(values)

    ice = np.zeros((len(x), len(values)))
    # [] for each row:
    for i in range(len(x)):
        # [probe] give it each value; ask the model
        p = f(substitute_values(x[i : i + 1], j, values))
        yield RowProbed(i, p)

        # [curve] join the answers: its ICE curve
        ice[i] = p
        yield CurveJoined(i, p)

    # [average] at each value, average the curves
    dependence = []
    for k in range(len(values)):
        dependence.append(float(ice[:, k].mean()))
        yield Averaged(k, dependence[k])

    # [finished] return the partial dependence
    yield DependenceComputed(values, copy_read_only(ice), dependence)


def choose_values(column: Floats, is_categorical: bool) -> Floats:
    """The distinct values of `column`, or evenly spaced ones if it has too many numbers."""
    distinct = np.unique(column)
    if is_categorical or len(distinct) <= MAX_VALUE_COUNT:
        return distinct
    return np.linspace(distinct[0], distinct[-1], MAX_VALUE_COUNT)


def substitute_values(x: Floats, j: int, values: Floats) -> Floats:
    """For each row of `x` in turn, one copy for each of `values` as attribute `j`."""
    rows = x[:, None].repeat(len(values), axis=1)
    rows[:, :, j] = values
    return rows.reshape(-1, x.shape[1])


def record_partial_dependence(
    f: Model, x: Floats, j: int, column: Floats, is_categorical: bool
) -> Iterator[Step]:
    """The steps of `partial_dependence`, with only the first row's
    probes, the first few curves and the last curve.

    For speed, one call of `f` evaluates all the queries, and its responses
    are replayed row by row.
    """
    values = choose_values(column, is_categorical)
    predictions = copy_read_only(f(substitute_values(x, j, values)))
    responses = iter(predictions.reshape(len(x), len(values)))
    for step in partial_dependence(
        lambda rows: next(responses), x, j, column, is_categorical
    ):
        if isinstance(step, RowProbed):
            if step.i == 0:
                for k, prediction in enumerate(step.p.tolist()):
                    yield Probed(step.i, k, prediction)
        elif isinstance(step, CurveJoined):
            if step.i < DETAILED_CURVE_COUNT or step.i == len(x) - 1:
                yield step
        else:
            yield step
