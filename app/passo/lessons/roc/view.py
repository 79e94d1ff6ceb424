"""The ROC lesson's view."""

from collections.abc import Sequence

from passo.algorithms.roc import AreaComputed, EqualErrorFound, Reported, RocStep, count_outcomes, roc
from passo.lessons.roc.components import CurvePlot, MatrixTable, ScorePlot
from passo.lessons.roc.narration import RocNarrator
from passo.lessons.roc.presenter import RocPresenter
from passo.lessons.roc.problem import RocProblem
from passo.lessons.roc.questions import RocQuestions
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, StepContext, Tool, find_last_step
from passo.sdk.points import PointView


def compute_youden_index(problem: RocProblem, current: StepContext[RocStep]) -> float:
    """TPR − FPR. The final report counts as the end of the curve, where it is 0."""
    step = current.step
    return 0 if isinstance(step, Reported) else step.matrix.TPR - step.matrix.FPR


def get_state_key(current: StepContext[RocStep]) -> object:
    step = current.step
    return step.t, step.matrix.TP, step.matrix.FP


YOUDEN_INDEX = Metric("TPR − FPR", compute_youden_index)


class RocView(RocPresenter, PointView[RocProblem, RocStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=ScorePlot(self.context),
            beside=CurvePlot(self.context),
            side=MatrixTable(self.context),
            main_width_fraction=0.55,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([roc, count_outcomes])

    def create_narrators(self) -> Sequence[object]:
        return [RocNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        label = self.localizer.format_message("Place the threshold")
        threshold_tool = Tool("threshold", label, "place", lambda gesture: {"threshold": gesture.position[0]})
        return [threshold_tool, *super().create_tools()]

    def create_quiz(self) -> Quiz:
        return RocQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        format_number = self.localizer.format_number
        summary = {
            "AUC": format_number(find_last_step(self.steps, AreaComputed).AUC),
            "EER": format_number(find_last_step(self.steps, EqualErrorFound).EER),
            "F1": format_number(find_last_step(self.steps, Reported).matrix.F1),
        }
        return ComparisonSpec(YOUDEN_INDEX, get_state_key, summary, slot="beside")
