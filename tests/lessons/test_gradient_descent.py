import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.stats import zscore
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge

from passo.problems.costs import LANDSCAPES
from passo.runs import quiz
from passo.runs.renderer import RunRenderer
from tests.helpers import TEXTBOOK, apply_edit, get_result, record_lesson, render_frames, to_plain_text
from tests.quizzes import is_accepted_by_browser, read_numbers, render_quiz

SLUG = "gradient-descent"
EXPECTED = TEXTBOOK["gradient_descent_small"]["expected"]


def compute_expected_gradient(run, beta, batch):
    """The gradient of the cost without its L1 penalty, from the points or the landscape's formula."""
    params, (a, b) = run.params, beta
    if params.problem == "valleys":
        return np.array([4 * a**3 - 4 * a + 0.4, b])
    if params.problem == "banana":
        return np.array([20 * a**3 - 20 * a * b + 2 * a - 2, 10 * (b - a**2)])
    x, y = run.problem.sample.x.T
    l2 = {"l2": params.strength / len(x), "elastic-net": params.strength * (1 - params.mix)}.get(
        params.penalty, 0
    )
    X = np.column_stack([np.ones(len(x)), zscore(x) if params.scale else x])
    if batch is not None:
        X, y = X[batch], y[batch]
    return X.T @ (X @ beta - y) / len(y) + [0, l2 * b]


def get_expected_answer(run, index):
    """The next β, from the two preceding ones and the batch that the step drew."""
    params, beta = run.params, run.steps[index - 1].beta
    previous_change = beta - run.steps[max(index - 3, 0)].beta
    gradient = compute_expected_gradient(run, beta, run.steps[index].batch)
    intercept, slope = beta + params.momentum * previous_change - params.rate * gradient
    l1 = {"l1": params.strength, "elastic-net": params.strength * params.mix}.get(params.penalty, 0)
    return [intercept, np.sign(slope) * max(abs(slope) - params.rate * l1, 0)]


def test_first_updates_match_the_worked_example():
    steps = record_lesson(SLUG).steps
    assert pytest.approx(EXPECTED["initial_cost"]) == steps[0].J
    for step, expected in zip(steps[2::2], EXPECTED["steps"], strict=False):
        assert [*step.g, *step.beta, step.J] == pytest.approx(
            [*expected["gradient"], *expected["beta"], expected["cost"]], abs=1e-6
        )
    assert (
        to_plain_text(render_frames(SLUG, iterations=1)[2].formula)
        == "β₀ ← 0 − 0.1·(−4) = 0.4 β₁ ← 0 − 0.1·(−13.2) = 1.32"
    )


def test_converges_to_the_least_squares_and_ridge_solutions():
    actual = get_result(SLUG, iterations=5000)
    assert actual["ending"] == "converged"
    assert [*actual["coefficients"], actual["cost"]] == pytest.approx(
        [*EXPECTED["ols"]["beta"], EXPECTED["ols"]["cost"]], abs=1e-6
    )
    assert get_result(SLUG, preset="ridge")["coefficients"] == pytest.approx(EXPECTED["ridge_beta"], abs=1e-6)


def test_diverges_just_above_the_critical_rate_and_keeps_its_axes():
    assert get_result(SLUG, rate=0.1695)["ending"] == "diverged"
    assert get_result(SLUG, rate=0.1685)["ending"] == "limit"
    renderer = RunRenderer(record_lesson(SLUG, preset="too-large"), "en")
    assert renderer.panels["beside"].y.high - renderer.panels["beside"].y.low < 15
    assert "overshoots" in renderer.render_frame(2).sentence
    assert "η < 0.169" in to_plain_text(renderer.render_frame(len(renderer.run.steps) - 1).formula)


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from(["none", "l2", "l1", "elastic-net"]), st.sampled_from([0, 0.5]))
def test_agrees_with_scikit_learn(seed, penalty, momentum):
    points = np.random.default_rng(seed).normal(size=(15, 2)) @ [[1, 0.7], [0, 1]] + 0.5
    oracle = {
        "none": LinearRegression(),
        "l2": Ridge(0.4),
        "l1": Lasso(0.4, tol=1e-12),
        "elastic-net": ElasticNet(0.4, l1_ratio=0.5, tol=1e-12),
    }[penalty].fit(points[:, :1], points[:, 1])
    run = record_lesson(
        SLUG,
        points=points.tolist(),
        penalty=penalty,
        strength=0.4,
        momentum=momentum,
        iterations=9000,
        scale=penalty == "none",
    )
    expected = pytest.approx([oracle.intercept_, *oracle.coef_], abs=1e-6)
    assert run.result.values["coefficients"].tolist() == expected
    assert run.problem.to_original_units(run.problem.objective.minimizer).tolist() == expected


@pytest.mark.parametrize("landscape", LANDSCAPES.values())
def test_landscape_gradients_match_finite_differences(landscape):
    for beta in np.random.default_rng(0).normal(size=(5, 2)):
        assert landscape.compute_gradient(beta, None) == pytest.approx(
            approx_fprime(beta, lambda b: landscape.compute_cost(*b)), abs=1e-4
        )
    assert landscape.compute_gradient(landscape.minimizer, None) == pytest.approx([0, 0], abs=1e-9)


def test_an_epoch_uses_each_example_once():
    batches = [step.batch for step in record_lesson(SLUG, preset="mini-batch").steps if step.tag == "update"]
    assert sorted(np.concatenate(batches[:5])) == list(range(30))


def test_each_preset_shows_its_teaching_point():
    def compute_final_cost_deviation(preset):
        return np.std([step.J for step in record_lesson(SLUG, preset=preset).steps[-60:]])

    assert get_result(SLUG, preset="too-small")["cost"] > 1.5 * get_result(SLUG)["cost"]
    slopes = [step.beta[1] for step in record_lesson(SLUG, preset="zigzag").steps[:13:2]]
    assert np.sign(np.diff(slopes)).tolist() == [1, -1] * 3
    assert (
        get_result(SLUG, preset="scaled")["iterations"]
        < get_result(SLUG, preset="momentum")["iterations"]
        < 200
    )
    assert compute_final_cost_deviation("stochastic") > 2 * compute_final_cost_deviation("mini-batch")
    assert get_result(SLUG, preset="lasso")["coefficients"][1] == 0
    assert (
        get_result(SLUG, preset="local-minimum")["coefficients"][0]
        > 0
        > get_result(SLUG, preset="escape")["coefficients"][0]
    )
    assert get_result(SLUG, preset="ravine")["ending"] == "limit"


@pytest.mark.parametrize("points", [[[1, 1]], [[2, 1], [2, 3]], [[0, 0], [0, 0]], [[1e12, -1e12], [0, 1]]])
@pytest.mark.parametrize("scale", [False, True])
def test_degenerate_data_render_without_nan(points, scale):
    assert all(
        "nan" not in str(frame) for frame in render_frames(SLUG, points=points, scale=scale, iterations=3)
    )


def test_the_fifth_answer_is_accepted_at_two_decimals():
    renderer, questions = render_quiz(SLUG)
    assert "Round to 2 decimal places." in questions[4].frame.sentence
    assert is_accepted_by_browser(quiz.serialize_question(renderer, questions[4]), [0.88, 0.97])


def test_a_momentum_step_follows_from_given_values():
    renderer, questions = render_quiz(SLUG, preset="momentum")
    assert len(questions) == 10
    for question in questions:
        b0, b1, eta, g0, g1, alpha, move0, move1 = read_numbers(question.frame.formula)
        answer = [b0 - eta * g0 + alpha * move0, b1 - eta * g1 + alpha * move1]
        assert is_accepted_by_browser(quiz.serialize_question(renderer, question), answer)


@pytest.mark.parametrize(("scale", "offset"), [(3e5, 2e6), (1e-7, 4e-7), (4, 1.7e9)])
def test_the_printed_line_reproduces_the_predictions(scale, offset):
    x, y = np.array([0.3, 1.1, 2.7, 3.2, 4.9]) * scale + offset, [2, 4, 5, 4, 5]
    params = {"points": np.column_stack([x, y]).tolist(), "scale": True}
    intercept, slope = get_result(SLUG, **params)["coefficients"]
    b0, b1 = read_numbers(render_frames(SLUG, **params)[-1].formula)[-2:]
    assert b0 + b1 * x == pytest.approx(intercept + slope * x, abs=0.005)


def test_a_removed_point_keeps_the_row_numbers_of_the_rest():
    assert apply_edit(SLUG, "remove-point", targets=[1])["omitted_rows"] == [2]
