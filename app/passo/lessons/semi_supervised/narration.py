"""The sentence and formula of each step of label propagation and self-training."""

from passo.algorithms.semi_supervised import (
    NO_CLASS,
    Adopted,
    Converged,
    Finished,
    LimitReached,
    Linked,
    Propagated,
    SemiSupervisedStep,
    Started,
    Trained,
    predict_labels,
)
from passo.lessons.semi_supervised.presenter import SemiSupervisedPresenter, find_least_confident
from passo.sdk import Highlight, Markup, Narration, StepContext, find_steps, narrates


class SemiSupervisedNarrator(SemiSupervisedPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "Only {labeled} points have labels. The other {unlabeled} have none, but they show where the data are dense, and where the gaps lie.",
            labeled=len(self.problem.labeled_indices),
            unlabeled=self._unlabeled_count,
        )
        return Narration(sentence)

    @narrates(Linked)
    def narrate_graph(self, current: StepContext[Linked]) -> Narration:
        sentence = self.localizer.format_message(
            "Join each point to its nearest neighbours, with k = {k}. We assume that joined points tend to share a class.",
            k=self.params.k,
        )
        return Narration(sentence, self.localizer.format_message("{n} links", n=len(current.step.graph) // 2))

    @narrates(Propagated)
    def narrate_propagation(self, current: StepContext[Propagated]) -> Narration:
        localizer, step = self.localizer, current.step
        row, class_index, neighbors = self.find_largest_update(step)
        name = self.highlight_class(class_index)
        sentence = localizer.format_message(
            "Iteration {t}: each unlabelled point takes the mean of its neighbours' beliefs. The ringed one changes most, towards {name}.",
            t=step.t,
            name=name,
        )
        formula = localizer.format_formula(
            "F({name}) ← ({terms}) / {n}<br>≈ {F}",
            name=name,
            terms=localizer.format_terms(step.previous_F[neighbors, class_index].tolist()),
            n=len(neighbors),
            F=Highlight(step.F[row, class_index]),
        )
        return Narration(sentence, formula)

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        localizer, step = self.localizer, current.step
        accuracy = Highlight(self._format_accuracy(step))
        unreachable_count = int((predict_labels(step.F) == NO_CLASS).sum())
        if unreachable_count:
            sentence = localizer.format_message(
                "Converged, but no path leads from a label to {unreachable} of the points, so they stay unknown. The accuracy is {accuracy}.",
                unreachable=Highlight(unreachable_count, "pruned"),
                accuracy=accuracy,
            )
        else:
            sentence = localizer.format_message(
                "Converged: each belief is now the chance that a random walk meets that class first. The accuracy is {accuracy}.",
                accuracy=accuracy,
            )
        return Narration(sentence, self._format_correct_count(step))

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        step = current.step
        sentence = self.localizer.format_message(
            "Stopped at the limit of {t} iterations, with beliefs still spreading. The accuracy is {accuracy}.",
            t=step.t,
            accuracy=Highlight(self._format_accuracy(step)),
        )
        return Narration(sentence, self._format_correct_count(step))

    @narrates(Trained)
    def narrate_training(self, current: StepContext[Trained]) -> Narration:
        localizer, step = self.localizer, current.step
        labeled_count = int(step.Y.sum())
        if step.t == 1:
            sentence = localizer.format_message(
                "Fit logistic regression to the {labeled} given labels alone. This is the best that plain supervised learning can do.",
                labeled=labeled_count,
            )
        else:
            sentence = localizer.format_message(
                "Round {t}: fit logistic regression to the {labeled} labelled points, treating its own earlier guesses as facts.",
                t=step.t,
                labeled=labeled_count,
            )
        return Narration(sentence, self._format_correct_count(step))

    @narrates(Adopted)
    def narrate_adoption(self, current: StepContext[Adopted]) -> Narration:
        localizer, step = self.localizer, current.step
        action = localizer.format_plural(
            "Adopt the one guess that is sure enough as a label.",
            "Adopt the {n} guesses that are sure enough as labels.",
            len(step.adopted_indices),
        )
        error_count = int((predict_labels(step.Y) != self.y)[step.adopted_indices].sum())
        if error_count:
            assessment = localizer.format_plural(
                "One is wrong, and it will learn from that too.",
                "{n} are wrong, and it will learn from those too.",
                error_count,
            )
        else:
            assessment = localizer.format_message(
                "They lie far from the boundary, where a mistake is least likely."
            )
        row = find_least_confident(step)
        formula = localizer.format_formula(
            "min p = {numerator} / ({denominator})<br>= {p} ≥ {confidence}",
            **self.format_softmax_terms(step, row),
            p=Highlight(step.F[row].max()),
            confidence=self.params.confidence,
        )
        return Narration(action + " " + assessment, formula)

    @narrates(Finished)
    def narrate_finish(self, current: StepContext[Finished]) -> Narration:
        sentence = self.localizer.format_message(
            "No unlabelled point is left that it is sure of. The accuracy is {accuracy}, against {baseline} from the given labels alone.",
            accuracy=Highlight(self._format_accuracy(current.step)),
            baseline=self._format_accuracy(find_steps(self.steps, Trained)[0]),
        )
        return Narration(sentence, self._format_correct_count(current.step))

    @property
    def _unlabeled_count(self) -> int:
        return len(self.y) - len(self.problem.labeled_indices)

    def _format_accuracy(self, step: SemiSupervisedStep) -> str:
        return self.localizer.format_percent(self.problem.compute_accuracy(step.F))

    def _format_correct_count(self, step: SemiSupervisedStep) -> Markup:
        return self.localizer.format_message(
            "right: {correct} of {unlabeled} hidden labels",
            correct=round(self.problem.compute_accuracy(step.F) * self._unlabeled_count),
            unlabeled=self._unlabeled_count,
        )
