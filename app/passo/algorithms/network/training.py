"""The loss, the data handling and the optimiser that the neural lessons share.

w  all the weights of a network, as one vector
x  the inputs, with a row for each example
d  the desired outputs
v  the weighted sums of the output layer (the logits)
"""

from dataclasses import dataclass

import numpy as np

from passo.algorithms.arrays import (
    Floats,
    Ints,
    compute_log_sum_exp,
    compute_mean_and_std,
)
from passo.algorithms.network.layers import Network
from passo.algorithms.run_axis import PerRun, RandomSource

MAX_WEIGHT = 1e6  # a run with a weight of this magnitude has diverged
# Data within both of these limits are not standardised.
MAX_UNSCALED_MAGNITUDE = 10
MIN_UNSCALED_DEVIATION = 0.1
ADAM_EPSILON = 1e-8  # prevents a division by 0


def compute_cross_entropy(v: Floats, d: Floats) -> Floats:
    """Each example's loss, for one sigmoid output or several softmax outputs y. In both cases δ = d − y."""
    if v.shape[-1] == 1:
        # −d ln y − (1 − d) ln(1 − y) = ln(1 + eᵛ) − d v
        return np.asarray(np.logaddexp(0, v) - d * v)[..., 0]
    # −Σₖ dₖ ln yₖ = ln Σₖ exp(vₖ) − Σₖ dₖ vₖ
    return np.asarray(
        compute_log_sum_exp(v) - np.einsum("...k,...k->...", v, d)
    )


def has_diverged(w: Floats) -> PerRun:
    """Whether a weight is NaN or has reached `MAX_WEIGHT` in magnitude."""
    # The norm of all the runs' weights is a bound, and is quicker to compute.
    if np.vdot(w, w) < MAX_WEIGHT**2:
        return False
    return ~(np.maximum.reduce(np.abs(w), -1) < MAX_WEIGHT)


def sample_batch(
    example_count: int, batch_size: int, rng: RandomSource
) -> Ints | slice:
    """The indices of a mini-batch, drawn with replacement, or of all examples if they fit in one."""
    if example_count <= batch_size:
        return slice(None)
    return rng.integers(example_count, size=batch_size)


def split_holdout(y: Ints, fraction: float) -> tuple[Ints, Ints]:
    """The training indices and the holdout indices, stratified by the class labels `y`.

    The held-out rows are evenly spaced within each class, and never include its first row.
    """
    is_held_out = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        indices = np.flatnonzero(y == label)
        cumulative_counts = np.floor(
            np.arange(len(indices) + 1) * fraction + 1e-9
        )
        is_held_out[indices] = np.diff(cumulative_counts) > 0
    return np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


@dataclass(frozen=True)
class Standardizer:
    """Converts each column to z-scores, z = (x − mean) / deviation, and back."""

    mean: Floats
    deviation: Floats
    is_rescaling: bool  # false if the conversion is the identity

    @classmethod
    def fit(cls, x: Floats) -> "Standardizer":
        """Fit to `x`, of shape (examples, features). Data of a moderate scale get the identity."""
        mean, deviation = compute_mean_and_std(x)
        if (
            np.abs(x).max() <= MAX_UNSCALED_MAGNITUDE
            and deviation.min() >= MIN_UNSCALED_DEVIATION
        ):
            return cls(0 * mean, np.ones_like(deviation), is_rescaling=False)
        return cls(mean, deviation, is_rescaling=True)

    def transform(self, x: Floats) -> Floats:
        return (x - self.mean) / self.deviation

    def inverse_transform(self, z: Floats) -> Floats:
        return self.mean + z * self.deviation


def compute_rate_decay(iteration: int, iteration_count: int) -> float:
    """The factor on the learning rate: 1, then falling linearly towards 0 over the last third of training."""
    return min(1, 3 * (1 - (iteration - 1) / iteration_count))


class Adam:
    """The optimiser of Kingma and Ba (2015): momentum, with a separate step size for each weight.

    eta           η, the learning rate
    m, v          moving averages of the negative gradient and of its square
    beta1, beta2  the decay rates of m and v
    t             the number of steps taken
    """

    def __init__(
        self, eta: float, beta1: float = 0.9, beta2: float = 0.999
    ) -> None:
        self.eta = eta
        self.beta1 = beta1
        self.beta2 = beta2
        self.t = 0
        self.m: Floats = np.zeros(1)
        self.v: Floats = np.zeros(1)

    def update_weights(self, w: Floats, negative_gradient: Floats) -> Floats:
        """The weights after one update. They are read-only, so they can be recorded without a copy."""
        self.t += 1
        self.m = self.beta1 * self.m + (1 - self.beta1) * negative_gradient
        self.v = (
            self.beta2 * self.v
            + (1 - self.beta2) * negative_gradient * negative_gradient
        )

        # Both averages start at 0. Dividing by 1 − βᵗ corrects that bias.
        corrected_eta = self.eta / (1 - self.beta1**self.t)
        root_mean_square = (
            np.sqrt(self.v / (1 - self.beta2**self.t)) + ADAM_EPSILON
        )

        new_w: Floats = w + corrected_eta * self.m / root_mean_square
        new_w.flags.writeable = False
        return new_w

    def fit_batch(
        self,
        network: Network,
        w: Floats,
        x: Floats,
        d: Floats,
        weight_decay: float,
    ) -> Floats:
        """The weights after one step on the mean cross-entropy of a batch, with the weight decay `decay`."""
        forward_pass = network.forward(w, x)
        backward_pass = network.backward(
            w, forward_pass, output_delta=d - forward_pass.output
        )
        return self.update_weights(
            w, backward_pass.negative_gradient / x.shape[-2] - weight_decay * w
        )
