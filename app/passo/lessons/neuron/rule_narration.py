"""The sentence and formula of each step of a learning rule."""

import math

import numpy as np

from passo.algorithms.neuron import (
    Diverged,
    EpochCompleted,
    NetComputed,
    RuleFinished,
    RuleStarted,
    SignalComputed,
    WeightsUpdated,
)
from passo.algorithms.scales import has_unequal_scales
from passo.lessons.neuron.rule_presenter import RulePresenter
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, _, narrates
from passo.sdk.formatting import format_subscript

MAX_PRINTED_NEURONS = 3  # one for each line of the formula
MAX_PRINTED_NETS = 6
OVERSHOOT_ERROR_RATIO = 2  # of the final error to the initial one
START_SENTENCES = {
    "hebb": _(
        "Hebb's rule needs no teacher: an input that helps to drive the neuron has its weight strengthened."
    ),
    "delta": _(
        "The delta rule walks down the squared error of the output, so it needs an activation with a slope: here, tanh."
    ),
    "widrow-hoff": _(
        "The Widrow-Hoff rule ignores the activation, and makes the weighted sum itself match the target."
    ),
    "correlation": _("The correlation rule is Hebb's, with the target in place of the neuron's own output."),
    "winner": _(
        "The neurons compete for each example, with no teacher. Only the one that responds most will learn from it."
    ),
}
NET_SENTENCES = {  # by the sign of net
    1: _(
        "Present the example {x}. It lies on the side that w points to, so the weighted sum is positive: {net}."
    ),
    -1: _(
        "Present the example {x}. It lies on the side away from w, so the weighted sum is negative: {net}."
    ),
    0: _("Present the example {x}. It lies on neither side of the boundary, so the weighted sum is 0."),
}
SIGNAL_TEMPLATES = {  # a sentence and a formula
    "hebb": (
        _("The learning signal is the neuron's own output, {r}. No target is consulted."),
        "r = tanh({net}) = {r}",
    ),
    "delta": (
        _(
            "The signal is {r}: the error, times the slope of tanh. Where tanh is flat, even a large error teaches little."
        ),
        "f = tanh({net}) = {f}<br>r = (d − f)(1 − f²)<br>= ({d} − {f:p})·{slope} = {r}",
    ),
    "widrow-hoff": (
        _("The signal is {r}: how far the sum is from the target of {d}, even if it is on the right side."),
        "r = d − net = {d} − {net:p} = {r}",
    ),
    "correlation": (_("The signal is the target, {r}, whatever the neuron answered."), "r = d = {r}"),
}


class RuleNarrator(RulePresenter):
    @narrates(RuleStarted)
    def narrate_start(self, current: StepContext[RuleStarted]) -> Narration:
        sentence = self.localizer.format_message(START_SENTENCES[self.params.model])
        return Narration(sentence, self._format_weights(current.step.W))

    @narrates(NetComputed)
    def narrate_net(self, current: StepContext[NetComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        example = localizer.format_vector(step.x, 2)
        if self.problem.is_competitive:
            sentence = localizer.format_message(
                "Present the example {x}. Each neuron responds with the dot product of its weights and the example.",
                x=example,
            )
            return Narration(sentence, self._format_nets(step.nets))
        net = float(step.nets[0])
        products = [
            localizer.format_formula("{w:p}·{x:p}", w=w, x=x) for w, x in zip(step.W[0], step.x, strict=True)
        ]
        return Narration(
            localizer.format_message(NET_SENTENCES[int(np.sign(net))], x=example, net=net),
            localizer.format_formula(
                "net = {products} = {net}", products=localizer.format_terms(products), net=net
            ),
        )

    @narrates(SignalComputed)
    def narrate_signal(self, current: StepContext[SignalComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        if self.problem.is_competitive:
            sentence = localizer.format_message(
                "Neuron {m} wins, with a response of {net}. In a tie, the first wins.",
                m=Highlight(step.m + 1),
                net=step.net,
            )
            return Narration(sentence, self._format_nets(current.find_previous(NetComputed).nets))
        message, template = SIGNAL_TEMPLATES[self.params.model]
        r, d, f = Highlight(step.r), self.get_target(step), math.tanh(step.net)
        return Narration(
            localizer.format_message(message, r=r, d=d),
            localizer.format_formula(template, r=r, d=d, f=f, net=step.net, slope=1 - f * f),
        )

    @narrates(WeightsUpdated)
    def narrate_update(self, current: StepContext[WeightsUpdated]) -> Narration:
        localizer, step, eta = self.localizer, current.step, self.params.rate
        x = localizer.format_vector(step.x, 2)
        old_w = localizer.format_vector(self.steps[current.index - 1].W[step.m])
        new_w = Highlight(localizer.format_vector(step.W[step.m]))
        if self.problem.is_competitive:
            sentence = localizer.format_message(
                "Only the winner, neuron {m}, learns: it moves {percentage} of the way to the example.",
                m=Highlight(step.m + 1),
                percentage=localizer.format_percent(eta),
            )
            template = "w ← w + η (x − w)<br>= {old} + {eta}·({x} − {old})<br>= {new}"
            return Narration(sentence, localizer.format_formula(template, old=old_w, eta=eta, x=x, new=new_w))
        if step.r < 0:
            sentence = localizer.format_message(
                "The signal is negative, so a little of the example is taken from w, which turns away from it."
            )
        elif step.r > 0:
            sentence = localizer.format_message(
                "The signal is positive, so a little of the example is added to w, which turns towards it."
            )
        else:
            sentence = localizer.format_message("The signal is 0, so the weights stay as they are.")
        formula = localizer.format_formula(
            "w ← {old} + {eta}·{r:p}·{x}<br>= {new}", old=old_w, eta=eta, r=Highlight(step.r), x=x, new=new_w
        )
        return Narration(sentence, formula)

    @narrates(EpochCompleted)
    def narrate_epoch(self, current: StepContext[EpochCompleted]) -> Narration:
        step = current.step
        sentence = self.localizer.format_message(
            "Epoch {epoch} is over: the same rule has now been applied {n} times.",
            epoch=step.n // len(self.x),
            n=step.n,
        )
        return Narration(sentence, self._format_weights(step.W))

    @narrates(Diverged)
    def narrate_divergence(self, current: StepContext[Diverged]) -> Narration:
        step = current.step
        if has_unequal_scales(self.x):
            sentence = self.localizer.format_message(
                "Diverged at update {n}. A likely cause is the inputs' very different scales: standardise the columns.",
                n=step.n,
            )
        else:
            sentence = self.localizer.format_message(
                "Diverged: update {n} would take these weights past 10¹⁵. Lower the rate.", n=step.n
            )
        return Narration(sentence, self._format_weights(step.W))

    @narrates(RuleFinished)
    def narrate_end(self, current: StepContext[RuleFinished]) -> Narration:
        W = current.step.W
        if self.problem.is_competitive:
            sentence = self._summarize_competition(W)
        elif self.problem.is_supervised:
            sentence = self._summarize_supervised_learning(W)
        else:
            sentence = self._summarize_hebbian_learning(W)
        return Narration(sentence, self._format_weights(W))

    def _summarize_competition(self, W: Floats) -> Markup:
        problem = self.problem
        unchanged_neurons = np.flatnonzero((problem.initial_W == W).all(axis=1))
        if len(unchanged_neurons):
            return self.localizer.format_message(
                "Out of epochs. Neuron {m} never won, and so never learnt. The others must share all the examples.",
                m=Highlight(str(unchanged_neurons[0] + 1), "pruned"),
            )
        return self.localizer.format_message(
            "Out of epochs. The mean distance from an example to the neuron that wins it went from {first} to {last}.",
            first=problem.compute_metric(problem.initial_W),
            last=Highlight(problem.compute_metric(W)),
        )

    def _summarize_hebbian_learning(self, W: Floats) -> Markup:
        if not W.any():
            return self.localizer.format_message(
                "Out of epochs, with w still 0: a neuron that never responds has nothing to reinforce."
            )
        return self.localizer.format_message(
            "Out of epochs. w turns to the direction where the examples reach furthest, and nothing stops its growth: it is {last} long.",
            last=Highlight(self.problem.compute_metric(W)),
        )

    def _summarize_supervised_learning(self, W: Floats) -> Markup:
        """An example on the boundary counts as misclassified."""
        localizer, problem = self.localizer, self.problem
        mistake_count = int(np.sum(problem.targets * (problem.inputs @ W[0]) <= 0))
        highlighted_count = Highlight(mistake_count, "pruned")
        if mistake_count and has_unequal_scales(self.x):
            return localizer.format_message(
                "Out of epochs, with {mistake_count} of {n} misclassified. A likely cause is the inputs' very different scales: standardise the columns.",
                mistake_count=highlighted_count,
                n=len(self.x),
            )
        if self.params.model == "correlation":
            return localizer.format_message(
                "Out of epochs. w has gained one class's examples and lost the other's. It misclassifies {mistake_count} of {n}.",
                mistake_count=highlighted_count,
                n=len(self.x),
            )
        initial_error, final_error = problem.compute_metric(problem.initial_W), problem.compute_metric(W)
        if final_error > OVERSHOOT_ERROR_RATIO * initial_error:
            return localizer.format_message(
                "Out of epochs. The error grew from {first} to {last}, because the updates overshoot. Lower the rate.",
                first=initial_error,
                last=Highlight(final_error),
            )
        return localizer.format_message(
            "Out of epochs. The error went from {first} to {last}, and the neuron misclassifies {mistake_count} of {n}.",
            first=initial_error,
            last=Highlight(final_error),
            mistake_count=highlighted_count,
            n=len(self.x),
        )

    def _format_weights(self, W: Floats) -> Markup:
        localizer, lines = self.localizer, []
        for m, w in enumerate(W[:MAX_PRINTED_NEURONS]):
            subscript = format_subscript(m + 1) if self.problem.is_competitive else ""
            lines.append(localizer.format_formula("w{m} = {w}", m=subscript, w=localizer.format_vector(w)))
        return localizer.join_lines(*lines)

    def _format_nets(self, nets: Floats) -> Markup:
        localizer = self.localizer
        terms = localizer.format_terms(nets.tolist(), localizer.separator + " ", MAX_PRINTED_NETS, "2")
        return localizer.format_formula("net = {nets}", nets=terms)
