"""Ridge, lasso and elastic net, after Hastie and others,
The Elements of Statistical Learning, section 3.4.

X      m examples of n standardised features
y      the targets, centred, so the intercept θ₀ needs no penalty
theta  the coefficients θ₁ … θₙ
lam    the weight λ of the penalty
rho    its L1 fraction ρ: 0 for ridge, 1 for lasso
J      (Σ (Xθ − y)² / 2 + λ (ρ Σ |θ| + (1 − ρ) Σ θ² / 2)) / m
f      J as a function of θ
A, b   XᵀX + λ (1 − ρ) I and Xᵀy: for ridge, A θ = b at the minimum
alpha  the learning rate α
t      the number of the λ, or of the iteration, from 1
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np

from passo.algorithms.arrays import Floats, copy_read_only
from passo.algorithms.gradient_descent import (
    Batch,
    DivergenceMonitor,
    is_stationary,
)
from passo.algorithms.steps import Step

GRADIENT_TOLERANCE = 1e-6  # relative to the standard deviation of y
OPTIMALITY_TOLERANCE = 1e-9  # relative to the L1 weight
DIAGONAL_JITTER = 1e-13  # per example; keeps duplicate features solvable
MAX_SIGN_CHANGES = 500


class RegularisationStep(Step):
    lam: float
    theta: Floats
    t: int


class Started(RegularisationStep, tag="start"):
    pass


class LambdaRaised(RegularisationStep, tag="raise"):
    """`lam` is new, and `theta` is still the previous solution."""


class Solved(RegularisationStep, tag="solve"):
    pass


class LambdaChosen(RegularisationStep, tag="choose"):
    pass


class Shrunk(RegularisationStep, tag="shrink"):
    pass


class Moved(RegularisationStep, tag="move"):
    pass


class Converged(RegularisationStep, tag="converged"):
    pass


class Diverged(RegularisationStep, tag="diverged"):
    pass


class LimitReached(RegularisationStep, tag="limit"):
    pass


class PenalizedCost:
    """J for one λ and ρ, as an `Objective` of gradient descent."""

    def __init__(self, X: Floats, y: Floats, lam: float, rho: float) -> None:
        self.m, n = X.shape
        self.A = X.T @ X + lam * (1 - rho) * np.eye(n)
        self.b = X.T @ y
        self.l1_weight = lam * rho
        self.l1 = np.full(n, self.l1_weight / self.m)
        self._y_squared = float(y @ y)
        y_deviation = np.sqrt(self._y_squared / self.m)
        self.gradient_tolerance = np.full(n, GRADIENT_TOLERANCE * y_deviation)

    def compute_cost(self, *beta: Floats) -> Floats:
        theta = np.array(beta)
        quadratic = (
            self._y_squared / 2 - self.b @ theta + theta @ self.A @ theta / 2
        )
        return np.asarray(quadratic / self.m + self.l1 @ np.abs(theta))

    def compute_gradient(self, beta: Floats, batch: Batch = None) -> Floats:
        return np.asarray((self.A @ beta - self.b) / self.m)


def compute_penalty(theta: Floats, rho: float) -> float:
    """ρ Σ |θ| + (1 − ρ) Σ θ² / 2."""
    return float(rho * np.abs(theta).sum() + (1 - rho) * (theta**2).sum() / 2)


def regularisation_path(
    X: Floats,
    y: Floats,
    rho: float,
    lambdas: Sequence[float],
    compute_validation_error: Callable[[Floats], float],
) -> Iterator[RegularisationStep]:
    # [start] θ ← least squares, with no penalty
    theta = copy_read_only(np.linalg.lstsq(X, y)[0])
    fits: list[RegularisationStep] = [Started(0, theta, 0)]
    yield fits[0]

    # [] for each λ, from small to large:
    for t, lam in enumerate(lambdas, start=1):
        # [raise if ridge] J ← error + (λ/2m) Σ θ²
        # [raise if lasso] J ← error + (λ/m) Σ |θ|
        # [raise if elastic] J ← error + both penalties
        f = PenalizedCost(X, y, lam, rho)
        yield LambdaRaised(lam, theta, t)

        # [solve if ridge] solve (XᵀX + λI) θ = Xᵀy
        # [solve if lasso|elastic] θ ← the lowest point of J
        theta = copy_read_only(minimize_cost(f))
        fits.append(Solved(lam, theta, t))
        yield fits[-1]

    # [choose] keep the best λ on validation
    best = min(fits, key=lambda fit: compute_validation_error(fit.theta))
    yield LambdaChosen(best.lam, best.theta, best.t)


def minimize_cost(f: PenalizedCost) -> Floats:
    """The θ that minimises J.

    Given the sign of each coefficient, it solves a linear system.
    Feature-sign search finds those signs one at a time (Lee and
    others, Efficient sparse coding algorithms, 2006).
    """
    if not f.l1_weight:
        return np.asarray(np.linalg.solve(f.A, f.b))

    theta: Floats = np.zeros(len(f.b))
    signs = np.zeros(len(f.b))
    for _ in range(MAX_SIGN_CHANGES):
        solution = solve_for_signs(f, signs)
        flipped = np.flatnonzero(solution * signs < 0)
        if len(flipped):
            # Move towards the solution until a coefficient reaches 0.
            fractions = theta[flipped] / (theta - solution)[flipped]
            theta += fractions.min() * (solution - theta)
            j = flipped[fractions.argmin()]
            theta[j] = signs[j] = 0
            continue

        # Activate the zero coefficient that most exceeds its penalty.
        theta = solution
        correlations = (f.b - f.A @ theta) * (signs == 0)
        j = np.abs(correlations).argmax()
        if abs(correlations[j]) <= f.l1_weight * (1 + OPTIMALITY_TOLERANCE):
            break
        signs[j] = np.sign(correlations[j])
    return theta


def solve_for_signs(f: PenalizedCost, signs: Floats) -> Floats:
    """The minimiser of J if |θ| were `signs` · θ. A sign of 0 fixes θ at 0."""
    is_active = signs != 0
    jitter = DIAGONAL_JITTER * f.m * np.eye(is_active.sum())
    A = f.A[np.ix_(is_active, is_active)] + jitter
    b = (f.b - f.l1_weight * signs)[is_active]
    theta = np.zeros(len(signs))
    theta[is_active] = np.linalg.solve(A, b)
    return theta


def weight_decay(
    X: Floats, y: Floats, lam: float, alpha: float, max_iterations: int
) -> Iterator[RegularisationStep]:
    """Gradient descent on ridge's J, with each update in two parts."""
    # [start] θ ← least squares, with no penalty
    theta = copy_read_only(np.linalg.lstsq(X, y)[0])
    yield Started(0, theta, 0)

    f = PenalizedCost(X, y, lam, rho=0)
    J = float(f.compute_cost(*theta))
    monitor = DivergenceMonitor(f, J, max_iterations)
    # [] repeat:
    for t in count(1):
        # [shrink] θ ← θ (1 − αλ/m)
        shrunk_theta = theta * (1 - alpha * lam / f.m)
        yield Shrunk(lam, copy_read_only(shrunk_theta), t)

        # [move] θ ← θ − α · the error's gradient
        # ∇J is the error's gradient plus λθ/m, so this equals
        # shrunk_theta − α · the error's gradient.
        theta = theta - alpha * f.compute_gradient(theta)
        theta = copy_read_only(theta + 0.0)  # turns −0 into 0
        yield Moved(lam, theta, t)

        # [converged] if the two cancel out: stop
        if is_stationary(f, theta):
            yield Converged(lam, theta, t)
            return

        # [diverged] if J is running away: stop
        previous_J, J = J, float(f.compute_cost(*theta))
        if monitor.has_diverged(t, previous_J, J):
            yield Diverged(lam, theta, t)
            return

        # [limit] if out of iterations: stop
        if t == max_iterations:
            yield LimitReached(lam, theta, t)
            return
