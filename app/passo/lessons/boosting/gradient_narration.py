"""The sentence and formula of each gradient boosting step."""

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.boosting import (
    BoostingStep,
    CorrectionAdded,
    CorrectionFitted,
    GradientBoostingFinished,
    MeanPredicted,
    ResidualsComputed,
)
from passo.lessons.boosting.presenter import BoostingPresenter
from passo.sdk import (
    Highlight,
    Markup,
    Narration,
    StepContext,
    narrates,
)
from passo.sdk.formatting import format_subscript


class GradientBoostingNarrator(BoostingPresenter):
    """The formulas of a round follow the example with the largest residual."""

    @narrates(MeanPredicted)
    def narrate_start(self, current: StepContext[MeanPredicted]) -> Narration:
        sentence = self.localizer.format_message(
            "Start with the simplest model there is: the mean of y. Its mean squared error is {error}.",
            error=self._highlight_error(current.step),
        )
        return Narration(sentence, self.localizer.format_formula("F₀ ≈ {F}", F=current.step.F[0]))

    @narrates(ResidualsComputed)
    def narrate_residuals(self, current: StepContext[ResidualsComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        row = self._find_largest_residual(step)
        x, y = self.x[row]
        sentence = localizer.format_message(
            "Round {t}: the residuals are what F still misses. The largest is at x = {x}.", t=step.t, x=x
        )
        formula = localizer.format_formula(
            "r = y − F ≈ {y} − {F:p} ≈ {r}", y=y, F=step.F[row], r=Highlight(y - step.F[row], "pruned")
        )
        return Narration(sentence, formula)

    @narrates(CorrectionFitted)
    def narrate_correction(self, current: StepContext[CorrectionFitted]) -> Narration:
        localizer, step = self.localizer, current.step
        row = self._find_largest_residual(step)
        sentence = localizer.format_message(
            "Fit a small tree to the residuals, not to y. The best is {rule}, and each leaf predicts its mean residual.",
            rule=self.highlight_tree(step.tree),
        )
        return Narration(
            sentence, localizer.format_formula("h({x}) ≈ {h}", x=self.x[row, 0], h=Highlight(step.h[row]))
        )

    @narrates(CorrectionAdded)
    def narrate_addition(self, current: StepContext[CorrectionAdded]) -> Narration:
        previous = current.find_previous(CorrectionFitted)
        sentence = self.localizer.format_message(
            "Add {percentage} of the tree's correction to F. The mean squared error goes from {old} to {new}.",
            percentage=self.localizer.format_percent(self.params.rate),
            old=self.problem.compute_error(previous.F),
            new=self._highlight_error(current.step),
        )
        return Narration(sentence, self.format_update(current, self._find_largest_residual(previous), "≈"))

    @narrates(GradientBoostingFinished)
    def narrate_finish(self, current: StepContext[GradientBoostingFinished]) -> Narration:
        localizer, step = self.localizer, current.step
        sentence = localizer.format_message(
            "Round {t} was the last, and the training error is {error}. That error never rises, so only new data can tell when to stop.",
            t=step.t,
            error=self._highlight_error(step),
        )
        terms = localizer.format_terms([f"h{format_subscript(t)}" for t in range(1, step.t + 1)])
        return Narration(
            sentence, localizer.format_formula("F = F₀ + {eta}·({terms})", eta=self.params.rate, terms=terms)
        )

    def format_update(self, current: StepContext[CorrectionAdded], row: int, equality_sign: str) -> Markup:
        """The update of F for the example `row`, with `equality_sign` before its result."""
        return self.localizer.format_formula(
            "F({x}) ← {old} + {eta}·{h:p} " + equality_sign + " {new}",
            x=self.x[row, 0],
            old=current.find_previous(CorrectionFitted).F[row],
            eta=self.params.rate,
            h=Highlight(current.step.h[row]),
            new=current.step.F[row],
        )

    def _find_largest_residual(self, step: BoostingStep) -> int:
        return int(argmax_with_tolerance(np.abs(self.problem.targets - step.F)))

    def _highlight_error(self, step: BoostingStep) -> Highlight:
        return Highlight(self.problem.compute_error(step.F), "pruned")
