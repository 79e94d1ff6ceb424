"""Questions on a rule's learning signal, the winning neuron's response, and the updated weights."""

import math
from dataclasses import replace

import numpy as np

from passo.algorithms.neuron import DETAILED_UPDATES, RuleStep, SignalComputed, WeightsUpdated, compute_signal
from passo.lessons.neuron.params import MODEL_LABELS
from passo.lessons.neuron.problem import NeuronProblem
from passo.lessons.neuron.rule_components import create_rule_layout
from passo.lessons.neuron.rule_presenter import RulePresenter
from passo.sdk import (
    CommonMistake,
    NumericAnswer,
    Question,
    Quiz,
    StepContext,
    ViewContext,
    asks,
    collect_questions,
    create_numeric_question,
)
from passo.sdk.formatting import format_subscript
from passo.sdk.panels import PanelState, Slot

MAX_ASKED_UPDATES = DETAILED_UPDATES // 2 + 1
GIVEN_VALUE_TEMPLATES = {
    "hebb": "net = {net}<br>f = tanh",
    "delta": "net = {net}<br>d = {d}<br>f = tanh(net) = {f}",
    "widrow-hoff": "net = {net}<br>d = {d}",
}


class RuleQuestions(RulePresenter):
    def __init__(self, context: ViewContext[NeuronProblem, RuleStep]) -> None:
        super().__init__(context)
        self._components = create_rule_layout(context).components

    def create_quiz(self) -> Quiz:
        return collect_questions(
            self, [index for index, step in enumerate(self.steps) if self._is_decision(step)]
        )

    @asks(SignalComputed)
    def ask_signal(self, current: StepContext[SignalComputed]) -> Question:
        if self.problem.is_competitive:
            return self._ask_winning_response(current)
        localizer, step, model = self.localizer, current.step, self.params.model
        d, f = self.get_target(step), math.tanh(step.net)
        return create_numeric_question(
            localizer.format_message(
                "{rule}: what is the learning signal r?", rule=localizer.translate(MODEL_LABELS[model])
            ),
            "r",
            step.r,
            localizer.format_formula(GIVEN_VALUE_TEMPLATES[model], net=step.net, d=d, f=f),
            (
                compute_signal("widrow-hoff", step.net, d),
                localizer.format_message("That is the Widrow-Hoff rule's signal."),
            ),
            (d - f, localizer.format_message("That is the plain error, d − f(net).")),
            panel_states=self._render_preceding_step(current),
        )

    @asks(WeightsUpdated)
    def ask_new_weights(self, current: StepContext[WeightsUpdated]) -> Question:
        localizer, step = self.localizer, current.step
        old_w, new_w = current.find_previous(SignalComputed).W[step.m], step.W[step.m]
        if self.problem.is_competitive:
            prompt = localizer.format_message(
                "The winner moves towards the example, at the rate η. What are its new weights?"
            )
            template = "w = {w}<br>x = {x}<br>η = {eta}"
        else:
            prompt = localizer.format_message(
                "The learning signal is r, and the rate is η. What are the new weights?"
            )
            template = "w = {w}<br>x = {x}<br>r = {r}; η = {eta}"
        feedback = localizer.format_message("That is only the change: add it to the old weights.")
        return Question(
            prompt,
            numeric_answers=[
                NumericAnswer(f"w{format_subscript(j + 1)}", float(new_w[j]), float(old_w[j]))
                for j in range(len(new_w))
            ],
            common_mistakes=[CommonMistake((new_w - old_w).tolist(), feedback)],
            given_values=localizer.format_formula(
                template,
                w=localizer.format_vector(old_w),
                x=localizer.format_vector(step.x),
                r=step.r,
                eta=self.params.rate,
            ),
            panel_states=self._render_preceding_step(current),
        )

    def _is_decision(self, step: RuleStep) -> bool:
        """Signals and updates alternate. The correlation rule's signal is just d, so it is never asked."""
        should_ask_signal = step.n % 2 == 1 and self.params.model != "correlation"
        step_type = SignalComputed if should_ask_signal else WeightsUpdated
        return step.n <= MAX_ASKED_UPDATES and isinstance(step, step_type)

    def _ask_winning_response(self, current: StepContext[SignalComputed]) -> Question:
        localizer, step = self.localizer, current.step
        nearest_neuron = np.linalg.norm(step.W - step.x, axis=1).argmin()
        question = create_numeric_question(
            localizer.format_message("What is the response w·x of the neuron that wins this example?"),
            "net",
            step.net,
            localizer.format_formula(
                "x = {x}<br>w: {weights}",
                x=localizer.format_vector(step.x),
                weights=localizer.concatenate((localizer.format_vector(w) for w in step.W), "; "),
            ),
            (
                float(step.W[nearest_neuron] @ step.x),
                localizer.format_message(
                    "The winner has the largest dot product, and need not be the nearest."
                ),
            ),
            panel_states=self._render_preceding_step(current),
        )
        # The step in between lists every response.
        return replace(question, last_visible_index=current.index - 2)

    def _render_preceding_step(self, current: StepContext[RuleStep]) -> dict[Slot, PanelState]:
        preceding = self.context.get_step_context(current.index - 1)
        return {slot: component.render(preceding) for slot, component in self._components.items()}
