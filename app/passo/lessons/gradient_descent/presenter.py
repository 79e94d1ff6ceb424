"""What the gradient descent lesson's components, narrator and questions share."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.gradient_descent import DescentStep, Started, Updated
from passo.lessons.gradient_descent.problem import DescentProblem
from passo.sdk import Floats, ViewContext
from passo.sdk.points import PointPresenter

DescentContext = ViewContext[DescentProblem, DescentStep]
PARAMETER_NAMES = ("β₀", "β₁")


def compute_path(problem: DescentProblem, steps: Sequence[DescentStep]) -> Floats:
    """Row t holds (β₀, β₁, J) after t updates."""
    return np.array([(*step.beta.tolist(), step.J) for step in steps if isinstance(step, (Started, Updated))])


class DescentPresenter(PointPresenter[DescentProblem, DescentStep]):
    def __init__(self, context: DescentContext) -> None:
        super().__init__(context)
        self.objective = self.problem.objective
        self.path = context.get_cached(compute_path)

    def compute_previous_change(self, update: Updated) -> Floats:
        """The Δβ of the update before `update`, or 0 if there is none."""
        return self.path[update.t - 1, :2] - self.path[max(update.t - 2, 0), :2]
