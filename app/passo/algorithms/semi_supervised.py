"""Self-training (Yarowsky, 1995) and label propagation
(Zhu and Ghahramani, 2002).

x      the points, one to a row
Y      a row for each point: its one-hot class if it is
       labelled, and otherwise all 0
F      each point's belief in each class
W      the weights of the logistic regression
k      the number of nearest neighbours that a point is joined to
graph  the edges (point, neighbour), in both directions
t      the number of the round or iteration
"""

from collections.abc import Iterable, Iterator

import numpy as np

from passo.algorithms.arrays import Floats, Ints, should_record_iteration
from passo.algorithms.knn import find_neighbors
from passo.algorithms.logistic_regression import (
    add_bias_column,
    fit_logistic_regression,
    predict_probabilities,
)
from passo.algorithms.steps import Step

DETAILED_ITERATION_COUNT = 16
TOLERANCE = 1e-5  # for the change in a belief
MAX_BELIEF_ERROR = 0.01
PENALTY = 0.1  # the L2 regularisation of the logistic regression
NO_CLASS = -1


class SemiSupervisedStep(Step):
    t: int
    Y: Floats
    F: Floats


class Started(SemiSupervisedStep, tag="start"): ...


class ClassifierStep(SemiSupervisedStep):
    W: Floats


class Trained(ClassifierStep, tag="train"): ...


class Adopted(ClassifierStep, tag="adopt"):
    adopted_indices: Ints


class Finished(ClassifierStep, tag="finished"): ...


class Linked(SemiSupervisedStep, tag="link"):
    graph: Ints


class Propagated(SemiSupervisedStep, tag="spread"):
    previous_F: Floats


class Converged(SemiSupervisedStep, tag="converged"): ...


class LimitReached(SemiSupervisedStep, tag="limit"): ...


def self_train(
    x: Floats, Y: Floats, confidence: float
) -> Iterator[SemiSupervisedStep]:
    # [start] begin with the few labels
    yield Started(0, Y, F=Y)

    # [] repeat:
    for t in range(1, len(x) + 1):
        # [train] train on the labelled points
        is_labeled = Y.any(axis=1)
        W = fit_logistic_regression(x[is_labeled], Y[is_labeled], PENALTY)
        F = predict_probabilities(add_bias_column(x), W)
        yield Trained(t, Y, F, W)

        # [finished] if it is sure of no other: stop
        is_confident = F.max(axis=1) >= confidence
        indices = np.flatnonzero(is_confident & ~is_labeled)
        if len(indices) == 0:
            yield Finished(t, Y, F, W)
            return

        # [adopt] label those that it is sure of
        pseudo_labels = F[indices].argmax(axis=1)
        Y = Y.copy()
        Y[indices, pseudo_labels] = 1
        yield Adopted(t, Y, F, W, indices)


def propagate_labels(
    x: Floats, Y: Floats, k: int, max_iterations: int
) -> Iterator[SemiSupervisedStep]:
    # [start] begin with the few labels
    F = Y
    is_labeled = Y.any(axis=1, keepdims=True)
    yield Started(0, Y, F)

    # [link] join each point to its k nearest
    graph = build_graph(x, k)
    points, neighbors = graph.T.copy()
    degrees = np.bincount(points)[:, None]
    yield Linked(0, Y, F, graph)

    # [] repeat:
    for t in range(1, max_iterations + 1):
        # [spread] F ← the mean of the neighbours' F
        previous_F = F
        F = sum_over_neighbors(F, points, neighbors) / degrees
        # [spread] but keep the given labels
        F = np.where(is_labeled, Y, F)

        # [converged] if nothing changes: stop
        change = np.abs(F - previous_F).max()
        if change < TOLERANCE and compute_error_bound(F) < MAX_BELIEF_ERROR:
            yield Converged(t, Y, F)
            return

        yield Propagated(t, Y, F, previous_F)

    yield LimitReached(max_iterations, Y, F)


def sum_over_neighbors(F: Floats, points: Ints, neighbors: Ints) -> Floats:
    """For each point, the sum of its neighbours' rows of F."""
    sums = np.empty(F.shape)
    for c in range(F.shape[1]):
        sums[:, c] = np.bincount(points, F[:, c].take(neighbors))
    return sums


def compute_error_bound(F: Floats) -> float:
    """The largest rise left: each nonzero row of F tends to sum 1."""
    totals = F.sum(axis=1)
    return float(1 - totals[totals > 0].min(initial=1))


def build_graph(x: Floats, k: int) -> Ints:
    """The sorted edges between each point and its `k` nearest others, of shape (edge count, 2)."""
    n = len(x)
    nearest, _distances = find_neighbors(x, x, k + 1)  # with the point itself
    points = np.arange(n).repeat(nearest.shape[1])
    neighbors = nearest.ravel()
    # The code of the edge (i, j) is i·n + j. Sorting and comparing is several times faster than np.unique.
    codes = np.concatenate([points * n + neighbors, neighbors * n + points])
    codes.sort()
    is_first = np.append(True, np.diff(codes) > 0)
    is_self_loop = codes % (n + 1) == 0
    return np.column_stack(np.divmod(codes[is_first & ~is_self_loop], n))


def predict_labels(F: Floats) -> Ints:
    """Each point's class of highest belief, or `NO_CLASS` if all its beliefs are 0."""
    return np.where(F.any(axis=1), F.argmax(axis=1), NO_CLASS)


def subsample_iterations(
    steps: Iterable[SemiSupervisedStep],
) -> Iterator[SemiSupervisedStep]:
    """Omits most of the propagations after the first `DETAILED_ITERATION_COUNT`."""
    for step in steps:
        if not isinstance(step, Propagated) or should_record_iteration(
            step.t, DETAILED_ITERATION_COUNT
        ):
            yield step
