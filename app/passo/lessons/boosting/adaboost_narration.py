"""The sentence and formula of each AdaBoost step."""

import math

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.boosting import (
    AdaBoostFinished,
    AlphaComputed,
    BoostingStep,
    ExamplesReweighted,
    LearnerAdded,
    LearnerFitted,
    LearnerRejected,
    LearnerStep,
    PerfectLearnerFound,
    WeightsInitialized,
)
from passo.lessons.boosting.presenter import BoostingPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, find_steps, narrates


def compute_normalizer(epsilon: float) -> float:
    """The sum of the updated weights before they are normalised."""
    return 2 * math.sqrt(epsilon * (1 - epsilon))


class AdaBoostPresenter(BoostingPresenter):
    """Selects the examples and values that both the formulas and the questions use."""

    @property
    def median_row(self) -> int:
        """The example with the median first coordinate, on which the trees often disagree."""
        return int(self.x[:, 0].argsort(kind="stable")[len(self.x) // 2])

    def list_additions(self, current: StepContext[BoostingStep]) -> list[LearnerAdded]:
        """The steps that added a tree, up to and including the current one."""
        return find_steps(self.steps[: current.index + 1], LearnerAdded)

    def list_error_weights(self, step: LearnerStep) -> list[float]:
        """The weights of the examples that the step's tree misclassifies."""
        return list(step.w[step.h != self.problem.targets].tolist())

    def find_heaviest_error(self, step: LearnerStep) -> int:
        """The row with the largest weight among those that the step's tree misclassifies."""
        return int(argmax_with_tolerance(step.w * (step.h != self.problem.targets)))


class AdaBoostNarrator(AdaBoostPresenter):
    @narrates(WeightsInitialized)
    def narrate_start(self, current: StepContext[WeightsInitialized]) -> Narration:
        localizer, n = self.localizer, len(self.y)
        sentence = localizer.format_message(
            "All {n} examples start with the same weight. Class {positive} is +1, and class {negative} is −1.",
            n=n,
            positive=self.highlight_class(1),
            negative=self.highlight_class(0),
        )
        return Narration(sentence, localizer.format_formula("w = 1/{n} = {w}", n=n, w=1 / n))

    @narrates(LearnerFitted)
    def narrate_learner(self, current: StepContext[LearnerFitted]) -> Narration:
        localizer, step = self.localizer, current.step
        epsilon, weights = Highlight(step.epsilon, "pruned"), self.list_error_weights(step)
        sentence = localizer.format_message(
            "Round {t}: the best tree for these weights is {rule}. The examples that it gets wrong weigh {epsilon} in all.",
            t=step.t,
            rule=self.highlight_tree(step.tree),
            epsilon=epsilon,
        )
        formula = localizer.format_formula(
            "ε = {terms} = {epsilon}" if len(weights) > 1 else "ε = {terms}",
            terms=localizer.format_terms(weights or [0]),
            epsilon=epsilon,
        )
        return Narration(sentence, formula)

    @narrates(LearnerRejected)
    def narrate_rejection(self, current: StepContext[LearnerRejected]) -> Narration:
        sentence = self.localizer.format_message(
            "The best tree is no better than a coin, so it would get no say, and the weights would never change. Boosting stops."
        )
        return Narration(sentence, self.localizer.format_formula("α = ½ ln(½ / ½) = 0"))

    @narrates(PerfectLearnerFound)
    def narrate_perfect_learner(self, current: StepContext[PerfectLearnerFound]) -> Narration:
        sentence = self.localizer.format_message(
            "This tree makes no mistake, so its say would be infinite. There is nothing left to boost, and it answers alone."
        )
        return Narration(sentence, self.localizer.format_formula("ε = 0 ⇒ α → ∞"))

    @narrates(AlphaComputed)
    def narrate_alpha(self, current: StepContext[AlphaComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        epsilon, alpha = Highlight(step.epsilon, "pruned"), Highlight(step.alpha)
        sentence = localizer.format_message(
            "An error of {epsilon} earns it a say of {alpha}. The further below one half the error is, the larger the say.",
            epsilon=epsilon,
            alpha=alpha,
        )
        formula = localizer.format_formula(
            "α = ½ ln((1 − ε) / ε)<br>≈ ½ ln({accuracy} / {epsilon}) ≈ {alpha}",
            accuracy=1 - step.epsilon,
            epsilon=epsilon,
            alpha=alpha,
        )
        return Narration(sentence, formula)

    @narrates(LearnerAdded)
    def narrate_addition(self, current: StepContext[LearnerAdded]) -> Narration:
        localizer, row = self.localizer, self.median_row
        sentence = localizer.format_message(
            "Add its vote to the ensemble, weighted by its say. Together the trees now misclassify {error_count} of the {n} examples.",
            error_count=self._highlight_error_count(current.step),
            n=len(self.y),
        )
        terms = [step.alpha * int(step.h[row]) for step in self.list_additions(current)]
        output = localizer.format_formula(
            "F(x<sub>{i}</sub>) = {terms} = {output}" if len(terms) > 1 else "F(x<sub>{i}</sub>) = {output}",
            i=self.params.get_row_number(row),
            terms=localizer.format_terms(terms),
            output=Highlight(current.step.F[row]),
        )
        return Narration(sentence, localizer.join_lines(self._format_ensemble(current), output))

    @narrates(ExamplesReweighted)
    def narrate_reweighting(self, current: StepContext[ExamplesReweighted]) -> Narration:
        localizer, step, previous = self.localizer, current.step, current.find_previous(LearnerAdded)
        row = self.find_heaviest_error(previous)
        sentence = localizer.format_message(
            "Its mistakes grow heavier and the rest lighter, until the mistakes hold half the weight. The next tree must attend to them."
        )
        update = localizer.format_formula(
            "w<sub>{i}</sub> ← {old}·e<sup>{alpha}</sup> / {normalizer} ≈ {new}",
            i=self.params.get_row_number(row),
            old=previous.w[row],
            alpha=step.alpha,
            normalizer=compute_normalizer(step.epsilon),
            new=Highlight(step.w[row], "pruned"),
        )
        factors = localizer.format_message(
            "wrong ×{error_factor:2}, right ×{correct_factor:2}",
            error_factor=0.5 / step.epsilon,
            correct_factor=0.5 / (1 - step.epsilon),
        )
        return Narration(sentence, localizer.join_lines(update, factors))

    @narrates(AdaBoostFinished)
    def narrate_finish(self, current: StepContext[AdaBoostFinished]) -> Narration:
        step = current.step
        sentence = self.localizer.format_message(
            "Round {t} was the last. The ensemble misclassifies {error_count} of {n}, and the heaviest example holds {percentage} of the weight.",
            t=step.t,
            error_count=Highlight(int((step.predictions != self.problem.targets).sum()), "pruned"),
            n=len(self.y),
            percentage=self.localizer.format_percent(step.w.max()),
        )
        return Narration(sentence, self._format_ensemble(current))

    def _highlight_error_count(self, step: BoostingStep) -> Highlight:
        return Highlight(round(self.problem.compute_error(step.F) * len(self.y)), "pruned")

    def _format_ensemble(self, current: StepContext[BoostingStep]) -> Markup:
        localizer = self.localizer
        terms = [
            localizer.format_formula("{alpha} h<sub>{t}</sub>", alpha=step.alpha, t=step.t)
            for step in self.list_additions(current)
        ]
        return localizer.format_formula("F = {terms}", terms=localizer.format_terms(terms))
