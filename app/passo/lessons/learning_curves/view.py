"""The learning-curve lesson's view."""

from collections.abc import Sequence
from math import nan

from passo.algorithms.learning_curves import CurveStep, Diagnosed, EvaluatedStep, learning_curve
from passo.lessons.learning_curves.components import ErrorPlot, ErrorTable, FitPlot, find_latest_model
from passo.lessons.learning_curves.narration import LearningCurveNarrator
from passo.lessons.learning_curves.problem import LearningCurveProblem
from passo.lessons.learning_curves.questions import LearningCurveQuestions
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, StepContext, _, find_last_step
from passo.sdk.points import PointView


def get_validation_error(problem: LearningCurveProblem, current: StepContext[CurveStep]) -> float:
    return current.step.validation_error if isinstance(current.step, EvaluatedStep) else nan


def get_model_key(current: StepContext[CurveStep]) -> bytes:
    """Equal for two runs while their latest fits are."""
    model = find_latest_model(current)
    return model.h.coefficients.tobytes() if model else b""


VALIDATION_ERROR = Metric(_("Validation error"), get_validation_error, allow_log_scale=True)


class LearningCurveView(PointView[LearningCurveProblem, CurveStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=FitPlot(self.context),
            beside=ErrorPlot(self.context),
            side=ErrorTable(self.context),
            main_width_fraction=0.52,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([learning_curve])

    def create_narrators(self) -> Sequence[object]:
        return [LearningCurveNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return LearningCurveQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, last = self.localizer, find_last_step(self.steps, Diagnosed)
        summary = {
            localizer.format_text("training"): localizer.format_number(last.training_error),
            localizer.format_text("validation"): localizer.format_number(last.validation_error),
        }
        return ComparisonSpec(VALIDATION_ERROR, get_model_key, summary)
