"""Learning curves, after Russell and Norvig, Artificial
Intelligence: A Modern Approach, chapter 19.

m      the number of training examples in use
h      the polynomial fitted to those m examples
noise  the variance of the noise: the lowest possible error

An example is a row (x, y). Errors are mean squared errors.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from passo.algorithms.arrays import Floats, Ints
from passo.algorithms.polynomials import (
    Polynomial,
    compute_mean_square,
    fit_polynomial,
)
from passo.algorithms.precision import RESOLUTION
from passo.algorithms.steps import Step

Diagnosis = Literal["bias", "variance", "good"]
SIGNIFICANT_RATIO = 1.8  # an error this many times another is clearly larger


class CurveStep(Step):
    m: int


class Started(CurveStep, tag="start"): ...


class ExamplesAdded(CurveStep, tag="add"): ...


class ModelStep(CurveStep):
    h: Polynomial
    training_error: float


class Fitted(ModelStep, tag="fit"): ...


class EvaluatedStep(ModelStep):
    validation_error: float


class Validated(EvaluatedStep, tag="validate"): ...


class Diagnosed(EvaluatedStep, tag="diagnose"):
    diagnosis: Diagnosis


def learning_curve(
    examples: Floats,
    training_rows: Ints,
    validation_rows: Ints,
    degree: int,
    sizes: Sequence[int],
    noise: float,
) -> Iterator[CurveStep]:
    # [start] set the validation examples aside
    validation_x, validation_y = examples[validation_rows].T
    training_set = examples[training_rows]
    yield Started(0)

    # [] while training examples remain:
    for m in sizes:
        # [add] take a few more
        x, y = training_set[:m].T
        yield ExamplesAdded(m)

        # [fit] fit h; measure its error on them
        h = fit_polynomial(x, y, degree)
        training_error = compute_mean_square(h(x) - y)
        yield Fitted(m, h, training_error)

        # [validate] measure its error in validation
        validation_error = compute_mean_square(h(validation_x) - validation_y)
        yield Validated(m, h, training_error, validation_error)

    tolerance = compute_error_tolerance(validation_y)

    # [diagnose] compare the two with the noise
    diagnosis: Diagnosis = "good"
    if training_error > SIGNIFICANT_RATIO * noise + tolerance:
        diagnosis = "bias"
    elif validation_error > SIGNIFICANT_RATIO * training_error + tolerance:
        diagnosis = "variance"
    yield Diagnosed(m, h, training_error, validation_error, diagnosis)


def compute_error_tolerance(y: Floats) -> float:
    """A squared error so small that rounding `y` could explain it."""
    return float(1e-9 * y.var() + compute_mean_square(RESOLUTION * y))


def estimate_noise_variance(points: Floats) -> float:
    """Estimates it from each point's distance to the line through its two
    neighbours in x (Gasser and others, 1986)."""
    x, y = points[points[:, 0].argsort(kind="stable")].T
    width = x[2:] - x[:-2]
    a = np.divide(
        x[2:] - x[1:-1], width, out=np.full(len(width), 0.5), where=width > 0
    )
    residuals = a * (y[:-2] - y[1:-1]) + (1 - a) * (y[2:] - y[1:-1])
    return float(np.mean(residuals**2 / (a**2 + (1 - a) ** 2 + 1)))
