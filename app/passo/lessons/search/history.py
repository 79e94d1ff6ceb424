"""The status of each node at any step, indexed once from the recorded steps."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from passo.algorithms.search import (
    Added,
    Failed,
    Generated,
    GoalReached,
    Improved,
    LimitReached,
    Node,
    Popped,
    SearchStep,
    Skipped,
    Started,
    get_sort_key,
)
from passo.lessons.search.problem import SearchProblem
from passo.sdk import Step, find_steps
from passo.sdk.panels import Role


class Snapshot(NamedTuple):
    """What the map and the search tree show of one step."""

    node: Node  # the step's node, which has the focus
    roles: dict[Node, Role]  # of every node generated so far, oldest first
    highlighted_step: SearchStep | None


class History:
    """Covers the steps of the search itself, and not the checks of h that may follow them."""

    def __init__(self, problem: SearchProblem, steps: Sequence[Step]) -> None:
        self.steps = find_steps(steps, SearchStep)
        self.strategy = problem.params.strategy
        # Node -> index of the step that generated, popped or discarded it.
        self.generation_indices: dict[Node, int] = {}
        self.pop_indices: dict[Node, int] = {}
        self.discard_indices: dict[Node, int] = {}
        # These lists have one entry for each step.
        self.frontier_sizes = list(accumulate(map(self._index_step, range(len(self.steps)))))
        self.peak_frontier_sizes = list(accumulate(self.frontier_sizes, max))
        self.expansion_counts = self._count_expansions()

    def _index_step(self, index: int) -> int:
        """Records the nodes that step `index` affects, and returns the change in the frontier's size."""
        step = self.steps[index]
        if isinstance(step, Popped):
            self.pop_indices[step.node] = index
            return -1
        if isinstance(step, Skipped):
            # The tree shows a path that loses to a frontier node, but not one back to an expanded state.
            if step.previous not in self.pop_indices:
                self.generation_indices[step.node] = self.discard_indices[step.node] = index
            return 0
        if not isinstance(step, (Started, Added, Improved)):
            return 0
        self.generation_indices[step.node] = index
        if isinstance(step, Improved) and step.previous not in self.pop_indices:
            self.discard_indices[step.previous] = index
            return 0
        return 1

    def _count_expansions(self) -> list[int]:
        """The running count of popped nodes, except one that ends the search without being expanded."""
        increments = [int(isinstance(step, Popped)) for step in self.steps]
        if len(self.steps) > 1 and not isinstance(self.steps[-1], Failed):
            increments[-2] = 0
        return list(accumulate(increments))

    def clamp_index(self, index: int) -> int:
        """Maps the index of a check of h to that of the search's last step."""
        return min(index, len(self.steps) - 1)

    def is_popped(self, node: Node, index: int) -> bool:
        """Whether `node` was popped at or before step `index`."""
        return node in self.pop_indices and self.pop_indices[node] <= index

    def get_frontier(self, index: int) -> list[Node]:
        """The frontier after step `index`, in priority order."""
        nodes = [node for node, role in self._get_roles(index).items() if role == "frontier"]
        return sorted(nodes, key=lambda node: get_sort_key(node, self.strategy))

    def create_snapshot(self, index: int) -> Snapshot:
        step, roles = self.steps[index], self._get_roles(index)
        if isinstance(step, GoalReached):
            roles |= dict.fromkeys(step.node.get_path(), "best")
        elif isinstance(step, LimitReached):
            roles[step.node] = "pruned"
        elif isinstance(step, Popped):
            roles[step.node] = "current"
        elif isinstance(step, Generated):
            roles[step.parent] = "current"
        return Snapshot(step.node, roles, None if isinstance(step, Failed) else step)

    def create_plain_snapshot(self, index: int) -> Snapshot:
        """The state after step `index`, with nothing highlighted."""
        return Snapshot(self.steps[index].node, self._get_roles(index), None)

    def _get_roles(self, index: int) -> dict[Node, Role]:
        """Whether each node generated up to step `index` is popped ("done"), discarded or on the frontier."""
        roles: dict[Node, Role] = {}
        step_count = len(self.steps)
        for node, generation_index in self.generation_indices.items():
            if generation_index > index:
                break
            if self.pop_indices.get(node, step_count) <= index:
                roles[node] = "done"
            elif self.discard_indices.get(node, step_count) <= index:
                roles[node] = "pruned"
            else:
                roles[node] = "frontier"
        return roles
