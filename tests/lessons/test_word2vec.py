import math

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from passo.algorithms.word2vec import create_windows
from passo.lessons.word2vec import LESSON
from passo.runs.spec import resolve_run_spec
from passo.sdk.text import create_benchmark_text
from tests.helpers import (
    apply_edit,
    compute_numerical_gradient,
    get_result,
    get_validation_errors,
    record_lesson,
)
from tests.test_run_axis import assert_batch_equals_single_runs


def get_expected_answer(run, index):
    """Computed with numpy and scipy from the window's words and the weights before the step."""
    step, dimension_count = run.steps[index], run.params.dimensions
    window = run.problem.windows[step.window_index]
    inputs, targets = [window.center], window.context
    if run.params.method == "cbow":
        inputs, targets = targets, inputs
    W, U = np.split(run.steps[index - 1].w, 2)
    scores = W.reshape(-1, dimension_count)[inputs].mean(axis=0) @ U.reshape(dimension_count, -1)
    target = min(targets)  # the most frequent
    if step.tag == "predict":
        return [scores[target]]
    return [targets.count(target) / len(targets) - softmax(scores)[target]]


def find_nearest_word(preset, word):
    vectors = get_result("word2vec", preset=preset)["vectors"]
    return min(vectors.keys() - {word}, key=lambda other: math.dist(vectors[other], vectors[word]))


def test_windows_do_not_cross_sentence_boundaries():
    windows = create_windows([np.array([0, 1, 2]), np.array([3]), np.array([4, 5])], 1)
    expected = [(0, [1]), (1, [0, 2]), (2, [1]), (4, [5]), (5, [4])]
    assert [(window.center, window.context) for window in windows] == expected


@pytest.mark.parametrize("method", ["skip-gram", "cbow"])
def test_update_follows_the_log_likelihood_gradient(method):
    run = record_lesson("word2vec", method=method, epochs=1)
    (before, after), window = run.steps[5:7], run.problem.windows[1]

    def compute_log_likelihood(w):
        W, U = run.problem.network.split_weights(w)
        if method == "cbow":
            return log_softmax(W[window.context].mean(axis=0) @ U)[window.center]
        return log_softmax(W[window.center] @ U)[window.context].mean()

    expected = 0.1 * compute_numerical_gradient(compute_log_likelihood, before.w)
    assert after.w - before.w == pytest.approx(expected, abs=1e-8)


def test_each_preset_shows_its_teaching_point():
    for preset in ("skip-gram", "cbow"):
        assert [find_nearest_word(preset, word) for word in ("come", "lê")] == ["quer", "escreve"]
        assert [find_nearest_word(preset, word) for word in ("gato", "menino")] == ["cão", "menina"]
    assert find_nearest_word("english", "cat") == "dog"
    assert [find_nearest_word("opposites", word) for word in ("quente", "bom")] == ["frio", "ruim"]
    assert get_result("word2vec", preset="diverges")["ending"] == "diverged"


def test_user_text_is_tokenized_and_validated():
    vocabulary = list(get_result("word2vec", text=["Guarda-chuva não é d'água. É 1,5?"], epochs=1)["vectors"])
    assert vocabulary[:4] == ["é", "guarda-chuva", "não", "d'água"]
    assert "three different" in get_validation_errors("word2vec", text=["a a a"])["text"]


def test_dragging_a_word_sets_its_initial_vector():
    assert list(apply_edit("word2vec", "first", targets=[0], position=(0.5, 0.5))["first"]) == ["gato"]


@pytest.mark.parametrize("dimension_count", [2, 3, 32])
def test_stacked_runs_equal_single_runs_when_some_diverge(dimension_count):
    variations = [{}, {"rate": 100}, {"method": "cbow"}, {"rate": 5}, {"window": 1, "rate": 0.2}]
    shared = {"dimensions": dimension_count, "epochs": 3}
    settings = [shared | variation | {"seed": seed} for seed, variation in enumerate(variations)]
    runs = assert_batch_equals_single_runs("word2vec", settings)
    assert [steps[-1].tag for steps in runs] == ["finished", "diverged", "finished", "diverged", "finished"]


@pytest.mark.parametrize("params", [{"first": {"gato": (1, 1)}}, create_benchmark_text(1)])
def test_run_with_initial_vectors_or_a_large_text_trains_alone(params):
    assert LESSON.batching.get_key(resolve_run_spec(LESSON, params).problem) is None
