"""The recurrent lesson's view, and the tools that edit the sequence on screen."""

from collections.abc import Sequence

from passo.algorithms.recurrent_networks import EvaluatedStep, RecurrentStep, train_recurrent_network
from passo.lessons.recurrent_networks.diagram import UnrolledDiagram
from passo.lessons.recurrent_networks.narration import RecurrentNarrator
from passo.lessons.recurrent_networks.presenter import RecurrentPresenter
from passo.lessons.recurrent_networks.problem import RecurrentProblem
from passo.lessons.recurrent_networks.questions import RecurrentQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Gesture,
    Layout,
    Metric,
    PanelComponent,
    ParamUpdates,
    Quiz,
    StepContext,
    Target,
    Tool,
    View,
    _,
    find_last_step,
    find_steps,
)
from passo.sdk.panels import Axis, PanelState, Series, create_metric_plot, render_metric_cursor

ACCURACY = Metric(
    _("Accuracy, %"),
    get_value=lambda problem, current: 100 * current.find_latest(EvaluatedStep).accuracy,
    get_iteration=lambda current: current.step.iteration,
)


def _get_state_key(current: StepContext[RecurrentStep]) -> bytes:
    """The weights. Compared runs agree on the first step, which only states the task."""
    return current.step.w.tobytes() if current.index else b""


class RecurrentView(RecurrentPresenter, View[RecurrentProblem, RecurrentStep]):
    def create_layout(self) -> Layout:
        return Layout(main=UnrolledDiagram(self.context), side=self._create_accuracy_plot())

    def _create_accuracy_plot(self) -> PanelComponent:
        percentages = {step.iteration: 100 * step.accuracy for step in find_steps(self.steps, EvaluatedStep)}
        plot = create_metric_plot(
            self.localizer.translate(ACCURACY.title),
            self.localizer.format_message("iteration"),
            Series(list(percentages.items())),
            y=Axis("", 0, 108),
            has_skipped_iterations=True,
        )

        def render_cursor(current: StepContext[RecurrentStep]) -> PanelState:
            return render_metric_cursor(plot, current.step.iteration, percentages[current.step.iteration])

        return PanelComponent(plot, render_cursor)

    def get_code_listing(self) -> CodeListing:
        cell_type = type(self.problem.cell)
        functions = [train_recurrent_network, cell_type.unroll, cell_type.backpropagate]
        return CodeListing(functions, variants=[self.params.cell])

    def create_narrators(self) -> Sequence[object]:
        return [RecurrentNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return RecurrentQuestions(self.context).create_quiz()

    def create_tools(self) -> Sequence[Tool]:
        localizer, noises, diagram = self.localizer, self.problem.noises, UnrolledDiagram(self.context)
        cue_target = Target(diagram.get_position(1, "x"), "t = 1")
        noise_targets = [
            Target(diagram.get_position(t, "x"), f"t = {t}", localizer.format_number(noise))
            for t, noise in enumerate(noises, 2)
        ]

        def switch_cue(gesture: Gesture) -> ParamUpdates:
            return {"positive": not self.params.positive}

        def set_noise(gesture: Gesture) -> ParamUpdates:
            new_noises = list(noises)
            new_noises[gesture.target] = gesture.number
            return {"noises": new_noises}

        return [
            Tool("cue", localizer.format_message("Switch the cue"), "pick", switch_cue, [cue_target]),
            Tool("noise", localizer.format_message("Change an input"), "value", set_noise, noise_targets),
        ]

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, accuracy = self.localizer, find_last_step(self.steps, EvaluatedStep).accuracy
        summary = {
            localizer.format_text("accuracy"): localizer.format_percent(accuracy),
            localizer.format_text("first e₁"): localizer.format_number(self.get_trace(0).e[1]),
        }
        return ComparisonSpec(ACCURACY, _get_state_key, summary)
