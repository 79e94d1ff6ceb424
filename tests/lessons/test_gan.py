import re

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import wasserstein_distance

from passo.algorithms.gan import D, G, compute_discriminator_gradient, compute_generator_gradient
from passo.lessons.gan.problem import NOISE_QUANTILES
from passo.lessons.gan.quadrature import Quadrature
from tests.helpers import compute_numerical_gradient, get_result, get_sentences, record_lesson
from tests.quizzes import list_question_texts, render_quiz
from tests.test_run_axis import assert_batch_equals_single_runs


def compute_logit(w, x):
    """The output sum of a network with one input, one tanh layer and one output, at the number `x`."""
    hidden_biases, hidden_weights, output_bias, output_weights = np.split(
        w, np.cumsum([len(w) // 3, len(w) // 3, 1])
    )
    return output_bias[0] + np.tanh(hidden_biases + hidden_weights * x) @ output_weights


def get_expected_answer(run, index):
    """Computed from the weights with numpy. Both questions are about the state after D's update."""
    is_value_question = run.steps[index].tag == "discriminate"
    state = run.steps[index if is_value_question else index - 1]
    fake = compute_logit(state.g, state.z[len(state.z) // 2])

    def discriminate(x):
        return expit(compute_logit(state.d, x))

    def compute_generator_objective(x):
        return -np.log1p(-discriminate(x)) if run.params.loss == "minimax" else np.log(discriminate(x))

    if is_value_question:
        return [np.log(discriminate(state.real[0]) * (1 - discriminate(fake)))]
    return compute_numerical_gradient(compute_generator_objective, np.array([fake]), 1e-5).tolist()


def compute_value(d, real, fake):
    return np.log(D.predict(d, real)).mean() + np.log(1 - D.predict(d, fake)).mean()


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    g, d = G.initialize_weights(rng), D.initialize_weights(rng)
    real, z = rng.normal(size=(2, 6, 1))
    g_pass = G.forward(g, z)
    fake = g_pass.output
    expected = compute_numerical_gradient(lambda d: compute_value(d, real, fake), d)
    assert compute_discriminator_gradient(d, real, fake) == pytest.approx(expected, abs=1e-7)
    expected = -compute_numerical_gradient(lambda g: compute_value(d, real, G.predict(g, z)), g)
    assert compute_generator_gradient(g, d, g_pass, "minimax") == pytest.approx(expected, abs=1e-7)
    expected = compute_numerical_gradient(lambda g: np.log(D.predict(d, G.predict(g, z))).mean(), g)
    assert compute_generator_gradient(g, d, g_pass, "non-saturating") == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("shared", [{}, {"loss": "minimax", "turns_d": 1, "turns_g": 3}])
def test_batch_equals_single_runs(shared):
    settings = [
        {"seed": 1},
        {"seed": 2, "peaks": [-2, 0, 2], "spread": 0.1},
        {"seed": 2, "rate_d": 2, "rate_g": 1, "start": 2.5},
    ]
    assert_batch_equals_single_runs("gan", [params | shared | {"rounds": 40} for params in settings])


def test_wasserstein_distance_matches_scipy():
    run = record_lesson("gan", preset="two")
    g, real = run.steps[0].g, run.problem.draw_real(np.random.default_rng(0), 100_000)
    expected = wasserstein_distance(G.predict(g, NOISE_QUANTILES)[:, 0], real[:, 0])
    assert run.problem.compute_distance(g) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("slope", [0, 0.5, 3, 10, 30, 1000])
def test_quadrature_matches_the_mean_over_all_points(slope):
    points = np.random.default_rng(0).normal(2, 0.5, (1000, 1))
    actual = Quadrature(points).compute_mean(lambda x: expit(slope * (x - 2.3)))
    assert actual == pytest.approx(expit(slope * (points - 2.3)).mean(), rel=1e-12, abs=0)


def test_quadrature_evaluates_a_smooth_function_at_few_points():
    point_counts = []

    def compute_square(x):
        point_counts.append(len(x))
        return x**2

    assert Quadrature(NOISE_QUANTILES).compute_mean(compute_square) == pytest.approx(1 / 3, abs=1e-6)
    assert point_counts == [64]


@pytest.mark.parametrize(
    "params",
    [{}, {"preset": "two"}, {"preset": "saturated"}, {"rate_g": 1, "rate_d": 2}, {"peaks": [-3, 0, 3]}],
)
def test_estimated_mean_outputs_match_the_exact_ones(params):
    run = record_lesson("gan", **params, rounds=200)
    for step in run.steps[::3]:
        expected = run.problem.compute_mean_outputs(step)
        assert run.problem.estimate_mean_outputs(step) == pytest.approx(expected, rel=1e-11, abs=0)


def test_each_preset_shows_its_teaching_point():
    result = get_result("gan")
    assert (result["d_real"], result["d_fake"], result["distance"]) == pytest.approx((0.5, 0.5, 0), abs=0.1)
    assert min(get_result("gan", preset="two")["shares"]) > 0.35
    assert get_result("gan", preset="saturated", loss="non-saturating")["distance"] < 0.2
    assert get_result("gan", preset="saturated")["distance"] > 3
    for preset, prefix in (
        ("equilibrium", "Close to"),
        ("two", "Close to"),
        ("collapse", "Mode collapse"),
        ("saturated", "D has won"),
    ):
        assert get_sentences("gan", preset=preset)[-1].startswith(prefix)


def test_last_sentence_explains_fakes_outside_the_plot():
    assert "off the picture" in get_sentences("gan", rate_g=1)[-1]


@pytest.mark.parametrize(
    ("loss", "objective"), [("non-saturating", "of ln D(x)"), ("minimax", "of −ln(1 − D(x))")]
)
def test_gradient_question_is_solvable_from_its_text(loss, objective):
    text = list_question_texts("gan", loss=loss, rounds=20)[0]
    d, slope = (float(number.replace("−", "-")) for number in re.findall(r"\(x\) ≈ (\S+)", text))
    [answer] = render_quiz("gan", loss=loss, rounds=20)[1][0].question.numeric_answers
    assert objective in text
    assert slope / (1 - d if loss == "minimax" else d) == pytest.approx(answer.value, rel=1e-3)
