"""The ROC curve (Fawcett, An introduction to ROC analysis, 2006).

y       each example's class: 1 if positive, 0 if negative
t       the threshold: a score ≥ t is predicted positive
TP, FP  the numbers of true and false positives
TN, FN  the numbers of true and false negatives
TPR     the true positive rate, or recall: TP / (TP + FN)
FPR     the false positive rate: FP / (FP + TN)
J       Youden's index: TPR − FPR
EER     the equal error rate, at which FPR = 1 − TPR
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from passo.algorithms.arrays import Floats, Ints, argmax_with_tolerance
from passo.algorithms.steps import Step

# With more distinct scores than this, a step passes several of them.
MAX_THRESHOLD_STEPS = 100


class ConfusionMatrix(NamedTuple):
    TP: int
    FP: int
    FN: int
    TN: int

    @property
    def positive_count(self) -> int:
        return self.TP + self.FN

    @property
    def negative_count(self) -> int:
        return self.FP + self.TN

    @property
    def TPR(self) -> float:
        return self.TP / self.positive_count

    @property
    def FPR(self) -> float:
        return self.FP / self.negative_count

    @property
    def accuracy(self) -> float:
        return (self.TP + self.TN) / (self.positive_count + self.negative_count)

    @property
    def precision(self) -> float:
        """NaN if no example is predicted positive."""
        return self.TP / (self.TP + self.FP) if self.TP + self.FP else np.nan

    @property
    def F1(self) -> float:
        return 2 * self.TP / (2 * self.TP + self.FP + self.FN)


class RocStep(Step):
    t: float
    matrix: ConfusionMatrix


class Started(RocStep, tag="start"): ...


class Lowered(RocStep, tag="lower"): ...


class AreaComputed(RocStep, tag="auc"):
    AUC: float


class YoudenFound(RocStep, tag="youden"):
    J: float


class EqualErrorFound(RocStep, tag="eer"):
    EER: float


class Reported(RocStep, tag="chosen"): ...


def roc(scores: Floats, y: Ints, chosen_threshold: float) -> Iterator[RocStep]:
    thresholds, FPR, TPR = compute_curve(scores, y)
    count_at = partial(count_outcomes, scores[y == 1], scores[y == 0])

    # [start] t ← above every score
    t = np.inf
    yield Started(t, count_at(t))

    # [] while some score is below t:
    for t in subsample_thresholds(thresholds):
        # [lower] lower t to it; plot (FPR, TPR)
        matrix = count_at(t)
        yield Lowered(t, matrix)

    # [auc] AUC ← the area under the curve
    AUC = float(np.trapezoid(TPR, FPR))
    yield AreaComputed(t, matrix, AUC)

    # [youden] find the largest TPR − FPR
    J = TPR - FPR
    best = argmax_with_tolerance(J)
    t = float(thresholds[best])
    yield YoudenFound(t, count_at(t), float(J[best]))

    # [eer] find where FPR = 1 − TPR
    EER = float(np.interp(1, FPR + TPR, FPR))
    closest = argmax_with_tolerance(-np.abs(FPR + TPR - 1))
    t = float(thresholds[closest])
    yield EqualErrorFound(t, count_at(t), EER)

    # [chosen] report on the chosen threshold
    matrix = count_at(chosen_threshold)
    yield Reported(chosen_threshold, matrix)


def count_outcomes(
    positive_scores: Floats, negative_scores: Floats, t: float
) -> ConfusionMatrix:
    TP = int(np.count_nonzero(positive_scores >= t))
    FP = int(np.count_nonzero(negative_scores >= t))
    FN = len(positive_scores) - TP
    TN = len(negative_scores) - FP
    return ConfusionMatrix(TP, FP, FN, TN)


def compute_curve(scores: Floats, y: Ints) -> tuple[Floats, Floats, Floats]:
    """The thresholds, from ∞ down through each distinct score, and the FPR and the TPR at each."""
    negated_scores, ranks = np.unique(-scores, return_inverse=True)
    thresholds = np.append(np.inf, 0 - negated_scores)  # 0 − x is never −0
    TP = np.bincount(ranks[y == 1] + 1, minlength=len(thresholds)).cumsum()
    FP = np.bincount(ranks[y == 0] + 1, minlength=len(thresholds)).cumsum()
    return thresholds, FP / FP[-1], TP / TP[-1]


def subsample_thresholds(thresholds: Floats) -> list[float]:
    """At most `MAX_THRESHOLD_STEPS` evenly spaced thresholds, from the first finite one to the last."""
    positions = np.linspace(1, len(thresholds) - 1, MAX_THRESHOLD_STEPS)
    return [
        float(thresholds[int(index)]) for index in np.unique(positions.round())
    ]
