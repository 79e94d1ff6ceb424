"""What the ROC lesson's components, narrator and questions share."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.arrays import GOLDEN_RATIO_CONJUGATE, Floats
from passo.algorithms.roc import RocStep
from passo.lessons.roc.problem import RocProblem
from passo.sdk.formatting import format_threshold
from passo.sdk.points import PointPresenter


def compute_positions(problem: RocProblem, steps: Sequence[RocStep]) -> Floats:
    """Each class has a horizontal band, in which its points are jittered so that equal scores are visible."""
    ranks = np.lexsort((problem.scores, problem.sample.y)).argsort()
    jitter = 0.5 * (ranks * GOLDEN_RATIO_CONJUGATE % 1)
    return np.column_stack([problem.scores, problem.y_true + jitter - 0.3])


class RocPresenter(PointPresenter[RocProblem, RocStep]):
    @property
    def positions(self) -> Floats:
        return self.context.get_cached(compute_positions)

    def format_threshold(self, step: RocStep) -> str:
        """With enough digits to divide the scores as the exact threshold does."""
        return format_threshold(step.t, self.problem.scores, self.localizer)
