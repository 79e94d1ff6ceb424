"""Naive Bayes, after Mitchell, Machine Learning, section 6.9.

c       the index of a class
j, x    the index of a feature, and its value in the query
log_p   the logarithm of the likelihood P(x | c)
scores  P(c) Π P(x | c) for each class, stored as logarithms so
        that a long product cannot underflow
alpha   Laplace's α, which is added to the count of every category
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from passo.algorithms.arrays import Floats, copy_read_only, softmax
from passo.algorithms.precision import RESOLUTION, compute_mean
from passo.algorithms.steps import Step

VARIANCE_SMOOTHING = 1e-9  # as a fraction of the feature's variance


class CategoricalFeature(NamedTuple):
    x: float  # the index of the query's category
    class_values: Sequence[Floats]  # the examples' values, by class
    category_count: int
    alpha: float


class NumericFeature(NamedTuple):
    x: float
    class_values: Sequence[Floats]  # the examples' values, by class
    variance: float  # over all classes


class GivenFeature(NamedTuple):
    likelihoods: Sequence[float]  # P(x | c), by class


Feature = CategoricalFeature | NumericFeature | GivenFeature


class Scores(NamedTuple):
    """Each array is indexed by class, and is never modified."""

    logs: Floats
    # The same, after the features that every class has had, and without their
    # highest likelihoods: a huge common term would absorb the differences.
    relative_logs: Floats
    pending_logs: Floats  # the terms of the feature in progress

    @property
    def is_impossible(self) -> bool:
        """Whether every class has a score of 0."""
        return bool(self.logs.max() == -np.inf)


class BayesStep(Step):
    scores: Scores  # after this step


class PriorsAssigned(BayesStep, tag="prior"): ...


class LikelihoodStep(BayesStep):
    j: int
    c: int
    log_p: float


class FrequencyApplied(LikelihoodStep, tag="count"):
    numerator: float
    denominator: float


class DensityApplied(LikelihoodStep, tag="bell"):
    mean: float
    variance: float


class GivenLikelihoodApplied(LikelihoodStep, tag="given"): ...


class Normalized(BayesStep, tag="normalise"):
    posterior: Floats


def naive_bayes(
    priors: Floats, features: Sequence[Feature]
) -> Iterator[BayesStep]:
    # [prior] score(c) ← P(c), for each class
    logs = copy_read_only(np.array([compute_log(prior) for prior in priors]))
    scores = Scores(logs, logs, np.zeros(len(priors)))
    yield PriorsAssigned(scores)

    # [] for each clue x, and each class c:
    for j, feature in enumerate(features):
        for c in range(len(priors)):
            # [count if counts] multiply by x's share in class c
            if isinstance(feature, CategoricalFeature):
                count, total = count_with_smoothing(feature, c)
                log_p = compute_log(count / total)
                scores = multiply_score(scores, c, log_p)
                yield FrequencyApplied(scores, j, c, log_p, count, total)

            # [bell if bells] multiply by c's bell curve at x
            elif isinstance(feature, NumericFeature):
                mean, variance = fit_gaussian(feature, c)
                log_p = float(compute_log_density(feature.x, mean, variance))
                scores = multiply_score(scores, c, log_p)
                yield DensityApplied(scores, j, c, log_p, mean, variance)

            # [given if given] multiply by P(x | c)
            else:
                log_p = compute_log(feature.likelihoods[c])
                scores = multiply_score(scores, c, log_p)
                yield GivenLikelihoodApplied(scores, j, c, log_p)

    # [normalise] divide each score by their sum
    posterior = normalize_scores(scores)
    yield Normalized(scores, posterior)


def count_with_smoothing(
    feature: CategoricalFeature, c: int
) -> tuple[float, float]:
    """The numerator and the denominator of P(x | c)."""
    values, alpha = feature.class_values[c], feature.alpha
    count = float((values == feature.x).sum())
    return count + alpha, len(values) + alpha * feature.category_count


def fit_gaussian(feature: NumericFeature, c: int) -> tuple[float, float]:
    """The mean and the variance in class `c`. The variance is never 0."""
    values = feature.class_values[c]
    mean = float(compute_mean(values))
    variance = float(np.mean((values - mean) ** 2))
    is_constant = math.sqrt(feature.variance) <= RESOLUTION * abs(mean)
    scale = 1 if is_constant else feature.variance
    return mean, variance + VARIANCE_SMOOTHING * scale


def compute_log_density(
    x: Floats | float, mean: float, variance: float
) -> Floats:
    """The logarithm of the normal density at `x`."""
    squared_z = (np.asarray(x) - mean) ** 2 / variance
    return np.asarray(-(squared_z + np.log(2 * np.pi * variance)) / 2)


def multiply_score(scores: Scores, c: int, log_p: float) -> Scores:
    """`scores` with that of class `c` multiplied by exp(`log_p`).

    For each feature, the classes must come in ascending order.
    """
    logs, pending_logs = scores.logs.copy(), scores.pending_logs.copy()
    logs[c] += log_p
    pending_logs[c] = log_p
    if c < len(logs) - 1:
        return Scores(logs, scores.relative_logs, pending_logs)
    if pending_logs.max() > -np.inf:
        pending_logs -= pending_logs.max()
    relative_logs = scores.relative_logs + pending_logs
    return Scores(logs, relative_logs, np.zeros(len(logs)))


def normalize_scores(scores: Scores) -> Floats:
    """Each score divided by their sum, or NaN if they are all 0."""
    if scores.is_impossible:
        return np.full(len(scores.logs), np.nan)
    return softmax(scores.relative_logs + scores.pending_logs)


def compute_log(p: float) -> float:
    """The natural logarithm, and −∞ for 0."""
    return math.log(p) if p > 0 else -math.inf
