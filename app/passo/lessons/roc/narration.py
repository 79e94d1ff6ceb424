"""The sentence and formula of each ROC step."""

from passo.algorithms.roc import (
    AreaComputed,
    ConfusionMatrix,
    EqualErrorFound,
    Lowered,
    Reported,
    RocStep,
    Started,
    YoudenFound,
)
from passo.lessons.roc.presenter import RocPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates

IMBALANCE_RATIO = 4  # with more negatives for each positive, the narration warns about accuracy


class RocNarrator(RocPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "With the threshold above every score, nothing is called {name}, rightly or wrongly. So the curve starts at the origin.",
            name=self.highlight_class(self.problem.positive_class),
        )
        return Narration(sentence, self._format_rates(current.step.matrix))

    @narrates(Lowered)
    def narrate_lowering(self, current: StepContext[Lowered]) -> Narration:
        localizer, t = self.localizer, Highlight(self.format_threshold(current.step))
        matrix, previous = current.step.matrix, current.find_previous(RocStep).matrix
        new_positives, new_negatives = matrix.TP - previous.TP, matrix.FP - previous.FP
        if new_positives and new_negatives:
            sentence = localizer.format_message(
                "Lowering t to {t} lets in positives ({positives}) and negatives ({negatives}) together, so the curve moves on a slant.",
                t=t,
                positives=Highlight(new_positives, "best"),
                negatives=Highlight(new_negatives, "pruned"),
            )
        elif new_positives:
            sentence = localizer.format_plural(
                "Lowering t to {t} lets in a positive: one more hit, so the curve goes up.",
                "Lowering t to {t} lets in {n} positives: more hits, so the curve goes up.",
                new_positives,
                t=t,
            )
        else:
            sentence = localizer.format_plural(
                "Lowering t to {t} lets in a negative: a false alarm, so the curve goes right.",
                "Lowering t to {t} lets in {n} negatives: false alarms, so the curve goes right.",
                new_negatives,
                t=t,
            )
        return Narration(sentence, self._format_rates(matrix))

    @narrates(AreaComputed)
    def narrate_area(self, current: StepContext[AreaComputed]) -> Narration:
        step = current.step
        P, N, AUC = step.matrix.positive_count, step.matrix.negative_count, Highlight(step.AUC)
        sentence = self.localizer.format_message(
            "The area is {AUC}: the chance that a random positive outscores a random negative, with a tie counting half.",
            AUC=AUC,
        )
        formula = self.localizer.format_formula(
            "AUC = {pairs} / ({P}·{N}) = {AUC}", pairs=step.AUC * P * N, P=P, N=N, AUC=AUC
        )
        return Narration(sentence, formula)

    @narrates(YoudenFound)
    def narrate_youden_index(self, current: StepContext[YoudenFound]) -> Narration:
        localizer, step = self.localizer, current.step
        if step.J <= 0:
            sentence = localizer.format_message(
                "The curve never rises above the diagonal, so no threshold beats guessing. Perhaps the other class is the positive one."
            )
            return Narration(sentence, localizer.format_formula("J = max(TPR − FPR) = 0"))
        sentence = localizer.format_message(
            "The curve is highest above the diagonal at t = {t}. That is Youden's choice, which weighs both rates equally.",
            t=Highlight(self.format_threshold(step)),
        )
        formula = localizer.format_formula(
            "J = TPR − FPR = {TPR} − {FPR} = {J}",
            TPR=step.matrix.TPR,
            FPR=step.matrix.FPR,
            J=Highlight(step.J),
        )
        return Narration(sentence, formula)

    @narrates(EqualErrorFound)
    def narrate_equal_error_rate(self, current: StepContext[EqualErrorFound]) -> Narration:
        EER = Highlight(current.step.EER)
        sentence = self.localizer.format_message(
            "Where the curve crosses the other diagonal, near t = {t}, misses and false alarms have the same rate: {EER}.",
            t=Highlight(self.format_threshold(current.step)),
            EER=EER,
        )
        return Narration(sentence, self.localizer.format_formula("EER = FPR = 1 − TPR = {EER}", EER=EER))

    @narrates(Reported)
    def narrate_report(self, current: StepContext[Reported]) -> Narration:
        localizer, matrix = self.localizer, current.step.matrix
        t, accuracy = (
            Highlight(self.format_threshold(current.step)),
            localizer.format_percent(matrix.accuracy),
        )
        P, N = matrix.positive_count, matrix.negative_count
        if N > IMBALANCE_RATIO * P:
            sentence = localizer.format_message(
                "At t = {t} the accuracy is {accuracy}, but the recall is {recall}. Always answering no would score {baseline}.",
                t=t,
                accuracy=accuracy,
                recall=localizer.format_percent(matrix.TPR),
                baseline=localizer.format_percent(N / (P + N)),
            )
        else:
            sentence = localizer.format_message(
                "At the chosen t = {t} the accuracy is {accuracy}. Precision asks how many alarms are true; recall, how many positives are found.",
                t=t,
                accuracy=accuracy,
            )
        return Narration(sentence, self._format_metrics(matrix))

    def _format_rates(self, matrix: ConfusionMatrix) -> Markup:
        return self.localizer.format_formula(
            "TPR = TP / (TP + FN) = {TP} / {P} = {TPR}<br>FPR = FP / (FP + TN) = {FP} / {N} = {FPR}",
            TP=Highlight(matrix.TP, "best"),
            P=matrix.positive_count,
            TPR=matrix.TPR,
            FP=Highlight(matrix.FP, "pruned"),
            N=matrix.negative_count,
            FPR=matrix.FPR,
        )

    def _format_metrics(self, matrix: ConfusionMatrix) -> Markup:
        """Precision, recall and F1, each on its own line."""
        localizer, TP = self.localizer, Highlight(matrix.TP, "best")
        predicted_count = matrix.TP + matrix.FP
        if predicted_count:
            precision = localizer.format_message(
                "precision = {TP} / {predicted} = {precision}",
                TP=TP,
                predicted=predicted_count,
                precision=matrix.precision,
            )
        else:
            precision = localizer.format_message("precision: 0 / 0 is not defined")
        recall = localizer.format_message(
            "recall = {TP} / {P} = {TPR}", TP=TP, P=matrix.positive_count, TPR=matrix.TPR
        )
        f1 = localizer.format_formula(
            "F1 = 2·{precision}·{TPR} / ({precision} + {TPR}) = {F1}" if matrix.TP else "F1 = 0",
            precision=matrix.precision,
            TPR=matrix.TPR,
            F1=matrix.F1,
        )
        return localizer.join_lines(precision, recall, f1)
