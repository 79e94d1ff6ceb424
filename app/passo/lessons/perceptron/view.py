"""The perceptron lesson's view."""

import math
from collections.abc import Sequence

from passo.algorithms.perceptron import EpochSummary, PerceptronStep, TrainingStep, perceptron
from passo.lessons.perceptron.diagram import NeuronDiagram, create_weight_tool
from passo.lessons.perceptron.narration import PerceptronNarrator
from passo.lessons.perceptron.plots import BoundaryPlot, MistakePlot
from passo.lessons.perceptron.presenter import PerceptronPresenter
from passo.lessons.perceptron.problem import LABELS, PerceptronProblem
from passo.lessons.perceptron.questions import PerceptronQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    StepContext,
    Tool,
    _,
    collect_questions,
    find_last_step,
)
from passo.sdk.points import PointView


def get_mistake_count(problem: PerceptronProblem, current: StepContext[PerceptronStep]) -> float:
    """The mistakes so far in the current epoch, or NaN before the first."""
    return current.step.mistake_count if isinstance(current.step, TrainingStep) else math.nan


MISTAKE_COUNT = Metric(_("Mistakes in each epoch"), get_mistake_count)


class PerceptronView(PerceptronPresenter, PointView[PerceptronProblem, PerceptronStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=BoundaryPlot(self.context),
            beside=NeuronDiagram(self.context),
            side=MistakePlot(self.context),
            main_width_fraction=0.64,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([perceptron])

    def create_narrators(self) -> Sequence[object]:
        return [PerceptronNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return collect_questions(PerceptronQuestions(self.context))

    def create_tools(self) -> Sequence[Tool]:
        return [*super().create_tools(), create_weight_tool(self.steps[0].w, self.localizer)]

    def get_add_tool_labels(self) -> Sequence[str]:
        return [self.localizer.format_text("Add a {d:+}", d=d) for d in LABELS]

    def create_point_updates(self, points: Sequence[Sequence[float]], labels: Sequence[int]) -> ParamUpdates:
        return {"points": points, "labels": [LABELS[class_index] for class_index in labels]}

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, last_epoch = self.localizer, find_last_step(self.steps, EpochSummary)
        summary = {
            localizer.format_text("epochs"): str(last_epoch.epoch),
            "w": localizer.format_vector(last_epoch.w[:2], 1),
            "b": localizer.format_number(last_epoch.w[2], 1),
        }
        return ComparisonSpec(MISTAKE_COUNT, lambda current: current.step.w, summary)
