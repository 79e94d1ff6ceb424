"""Questions on the score and the error of a window's first target word."""

from passo.algorithms.word2vec import Predicted, WeightsUpdated
from passo.lessons.word2vec.presenter import Word2VecPresenter
from passo.sdk import (
    Highlight,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)

QUESTION_COUNT = 4
MAX_DOT_PRODUCT_DIMENSIONS = 4  # of a dot product to compute by hand


class Word2VecQuestions(Word2VecPresenter):
    def create_quiz(self) -> Quiz:
        step_types: list[type] = [WeightsUpdated]
        if self.params.dimensions <= MAX_DOT_PRODUCT_DIMENSIONS:
            step_types.append(Predicted)
        return collect_questions(self, find_step_indices(self.steps, *step_types)[:QUESTION_COUNT])

    @asks(Predicted)
    def ask_score(self, current: StepContext[Predicted]) -> Question:
        localizer, prediction = self.localizer, self.predict_window(current.step)
        target = prediction.targets[0]
        h, u = prediction.h, self.problem.get_output_vector(current.step.w, target)
        return create_numeric_question(
            localizer.format_message(
                "What score h·u does {word} get, before the softmax?",
                word=Highlight(self.format_word(target), "best"),
            ),
            "h·u",
            float(h @ u),
            localizer.format_formula(
                "h = {h}<br>u = {u}", h=localizer.format_vector(h), u=localizer.format_vector(u)
            ),
        )

    @asks(WeightsUpdated)
    def ask_error(self, current: StepContext[WeightsUpdated]) -> Question:
        localizer, prediction = self.localizer, self.predict_window(current.find_previous(Predicted))
        target = prediction.targets[0]
        d, y = float(prediction.d[target]), float(prediction.y[target])
        window = self.problem.windows[current.step.window_index]
        target_words = window.context if self.params.method == "skip-gram" else [window.center]
        return create_numeric_question(
            localizer.format_message(
                "The words to predict share a target of 1. What is the error d − y for {word}?",
                word=Highlight(self.format_word(target), "best"),
            ),
            "d − y",
            d - y,
            localizer.join_lines(
                localizer.format_message(
                    "to predict: {words}", words=localizer.format_list(map(self.format_word, target_words))
                ),
                localizer.format_formula("y = {y}", y=y),
            ),
            (
                1 - y,
                localizer.format_message("The neighbours share the target: d is 1 divided by their number."),
            ),
        )
