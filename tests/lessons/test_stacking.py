import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, softmax
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from passo.algorithms.cross_validation import split_folds
from passo.algorithms.stacking import GateLoss
from tests.helpers import get_result, record_lesson
from tests.quizzes import is_marked_correct, list_questions, read_numbers


def create_estimators(depth=1, k=31):
    return [
        ("line", LogisticRegression(tol=1e-9)),
        ("tree", DecisionTreeClassifier(max_depth=depth, random_state=0)),
        ("knn", KNeighborsClassifier(k)),
    ]


def predict_reference_probabilities(run, points):
    """The standardised `points`, and each scikit-learn model's probability of class 1 there."""
    sample, training_rows = run.problem.sample, run.problem.split_indices[0]
    scaler = StandardScaler().fit(sample.x[training_rows])
    x, y, points = (
        scaler.transform(sample.x[training_rows]),
        sample.y[training_rows],
        scaler.transform(points),
    )
    estimators = create_estimators(run.params.depth, min(run.params.k, len(y)))
    return points, np.column_stack(
        [model.fit(x, y).predict_proba(points)[:, 1] for _name, model in estimators]
    )


def combine_probabilities(method, previous_step, x, P):
    if method == "vote":
        return (P > 0.5).mean(axis=1)
    V = previous_step.combiner.V
    if method == "stack":
        return expit(V[0, 0] + P @ V[1:, 0])
    return (softmax(V[0] + x @ V[1:], axis=1) * P).sum(axis=1)


def get_expected_answer(run, index):
    """Computed with scikit-learn's base models and the combiner of the preceding step.

    The lesson's logistic regression stops at a gradient of 1e-5, so the answers that depend on it have a tolerance.
    """
    problem, step, previous_step = run.problem, run.steps[index], run.steps[index - 1]
    if step.tag == "test":
        test_rows = problem.split_indices[1]
        x, P = predict_reference_probabilities(run, problem.sample.x[test_rows])
        predictions = combine_probabilities(run.params.method, previous_step, x, P) > 0.5
        return [np.mean(predictions == problem.sample.y[test_rows])]
    x, P = predict_reference_probabilities(run, [problem.query])
    if step.tag == "train":
        return [pytest.approx(P[0, step.model_index], abs=1e-4)]
    (p,) = combine_probabilities(run.params.method, previous_step, x, P)
    return "AB"[int(p > 0.5)] if run.params.method == "vote" else [pytest.approx(p, abs=1e-4)]


def test_stacking_matches_scikit_learn():
    run = record_lesson("stacking", depth=1)
    x, y = run.problem.hold_out.training_set
    model = StackingClassifier(
        create_estimators(),
        LogisticRegression(C=10, tol=1e-9),
        cv=split_folds(np.arange(len(y)), y, "stratified", 4),
    ).fit(x, y)
    assert run.steps[-1].combiner.V[:, 0] == pytest.approx(
        [*model.final_estimator_.intercept_, *model.final_estimator_.coef_[0]], abs=5e-3
    )


def test_voting_matches_scikit_learn():
    hold_out = record_lesson("stacking", depth=1, method="vote").problem.hold_out
    model = VotingClassifier(create_estimators()).fit(*hold_out.training_set)
    assert get_result("stacking", depth=1, method="vote")["accuracy"] == pytest.approx(
        model.score(*hold_out.test_set)
    )


def test_gate_gradient_matches_finite_differences():
    run = record_lesson("stacking", preset="gate")
    loss, v = GateLoss(*run.problem.hold_out.training_set, run.steps[-1].P), np.linspace(-1, 1, 9)
    assert loss.compute_gradient(v) == pytest.approx(
        approx_fprime(v, lambda v: loss.compute_cost(*v)), abs=1e-6
    )


def test_each_preset_shows_its_teaching_point():
    for preset in ("stack", "gate"):
        actual = get_result("stacking", preset=preset)
        assert actual["accuracy"] > max(actual["accuracies"])
    assert (
        get_result("stacking", preset="leak")["accuracy"]
        < get_result("stacking", preset="leak", honest=True)["accuracy"] - 0.04
    )
    outvoted = get_result("stacking", preset="outvoted")
    assert outvoted["accuracy"] < max(outvoted["accuracies"]) - 0.1
    assert (
        get_result("stacking", preset="leak")["weights"][3][0]
        > 2 * get_result("stacking", preset="leak", honest=True)["weights"][3][0]
    )


def test_the_meta_model_answer_follows_from_given_values():
    (rendered,) = list_questions("stacking", "combine")
    p, w, (b,) = map(read_numbers, rendered.question.given_values.split("<br>"))
    assert is_marked_correct(rendered, 1 / (1 + np.exp(-b - np.dot(w, p))))
