"""The base class of the views of AdaBoost and of gradient boosting."""

from typing import ClassVar

from passo.algorithms.boosting import BoostingStep, CorrectionAdded, LearnerAdded
from passo.lessons.boosting.presenter import BoostingPresenter
from passo.lessons.boosting.problem import BoostingProblem
from passo.sdk import ComparisonSpec, Metric, _, find_step_indices
from passo.sdk.panels import Slot
from passo.sdk.points import PointView

TRAINING_ERROR = Metric(_("Training error"), lambda problem, current: problem.compute_error(current.step.F))


class BoostingView(BoostingPresenter, PointView[BoostingProblem, BoostingStep]):
    ensemble_slot: ClassVar[Slot]  # the panel that a comparison shows

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer = self.localizer
        summary = {
            localizer.format_text("error"): localizer.format_number(
                self.problem.compute_error(self.steps[-1].F)
            ),
            localizer.format_text("trees"): str(
                len(find_step_indices(self.steps, LearnerAdded, CorrectionAdded))
            ),
        }
        return ComparisonSpec(
            TRAINING_ERROR, lambda current: current.step.F.tobytes(), summary, self.ensemble_slot
        )
