import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.svm import SVC, SVR

from passo.algorithms.svm.training import Converged, MachineFinished, PairPicked
from passo.sdk import find_steps
from tests.helpers import get_result, get_sentences, record_lesson, render_frames, to_plain_text
from tests.quizzes import read_numbers

QUERIES = np.random.default_rng(0).uniform(-2, 2, (200, 2))


def get_expected_answer(run, index):
    problem, params = run.problem, run.params
    step, alpha = run.steps[index], run.steps[index - 1].alpha
    machine = problem.machines[step.machine_index]
    x, y = problem.features[machine.rows], machine.y
    if isinstance(step, Converged):
        # The last moves are not all recorded, so the margin comes from the final multipliers.
        return [2 / np.linalg.norm((step.alpha * y) @ x)]
    kernel_params = {"gamma": problem.kernel.gamma, "degree": params.degree, "coef0": params.offset}
    K = pairwise_kernels(x, metric=params.kernel, filter_params=True, **kernel_params)
    bias_candidates = machine.target - K @ (alpha * y)
    i, j = step.pair
    if isinstance(step, PairPicked):
        return [bias_candidates[i]]
    # Platt's form: clip the new αᵢ to the segment on which both multipliers are feasible.
    unclipped = alpha[i] + y[i] * (bias_candidates[i] - bias_candidates[j]) / (
        K[i, i] + K[j, j] - 2 * K[i, j]
    )
    if y[i] == y[j]:
        low, high = alpha[i] + alpha[j] - params.c, alpha[i] + alpha[j]
    else:
        low, high = alpha[i] - alpha[j], alpha[i] - alpha[j] + params.c
    return [np.clip(unclipped, max(low, 0), min(high, params.c))]


def compute_training_accuracy(preset):
    run = record_lesson("svm", preset=preset)
    sample = run.problem.sample
    return np.mean((run.problem.compute_outputs(sample.x, run.steps[-1]) > 0) == sample.y)


@pytest.mark.parametrize(
    ("kernel", "offset"), [("linear", 0), ("polynomial", 1), ("rbf", 0), ("sigmoid", -1)]
)
def test_outputs_match_scikit_learn(kernel, offset):
    run = record_lesson("svm", shape="noisy", kernel=kernel, c=2, gamma=0.1, offset=offset)
    model = SVC(C=2, kernel=kernel.removesuffix("nomial"), gamma=0.1, degree=2, coef0=offset, tol=1e-8)
    model.fit(run.problem.features, run.problem.sample.y)
    actual = run.problem.compute_outputs(QUERIES, run.steps[-1])
    assert actual == pytest.approx(model.decision_function(QUERIES), abs=1e-3)


def test_regression_matches_scikit_learn():
    run = record_lesson("svm", preset="tube")
    x, y = run.problem.sample.x[:, :1], run.problem.sample.x[:, 1]
    model = SVR(C=10, gamma=run.problem.kernel.gamma, epsilon=0.5, tol=1e-8).fit(x, y)
    assert run.problem.compute_outputs(x, run.steps[-1]) == pytest.approx(model.predict(x), abs=1e-3)
    assert get_result("svm", preset="tube")["machines"][0]["support"] == model.support_.tolist()


@pytest.mark.parametrize(("preset", "scheme"), [("rest", OneVsRestClassifier), ("pairs", OneVsOneClassifier)])
def test_multiclass_predictions_match_scikit_learn(preset, scheme):
    run = record_lesson("svm", preset=preset)
    model = scheme(SVC(kernel="linear", tol=1e-8)).fit(run.problem.features, run.problem.sample.y)
    scores = run.problem.compute_class_scores(QUERIES, find_steps(run.steps, MachineFinished))
    assert (scores.argmax(axis=1) == model.predict(QUERIES)).all()


def test_every_move_keeps_the_constraints_and_raises_the_dual():
    run = record_lesson("svm", preset="soft")
    for step in run.steps:
        assert step.alpha @ run.problem.machines[0].y == pytest.approx(0, abs=1e-9)
        assert 0 <= step.alpha.min() <= step.alpha.max() <= 1
    assert np.diff([step.W for step in run.steps]).min() > -1e-9


def test_each_preset_shows_what_its_title_claims():
    (machine,) = get_result("svm")["machines"]
    assert (*machine["w"], machine["b"]) == pytest.approx((2 / 3, 1 / 3, -3), abs=1e-4)
    assert "C caps" in get_sentences("svm", preset="soft")[-1]
    assert compute_training_accuracy("no-line") < 0.8
    assert compute_training_accuracy("polynomial") == compute_training_accuracy("rbf") == 1
    assert len(get_result("svm", preset="islands")["machines"][0]["support"]) > 70


def test_the_move_limit_ends_the_run(monkeypatch):
    monkeypatch.setattr("passo.algorithms.svm.training.MAX_MOVES", 3)
    params = {"shape": "mixed", "c": 1.25}  # no other test shares this cached run
    assert get_result("svm", **params)["ending"] == "limit"
    assert "limit of 3 moves" in get_sentences("svm", **params)[-1]


def test_huge_kernel_values_are_not_reported_as_convergence():
    params = {"points": [[1e7, 1e7], [1e7 + 4, 1e7]], "labels": [0, 1], "kernel": "polynomial"}
    assert get_result("svm", **params)["ending"] == "limit"
    assert "rounding errors" in get_sentences("svm", **params)[-1]


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (3e5, 2e6), (3, 2e6), (7, 1.7e9)])
def test_the_printed_boundary_puts_the_support_vectors_on_the_margin(scale, offset):
    points = np.array([[0, 0], [1, 3], [-2, -1]]) * scale + offset
    formula = render_frames("svm", points=points.tolist(), labels=[0, 1, 0])[-1].formula
    *w, b = read_numbers(formula.partition("margin")[0])
    assert points[:2] @ w + b == pytest.approx([-1, 1], abs=0.006)


def test_a_multiplier_is_named_by_its_row_number():
    assert "α₅: 0 → 0.25; α₃: 0 → 0.25" in to_plain_text(render_frames("svm", omitted_rows=[1])[2].formula)
