"""LIME (Ribeiro and others, 2016): a linear model that imitates
a black box near one example.

x   the example to explain
u   the samples: offsets from x, in standard deviations of the
    two attributes that vary; shape (sample count, 2)
f   the model: from offsets to probabilities
p   the model's prediction for each sample
pi  π, each sample's weight
X   u with a first column of ones, for the intercept
"""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.arrays import Floats, copy_read_only
from passo.algorithms.black_boxes import Model
from passo.algorithms.steps import Step

MIN_VARIANCE = 1e-18  # below it, the predictions count as constant


class LimeStarted(Step, tag="start"):
    pass


class SampleStep(Step):
    u: Floats


class PredictionStep(SampleStep):
    p: Floats


class WeightStep(PredictionStep):
    pi: Floats


class FitStep(WeightStep):
    coefficients: Floats  # the intercept, then the two slopes
    r_squared: float


class Sampled(SampleStep, tag="sample"):
    pass


class Predicted(PredictionStep, tag="predict"):
    pass


class Weighted(WeightStep, tag="weigh"):
    pass


class Fitted(FitStep, tag="fit"):
    pass


class Explained(FitStep, tag="finished"):
    slopes: Floats


def lime(
    f: Model, sample_count: int, width: float, rng: np.random.Generator
) -> Iterator[Step]:
    # [start] take the example x
    x = np.zeros(2)  # the origin of the offsets
    yield LimeStarted()

    # [sample] draw samples round x
    u = copy_read_only(rng.normal(loc=x, size=(sample_count, 2)))
    yield Sampled(u)

    # [predict] ask the model about each
    p = f(u)
    yield Predicted(u, p)

    # [weigh] π ← exp(−distance² / width²)
    pi = np.exp(-(u**2).sum(axis=1) / width**2)
    yield Weighted(u, p, pi)

    # [fit] fit a line by weighted least squares
    X = np.column_stack([np.ones(sample_count), u])
    root_pi = np.sqrt(pi / pi.max())
    coefficients = np.linalg.lstsq(X * root_pi[:, None], p * root_pi)[0]
    r_squared = compute_r_squared(p, X @ coefficients, root_pi**2)
    yield Fitted(u, p, pi, coefficients, r_squared)

    # [finished] its slopes are the explanation
    slopes = coefficients[1:]
    yield Explained(u, p, pi, coefficients, r_squared, slopes)


def compute_r_squared(p: Floats, fitted: Floats, weights: Floats) -> float:
    """The fraction of the weighted variance of `p` that `fitted` explains."""
    mean = np.average(p, weights=weights)
    variance = np.average((p - mean) ** 2, weights=weights)
    residual = np.average((p - fitted) ** 2, weights=weights)
    return float(1 - residual / variance) if variance > MIN_VARIANCE else 1
