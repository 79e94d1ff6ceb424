"""Questions on the next point of the curve, and on the F1 score."""

from passo.algorithms.roc import Lowered, Reported, RocStep
from passo.lessons.roc.components import CurvePlot, MatrixTable, ScorePlot
from passo.lessons.roc.presenter import RocPresenter
from passo.sdk import (
    CommonMistake,
    Highlight,
    NumericAnswer,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.panels import PanelState

MAX_POINT_QUESTIONS = 4


class RocQuestions(RocPresenter):
    def create_quiz(self) -> Quiz:
        lowerings = find_step_indices(self.steps, Lowered)[1:-1]  # the last always reaches (1, 1)
        stride = max(1, len(lowerings) // (MAX_POINT_QUESTIONS - 1))
        indices = lowerings[stride // 2 :: stride][:MAX_POINT_QUESTIONS]
        return collect_questions(self, indices + find_step_indices(self.steps, Reported))

    @asks(Lowered)
    def ask_next_point(self, current: StepContext[Lowered]) -> Question:
        localizer = self.localizer
        matrix, previous = current.step.matrix, current.find_previous(RocStep).matrix
        prompt = localizer.format_message(
            "The threshold falls to t = {t}, and scores of at least t are called positive. Where is the next point of the curve?",
            t=Highlight(self.format_threshold(current.step)),
        )
        positives = localizer.format_message(
            "positives: {total} in all, {above} above t, {equal} at t",
            total=matrix.positive_count,
            above=previous.TP,
            equal=matrix.TP - previous.TP,
        )
        negatives = localizer.format_message(
            "negatives: {total} in all, {above} above t, {equal} at t",
            total=matrix.negative_count,
            above=previous.FP,
            equal=matrix.FP - previous.FP,
        )
        feedback = localizer.format_message(
            "Those are counts. Divide FP by the negatives, and TP by the positives."
        )
        return Question(
            prompt,
            numeric_answers=[
                NumericAnswer("FPR", matrix.FPR, previous.FPR),
                NumericAnswer("TPR", matrix.TPR, previous.TPR),
            ],
            common_mistakes=[CommonMistake([matrix.FP, matrix.TP], feedback)],
            given_values=localizer.join_lines(positives, negatives),
        )

    @asks(Reported)
    def ask_f1(self, current: StepContext[Reported]) -> Question:
        localizer, matrix = self.localizer, current.step.matrix
        return create_numeric_question(
            localizer.format_message(
                "At t = {t}, what is the F1 score?", t=Highlight(self.format_threshold(current.step))
            ),
            "F1",
            matrix.F1,
            localizer.format_formula(
                "TP = {TP}{separator} FP = {FP}<br>FN = {FN}{separator} TN = {TN}",
                **matrix._asdict(),
                separator=localizer.separator,
            ),
            (
                (matrix.precision + matrix.TPR) / 2,
                localizer.format_message(
                    "F1 is the harmonic mean of precision and recall, not their plain mean."
                ),
            ),
            (
                matrix.accuracy,
                localizer.format_message("That is the accuracy. F1 ignores the true negatives."),
            ),
            # The panels show the chosen threshold, but not the metrics, which include F1.
            panel_states={
                "main": ScorePlot(self.context).render(current),
                "beside": CurvePlot(self.context).render(current),
                "side": PanelState(MatrixTable(self.context).create_matrix_rows(matrix)),
            },
        )
