"""Sequential minimal optimisation, or SMO
(Platt, 1998; Fan, Chen and Lin, 2005).

y          each example's side: +1 or −1
alpha      its multiplier α, with 0 ≤ α ≤ C and Σ α y = 0
C          the cost of violating the margin
K          the kernel matrix: K[i, j] = K(xᵢ, xⱼ)
f, b       the output is f(x) + b; f(x) = Σ α y K(example, x)
target     the output that puts an example on its margin:
           y, or in regression a wall of the tube
bias_candidate
           target − f(x): the b that gives that output
W          the dual objective, Σ α y (target − f(x) / 2)
curvature  K[i, i] + K[j, j] − 2 K[i, j]
delta      the change δ in a pair's α; each move raises W
t          the number of moves
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.svm.kernels import KernelMatrix

TOLERANCE = 1e-5  # for convergence, as a fraction of the targets' range
SNAP_TOLERANCE = 1e-13  # relative


class State(NamedTuple):
    """The variables of `smo` after the line `tag`. The next move changes its arrays in place."""

    tag: Literal["start", "pick", "move", "converged", "limit"]
    t: int
    alpha: Floats
    bias_candidates: Floats
    pair: tuple[int, int] = (0, 0)  # only for "pick" and "move"


def smo(
    K: KernelMatrix, y: Floats, target: Floats, C: float, max_moves: int
) -> Iterator[State]:
    tolerance = TOLERANCE * np.ptp(target)

    # [start] every α ← 0
    alpha = np.zeros(len(y))
    bias_candidates = target.copy()  # because f = 0
    yield State("start", 0, alpha, bias_candidates)

    # [] repeat:
    for t in range(max_moves):
        # [converged] if one b suits every example: stop
        lower, upper = compute_bias_bounds(bias_candidates, alpha, y, C)
        if lower.max() - upper.min() <= tolerance:
            yield State("converged", t, alpha, bias_candidates)
            return

        # [pick] pick two that disagree about b
        i = int(lower.argmax())  # needs the highest b
        violations = np.maximum(lower[i] - upper, 0)
        curvatures = K.compute_curvatures(i)
        gains = violations**2 / curvatures
        j = int(gains.argmax())  # raises W the most, with i
        yield State("pick", t, alpha, bias_candidates, (i, j))

        # [move] move their α until they agree,
        delta = (bias_candidates[i] - bias_candidates[j]) / curvatures[j]
        # [move] but keep each between 0 and C
        delta = clip_move(delta, alpha[i], y[i], C)
        delta = clip_move(delta, alpha[j], -y[j], C)
        alpha[i] = snap_to_bound(alpha[i] + y[i] * delta, delta, C)
        alpha[j] = snap_to_bound(alpha[j] - y[j] * delta, delta, C)
        f_change = delta * (K.get_column(i) - K.get_column(j))
        bias_candidates -= f_change
        yield State("move", t + 1, alpha, bias_candidates, (i, j))

    yield State("limit", max_moves, alpha, bias_candidates)


def compute_bias_bounds(
    bias_candidates: Floats, alpha: Floats, y: Floats, C: float
) -> tuple[Floats, Floats]:
    """The KKT conditions: each example needs lower ≤ b ≤ upper."""
    is_positive = y > 0
    is_negative = ~is_positive
    can_increase = alpha < C  # must be on or outside its margin
    can_decrease = alpha > 0  # must be on or inside its margin
    has_lower = (is_positive & can_increase) | (is_negative & can_decrease)
    has_upper = (is_positive & can_decrease) | (is_negative & can_increase)
    lower = np.where(has_lower, bias_candidates, -np.inf)
    upper = np.where(has_upper, bias_candidates, np.inf)
    return lower, upper


def clip_move(delta: float, alpha: float, sign: float, C: float) -> float:
    """Shortens delta so that 0 ≤ alpha + sign·delta ≤ C."""
    if sign > 0:
        return min(delta, C - alpha)
    return min(delta, alpha)


def snap_to_bound(alpha: float, delta: float, C: float) -> float:
    """An alpha within rounding error of 0 or C becomes exact."""
    if alpha > C * (1 - SNAP_TOLERANCE):
        return C
    if alpha > SNAP_TOLERANCE * delta:
        return alpha
    return 0
