"""The views of an attack on a point and on an image."""

from collections.abc import Sequence

from passo.algorithms.adversarial_examples import (
    AllExamplesAttacked,
    NetworkStep,
    compute_input_gradient,
    evaluate_attack,
    query_trial,
    train_classifier,
)
from passo.lessons.adversarial_examples.images import CENTER_INDEX, THUMBNAIL_RASTERS, ImageDiagram
from passo.lessons.adversarial_examples.narration import AttackNarrator
from passo.lessons.adversarial_examples.plots import ClassifierPlot, EpsilonBoxPlot
from passo.lessons.adversarial_examples.presenter import AttackPresenter, predict_target
from passo.lessons.adversarial_examples.problem import AdversarialProblem
from passo.lessons.adversarial_examples.questions import AttackQuestions
from passo.lessons.adversarial_examples.table import ProbabilityTable
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Gesture,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    StepContext,
    Target,
    Tool,
    View,
    _,
    find_last_step,
)
from passo.sdk.networks import reset_omitted_row
from passo.sdk.points import PointView


def compute_true_probability(problem: AdversarialProblem, current: StepContext[NetworkStep]) -> float:
    return float(predict_target(problem, current.step)[problem.true_class])


TRUE_CLASS_PROBABILITY = Metric(_("p of the true class"), compute_true_probability)


class AttackView(AttackPresenter, View[AdversarialProblem, NetworkStep]):
    def get_code_listing(self) -> CodeListing:
        helper = compute_input_gradient if self.problem.is_gradient_attack else query_trial
        functions = [train_classifier, self.problem.attack.algorithm, evaluate_attack, helper]
        return CodeListing(functions, variants=[self.params.method, self.params.defence])

    def create_narrators(self) -> Sequence[object]:
        return [AttackNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return AttackQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, problem = self.localizer, self.problem
        last = find_last_step(self.steps, AllExamplesAttacked)
        summary = {
            localizer.format_text("accuracy"): self.format_accuracy(last, problem.test_inputs),
            localizer.format_text("under attack"): self.format_accuracy(last, last.test_adv),
        }
        return ComparisonSpec(
            TRUE_CLASS_PROBABILITY, lambda current: predict_target(problem, current.step).tobytes(), summary
        )

    def create_target_tool(self, targets: Sequence[Target]) -> Tool:
        """The tool that sets `row`. `targets` are in the order of the test examples."""
        label = self.localizer.format_message("Choose the example to attack")
        return Tool("target", label, "pick", self._select_test_example, targets)

    def _select_test_example(self, gesture: Gesture) -> ParamUpdates:
        return {"row": self.params.get_row_number(self.problem.test_indices[gesture.target])}


class PointAttackView(AttackView, PointView[AdversarialProblem, NetworkStep]):
    def create_layout(self) -> Layout:
        classifier_plot = ClassifierPlot(self.context)
        return Layout(
            main=classifier_plot,
            beside=EpsilonBoxPlot(self.context, classifier_plot.panel),
            side=ProbabilityTable(self.context),
        )

    def create_tools(self) -> Sequence[Tool]:
        points = self.x[self.problem.test_indices].tolist()
        targets = [Target((x, y), self.localizer.format_vector((x, y))) for x, y in points]
        point_tools = reset_omitted_row(super().create_tools(), "row", self.params.row)
        return [self.create_target_tool(targets), *point_tools]


class ImageAttackView(AttackView):
    def create_layout(self) -> Layout:
        return Layout(main=ImageDiagram(self.context), side=ProbabilityTable(self.context))

    def create_tools(self) -> Sequence[Tool]:
        targets = [
            Target(raster.get_position(CENTER_INDEX, CENTER_INDEX), str(self.params.get_row_number(index)))
            for index, raster in zip(self.problem.test_indices, THUMBNAIL_RASTERS, strict=False)
        ]
        return [self.create_target_tool(targets)]
