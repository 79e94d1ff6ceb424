import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import pearsonr
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

from passo.algorithms.feature_selection import AttributeScored, Kept, Started, Tried
from passo.sdk import find_steps
from tests.helpers import get_result, record_lesson
from tests.quizzes import is_marked_correct, list_questions, read_numbers

SLUG = "feature-selection"
X = np.random.default_rng(2).normal(size=(24, 3))
Y = (X[:, 0] + X[:, 2] > 0).astype(int)
TABLE = {
    "columns": list("pqry"),
    "rows": [[*row, "AB"[label]] for row, label in zip(X.tolist(), Y, strict=True)],
}


def compute_stump_gain(column, y):
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(column[:, None], y).tree_
    return tree.impurity[0] - tree.impurity[1:] @ tree.n_node_samples[1:] / len(y)


def compute_leave_one_out_accuracy(x, y):
    """For two classes and three neighbours. Of equally distant examples, the first is the nearer."""
    distances = cdist(scale(x), scale(x)).round(10)
    np.fill_diagonal(distances, np.inf)
    votes = y[distances.argsort(kind="stable")[:, :3]].sum(axis=1)
    return np.mean((votes >= 2) == y)


def get_expected_answer(run, index):
    step, method, attributes, y = run.steps[index], run.params.method, run.problem.attributes, run.problem.y
    x = np.column_stack([attribute.codes for attribute in attributes])
    if isinstance(step, AttributeScored):
        return [compute_stump_gain(x[:, step.j], y)]
    if method in ("filter", "rank-search"):
        ranking = np.argsort([-compute_stump_gain(column, y) for column in x.T])
        return attributes[ranking[len(step.subset) - 1]].name
    if isinstance(step, Tried):
        return [compute_leave_one_out_accuracy(x[:, step.subset], y)]

    incumbent = find_steps(run.steps[:index], (Started, Kept))[-1]
    is_forward = method == "forward"
    accuracies = {
        attribute.name: compute_leave_one_out_accuracy(x[:, sorted(set(incumbent.subset) ^ {j})], y)
        for j, attribute in enumerate(attributes)
        if (j not in incumbent.subset) == is_forward
    }
    best_name = max(accuracies, key=accuracies.get)
    improvement = accuracies[best_name] - incumbent.accuracy
    return "It stops" if improvement < 0 or (is_forward and improvement == 0) else best_name


def test_accuracies_match_scikit_learn():
    trials = find_steps(record_lesson(SLUG, table=TABLE, method="rank-search").steps, Tried)
    assert len(trials) == 3
    for trial in trials:
        scores = cross_val_score(KNeighborsClassifier(3), scale(X)[:, trial.subset], Y, cv=LeaveOneOut())
        assert trial.accuracy == pytest.approx(scores.mean())


@pytest.mark.parametrize("method", ["forward", "backward"])
def test_selected_subset_matches_scikit_learn(method):
    subset = record_lesson(SLUG, table=TABLE, method=method).steps[-1].subset
    selector = SequentialFeatureSelector(
        KNeighborsClassifier(3), n_features_to_select=len(subset), direction=method, cv=LeaveOneOut()
    )
    assert subset == tuple(selector.fit(scale(X), Y).get_support(indices=True))


def test_information_gains_match_decision_stumps():
    expected = [compute_stump_gain(column, Y) for column in X.T]
    assert get_result(SLUG, table=TABLE, method="filter")["merits"] == pytest.approx(expected)


def test_correlations_match_scipy():
    result = get_result(SLUG, table=TABLE, method="filter", merit="correlation")
    assert result["merits"] == pytest.approx([abs(pearsonr(column, Y).statistic) for column in X.T])


def test_only_the_filter_selects_redundant_attributes():
    assert get_result(SLUG, preset="forward")["selected"] in (["hours", "sleep"], ["minutes", "sleep"])
    assert get_result(SLUG, preset="filter")["selected"] == ["hours", "minutes"]


def test_rank_search_is_cheaper_than_forward_selection_and_more_accurate_than_the_filter():
    result = get_result(SLUG, preset="rank-search")
    assert result["trials"] < get_result(SLUG, preset="forward")["trials"]
    assert result["accuracy"] > get_result(SLUG, preset="filter")["accuracy"]


def test_only_backward_elimination_keeps_the_xor_pair():
    forward, backward = get_result(SLUG, preset="blind"), get_result(SLUG, preset="backward")
    assert not {"a", "b"} <= set(forward["selected"])
    assert {"a", "b"} <= set(backward["selected"])
    assert backward["accuracy"] > forward["accuracy"] + 0.1


def test_correlation_is_computable_from_the_given_values():
    for rendered in list_questions(SLUG, "rank", preset="filter", merit="correlation"):
        covariance, x_std, y_std = read_numbers(rendered.question.given_values)
        assert is_marked_correct(rendered, abs(covariance) / (x_std * y_std))


def test_gain_ratio_is_computable_from_the_given_values():
    for rendered in list_questions(SLUG, "rank", preset="filter", merit="gain-ratio"):
        gain, entropy = read_numbers(rendered.question.given_values)
        assert is_marked_correct(rendered, gain / entropy)
