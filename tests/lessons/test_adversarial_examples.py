from itertools import pairwise

import numpy as np
import pytest
from scipy.special import softmax

from passo.algorithms.adversarial_examples import GradientComputed, Moved, QueryStep, compute_input_gradient
from passo.algorithms.network.layers import Network
from passo.sdk import find_steps
from tests.helpers import (
    apply_edit,
    compute_numerical_gradient,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
)
from tests.test_run_axis import assert_batch_equals_single_runs


def compute_outputs(layer_sizes, w, x):
    """A forward pass with tanh and softmax. In `w`, each layer has its biases and then its weights."""
    for input_count, output_count in pairwise(layer_sizes):
        layer, w = np.split(w, [(input_count + 1) * output_count])
        z = layer[:output_count] + x @ layer[output_count:].reshape(input_count, output_count)
        x = np.tanh(z)
    return softmax(z[0])


def get_expected_answer(run, index):
    """Uses its own forward pass, and finite differences for gradients."""
    problem, params, step, previous = run.problem, run.params, run.steps[index], run.steps[index - 1]
    x, epsilon = problem.target_input, problem.attack.epsilon

    def compute_loss(inputs):
        return -np.log(compute_outputs(problem.network.sizes, previous.w, inputs)[problem.true_class])

    if isinstance(step, GradientComputed):
        return [epsilon * np.abs(compute_numerical_gradient(compute_loss, x)).sum()]
    if isinstance(step, Moved):
        visited = [earlier.adv for earlier in find_steps(run.steps[:index], GradientComputed)]
        gradients = [compute_numerical_gradient(compute_loss, adv)[0] for adv in visited]
        g = gradients[-1]
        if params.method == "mim":
            g = sum(gradient / np.abs(gradient).sum() for gradient in gradients)
        beta = {"fgsm": epsilon, "pgd": 2.5 * epsilon / params.steps}.get(
            params.method, epsilon / params.steps
        )
        k = np.abs(g).argmax()
        value = np.clip(previous.adv[0, k] + beta * np.sign(g[k]), x[0, k] - epsilon, x[0, k] + epsilon)
        return [np.clip(value, 0, 1) if problem.is_image else value]
    if isinstance(step, QueryStep):
        return "yes" if compute_loss(step.trial) > compute_loss(previous.adv) else "no"
    if step.tag == "jump":
        return [compute_loss(step.adv)]  # a random draw
    return [compute_loss(x if step.tag == "target" else previous.adv)]


def test_fgsm_follows_the_sign_of_finite_differences():
    run = record_lesson("adversarial-examples", preset="digit")
    problem, last = run.problem, run.steps[-1]
    x, d = problem.target_input, problem.sample.one_hot[[problem.target_index]]
    expected = compute_numerical_gradient(
        lambda x: -np.log((problem.network.predict(last.w, x) * d).sum()), x
    )
    assert compute_input_gradient(problem.network, last.w, x, d) == pytest.approx(expected, abs=1e-7)
    assert last.adv == pytest.approx((x + problem.attack.epsilon * np.sign(expected)).clip(0, 1))


@pytest.mark.parametrize("method", ["fgsm", "bim", "pgd", "mim", "simba", "square"])
def test_attack_stays_within_epsilon_and_reaches_the_linear_worst_case(method):
    problem = record_lesson(
        "adversarial-examples", shape="digits", method=method, epsilon=0.01, queries=1000, iterations=1
    ).problem
    network, rng = Network((64, 2), ("softmax",)), np.random.default_rng(0)
    w, x, d = network.initialize_weights(rng), np.full((1, 64), 0.5), np.array([[1.0, 0]])
    w[0] = 5
    adv, W = problem.attack.perturb_examples(network, w, x, d, rng), network.split_weights(w)[0][1:]
    assert np.abs(adv - x).max() <= 0.01 + 1e-12
    logit_gradient = W[:, 1] - W[:, 0]
    assert (adv - x)[0] @ logit_gradient == pytest.approx(
        0.01 * np.abs(logit_gradient).sum(), rel=0.02 if method == "square" else 1e-9
    )


def test_presets_show_what_their_titles_claim():
    results = {
        preset.name: get_result("adversarial-examples", preset=preset.name)
        for preset in record_lesson("adversarial-examples").lesson.presets
    }
    assert {name for name, result in results.items() if not result["fooled"]} == {
        "small",
        "training",
        "noise",
    }
    assert all(result["accuracy"] >= 0.85 for result in results.values())
    assert not get_result("adversarial-examples", preset="bim", method="fgsm")["fooled"]
    one_step = get_result("adversarial-examples", preset="pgd", method="fgsm")
    assert results["pgd"]["attacked_accuracy"] < one_step["attacked_accuracy"]
    undefended = get_result("adversarial-examples", preset="training", defence="none")
    assert max(undefended["attacked_accuracy"], results["smoothing"]["attacked_accuracy"]) < 0.3
    assert min(results["training"]["attacked_accuracy"], results["noise"]["attacked_accuracy"]) > 0.65
    assert max(results["smoothing"]["before"]) < 0.85 < max(undefended["before"])


def test_prior_misclassification_is_not_attributed_to_the_attack():
    assert (
        "wrong before the attack" in get_sentences("adversarial-examples", preset="training", example=14)[-2]
    )


def test_the_attacked_row_keeps_its_number():
    params = {"iterations": 1, "omitted_rows": [1, 2, 3], "row": 25}
    run = record_lesson("adversarial-examples", **params)
    assert run.result.values["row"] == 25
    assert run.result.values["example"].tolist() == run.problem.sample.x[21].tolist()
    assert any("row 25" in sentence for sentence in get_sentences("adversarial-examples", **params))
    assert (
        apply_edit("adversarial-examples", "target", params, targets=[0])["row"]
        == run.problem.test_indices[0] + 4
    )
    assert "row" not in apply_edit("adversarial-examples", "remove-point", params, targets=[21])
    assert "left out" in get_validation_errors("adversarial-examples", **params | {"row": 2})["row"]


def test_example_parameter_indexes_the_test_examples():
    problem = record_lesson("adversarial-examples", iterations=1, example=3).problem
    assert problem.target_index == problem.test_indices[2]


@pytest.mark.parametrize("shape", ["moons", "three", "fragile", "digits"])
@pytest.mark.parametrize("defence", ["none", "adversarial", "noise", "smoothing"])
def test_batch_equals_single_runs(shape, defence):
    shared = {"shape": shape, "defence": defence, "iterations": 12, "method": "pgd"}
    settings = [shared | {"seed": seed, "example": seed} for seed in (1, 2, 3)]
    assert_batch_equals_single_runs("adversarial-examples", settings)


@pytest.mark.parametrize("point_count", [12, 300])
def test_undefended_runs_share_a_batch_whatever_their_points_and_attacks(point_count):
    rng = np.random.default_rng(0)
    shared = {"labels": [0, 1] * (point_count // 2), "iterations": 12}
    settings = [
        shared | {"points": rng.normal(0, scale, (point_count, 2)).tolist(), "method": method}
        for scale, method in ((1, "mim"), (100, "simba"), (1, "square"))
    ]
    assert_batch_equals_single_runs("adversarial-examples", settings)
