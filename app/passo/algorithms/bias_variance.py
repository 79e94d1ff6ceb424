"""The bias-variance decomposition, after Bishop, Pattern
Recognition and Machine Learning, section 3.2.

f       the true function; an example is y = f(x) + noise
sigma   σ, the standard deviation of the noise
grid    the values of x at which the fits are evaluated
s       the index of a sample
d       a degree of the polynomial, in the sweep
fits    a row for each sample: its fit h, on the grid
h_mean  h̄, the average of the fits

On a new example, a fit's expected squared error is
(h̄ − f)² + mean (h − h̄)² + σ².
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from passo.algorithms.arrays import Floats, copy_read_only
from passo.algorithms.polynomials import compute_mean_square, fit_polynomial
from passo.algorithms.steps import Step


class FitsStep(Step):
    degree: int
    fits: Floats  # of the samples so far


class Started(FitsStep, tag="start"): ...


class SampleStep(FitsStep):
    y: Floats  # of the current sample


class Drawn(SampleStep, tag="draw"): ...


class Fitted(SampleStep, tag="fit"): ...


class AverageStep(FitsStep):
    """A step after the last sample."""


class Averaged(AverageStep, tag="mean"): ...


class BiasStep(AverageStep):
    bias2: float  # averaged over the grid, as the variance is


class BiasComputed(BiasStep, tag="bias"): ...


class VarianceStep(BiasStep):
    variance: float


class VarianceComputed(VarianceStep, tag="variance"): ...


class ErrorStep(VarianceStep):
    error: float


class Summed(ErrorStep, tag="sum"): ...


class DegreeTried(ErrorStep, tag="degree"): ...


class DegreeChosen(ErrorStep, tag="choose"): ...


def decompose_error(
    f: Callable[[Floats], Floats],
    x: Floats,
    grid: Floats,
    sigma: float,
    sample_count: int,
    degree: int,
    sweep_degrees: Sequence[int],
    rng: np.random.Generator,
) -> Iterator[FitsStep]:
    fits = np.empty((sample_count, len(grid)))
    samples = []

    # [start] choose the true curve f
    truth = f(grid)
    yield Started(degree, fits[:0])

    # [] for each sample:
    for s in range(sample_count):
        # [draw] y ← f(x) + fresh noise
        y = copy_read_only(f(x) + sigma * rng.normal(size=len(x)))
        samples.append(y)
        yield Drawn(degree, fits[:s], y)

        # [fit] h ← the best polynomial for y
        h = fit_polynomial(x, y, degree)
        fits[s] = h(grid)
        yield Fitted(degree, fits[: s + 1], y)

    # [mean] h̄ ← the average of the fits
    h_mean = fits.mean(axis=0)
    yield Averaged(degree, fits)

    # [bias] bias² ← (h̄ − f)²
    bias2 = compute_mean_square(h_mean - truth)
    yield BiasComputed(degree, fits, bias2)

    # [variance] variance ← mean of (h − h̄)²
    variance = compute_mean_square(fits - h_mean)
    yield VarianceComputed(degree, fits, bias2, variance)

    # [sum] error ← bias² + variance + σ²
    error = bias2 + variance + sigma**2
    yield Summed(degree, fits, bias2, variance, error)

    # [degree if sweep] repeat for every degree
    trials = []
    for d in sweep_degrees:
        new_fits = fit_polynomial(x, np.array(samples), d)(grid)
        h_mean = new_fits.mean(axis=0)
        bias2 = compute_mean_square(h_mean - truth)
        variance = compute_mean_square(new_fits - h_mean)
        error = bias2 + variance + sigma**2
        trials.append(DegreeTried(d, new_fits, bias2, variance, error))
        yield trials[-1]

    # [choose if sweep] choose the lowest error
    if trials:
        best = min(
            trials, key=lambda trial: round(trial.bias2 + trial.variance, 12)
        )
        yield DegreeChosen(
            best.degree, best.fits, best.bias2, best.variance, best.error
        )
