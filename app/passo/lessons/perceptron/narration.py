"""The sentence and formula of each perceptron step."""

import numpy as np

from passo.algorithms.perceptron import (
    Converged,
    CycleDetected,
    EpochCompleted,
    EpochSummary,
    LimitReached,
    OutputComputed,
    Started,
    Weights,
    WeightsUpdated,
    compute_activation,
    compute_output,
)
from passo.algorithms.scales import has_unequal_scales
from passo.lessons.perceptron.presenter import PerceptronPresenter, highlight_label
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.formatting import format_coefficients


class PerceptronNarrator(PerceptronPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        if any(current.step.w[:2]):
            sentence = self.localizer.format_message(
                "The first weights draw a boundary where w·x + b = 0. The output is +1 on the side that w points to, and on the line itself."
            )
        else:
            sentence = self.localizer.format_message(
                "The weights start at zero, so there is no boundary yet: every point gets the same output, and sgn(0) counts as +1."
            )
        return Narration(sentence, self._format_model(current.step.w))

    @narrates(OutputComputed)
    def narrate_output(self, current: StepContext[OutputComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        x, d = self.get_example(step)
        v = compute_activation(step.w, x)
        y = compute_output(v)
        point = Highlight(localizer.format_vector(x, 2))
        if v == 0:
            sentence = localizer.format_message(
                "At {x} the activation is exactly 0, and sgn(0) counts as {y:+}.",
                x=point,
                y=highlight_label(y),
            )
        else:
            sentence = localizer.format_message(
                "At {x} the activation is {v}, so the output is {y:+}.",
                x=point,
                v=Highlight(v),
                y=highlight_label(y),
            )
        if y == d:
            verdict = localizer.format_message("That is its class, so nothing changes.")
        else:
            verdict = localizer.format_message("But its class is {d:+}: a mistake.", d=highlight_label(d))
        formula = localizer.format_formula(
            "v = {w1}·{x1:p} + {w2:p}·{x2:p} + {b:p} = {v}<br>e = d − y = {d} − {y:p} = {e}",
            w1=step.w[0],
            w2=step.w[1],
            b=step.w[2],
            x1=x[0],
            x2=x[1],
            v=Highlight(v),
            d=highlight_label(d),
            y=highlight_label(y),
            e=d - y,
        )
        return Narration(sentence + " " + verdict, formula)

    @narrates(WeightsUpdated)
    def narrate_update(self, current: StepContext[WeightsUpdated]) -> Narration:
        localizer, step = self.localizer, current.step
        x, d = self.get_example(step)
        old_w = current.find_previous(OutputComputed).w
        old_v, new_v = compute_activation(old_w, x), compute_activation(step.w, x)
        if d > 0:
            sentence = localizer.format_message(
                "The output was too low, so add the example to w: its activation rises from {old} to {new}.",
                old=old_v,
                new=Highlight(new_v),
            )
        else:
            sentence = localizer.format_message(
                "The output was too high, so subtract the example from w: its activation falls from {old} to {new}.",
                old=old_v,
                new=Highlight(new_v),
            )
        if compute_output(new_v) == d:
            verdict = localizer.format_message("Now it is right.")
        else:
            verdict = localizer.format_message("It is still wrong, but closer.")
        formula = localizer.format_formula(
            "w ← {w} + {eta}·{e:p}·{x} = {new_w}<br>b ← {b} + {eta}·{e:p} = {new_b}",
            w=localizer.format_vector(old_w[:2]),
            x=localizer.format_vector(x),
            new_w=Highlight(localizer.format_vector(step.w[:2])),
            b=old_w[2],
            new_b=Highlight(step.w[2]),
            eta=self.params.rate,
            e=2 * d,
        )
        return Narration(sentence + " " + verdict, formula)

    @narrates(EpochCompleted)
    def narrate_epoch(self, current: StepContext[EpochCompleted]) -> Narration:
        explanation = self.localizer.format_message(
            "A correction can spoil an earlier example, so all of them must be checked again."
        )
        return self._narrate_mistakes(current.step, explanation)

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        if has_unequal_scales(self.x):
            explanation = self.localizer.format_message(
                "It is the last allowed. A likely cause is the inputs' very different scales: standardise the columns."
            )
        else:
            explanation = self.localizer.format_message(
                "It is the last allowed: either the perceptron needs more, or no line separates these classes."
            )
        return self._narrate_mistakes(current.step, explanation)

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        sentence = self.localizer.format_message(
            "Converged: epoch {epoch} made no mistake, so the weights will never change again. They classify every example correctly.",
            epoch=Highlight(current.step.epoch),
        )
        return Narration(sentence, self._format_model(current.step.w))

    @narrates(CycleDetected)
    def narrate_cycle(self, current: StepContext[CycleDetected]) -> Narration:
        step = current.step
        if step.earlier_epoch:
            sentence = self.localizer.format_message(
                "A cycle: epoch {epoch} ends with the same weights as epoch {earlier}, so it would repeat for ever. No line separates these classes.",
                epoch=Highlight(step.epoch),
                earlier=Highlight(step.earlier_epoch),
            )
        else:
            sentence = self.localizer.format_message(
                "A cycle: epoch {epoch} ends with the first weights again, so it would repeat for ever. No line separates these classes.",
                epoch=Highlight(step.epoch),
            )
        return Narration(sentence, self._format_model(step.w))

    def _narrate_mistakes(self, step: EpochSummary, explanation: Markup) -> Narration:
        """The epoch's mistake count, followed by `explanation`."""
        sentence = self.localizer.format_plural(
            "Epoch {epoch} made one mistake.",
            "Epoch {epoch} made {n} mistakes.",
            step.mistake_count,
            epoch=Highlight(step.epoch),
        )
        return Narration(sentence + " " + explanation, self._format_model(step.w))

    def _format_model(self, w: Weights) -> Markup:
        """The weights and the bias, and the equation of the boundary if there is one."""
        localizer = self.localizer
        weights = localizer.format_formula(
            "w = {w}{separator} b = {b}",
            w=localizer.format_vector(w[:2]),
            b=w[2],
            separator=localizer.separator,
        )
        return localizer.join_lines(weights, self._format_boundary(w)) if any(w[:2]) else weights

    def _format_boundary(self, w: Weights) -> Markup:
        """The boundary's equation, with enough digits that rounding moves no example across it."""
        inputs = np.column_stack([self.x, np.ones(len(self.x))])
        margins = np.abs(inputs @ w)
        max_error = float(margins[margins > 0].min(initial=np.inf)) / 2
        terms = zip(w, np.abs(inputs).max(axis=0).tolist(), strict=True)
        w1, w2, b = format_coefficients(terms, max_error, self.localizer)
        return self.localizer.format_formula("{w1}·x₁ + {w2}·x₂ + {b} = 0", w1=w1, w2=w2, b=b)
