"""EM for a mixture of Gaussians, after Bishop, Pattern
Recognition and Machine Learning, section 9.2.

x        the points, one to a row
K        the number of components
k        the index of a component
t        the iteration, from 1
pi       π, each component's weight
mu       μ, each component's mean
Sigma    Σ, each component's covariance
gamma    γ, each component's responsibility for each point
N        each component's total responsibility; in the pseudocode,
         N(x | μ, Σ) is the Gaussian density
L        the log-likelihood Σ ln p(x); no step lowers it
epsilon  if given, every Σ stays εI; as ε → 0, EM is K-means
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from passo.algorithms.arrays import (
    Floats,
    compute_mean_and_std,
    copy_read_only,
    should_record_iteration,
    softmax,
)
from passo.algorithms.precision import find_offset
from passo.algorithms.steps import Step

DETAILED_ITERATIONS = 6  # the first iterations, whose E steps are recorded
MIN_RELATIVE_VARIANCE = 1e-9  # of a component, as a fraction of the data's
MIN_TOTAL_RESPONSIBILITY = 1e-9
TOLERANCE = 1e-7  # on the increase of L, for each point


class MixtureStep(Step):
    t: int
    pi: Floats
    mu: Floats
    Sigma: Floats
    L: float


class Started(MixtureStep, tag="start"): ...


class ResponsibilityStep(MixtureStep):
    gamma: Floats  # from the latest E step, with a column for each component


class Expected(ResponsibilityStep, tag="expect"): ...


class Maximized(ResponsibilityStep, tag="maximise"): ...


class Converged(ResponsibilityStep, tag="converged"): ...


class LimitReached(ResponsibilityStep, tag="limit"): ...


class Collapsed(ResponsibilityStep, tag="collapsed"):
    """It holds the parameters from before the M step that failed."""

    k: int  # the component that collapsed


def expectation_maximization(
    x: Floats, mu: Floats, epsilon: float | None, iterations: int
) -> Iterator[MixtureStep]:
    _mean, std = compute_mean_and_std(x)

    # [start] place K round, equal Gaussians
    K = len(mu)
    pi = np.full(K, 1 / K)
    covariance = np.eye(2) * epsilon if epsilon else np.diag(std**2 / K)
    Sigma = np.array([covariance] * K)
    log_joint = compute_log_joint(x, pi, mu, Sigma)
    L = compute_log_likelihood(log_joint)
    yield Started(0, pi, mu, Sigma, L)

    # [] repeat:
    for t in range(1, iterations + 1):
        # [expect] E: γ ← π N(x | μ, Σ), normalised
        gamma = copy_read_only(softmax(log_joint))
        yield Expected(t, pi, mu, Sigma, L, gamma)

        previous_parameters, previous_L = (pi, mu, Sigma), L

        # [maximise if free] M: refit π, μ and Σ, weighted by γ
        # [maximise if fixed] M: refit π and μ, weighted by γ
        N = gamma.sum(axis=0)
        pi = N / len(x)
        weights = gamma / np.maximum(N, 1e-300)
        mu = weights.T @ x
        if not epsilon:
            deviations = x - mu[:, None]
            Sigma = (deviations * weights.T[:, :, None]).mT @ deviations

        # [collapsed] if a component has collapsed: stop
        k = find_collapsed_component(N, Sigma, std, epsilon)
        if k is not None:
            yield Collapsed(t, *previous_parameters, L, gamma, k)
            return

        log_joint = compute_log_joint(x, pi, mu, Sigma)
        L = compute_log_likelihood(log_joint)
        yield Maximized(t, pi, mu, Sigma, L, gamma)

        # [converged] if L has stopped rising: stop
        if L - previous_L < TOLERANCE * len(x):
            yield Converged(t, pi, mu, Sigma, L, gamma)
            return

    yield LimitReached(t, pi, mu, Sigma, L, gamma)


def compute_log_joint(
    x: Floats, pi: Floats, mu: Floats, Sigma: Floats
) -> Floats:
    """ln π N(x | μ, Σ), with a column for each component."""
    offsets = x - mu[:, None]
    terms = offsets @ np.linalg.inv(Sigma) * offsets
    mahalanobis = (terms[..., 0] + terms[..., 1]).T
    _sign, log_determinant = np.linalg.slogdet(2 * np.pi * Sigma)
    return np.asarray(np.log(pi) - (mahalanobis + log_determinant) / 2)


def compute_log_likelihood(log_joint: Floats) -> float:
    """Σ ln Σ π N: over the points, then over the components."""
    return float(np.logaddexp.reduce(log_joint, axis=1).sum())


def find_collapsed_component(
    N: Floats, Sigma: Floats, std: Floats, epsilon: float | None
) -> int | None:
    """A component with no responsibility or a singular Σ, if there is one."""
    min_variances: Floats = np.ones(len(N))
    if not epsilon:
        min_variances = np.linalg.eigvalsh(Sigma / np.outer(std, std))[:, 0]
    min_variances = np.where(N < MIN_TOTAL_RESPONSIBILITY, 0, min_variances)
    if min_variances.min() < MIN_RELATIVE_VARIANCE:
        return int(min_variances.argmin())
    return None


def record_mixture(
    x: Floats, mu: Floats, epsilon: float | None, iterations: int
) -> Iterator[MixtureStep]:
    """The recorded steps of EM, computed near 0 to limit rounding error."""
    offset = find_offset(x)
    for step in expectation_maximization(
        x - offset, mu - offset, epsilon, iterations
    ):
        if _should_record(step):
            yield replace(step, mu=step.mu + offset)


def _should_record(step: MixtureStep) -> bool:
    if isinstance(step, Expected):
        return step.t <= DETAILED_ITERATIONS
    if isinstance(step, Maximized):
        return should_record_iteration(step.t, DETAILED_ITERATIONS)
    return True
