"""What the attention lesson's components, narrator and questions share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from passo.algorithms.arrays import Floats, argmax_with_tolerance
from passo.algorithms.attention import (
    Attention,
    ContextChanged,
    RowStep,
    SentenceStep,
    TrainingStep,
    compute_attention,
)
from passo.lessons.attention.problem import AttentionProblem
from passo.sdk import Highlight, Presenter, Step, StepContext, ViewContext
from passo.sdk.panels import Role, truncate_text

MAX_LABEL_LENGTH = 10
AttentionContext = ViewContext[AttentionProblem, Step]


class SentenceState(NamedTuple):
    """The sentence that a step shows, and its attention under that step's weights."""

    words: Sequence[str]
    labels: Sequence[str]  # the words, truncated for display
    attention: Attention
    i: int  # the index of the word that attends

    @property
    def top_index(self) -> int:
        """The index of the word with the largest attention weight."""
        return int(argmax_with_tolerance(self.attention.A[self.i]))

    @property
    def top_weight(self) -> float:
        return float(self.attention.A[self.i, self.top_index])

    @property
    def z(self) -> Floats:
        return np.asarray(self.attention.Z[self.i])

    @property
    def quoted_word(self) -> Highlight:
        return quote_word(self.labels[self.i])

    @property
    def quoted_top_word(self) -> Highlight:
        return quote_word(self.labels[self.top_index], "done")

    @property
    def ranked_indices(self) -> list[int]:
        """The words' indices, by decreasing attention weight."""
        return list(np.argsort(-self.attention.A[self.i], kind="stable").tolist())


def truncate_words(words: Sequence[str]) -> list[str]:
    return [truncate_text(word, MAX_LABEL_LENGTH) for word in words]


def quote_word(word: str, role: Role = "current") -> Highlight:
    return Highlight(f"“{word}”", role)


def compute_sentence_state(problem: AttentionProblem, current: StepContext[Step]) -> SentenceState:
    step = current.step
    if isinstance(step, SentenceStep):
        words = problem.other_words if isinstance(step, ContextChanged) else problem.masked_sentence
        return SentenceState(words, truncate_words(words), step.attention, step.i)
    training_step = step if isinstance(step, TrainingStep) else current.find_previous(TrainingStep)
    attention = compute_attention(problem.model, training_step.w, problem.encode_words(problem.words))
    i = step.i if isinstance(step, RowStep) else problem.focus_index
    return SentenceState(problem.words, truncate_words(problem.words), attention, i)


def compute_sentence_states(context: AttentionContext) -> list[SentenceState]:
    """One state for each step. A `RowStep` reuses the attention of the step before it."""
    states: list[SentenceState] = []
    for index, step in enumerate(context.steps):
        if isinstance(step, RowStep):
            states.append(states[-1]._replace(i=step.i))
        else:
            states.append(compute_sentence_state(context.problem, context.get_step_context(index)))
    return states


class AttentionPresenter(Presenter[AttentionProblem, Step]):
    def __init__(self, context: AttentionContext, states: Sequence[SentenceState]) -> None:
        """`states` comes from `compute_sentence_states`."""
        super().__init__(context)
        self.states = states

    def get_main_state(self, current: StepContext[Step]) -> SentenceState:
        """For a `ContextChanged` step: the focus word in the main sentence, which the step before shows."""
        return self.states[current.index - 1]._replace(i=self.problem.focus_index)
