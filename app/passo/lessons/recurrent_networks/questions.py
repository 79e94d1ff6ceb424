"""Questions on the cell's next state, and on the error at the previous time."""

from passo.algorithms.recurrent_networks import ErrorPropagated, InputRead
from passo.lessons.recurrent_networks.presenter import RecurrentPresenter
from passo.lessons.recurrent_networks.trace import Trace
from passo.sdk import (
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)

STATE_QUESTION_COUNT = 3
ERROR_QUESTION_COUNT = 2


class RecurrentQuestions(RecurrentPresenter):
    def create_quiz(self) -> Quiz:
        state_indices = find_step_indices(self.steps, InputRead)[:STATE_QUESTION_COUNT]
        error_indices = find_step_indices(self.steps, ErrorPropagated)[:ERROR_QUESTION_COUNT]
        return collect_questions(self, state_indices + error_indices)

    @asks(InputRead)
    def ask_state(self, current: StepContext[InputRead]) -> Question:
        t, trace = current.step.t, self.get_trace(current.step.iteration)
        return self._ask_lstm_memory(t, trace) if self.problem.is_lstm else self._ask_simple_state(t, trace)

    @asks(ErrorPropagated)
    def ask_error(self, current: StepContext[ErrorPropagated]) -> Question:
        t, trace = current.step.t, self.get_trace(current.step.iteration)
        return self._ask_lstm_error(t, trace) if self.problem.is_lstm else self._ask_simple_error(t, trace)

    def _ask_simple_state(self, t: int, trace: Trace) -> Question:
        localizer = self.localizer
        w, h, u, x = (
            trace.recurrent_weight,
            trace.h[t - 1],
            trace.get_input_weight(t),
            self.problem.get_input(t),
        )
        if self.params.cell == "rnn":
            prompt = localizer.format_message(
                "The cell applies tanh, with the weight w on its state and u on its input. What is h at time {t}?",
                t=t,
            )
        else:
            prompt = localizer.format_message(
                "The cell is linear, with the weight w on its state and u on its input. What is h at time {t}?",
                t=t,
            )
        given_values = localizer.format_formula(
            "w = {w}{separator} h<sub>{t}</sub> = {h}<br>u = {u}{separator} x = {x}{separator} b = {b}",
            t=t - 1,
            w=w,
            h=h,
            u=u,
            x=x,
            b=trace.bias,
            separator=localizer.separator,
        )
        mistake = (w * h + u * x, localizer.format_message("Now apply tanh."))
        return create_numeric_question(prompt, "h", trace.h[t], given_values, mistake, previous=h)

    def _ask_lstm_memory(self, t: int, trace: Trace) -> Question:
        localizer, previous_C = self.localizer, trace.C[t - 1]
        f, i, _o, g = trace.gates[t]
        given_values = localizer.format_formula(
            "f = {f}{separator} C<sub>{t}</sub> = {C}<br>i = {i}{separator} C̃ = {g}",
            t=t - 1,
            f=f,
            C=previous_C,
            i=i,
            g=g,
            separator=localizer.separator,
        )
        prompt = localizer.format_message("What is the LSTM's memory C at time {t}?", t=t)
        mistake = (f * previous_C + g, localizer.format_message("The input gate scales the candidate."))
        return create_numeric_question(prompt, "C", trace.C[t], given_values, mistake, previous=previous_C)

    def _ask_simple_error(self, t: int, trace: Trace) -> Question:
        localizer, next_e, w = self.localizer, trace.e[t + 1], trace.recurrent_weight
        html = "e<sub>{t}</sub> = {e}<br>w = {w}"
        if self.params.cell == "linear":
            prompt = localizer.format_message(
                "The error e goes back through a linear cell. How much of it reaches time {t}?", t=t
            )
        else:
            prompt = localizer.format_message(
                "The error e goes back through a tanh cell. How much of it reaches time {t}?", t=t
            )
            html += "<br>h<sub>{t}</sub> = {h}"
        given_values = localizer.format_formula(html, t=t + 1, e=next_e, w=w, h=trace.h[t + 1])
        mistake = (next_e * w, localizer.format_message("Now multiply by the slope of the activation."))
        return create_numeric_question(prompt, "e", trace.e[t], given_values, mistake, previous=next_e)

    def _ask_lstm_error(self, t: int, trace: Trace) -> Question:
        localizer, next_e, f = self.localizer, trace.e[t + 1], trace.get_forget_gate(t + 1)
        prompt = localizer.format_message(
            "The error e goes back through an LSTM's forget gate f. How much of it reaches time {t}?", t=t
        )
        given_values = localizer.join_lines(
            localizer.format_formula(
                "e<sub>{t}</sub> = {e}<br>f<sub>{t}</sub> = {f}", t=t + 1, e=next_e, f=f
            ),
            localizer.format_message("through h: {error:+}", error=trace.compute_error_through_h(t)),
        )
        mistake = (next_e * f, localizer.format_message("Now add what returns through h."))
        return create_numeric_question(prompt, "e", trace.e[t], given_values, mistake, previous=next_e)
