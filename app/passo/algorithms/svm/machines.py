"""A machine is one problem for SMO, with two sides.

Several classes need one machine for each class, or for each
pair of classes. In regression each example appears twice,
once for each wall of the tube.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from passo.algorithms.arrays import Floats, Ints

Scheme = Literal["rest", "pairs"]
REST = -1  # as a negative class: every class but the positive one


@dataclass(frozen=True, eq=False)
class Machine:
    rows: Ints  # for each multiplier, the index of its example
    y: Floats
    target: Floats
    positive_class: int = 1
    negative_class: int = 0


def create_classifiers(labels: Ints, scheme: Scheme) -> list[Machine]:
    """The machines for the class indices `labels`. Two classes need only one, in either `scheme`."""
    classes = range(labels.max() + 1)
    if scheme == "rest" and len(classes) > 2:
        class_pairs = [(REST, positive) for positive in classes]
    else:
        class_pairs = list(combinations(classes, 2))
    machines = []
    for negative, positive in class_pairs:
        if negative == REST:
            rows = np.arange(len(labels))
        else:
            rows = np.flatnonzero((labels == positive) | (labels == negative))
        y = np.where(labels[rows] == positive, 1.0, -1.0)
        machines.append(Machine(rows, y, y, positive, negative))
    return machines


def create_regressor(values: Floats, epsilon: float) -> Machine:
    """The machine that fits a tube of radius `epsilon` to `values`."""
    rows = np.tile(np.arange(len(values)), 2)
    y = np.repeat([1.0, -1.0], len(values))
    return Machine(rows, y, target=values[rows] - epsilon * y)


def combine_outputs(outputs: Floats, machines: Sequence[Machine]) -> Floats:
    """From a column for each machine, a score for each class.

    A point's class is the argmax of its row of scores.
    """
    # [combine if rest] the highest output wins
    if machines[0].negative_class == REST:
        return outputs  # each class's score is its machine's output

    # [combine if pairs] the machines vote
    is_positive, is_negative = _encode_sides(machines)
    votes = (outputs >= 0) @ is_positive + (outputs < 0) @ is_negative
    totals = outputs @ (is_positive - is_negative)
    tie_breakers = totals / (3 * (np.abs(totals) + 1))  # within ±⅓
    return np.asarray(votes + tie_breakers)


def _encode_sides(machines: Sequence[Machine]) -> tuple[Floats, Floats]:
    """The one-hot positive classes and negative classes, each of shape (machine count, class count)."""
    one_hot = np.eye(machines[-1].positive_class + 1)
    return (
        one_hot[[machine.positive_class for machine in machines]],
        one_hot[[machine.negative_class for machine in machines]],
    )
