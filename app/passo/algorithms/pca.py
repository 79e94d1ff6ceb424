"""Principal component analysis in the plane, after Bishop,
Pattern Recognition and Machine Learning, 12.1.

x       the n points, one to a row; X in the pseudocode
S       the covariance matrix of the centred points, XᵀX / (n − 1)
u       a unit vector, at an angle in degrees from the first axis
uᵀSu    the variance of the points along u
u₁, u₂  the eigenvectors of S, which maximise and minimise that
        variance; u1 is u₁
z       each point's coordinate along u₁
x_hat   x̂, the points reconstructed from z
"""

import math
from collections.abc import Iterator

import numpy as np

from passo.algorithms.arrays import Floats, compute_mean_and_std
from passo.algorithms.precision import compute_mean
from passo.algorithms.steps import Step

ANGLE_INCREMENT = 15  # degrees


class PcaStep(Step):
    x: Floats  # the points after this step


class Started(PcaStep, tag="start"): ...


class Centered(PcaStep, tag="centre"): ...


class Scaled(PcaStep, tag="scale"): ...


class CovarianceComputed(PcaStep, tag="covariance"):
    S: Floats


class AxisStep(PcaStep):
    """A step about the axis at `angle`, along which the points have this `variance`."""

    angle: float
    variance: float


class AxisTurned(AxisStep, tag="turn"): ...


class FirstComponentFound(AxisStep, tag="first"): ...


class SecondComponentFound(AxisStep, tag="second"): ...


class Projected(AxisStep, tag="project"): ...


class Reconstructed(AxisStep, tag="reconstruct"): ...


def pca(x: Floats, standardize: bool) -> Iterator[PcaStep]:
    # [start] take the points
    yield Started(x)
    deviations = compute_deviations(x) if standardize else np.ones(2)

    # [centre] subtract their mean
    mean = compute_mean(x)
    x = x - mean
    yield Centered(x)

    # [scale if standardised] divide by each deviation
    if standardize:
        x = x / deviations
        yield Scaled(x)

    # [covariance] S ← XᵀX / (n − 1)
    S = x.T @ x / (len(x) - 1)
    yield CovarianceComputed(x, S)

    # [turn] turn u; measure its variance uᵀSu
    for angle in range(0, 180, ANGLE_INCREMENT):
        u = compute_unit_vector(angle)
        yield AxisTurned(x, angle, float(u @ S @ u))

    # [first] u₁ ← the eigenvector of most variance
    (min_variance, max_variance), eigenvectors = np.linalg.eigh(S)
    first_angle = compute_angle(eigenvectors[:, 1])
    yield FirstComponentFound(x, first_angle, float(max_variance))

    # [second] u₂ ← the one at right angles to it
    second_angle = first_angle + 90
    yield SecondComponentFound(x, second_angle, max(float(min_variance), 0))

    # [project] z ← x·u₁, one number for each point
    u1 = compute_unit_vector(first_angle)
    z = x @ u1
    projections = np.outer(z, u1)
    yield Projected(projections, first_angle, float(max_variance))

    # [reconstruct] x̂ ← mean + z u₁
    x_hat = mean + projections * deviations
    yield Reconstructed(x_hat, first_angle, float(max_variance))


def compute_unit_vector(angle: float) -> Floats:
    """The unit vector at `angle` degrees, exact at multiples of 90."""
    vector = np.array(
        [math.cos(math.radians(angle)), math.sin(math.radians(angle))]
    )
    return vector.round() + 0.0 if angle % 90 == 0 else vector


def compute_angle(vector: Floats) -> float:
    """The angle of the line along `vector`, in degrees from 0 to 180."""
    return round(math.degrees(math.atan2(vector[1], vector[0])), 12) % 180


def compute_deviations(x: Floats) -> Floats:
    """Each column's sample standard deviation, with the divisor n − 1."""
    _mean, std = compute_mean_and_std(x)
    return np.asarray(std * math.sqrt(len(x) / (len(x) - 1)))
