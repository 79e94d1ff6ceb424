"""The stacking lesson's view."""

from collections.abc import Sequence

from passo.algorithms.stacking import Combined, Evaluated, Gate, MetaModel, Vote, ensemble
from passo.lessons.stacking.components import PredictionTable, RegionPlot
from passo.lessons.stacking.diagram import EnsembleDiagram
from passo.lessons.stacking.narration import StackingNarrator
from passo.lessons.stacking.presenter import StackingPresenter
from passo.lessons.stacking.problem import StackingProblem
from passo.lessons.stacking.questions import StackingQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Layout,
    Metric,
    Quiz,
    Step,
    StepContext,
    Tool,
    _,
    create_query_tool,
    find_last_step,
)
from passo.sdk.points import PointView

COMBINER_TYPES = {"vote": Vote, "stack": MetaModel, "gate": Gate}


def get_accuracy(problem: StackingProblem, current: StepContext[Step]) -> float:
    """The ensemble's test accuracy once it predicts, and until then that of its best model."""
    *model_accuracies, accuracy = find_last_step(current.steps, Evaluated).accuracies
    return float(accuracy if isinstance(current.step, Combined | Evaluated) else max(model_accuracies))


ACCURACY = Metric(_("Accuracy"), get_accuracy)


class StackingView(StackingPresenter, PointView[StackingProblem, Step]):
    def create_layout(self) -> Layout:
        context = self.context
        return Layout(
            main=RegionPlot(context), beside=EnsembleDiagram(context), side=PredictionTable(context)
        )

    def get_code_listing(self) -> CodeListing:
        method = self.params.method
        variants: list[str] = [method]
        if method != "vote":
            variants.append("honest" if self.params.honest else "leaky")
        return CodeListing([ensemble, COMBINER_TYPES[method]], variants)

    def create_narrators(self) -> Sequence[object]:
        return [StackingNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        return [create_query_tool(self.query_position, self.localizer), *super().create_tools()]

    def create_quiz(self) -> Quiz:
        return StackingQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer = self.localizer
        *model_accuracies, accuracy = find_last_step(self.steps, Evaluated).accuracies
        summary = {
            localizer.format_text("accuracy"): localizer.format_percent(accuracy),
            localizer.format_text("best alone"): localizer.format_percent(max(model_accuracies)),
        }
        model_key = (self.params.depth, self.params.k, self.x.tobytes())
        return ComparisonSpec(ACCURACY, lambda current: (current.step.tag, *model_key), summary)
