"""The sentence and formula of each step of the traced update."""

import numpy as np

from passo.algorithms.backpropagation import (
    DeltaComputed,
    ErrorComputed,
    ExamplePresented,
    OutputComputed,
    WeightsUpdated,
)
from passo.algorithms.network.activations import LEAKY_RELU_SLOPE
from passo.lessons.backpropagation.presenter import NetworkPresenter
from passo.lessons.backpropagation.unit import Unit
from passo.sdk import Floats, Highlight, Localizer, Markup, Narration, StepContext, narrates
from passo.sdk.formatting import format_subscript

ACTIVATION_FORMULAS = {
    "sigmoid": "1 / (1 + e<sup>{negated_v}</sup>)",
    "tanh": "tanh({v})",
    "relu": "max(0{separator} {v})",
    "leaky": "max({leak}·{v:p}{separator} {v})",
    "elu": "ELU({v})",
    "maxout": "max{sums}",
    "linear": "v",
    "softmax": "e<sup>{v}</sup> / Σ e<sup>v</sup>",
}
DERIVATIVE_FORMULAS = {"sigmoid": "y (1 − y)", "tanh": "1 − y²"}
MAX_PRINTED_TERMS = 3
MAX_PRINTED_WEIGHTS = 2  # the bias takes the formula's third line


def format_error_terms(unit: Unit, localizer: Localizer, max_count: int = MAX_PRINTED_TERMS) -> Markup:
    """A hidden unit's sum Σ δ w, in at most `max_count` terms."""
    terms = [
        localizer.format_formula("{delta:4p}·{w:2p}", delta=Highlight(delta, "pruned"), w=weight)
        for delta, weight in unit.error_terms
    ]
    return localizer.format_terms(terms, max_count=max_count)


class TraceNarrator(NetworkPresenter):
    @narrates(ExamplePresented)
    def narrate_example(self, current: StepContext[ExamplePresented]) -> Narration:
        localizer, step, trace = self.localizer, current.step, current.step.trace
        row_number = Highlight(self.params.get_row_number(trace.example))
        if trace.batch_size == 1:
            sentence = localizer.format_message(
                "Epoch {epoch}: put example {i} on the inputs. The weights stay fixed while it goes forward.",
                epoch=step.epoch + 1,
                i=row_number,
            )
        else:
            sentence = localizer.format_message(
                "Epoch {epoch}: follow example {i}, the first of a batch of {n}. The weights stay fixed for the whole batch.",
                epoch=step.epoch + 1,
                i=row_number,
                n=trace.batch_size,
            )
        formula = localizer.format_formula(
            "x = {x}<br>d = {d}",
            x=Highlight(localizer.format_vector(trace.y[0], 2)),
            d=localizer.format_components(self.get_desired_outputs(step)),
        )
        return Narration(sentence, formula)

    @narrates(OutputComputed)
    def narrate_output(self, current: StepContext[OutputComputed]) -> Narration:
        localizer, unit = self.localizer, Unit.from_step(self.network, current.step)
        if unit.mask == 0:
            sentence = localizer.format_message(
                "Dropout has switched {unit} off for this example, so it sends 0, and the others must do without it.",
                unit=Highlight(unit.name),
            )
        else:
            sentence = localizer.format_message(
                "{unit} weighs its inputs and adds its bias, which gives {v}. Its activation function turns that into {y}.",
                unit=Highlight(unit.name),
                v=unit.v,
                y=Highlight(unit.y),
            )
        phi = localizer.format_formula(
            ACTIVATION_FORMULAS[unit.activation_name],
            v=unit.v,
            negated_v=-unit.v,
            separator=localizer.separator,
            leak=LEAKY_RELU_SLOPE,
            sums=localizer.format_vector(unit.trace.v[unit.layer][unit.columns]),
        )
        output_template = "y = {phi} = {y}" if unit.mask == 1 else "y = {mask}·{phi} = {y}"
        formula = localizer.format_formula(
            "v = {sum} = {v}<br>" + output_template,
            sum=self._format_weighted_sum(unit),
            v=unit.v,
            mask=unit.mask,
            phi=phi,
            y=Highlight(unit.y),
        )
        return Narration(sentence, formula)

    @narrates(ErrorComputed)
    def narrate_error(self, current: StepContext[ErrorComputed]) -> Narration:
        localizer = self.localizer
        d, y = self.get_desired_outputs(current.step), current.step.trace.y[-1]
        sentence = localizer.format_message(
            "The network answers {y}, and should have answered {d}. The difference is the error to send back.",
            y=Highlight(localizer.format_components(y)),
            d=localizer.format_components(d),
        )
        error = Highlight(localizer.format_components(d - y), "pruned")
        return Narration(sentence, localizer.format_formula("e = d − y = {e}", e=error))

    @narrates(DeltaComputed)
    def narrate_delta(self, current: StepContext[DeltaComputed]) -> Narration:
        unit = Unit.from_step(self.network, current.step)
        if unit.is_output:
            return self._narrate_output_delta(unit, self.get_desired_outputs(current.step))
        return self._narrate_hidden_delta(unit)

    @narrates(WeightsUpdated)
    def narrate_update(self, current: StepContext[WeightsUpdated]) -> Narration:
        localizer, unit = self.localizer, Unit.from_step(self.network, current.step)
        if unit.trace.batch_size == 1:
            sentence = localizer.format_message(
                "Each weight into {unit} changes by the rate, times its δ, times the input on that weight. A silent input teaches nothing.",
                unit=Highlight(unit.name),
            )
        else:
            sentence = localizer.format_message(
                "Each weight into {unit} changes by the rate, times the mean of δ y over the {n} examples of the batch.",
                unit=Highlight(unit.name),
                n=unit.trace.batch_size,
            )
        rows = [*range(1, min(len(unit.inputs), MAX_PRINTED_WEIGHTS) + 1), 0]
        return Narration(sentence, localizer.join_lines(*(self._format_update(unit, row) for row in rows)))

    def _format_weighted_sum(self, unit: Unit) -> Markup:
        localizer, weights = self.localizer, unit.weights
        products = localizer.format_series(
            len(unit.inputs),
            lambda i: localizer.format_formula("{w:2p}·{y:p}", w=weights[i + 1], y=unit.inputs[i]),
            max_count=MAX_PRINTED_TERMS,
        )
        return localizer.format_formula("{b:2} + {products}", b=weights[0], products=products)

    def _narrate_output_delta(self, unit: Unit, d: Floats) -> Narration:
        localizer = self.localizer
        name, delta = Highlight(unit.name), Highlight(unit.delta, "pruned")
        if self.problem.loss == "cross-entropy" or unit.activation_name == "linear":
            sentence = localizer.format_message(
                "The output {unit} gets δ = {delta}. With this error function and this output, δ is just the error.",
                unit=name,
                delta=delta,
            )
            return Narration(sentence, localizer.format_formula("δ = d − y = {delta}", delta=delta))

        sentence = localizer.format_message(
            "The output {unit} gets δ = {delta}: its error, times how fast its output changes with v.",
            unit=name,
            delta=delta,
        )
        e, outputs = d[unit.index] - unit.y, unit.trace.y[-1]
        if unit.activation_name == "sigmoid":
            formula = localizer.format_formula(
                "δ = e·y (1 − y)<br>= {e}·{y}·(1 − {y}) = {delta}", e=e, y=unit.y, delta=delta
            )
        else:
            formula = localizer.format_formula(
                "δ = y (e − Σ e y)<br>= {y}·({e} − {mean:p}) = {delta}",
                e=e,
                y=unit.y,
                mean=(d - outputs) @ outputs,
                delta=delta,
            )
        return Narration(sentence, formula)

    def _narrate_hidden_delta(self, unit: Unit) -> Narration:
        localizer, slope = self.localizer, unit.slope
        name, delta = Highlight(unit.name), Highlight(unit.delta, "pruned")
        if slope == 0:
            sentence = localizer.format_message(
                "{unit} is switched off for this example: its slope is 0, so no error passes through it.",
                unit=name,
            )
        else:
            sentence = localizer.format_message(
                "{unit} has no target of its own. It takes the next layer's δ through its outgoing weights, times its slope: δ = {delta}.",
                unit=name,
                delta=delta,
            )
        if unit.mask != 1:
            derivative = "{mask}·φ′"
        elif unit.activation_name in DERIVATIVE_FORMULAS:
            derivative = "φ′ = " + DERIVATIVE_FORMULAS[unit.activation_name]
        else:
            derivative = "φ′"
        formula = localizer.format_formula(
            "e = {sum} = {e}<br>" + derivative + " = {slope}<br>δ = {e}·{slope} = {delta}",
            sum=format_error_terms(unit, localizer),
            e=unit.backpropagated_error,
            slope=slope,
            mask=unit.mask,
            delta=delta,
        )
        return Narration(sentence, formula)

    def _format_update(self, unit: Unit, row: int) -> Markup:
        """The equation of the change in the weight in `row` of `unit.weights`. Row 0 is the bias."""
        params, trace, is_bias = self.params, unit.trace, row == 0
        if trace.batch_size > 1:
            gradient_term = "{negative_gradient:4p}"
        elif is_bias:
            gradient_term = "{delta:4p}"
        else:
            gradient_term = "{delta:4p}·{y:p}"
        if params.decay and not is_bias:
            gradient_term = "(" + gradient_term + " − {lam}·{penalty_gradient:2p})"
        momentum_term = "{alpha}·{previous_change:p} + " if params.momentum else ""

        change = unit.select_entries(trace.delta_w)[row]
        old_weight = unit.weights[row] - change
        return self.localizer.format_formula(
            "Δ{name} = " + momentum_term + "{eta}·" + gradient_term + " = {change}",
            name="b" if is_bias else "w" + format_subscript(row),
            alpha=params.momentum,
            previous_change=unit.select_entries(trace.previous_delta_w)[row],
            eta=params.rate,
            negative_gradient=unit.select_entries(trace.negative_gradient)[row],
            delta=Highlight(unit.delta, "pruned"),
            y=1 if is_bias else unit.inputs[row - 1],
            lam=params.decay,
            # Rounding removes the error of the subtraction above, which would give a zero weight a sign.
            penalty_gradient=np.sign(round(old_weight, 12)) if params.penalty == "l1" else old_weight,
            change=Highlight(change),
        )
