import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from passo.algorithms.decision_tree.growing import list_split_nodes, predict_with_tree
from passo.algorithms.random_forest import BagSampled, NodeSplit, TreeGrown, Voted
from passo.sdk import find_steps
from tests.helpers import record_lesson
from tests.quizzes import is_marked_correct, list_questions, read_numbers

SLUG = "random-forest"


def record_votes(**params):
    """The data set, and the step at which each tree voted."""
    run = record_lesson(SLUG, **params)
    return run.problem.sample, find_steps(run.steps, Voted)


def fit_stump(sample, rows, attributes):
    return DecisionTreeClassifier(max_depth=1).fit(sample.x[rows][:, attributes], sample.y[rows]).tree_


def find_leaf_class(node, sample, point):
    """The majority class of the training rows in the leaf that contains `point`."""
    while node.children:
        # A point within rounding error of the threshold goes left.
        node = node.children[int(point[node.attribute] > node.threshold + 1e-12)]
    return np.bincount(sample.y[node.rows]).argmax()


def compute_out_of_bag_error(sample, tree_steps):
    errors = []
    for row, (point, label) in enumerate(zip(sample.x, sample.y, strict=True)):
        votes = [find_leaf_class(step.tree, sample, point) for step in tree_steps if row not in step.bag]
        if votes:
            errors.append(np.bincount(votes).argmax() != label)
    return np.mean(errors)


def get_expected_answer(run, index):
    sample, step = run.problem.sample, run.steps[index]
    if isinstance(step, BagSampled):
        return [len(set(range(len(sample.y))) - set(step.bag))]
    if isinstance(step, NodeSplit):
        attributes = [step.node.attribute] if run.params.method == "forest" else [0, 1]  # a random draw
        stump = fit_stump(sample, step.node.rows, attributes)
        return [stump.impurity[0] - stump.impurity[1:] @ stump.n_node_samples[1:] / len(step.node.rows)]
    tree_steps = find_steps(run.steps[:index], TreeGrown)
    if len(tree_steps) > 3:
        return [compute_out_of_bag_error(sample, tree_steps)]
    return "ABC"[find_leaf_class(tree_steps[-1].tree, sample, run.problem.query)]


def test_each_root_threshold_matches_scikit_learn_on_its_bag_and_attribute():
    sample, steps = record_votes(preset="smooth")
    assert {step.tree.attribute for step in steps} == {0, 1}
    for step in steps:
        stump = fit_stump(sample, step.bag, [step.tree.attribute])
        assert step.tree.threshold == pytest.approx(stump.threshold[0], abs=1e-6)


def test_the_out_of_bag_error_matches_brute_force():
    sample, steps = record_votes(preset="smooth", trees=5)
    assert steps[-1].error == compute_out_of_bag_error(sample, steps)


def test_the_error_of_a_large_forest_is_close_to_scikit_learn():
    sample, steps = record_votes(preset="smooth", trees=150)
    model = RandomForestClassifier(150, max_features=1, max_depth=8, oob_score=True, random_state=0)
    model.fit(sample.x, sample.y)
    assert steps[-1].error == pytest.approx(1 - model.oob_score_, abs=0.04)


@pytest.mark.parametrize("preset", ["smooth", "bagging"])
def test_the_vote_has_a_lower_error_than_the_average_tree(preset):
    improvements = []
    for seed in range(1, 5):
        sample, steps = record_votes(preset=preset, seed=seed)
        tree_errors = [
            np.delete(predict_with_tree(step.tree, sample.x) != sample.y, step.bag).mean() for step in steps
        ]
        improvements.append(np.mean(tree_errors) - steps[-1].error)
    assert np.mean(improvements) > 0.02


def test_trees_with_no_randomness_are_identical():
    _sample, steps = record_votes(preset="clones")
    assert len({tuple(node.threshold for node in list_split_nodes(step.tree)) for step in steps}) == 1


def test_a_forest_of_stumps_fails_on_xor():
    _sample, steps = record_votes(preset="stumps")
    assert steps[-1].error > 0.4


def test_a_gain_follows_from_the_printed_class_counts():
    def compute_gini(counts):
        return 1 - ((counts / counts.sum()) ** 2).sum()

    for rendered in list_questions(SLUG, "split", preset="bagging"):
        children = np.reshape(read_numbers(rendered.question.given_values)[-4:], (2, 2))
        remainder = np.average([compute_gini(child) for child in children], weights=children.sum(axis=1))
        assert is_marked_correct(rendered, compute_gini(children.sum(axis=0)) - remainder)
