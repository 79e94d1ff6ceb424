"""The sentence and formula of each step of a recurrent network."""

import numpy as np

from passo.algorithms.recurrent_networks import (
    TEST_SIZE,
    Answered,
    ErrorPropagated,
    Evaluated,
    InputRead,
    InputReread,
    RecurrentStep,
    Started,
    TimeStep,
    WeightsUpdated,
)
from passo.lessons.recurrent_networks.presenter import RecurrentPresenter
from passo.lessons.recurrent_networks.trace import Trace
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates

CHANCE_LOSS = 0.67  # just below ln 2, the loss of always answering ½
HIGH_ACCURACY = 0.9
# Thresholds on the error that reaches the cue before training, relative to that at the last time.
EXPLODING_ERROR = 20
VANISHING_ERROR = 0.05


class RecurrentNarrator(RecurrentPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer, cue = self.localizer, self.problem.cue
        sentence = localizer.format_plural(
            "The task: after {n} more input of noise, say whether the first was +1. One cell, with the same weights, reads both.",
            "The task: after {n} more inputs of noise, say whether the first was +1. One cell, with the same weights, reads them all.",
            self.params.length - 1,
        )
        formula = localizer.format_formula(
            "x₁ = {cue:+} ⇒ d = {d}", cue=Highlight(cue, "best"), d=int(cue > 0)
        )
        return Narration(sentence, formula)

    @narrates(InputRead, InputReread)
    def narrate_input(self, current: StepContext[TimeStep]) -> Narration:
        step = current.step
        trace = self.get_trace(step.iteration)
        if self.problem.is_lstm:
            return Narration(self._describe_lstm_input(step, trace), self._format_lstm_update(step.t, trace))
        return Narration(self._describe_simple_input(step, trace), self._format_simple_update(step.t, trace))

    @narrates(Answered)
    def narrate_answer(self, current: StepContext[Answered]) -> Narration:
        sentence = self.localizer.format_message(
            "From the last h alone, the network gives {y} to a cue of +1. It was {cue:+}, and the error now goes back.",
            y=Highlight(self.localizer.format_percent(self.get_trace(current.step.iteration).y)),
            cue=self.problem.cue,
        )
        return Narration(sentence, self._format_answer(current.step))

    @narrates(ErrorPropagated)
    def narrate_error(self, current: StepContext[ErrorPropagated]) -> Narration:
        localizer, t, trace = self.localizer, current.step.t, self.get_trace(current.step.iteration)
        if self.problem.is_lstm:
            return self._narrate_lstm_error(t, trace)
        e, w = Highlight(trace.e[t], "pruned"), trace.recurrent_weight
        if self.params.cell == "linear":
            sentence = localizer.format_message(
                "Back to time {t}. Each step multiplies the error by the same w, {w:2}, so it is now {e} times what it was.",
                t=t,
                w=w,
                e=e,
            )
            html = "e<sub>{t}</sub> = {next_e}·{w:p} = {e}"
        else:
            sentence = localizer.format_message(
                "Back to time {t}. Each step multiplies the error by w and by the slope of tanh, so it is now {e} times what it was.",
                t=t,
                e=e,
            )
            html = "e<sub>{t}</sub> = e·w·(1 − h²)<br>= {next_e}·{w:p}·(1 − {h:p}²) = {e}"
        formula = localizer.format_formula(html, t=t, next_e=trace.e[t + 1], w=w, h=trace.h[t + 1], e=e)
        return Narration(sentence, formula)

    @narrates(WeightsUpdated)
    def narrate_update(self, current: StepContext[WeightsUpdated]) -> Narration:
        localizer, step = self.localizer, current.step
        sentence = localizer.format_message(
            "After iteration {n}, it gets {accuracy} of the test sequences right. The error reaches the cue multiplied by {factor}.",
            n=step.iteration,
            accuracy=Highlight(localizer.format_percent(step.accuracy), "done"),
            factor=Highlight(self.get_trace(step.iteration).e[1], "pruned"),
        )
        return Narration(sentence, localizer.format_formula("E = {E}", E=step.E))

    @narrates(Evaluated)
    def narrate_test(self, current: StepContext[Evaluated]) -> Narration:
        return Narration(self._describe_outcome(current.step), self._format_answer(current.step))

    def _describe_outcome(self, step: Evaluated) -> Markup:
        localizer, initial_error = self.localizer, self.get_trace(0).e[1]
        accuracy = Highlight(localizer.format_percent(step.accuracy), "done")
        if abs(initial_error) > EXPLODING_ERROR:
            return localizer.format_message(
                "The error explodes: at first it grew {factor} times on its way back, and only clipping keeps the steps sane. Accuracy is {accuracy}.",
                factor=Highlight(localizer.format_number(initial_error, 0), "pruned"),
                accuracy=accuracy,
            )
        if step.accuracy >= HIGH_ACCURACY and step.E > CHANCE_LOSS:
            return localizer.format_message(
                "It gets {accuracy} of {n} new sequences right, but by a hair: ŷ stays near ½, because almost nothing of the cue is left.",
                accuracy=accuracy,
                n=TEST_SIZE,
            )
        if step.accuracy >= HIGH_ACCURACY:
            return localizer.format_message(
                "It remembers: at the end of {n} new sequences, it names the cue rightly in {accuracy} of them.",
                n=TEST_SIZE,
                accuracy=accuracy,
            )
        if abs(initial_error) < VANISHING_ERROR:
            return localizer.format_message(
                "It forgets: only {accuracy} of {n} new sequences are right. From the start, a mere {factor} of the error reached the cue.",
                accuracy=accuracy,
                n=TEST_SIZE,
                factor=Highlight(localizer.format_number(initial_error), "pruned"),
            )
        return localizer.format_message(
            "Training is over, and {accuracy} of {n} new sequences are right. Try more iterations, or another rate.",
            accuracy=accuracy,
            n=TEST_SIZE,
        )

    def _format_answer(self, step: RecurrentStep) -> Markup:
        trace, (b, v) = self.get_trace(step.iteration), step.w[-2:]
        return self.localizer.format_formula(
            "ŷ = σ({v:2}·{h:p} + {b:2p}) = {y}", v=v, h=trace.h[-1], b=b, y=Highlight(trace.y)
        )

    def _describe_simple_input(self, step: TimeStep, trace: Trace) -> Markup:
        localizer, h = self.localizer, Highlight(trace.h[step.t])
        if step.t > 1:
            return localizer.format_message(
                "Time {t}: the old state is multiplied by w = {w:2} once more, and mixed with the noise. Now h = {h}.",
                t=step.t,
                w=trace.recurrent_weight,
                h=h,
            )
        if isinstance(step, InputReread):
            return localizer.format_message(
                "Now trained, the cell reads the cue again, and stores it as h = {h}.", h=h
            )
        return localizer.format_message(
            "The cue comes in, and leaves its trace in the state: h = {h}. That one number is all the memory there is.",
            h=h,
        )

    def _format_simple_update(self, t: int, trace: Trace) -> Markup:
        expression = "{w:2}·{previous_h:p} + {u:2p}·{x:p} + {b:2p}"
        if self.params.cell == "rnn":
            expression = f"tanh({expression})"
        return self.localizer.format_formula(
            "h<sub>{t}</sub> = " + expression + "<br>= {h}",
            t=t,
            w=trace.recurrent_weight,
            previous_h=trace.h[t - 1],
            u=trace.get_input_weight(t),
            x=self.problem.get_input(t),
            b=trace.bias,
            h=Highlight(trace.h[t]),
        )

    def _describe_lstm_input(self, step: TimeStep, trace: Trace) -> Markup:
        localizer, C = self.localizer, Highlight(trace.C[step.t])
        f, i = (Highlight(localizer.format_percent(gate), "best") for gate in trace.gates[step.t, :2])
        if step.t > 1:
            return localizer.format_message(
                "Time {t}: the forget gate keeps {f} of the memory, and the input gate lets in {i} of the candidate.",
                t=step.t,
                f=f,
                i=i,
            )
        if isinstance(step, InputReread):
            return localizer.format_message(
                "Now trained, the input gate opens to {i} for the cue, and the memory becomes {C:2}.",
                i=i,
                C=C,
            )
        return localizer.format_message(
            "The cue comes in. Each gate is a sigmoid unit; the input gate is {i} open, so the memory C becomes {C:2}.",
            i=i,
            C=C,
        )

    def _format_lstm_update(self, t: int, trace: Trace) -> Markup:
        f, i, o, g = trace.gates[t]
        return self.localizer.format_formula(
            "f = σ({b:2} + {w:2p}·{previous_h:2p} + {u:2p}·{x:p}) = {f:2}<br>"
            "C<sub>{t}</sub> = f C + i C̃ = {f:2}·{previous_C:2p} + {i:2}·{g:2p} = {C:2}<br>"
            "h<sub>{t}</sub> = o tanh C = {o:2}·{tanh_C:2p} = {h:2}",
            t=t,
            b=trace.bias,
            w=trace.recurrent_weight,
            previous_h=trace.h[t - 1],
            u=trace.get_input_weight(t),
            x=self.problem.get_input(t),
            f=Highlight(f, "best"),
            previous_C=trace.C[t - 1],
            i=Highlight(i, "best"),
            g=g,
            C=Highlight(trace.C[t]),
            o=Highlight(o, "best"),
            tanh_C=np.tanh(trace.C[t]),
            h=trace.h[t],
        )

    def _narrate_lstm_error(self, t: int, trace: Trace) -> Narration:
        e, f = Highlight(trace.e[t], "pruned"), Highlight(trace.get_forget_gate(t + 1), "best")
        sentence = self.localizer.format_message(
            "Back to time {t}. Along the memory, the error is multiplied only by the forget gate, {f:2}. With what returns through h, it is {e}.",
            t=t,
            f=f,
            e=e,
        )
        e_h = trace.compute_error_through_h(t)
        terms = "{next_e}·{f} + {e_h:p}" if e_h else "{next_e}·{f}"
        formula = self.localizer.format_formula(
            "e<sub>{t}</sub> = " + terms + " = {e}", t=t, next_e=trace.e[t + 1], f=f, e_h=e_h, e=e
        )
        return Narration(sentence, formula)
