"""Stacked runs must equal single runs bit for bit."""

from dataclasses import fields, is_dataclass
from random import Random

import numpy as np
import pytest

from passo.algorithms.arrays import multiply_matrices, softmax_with_log_sum, sum_rows
from passo.algorithms.network.activations import ACTIVATIONS
from passo.algorithms.network.layers import Network
from passo.algorithms.run_axis import Stop, split_runs
from passo.catalogue import LESSONS
from passo.runs.spec import resolve_run_spec


def serialize(value):
    """A form of `value` whose equality includes types, NaN and the sign of zero."""
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    if is_dataclass(value):
        return type(value), [serialize(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, list | tuple):
        return type(value), [serialize(item) for item in value]
    return repr(value)


def assert_batch_equals_single_runs(slug, settings):
    """Returns each run's steps."""
    lesson = LESSONS[slug]
    problems = [resolve_run_spec(lesson, params).problem for params in settings]
    (key,) = {lesson.batching.get_key(problem) for problem in problems}
    assert key is not None
    runs = [[] for _ in problems]
    for index, step in lesson.batching.generate_steps(problems):
        runs[index].append(step)
    for problem, steps in zip(problems, runs, strict=True):
        assert serialize(steps) == serialize(list(lesson.generate_steps(problem)))
    return runs


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_stacked_passes_equal_single_passes(activation):
    """Sizes of 1 select other BLAS routines, and a single example or column another order of summation."""
    rng = np.random.default_rng(0)
    for _ in range(40):
        sizes = rng.choice([1, 1, 2, 3, 8, 17], 4).tolist()
        network = Network(sizes, (activation,) * 3, has_bias=rng.random() < 0.7)
        example_count = rng.choice([1, 2, 9, 64, 150])
        w = rng.normal(size=(3, network.weight_count))
        x, delta = (
            rng.normal(size=(3, example_count, column_count))
            for column_count in (sizes[0], network.weight_shapes[-1][1])
        )

        def compute_passes(w, x, delta, network=network):
            forward_pass = network.forward(w, x)
            backward_pass = network.backward(w, forward_pass, delta)
            assert np.array_equal(backward_pass.e, network.compute_input_error(w, forward_pass, delta))
            return [forward_pass.output, backward_pass.negative_gradient, backward_pass.e]

        stacked = compute_passes(w, x, delta)
        for run in range(3):
            expected = compute_passes(w[run], x[run], delta[run])
            assert serialize([array[run] for array in stacked]) == serialize(expected)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (300, 1), (300, 2), (5000, 12), (9, 128, 8), (200, 1, 3)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_sum_rows_equals_sum(shape, order):
    array = np.random.default_rng(0).normal(size=shape).copy(order)
    for values in (array, -0.0 * np.abs(array)):
        assert serialize(sum_rows(values)) == serialize(values.sum(axis=-2))


@pytest.mark.parametrize("run_shape", [(), (1,), (12,)])
@pytest.mark.parametrize("row_count", [1, 2, 64, 500])
@pytest.mark.parametrize("column_count", [1, 2, 16])
def test_multiply_matrices_equals_matmul(run_shape, row_count, column_count):
    """Rounding gives zeros of both signs."""
    rng = np.random.default_rng(0)
    for _ in range(5):
        a = rng.normal(size=(*run_shape, row_count, 2)).round()[..., :1] / 3
        b = rng.normal(size=(*run_shape, 1, column_count)).round() / 7
        for column in (a, a.copy()):
            assert serialize(multiply_matrices(column, b)) == serialize(column @ b)


@pytest.mark.parametrize("shape", [(5,), (3, 4), (200, 3), (24, 8, 8), (150, 40)])
def test_softmax_with_log_sum_equals_its_definition(shape):
    z = np.random.default_rng(0).normal(size=shape)
    max_z = z.max(axis=-1, keepdims=True)
    sums = np.exp(z - max_z).sum(axis=-1, keepdims=True)
    probabilities, log_sums = softmax_with_log_sum(z)
    assert np.array_equal(probabilities, np.exp(z - max_z) / sums)
    assert np.array_equal(log_sums, (np.log(sums) + max_z)[..., 0])


def test_split_runs_ends_each_run_at_its_first_stop():
    def generate_steps():
        yield np.array([0, 1])
        yield Stop([1], np.array([2, 3]))
        yield np.array([4, 5])
        yield Stop([0, 1], np.array([6, 7]))
        pytest.fail("The training continued after every run had stopped.")

    assert list(split_runs(generate_steps(), 2)) == [(0, 0), (1, 1), (1, 3), (0, 4), (0, 6)]


def test_backpropagation_batches_equal_single_runs():
    rng, last_tags = Random(0), set()
    for _ in range(25):
        shared = {
            "shape": rng.choice(["xor", "spirals", "noisy", "three", "long-wave"]),
            "hidden": rng.choice([[0], [1], [3], [8, 2]]),
            "activation": rng.choice(["sigmoid", "tanh", "relu", "leaky", "elu", "maxout", "linear"]),
            "epochs": 22,
            "worked": rng.choice([0, 1, 18]),
            "update": rng.choice(["mini-batch", "batch"]),
            "batch": rng.choice([40, 149]),
            "loss": rng.choice(["squared", "cross-entropy"]),
            "penalty": rng.choice(["l1", "l2"]),
            "dropout": rng.choice([0, 0.3]),
            "goal": rng.choice([0.005, 0.1]),
            "patience": rng.choice([0, 3]),
        }
        settings = [
            shared | {"seed": rng.randrange(1000), "rate": rate, "momentum": momentum, "decay": decay}
            for rate, momentum, decay in [(0.1, 0.9, 0), (1, 0, 0.02), (50, 0, 0)]
        ]
        runs = assert_batch_equals_single_runs("backpropagation", settings)
        last_tags.update(steps[-1].tag for steps in runs)
    assert last_tags == {"converged", "diverged", "early", "limit"}


def test_online_batch_with_given_weights_equals_single_runs():
    settings = [{"hidden": [1], "weights": [0, 1, -1, -1, weight], "epochs": 30} for weight in (2, -3)]
    runs = assert_batch_equals_single_runs("backpropagation", settings)
    assert all(step.w.base is None for steps in runs for step in steps)


@pytest.mark.parametrize("kind", ["plain", "linear", "denoising", "sparse", "variational"])
@pytest.mark.parametrize(("point_count", "code_size"), [(5, 1), (60, 3), (200, 1)])
def test_autoencoder_batches_equal_single_runs(kind, point_count, code_size):
    points = np.random.default_rng(0).normal(size=(3, point_count, 2)).round(2).tolist()
    shared = {"kind": kind, "code": code_size, "iterations": 20}
    assert_batch_equals_single_runs(
        "autoencoder", [shared | {"seed": seed, "points": points[seed]} for seed in range(3)]
    )
