"""The API's result for a decision tree."""

from collections.abc import Sequence
from typing import Any

from passo.algorithms.decision_tree.growing import Node, TreeStep, list_leaves, predict_with_tree
from passo.algorithms.decision_tree.impurity import Examples
from passo.algorithms.decision_tree.pruning import compute_total_error
from passo.lessons.decision_tree.problem import TreeProblem
from passo.sdk import Ints, RunResult


def evaluate_tree(examples: Examples, root: Node, rows: Ints) -> float:
    """The accuracy on `rows`, or for regression the mean squared error."""
    error = compute_total_error(examples, rows, predict_with_tree(root, examples.x[rows])) / len(rows)
    return 1 - error if examples.class_count else error


def build_result(problem: TreeProblem, steps: Sequence[TreeStep]) -> RunResult:
    root, examples = steps[0].node, problem.examples
    training_rows, held_out_rows = problem.split_indices
    names = [attribute.name for attribute in problem.attributes]
    score_name = "accuracy" if examples.class_count else "error"
    values: dict[str, Any] = {
        "root": None if root.is_leaf else names[root.attribute],
        "gains": {
            name: max(merit, 0.0) for name, merit in zip(names, root.scores.merit.tolist(), strict=True)
        },
        "leaves": len(list_leaves(root)),
        "accuracy": None,  # for regression; otherwise the next entry replaces it
        score_name: evaluate_tree(examples, root, training_rows),
        "rows_with_gaps": problem.incomplete_row_count,
    }
    if len(held_out_rows):
        values[f"held_out_{score_name}"] = evaluate_tree(examples, root, held_out_rows)
    if problem.query:
        prediction, classes = steps[-1].node.prediction, problem.target.categories
        values["prediction"] = classes[int(prediction)] if classes else prediction
    return RunResult("finished", values)
