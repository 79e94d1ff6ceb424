import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from passo.algorithms.knn import Measured, Picked
from tests.helpers import TEXTBOOK, get_result, get_sentences, record_lesson, render_frames, to_plain_text

SCALERS = {"none": FunctionTransformer, "min-max": MinMaxScaler, "z-score": StandardScaler}


def get_expected_answer(run, index):
    params, sample, query = run.params, run.problem.sample, run.problem.query
    step, previous = run.steps[index], run.steps[index - 1]
    x = sample.x[:, : len(query)]
    scaler = SCALERS[params.scaling]().fit(x)
    metric = "cityblock" if params.metric == "manhattan" else params.metric
    (distances,) = cdist(scaler.transform(query[None]), scaler.transform(x), metric)
    if isinstance(step, Measured):
        return [distances[len(previous.d)] if isinstance(previous, Measured) else distances.min()]
    if isinstance(step, Picked):
        return [np.sort(distances)[len(previous.neighbors)]]
    neighbors = distances.round(10).argsort(kind="stable")[: params.k]
    weights = distances[neighbors] ** {"equal": 0, "inverse": -1, "square": -2}[params.weighting]
    if sample.class_count == 0:
        return [np.average(sample.x[neighbors, 1], weights=weights)]
    return sample.classes[np.bincount(sample.y[neighbors], weights).argmax()]


def test_distances_match_the_course_example():
    result = get_result("knn", preset="jockey", k=9)
    expected = TEXTBOOK["jockey_knn"]["expected"]["distances"]
    distances = dict(zip(result["neighbours"], result["distances"], strict=True))
    assert [distances[row] for row in (2, 1, 8)] == pytest.approx(
        [expected[name] for name in ("j4", "j2", "h5")], abs=1e-6
    )
    assert get_result("knn", preset="jockey")["neighbours"] == [2]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize(
    ("weighting", "weights", "scaling"), [("equal", "uniform", "z-score"), ("inverse", "distance", "min-max")]
)
def test_votes_match_scikit_learn(metric, weighting, weights, scaling):
    rng = np.random.default_rng(1)
    x, y, queries = rng.normal(size=(60, 2)) * (1, 50), np.arange(60) % 3, rng.normal(size=(40, 2)) * (1, 50)
    problem = record_lesson(
        "knn", points=x.tolist(), labels=y.tolist(), k=5, metric=metric, weighting=weighting, scaling=scaling
    ).problem
    model = make_pipeline(SCALERS[scaling](), KNeighborsClassifier(5, metric=metric, weights=weights)).fit(
        x, y
    )
    assert problem.predict_targets(queries) == pytest.approx(model.predict_proba(queries))


def test_regression_matches_scikit_learn():
    x = record_lesson("knn", preset="regression").problem.sample.x
    expected = KNeighborsRegressor(3, weights="distance").fit(x[:, :1], x[:, 1]).predict([[0.777]])[0]
    result = get_result("knn", preset="regression", weighting="inverse", query=[0.777])
    assert result["prediction"] == pytest.approx(expected)


def test_an_exact_match_takes_all_the_weight():
    assert get_result("knn", query=[4, 4], weighting="inverse")["votes"] == [0, 1]


def test_ties_are_narrated_and_go_to_the_lower_index():
    tied = {"points": [[0.1, 0], [0.5, 0], [9, 9]], "labels": [1, 0, 0], "query": [0.3, 0]}
    assert get_result("knn", k=1, **tied)["neighbours"] == [0]
    assert any("just as near" in sentence for sentence in get_sentences("knn", k=1, **tied))
    assert any("vote is tied" in sentence for sentence in get_sentences("knn", k=2, **tied))


def test_each_preset_shows_what_its_title_claims():
    presets = ("eight", "weighted", "unscaled", "scaled")
    assert [get_result("knn", preset=name)["prediction"] for name in presets] == [0, 1, 0, 1]
    problem = record_lesson("knn", preset="one").problem
    assert (problem.predict_targets(problem.sample.x).argmax(axis=1) == problem.sample.y).all()
    assert "|" in to_plain_text(render_frames("knn", preset="manhattan")[1].formula)
