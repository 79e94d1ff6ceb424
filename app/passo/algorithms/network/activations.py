"""Activation functions φ, each with its rule for the local gradient δ.

v      a unit's weighted sum
y      its output, φ(v)
e      −∂E/∂y, the error that is backpropagated to it
delta  δ = −∂E/∂v = e φ′(v), with φ′ written in terms of y where that is simpler
"""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from passo.algorithms.arrays import Floats, softmax

ActivationName = Literal[
    "sigmoid", "tanh", "relu", "leaky", "elu", "maxout", "linear", "softmax"
]
LEAKY_RELU_SLOPE = 0.01  # the slope of the leaky ReLU for v < 0
# An operation on a small array takes twice as long with a Python number as with these.
HALF, ONE = np.array(0.5), np.array(1.0)


class Activation(NamedTuple):
    """An activation function and its derivative. Both take arrays whose last axis runs over the units."""

    phi: Callable[[Floats], Floats]  # v -> y
    compute_delta: Callable[[Floats, Floats, Floats], Floats]  # (e, v, y) -> δ
    sums_per_unit: int = 1  # the number of weighted sums per unit: 2 for maxout


def sigmoid(v: Floats) -> Floats:
    """1 / (1 + e⁻ᵛ), in a form that cannot overflow."""
    return np.asarray(HALF + HALF * np.tanh(HALF * v))


def maxout(v: Floats) -> Floats:
    """The larger of each unit's two weighted sums, which are adjacent columns of `v`."""
    return np.maximum(v[..., ::2], v[..., 1::2])


def compute_maxout_delta(e: Floats, v: Floats, y: Floats) -> Floats:
    """φ′ is 1 for the larger of a unit's two sums, and 0 for the other. A tie goes to the first."""
    first_slope = (v[..., ::2] == y).astype(e.dtype)
    return np.stack([e * first_slope, e * (1 - first_slope)], axis=-1).reshape(
        v.shape
    )


ACTIVATIONS: Mapping[ActivationName, Activation] = {
    "sigmoid": Activation(
        phi=sigmoid,
        compute_delta=lambda e, v, y: e * y * (ONE - y),
    ),
    "tanh": Activation(
        phi=np.tanh,
        compute_delta=lambda e, v, y: e * (ONE - y * y),
    ),
    "relu": Activation(
        phi=lambda v: np.maximum(v, 0),
        compute_delta=lambda e, v, y: e * (v > 0),  # φ′ is the unit step
    ),
    "leaky": Activation(
        phi=lambda v: np.maximum(v, LEAKY_RELU_SLOPE * v),
        compute_delta=lambda e, v, y: np.where(v > 0, e, LEAKY_RELU_SLOPE * e),
    ),
    "elu": Activation(
        phi=lambda v: np.maximum(
            v, np.expm1(np.minimum(v, 0))
        ),  # v if v > 0, else eᵛ − 1
        compute_delta=lambda e, v, y: (
            e * np.minimum(y + 1, 1)
        ),  # φ′ is 1 if v > 0, else eᵛ = y + 1
    ),
    "maxout": Activation(
        phi=maxout,
        compute_delta=compute_maxout_delta,
        sums_per_unit=2,
    ),
    "linear": Activation(
        phi=lambda v: v,
        compute_delta=lambda e, v, y: e,
    ),
    "softmax": Activation(
        phi=softmax,
        # Each output depends on every sum of its layer: δⱼ = yⱼ (eⱼ − Σₖ eₖ yₖ).
        compute_delta=lambda e, v, y: (
            y * (e - (e * y).sum(axis=-1, keepdims=True))
        ),
    ),
}
