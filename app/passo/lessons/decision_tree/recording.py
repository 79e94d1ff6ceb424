"""Selects which steps of growing a tree are recorded."""

from collections.abc import Iterable, Iterator
from math import ceil, inf

from passo.algorithms.decision_tree.growing import (
    GainComputed,
    ImpurityMeasured,
    Node,
    ThresholdsScored,
    ThresholdTried,
    TreeStep,
)
from passo.lessons.decision_tree.ranking import list_top_attributes

MAX_RECORDED_THRESHOLDS = 16  # for each attribute


def should_record_thresholds(node: Node, attribute: int) -> bool:
    """Individual thresholds are recorded only at the root, because listing them repeats the scoring."""
    return not node.path and attribute in _list_recorded_attributes(node)


def select_recorded_steps(steps: Iterable[TreeStep]) -> Iterator[TreeStep]:
    """Samples each attribute's thresholds, and omits the gains that the gain table does not list."""
    recorded_attributes: list[int] = []
    for step in steps:
        if isinstance(step, ImpurityMeasured):
            recorded_attributes = _list_recorded_attributes(step.node)
        if isinstance(step, ThresholdsScored):
            yield from _sample_thresholds(step)
        elif not isinstance(step, GainComputed) or step.attribute in recorded_attributes:
            yield step


def _list_recorded_attributes(node: Node) -> list[int]:
    """The attributes whose gain gets a step: those of the gain table."""
    return list_top_attributes(node) if node.gain > -inf else []


def _sample_thresholds(step: ThresholdsScored) -> Iterator[ThresholdTried]:
    """Steps for evenly spaced thresholds, unless there is only one."""
    threshold_count = len(step.thresholds)
    if threshold_count > 1:
        stride = ceil(threshold_count / MAX_RECORDED_THRESHOLDS)
        for threshold, gain in zip(step.thresholds[::stride], step.gains[::stride], strict=True):
            yield ThresholdTried(step.node, step.attribute, float(threshold), float(gain))
