"""A run that ends as converged is at its optimum or fixed point, in whatever units its data come.

Unlike test_invariance.py, this does not adapt the settings to the units, so many runs must fail to converge.
"""

import re
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from passo.algorithms.semi_supervised import Linked
from passo.catalogue import LESSONS
from passo.config import Config
from passo.paths import PACKAGE_DIRECTORY
from passo.runs.recorder import record_run
from passo.runs.spec import resolve_run_spec
from tests.transforms import AFFINE_MAPS, IDENTITY, Transform, scale_rewards, transform_data

TRANSFORMS = (IDENTITY, *AFFINE_MAPS, Transform(offsets=(0, 1e9)), Transform(offsets=(1e5, 0)))


def record_uncached(slug, **values):
    """Uncached, because these tests patch the algorithms' constants."""
    return record_run(resolve_run_spec(LESSONS[slug], values), Config())


def to_fractions(values):
    return np.vectorize(Fraction, otypes=[object])(values)


def check_least_squares(run):
    """The fitted values are those of the closed-form ridge solution, in exact arithmetic."""
    cost = run.problem.objective
    x, y, beta = map(to_fractions, (cost.x, cost.y, run.steps[-1].beta))
    x_centered, y_centered = x - x.mean(), y - y.mean()
    slope = (x_centered * y_centered).mean() / ((x_centered**2).mean() + Fraction(cost.l2) or 1)
    errors = beta[0] + beta[1] * x - (y.mean() + slope * x_centered)
    assert np.abs(errors).max() <= 1e-5 * (np.ptp(cost.y) or 1) + 5e-14 * np.abs(cost.y).max()


def check_ridge(run):
    (X, y), params = run.problem.training_data, run.params
    expected = np.linalg.solve(X.T @ X + params.strength * np.eye(X.shape[1]), X.T @ y)
    assert run.steps[-1].theta == pytest.approx(expected, abs=1e-4 * y.std())


def check_log_loss_gradient(run):
    problem, W = run.problem, run.steps[-1].W
    activations = problem.X @ W
    if W.shape[1] == 1:
        activations = np.column_stack([np.zeros(len(activations)), activations])
    errors = (softmax(activations, axis=1) - problem.sample.one_hot)[:, -W.shape[1] :]
    gradient = problem.X.T @ errors
    gradient[1:] += problem.lam * W[1:]
    assert np.abs(gradient).max() / len(errors) < 1e-7


def compute_exact_kernel(kernel, x):
    """The kernel matrix of the rows of `x`, with exact dot products."""
    if kernel.name == "rbf":
        return np.exp(-kernel.gamma * ((x[:, None] - x) ** 2).sum(axis=2))
    products = to_fractions(x) @ to_fractions(x).T
    if kernel.name == "linear":
        return products
    arguments = Fraction(kernel.gamma) * products + Fraction(kernel.r)
    return arguments**kernel.degree if kernel.name == "polynomial" else np.tanh(arguments.astype(float))


def check_kkt_conditions(run):
    """Some b meets every example's condition. For a linear machine, the reported w and b do."""
    params, problem, step = run.params, run.problem, run.steps[-1]
    (machine,) = problem.machines
    x, alpha, y = problem.features[machine.rows], step.alpha, machine.y
    assert 0 <= alpha.min() <= alpha.max() <= params.c
    assert abs(alpha @ y) <= 1e-12 * alpha.sum()
    if params.kernel == "linear":
        w = run.result.values["machines"][0]["w"]
        assert (x - x[0]) @ w == pytest.approx((x - x[0]) @ ((alpha * y) @ (x - x[0])), abs=1e-3)
        outputs = to_fractions(x) @ to_fractions(w)
    else:
        outputs = to_fractions(compute_exact_kernel(problem.kernel, x)) @ to_fractions(alpha * y)
    slacks = y * (outputs + Fraction(step.b) - to_fractions(machine.target)).astype(float)
    tolerance = 1e-3 * np.ptp(machine.target)
    assert slacks[alpha < params.c].min(initial=0) >= -tolerance
    assert slacks[alpha > 0].max(initial=0) <= tolerance


def check_lloyd_fixed_point(run):
    x, step = run.problem.sample.x, run.steps[-1]
    tolerance = 1e-9 * np.ptp(x, axis=0) + np.spacing(np.abs(x).max(axis=0))
    distances = np.linalg.norm(x[:, None] - step.mu, axis=2)
    assert (distances[np.arange(len(x)), step.labels] <= distances.min(axis=1) + 2 * tolerance.max()).all()
    for k in np.unique(step.labels):
        cluster = x[step.labels == k] - step.mu[k]
        if run.params.method == "means":
            assert (np.abs(cluster.mean(axis=0)) <= tolerance).all()
        else:
            distance_sums = np.linalg.norm(cluster[:, None] - cluster, axis=2).sum(axis=1)
            assert (
                np.linalg.norm(cluster, axis=1).sum() <= distance_sums.min() + len(cluster) * tolerance.max()
            )


def check_em_fixed_point(run):
    """One more iteration, on standardised data, moves no weight or mean."""
    x, step = run.problem.sample.x, run.steps[-1]
    std = (x - x[0]).std(axis=0)
    z, means = (x - x[0]) / std, (step.mu - x[0]) / std
    log_densities = [
        np.log(weight) + multivariate_normal.logpdf(z, mean, covariance / np.outer(std, std))
        for weight, mean, covariance in zip(step.pi, means, step.Sigma, strict=True)
    ]
    gamma = softmax(log_densities, axis=0)
    assert gamma.mean(axis=1) == pytest.approx(step.pi, abs=1e-3)
    assert gamma @ z / gamma.sum(axis=1, keepdims=True) == pytest.approx(means, abs=1e-3)


def check_harmonic_solution(run):
    """The beliefs solve F = PF + Y, where P averages the neighbours of each unlabelled point."""
    problem, F = run.problem, run.steps[-1].F
    (graph,) = (step.graph for step in run.steps if isinstance(step, Linked))
    adjacency = np.zeros((len(F), len(F)))
    adjacency[tuple(graph.T)] = 1
    transitions = adjacency / adjacency.sum(axis=1, keepdims=True)
    transitions[problem.labeled_indices] = 0
    expected = np.linalg.lstsq(np.eye(len(F)) - transitions, problem.Y)[0]
    assert np.abs(F - expected).max() < 0.01


def check_separation(run):
    *w, b = run.steps[-1].w
    activations = to_fractions(run.problem.points) @ to_fractions(w) + Fraction(b)
    assert np.where(activations >= 0, 1, -1).tolist() == run.problem.labels


def check_error_goal(run):
    dataset = run.problem.dataset
    errors = dataset.d - run.problem.network.predict(run.steps[-1].w, dataset.x)
    assert (errors**2).sum(axis=1).mean() / 2 < run.params.goal


def check_bellman_residual(run):
    mdp, U = run.problem.mdp, run.steps[-1].U
    next_U = np.where(mdp.is_terminal, mdp.R, mdp.R + mdp.gamma * (U[mdp.successors] @ mdp.p).max(axis=1))
    assert np.abs(next_U - U).max() <= 1e-5 * np.abs(mdp.R).min()


RIDGE = {"method": "decay", "iterations": 300}
CHECKS = {
    "gradient-descent": (
        check_least_squares,
        [
            {"scale": True, "rate": 0.3},
            {"momentum": 0.75},
            {"penalty": "l2", "momentum": 0.75},
            # The rates that suit x near 1e5, 1.7e9 and 1e11.
            *({"rate": rate} for rate in (1e-10, 3e-19, 1e-22)),
        ],
    ),
    "regularisation": (check_ridge, [RIDGE, RIDGE | {"degree": 4, "rate": 0.2}]),
    "logistic-regression": (check_log_loss_gradient, [{}, {"preset": "softmax"}]),
    "svm": (
        check_kkt_conditions,
        [
            {},
            {"kernel": "polynomial"},
            {"kernel": "sigmoid"},
            {"kernel": "rbf"},
            {"points": [[0, 0], [4, 0]], "labels": [0, 1], "kernel": "polynomial"},
            {"points": [[0, 0], [1, 1], [1, 1], [2, 3]], "labels": [0, 0, 1, 1]},
            {"points": [[0, 0], [1, 2], [2, 3], [3, 7]], "labels": []},
        ],
    ),
    "k-means": (
        check_lloyd_fixed_point,
        [{}, {"preset": "rings"}, {"shape": "outliers", "method": "medoids"}],
    ),
    "gaussian-mixture": (check_em_fixed_point, [{}, {"shape": "slanted", "k": 3}]),
    "semi-supervised": (check_harmonic_solution, [{}, {"preset": "bridges"}, {"preset": "islands"}]),
    "perceptron": (check_separation, [{}, {"preset": "apart", "epochs": 30}]),
    "backpropagation": (check_error_goal, [{"shape": "apart", "epochs": 20, "worked": 0}]),
    "value-iteration": (
        check_bellman_residual,
        [{}, {"method": "in-place"}, {"method": "policy"}, {"gamma": 0.9}],
    ),
}


def list_inputs(slug, variant):
    if slug == "value-iteration":
        return [scale_rewards(variant, scale) for scale in (1, 1e-12, 1e-9, 1e3)]
    return [transform_data(slug, variant, transform) for transform in TRANSFORMS]


def test_every_lesson_that_can_converge_is_checked():
    algorithms = {
        re.split(r"[/.]", path.relative_to(PACKAGE_DIRECTORY / "algorithms").as_posix())[0].replace("_", "-")
        for path in (PACKAGE_DIRECTORY / "algorithms").rglob("*.py")
        if '"converged"' in path.read_text(encoding="utf-8")
    }
    assert algorithms & LESSONS.keys() == CHECKS.keys()


@pytest.mark.parametrize("slug", CHECKS)
def test_a_converged_run_is_at_its_optimum(slug, monkeypatch):
    # For speed: many runs reach this limit.
    monkeypatch.setattr("passo.algorithms.svm.training.MAX_MOVES", 1000)
    check_optimum, variants = CHECKS[slug]
    runs = [record_uncached(slug, **values) for variant in variants for values in list_inputs(slug, variant)]
    assert {run.result.termination_reason for run in runs} <= {"converged", "limit", "diverged"}
    converged_runs = [run for run in runs if run.result.termination_reason == "converged"]
    assert len(converged_runs) >= len(variants)
    for run in converged_runs:
        check_optimum(run)


def test_descent_reaches_a_constant_y_far_from_0():
    run = record_uncached("gradient-descent", points=[[1, 1e11], [2, 1e11]], scale=True, rate=0.5)
    assert run.result.termination_reason == "converged"
    check_least_squares(run)


def test_value_iteration_does_not_stop_while_a_tiny_step_cost_accumulates():
    run = record_uncached("value-iteration", grid=[". . -1"], step_reward=-1e-10, noise=0, sweeps=50)
    assert run.result.termination_reason == "limit"


def test_propagation_does_not_stop_while_beliefs_diffuse_slowly(monkeypatch):
    monkeypatch.setattr("passo.algorithms.semi_supervised.TOLERANCE", 1e-2)
    check_harmonic_solution(record_uncached("semi-supervised", iterations=4999))
