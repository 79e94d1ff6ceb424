import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingRegressor

from passo.algorithms.boosting import (
    AlphaComputed,
    CorrectionFitted,
    ExamplesReweighted,
    LearnerAdded,
    LearnerFitted,
)
from passo.sdk import find_steps
from tests.helpers import get_result, get_sentences, record_lesson
from tests.quizzes import is_marked_correct, list_questions, read_numbers

SLUG = "boosting"


def get_expected_answer(run, index):
    if not run.problem.is_classification:
        return [compute_expected_update(run, index)]
    sample, step, previous = run.problem.sample, run.steps[index], run.steps[index - 1]
    y = 2 * sample.y - 1
    # The question is about the latest tree, whose outputs are h.
    is_misclassified = find_steps(run.steps[: index + 1], LearnerFitted)[-1].h != y
    epsilon = previous.w @ is_misclassified
    if isinstance(step, LearnerFitted):
        return [epsilon]
    if isinstance(step, AlphaComputed):
        return [np.log(1 / epsilon - 1) / 2]
    if isinstance(step, LearnerAdded):
        row = sample.x[:, 0].argsort(kind="stable")[len(y) // 2]
        return [previous.F[row] + np.log(1 / epsilon - 1) / 2 * previous.h[row]]
    if isinstance(step, ExamplesReweighted):
        return [previous.w[is_misclassified].max() / (2 * epsilon)]  # the errors get half of the weight
    return "Drops it, and stops" if epsilon else "Uses it alone, and stops"


def compute_expected_update(run, index):
    """F + η h at the largest residual whose F is not the answer of an earlier round."""
    y, answers = run.problem.sample.x[:, 1], []
    for step in find_steps(run.steps[:index], CorrectionFitted):
        rows = [row for row in range(len(y)) if step.F[row] not in answers]
        row = rows[np.abs(y - step.F)[rows].argmax()]
        answers.append(step.F[row] + run.params.rate * step.h[row])
    return answers[-1]


def test_adaboost_matches_scikit_learn():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(150, 2))
    y = (x.sum(axis=1) + rng.normal(size=150) > 0).astype(int)
    actual = get_result(SLUG, points=x.tolist(), labels=y.tolist(), rounds=15)
    model = AdaBoostClassifier(n_estimators=15).fit(x, y)
    assert actual["epsilons"] == pytest.approx(model.estimator_errors_)
    assert actual["alphas"] == pytest.approx(model.estimator_weights_ / 2)
    assert ((np.array(actual["outputs"]) > 0) == model.predict(x)).all()


@pytest.mark.parametrize("depth", [1, 2])
def test_gradient_boosting_matches_scikit_learn(depth):
    points = record_lesson(SLUG, preset="residuals").problem.sample.x
    x, y = points[:, :1], points[:, 1]
    model = GradientBoostingRegressor(n_estimators=12, learning_rate=0.5, max_depth=depth).fit(x, y)
    assert get_result(SLUG, preset="residuals", depth=depth)["outputs"] == pytest.approx(model.predict(x))


def test_each_preset_shows_what_its_title_claims():
    default = get_result(SLUG)
    assert (*default["epsilons"], default["error"]) == pytest.approx((3 / 10, 3 / 14, 3 / 22, 0))
    assert get_result(SLUG, preset="rings")["error"] < 0.02
    assert sum(get_result(SLUG, preset="mislabelled")["weights"][:2]) > 0.15
    assert record_lesson(SLUG, preset="xor").steps[-1].tag == "useless"
    assert record_lesson(SLUG, preset="strong").steps[-1].tag == "perfect"
    noise_variance = 0.35**2
    assert (
        get_result(SLUG, preset="overfit")["error"]
        < noise_variance / 20
        < get_result(SLUG, preset="residuals")["error"]
    )


def test_a_printed_threshold_separates_the_adjacent_values():
    points = [[0, 0], [0.12341, 0], [0.12343, 0], [9, 0]]
    assert "≤ 0.12342." in get_sentences(SLUG, points=points, labels=[0, 0, 1, 1])[1]


def test_a_new_weight_follows_from_the_given_values():
    for rendered in list_questions(SLUG, "reweight"):
        weight, alpha, normalizer = read_numbers(rendered.question.given_values)
        assert is_marked_correct(rendered, weight * np.exp(alpha) / normalizer)
