import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from tests.helpers import TEXTBOOK, get_result, record_lesson, render_frames, to_plain_text
from tests.quizzes import is_marked_correct, list_questions, read_numbers, read_text

SLUG = "logistic-regression"


def find_first_maximum(values):
    """The flat index of the first value that equals the maximum within rounding error."""
    return np.isclose(values, values.max(), rtol=1e-12, atol=0).argmax()


def get_expected_answer(run, index):
    """Computed from the problem's features and the preceding weights, with scipy."""
    X, y, W = run.problem.X, run.problem.sample.y, run.steps[index - 1].W
    is_binary = W.shape[1] == 1
    P = expit(X @ W * [-1, 1]) if is_binary else softmax(X @ W, axis=1)
    if run.steps[index].tag == "predict":
        row = find_first_maximum(-np.log(P[np.arange(len(y)), y]))
        return [P[row, 1 if is_binary else y[row]]]
    penalties = np.full(W.shape, 0 if run.params.penalty == "none" else run.params.strength / len(y))
    penalties[0] = 0
    rho, eta = {"lasso": 1, "elastic": 0.5}.get(run.params.penalty, 0), run.problem.eta
    errors = (P - np.eye(P.shape[1])[y])[:, -W.shape[1] :]
    gradient = X.T @ errors / len(y) + (1 - rho) * penalties * W
    moved = W - eta * gradient
    updated = np.sign(moved) * np.maximum(np.abs(moved) - eta * rho * penalties, 0)
    return [updated.flat[find_first_maximum(np.abs(gradient))]]


def test_hours_studied_matches_the_worked_example():
    actual, expected = get_result(SLUG), TEXTBOOK["hours_studied_logistic"]["expected"]
    assert actual["original_weights"][0] == pytest.approx(
        [expected["intercept"], expected["slope"]], abs=1e-6
    )
    assert (actual["loss"], actual["accuracy"]) == pytest.approx(
        (expected["log_loss_mean"], expected["accuracy"]), abs=1e-6
    )
    assert (
        to_plain_text(render_frames(SLUG)[-1].formula)
        == "P(passed) ≈ σ(−4.078 + 1.505·hours) p = 0.5 ⇔ hours ≈ 2.71"
    )


@pytest.mark.parametrize(
    ("shape", "penalty", "rho"),
    [("three", "ridge", 0), ("rings", "ridge", 0), ("noisy", "lasso", 1), ("noisy", "elastic", 0.5)],
)
def test_weights_match_scikit_learn(shape, penalty, rho):
    params = {"shape": shape, "penalty": penalty, "degree": 2, "strength": 2, "iterations": 5000}
    problem = record_lesson(SLUG, **params).problem
    model = LogisticRegression(C=0.5, l1_ratio=rho, solver="saga", tol=1e-10, max_iter=10**5).fit(
        problem.X[:, 1:], problem.sample.y
    )
    assert np.array(get_result(SLUG, **params)["weights"]) == pytest.approx(
        np.column_stack([model.intercept_, model.coef_]), abs=1e-4
    )


def test_the_gradient_matches_finite_differences():
    objective, w = record_lesson(SLUG, preset="softmax").problem.create_objective(), np.linspace(-1, 1, 9)
    assert objective.compute_gradient(w) == pytest.approx(
        approx_fprime(w, lambda w: objective.compute_cost(*w)), abs=1e-6
    )


def test_a_unit_weight_puts_the_boundary_at_zero():
    assert to_plain_text(render_frames(SLUG, initial=[0, 1])[0].formula).endswith("hours ≈ 0")


def test_each_preset_shows_its_teaching_point():
    separable, underfit, squares, overfit, lasso = (
        get_result(SLUG, preset=name) for name in ("separable", "underfit", "squares", "overfit", "lasso")
    )
    assert (separable["ending"], separable["accuracy"]) == ("limit", 1)
    assert underfit["accuracy"] < 0.7 < 0.97 < squares["accuracy"]
    assert np.count_nonzero(lasso["weights"]) < 12
    assert overfit["accuracy"] > 0.95 > lasso["accuracy"]
    assert np.abs(overfit["weights"]).max() > 2 * np.abs(lasso["weights"]).max()
    assert len(get_result(SLUG, preset="softmax")["weights"]) == 3


def test_a_short_sum_shows_each_example_once():
    gradient = render_frames(SLUG, points=[[0], [1], [2]], labels=[0, 0, 1])[2]
    assert "(0.5·(−1.225) + 0.5·0 + (−0.5)·1.225) / 3" in to_plain_text(gradient.formula)


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 0), (3e5, 2e6), (40, 2e6), (4, 1.7e9), (1e-7, 4e-7), (1e11, 0)]
)
@pytest.mark.parametrize("feature_count", [1, 2])
def test_the_printed_model_gives_the_probabilities(scale, offset, feature_count):
    rng = np.random.default_rng(1)
    unit_points = rng.normal(size=(20, feature_count)).round(3)
    labels = (unit_points.sum(axis=1) + rng.normal(size=20) > 0).astype(int).tolist()
    points = unit_points * scale + offset
    params = {"points": points.tolist(), "labels": labels, "axes": ["u", "v"]}
    formula = read_text(render_frames(SLUG, **params)[-1].formula.split("<br>")[0])
    intercept, *terms = map(read_numbers, formula.partition("σ")[2].split(" + "))
    # A term is a weight, and an origin if its feature is centred.
    z = intercept[0] + sum(
        term[0] * (column - sum(term[1:])) for term, column in zip(terms, points.T, strict=True)
    )
    run = record_lesson(SLUG, **params)
    assert expit(z) == pytest.approx(expit(run.problem.X @ run.steps[-1].W[:, 0]), abs=0.0015)


def test_user_points_do_not_keep_the_built_in_axis_names():
    points, labels = [[1, 5], [2, 3], [3, 4], [4, 1], [5, 5], [2, 5]], [0, 0, 1, 1, 0, 1]
    assert "hours" not in to_plain_text(render_frames(SLUG, points=points, labels=labels)[-1].formula)


def test_the_lasso_update_follows_from_given_values():
    for rendered in list_questions(SLUG, "update", preset="lasso"):
        old, gradient, rate = read_numbers(rendered.question.given_values)
        amount, moved = read_numbers(rendered.question.prompt)[0], old - rate * gradient
        assert is_marked_correct(rendered, np.sign(moved) * max(abs(moved) - amount, 0))
