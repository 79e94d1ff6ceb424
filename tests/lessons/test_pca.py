import numpy as np
import pytest
from sklearn.decomposition import PCA

from tests.helpers import get_result, get_sentences, record_lesson
from tests.quizzes import is_marked_correct, list_questions, read_numbers


def get_expected_answer(run, index):
    """Computed from the problem's points with numpy and scikit-learn."""
    step, x = run.steps[index], run.problem.sample.x
    x = x - x.mean(axis=0)
    if run.params.standardise:
        x = x / x.std(axis=0, ddof=1)
    if step.tag == "turn":
        angle = np.radians(step.angle)
        return [np.var(x @ [np.cos(angle), np.sin(angle)], ddof=1)]
    reference = PCA().fit(x)
    if step.tag == "second":
        return [reference.explained_variance_ratio_[0]]
    axis = reference.components_[0]
    return [x[0] @ axis * np.sign(axis[1])]  # the lesson's axis points upwards


@pytest.mark.parametrize("preset", ["six", "slanted", "units", "standardised", "ring"])
def test_components_match_scikit_learn(preset):
    x, actual = record_lesson("pca", preset=preset).problem.sample.x, get_result("pca", preset=preset)
    scale = x.std(axis=0, ddof=1) if preset == "standardised" else 1
    full, reduced = PCA().fit(x / scale), PCA(1).fit(x / scale)
    assert actual["variances"] == pytest.approx(full.explained_variance_)
    assert np.abs(actual["components"] @ full.components_.T) == pytest.approx(np.eye(2), abs=1e-9)
    assert np.array(actual["reconstruction"]) == pytest.approx(
        reduced.inverse_transform(reduced.transform(x / scale)) * scale
    )


def test_each_preset_shows_its_teaching_point():
    assert get_result("pca", preset="slanted")["explained"] > 0.9
    assert abs(get_result("pca", preset="units")["components"][0][0]) > 0.999
    assert get_result("pca", preset="standardised")["components"][0] == pytest.approx([0.5**0.5] * 2)
    assert get_result("pca", preset="ring")["explained"] < 0.62
    assert any(
        "any would do" in sentence
        for sentence in get_sentences("pca", points=[[0, 0], [0, 1], [1, 0], [1, 1]])
    )


@pytest.mark.parametrize("preset", ["six", "units"])
def test_variance_follows_from_given_values(preset):
    for rendered in list_questions("pca", "turn", preset=preset):
        s11, s22, s12, *u = read_numbers(rendered.question.given_values)
        assert is_marked_correct(rendered, u @ np.array([[s11, s12], [s12, s22]]) @ u)
