"""AdaBoost (Freund and Schapire, 1997), and gradient boosting for
squared error (Friedman, 2001).

x        the n examples, one to a row
y        −1 or +1 for AdaBoost; any number for gradient boosting
t        the round, from 1
w        the examples' weights, which sum to 1
h        the output of a weak learner, a shallow tree, on each example
epsilon  ε, the total weight of the examples that h misclassifies
alpha    α, the weight of h in the ensemble
F        the ensemble's output on each example
r        the residuals, y − F
eta      η, the learning rate
"""

import math
from collections.abc import Iterator

import numpy as np

from passo.algorithms.arrays import Floats, copy_read_only
from passo.algorithms.decision_tree.growing import (
    GrowthLimits,
    Node,
    fit_tree,
    predict_with_tree,
)
from passo.algorithms.decision_tree.impurity import Examples
from passo.algorithms.steps import Step

ERROR_TOLERANCE = 1e-12  # an ε this close to ½ counts as ½


class BoostingStep(Step):
    t: int
    F: Floats


class AdaBoostStep(BoostingStep):
    w: Floats


class WeightsInitialized(AdaBoostStep, tag="start"):
    pass


class LearnerStep(AdaBoostStep):
    """A step that has the weak learner of round `t`."""

    tree: Node
    h: Floats
    epsilon: float


class LearnerFitted(LearnerStep, tag="learn"):
    pass


class LearnerRejected(LearnerStep, tag="useless"):
    pass


class PerfectLearnerFound(LearnerStep, tag="perfect"):
    pass


class WeightedLearnerStep(LearnerStep):
    alpha: float


class AlphaComputed(WeightedLearnerStep, tag="weigh"):
    pass


class LearnerAdded(WeightedLearnerStep, tag="add"):
    pass


class ExamplesReweighted(WeightedLearnerStep, tag="reweight"):
    pass


class AdaBoostFinished(WeightedLearnerStep, tag="finished"):
    predictions: Floats  # −1 or +1 for each example


class MeanPredicted(BoostingStep, tag="start"):
    pass


class ResidualsComputed(BoostingStep, tag="residuals"):
    pass


class CorrectionStep(BoostingStep):
    """A step that has the tree fitted to the residuals of round `t`."""

    tree: Node
    h: Floats


class CorrectionFitted(CorrectionStep, tag="learn"):
    pass


class CorrectionAdded(CorrectionStep, tag="add"):
    pass


class GradientBoostingFinished(BoostingStep, tag="finished"):
    pass


def adaboost(
    x: Floats, y: Floats, round_count: int, max_depth: int
) -> Iterator[AdaBoostStep]:
    # [start] every weight w ← 1/n
    n = len(y)
    w = np.full(n, 1 / n)
    F: Floats = np.zeros(n)
    yield WeightsInitialized(0, F, w)

    # [] for each round:
    for t in range(1, round_count + 1):
        # [learn] h ← the best small tree for w
        tree = fit_weighted_classifier(x, y, w, max_depth)
        h = 2 * predict_with_tree(tree, x) - 1
        epsilon = float(w[h != y].sum())
        yield LearnerFitted(t, F, w, tree, h, epsilon)

        # [useless] if its error ε is ½: stop
        if epsilon >= 0.5 - ERROR_TOLERANCE:
            yield LearnerRejected(t, F, w, tree, h, epsilon)
            return

        # [perfect] if ε is 0: return h alone
        if epsilon == 0:
            F = h
            yield PerfectLearnerFound(t, F, w, tree, h, epsilon)
            return

        # [weigh] α ← ½ ln((1 − ε) / ε)
        alpha = math.log((1 - epsilon) / epsilon) / 2
        yield AlphaComputed(t, F, w, tree, h, epsilon, alpha)

        # [add] F ← F + α h
        F = copy_read_only(F + alpha * h)
        yield LearnerAdded(t, F, w, tree, h, epsilon, alpha)

        # [reweight] w ← w exp(−α y h); normalise
        w = w * np.exp(-alpha * y * h)
        w = copy_read_only(w / w.sum())
        yield ExamplesReweighted(t, F, w, tree, h, epsilon, alpha)

    # [finished] answer by the sign of F
    predictions = np.where(F > 0, 1.0, -1.0)
    yield AdaBoostFinished(t, F, w, tree, h, epsilon, alpha, predictions)


def gradient_boost(
    x: Floats, y: Floats, round_count: int, max_depth: int, eta: float
) -> Iterator[BoostingStep]:
    # [start] F ← the mean of y
    F = np.full(len(y), y.mean())
    yield MeanPredicted(0, F)

    # [] for each round:
    for t in range(1, round_count + 1):
        # [residuals] r ← y − F
        r = y - F
        yield ResidualsComputed(t, F)

        # [learn] h ← the best small tree for r
        tree = fit_regression_tree(x, r, max_depth)
        h = predict_with_tree(tree, x)
        yield CorrectionFitted(t, F, tree, h)

        # [add] F ← F + η h
        F = copy_read_only(F + eta * h)
        yield CorrectionAdded(t, F, tree, h)

    # [finished] return F
    yield GradientBoostingFinished(round_count, F)


def fit_weighted_classifier(
    x: Floats, y: Floats, w: Floats, max_depth: int
) -> Node:
    """A Gini tree that predicts class 0 for y = −1, and class 1 for y = +1."""
    n, is_numeric = len(y), np.ones(x.shape[1], dtype=bool)
    examples = Examples(x, (y + 1) / 2, is_numeric, 2, "gini", n * w)
    return fit_tree(examples, np.arange(n), GrowthLimits(max_depth))


def fit_regression_tree(x: Floats, y: Floats, max_depth: int) -> Node:
    is_numeric = np.ones(x.shape[1], dtype=bool)
    examples = Examples(x, y, is_numeric, 0, "variance")
    return fit_tree(examples, np.arange(len(y)), GrowthLimits(max_depth))
