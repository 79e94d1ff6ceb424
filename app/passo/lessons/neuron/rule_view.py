"""The view of a learning rule."""

from collections.abc import Sequence

from passo.algorithms.neuron import RuleStep, compute_signal, learn_weights
from passo.lessons.neuron.problem import NeuronProblem
from passo.lessons.neuron.rule_components import create_rule_layout, create_rule_metric
from passo.lessons.neuron.rule_narration import RuleNarrator
from passo.lessons.neuron.rule_presenter import RulePresenter
from passo.lessons.neuron.rule_questions import RuleQuestions
from passo.sdk import CodeListing, ComparisonSpec, Gesture, Layout, ParamUpdates, Quiz, Target, Tool
from passo.sdk.formatting import format_subscript
from passo.sdk.points import PointView


class RuleView(RulePresenter, PointView[NeuronProblem, RuleStep]):
    def create_layout(self) -> Layout:
        return create_rule_layout(self.context)

    def get_code_listing(self) -> CodeListing:
        return CodeListing([learn_weights, compute_signal], variants=[self.params.model])

    def create_narrators(self) -> Sequence[object]:
        return [RuleNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return RuleQuestions(self.context).create_quiz()

    def create_tools(self) -> Sequence[Tool]:
        W = self.problem.initial_W[:, :2]

        def move_weights(gesture: Gesture) -> ParamUpdates:
            weights = W.tolist()
            weights[gesture.target] = gesture.position
            return {"first": weights}

        targets = [Target(self.compute_arrow_tip(w), self.localizer.format_vector(w.tolist())) for w in W]
        label = self.localizer.format_message("Move the first weights")
        return [Tool("first", label, "drag", move_weights, targets), *super().create_tools()]

    def create_comparison_spec(self) -> ComparisonSpec:
        summary = {
            f"w{format_subscript(j)}": self.localizer.format_compact(weight)
            for j, weight in enumerate(self.steps[-1].W[0, :2].tolist(), 1)
        }
        return ComparisonSpec(
            create_rule_metric(self.params.model), lambda current: current.step.W.tobytes(), summary
        )
