"""The sentence and formula of each step that evaluates clusters: across starts, across K, or by a score."""

import numpy as np

from passo.algorithms.arrays import Ints
from passo.algorithms.k_means import scores
from passo.algorithms.k_means.steps import (
    BestStartKept,
    ClassesCompared,
    KChosen,
    KTried,
    SilhouetteMeasured,
    Stopped,
)
from passo.lessons.k_means.presenter import KMeansPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, find_steps, narrates

MAX_LISTED_STARTS = 10
MAX_PURITY_TERMS = 5


class EvaluationNarrator(KMeansPresenter):
    @narrates(BestStartKept)
    def narrate_best_start(self, current: StepContext[BestStartKept]) -> Narration:
        localizer, J = self.localizer, Highlight(current.step.J)
        distortions = [step.J for step in find_steps(self.steps, Stopped)]
        sentence = localizer.format_message(
            "Keep start {number} of {count}: none ended with a lower J than its {J:2}. More starts make a poor local minimum less likely.",
            number=current.step.start_index + 1,
            count=len(distortions),
            J=J,
        )
        terms = localizer.format_terms(
            distortions, f"{localizer.separator} ", max_count=MAX_LISTED_STARTS, spec="2"
        )
        return Narration(sentence, localizer.format_formula("J = min({terms}) = {J:2}", terms=terms, J=J))

    @narrates(KTried)
    def narrate_trial(self, current: StepContext[KTried]) -> Narration:
        localizer, step = self.localizer, current.step
        k, J = len(step.mu), Highlight(step.J)
        if k == 1:
            sentence = localizer.format_message(
                "With K = 1 all the points share one centroid, and J is {J:1}. A silhouette needs a second cluster.",
                J=J,
            )
            return Narration(sentence, localizer.format_formula("J(1) = {J:1}", J=J))
        previous_J, S = current.find_previous(KTried).J, Highlight(step.silhouette, "best")
        if previous_J > step.J:
            sentence = localizer.format_message(
                "With K = {k}, J falls from {before:1} to {J:1}, as another centroid nearly always makes it. The mean silhouette is {S:2}.",
                k=k,
                before=previous_J,
                J=J,
                S=S,
            )
        else:
            sentence = localizer.format_message(
                "With K = {k}, J is {J:1}, no lower than before, because these starts ended in a poor local minimum. The mean silhouette is {S:2}.",
                k=k,
                J=J,
                S=S,
            )
        formula = localizer.format_formula(
            "J({previous_k}) − J({k}) = {before:1} − {J:1} = {decrease:1}",
            previous_k=k - 1,
            k=k,
            before=previous_J,
            J=J,
            decrease=previous_J - step.J,
        )
        return Narration(sentence, formula + self._format_subsample_note())

    @narrates(KChosen)
    def narrate_choice(self, current: StepContext[KChosen]) -> Narration:
        localizer, step = self.localizer, current.step
        if len(step.mu) == 1:
            sentence = localizer.format_message(
                "No K that was tried gives a silhouette above 0, so one cluster is kept. Raise K to try more."
            )
            return Narration(sentence)
        k = Highlight(len(step.mu))
        sentence = localizer.format_message(
            "Choose K = {k}: its silhouette is the highest. J alone cannot choose, since it keeps falling; look for the elbow where its fall slows.",
            k=k,
        )
        formula = localizer.format_formula("S({k}) = {S}", k=k, S=Highlight(step.silhouette, "best"))
        return Narration(sentence, formula + self._format_subsample_note())

    @narrates(SilhouetteMeasured)
    def narrate_silhouette(self, current: StepContext[SilhouetteMeasured]) -> Narration:
        localizer, step = self.localizer, current.step
        if len(np.unique(step.labels)) == 1:
            sentence = localizer.format_message(
                "The silhouette compares a point's cluster with the next nearest, so with one cluster it is taken as 0."
            )
            return Narration(sentence, Markup("S = 0"))
        sentence = localizer.format_message(
            "The mean silhouette is {mean:2}, on a scale from −1 to 1. The worst placed point is {point}: on average {a:2} from its own cluster and {b:2} from the next.",
            mean=Highlight(step.silhouette, "best"),
            point=Highlight(localizer.format_vector(self.x[step.worst_row], 2)),
            a=step.a,
            b=step.b,
        )
        return Narration(sentence, self._format_silhouette(step.a, step.b, step.S))

    def _format_silhouette(self, a: float, b: float, S: float) -> Markup:
        localizer = self.localizer
        if a == 0 and S == 0:
            return localizer.format_message("A point alone in its cluster has S = 0.")
        if a == 0:
            return Markup("S = 1")
        formula = localizer.format_formula(
            "S = {symbols} = {numbers} ≈ {S:2}",
            symbols=localizer.format_fraction("b − a", f"max(a{localizer.separator} b)"),
            numbers=localizer.format_fraction(
                localizer.format_formula("{b:2} − {a:2}", a=a, b=b), localizer.format_number(max(a, b), 2)
            ),
            S=Highlight(S),
        )
        return formula + self._format_subsample_note()

    def _format_subsample_note(self) -> Markup:
        """An extra formula line if the silhouette is averaged over a subsample, and otherwise empty."""
        if len(self.x) <= scores.MAX_SILHOUETTE_POINTS:
            return Markup()
        note = self.localizer.format_message(
            "S is averaged over {count} of the points.", count=scores.MAX_SILHOUETTE_POINTS
        )
        return self.localizer.format_formula("<br>") + note

    @narrates(ClassesCompared)
    def narrate_comparison(self, current: StepContext[ClassesCompared]) -> Narration:
        localizer, m, n = self.localizer, current.step.confusion, len(self.x)
        accuracy = scores.compute_accuracy(m)
        correct_count = round(accuracy * n)
        sentence = localizer.format_message(
            "The points now show the true classes, which the algorithm never saw. Pairing each cluster with a different class gets at best {correct} of {n} points right.",
            correct=Highlight(correct_count),
            n=n,
        )
        accuracy_line = localizer.format_message(
            "accuracy = {correct} / {n} = {value}", correct=correct_count, n=n, value=Highlight(accuracy)
        )
        return Narration(
            sentence, localizer.join_lines(accuracy_line, self._format_purity(m), self._format_nmi(m))
        )

    def _format_purity(self, m: Ints) -> Markup:
        majority_counts = m.max(axis=1)
        if len(majority_counts) <= MAX_PURITY_TERMS:
            terms = self.localizer.format_terms(majority_counts.tolist(), max_count=MAX_PURITY_TERMS)
        else:
            terms = majority_counts.sum()
        return self.localizer.format_message(
            "purity = ({terms}) / {n} = {value}",
            terms=terms,
            n=len(self.x),
            value=Highlight(scores.compute_purity(m)),
        )

    def _format_nmi(self, m: Ints) -> Markup:
        mutual_information, class_entropy, cluster_entropy = scores.compute_nmi_terms(m)
        nmi = Highlight(scores.compute_nmi(m))
        if class_entropy + cluster_entropy == 0:
            return self.localizer.format_formula("NMI = {nmi}", nmi=nmi)
        return self.localizer.format_formula(
            "NMI = 2 × {mutual_information} / ({class_entropy} + {cluster_entropy}) ≈ {nmi}",
            mutual_information=mutual_information,
            class_entropy=class_entropy,
            cluster_entropy=cluster_entropy,
            nmi=nmi,
        )
