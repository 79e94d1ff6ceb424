"""Top-down induction of a decision tree: Mitchell, Machine Learning,
chapter 3, and Breiman and others, CART (1984).

rows       the indices of the training examples that reach a node
path       the branches that lead from the root to a node
attribute  the index of a column of x
x          the attribute values of one example, or of one to a row
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal

import numpy as np

from passo.algorithms.arrays import Floats, Ints
from passo.algorithms.decision_tree.impurity import (
    GAIN_TOLERANCE,
    Examples,
    Scores,
    find_first_best,
    list_allowed_thresholds,
    partition_rows,
    score_attributes,
    select_branches,
)
from passo.algorithms.steps import Step

StopReason = Literal[
    "pure",
    "max-depth",
    "min-samples-split",
    "identical-attributes",
    "min-samples-leaf",
    "min-gain",
    "max-leaves",
]
NO_SCORES = Scores(*np.empty((4, 0)))


@dataclass(frozen=True)
class GrowthLimits:
    """The constraints on growing a tree."""

    max_depth: float = inf
    min_samples_split: int = 2  # examples in a node that is split
    min_samples_leaf: int = 1  # examples in each branch
    min_gain: float = 0
    max_leaves: float = inf
    # At each node, selects the candidates from the attributes that can split.
    sample_attributes: Callable[[Ints], Ints] | None = None


@dataclass(eq=False, slots=True)
class Node:
    path: tuple[int, ...]
    rows: Ints
    impurity: float
    prediction: float  # a class index, or a mean
    scores: Scores = NO_SCORES  # empty below the root if it cannot be split
    attribute: int = 0  # the one with the highest merit
    children: dict[int, "Node"] = field(default_factory=dict)  # by branch
    is_pruned: bool = False  # a pruned node keeps its children

    @property
    def threshold(self) -> float:
        """The best split's threshold, or NaN if it has none."""
        if self.scores is NO_SCORES:
            return np.nan
        return float(self.scores.threshold[self.attribute])

    @property
    def gain(self) -> float:
        """The best split's gain, or −∞ if no split is allowed."""
        if self.scores is NO_SCORES:
            return -inf
        return float(self.scores.gain[self.attribute])

    @property
    def is_leaf(self) -> bool:
        return self.is_pruned or not self.children


class TreeStep(Step):
    node: Node


class ImpurityMeasured(TreeStep, tag="measure"):
    impurity: float


class AttributeStep(TreeStep):
    attribute: int


class CandidateStep(AttributeStep):
    """A candidate split of `node`."""

    threshold: float  # NaN for a categorical attribute
    gain: float


class ThresholdsScored(AttributeStep, tag="threshold"):
    thresholds: Floats
    gains: Floats


class ThresholdTried(CandidateStep, tag="threshold"):
    """One threshold of a `ThresholdsScored`, as it is recorded."""


class GainComputed(CandidateStep, tag="gain"):
    pass


class NodeSplit(AttributeStep, tag="split"):
    pass


class LeafCreated(TreeStep, tag="leaf"):
    reason: StopReason


class Finished(TreeStep, tag="finished"):
    pass


class BranchFollowed(AttributeStep, tag="ask"):
    branch: int


class Predicted(TreeStep, tag="answer"):
    pass


def grow_tree(
    examples: Examples,
    root: Node,
    limits: GrowthLimits,
    should_record_thresholds: Callable[[Node, int], bool],
) -> Iterator[TreeStep]:
    """Depth first, or best first if `limits.max_leaves` is set."""
    queue = [(0.0, root.path, root)]
    leaf_count = 1

    # [] for each node that is waiting:
    while queue:
        _priority, _path, node = heapq.heappop(queue)

        # [leaf] if it is pure, or may not split: make a leaf
        # A node with no children answers with node.prediction.
        if reason := find_stop_reason(node, limits):
            yield LeafCreated(node, reason)
            continue

        # [measure] measure its impurity
        impurity = examples.compute_impurity(node.rows)
        yield ImpurityMeasured(node, impurity)

        # [] for each attribute:
        for attribute, is_numeric in enumerate(examples.is_numeric.tolist()):
            # [threshold if numeric] if numeric: try each threshold
            if is_numeric and should_record_thresholds(node, attribute):
                thresholds, gains = list_allowed_thresholds(
                    examples, node.rows, attribute, limits.min_samples_leaf
                )
                yield ThresholdsScored(node, attribute, thresholds, gains)

            # [gain] work out the gain of splitting on it
            # score_attributes, below, computes all the gains at once.
            threshold = float(node.scores.threshold[attribute])
            gain = float(node.scores.gain[attribute])
            yield GainComputed(node, attribute, threshold, gain)

        if reason := find_rejection_reason(examples, node, limits, leaf_count):
            yield LeafCreated(node, reason)
            continue

        # [split] split on the best attribute
        split_node(examples, node, limits)
        leaf_count += len(node.children) - 1
        for child in node.children.values():
            priority = compute_priority(child, limits)
            heapq.heappush(queue, (-priority, child.path, child))
        yield NodeSplit(node, node.attribute)


def finish_tree(root: Node) -> Iterator[TreeStep]:
    # [finished] return the tree
    yield Finished(root)


def classify_example(root: Node, x: Sequence[float]) -> Iterator[TreeStep]:
    """Stops early at a node that has no branch for a category of `x`."""
    node = root

    # [ask] follow the new example's branch
    while not node.is_leaf:
        value = np.array(x[node.attribute])
        branch = int(select_branches(value, node.threshold))
        if branch not in node.children:
            break
        yield BranchFollowed(node, node.attribute, branch)
        node = node.children[branch]

    # [answer] give the leaf's prediction
    yield Predicted(node)


def create_node(
    examples: Examples,
    rows: Ints,
    limits: GrowthLimits,
    path: tuple[int, ...] = (),
) -> Node:
    """A node with its best split, which best-first order needs in advance."""
    impurity = examples.compute_impurity(rows)
    node = Node(path, rows, impurity, examples.compute_prediction(rows))
    if path and find_stop_reason(node, limits):
        return node
    node.scores = score_attributes(
        examples, rows, limits.min_samples_leaf, impurity
    )
    if limits.sample_attributes:
        _exclude_unsampled_attributes(node.scores, limits.sample_attributes)
    node.attribute = int(find_first_best(node.scores.merit, impurity))
    return node


def _exclude_unsampled_attributes(
    scores: Scores, sample_attributes: Callable[[Ints], Ints]
) -> None:
    is_excluded = np.ones(len(scores.gain), dtype=bool)
    is_excluded[sample_attributes(np.flatnonzero(scores.gain > -inf))] = False
    scores.gain[is_excluded] = scores.merit[is_excluded] = -inf


def split_node(examples: Examples, node: Node, limits: GrowthLimits) -> None:
    """Give `node` a child for each branch of its best split."""
    parts = partition_rows(examples, node.rows, node.attribute, node.threshold)
    for branch, rows in parts.items():
        path = (*node.path, branch)
        node.children[branch] = create_node(examples, rows, limits, path)


def compute_priority(node: Node, limits: GrowthLimits) -> float:
    """The total gain of the node's best split, or 0 for depth-first order."""
    if limits.max_leaves == inf:
        return 0
    # Rounded to 10 digits, so that equal gains tie and the path decides.
    return float(f"{max(node.gain, 0) * len(node.rows):.10g}")


def find_stop_reason(node: Node, limits: GrowthLimits) -> StopReason | None:
    """Why `node` is a leaf whatever its splits would gain, or None."""
    if node.impurity == 0:
        return "pure"
    if len(node.path) >= limits.max_depth:
        return "max-depth"
    if len(node.rows) < limits.min_samples_split:
        return "min-samples-split"
    return None


def find_rejection_reason(
    examples: Examples, node: Node, limits: GrowthLimits, leaf_count: int
) -> StopReason | None:
    """Why the best split of `node` is not allowed, or None.

    A gain of 0 is allowed, because the next split may gain, as with XOR.
    """
    if node.gain == -inf:
        if np.ptp(examples.x[node.rows], axis=0).any():
            return "min-samples-leaf"
        return "identical-attributes"
    if node.gain < limits.min_gain - GAIN_TOLERANCE * node.impurity:
        return "min-gain"
    if limits.max_leaves < inf:
        parts = partition_rows(
            examples, node.rows, node.attribute, node.threshold
        )
        if leaf_count + len(parts) - 1 > limits.max_leaves:
            return "max-leaves"
    return None


def fit_tree(examples: Examples, rows: Ints, limits: GrowthLimits) -> Node:
    """The root of a tree grown on `rows`, with the steps discarded."""
    root = create_node(examples, rows, limits)
    for _step in grow_tree(
        examples, root, limits, lambda node, attribute: False
    ):
        pass
    return root


def predict_with_tree(root: Node, x: Floats) -> Floats:
    """The prediction for each row of `x`."""
    predictions = np.empty(len(x))
    stack = [(root, np.arange(len(x)))]
    while stack:
        node, rows = stack.pop()
        # Children overwrite it, except for a category that has no branch.
        predictions[rows] = node.prediction
        if len(rows) and not node.is_leaf:
            branches = select_branches(
                x[:, node.attribute][rows], node.threshold
            )
            for branch, child in node.children.items():
                stack.append((child, rows[branches == branch]))
    return predictions


def list_split_nodes(root: Node) -> list[Node]:
    """The nodes that have children, in depth-first order."""
    if not root.children:
        return []
    nodes = [root]
    for child in root.children.values():
        nodes += list_split_nodes(child)
    return nodes


def list_leaves(root: Node) -> list[Node]:
    """The leaves of the tree as pruned, from the last branch to the first."""
    leaves, stack = [], [root]
    while stack:
        node = stack.pop()
        if node.is_leaf:
            leaves.append(node)
        else:
            stack += node.children.values()
    return leaves
