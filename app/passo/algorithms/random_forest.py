"""Bagging and random forests: Breiman, Random forests (2001).

n           the number of examples
x           an example to classify
t           the number of the tree, from 1
bag         a bootstrap sample: n rows drawn with replacement
out of bag  the examples that a tree was not trained on
votes       for each example and class, the out-of-bag votes
"""

from collections.abc import Iterable, Iterator
from functools import partial
from math import inf

import numpy as np

from passo.algorithms.arrays import Floats, Ints, copy_read_only
from passo.algorithms.decision_tree.growing import (
    GrowthLimits,
    Node,
    create_node,
    find_stop_reason,
    predict_with_tree,
    split_node,
)
from passo.algorithms.decision_tree.impurity import Examples
from passo.algorithms.steps import Step

Forest = dict[int, Node]  # t -> the root of that tree
MAX_RECORDED_SPLITS = 8  # of the first tree; the other trees record none


class ForestStep(Step):
    tree_count: int  # the trees that have voted
    error_count: int  # the examples that the out-of-bag vote misclassifies
    tested_count: int  # the examples that have an out-of-bag vote
    bag: Ints

    @property
    def error(self) -> float:
        """The out-of-bag error, or NaN if no example has been out of bag."""
        if not self.tested_count:
            return np.nan
        return self.error_count / self.tested_count


class Started(ForestStep, tag="start"):
    pass


class BagSampled(ForestStep, tag="sample"):
    pass


class TreeStep(ForestStep):
    tree: Node  # the root of the latest tree


class NodeSplit(TreeStep, tag="split"):
    node: Node


class TreeGrown(TreeStep, tag="grow"):
    pass


class Voted(TreeStep, tag="vote"):
    pass


class Finished(TreeStep, tag="finished"):
    forest: Forest


def grow_forest(
    examples: Examples,
    tree_count: int,
    attributes_per_split: int,
    max_depth: int,
    use_bootstrap: bool,
    rng: np.random.Generator,
) -> Iterator[ForestStep]:
    """It is plain bagging if every split may use all attributes."""
    n = len(examples.y)
    all_rows = np.arange(n)
    sampler = partial(sample_attributes, attributes_per_split, rng)
    limits = GrowthLimits(max_depth, sample_attributes=sampler)

    # [start] forest ← no trees
    forest: Forest = {}
    votes = np.zeros((n, examples.class_count))
    counts = (0, 0, 0)  # of trees, errors and tested examples
    yield Started(*counts, all_rows)

    # [] for each tree:
    for t in range(1, tree_count + 1):
        # [sample if bootstrap] draw n examples, with replacement
        # [sample if whole] take all the examples
        bag = draw_bootstrap_sample(n, rng) if use_bootstrap else all_rows
        yield BagSampled(*counts, bag)

        # [grow] grow a tree on them; at each node:
        tree = create_node(examples, bag, limits)
        stack = [tree]
        while stack:
            node = stack.pop()
            # [split if forest] split on a random feature
            # [split if bagging] split on the best feature
            if can_split(node, limits):
                split_node(examples, node, limits)
                stack += reversed(node.children.values())
                yield NodeSplit(*counts, bag, tree, node)

        yield TreeGrown(*counts, bag, tree)

        # [vote] add its vote; test it out of bag
        forest[t] = tree
        out_of_bag = np.setdiff1d(all_rows, bag)
        predictions = predict_with_tree(tree, examples.x[out_of_bag])
        votes[out_of_bag, predictions.astype(int)] += 1
        counts = (t, *count_out_of_bag_errors(votes, examples.y))
        yield Voted(*counts, bag, tree)

    yield Finished(*counts, bag, tree, forest)


def predict_by_majority(
    forest: Forest, x: Floats, class_count: int
) -> tuple[int, Ints]:
    """The class of `x` (the first in a tie), and each class's votes."""
    # [finished] answer by majority vote
    trees = forest.values()
    classes = [int(predict_with_tree(tree, x[None])[0]) for tree in trees]
    vote_counts = np.bincount(classes, minlength=class_count)
    return int(vote_counts.argmax()), vote_counts


def draw_bootstrap_sample(n: int, rng: np.random.Generator) -> Ints:
    return copy_read_only((rng.random(n) * n).astype(np.intp))


def sample_attributes(
    count: int, rng: np.random.Generator, attributes: Ints
) -> Ints:
    """At most `count` of `attributes`, without replacement."""
    order = rng.random(len(attributes)).argsort()
    return attributes[order[:count]]


def can_split(node: Node, limits: GrowthLimits) -> bool:
    return not find_stop_reason(node, limits) and node.gain > -inf


def count_out_of_bag_errors(votes: Floats, y: Floats) -> tuple[int, int]:
    """The numbers of misclassified examples and of examples with a vote."""
    is_tested = votes.any(axis=1)
    is_misclassified = is_tested & (votes.argmax(axis=1) != y)
    return int(is_misclassified.sum()), int(is_tested.sum())


def select_recorded_steps(steps: Iterable[ForestStep]) -> Iterator[ForestStep]:
    """All `steps`, except the splits after the first few of the first tree."""
    split_count = 0
    for step in steps:
        if isinstance(step, NodeSplit):
            split_count += 1
            if step.tree_count > 0 or split_count > MAX_RECORDED_SPLITS:
                continue
        yield step
