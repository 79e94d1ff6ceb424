"""The attention lesson's view."""

from collections.abc import Sequence

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.attention import (
    Predicted,
    change_context,
    predict_masked_word,
    self_attention,
    train_model,
)
from passo.lessons.attention.components import AttentionMatrix, ValueMap, VectorTable, create_word_targets
from passo.lessons.attention.narration import AttentionNarrator
from passo.lessons.attention.presenter import (
    MAX_LABEL_LENGTH,
    AttentionContext,
    compute_sentence_state,
    compute_sentence_states,
)
from passo.lessons.attention.problem import AttentionProblem
from passo.lessons.attention.questions import AttentionQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Layout,
    Metric,
    Quiz,
    Step,
    StepContext,
    Tool,
    View,
    _,
    find_last_step,
)
from passo.sdk.panels import truncate_text


def compute_max_weight(problem: AttentionProblem, current: StepContext[Step]) -> float:
    """The largest attention weight of the word that attends."""
    state = compute_sentence_state(problem, current)
    return float(state.attention.A[state.i].max())


MAX_ATTENTION_WEIGHT = Metric(_("Largest weight α"), compute_max_weight)


class AttentionView(View[AttentionProblem, Step]):
    def __init__(self, context: AttentionContext) -> None:
        super().__init__(context)
        self._states = compute_sentence_states(context)

    def create_layout(self) -> Layout:
        return Layout(
            main=AttentionMatrix(self.context, self._states),
            beside=ValueMap(self.context, self._states),
            side=VectorTable(self.context, self._states),
            main_width_fraction=0.59,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([train_model, self_attention, change_context, predict_masked_word])

    def create_narrators(self) -> Sequence[object]:
        return [AttentionNarrator(self.context, self._states)]

    def create_tools(self) -> Sequence[Tool]:
        words = self.problem.words
        targets = create_word_targets(words)
        follow_label = self.localizer.format_message("Follow a word")
        mask_label = self.localizer.format_message("Mask a word")
        return [
            Tool("word", follow_label, "pick", lambda gesture: {"word": words[gesture.target]}, targets),
            Tool("mask", mask_label, "pick", lambda gesture: {"masked": words[gesture.target]}, targets),
        ]

    def create_quiz(self) -> Quiz:
        return AttentionQuestions(self.context, self._states).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        p = find_last_step(self.steps, Predicted).p
        guess = self.problem.vocabulary[int(argmax_with_tolerance(p))]
        summary = {
            self.localizer.format_text("guess"): truncate_text(guess, MAX_LABEL_LENGTH),
            "p": self.localizer.format_percent(p.max()),
        }
        return ComparisonSpec(MAX_ATTENTION_WEIGHT, self._get_state_key, summary)

    def _get_state_key(self, current: StepContext[Step]) -> float:
        """The metric's value, except that two runs never diverge at their random start."""
        return compute_max_weight(self.problem, current) if current.index > 0 else 0
