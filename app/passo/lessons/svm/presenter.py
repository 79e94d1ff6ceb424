"""What the SVM lesson's components, narrator and questions share."""

import numpy as np

from passo.algorithms.svm.machines import Machine
from passo.algorithms.svm.training import SvmStep
from passo.lessons.svm.problem import SvmProblem
from passo.sdk.formatting import format_subscript
from passo.sdk.points import PointPresenter

MIN_OUTPUT_RANGE = 1e-9  # if f varies less than this over the examples, w is only rounding error


class SvmPresenter(PointPresenter[SvmProblem, SvmStep]):
    """A parameter called `index` is an index into a step's `alpha`."""

    def get_machine(self, step: SvmStep) -> Machine:
        return self.problem.machines[step.machine_index]

    def get_example_number(self, step: SvmStep, index: int) -> int:
        """The row number that users read for a multiplier's example."""
        return self.params.get_row_number(self.get_machine(step).rows[index])

    def format_multiplier_name(self, step: SvmStep, index: int) -> str:
        """Such as α₃. In regression, a star marks each example's second multiplier."""
        name = f"α{format_subscript(self.get_example_number(step, index))}"
        return f"{name}*" if index >= len(self.x) else name

    def has_margin(self, step: SvmStep) -> bool:
        """Whether `step` has a linear classifier whose w is more than rounding error."""
        if not self.problem.is_linear or self.problem.is_regression:
            return False
        return bool(np.linalg.norm(step.w) * np.ptp(self.problem.features, axis=0).max() > MIN_OUTPUT_RANGE)
