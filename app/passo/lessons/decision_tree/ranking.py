"""Ranks a node's attributes by merit: their gain or gain ratio."""

import numpy as np

from passo.algorithms.decision_tree.growing import Node
from passo.algorithms.decision_tree.impurity import GAIN_TOLERANCE

MAX_LISTED_ATTRIBUTES = 8


def rank_attributes(node: Node, max_count: int) -> list[int]:
    """The best attributes that can split `node`, in descending order of merit."""
    merits = node.scores.merit
    ranking = np.argsort(-merits, kind="stable")[:max_count].tolist()
    return [attribute for attribute in ranking if merits[attribute] > -np.inf]


def list_top_attributes(node: Node, max_count: int = MAX_LISTED_ATTRIBUTES) -> list[int]:
    """The best `max_count` attributes and the chosen one, in column order."""
    return sorted({node.attribute, *rank_attributes(node, max_count)})


def list_best_attributes(node: Node) -> list[int]:
    """The attributes that tie for the highest merit, in column order."""
    merits = node.scores.merit
    return list(map(int, np.flatnonzero(merits >= merits.max() - GAIN_TOLERANCE * node.impurity)))
