"""The feature selection lesson's view."""

from collections.abc import Sequence

from passo.algorithms.feature_selection import (
    AttributeScored,
    Finished,
    SelectionStep,
    Subset,
    SubsetStep,
    Tried,
    create_accuracy_function,
    select_by_rank,
    select_stepwise,
)
from passo.lessons.feature_selection.components import AccuracyPlot, ExampleTable, RankingTable, TrialTable
from passo.lessons.feature_selection.narration import SelectionNarrator
from passo.lessons.feature_selection.presenter import SelectionPresenter
from passo.lessons.feature_selection.problem import SelectionProblem
from passo.lessons.feature_selection.questions import SelectionQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Layout,
    Metric,
    Quiz,
    StepContext,
    Tool,
    _,
    find_last_step,
    find_steps,
)
from passo.sdk.tables import TableView

ACCURACY = Metric(_("Accuracy"), lambda problem, current: current.find_latest(SubsetStep).accuracy)


def get_state_key(current: StepContext[AttributeScored | SubsetStep]) -> tuple[Subset, float]:
    """The attributes that the step scores, and their score."""
    step = current.step
    if isinstance(step, AttributeScored):
        return (step.j,), step.merit
    return step.subset, step.accuracy


class SelectionView(SelectionPresenter, TableView[SelectionProblem, SelectionStep]):
    def create_layout(self) -> Layout:
        context = self.context
        return Layout(
            main=TrialTable(context),
            beside=AccuracyPlot(context),
            side=ExampleTable(context) if self.problem.is_stepwise else RankingTable(context),
        )

    def get_code_listing(self) -> CodeListing:
        algorithm = select_stepwise if self.problem.is_stepwise else select_by_rank
        return CodeListing([algorithm, create_accuracy_function], variants=[self.params.method])

    def create_narrators(self) -> Sequence[object]:
        return [SelectionNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        return [self.create_cell_tool("side")] if self.problem.is_stepwise else []

    def create_quiz(self) -> Quiz:
        return SelectionQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, finished = self.localizer, find_last_step(self.steps, Finished)
        summary = {
            localizer.format_text("accuracy"): localizer.format_percent(finished.accuracy),
            localizer.format_text("attributes"): str(len(finished.subset)),
            localizer.format_text("trials"): str(len(find_steps(self.steps, Tried))),
        }
        return ComparisonSpec(ACCURACY, get_state_key, summary)
