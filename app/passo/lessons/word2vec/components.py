"""The word vectors under the current window, a table of words, and the loss curve."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from passo.algorithms.word2vec import Diverged, Predicted, WeightsUpdated, Window, WindowStep, Word2VecStep
from passo.lessons.word2vec.presenter import NearestNeighbors, Prediction, Word2VecPresenter
from passo.lessons.word2vec.problem import Word2VecProblem
from passo.sdk import Floats, StepContext, ViewContext, cache_method_weakly
from passo.sdk.panels import (
    Cell,
    Diagram,
    Node,
    PanelState,
    Role,
    Row,
    Series,
    Table,
    Word,
    WordMap,
    create_header_row,
    create_metric_plot,
    estimate_text_width,
    mark_termination,
    render_metric_cursor,
)

# Lengths are in the diagram's units.
WIDTH = 540
MAP_BOUNDS = (4, 52, 536, 416)  # left, top, right, bottom
WINDOW_TEXT_SIZE = 19
WINDOW_BOX_PADDING = 18
WINDOW_BOX_SPACING = 5

MAX_DIVERGED_GROWTH = 2  # the largest coordinate that a diverged run draws, relative to the initial one
MAX_LABELED_WORDS = 24
MAX_TABLE_ROWS = 12
TARGET_SORT_WEIGHT = 9  # on d, so that the table lists the target words even if their y is low


class Projection:
    """Maps the embeddings of every step to one plane, and that plane to the diagram."""

    def __init__(self, problem: Word2VecProblem, steps: Sequence[Word2VecStep]) -> None:
        self._problem = problem
        self._basis = np.eye(2)
        if problem.params.dimensions > 2:
            # The final embeddings spread most along their first two right singular vectors.
            self._basis = np.linalg.svd(problem.get_embeddings(steps[-1].w)).Vh[:2].T
        self._max_coordinate = math.inf
        if isinstance(steps[-1], Diverged):
            self._max_coordinate = MAX_DIVERGED_GROWTH * np.abs(problem.get_embeddings(steps[0].w)).max()
        self.word_map = WordMap(np.vstack([self.project_embeddings(step) for step in steps]), MAP_BOUNDS)

    def project_embeddings(self, step: Word2VecStep) -> Floats:
        """An array of shape (words, 2). In a diverged run, it is scaled down to fit the map."""
        vectors = self._problem.get_embeddings(step.w) @ self._basis
        if self._max_coordinate < math.inf:
            vectors /= max(1, np.abs(vectors).max() / self._max_coordinate)
        return vectors


class EmbeddingDiagram(Word2VecPresenter):
    def __init__(self, context: ViewContext[Word2VecProblem, Word2VecStep]) -> None:
        super().__init__(context)
        self._projection = context.get_cached(Projection)
        self.panel = Diagram(
            title=self.localizer.format_message("Word vectors"),
            width=WIDTH,
            height=420,
            static_marks=self._projection.word_map.create_axes(),
            follow_focus=False,
        )
        self._get_state = cache_method_weakly(self._create_state, 1)

    def render(self, current: StepContext[Word2VecStep]) -> PanelState:
        # A prediction does not move the vectors, so it shares the picture of the previous step.
        return self._get_state(current.index - 1 if isinstance(current.step, Predicted) else current.index)

    def _create_state(self, step_index: int) -> PanelState:
        current = self.context.get_step_context(step_index)
        step = current.step
        words = self._create_words(self._projection.project_embeddings(step), self._get_word_roles(current))
        marks = list(self._projection.word_map.create_marks(words))
        if isinstance(step, WindowStep):
            marks += self._create_sentence_boxes(self.problem.windows[step.window_index])
        return PanelState(marks)

    def _get_word_roles(self, current: StepContext[Word2VecStep]) -> dict[int, Role]:
        """The highlighted words: a window's inputs and targets, or the selected word and its neighbour."""
        if not isinstance(current.step, WindowStep):
            word = self.problem.selected_word
            return {word: "current", int(self.find_neighbors(current.index).words[word]): "best"}
        prediction = self.predict_window(current.step)
        return {
            word: "current" if word in prediction.inputs else "best"
            for word in prediction.inputs + prediction.targets
        }

    def _create_words(self, vectors: Floats, roles: dict[int, Role]) -> Iterator[Word]:
        """The highlighted words, and then the most frequent, get a label."""
        other_words = [word for word in range(len(vectors)) if word not in roles]
        for rank, word in enumerate([*roles, *other_words]):
            label, size = (self.format_word(word), 12) if rank < MAX_LABELED_WORDS else ("", 5)
            yield Word(f"word {word}", label, vectors[word], roles.get(word, "done"), size)

    def _create_sentence_boxes(self, window: Window) -> Iterator[Node]:
        """A row of boxes with as many words around the window's centre as fit."""
        texts = [self.format_word(word) for word in self.problem.encoded_sentences[window.sentence_index]]
        widths = [estimate_text_width(text, WINDOW_TEXT_SIZE) + WINDOW_BOX_PADDING for text in texts]
        advances = [width + WINDOW_BOX_SPACING for width in widths]
        positions = sorted(range(len(texts)), key=lambda position: abs(position - window.position))
        total_widths = accumulate(advances[position] for position in positions)
        fitting_count = sum(total_width < WIDTH for total_width in total_widths)
        visible_positions = sorted(positions[:fitting_count])
        left = (WIDTH - sum(advances[position] for position in visible_positions)) / 2
        for position in visible_positions:
            yield Node(
                f"strip {window.sentence_index} {position}",
                (left + widths[position] / 2, 24),
                texts[position],
                self._get_box_role(abs(position - window.position)),
                "box",
                (widths[position], 36),
                text_size=WINDOW_TEXT_SIZE,
            )
            left += advances[position]

    def _get_box_role(self, distance: int) -> Role:
        """The role of a word that is `distance` positions from the window's centre."""
        if distance > self.params.window:
            return "muted"
        is_input = distance == 0 if self.params.method == "skip-gram" else distance > 0
        return "current" if is_input else "best"


class WordTable(Word2VecPresenter):
    """The outputs for the current window once they are computed, and otherwise each word's nearest neighbour."""

    @cached_property
    def panel(self) -> Table:
        return Table(
            title=self.localizer.format_message("Words"), align="llr", extent=(MAX_TABLE_ROWS + 1, 28)
        )

    def render(self, current: StepContext[Word2VecStep]) -> PanelState:
        if isinstance(current.step, Predicted | WeightsUpdated):
            return PanelState(list(self._create_prediction_rows(self.predict_window(current.step))))
        return PanelState(list(self._create_neighbor_rows(self.find_neighbors(current.index))))

    def _create_prediction_rows(self, prediction: Prediction) -> Iterator[Row]:
        localizer, y, d = self.localizer, prediction.y.tolist(), prediction.d.tolist()
        yield create_header_row(localizer.format_message("prediction"), "y", "d")
        ranking = np.argsort(-(prediction.y + TARGET_SORT_WEIGHT * prediction.d), kind="stable")
        max_y = max(y)
        for word in sorted(ranking[:MAX_TABLE_ROWS].tolist()):
            role: Role = "best" if d[word] else "done"
            output = Cell(localizer.format_number(y[word], 3, fixed=True), role, y[word] / max_y)
            yield Row(str(word), (self.format_word(word), output, localizer.format_number(d[word], 2)))

    def _create_neighbor_rows(self, neighbors: NearestNeighbors) -> Iterator[Row]:
        yield create_header_row("", self.localizer.format_message("nearest"), "‖Δ‖")
        distances = neighbors.distances[:MAX_TABLE_ROWS].round(2).tolist()
        for word, neighbor in enumerate(neighbors.words[:MAX_TABLE_ROWS].tolist()):
            distance = self.localizer.format_compact(distances[word])
            yield Row(str(word), (self.format_word(word), self.format_word(neighbor), distance))


class LossPlot:
    def __init__(self, context: ViewContext[Word2VecProblem, Word2VecStep]) -> None:
        losses = {step.epoch: step.E for step in context.steps}
        self.panel = create_metric_plot(
            context.localizer.format_message("Error"),
            context.localizer.format_message("epoch"),
            Series(list(losses.items())),
            has_skipped_iterations=True,
        )

    def render(self, current: StepContext[Word2VecStep]) -> PanelState:
        step = current.step
        return mark_termination(render_metric_cursor(self.panel, step.epoch, step.E), step.tag)
