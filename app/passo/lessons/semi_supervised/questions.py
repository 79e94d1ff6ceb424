"""Questions on a belief's next value, and on the classifier's confidence."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from passo.algorithms.arrays import GOLDEN_RATIO_CONJUGATE
from passo.algorithms.semi_supervised import DETAILED_ITERATION_COUNT, Adopted, Propagated, Trained
from passo.lessons.semi_supervised.components import BeliefPlot
from passo.lessons.semi_supervised.presenter import SemiSupervisedPresenter, find_least_confident
from passo.sdk import (
    Explanation,
    Highlight,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)

MAX_LISTED_BELIEFS = 8


def select_candidate(step: Adopted) -> int:
    """The point to ask about: one that stays unlabelled, if any, since adopted points all have a similar p."""
    unlabeled = np.flatnonzero(~step.Y.any(axis=1))
    if len(unlabeled) == 0:
        return find_least_confident(step)
    by_confidence = unlabeled[step.F[unlabeled].max(axis=1).argsort(kind="stable")]
    quantile = step.t * GOLDEN_RATIO_CONJUGATE % 1  # differs from round to round
    return int(by_confidence[int(quantile * len(by_confidence))])


class SemiSupervisedQuestions(SemiSupervisedPresenter):
    def create_quiz(self) -> Quiz:
        indices = find_step_indices(self.steps, Propagated, Adopted)
        return collect_questions(self, indices[:DETAILED_ITERATION_COUNT])

    @asks(Propagated)
    def ask_belief(self, current: StepContext[Propagated]) -> Question:
        localizer, step = self.localizer, current.step
        row, class_index, neighbors = self.find_largest_update(step)
        beliefs = step.previous_F[neighbors, class_index]
        if len(beliefs) <= MAX_LISTED_BELIEFS:
            given_values = localizer.format_formula("F: {beliefs}", beliefs=localizer.format_vector(beliefs))
        else:
            given_values = localizer.format_formula(
                "Σ F = {total}<br>n = {n}", total=beliefs.sum(), n=len(beliefs)
            )
        return create_numeric_question(
            localizer.format_message(
                "A point's neighbours believe this much in {name}. What does its own belief become?",
                name=self.highlight_class(class_index),
            ),
            "F",
            float(step.F[row, class_index]),
            given_values,
            (
                float(beliefs.sum()),
                localizer.format_message("That is their sum. Divide by the number of neighbours."),
            ),
            previous=float(step.previous_F[row, class_index]),
            panel_states={"main": self._plot.render_question(self.steps[current.index - 1], row)},
        )

    @asks(Adopted)
    def ask_confidence(self, current: StepContext[Adopted]) -> Question:
        localizer, step = self.localizer, current.step
        row = select_candidate(step)
        question = create_numeric_question(
            localizer.format_message(
                "The classifier gives the point at {x} these scores z, one for each class. What is the probability of its likeliest class?",
                x=Highlight(localizer.format_vector(self.x[row], 2)),
            ),
            "p",
            float(step.F[row].max()),
            localizer.format_formula(
                "z = {z}<br>p = e<sup>z</sup> / Σ e<sup>z</sup>",
                z=localizer.format_vector(self.compute_point_logits(step, row)),
            ),
            (float(step.F[row].min()), localizer.format_message("That is the least likely class.")),
            panel_states={"main": self._plot.render_question(current.find_previous(Trained), row)},
        )
        if row in step.adopted_indices:
            return question
        return replace(question, explanation=self._explain_rejection(step, row))

    @cached_property
    def _plot(self) -> BeliefPlot:
        return BeliefPlot(self.context)

    def _explain_rejection(self, step: Adopted, row: int) -> Explanation:
        """Why `step` does not adopt the point `row`."""
        probability = Highlight(float(step.F[row].max()))
        sentence = self.localizer.format_message(
            "This round adopts the guesses that reach {confidence}. That point has only {p}, so it stays unlabelled.",
            confidence=self.params.confidence,
            p=probability,
        )
        formula = self.localizer.format_formula(
            "p = {numerator} / ({denominator})<br>= {p}",
            **self.format_softmax_terms(step, row),
            p=probability,
        )
        return Explanation(sentence, formula, {"main": self._plot.render_question(step, row)})
