import re

import numpy as np
import pytest

from passo.algorithms.cue_sequences import BATCH_SIZE, draw_sequences, generate_batches
from passo.algorithms.network.training import compute_cross_entropy
from passo.algorithms.recurrent_networks import (
    ErrorPropagated,
    InputRead,
    LinearCell,
    LstmCell,
    SimpleCell,
    backpropagate_answer,
    read_answer,
)
from passo.runs.renderer import RunRenderer
from passo.sdk import find_step_indices
from tests.helpers import compute_numerical_gradient, get_panel_text, get_result, get_sentences, record_lesson
from tests.test_run_axis import assert_batch_equals_single_runs

COMPLEX_STEP = 1e-30


def compute_memories(run, w, perturbed_time=None):
    """The memory (h, or C in an LSTM) at each time from 1, and the last h, in plain numpy.

    The memory at `perturbed_time` gets an imaginary step, so that imaginary parts measure derivatives.
    """
    W, h, C, memories = w[:-2].reshape(4, -1), 0, 0, []
    for t, inputs in enumerate(run.problem.example[:, 0], 1):
        v = np.array([1, h, *inputs]) @ W
        perturbation = COMPLEX_STEP * 1j if t == perturbed_time else 0
        if run.params.cell == "lstm":
            f, i, o = 1 / (1 + np.exp(-v[:3]))
            C = f * C + i * np.tanh(v[3]) + perturbation
            h = o * np.tanh(C)
            memories.append(C)
        else:
            h = (np.tanh(v[0]) if run.params.cell == "rnn" else v[0]) + perturbation
            memories.append(h)
    return memories, h


def get_expected_answer(run, index):
    """A state from a plain forward pass, or a ratio of two complex-step derivatives of the last h."""
    step, w = run.steps[index], run.steps[index - 1].w
    if step.tag == "forward":
        return [compute_memories(run, w)[0][step.t - 1]]
    derivative, final_derivative = (compute_memories(run, w, t)[1].imag for t in (step.t, run.params.length))
    return [derivative / final_derivative]


@pytest.mark.parametrize(
    "cell", [SimpleCell("tanh"), LinearCell(), LstmCell(0)], ids=["rnn", "linear", "lstm"]
)
def test_gradient_through_time_matches_finite_differences(cell):
    rng = np.random.default_rng(0)
    w = rng.normal(0, 0.7, cell.layer.weight_count + 2)
    x, d = draw_sequences(4, 6, 1, rng)

    def compute_loss(w):
        return compute_cross_entropy(read_answer(w, cell.unroll(w, x)).v[0], d).mean()

    states = cell.unroll(w, x)
    _errors, actual = backpropagate_answer(cell, w, states, read_answer(w, states), d)
    assert actual == pytest.approx(-compute_numerical_gradient(compute_loss, w), abs=1e-7)


def test_linear_cell_multiplies_the_error_by_w():
    errors = get_result("recurrent-networks", preset="exploding")["first_errors_back"]
    assert errors == pytest.approx(1.8 ** np.arange(11, -1, -1))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_lstm_learns_where_the_rnn_gradient_vanishes(seed):
    rnn, lstm = (get_result("recurrent-networks", cell=cell, seed=seed) for cell in ("rnn", "lstm"))
    assert rnn["accuracy"] < 0.6 < 0.98 < lstm["accuracy"]
    assert rnn["first_errors_back"][0] < 0.001 < 0.5 < lstm["first_errors_back"][0]


def test_other_presets_show_their_teaching_points():
    assert get_result("recurrent-networks", preset="short")["accuracy"] == 1
    assert get_result("recurrent-networks", preset="leaky")["accuracy"] < 0.6
    exploding = get_result("recurrent-networks", preset="exploding")
    assert exploding["accuracy"] < 0.9 < 10 < exploding["error"]
    assert get_result("recurrent-networks", recurrent=1.2)["accuracy"] > 0.95


def test_high_accuracy_with_chance_level_loss_has_its_own_sentence():
    assert "by a hair" in get_sentences("recurrent-networks", noise=0)[-1]
    assert "It remembers" in get_sentences("recurrent-networks", preset="lstm")[-1]


@pytest.mark.parametrize("step_type", [InputRead, ErrorPropagated])
def test_long_lstm_names_its_rows_in_the_current_column(step_type):
    run = record_lesson("recurrent-networks", cell="lstm", length=40, iterations=1)
    frame = RunRenderer(run, "en").render_frame(find_step_indices(run.steps, step_type)[20])
    assert set(re.findall(r"(C̃|[fiCoh]) −?\d", get_panel_text(frame))) == {"f", "i", "C̃", "C", "o", "h"}


def test_batches_drawn_together_equal_batches_drawn_one_at_a_time():
    rng = np.random.default_rng(0)
    expected = [draw_sequences(BATCH_SIZE, 5, 2, rng) for _ in range(23)]
    np.testing.assert_equal(list(generate_batches(23, 5, 2, np.random.default_rng(0))), expected)


@pytest.mark.parametrize("cell", ["rnn", "linear", "lstm"])
@pytest.mark.parametrize("length", [2, 4, 17])
def test_stacked_runs_equal_single_runs(cell, length):
    shared = {"cell": cell, "length": length, "iterations": 13}
    variations = [{}, {"rate": 2, "recurrent": -3, "forget": -10}, {"recurrent": 0}, {"rate": 0.01}]
    settings = [shared | variation | {"seed": seed} for seed, variation in enumerate(variations)]
    assert_batch_equals_single_runs("recurrent-networks", settings)


@pytest.mark.parametrize("cell", ["rnn", "lstm"])
def test_frames_do_not_depend_on_the_rendering_order(cell):
    run = record_lesson("recurrent-networks", cell=cell, length=3, iterations=3)
    renderer, indices = RunRenderer(run, "en"), range(len(run.steps))
    expected = [RunRenderer(run, "en").render_frame(index) for index in indices]
    assert [renderer.render_frame(index) for index in indices] == expected
