from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.neural_network import MLPClassifier

from passo.algorithms.backpropagation import ExamplePresented, WeightsUpdated
from passo.algorithms.network.activations import ACTIVATIONS
from passo.algorithms.network.layers import Network
from passo.runs import quiz
from passo.sdk import find_last_step
from tests.helpers import (
    apply_edit,
    compute_numerical_gradient,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
)
from tests.quizzes import list_question_texts, render_quiz

SLUG = "backpropagation"
REFERENCE_ACTIVATIONS = {
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda v: np.maximum(v, 0),
    "elu": lambda v: np.where(v > 0, v, np.expm1(v)),
    "linear": lambda v: v,
    "softmax": softmax,
}


def compute_reference_pass(problem, w, row, perturbed_layer=None, perturbation=0):
    """Each layer's v, the errors d − y and the loss. `perturbation` is added to one layer's first v."""
    network, y, d = problem.network, problem.dataset.x[row], problem.dataset.d[row]
    sums = []
    for layer, (input_count, unit_count) in enumerate(pairwise(network.sizes)):
        biases, weights, w = np.split(w, [unit_count, (input_count + 1) * unit_count])
        v = biases + y @ weights.reshape(input_count, unit_count)
        if layer == perturbed_layer:
            v[0] += perturbation
        sums.append(v)
        y = REFERENCE_ACTIVATIONS[network.activations[layer]](v)
    if problem.loss == "squared":
        loss = ((d - y) ** 2).sum() / 2
    elif len(y) == 1:
        loss = -np.log(y[0] if d[0] else 1 - y[0])
    else:
        loss = -np.log(y[d.argmax()])
    return sums, d - y, loss


def compute_reference_value(problem, w, row, tag, layer):
    """What a step with `tag` computes for the first unit of `layer`. δ comes from finite differences."""
    sums, errors, _loss = compute_reference_pass(problem, w, row)
    if tag == "forward":
        return sums[layer][0]
    if tag == "error":
        return errors[0]
    delta = -compute_numerical_gradient(
        lambda offset: compute_reference_pass(problem, w, row, layer, offset[0])[2], np.zeros(1)
    )[0]
    return problem.params.rate * delta if tag == "update" else delta


def get_expected_answer(run, index):
    """A traced update must be online, with no momentum or dropout."""
    problem, step = run.problem, run.steps[index]
    if step.tag != "epoch":
        start = find_last_step(run.steps, ExamplePresented, before=index)
        layer = None if step.tag == "error" else step.layer
        return [compute_reference_value(problem, start.w, start.trace.example, step.tag, layer)]
    sizes, training_rows = problem.network.sizes, problem.dataset.training_rows
    if step.epoch == 1:
        return [sum((input_count + 1) * unit_count for input_count, unit_count in pairwise(sizes))]
    output_layer = len(sizes) - 2
    tag, layer = {
        2: ("forward", 0),
        3: ("backward", output_layer),
        4: ("backward", output_layer - 1) if output_layer else ("error", None),
    }[step.epoch]
    row = training_rows[step.epoch % len(training_rows)]
    return [compute_reference_value(problem, run.steps[index - 1].w, row, tag, layer)]


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("has_bias", [True, False])
def test_gradients_match_finite_differences(activation, has_bias):
    rng, network = np.random.default_rng(0), Network((3, 4, 3, 2), (activation,) * 3, has_bias)
    w, x, d = rng.normal(size=network.weight_count), rng.normal(size=(5, 3)), rng.normal(size=(5, 2))
    masks = [np.where(rng.random((5, unit_count)) > 0.3, 2.0, 0.0) for unit_count in (4, 3)]
    forward_pass = network.forward(w, x, masks)
    backward_pass = network.backward(
        w, forward_pass, network.compute_delta(forward_pass, d - forward_pass.output)
    )

    def compute_loss(w, x):
        return ((d - network.forward(w, x, masks).output) ** 2).sum() / 2

    assert backward_pass.negative_gradient == pytest.approx(
        -compute_numerical_gradient(lambda w: compute_loss(w, x), w), abs=1e-6
    )
    assert backward_pass.e == pytest.approx(
        -compute_numerical_gradient(lambda x: compute_loss(w, x), x), abs=1e-6
    )


def test_one_update_matches_a_manual_calculation():
    steps = record_lesson(SLUG, hidden=[1], weights=[0, 1, -1, -1, 2], rate=1).steps
    last_update = find_last_step(steps, WeightsUpdated)
    # Both units have v = 0 and y = ½, so the output's δ is −½·¼, and the hidden δ is that times 2·¼.
    assert last_update.w == pytest.approx([-1 / 16, 1 - 1 / 16, -1 - 1 / 16, -1 - 1 / 8, 2 - 1 / 16])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("shape", "activation"), [("moons", "tanh"), ("three", "relu")])
def test_trained_weights_match_scikit_learn(shape, activation):
    params = {
        "hidden": [5, 3],
        "update": "batch",
        "loss": "cross-entropy",
        "momentum": 0.8,
        "decay": 0.01,
        "rate": 0.1,
    }
    run = record_lesson(SLUG, shape=shape, activation=activation, epochs=30, validation=0, **params)
    x, y, network = run.problem.sample.x, run.problem.sample.y, run.problem.network
    model = MLPClassifier(
        (5, 3),
        activation,
        solver="sgd",
        alpha=0.01 * len(x),
        learning_rate_init=0.1,
        momentum=0.8,
        nesterovs_momentum=False,
        max_iter=1,
        warm_start=True,
    ).fit(x, y)
    initial_matrices = network.split_weights(run.steps[0].w)
    model.coefs_ = [W[1:].copy() for W in initial_matrices]
    model.intercepts_ = [W[0].copy() for W in initial_matrices]
    model.set_params(max_iter=30, n_iter_no_change=99).fit(x, y)
    for W, expected in zip(network.split_weights(run.steps[-1].w), model.coefs_, strict=True):
        assert W[1:] == pytest.approx(expected)


def count_mistakes(preset, **params):
    """The misclassified training and validation rows at the end of the run."""
    run = record_lesson(SLUG, preset=preset, **params)
    return sum(run.problem.count_mistakes(run.steps[-1].w))


def test_presets_behave_as_their_titles_claim():
    assert count_mistakes("xor") == count_mistakes("squares") == 0
    assert count_mistakes("rings") <= 1 < 8 < count_mistakes("rings", hidden=[2])
    assert count_mistakes("spirals") <= 2 < 25 < count_mistakes("spirals", momentum=0, epochs=200)
    assert count_mistakes("three") <= 2
    assert get_result(SLUG, preset="wave")["validation_error"] < 0.35**2
    assert min(count_mistakes("linear"), count_mistakes("deep")) >= 25
    assert count_mistakes("deep", activation="elu") <= 2
    for preset, cause in (("stuck", "local minimum"), ("deep", "vanishes"), ("linear", "straight")):
        assert cause in get_sentences(SLUG, preset=preset)[-1]
    assert get_result(SLUG, preset="diverges")["ending"] == "diverged"
    overfitted = get_result(SLUG, preset="overfit")
    assert overfitted["error"] < 0.02
    assert "overfitted" in get_sentences(SLUG, preset="overfit")[-1]
    for regularizer in ("early", "decay", "dropout"):
        assert get_result(SLUG, preset=regularizer)["validation_error"] < overfitted["validation_error"] / 2


def test_tracing_an_epoch_does_not_change_the_weights():
    traced = record_lesson(
        SLUG, worked=101, momentum=0.5, activation="maxout", dropout=0.2, rate=0.1, epochs=101
    )
    assert (traced.steps[-2].tag, traced.steps[-2].epoch) == ("update", 100)
    untraced = record_lesson(SLUG, **traced.params.model_dump() | {"worked": 0})
    assert (traced.steps[-1].w == untraced.steps[-1].w).all()


def test_tools_edit_the_architecture_and_the_initial_weights():
    assert apply_edit(SLUG, "grow", targets=[0]) == {"hidden": [3]}
    assert apply_edit(SLUG, "layer", targets=[1]) == {"hidden": [2, 4]}
    assert apply_edit(SLUG, "weight", targets=[2], text="3")["weights"][2] == 3
    assert apply_edit(SLUG, "flatten", targets=[0]) == {"hidden": [0]}
    assert record_lesson(SLUG, **apply_edit(SLUG, "input", targets=[0])).problem.feature_names == ["x₂"]
    assert "9 weights" in get_validation_errors(SLUG, weights=[1])["weights"]


def test_the_tolerance_of_a_small_delta_rejects_zero_and_the_wrong_sign():
    renderer, questions = render_quiz(SLUG)
    [answer] = quiz.serialize_question(renderer, questions[3])["blanks"]
    accepted = [
        x for x in (0.0041, -0.0041, -0.001, 0, 0.001) if abs(x - answer["value"]) <= answer["tolerance"]
    ]
    assert accepted == [0.0041]


def test_a_question_gives_every_term_and_names_the_loss():
    questions = list_question_texts(SLUG, hidden=[2, 4], epochs=1)
    assert not any("…" in question for question in questions)
    assert any("sigmoid, and E = ½ (d − y)²" in question for question in questions)
    assert any(
        "cross-entropy" in question for question in list_question_texts(SLUG, loss="cross-entropy", epochs=1)
    )


def test_the_traced_example_keeps_its_row_number():
    assert "example 3 " in get_sentences(SLUG, omitted_rows=[1, 2], epochs=1)[1]
