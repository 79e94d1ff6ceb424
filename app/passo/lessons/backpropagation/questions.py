"""Questions on a unit's weighted sum, its error, its δ and the change in its bias, and on the weight count."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from passo.algorithms.backpropagation import (
    DeltaComputed,
    EpochCompleted,
    ErrorComputed,
    OutputComputed,
    TracedStep,
    UpdateTrace,
    WeightsUpdated,
    compute_output_delta,
    create_trace,
)
from passo.lessons.backpropagation.presenter import Context, NetworkPresenter
from passo.lessons.backpropagation.trace_diagram import TraceRenderer
from passo.lessons.backpropagation.trace_narration import TraceNarrator, format_error_terms
from passo.lessons.backpropagation.unit import Unit
from passo.sdk import (
    Explanation,
    Highlight,
    Narration,
    Question,
    Quiz,
    StepContext,
    _,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.panels import PanelState, Slot

MAX_TERMS = 4  # of a sum that a student computes by hand
SQUARED_ERROR_PROMPTS = {
    "sigmoid": _("The output {unit} is a sigmoid, and E = ½ (d − y)². What is its δ = −∂E/∂v?"),
    "softmax": _("The outputs are a softmax, and E = ½ Σ (d − y)². What is δ = −∂E/∂v for {unit}?"),
    "linear": _("The output {unit} is linear, and E = ½ (d − y)². What is its δ = −∂E/∂v?"),
}
CROSS_ENTROPY_PROMPT = _(
    "The outputs are probabilities, and E is the cross-entropy. What is δ = −∂E/∂v for {unit}?"
)


class Calculation(NamedTuple):
    """A traced step that is created only for a question, with the methods that handle its type."""

    create_step: Callable[..., TracedStep]  # from the fields of `TracedStep`
    ask_question: Callable[[StepContext[Any]], Question]
    narrate_step: Callable[[StepContext[Any]], Narration]


class BackpropagationQuestions(NetworkPresenter):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._renderer = TraceRenderer(context)

    def create_quiz(self) -> Quiz:
        indices = [index for index, step in enumerate(self.steps) if self._is_suitable(step)]
        return collect_questions(self, indices) if indices else self._create_untraced_quiz()

    @asks(OutputComputed)
    def ask_weighted_sum(self, current: StepContext[OutputComputed]) -> Question:
        localizer, unit = self.localizer, Unit.from_step(self.network, current.step)
        bias, weights = unit.weights[0], unit.weights[1:]
        return create_numeric_question(
            localizer.format_message("What is the weighted sum v of {unit}?", unit=Highlight(unit.name)),
            "v",
            unit.v,
            localizer.format_formula(
                "b = {b}{separator} w = {w}<br>{inputs} = {y}",
                b=bias,
                separator=localizer.separator,
                w=localizer.format_vector(weights),
                inputs=localizer.format_message("inputs"),
                y=localizer.format_vector(unit.inputs),
            ),
            (unit.v - bias, localizer.format_message("That leaves out the bias.")),
            panel_states=self._render_without_answer(current),
        )

    @asks(ErrorComputed)
    def ask_error(self, current: StepContext[ErrorComputed]) -> Question:
        localizer, step = self.localizer, current.step
        unit = Unit(self.network, step.w, step.trace, self.output_layer, 0)
        d = self.get_desired_outputs(step)[0]
        return create_numeric_question(
            localizer.format_message(
                "The target is d. What is the error e of {unit}?", unit=Highlight(unit.name)
            ),
            "e",
            d - unit.y,
            localizer.format_formula("d = {d}<br>y = {y}", d=d, y=unit.y),
            (unit.y - d, localizer.format_message("The error is the target less the output.")),
            panel_states=self._render_without_answer(current),
        )

    @asks(DeltaComputed)
    def ask_delta(self, current: StepContext[DeltaComputed]) -> Question:
        localizer, unit = self.localizer, Unit.from_step(self.network, current.step)
        if unit.is_output:
            is_squared = self.problem.loss == "squared"
            prompt = SQUARED_ERROR_PROMPTS[unit.activation_name] if is_squared else CROSS_ENTROPY_PROMPT
            d = self.get_desired_outputs(current.step)
            e = d[unit.index] - unit.y
            given_values = localizer.format_formula(
                "d = {d}<br>y = {y}",
                d=localizer.format_components(d),
                y=localizer.format_components(unit.trace.y[-1], 3),
            )
        else:
            prompt = _("What is the δ of {unit}?")
            e = unit.backpropagated_error
            given_values = localizer.format_formula(
                "Σ δ w = {sum}<br>φ′ = {slope}",
                sum=format_error_terms(unit, localizer, MAX_TERMS),
                slope=unit.slope,
            )
        return create_numeric_question(
            localizer.format_message(prompt, unit=Highlight(unit.name)),
            "δ",
            unit.delta,
            given_values,
            (e, localizer.format_message("Now multiply by the slope of the activation.")),
            panel_states=self._render_without_answer(current),
        )

    @asks(WeightsUpdated)
    def ask_bias_change(self, current: StepContext[WeightsUpdated]) -> Question:
        localizer, params, trace = self.localizer, self.params, current.step.trace
        unit = Unit.from_step(self.network, current.step)
        if trace.batch_size == 1:
            prompt = _("By how much does the bias of {unit} change?")
        else:
            prompt = _("Here δ is the mean over the batch. By how much does the bias of {unit} change?")
        change = float(unit.select_entries(trace.delta_w)[0])
        mean_delta = float(unit.select_entries(trace.negative_gradient)[0])
        given_values = localizer.format_formula(
            "η = {eta}{separator} δ = {delta:4}",
            eta=params.rate,
            separator=localizer.separator,
            delta=mean_delta,
        )
        if params.momentum:
            momentum_line = localizer.format_message(
                "momentum α = {alpha}; last Δb = {last:4}",
                alpha=params.momentum,
                last=float(unit.select_entries(trace.previous_delta_w)[0]),
            )
            given_values = localizer.join_lines(given_values, momentum_line)
        return create_numeric_question(
            localizer.format_message(prompt, unit=Highlight(unit.name)),
            "Δb",
            change,
            given_values,
            (mean_delta, localizer.format_message("That leaves out the rate η.")),
            (-change, localizer.format_message("δ already points downhill, so the change has its sign.")),
            panel_states=self._render_without_answer(current),
        )

    def _is_suitable(self, step: object) -> bool:
        """Whether to ask about `step`: a layer's first unit if its sum is short, or a single layer's error."""
        sizes = self.network.sizes
        if isinstance(step, ErrorComputed):
            return self.output_layer == 0
        if isinstance(step, OutputComputed):
            return step.unit == 0 and sizes[step.layer] <= MAX_TERMS
        if isinstance(step, DeltaComputed):
            return step.unit == 0 and (step.layer == self.output_layer or sizes[step.layer + 2] <= MAX_TERMS)
        return isinstance(step, WeightsUpdated) and step.unit == 0

    def _render_without_answer(self, current: StepContext[TracedStep]) -> dict[Slot, PanelState]:
        """The diagram of the `current` step, with the preceding step's weights."""
        step = replace(current.step, w=self.steps[current.index - 1].w)
        return {"main": self._renderer.render_step(step, hide_answer=True)}

    def _create_untraced_quiz(self) -> Quiz:
        """For a run with no traced update: the weight count at the first epoch, then a calculation at each."""
        epoch_indices = find_step_indices(self.steps, EpochCompleted)
        factories: dict[int, Callable[[], Question]] = dict.fromkeys(
            epoch_indices[:1], self._ask_weight_count
        )
        for index, calculation in zip(epoch_indices[1:], self._list_calculations(), strict=False):
            previous = self.steps[index - 1]
            trace = self._trace_example(index)
            step = calculation.create_step(
                previous.epoch, previous.w, previous.E, previous.validation_error, trace
            )
            if self._is_suitable(step):
                factories[index] = partial(
                    self._ask_calculation, calculation, StepContext(step, index, self.steps)
                )
        return Quiz(list(factories), lambda index: factories[index]())

    def _list_calculations(self) -> list[Calculation]:
        """The first unit's v and the output's δ, then a hidden δ or, with no hidden layer, the error."""
        narrator = TraceNarrator(self.context)
        calculations = [
            Calculation(
                partial(OutputComputed, layer=0, unit=0), self.ask_weighted_sum, narrator.narrate_output
            ),
            Calculation(
                partial(DeltaComputed, layer=self.output_layer, unit=0),
                self.ask_delta,
                narrator.narrate_delta,
            ),
        ]
        if self.output_layer == 0:
            return [*calculations, Calculation(ErrorComputed, self.ask_error, narrator.narrate_error)]
        create_step = partial(DeltaComputed, layer=self.output_layer - 1, unit=0)
        return [*calculations, Calculation(create_step, self.ask_delta, narrator.narrate_delta)]

    def _trace_example(self, index: int) -> UpdateTrace:
        """Both passes for one training row, with the weights before step `index`. No weight changes."""
        network, data, w = self.network, self.dataset, self.steps[index - 1].w
        batch = data.training_rows[[index % len(data.training_rows)]]
        forward_pass = network.forward(w, data.x[batch])
        delta = compute_output_delta(
            network, forward_pass, data.d[batch] - forward_pass.output, self.problem.loss
        )
        no_change = np.zeros_like(w)
        return create_trace(
            batch, forward_pass, network.backward(w, forward_pass, delta), no_change, no_change
        )

    def _ask_calculation(self, calculation: Calculation, current: StepContext[TracedStep]) -> Question:
        """`current.step` is not among the recorded steps, so the question includes its narration and diagram."""
        sentence, formula = calculation.narrate_step(current)
        explanation = Explanation(sentence, formula, {"main": self._renderer.render_step(current.step)})
        return replace(calculation.ask_question(current), explanation=explanation)

    def _ask_weight_count(self) -> Question:
        localizer, network = self.localizer, self.network
        layer_shapes = [
            (row_count - 1, unit_count) for row_count, unit_count in network.weight_shapes
        ]  # without biases
        question = create_numeric_question(
            localizer.format_message("How many weights does this network learn, counting the biases?"),
            "n",
            network.weight_count,
            localizer.format_formula(" → ".join(map(str, network.sizes))),
            (
                sum(input_count * unit_count for input_count, unit_count in layer_shapes),
                localizer.format_message("Every unit but the inputs also has a bias."),
            ),
        )
        terms = [
            localizer.format_formula("({inputs} + 1)·{units}", inputs=input_count, units=unit_count)
            for input_count, unit_count in layer_shapes
        ]
        sentence = localizer.format_message(
            "Each unit has a weight for each of its inputs, and a bias. Add them up, layer by layer."
        )
        formula = localizer.format_formula(
            "n = {terms} = {count}",
            terms=localizer.format_terms(terms, max_count=len(terms)),
            count=Highlight(network.weight_count),
        )
        return replace(question, explanation=Explanation(sentence, formula, {}))
