"""Questions on the focus word's scores, their scaling, and the softmax."""

import math

import numpy as np

from passo.algorithms.attention import D_K, Normalized, Scaled, Scored
from passo.lessons.attention.presenter import AttentionPresenter, quote_word
from passo.sdk import (
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)


class AttentionQuestions(AttentionPresenter):
    def create_quiz(self) -> Quiz:
        # The focus word is the first to attend, and it scores one key in each step.
        score_indices = find_step_indices(self.steps, Scored)[: len(self.problem.words)]
        if self.params.scaled:
            indices = [score_indices[0], score_indices[-1], find_step_indices(self.steps, Scaled)[0]]
        else:
            indices = sorted({score_indices[0], score_indices[1], score_indices[-1]})
        return collect_questions(self, [*indices, find_step_indices(self.steps, Normalized)[0]])

    @asks(Scored)
    def ask_score(self, current: StepContext[Scored]) -> Question:
        step = current.step
        localizer, state = self.localizer, self.states[current.index]
        score = state.attention.S[step.i, step.j]
        return create_numeric_question(
            localizer.format_message(
                "Before any scaling, what score does {word} give to {key}?",
                word=state.quoted_word,
                key=quote_word(state.labels[step.j], "done"),
            ),
            "q·k",
            score,
            localizer.format_formula(
                "q = {q}<br>k = {k}",
                q=localizer.format_vector(state.attention.Q[step.i]),
                k=localizer.format_vector(state.attention.K[step.j]),
            ),
            (score / math.sqrt(D_K), localizer.format_message("The scaling comes later.")),
        )

    @asks(Scaled)
    def ask_scaled_score(self, current: StepContext[Scaled]) -> Question:
        localizer, state = self.localizer, self.states[current.index]
        score = state.attention.S[state.i, state.top_index]
        return create_numeric_question(
            localizer.format_message(
                "What does the score of {key} become, once it is scaled?", key=state.quoted_top_word
            ),
            "s",
            score / self.problem.model.scale,
            localizer.format_formula("q·k = {s}<br>dₖ = 2", s=score),
            (score / D_K, localizer.format_message("Divide by the square root of dₖ.")),
            previous=score,
        )

    @asks(Normalized)
    def ask_attention_weight(self, current: StepContext[Normalized]) -> Question:
        localizer, state = self.localizer, self.states[current.index]
        scores = state.attention.S[state.i] / self.problem.model.scale
        return create_numeric_question(
            localizer.format_message(
                "What weight α does the softmax give to {key}?", key=state.quoted_top_word
            ),
            "α",
            state.top_weight,
            localizer.format_formula(
                "s = {s}<br>Σ e<sup>s</sup> = {total}",
                s=scores[state.top_index],
                total=localizer.format_exponential(float(np.logaddexp.reduce(scores)), 3),
            ),
        )
