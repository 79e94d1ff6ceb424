"""What the regularisation lesson's components, narrator and questions share."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.regularisation import LambdaRaised, Moved, RegularisationStep, Shrunk, Solved
from passo.lessons.regularisation.problem import RegularisationProblem
from passo.sdk import Floats, StepContext, ViewContext
from passo.sdk.formatting import format_subscript
from passo.sdk.points import PointPresenter

RegularisationContext = ViewContext[RegularisationProblem, RegularisationStep]
PENALTY_FORMULAS = {"ridge": "Σθ²/2", "lasso": "Σ|θ|", "elastic": "(ρ Σ|θ| + (1 − ρ) Σθ²/2)"}
START_POSITION = 0.8  # of λ = 0 on the logarithmic axis, as a multiple of the first λ


def format_coefficient_name(index: int) -> str:
    return f"θ{format_subscript(index + 1)}"


def find_toggled_coefficient(old_theta: Floats, new_theta: Floats) -> int | None:
    """The index of the last coefficient that became 0, or else of the first that stopped being 0."""
    zeroed = np.flatnonzero((new_theta == 0) & (old_theta != 0))
    if len(zeroed):
        return int(zeroed[-1])
    restored = np.flatnonzero((new_theta != 0) & (old_theta == 0))
    return int(restored[0]) if len(restored) else None


def select_coefficient(old_theta: Floats, new_theta: Floats) -> int:
    """The index of the coefficient that an L1 formula shows: a toggled one, or else the largest."""
    index = find_toggled_coefficient(old_theta, new_theta)
    return int(np.abs(new_theta).argmax()) if index is None else index


def get_previous_theta(current: StepContext[RegularisationStep]) -> Floats:
    return current.find_previous(RegularisationStep).theta


class RegularisationPresenter(PointPresenter[RegularisationProblem, RegularisationStep]):
    axis_margin = 0.06

    @property
    def curve_steps(self) -> Sequence[RegularisationStep]:
        """The steps that give a point of the error and coefficient curves."""
        return [step for step in self.steps if isinstance(step, Solved | Moved)]

    def get_curve_position(self, step: RegularisationStep) -> float:
        """The x of `step.theta` on those curves: its iteration, or the λ that it was fitted with."""
        if self.problem.uses_descent:
            return step.t - 0.5 if isinstance(step, Shrunk) else float(step.t)
        lambdas = self.problem.lambdas
        solved_count = step.t - 1 if isinstance(step, LambdaRaised) else step.t
        return lambdas[solved_count - 1] if solved_count else START_POSITION * lambdas[0]

    def compute_partial_correlation(self, theta: Floats, index: int) -> float:
        """xᵀ(y − h) for the feature at `index`, where the prediction h omits that feature."""
        X, y = self.problem.training_data
        return float(X[:, index] @ (y - X @ theta + X[:, index] * theta[index]))
