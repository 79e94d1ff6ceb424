"""The sentence and formula of each step of a gate or the memory cell."""

from collections.abc import Sequence

from passo.algorithms.neuron import GateFinished, GateStarted, GateStep, OutputComputed, SumComputed
from passo.lessons.neuron.params import MAX_INPUTS
from passo.lessons.neuron.problem import NeuronProblem
from passo.sdk import Highlight, Markup, Narration, Presenter, StepContext, narrates

MAX_PRINTED_OUTPUTS = 16


class GateNarrator(Presenter[NeuronProblem, GateStep]):
    @narrates(GateStarted)
    def narrate_start(self, current: StepContext[GateStarted]) -> Narration:
        localizer, T = self.localizer, self.problem.T
        if self.problem.is_memory:
            sentence = localizer.format_message(
                "The output loops back as one more input, a tick later. The cell starts at 0, and fires when its sum reaches {T}.",
                T=T,
            )
        else:
            sentence = localizer.format_message(
                "This neuron does not learn: its weights are set by hand. It fires, all or nothing, when its sum reaches {T}.",
                T=T,
            )
        return Narration(sentence, localizer.format_formula("o = 1 ⇔ Σ w x ≥ {T}", T=T))

    @narrates(SumComputed)
    def narrate_sum(self, current: StepContext[SumComputed]) -> Narration:
        localizer, step, net = self.localizer, current.step, Highlight(current.step.net)
        if self.problem.is_memory:
            sentence = localizer.format_message(
                "Tick {n}: the loop brings back the last output, {o}. With the new inputs, the sum is {net}.",
                n=step.n,
                o=Highlight(step.o),
                net=net,
            )
        else:
            sentence = localizer.format_message(
                "Case {n}: each input that is on adds its weight, and the sum is {net}.", n=step.n, net=net
            )
        products = [
            localizer.format_formula("{w:p}·{x}", w=w, x=x)
            for w, x in zip(self.problem.w, step.x, strict=True)
        ]
        formula = localizer.format_formula(
            "Σ w x = {products} = {net}",
            products=localizer.format_terms(products, max_count=MAX_INPUTS),
            net=net,
        )
        return Narration(sentence, formula)

    @narrates(OutputComputed)
    def narrate_output(self, current: StepContext[OutputComputed]) -> Narration:
        localizer, step, T, net = self.localizer, current.step, self.problem.T, Highlight(current.step.net)
        if self.problem.is_memory and step.o and step.x[-1] and not step.x[:-1].any():
            sentence = localizer.format_message(
                "No input is on, yet the cell fires: its own last output is enough. It remembers."
            )
        elif step.net == T:
            sentence = localizer.format_message(
                "The sum equals the threshold, {T}. Reaching it is enough, so the neuron fires.", T=T
            )
        elif step.o:
            sentence = localizer.format_message(
                "The sum, {net}, is above the threshold of {T}, so the neuron fires.", net=net, T=T
            )
        else:
            sentence = localizer.format_message(
                "The sum, {net}, falls short of the threshold of {T}, so the neuron stays silent.",
                net=net,
                T=T,
            )
        formula = localizer.format_formula(
            "Σ − T = {net} − {T:p} = {margin}<br>{margin} {sign} 0 ⇒ o = {o}",
            net=net,
            T=T,
            margin=step.net - T,
            sign="≥" if step.o else "<",
            o=Highlight(step.o),
        )
        return Narration(sentence, formula)

    @narrates(GateFinished)
    def narrate_end(self, current: StepContext[GateFinished]) -> Narration:
        localizer, outputs = self.localizer, current.step.outputs
        if self.problem.is_memory:
            sentence = localizer.format_message(
                "That was the last tick, and the cell now holds {o}. At each tick, its output was its memory for the next.",
                o=Highlight(outputs[-1]),
            )
        elif self.problem.target_outputs:
            sentence = self._compare_with_targets(outputs)
        else:
            sentence = localizer.format_message(
                "That was the last row. The neuron fired on {fired} of {n}.",
                fired=sum(outputs),
                n=len(outputs),
            )
        output_list = localizer.format_terms(outputs, " ", MAX_PRINTED_OUTPUTS)
        return Narration(sentence, localizer.format_formula("o = {outputs}", outputs=output_list))

    def _compare_with_targets(self, outputs: Sequence[int]) -> Markup:
        """The sentence that says whether the neuron computes its gate."""
        localizer, problem = self.localizer, self.problem
        gate_name = localizer.translate(problem.gate.title)
        mistake_count = sum(
            output != target for output, target in zip(outputs, problem.target_outputs, strict=True)
        )
        if mistake_count == 0:
            return localizer.format_message(
                "Every row matches its target, so these weights and this threshold compute {gate}.",
                gate=Highlight(gate_name, "best"),
            )
        if self.params.gate == "xor" and problem.input_count > 1 and not self.params.rows:
            return localizer.format_message(
                "It misses {mistake_count} of {n} rows, and other weights would miss too: no single line separates XOR.",
                mistake_count=Highlight(mistake_count, "pruned"),
                n=len(outputs),
            )
        return localizer.format_message(
            "It misses {mistake_count} of {n} rows, so it does not compute {gate}. Try another threshold, or other weights.",
            mistake_count=Highlight(mistake_count, "pruned"),
            n=len(outputs),
            gate=gate_name,
        )
