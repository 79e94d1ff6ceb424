"""The layout, tool and comparison of Shapley values."""

from collections.abc import Sequence

from passo.algorithms.local_explanations.shapley import (
    CoalitionEvaluated,
    ContributionComputed,
    ShapleyStarted,
    ShapleyValueComputed,
    ShapleyValuesSummed,
    compute_weight,
    evaluate_coalitions,
    shapley,
)
from passo.lessons.local_explanations.presenter import ExampleTable
from passo.lessons.local_explanations.problem import LocalProblem
from passo.lessons.local_explanations.shapley.components import (
    CoalitionDotPlot,
    CoalitionLattice,
    WaterfallChart,
)
from passo.lessons.local_explanations.shapley.narration import ShapleyNarrator
from passo.lessons.local_explanations.shapley.presenter import ShapleyPresenter
from passo.lessons.local_explanations.shapley.questions import ShapleyQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Gesture,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    Step,
    StepContext,
    Target,
    Tool,
    View,
    find_last_step,
    find_steps,
)

MAX_SUMMARY_ATTRIBUTES = 3


def compute_partial_sum(problem: LocalProblem, current: StepContext[Step]) -> float:
    """The sum of the Shapley values that are known at the current step."""
    return sum(
        (step.phi for step in find_steps(current.steps[: current.index + 1], ShapleyValueComputed)), 0.0
    )


def _get_state_key(current: StepContext[Step]) -> float:
    """v of the step's coalition, or of the empty one. It is 0 before any is known."""
    step = current.step
    if isinstance(step, ShapleyStarted):
        return 0
    S = step.S if isinstance(step, CoalitionEvaluated | ContributionComputed) else 0
    return float(find_last_step(current.steps, ShapleyValuesSummed).v[S])


PARTIAL_SUM = Metric("Σ φ", compute_partial_sum)


class ShapleyView(ShapleyPresenter, View[LocalProblem, Step]):
    def create_layout(self) -> Layout:
        return Layout(
            main=CoalitionLattice(self.context) if self.is_detailed else CoalitionDotPlot(self.context),
            beside=WaterfallChart(self.context),
            side=ExampleTable(self.context),
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([shapley, evaluate_coalitions, compute_weight])

    def create_narrators(self) -> Sequence[object]:
        return [ShapleyNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return ShapleyQuestions(self.context).create_quiz()

    def create_tools(self) -> Sequence[Tool]:
        """A tool that edits `query` on the bars of the plane's attributes, if the table has a plane."""
        columns, example = self.problem.plane_columns, self.problem.example
        if len(columns) < 2:
            return []
        chart = WaterfallChart(self.context)
        targets = [
            Target(
                chart.get_attribute_position(j, 0.5), self.column_names[j], self.format_cell(j, example[j])
            )
            for j in columns
        ]
        label = self.localizer.format_message("Change the example")
        return [Tool("value", label, "value", self._edit_example, targets, "beside")]

    def create_comparison_spec(self) -> ComparisonSpec:
        summary = {
            name: self.localizer.format_number(phi)
            for name, phi in zip(self.column_names[:MAX_SUMMARY_ATTRIBUTES], self.phi, strict=False)
        }
        return ComparisonSpec(PARTIAL_SUM, _get_state_key, summary, "beside")

    def _edit_example(self, gesture: Gesture) -> ParamUpdates:
        point = self.problem.example_point.tolist()
        return {
            "query": [gesture.number if axis == gesture.target else value for axis, value in enumerate(point)]
        }
