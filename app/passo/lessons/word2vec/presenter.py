"""What the word2vec lesson's view, components, narrator and questions share."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from passo.algorithms.arrays import compute_squared_distances
from passo.algorithms.word2vec import WindowStep, Word2VecStep
from passo.lessons.word2vec.problem import Word2VecProblem
from passo.sdk import Floats, Ints, Presenter
from passo.sdk.panels import truncate_text

MAX_WORD_LENGTH = 12  # characters
MAX_LISTED_WORDS = 3


class Prediction(NamedTuple):
    """The network's values for one window."""

    inputs: list[int]  # word indices, in increasing order
    targets: list[int]
    h: Floats
    y: Floats
    d: Floats


class NearestNeighbors(NamedTuple):
    """For each word, the nearest other word and the distance between their embeddings."""

    words: Ints
    distances: Floats


def _create_neighbor_cache(
    problem: Word2VecProblem, steps: Sequence[Word2VecStep]
) -> Callable[[int], NearestNeighbors]:
    @cache
    def compute_neighbors(step_index: int) -> NearestNeighbors:
        W = problem.get_embeddings(steps[step_index].w)
        squared_distances = compute_squared_distances(W, W)
        np.fill_diagonal(squared_distances, np.inf)
        return NearestNeighbors(squared_distances.argmin(axis=1), np.sqrt(squared_distances.min(axis=1)))

    return compute_neighbors


def _create_prediction_cache(
    problem: Word2VecProblem, steps: Sequence[Word2VecStep]
) -> Callable[[WindowStep], Prediction]:
    @lru_cache(maxsize=2)  # a frame needs the predictions of its step and of the previous step
    def compute_prediction(step: WindowStep) -> Prediction:
        x, d = problem.encode_windows([problem.windows[step.window_index]])
        _x, h, y = problem.network.forward(step.w, x).y
        return Prediction(x[0].nonzero()[0].tolist(), d[0].nonzero()[0].tolist(), h[0], y[0], d[0])

    return compute_prediction


class Word2VecPresenter(Presenter[Word2VecProblem, Word2VecStep]):
    def find_neighbors(self, step_index: int) -> NearestNeighbors:
        return self.context.get_cached(_create_neighbor_cache)(step_index)

    def predict_window(self, step: WindowStep) -> Prediction:
        """The prediction for the window of `step`, with that step's weights."""
        return self.context.get_cached(_create_prediction_cache)(step)

    def format_word(self, word: int) -> str:
        return truncate_text(self.problem.vocabulary[word], MAX_WORD_LENGTH)

    def format_words(self, words: Sequence[int]) -> str:
        """The first `MAX_LISTED_WORDS` of `words`, with an ellipsis if there are more."""
        text = self.localizer.format_list(map(self.format_word, words[:MAX_LISTED_WORDS]))
        return f"{text}…" if len(words) > MAX_LISTED_WORDS else text
