"""What the search has established about each node at any step."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import inf, isfinite
from typing import NamedTuple

from passo.algorithms.minimax import Evaluated, MinimaxStep, Path, Pruned, SubtreeCounted
from passo.lessons.minimax.game_tree import ROOT, GameTree
from passo.lessons.minimax.problem import MinimaxProblem
from passo.sdk.formatting import count_distinct_decimals, to_decimal

MIN_DECIMALS = 2
MAX_TYPED_DECIMALS = 4  # a leaf with at most this many decimals is printed as it was typed


class NodeStatus(NamedTuple):
    """After `step`, the true value of its node lies in [`low`, `high`]."""

    step_index: int
    step: MinimaxStep
    low: float
    high: float
    is_finished: bool  # whether the node has no more moves to search

    @property
    def v(self) -> float:
        return self.step.result.v

    @property
    def bound_sign(self) -> str:
        """For a finished node: "" if `v` is exact, "≤" if it is an upper bound, and "≥" if a lower one."""
        if self.low == self.high:
            return ""
        return "≤" if self.v == self.high else "≥"


class History:
    def __init__(self, problem: MinimaxProblem, steps: Sequence[MinimaxStep]) -> None:
        self.tree = GameTree(problem)
        self.max_utility = 1 if problem.is_tic_tac_toe else inf  # in magnitude
        self.statuses: dict[Path, list[NodeStatus]] = defaultdict(list)  # one for each step at the node
        self.cut_indices: dict[Path, int] = {}  # the root of a pruned subtree -> index of the step
        self.visited_leaf_counts: list[int] = []  # after each step
        leaf_count = 0
        for index, step in enumerate(steps):
            if isinstance(step, Pruned):
                self.cut_indices |= dict.fromkeys(self.tree.get_children_after(step.path, step.move), index)
            elif isinstance(step, (Evaluated, SubtreeCounted)):
                leaf_count += step.result.leaf_count
            self.statuses[step.path].append(self._compute_status(index, step))
            self.visited_leaf_counts.append(leaf_count)
        self.decimals = self._count_decimals(steps)

    @cached_property
    def is_integral(self) -> bool:
        """Whether every finite value of the search is an integer."""
        values = (status.v for statuses in self.statuses.values() for status in statuses)
        return all(value == int(value) for value in values if isfinite(value))

    def find_status(self, path: Path, index: int) -> NodeStatus | None:
        """The status of `path` after step `index`, or None if the search has not reached it."""
        statuses = self.statuses.get(path, [])
        count = bisect(statuses, index, key=lambda status: status.step_index)
        return statuses[count - 1] if count else None

    def get_status(self, path: Path, index: int) -> NodeStatus:
        """As `find_status`, but raises `LookupError` instead of returning None."""
        status = self.find_status(path, index)
        if status is None:
            raise LookupError(f"The search has not reached the node {path} by step {index}.")
        return status

    def is_pruned(self, path: Path, index: int) -> bool:
        """Whether `path` or one of its ancestors has been pruned by step `index`."""
        return any(self.cut_indices.get(path[:depth], inf) <= index for depth in range(1, len(path) + 1))

    def find_principal_variation(self, index: int) -> list[Path]:
        """The nodes that follow from each player's best move after step `index`, from the root."""
        paths = [ROOT]
        while self.tree.children[paths[-1]]:
            status = self.find_status(paths[-1], index)
            if status is None or status.step.result.move is None:
                break
            paths.append((*paths[-1], status.step.result.move))
        return paths

    def _count_decimals(self, steps: Sequence[MinimaxStep]) -> int:
        """The number of decimals that distinguishes all the values on screen."""
        leaves = {value for value in self.tree.positions.values() if isinstance(value, int | float)}
        typed_decimals = max((-int(to_decimal(leaf).as_tuple().exponent) for leaf in leaves), default=0)
        min_decimals = max(MIN_DECIMALS, min(typed_decimals, MAX_TYPED_DECIMALS))
        return count_distinct_decimals(leaves | {step.result.v for step in steps}, min_decimals)

    def _compute_status(self, index: int, step: MinimaxStep) -> NodeStatus:
        v = step.result.v
        if isinstance(step, Evaluated):
            return NodeStatus(index, step, v, v, is_finished=True)
        if isinstance(step, SubtreeCounted):  # a value outside (alpha, beta) is only a bound
            low = -self.max_utility if v <= step.alpha else v
            high = self.max_utility if v >= step.beta else v
            return NodeStatus(index, step, low, high, is_finished=True)
        children = [self.find_status(child, index) for child in self.tree.children[step.path]]
        select_best = max if self.tree.is_max(step.path) else min
        low = select_best(child.low if child else -inf for child in children)
        high = select_best(child.high if child else inf for child in children)
        if low == self.max_utility or high == -self.max_utility:
            low = high = v
        return NodeStatus(index, step, low, high, is_finished=all(children) or isinstance(step, Pruned))
