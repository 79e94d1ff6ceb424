"""The trees' votes for the query, and the API's result."""

from collections.abc import Sequence

from passo.algorithms.decision_tree.growing import Node
from passo.algorithms.decision_tree.impurity import exceeds_threshold
from passo.algorithms.random_forest import Finished, ForestStep, Voted, predict_by_majority
from passo.lessons.random_forest.problem import ForestProblem
from passo.sdk import Floats, RunResult, find_last_step, find_steps


def find_query_path(tree: Node, query: Floats) -> list[Node]:
    """The nodes from the root of `tree` to the leaf that contains `query`."""
    nodes = [tree]
    while nodes[-1].children:
        node = nodes[-1]
        branch = int(exceeds_threshold(query[node.attribute], node.threshold))
        nodes.append(node.children[branch])
    return nodes


def compute_query_votes(problem: ForestProblem, steps: Sequence[ForestStep]) -> list[int]:
    """The class that each tree predicts for the query."""
    return [
        int(find_query_path(step.tree, problem.query)[-1].prediction) for step in find_steps(steps, Voted)
    ]


def build_result(problem: ForestProblem, steps: Sequence[ForestStep]) -> RunResult:
    forest = find_last_step(steps, Finished).forest
    prediction, vote_counts = predict_by_majority(forest, problem.query, problem.sample.class_count)
    errors = [step.error for step in find_steps(steps, Voted)]
    return RunResult(
        "finished", {"out_of_bag_errors": errors, "votes": vote_counts, "prediction": prediction}
    )
