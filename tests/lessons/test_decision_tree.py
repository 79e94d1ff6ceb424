import itertools
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from passo.algorithms.decision_tree.growing import (
    GainComputed,
    LeafCreated,
    NodeSplit,
    ThresholdTried,
    predict_with_tree,
)
from passo.runs import quiz
from passo.runs.renderer import RunRenderer
from passo.sdk import find_steps
from tests.helpers import (
    TEXTBOOK,
    apply_edit,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
    render_frames,
    to_plain_text,
)
from tests.quizzes import is_accepted_by_browser, render_quiz

SLUG = "decision-tree"
TENNIS = TEXTBOOK["play_tennis"]
SEEDS = st.integers(0, 10_000)


def create_table(*rows, columns="abcdefg"):
    return {"columns": list(columns[: len(rows[0])]), "rows": [list(row) for row in rows]}


def compute_impurity(y, criterion):
    if criterion == "variance":
        return y.var()
    proportions = np.unique(y, return_counts=True)[1] / len(y)
    return 1 - (proportions**2).sum() if criterion == "gini" else entropy(proportions, base=2)


def compute_gain(y, branches, criterion):
    """`branches` has each example's branch."""
    parts = [y[branches == branch] for branch in np.unique(branches)]
    remainder = sum(len(part) * compute_impurity(part, criterion) for part in parts) / len(y)
    return compute_impurity(y, criterion) - remainder


def find_best_split(values, y, is_numeric, criterion):
    """The gain, the threshold and each example's branch, by brute force. The lowest threshold wins a tie."""
    distinct_values = np.unique(values)
    if not is_numeric or len(distinct_values) == 1:
        return compute_gain(y, values, criterion), None, values
    thresholds = (distinct_values[:-1] + distinct_values[1:]) / 2
    splits = [
        (compute_gain(y, values > threshold, criterion), threshold, values > threshold)
        for threshold in thresholds
    ]
    return max(splits, key=lambda split: round(split[0], 9))


def get_expected_answer(run, index):
    problem, step = run.problem, run.steps[index]
    examples, criterion = problem.examples, problem.examples.criterion
    x, y = examples.x[step.node.rows], examples.y[step.node.rows]
    if isinstance(step, LeafCreated):
        classes = problem.target.categories
        return classes[int(Counter(y).most_common(1)[0][0])] if classes else [y.mean()]
    if isinstance(step, ThresholdTried):
        return [compute_gain(y, x[:, step.attribute] > step.threshold, criterion)]

    splits = [
        find_best_split(values, y, is_numeric, criterion)
        for values, is_numeric in zip(x.T, examples.is_numeric, strict=True)
    ]
    merits, thresholds, branchings = zip(*splits, strict=True)
    if isinstance(step, GainComputed):
        return [merits[step.attribute]]
    if len(splits) == 1:
        return f"{problem.attributes[0].name} ≤ {round(thresholds[0], 5):g}"
    if criterion == "gain-ratio":
        merits = np.divide(merits, [compute_impurity(branches, "entropy") or 1 for branches in branchings])
    return problem.attributes[np.round(merits, 9).argmax()].name


def test_play_tennis_matches_the_textbook():
    run, expected = record_lesson(SLUG), TENNIS["expected"]
    assert run.problem.table.model_dump() == {key: TENNIS["input"][key] for key in ("columns", "rows")}
    actual, root = run.result.values, run.steps[0].node
    assert (actual["root"], actual["leaves"], actual["accuracy"]) == ("Outlook", 5, 1)
    assert actual["gains"] == pytest.approx(expected["gain_at_root"], abs=1e-6)
    assert root.impurity == pytest.approx(expected["entropy"], abs=1e-6)
    gini_root = record_lesson(SLUG, criterion="gini").steps[0].node
    assert gini_root.impurity == pytest.approx(expected["gini"], abs=1e-6)
    for branch, case in ((0, "gain_under_sunny"), (2, "gain_under_rain")):
        assert root.children[branch].scores.gain[1:] == pytest.approx(list(expected[case].values()), abs=1e-6)
    assert to_plain_text(render_frames(SLUG)[1].formula).endswith("≈ 0.247")


@given(SEEDS)
def test_categorical_gains_are_mutual_information(seed):
    codes = np.random.default_rng(seed).integers(3, size=(20, 4))
    table = create_table(*np.array(list("xyz"))[codes].tolist())
    expected_gains = [mutual_info_score(column, codes[:, 3]) / np.log(2) for column in codes.T[:3]]
    assert list(get_result(SLUG, table=table)["gains"].values()) == pytest.approx(expected_gains, abs=1e-9)
    expected_ratios = np.divide(
        expected_gains, [entropy(np.bincount(column), base=2) for column in codes.T[:3]]
    )
    actual_ratios = get_result(SLUG, table=table, criterion="gain-ratio")["gains"]
    assert list(actual_ratios.values()) == pytest.approx(expected_ratios, abs=1e-9)


@given(SEEDS, st.sampled_from(["entropy", "gini"]))
def test_every_split_has_the_gain_of_a_scikit_learn_stump(seed, criterion):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(12, size=(25, 3)), rng.integers(3, size=25)
    run = record_lesson(SLUG, table=create_table(*np.column_stack([x, y]).tolist()), criterion=criterion)
    splits = find_steps(run.steps, NodeSplit)
    assert splits
    for step in splits:
        rows = step.node.rows
        stump = DecisionTreeClassifier(criterion=criterion, max_depth=1).fit(x[rows], y[rows]).tree_
        expected = stump.impurity[0] - stump.impurity[1:] @ stump.n_node_samples[1:] / len(rows)
        assert step.node.gain == pytest.approx(expected)


@given(
    SEEDS,
    st.sampled_from(
        [
            ({"max_depth": 2}, {"max_depth": 2}),
            ({"min_split": 9}, {"min_samples_split": 9}),
            ({"min_leaf": 4}, {"min_samples_leaf": 4}),
            ({"max_leaves": 5}, {"max_leaf_nodes": 5}),
            ({"pruning": "cost-complexity", "alpha": 0.03}, {"ccp_alpha": 0.03}),
        ]
    ),
)
def test_regression_trees_match_scikit_learn(seed, case):
    params, oracle_params = case
    cells = np.random.default_rng(seed).normal(size=(30, 3))
    run = record_lesson(SLUG, table=create_table(*cells.tolist()), **params)
    oracle = DecisionTreeRegressor(random_state=0, **oracle_params).fit(cells[:, :2], cells[:, 2])
    actual = predict_with_tree(run.steps[0].node, run.problem.examples.x)
    assert actual == pytest.approx(oracle.predict(cells[:, :2]))


@given(SEEDS)
def test_reduced_error_pruning_finds_the_best_subtree(seed):
    cells = np.array(list("xyz"))[np.random.default_rng(seed).integers([3, 3, 2], size=(24, 3))].tolist()
    run = record_lesson(SLUG, table=create_table(*cells), pruning="reduced-error")
    examples, held_out_rows, root = run.problem.examples, run.problem.split_indices[1], run.steps[0].node
    split_nodes = [step.node for step in find_steps(run.steps, NodeSplit)]
    accuracies = []
    for pruned_flags in itertools.product([False, True], repeat=len(split_nodes)):
        for node, is_pruned in zip(split_nodes, pruned_flags, strict=True):
            node.is_pruned = is_pruned
        accuracies.append(
            np.mean(predict_with_tree(root, examples.x[held_out_rows]) == examples.y[held_out_rows])
        )
    assert run.result.values["held_out_accuracy"] == pytest.approx(max(accuracies))


def test_minimum_error_pruning_uses_laplace_estimates():
    # A leaf with the counts 5:1 has the error 2/8. Split into 3:0 and 2:1, it has the mean of 1/5 and 2/5.
    table = create_table(*[("p", "A")] * 3, *[("q", "A")] * 2, ("q", "B"))
    sentence = get_sentences(SLUG, table=table, pruning="minimum-error")[-2]
    assert "0.25 for a leaf here and 0.3 for the subtree" in sentence
    assert get_result(SLUG, table=table, pruning="minimum-error")["root"] is None


def test_identical_columns_tie_and_the_first_is_chosen():
    table = create_table((1, 1, "A"), (2, 2, "B"))
    assert get_result(SLUG, table=table)["root"] == "a"
    assert any("ties with b" in sentence for sentence in get_sentences(SLUG, table=table))


def test_contradictory_examples_give_one_leaf_that_states_the_tie_rule():
    table = create_table((1, "A"), (1, "B"))
    result = get_result(SLUG, table=table)
    assert (result["root"], result["leaves"], result["accuracy"]) == (None, 1, 0.5)
    assert "A wins by coming first" in get_sentences(SLUG, table=table)[-2]


def test_only_null_cells_count_as_missing_values():
    table = create_table(("None", "A"), ("NA", "B"), (None, "A"))
    result = get_result(SLUG, table=table)
    assert (result["leaves"], result["rows_with_gaps"]) == (2, 1)
    assert "One row with a gap" in get_sentences(SLUG, table=table)[0]


def test_each_preset_shows_what_its_title_claims():
    def get_value(preset, key):
        return get_result(SLUG, preset=preset)[key]

    roots = [get_value(preset, "root") for preset in ("gini", "many-values", "gain-ratio")]
    assert roots == ["Outlook", "Day", "Outlook"]
    assert get_value("new-day", "prediction") == "No"
    assert (get_value("xor", "accuracy"), get_value("stopped-early", "accuracy")) == (1, 0.5)
    assert get_value("thresholds", "accuracy") == get_value("overfit", "accuracy") == 1
    assert get_value("regression", "leaves") == 6
    for preset in ("shallow", "reduced-error", "cost-complexity", "minimum-error"):
        assert get_value(preset, "leaves") < get_value("overfit", "leaves")
        assert get_value(preset, "held_out_accuracy") > get_value("overfit", "held_out_accuracy")


@pytest.mark.parametrize("attribute_count", [2, 12])
def test_a_large_tree_has_a_bounded_mark_count(attribute_count):
    rng = np.random.default_rng(0)
    x, y = rng.random((600, attribute_count)).tolist(), rng.integers(2, size=600)
    rows = [[*values, "AB"[label]] for values, label in zip(x, y, strict=True)]
    run = record_lesson(SLUG, table=create_table(*rows, columns="abcdefghijklm"), trace=True)
    renderer, step_count = RunRenderer(run, "en"), len(run.steps)
    for index in [*range(0, step_count, 37), step_count - 2]:
        assert 0 < len(renderer.render_frame(index).panels["main"].marks) < 120


def test_a_query_with_an_unseen_category_stops_at_its_node():
    assert "no branch to follow" in get_sentences(SLUG, query=["Foggy", "Cool", "High", "Weak"])[-1]


@pytest.mark.parametrize(
    ("params", "field", "expected_text"),
    [
        ({"target": "Golf"}, "target", "Golf"),
        ({"table": create_table((1, 2), (1,))}, "table", "Row 2"),
        ({"table": create_table((1, [2]))}, "table", "neither"),
        ({"query": ["Sunny"]}, "query", "4 values"),
        ({"task": "regression"}, "task", "numbers"),
    ],
)
def test_invalid_input_is_rejected(params, field, expected_text):
    assert expected_text in get_validation_errors(SLUG, **params)[field]


def test_tools_edit_a_cell_the_query_and_the_points():
    changes = apply_edit(SLUG, "cell", cell=("row 0 3", 5), text=" yes")
    assert changes["table"]["rows"][0][-1] == "Yes"
    changes = apply_edit(SLUG, "cell", {"preset": "new-day"}, cell=("row new 3", 1), text="rain")
    assert changes["query"][0] == "Rain"
    changes = apply_edit(SLUG, "add-point-1", {"preset": "xor"}, position=(2, 3))
    assert changes["table"]["rows"][-1] == [2, 3, "B"]


def test_the_width_of_an_unsplit_node_does_not_reveal_its_attribute():
    def get_root_width(name):
        table = {"columns": [name, "b", "y"], "rows": [["p", "p", "no"], ["q", "p", "yes"]]}
        marks = render_frames(SLUG, table=table)[0].panels["main"].marks
        root_mark = next(mark for mark in marks if "?" in mark)
        return re.search(r'width="([\d.]+)"', root_mark)[1]

    assert get_root_width("a") == get_root_width("a very long name")


def compute_printed_entropy(markup):
    """The weighted mean entropy of the class counts that `markup` prints, such as "(2, 3) (0, 1)×2"."""
    counts = [
        (int(no_count), int(yes_count))
        for no_count, yes_count, repeat_count in re.findall(
            r"\((\d+), (\d+)\)(?:×(\d+))?", to_plain_text(markup)
        )
        for _ in range(int(repeat_count or 1))
    ]
    return sum(sum(pair) * entropy(pair, base=2) for pair in counts) / np.sum(counts)


@pytest.mark.parametrize("variant", range(1, 9))
def test_a_question_is_solvable_from_its_given_values(variant):
    renderer, questions = render_quiz(SLUG, variant=variant)
    assert questions
    for rendered in questions:
        if rendered.question.numeric_answers:
            node, branches = str(rendered.frame.formula).split("<br>")
            gain = compute_printed_entropy(node) - compute_printed_entropy(branches)
            assert is_accepted_by_browser(quiz.serialize_question(renderer, rendered), [gain])
        elif "Which split" in rendered.frame.sentence:
            terms = re.findall('class="term">(.*?)</span>', rendered.frame.formula)
            remainders = [compute_printed_entropy(term) for term in terms]
            expected = [remainder == pytest.approx(min(remainders)) for remainder in remainders]
            assert [option.is_correct for option in rendered.question.options] == expected
            assert not all(expected)
