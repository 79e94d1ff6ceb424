"""The question on the update of F in gradient boosting."""

from dataclasses import replace

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.boosting import (
    CorrectionAdded,
    CorrectionFitted,
)
from passo.lessons.boosting.gradient_narration import GradientBoostingNarrator
from passo.lessons.boosting.presenter import BoostingPresenter
from passo.sdk import (
    Explanation,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
    find_steps,
)

MAX_QUESTION_ROUNDS = 4


class GradientBoostingQuestions(BoostingPresenter):
    def create_quiz(self) -> Quiz:
        return collect_questions(self, find_step_indices(self.steps, CorrectionAdded)[:MAX_QUESTION_ROUNDS])

    @asks(CorrectionAdded)
    def ask_update(self, current: StepContext[CorrectionAdded]) -> Question:
        localizer, step, row = self.localizer, current.step, self._select_row(current)
        old_output = float(current.find_previous(CorrectionFitted).F[row])
        question = create_numeric_question(
            localizer.format_message("What does F become at x = {x}?", x=self.x[row, 0]),
            "F",
            float(step.F[row]),
            localizer.format_formula(
                "F = {F}<br>h = {h}{separator} η = {eta}",
                F=old_output,
                h=step.h[row],
                separator=localizer.separator,
                eta=self.params.rate,
            ),
            (float(old_output + step.h[row]), localizer.format_message("That leaves out the rate η.")),
            previous=old_output,
        )
        # The step's own formula may be about another example.
        narrator = GradientBoostingNarrator(self.context)
        explanation = Explanation(
            narrator.narrate_addition(current).sentence, narrator.format_update(current, row, "="), {}
        )
        return replace(question, explanation=explanation)

    def _select_row(self, current: StepContext[CorrectionAdded]) -> int:
        """The row with the largest residual whose F, which the question gives, is not an earlier answer."""
        steps = self.steps[: current.index + 1]
        answers: list[float] = []
        for before, after in zip(
            find_steps(steps, CorrectionFitted), find_steps(steps, CorrectionAdded), strict=True
        ):
            residuals = np.abs(self.problem.targets - before.F)
            row = int(argmax_with_tolerance(np.where(np.isin(before.F, answers), -1, residuals)))
            answers.append(float(after.F[row]))
        return row
