"""The real point and the fake whose arithmetic the formulas and the questions show."""

import math
from typing import NamedTuple

import numpy as np

from passo.algorithms.gan import BATCH_SIZE, D, DiscriminatorUpdated, G, Loss, compute_input_gradient

MIN_PROBABILITY = 1e-9  # nearer to 0 or 1, D has too few digits for a logarithm or a quotient


class Probe(NamedTuple):
    real: float
    fake: float
    d_real: float  # D(real)
    d_fake: float  # D(fake)
    slope: float  # D′(fake)
    gradient: float  # the derivative of G's objective at `fake`

    @property
    def is_printable(self) -> bool:
        return all(MIN_PROBABILITY < p < 1 - MIN_PROBABILITY for p in (self.d_real, self.d_fake))

    @property
    def value(self) -> float:
        """This pair's term of the value function V."""
        return math.log(self.d_real) + math.log(1 - self.d_fake)


def create_probe(step: DiscriminatorUpdated, loss: Loss) -> Probe:
    """The batch's first real point and its median fake, after D's update and before G's."""
    fake = G.predict(step.g, step.z[[BATCH_SIZE // 2]])
    d_real, d_fake = D.predict(step.d, np.vstack([step.real[:1], fake]))[:, 0].tolist()
    gradient = compute_input_gradient(step.d, fake, "non-saturating").item()
    slope = d_fake * gradient  # D′ = D (ln D)′
    if loss == "minimax":
        gradient = compute_input_gradient(step.d, fake, loss).item()
    return Probe(step.real[0, 0], fake.item(), d_real, d_fake, slope, gradient)
