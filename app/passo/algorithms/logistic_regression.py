"""Logistic regression, after Bishop,
Pattern Recognition and Machine Learning, section 4.3.

X    m examples, each a 1 and then its features
Y    a row for each example, with a 1 in its class's column
W    the weights: one column for two classes (the sigmoid),
     or a column for each of more classes (softmax)
w    W as a flat vector
Z    the logits X W. The pseudocode writes one example x as a
     column, so its W x is a row of Z, with W transposed
P    each example's probability of each class
J    the mean of −ln P(true class), plus the penalty
     (λ/m) (ρ Σ |w| + (1 − ρ) Σ w² / 2), which omits W's first row
lam  the weight λ of the penalty
rho  its L1 fraction ρ
f    J as a function of w
g    the gradient of J without its L1 penalty; G has the shape of W
eta  the learning rate η
t    the iteration, from 1
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, repeat

import numpy as np

from passo.algorithms.arrays import (
    Floats,
    Ints,
    argmax_with_tolerance,
    copy_read_only,
    should_record_iteration,
    softmax,
    softmax_with_log_sum,
)
from passo.algorithms.gradient_descent import (
    Batch,
    DivergenceMonitor,
    gradient_descent,
    is_stationary,
    soft_threshold,
)
from passo.algorithms.network.training import compute_cross_entropy
from passo.algorithms.steps import Step

DETAILED_ITERATIONS = 4  # the first ones, whose three steps are all recorded


class LogisticStep(Step):
    t: int
    W: Floats
    J: float


class Started(LogisticStep, tag="start"):
    pass


class Predicted(LogisticStep, tag="predict"):
    pass


class GradientComputed(LogisticStep, tag="gradient"):
    G: Floats


class Updated(LogisticStep, tag="update"):
    G: Floats  # at the previous W


class Converged(LogisticStep, tag="converged"):
    pass


class Diverged(LogisticStep, tag="diverged"):
    pass


class LimitReached(LogisticStep, tag="limit"):
    pass


def add_bias_column(x: Floats) -> Floats:
    return np.column_stack([np.ones(len(x)), x])


def compute_logits(X: Floats, W: Floats) -> Floats:
    """Shape (m, class count). For two classes, σ(z) is softmax(0, z)."""
    Z = W.T @ X.T  # this layout makes sums over classes several times faster
    if len(Z) == 1:
        Z = np.concatenate([0 * Z, Z])
    return Z.T


def predict_probabilities(X: Floats, W: Floats) -> Floats:
    return softmax(compute_logits(X, W))


def predict_classes(X: Floats, W: Floats) -> Ints:
    return argmax_with_tolerance(predict_probabilities(X, W))


def compute_losses(X: Floats, Y: Floats, W: Floats) -> Floats:
    """Each example's −ln P(true class)."""
    return compute_cross_entropy(compute_logits(X, W), Y)


@dataclass(slots=True)
class ForwardPass:
    """What `LogLoss` has computed for one w."""

    w_bytes: bytes
    P: Floats
    mean_loss: float
    g: Floats | None = None


class LogLoss:
    """J as an `Objective`. `lam` may have a value for each row of W."""

    def __init__(
        self,
        X: Floats,
        Y: Floats,
        lam: float | Floats = 0,
        rho: float = 0,
        tolerance: float = 1e-8,
    ) -> None:
        self.X, self.Y = X, Y
        m, row_count = X.shape
        column_count = Y.shape[1] if Y.shape[1] > 2 else 1
        self.shape = (row_count, column_count)  # of W
        row_penalties = np.where(np.arange(row_count) > 0, lam, 0)
        penalties = np.repeat(row_penalties, column_count) / m
        self.l1 = rho * penalties
        self.l2 = (1 - rho) * penalties
        self.gradient_tolerance = np.full(len(penalties), tolerance)
        # The cost, the convergence test and the next iteration share a w.
        self._latest_pass: ForwardPass | None = None
        self._has_penalty = bool(penalties.any())

    def predict(self, w: Floats) -> Floats:
        """P, with the shape (m, class count)."""
        return self._run_forward(w).P

    def compute_cost(self, *beta: Floats) -> Floats:
        w = np.array(beta)
        J = self._run_forward(w).mean_loss
        if self._has_penalty:
            J = J + self.l1.dot(np.abs(w)) + self.l2.dot(w**2) / 2
        return np.asarray(J)

    def compute_gradient(self, beta: Floats, batch: Batch = None) -> Floats:
        forward = self._run_forward(beta)
        if forward.g is None:
            forward.g = self.backpropagate(forward.P - self.Y, beta)
        return forward.g

    def backpropagate(self, errors: Floats, w: Floats) -> Floats:
        """The mean of (p − y) x over `errors` = P − Y, plus the L2 term."""
        errors = errors[:, -self.shape[1] :]  # the classes that have weights
        mean = (self.X.T @ errors).ravel() / len(errors)
        return np.asarray(mean + self.l2 * w)

    def compute_max_curvature(self) -> float:
        """An upper bound on the eigenvalues of J's Hessian."""
        data_term = np.linalg.norm(self.X, 2) ** 2 / len(self.X)
        divisor = 4 if self.shape[1] == 1 else 2
        return float(data_term / divisor + self.l2.max())

    def _run_forward(self, w: Floats) -> ForwardPass:
        forward = self._latest_pass
        if forward is None or forward.w_bytes != w.tobytes():
            Z = compute_logits(self.X, w.reshape(self.shape))
            P, log_sums = softmax_with_log_sum(Z)
            # −ln P(true class) = ln Σ exp(z) − z(true class)
            losses = log_sums - np.einsum("mk,mk->m", Z, self.Y)
            forward = ForwardPass(w.tobytes(), P, losses.sum() / len(Z))
            self._latest_pass = forward
        return forward


def logistic_regression(
    f: LogLoss, initial_W: Floats, eta: float, max_iterations: int
) -> Iterator[LogisticStep]:
    # [start] w ← the first weights
    w = copy_read_only(initial_W.ravel())
    W, J = w.reshape(f.shape), float(f.compute_cost(*w))
    yield Started(0, W, J)

    monitor = DivergenceMonitor(f, J, max_iterations)
    # [] repeat:
    for t in count(1):
        # [predict if sigmoid] p ← σ(w·x), for each example
        # [predict if softmax] p ← softmax(W x), for each example
        P = f.predict(w)
        yield Predicted(t, W, J)

        # [gradient] g ← the mean of (p − y) x
        g = f.backpropagate(P - f.Y, w)
        G = copy_read_only(g.reshape(f.shape))
        yield GradientComputed(t, W, J, G)

        previous_J = J
        # [update if plain] w ← w − η g
        # [update if penalised] w ← w − η g, less the penalty's pull
        w = copy_read_only(soft_threshold(w - eta * g, eta * f.l1))
        W, J = w.reshape(f.shape), float(f.compute_cost(*w))
        yield Updated(t, W, J, G)

        if monitor.has_diverged(t, previous_J, J):
            yield Diverged(t, W, J)
            return

        # [converged] if the ground is flat: stop
        if is_stationary(f, w):
            yield Converged(t, W, J)
            return

        # [limit] if out of iterations: stop
        if t == max_iterations:
            yield LimitReached(t, W, J)
            return


def select_recorded_steps(
    steps: Iterable[LogisticStep],
) -> Iterator[LogisticStep]:
    """After `DETAILED_ITERATIONS`, only some updates and the last step."""
    for step in steps:
        if isinstance(step, Updated):
            if should_record_iteration(step.t, DETAILED_ITERATIONS):
                yield step
        elif isinstance(step, (Predicted, GradientComputed)):
            if step.t <= DETAILED_ITERATIONS:
                yield step
        else:
            yield step


def fit_logistic_regression(x: Floats, Y: Floats, lam: float) -> Floats:
    """The final W for `add_bias_column(x)`, with the L2 penalty `lam`.

    It descends on whitened features, where J is well conditioned.
    """
    mean = x.mean(axis=0)
    variances, axes = np.linalg.eigh((x - mean).T @ (x - mean) / len(x))
    scales = np.sqrt(variances + 10 * lam / len(x))
    X = add_bias_column((x - mean) @ axes / scales)
    f = LogLoss(X, Y, lam / np.append(1, scales**2), tolerance=1e-5)
    *_, last = gradient_descent(
        f,
        initial_beta=np.zeros(len(f.l1)),
        eta=1.8 / f.compute_max_curvature(),
        alpha=0.3,
        batches=repeat(None),
        max_iterations=1000,
    )
    W = last.beta.reshape(f.shape)
    slopes = axes / scales @ W[1:]
    return np.vstack([W[0] - mean @ slopes, slopes])
