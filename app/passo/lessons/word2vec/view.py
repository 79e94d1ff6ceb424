"""The word2vec lesson's view."""

from collections.abc import Sequence

from passo.algorithms.word2vec import Word2VecStep, encode_windows, word2vec
from passo.lessons.word2vec.components import EmbeddingDiagram, LossPlot, Projection, WordTable
from passo.lessons.word2vec.narration import Word2VecNarrator
from passo.lessons.word2vec.presenter import Word2VecPresenter
from passo.lessons.word2vec.problem import Word2VecProblem
from passo.lessons.word2vec.questions import Word2VecQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Gesture,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    Target,
    Tool,
    View,
    _,
)
from passo.sdk.panels import Point

LOSS = Metric(
    _("Error"),
    get_value=lambda problem, current: current.step.E,
    get_iteration=lambda current: current.step.epoch,
)


class Word2VecView(Word2VecPresenter, View[Word2VecProblem, Word2VecStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=EmbeddingDiagram(self.context),
            beside=WordTable(self.context),
            side=LossPlot(self.context),
            main_width_fraction=0.62,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([word2vec, encode_windows], variants=[self.params.method])

    def create_narrators(self) -> Sequence[object]:
        return [Word2VecNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return Word2VecQuestions(self.context).create_quiz()

    def create_tools(self) -> Sequence[Tool]:
        """A tool that moves a word's initial vector, if the map shows all of its dimensions."""
        if self.params.dimensions != 2:
            return []
        vocabulary, projection = self.problem.vocabulary, self.context.get_cached(Projection)
        targets = [
            Target(projection.word_map.get_position(vector), word)
            for word, vector in zip(vocabulary, projection.project_embeddings(self.steps[0]), strict=True)
        ]

        def move_word(gesture: Gesture) -> ParamUpdates:
            return {
                "first": {**(self.params.first or {}), vocabulary[gesture.target]: list(gesture.position)}
            }

        def to_data_point(position: Point) -> Point:
            x, y = projection.word_map.to_vector(position)
            return x, y

        label = self.localizer.format_message("Move where a word starts")
        return [Tool("first", label, "drag", move_word, targets, step_index=0, to_data_point=to_data_point)]

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, word = self.localizer, self.problem.selected_word
        neighbor = self.find_neighbors(len(self.steps) - 1).words[word]
        summary = {
            localizer.format_text("error"): localizer.format_number(self.steps[-1].E),
            localizer.format_text("nearest to {word}", word=self.format_word(word)): self.format_word(
                neighbor
            ),
        }
        return ComparisonSpec(LOSS, lambda current: current.step.w.tobytes(), summary)
