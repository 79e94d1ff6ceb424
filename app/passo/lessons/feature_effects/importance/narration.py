"""The sentence and formula of each step of permutation importance."""

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.feature_effects import (
    BaselineMeasured,
    ImportanceComputed,
    ImportanceStarted,
    Ranked,
    Shuffled,
)
from passo.lessons.feature_effects.importance.components import ImportancePresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates

NEGLIGIBLE_IMPORTANCE = 0.02
MAX_CHANCE_IMPORTANCE = 0.05  # the "5 points" of the concluding sentence


class ImportanceNarrator(ImportancePresenter):
    @narrates(ImportanceStarted)
    def narrate_start(self, current: StepContext[ImportanceStarted]) -> Narration:
        sentence = self.localizer.format_message(
            "The model is trained, and stays fixed. We only ask it about {n} rows that it never saw.",
            n=len(self.x),
        )
        return Narration(sentence)

    @narrates(BaselineMeasured)
    def narrate_baseline(self, current: StepContext[BaselineMeasured]) -> Narration:
        sentence = self.localizer.format_message(
            "With the rows as they are, the model gets {e} wrong. Every shuffle will be measured against that.",
            e=self._highlight_error(current.step.error),
        )
        return Narration(sentence, self._format_error_formula(current.step.error))

    @narrates(Shuffled)
    def narrate_shuffle(self, current: StepContext[Shuffled]) -> Narration:
        localizer, step = self.localizer, current.step
        name, error = Highlight(self.column_names[step.j]), self._highlight_error(step.error)
        if step.error == self.baseline.error:
            sentence = localizer.format_message(
                "Shuffle {k} of {name}: the column keeps its values, but loses its tie to the class. The error stays at {e}.",
                k=step.repeat,
                name=name,
                e=error,
            )
        else:
            sentence = localizer.format_message(
                "Shuffle {k} of {name}: the column keeps its values, but loses its tie to the class. The error goes from {baseline} to {e}.",
                k=step.repeat,
                name=name,
                baseline=localizer.format_percent(self.baseline.error),
                e=error,
            )
        return Narration(sentence, self._format_error_formula(step.error))

    @narrates(ImportanceComputed)
    def narrate_importance(self, current: StepContext[ImportanceComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        name = Highlight(self.column_names[step.j])
        if step.importance < -NEGLIGIBLE_IMPORTANCE:
            sentence = localizer.format_message(
                "Scrambling {name} even lowers the error. So the model gains nothing from it, and the difference is chance.",
                name=name,
            )
        elif step.importance <= NEGLIGIBLE_IMPORTANCE:
            sentence = localizer.format_message(
                "Scrambling {name} adds little or nothing to the error. The model ignores it, or finds the same information in another column.",
                name=name,
            )
        else:
            sentence = localizer.format_message(
                "On average, scrambling {name} adds {rise:1} percentage points to the error. That is its importance.",
                name=name,
                rise=Highlight(100 * step.importance),
            )
        formula = localizer.format_formula(
            "({errors}) / {repeats} − {baseline}<br>= {rise}",
            errors=localizer.format_terms([localizer.format_percent(error) for error in step.errors]),
            repeats=len(step.errors),
            baseline=localizer.format_percent(self.baseline.error),
            rise=Highlight(localizer.format_percent(step.importance)),
        )
        return Narration(sentence, formula)

    @narrates(Ranked)
    def narrate_ranking(self, current: StepContext[Ranked]) -> Narration:
        localizer, importances = self.localizer, current.step.importances
        best = Highlight(self.column_names[int(argmax_with_tolerance(importances))], "best")
        if importances.max() <= MAX_CHANCE_IMPORTANCE:
            sentence = localizer.format_message(
                "No column adds more than 5 points to the error of {baseline}. Differences so small may be mere chance.",
                baseline=localizer.format_percent(self.baseline.error),
            )
        elif len(importances) > 1 and np.sum(importances > 0) == 1:
            sentence = localizer.format_message(
                "This model leans only on {best}. That describes the model, not what matters in the world.",
                best=best,
            )
        elif np.ptp(importances) == 0:
            sentence = localizer.format_message(
                "Shuffling makes the same difference in every column, so none ranks above another."
            )
        else:
            sentence = localizer.format_message(
                "This model leans most on {best}, and least on {worst}. That describes the model, not what matters in the world.",
                best=best,
                worst=Highlight(self.column_names[int(argmax_with_tolerance(-importances))], "done"),
            )
        return Narration(sentence)

    def _highlight_error(self, error: float) -> Highlight:
        return Highlight(self.localizer.format_percent(error), "pruned")

    def _format_error_formula(self, error: float) -> Markup:
        return self.localizer.format_formula(
            "e = {error_count} / {n} = {e}",
            error_count=round(error * len(self.x)),
            n=len(self.x),
            e=self._highlight_error(error),
        )
