import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelPropagation, SelfTrainingClassifier

from passo.algorithms.semi_supervised import Adopted, predict_labels
from passo.sdk import find_steps
from tests.helpers import get_result, get_sentences, get_validation_errors, record_lesson

SLUG = "semi-supervised"


def get_expected_answer(run, index):
    x, labels = get_training_data(run.problem)
    previous = run.steps[index - 1]
    if run.params.method == "propagation":
        adjacency = compute_adjacency(x, run.params.k)
        means = adjacency @ previous.F / adjacency.sum(axis=1, keepdims=True)
        increases = np.where(labels[:, None] < 0, means - previous.F, 0)
        return [means.flat[increases.round(12).argmax()]]
    # The presets have two classes, so the weights just trained are a bias and one vector.
    bias, *weights = previous.W.ravel()
    logits = x[~previous.Y.any(axis=1)] @ weights + bias
    confidences = np.sort(expit(np.abs(logits)))
    rejected = confidences[confidences < run.params.confidence]
    if len(rejected) == 0:
        return [confidences[0]]
    # Round t asks about the rejected point whose quantile is the fractional part of t / φ.
    quantile = previous.t * (5**0.5 - 1) / 2 % 1
    return [rejected[int(quantile * len(rejected))]]


def get_training_data(problem):
    """The scaled points, and their labels with −1 where hidden, as scikit-learn takes them."""
    return problem.scale_points(problem.sample.x), np.where(problem.Y.any(axis=1), problem.sample.y, -1)


def compute_adjacency(x, k):
    graph = kneighbors_graph(x, k)
    return graph.maximum(graph.T).toarray()


def test_propagation_matches_scikit_learn():
    run = record_lesson(SLUG, preset="bridges")
    model = LabelPropagation(kernel=lambda a, b: compute_adjacency(a, 7), tol=1e-9, max_iter=10**4)
    model.fit(*get_training_data(run.problem))
    assert pytest.approx(model.label_distributions_, abs=1e-3) == run.steps[-1].F


def test_self_training_matches_scikit_learn():
    run = record_lesson(SLUG, preset="self")
    model = SelfTrainingClassifier(LogisticRegression(C=10, tol=1e-9), threshold=0.9, max_iter=None)
    model.fit(*get_training_data(run.problem))
    adoptions = find_steps(run.steps, Adopted)
    assert adoptions
    for step in adoptions:
        assert set(step.adopted_indices) == set(np.flatnonzero(model.labeled_iter_ == step.t))
    assert (predict_labels(run.steps[-1].Y) == model.transduction_).all()


def test_each_preset_shows_what_its_title_claims():
    assert get_result(SLUG)["accuracy"] == 1
    assert get_result(SLUG, preset="bridges")["accuracy"] < 0.9
    assert -1 in get_result(SLUG, preset="islands")["labels"]
    run = record_lesson(SLUG, preset="self")
    supervised_accuracy = run.problem.compute_accuracy(run.steps[1].F)
    assert run.problem.compute_accuracy(run.steps[-1].F) > supervised_accuracy + 0.05
    assert any("learn from those too" in sentence for sentence in get_sentences(SLUG, preset="confirmation"))


def test_labeled_points_are_named_by_their_row_numbers():
    run = record_lesson(SLUG, omitted_rows=[1, 2], known=[3, 4])
    assert run.problem.labeled_indices.tolist() == [0, 1]
    assert "left out" in get_validation_errors(SLUG, omitted_rows=[1], known=[1, 2, 3])["known"]
