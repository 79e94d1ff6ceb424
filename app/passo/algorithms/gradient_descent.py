"""Gradient descent, after Goodfellow, Bengio and Courville,
Deep Learning, sections 4.3 and 8.3.

f      the objective: a cost function and its gradient
beta   the parameters β
J      the cost at β
g      the gradient of J, from the examples in one batch
eta    the learning rate η
alpha  the momentum α
delta  the last change Δβ
l1     each parameter's weight in an L1 penalty
t      the iteration, from 1

An L1 penalty has no derivative at 0. It is applied after the update,
as a shift towards 0 that stops at 0 (a proximal step).
"""

from collections.abc import Iterator
from itertools import repeat
from typing import Protocol

import numpy as np

from passo.algorithms.arrays import Floats, Ints, copy_read_only
from passo.algorithms.steps import Step

Batch = Ints | None  # row indices, or None for all the examples
MAX_COST_RATIO = 1e6  # of J to the greater of its initial value and J(0)


class Objective(Protocol):
    @property
    def l1(self) -> Floats:
        """Each parameter's weight in the L1 penalty."""

    @property
    def gradient_tolerance(self) -> Floats:
        """For each parameter, the largest derivative that counts as 0."""

    def compute_cost(self, *beta: Floats) -> Floats:
        """J with its penalties. It takes one argument for each parameter."""

    def compute_gradient(self, beta: Floats, batch: Batch) -> Floats:
        """The gradient of J without its L1 penalty."""


class DescentStep(Step):
    t: int
    beta: Floats
    J: float

    @property
    def update_count(self) -> int:
        """The number of updates that led to `beta`."""
        return self.t


class Started(DescentStep, tag="start"):
    pass


class BatchStep(DescentStep):
    g: Floats
    batch: Batch


class GradientComputed(BatchStep, tag="gradient"):
    @property
    def update_count(self) -> int:
        return self.t - 1


class Updated(BatchStep, tag="update"):
    pass


class Diverged(DescentStep, tag="diverged"):
    pass


class Converged(DescentStep, tag="converged"):
    pass


class LimitReached(DescentStep, tag="limit"):
    pass


def gradient_descent(
    f: Objective,
    initial_beta: Floats,
    eta: float,
    alpha: float,
    batches: Iterator[Batch],
    max_iterations: int,
) -> Iterator[DescentStep]:
    # [start] β ← the starting point
    beta = copy_read_only(initial_beta)
    J = float(f.compute_cost(*beta))
    yield Started(0, beta, J)

    delta = np.zeros(len(beta))
    monitor = DivergenceMonitor(f, J, max_iterations)
    # [] repeat:
    for t, batch in enumerate(batches, start=1):
        # [gradient if batch] g ← ∇J(β), from all the examples
        # [gradient if stochastic] g ← ∇J(β), from one example
        # [gradient if mini-batch] g ← ∇J(β), from a few examples
        # [gradient if landscape] g ← ∇J(β)
        g = copy_read_only(f.compute_gradient(beta, batch))
        yield GradientComputed(t, beta, J, g, batch)

        previous_beta, previous_J = beta, J
        # [update if plain] β ← β − η g
        # [update if momentum] Δβ ← α Δβ − η g; β ← β + Δβ
        beta = beta + alpha * delta - eta * g
        # [update if kink] pull the slope towards 0
        beta = copy_read_only(soft_threshold(beta, eta * f.l1))
        delta = beta - previous_beta
        J = float(f.compute_cost(*beta))
        yield Updated(t, beta, J, g, batch)

        # [diverged] if J is running away: stop
        may_fluctuate = batch is not None or alpha > 0
        if monitor.has_diverged(t, previous_J, J, may_fluctuate):
            yield Diverged(t, beta, J)
            return

        # [converged] if the ground is flat: stop
        if is_stationary(f, beta) and is_negligible(f, alpha * delta, eta):
            yield Converged(t, beta, J)
            return

        # [limit] if out of iterations: stop
        if t == max_iterations:
            yield LimitReached(t, beta, J)
            return


class DivergenceMonitor:
    """Compares the cost during a descent with its initial value."""

    def __init__(
        self, f: Objective, initial_J: float, max_iterations: int
    ) -> None:
        J_at_origin = float(f.compute_cost(*np.zeros(len(f.l1))))
        self._initial_J = initial_J
        self._max_J = MAX_COST_RATIO * max(initial_J, J_at_origin)
        self._max_iterations = max_iterations

    def has_diverged(
        self, t: int, previous_J: float, J: float, may_fluctuate: bool = False
    ) -> bool:
        """Whether `J` exceeds its limit, or is still rising at the end.

        With momentum or mini-batches (`may_fluctuate`), a rise is normal.
        """
        if self._max_J < J:
            return True
        if may_fluctuate or t < self._max_iterations:
            return False
        return J > previous_J > self._initial_J


def soft_threshold(values: Floats, amounts: Floats) -> Floats:
    """Shift `values` towards 0 by `amounts`, and stop at 0 (never −0)."""
    if not np.count_nonzero(amounts):
        return values + 0.0
    magnitudes = np.maximum(np.abs(values) - amounts, 0)
    return np.asarray(np.sign(values) * magnitudes + 0.0)


def is_stationary(f: Objective, beta: Floats) -> bool:
    """Whether the smallest subgradient of J at `beta` is within tolerance."""
    g = f.compute_gradient(beta, None)
    if np.count_nonzero(f.l1):
        g_at_zero = soft_threshold(g, f.l1)
        g = np.where(beta == 0, g_at_zero, g + f.l1 * np.sign(beta))
    return _is_within(g, f.gradient_tolerance)


def is_negligible(f: Objective, change: Floats, eta: float) -> bool:
    """Whether a gradient that counts as 0 could cause this `change` in β."""
    return _is_within(change, eta * f.gradient_tolerance)


def _is_within(values: Floats, limits: Floats) -> bool:
    return all((np.abs(values) <= limits).tolist())


def generate_batches(
    example_count: int, batch_size: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """Endless batches. Each epoch shuffles the examples and splits them."""
    if batch_size >= example_count:
        yield from repeat(None)
    while True:
        order = copy_read_only(rng.random(example_count).argsort())
        for start in range(0, example_count, batch_size):
            yield order[start : start + batch_size]
