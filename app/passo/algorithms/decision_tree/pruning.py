"""Bottom-up pruning. The methods differ only in the cost of a leaf.

reduced-error    its errors on held-out examples (Quinlan, 1987)
cost-complexity  its part of the training error rate, plus alpha (α)
                 (Breiman and others, 1984)
minimum-error    its training errors, with Laplace smoothing
                 (Niblett and Bratko, 1986)
"""

from collections.abc import Callable, Generator
from typing import Literal

import numpy as np

from passo.algorithms.arrays import Floats, Ints
from passo.algorithms.decision_tree.growing import Node, TreeStep
from passo.algorithms.decision_tree.impurity import Examples, partition_rows

PruningMethod = Literal["reduced-error", "cost-complexity", "minimum-error"]
# From a node and the held-out rows that reach it.
LeafCostFunction = Callable[[Node, Ints], float]
COST_TOLERANCE = 1e-12  # relative


class PruningStep(TreeStep):
    leaf_cost: float
    subtree_cost: float


class SubtreePruned(PruningStep, tag="prune"):
    pass


class SubtreeKept(PruningStep, tag="keep"):
    pass


def prune_tree(
    examples: Examples,
    node: Node,
    held_out_rows: Ints,
    compute_cost: LeafCostFunction,
) -> Generator[PruningStep, None, float]:
    """Prune the subtree at `node`, and return its cost afterwards."""
    leaf_cost = compute_cost(node, held_out_rows)
    if not node.children:
        return leaf_cost

    parts = partition_rows(
        examples, held_out_rows, node.attribute, node.threshold
    )
    no_rows = held_out_rows[:0]
    subtree_cost = 0.0
    for branch, child in node.children.items():
        rows = parts.pop(branch, no_rows)
        subtree_cost += yield from prune_tree(
            examples, child, rows, compute_cost
        )
    # A category that has no branch gets the node's own prediction.
    subtree_cost += sum(
        compute_cost(node, rows) - compute_cost(node, no_rows)
        for rows in parts.values()
    )

    # [prune] from the bottom up: prune if no worse
    if leaf_cost <= subtree_cost * (1 + COST_TOLERANCE):
        node.is_pruned = True
        yield SubtreePruned(node, leaf_cost, subtree_cost)
        return leaf_cost

    # [keep] otherwise keep the split
    yield SubtreeKept(node, leaf_cost, subtree_cost)
    return subtree_cost


def create_cost_function(
    examples: Examples, method: PruningMethod, root: Node, alpha: float
) -> LeafCostFunction:
    def compute_cost(node: Node, held_out_rows: Ints) -> float:
        if method == "reduced-error":
            return compute_total_error(examples, held_out_rows, node.prediction)
        error = compute_total_error(examples, node.rows, node.prediction)
        if method == "cost-complexity":
            return error / len(root.rows) + alpha
        n, class_count = len(node.rows), examples.class_count
        return n * (error + class_count - 1) / (n + class_count)

    return compute_cost


def compute_total_error(
    examples: Examples, rows: Ints, prediction: float | Floats
) -> float:
    """The number of misclassified `rows`, or their sum of squared errors."""
    y = examples.y[rows]
    if examples.class_count:
        return float(np.sum(y != prediction))
    return float(np.sum((y - prediction) ** 2))
