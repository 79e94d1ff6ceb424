"""The random forest lesson's view."""

from collections.abc import Sequence

from passo.algorithms.decision_tree.growing import list_split_nodes
from passo.algorithms.random_forest import (
    ForestStep,
    NodeSplit,
    TreeStep,
    Voted,
    grow_forest,
    predict_by_majority,
)
from passo.lessons.random_forest.components import ErrorPlot, TreePlot, VotePlot
from passo.lessons.random_forest.narration import ForestNarrator
from passo.lessons.random_forest.presenter import ForestContext, ForestPresenter
from passo.lessons.random_forest.problem import ForestProblem
from passo.lessons.random_forest.questions import ForestQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Layout,
    Metric,
    Quiz,
    StepContext,
    Tool,
    _,
    create_query_tool,
    find_steps,
)
from passo.sdk.points import PointView

OUT_OF_BAG_ERROR = Metric(_("Out-of-bag error"), lambda problem, current: current.step.error)


class ForestView(ForestPresenter, PointView[ForestProblem, ForestStep]):
    def __init__(self, context: ForestContext) -> None:
        super().__init__(context)
        self._plot = self.create_scatter_plot(
            self.localizer.format_message("The vote"), extra_points=self.query_position
        )

    def create_layout(self) -> Layout:
        return Layout(
            main=VotePlot(self.context, self._plot),
            beside=TreePlot(self.context, self._plot),
            side=ErrorPlot(self.context),
            main_width_fraction=0.5,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing(
            [grow_forest, predict_by_majority],
            [self.params.method, "bootstrap" if self.params.bootstrap else "whole"],
        )

    def create_narrators(self) -> Sequence[object]:
        return [ForestNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        return [create_query_tool(self.query_position, self.localizer), *super().create_tools()]

    def create_quiz(self) -> Quiz:
        return ForestQuestions(self.context, self._plot).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer = self.localizer
        split_count = sum(len(list_split_nodes(step.tree)) for step in find_steps(self.steps, Voted))
        summary = {
            localizer.format_text("error"): localizer.format_number(self.steps[-1].error),
            localizer.format_text("splits"): str(split_count),
        }
        return ComparisonSpec(OUT_OF_BAG_ERROR, _get_state_key, summary)


def _get_state_key(current: StepContext[ForestStep]) -> object:
    """The bag, and the split of the step's node or else of its tree's root."""
    step = current.step
    if not isinstance(step, TreeStep):
        return step.bag.tobytes()
    node = step.node if isinstance(step, NodeSplit) else step.tree
    return step.bag.tobytes(), node.attribute, node.threshold
