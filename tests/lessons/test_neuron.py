import numpy as np
import pytest
from sklearn.linear_model import SGDRegressor

from passo.algorithms.neuron import compute_signal
from tests.helpers import (
    TEXTBOOK,
    compute_numerical_gradient,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
)
from tests.quizzes import list_question_texts

SLUG = "neuron"


def compute_gate_answer(problem, row_count):
    """The sum less the threshold, and the output, after the first `row_count` rows."""
    output = 0
    for row in problem.input_rows[:row_count]:
        x = [*row, output] if problem.params.model == "memory" else row
        margin = np.dot(problem.w, x) - problem.T
        output = 1 if margin >= 0 else 0
    return [margin, output]


def get_expected_answer(run, index):
    problem, params, step = run.problem, run.params, run.steps[index]
    if step.tag == "fire":
        return compute_gate_answer(problem, step.n)
    row = (step.n - 1) % len(problem.inputs)
    W, x, d = run.steps[index - 1].W, problem.inputs[row], 1 if problem.sample.y[row] == 1 else -1
    w = W[np.argmax(W @ x)]
    net = w @ x
    if params.model == "winner":
        return [net] if step.tag == "signal" else ((1 - params.rate) * w + params.rate * x).tolist()
    r = {
        "hebb": np.tanh(net),
        "delta": (d - np.tanh(net)) / np.cosh(net) ** 2,
        "widrow-hoff": d - net,
        "correlation": d,
    }[params.model]
    return [r] if step.tag == "signal" else (w + params.rate * r * x).tolist()


@pytest.mark.parametrize(
    ("gate", "outputs"),
    [("and", "0001"), ("or", "0111"), ("not", "10"), ("nand", "1110"), ("majority", "00010111")],
)
def test_a_gate_computes_its_truth_table(gate, outputs):
    assert get_result(SLUG, gate=gate)["outputs"] == [*map(int, outputs)]


def test_the_threshold_unit_and_the_memory_cell_match_the_course():
    actual, expected = get_result(SLUG, preset="inhibition"), TEXTBOOK["mcculloch_pitts"]["expected"]
    assert {"sum": actual["sums"][0], "output": actual["outputs"][0]} == expected["unit"]
    for excitation, inhibition, state, next_state in expected["memory_cell"]:
        result = get_result(SLUG, model="memory", rows=[[state, 0], [excitation, inhibition]])
        assert result["outputs"] == [state, next_state]
    assert get_result(SLUG, preset="memory")["outputs"] == [0, 1, 1, 1, 0, 0]


def test_a_sum_equal_to_the_threshold_fires_despite_rounding_error():
    assert get_result(SLUG, weights=[0.1, 0.7], threshold=0.8)["outputs"] == [0, 0, 0, 1]


def test_widrow_hoff_matches_scikit_learn():
    run = record_lesson(SLUG, model="widrow-hoff", shape="mixed", bias=True, rate=0.02)
    model = SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.02, shuffle=False, max_iter=5, tol=None
    )
    model.fit(run.problem.sample.x, run.problem.targets, coef_init=[0.5, -0.5])
    assert run.steps[-1].W[0] == pytest.approx([*model.coef_, *model.intercept_])


def test_the_delta_signal_is_the_negative_gradient_of_the_squared_error():
    assert -compute_signal("delta", 0.3, -1) == pytest.approx(
        compute_numerical_gradient(lambda net: (1 + np.tanh(net[0])) ** 2 / 2, np.array([0.3]))[0]
    )


def test_presets_behave_as_their_titles_claim():
    assert "no single line" in get_sentences(SLUG, preset="xor")[-1]
    hebb_run = record_lesson(SLUG, preset="hebb")
    norms, x = [np.linalg.norm(step.W) for step in hebb_run.steps], hebb_run.problem.sample.x
    assert norms == sorted(norms)
    assert abs(hebb_run.steps[-1].W[0] @ np.linalg.eigh(x.T @ x)[1][:, 1]) > 0.95 * norms[-1] > 3
    for name in ("delta", "widrow-hoff", "correlation"):
        assert "misclassifies 0 of 4" in get_sentences(SLUG, preset=name)[-1]
    assert get_result(SLUG, preset="correlation")["weights"][0] == pytest.approx(
        [0.5 + 0.2 * 6, -0.5 + 0.2 * 4.5]
    )
    assert get_result(SLUG, preset="diverges")["ending"] == "diverged"
    assert np.array(get_result(SLUG, preset="winner")["weights"]) == pytest.approx(
        np.array([(1.8, -0.9), (-1.8, -0.9), (0, 1.5)]), abs=0.7
    )
    assert get_result(SLUG, preset="dead")["weights"][2] == [0, -1]


def test_the_row_length_must_match_the_weight_count():
    assert "2 inputs" in get_validation_errors(SLUG, rows=[[1, 0, 1]])["rows"]


def test_a_question_names_its_rule():
    assert list_question_texts(SLUG, preset="widrow-hoff")[0].startswith("Widrow-Hoff rule:")
