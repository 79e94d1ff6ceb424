"""Best-first search, after Russell and Norvig, Artificial
Intelligence: A Modern Approach, chapter 3.

    n, m      a node of the search tree, and a child of it
    c(n, m)   the cost of the edge from n to m
    g         the cost of the path from the start to a node
    h         an estimate of the cost from a node to the goal
    f         a node's priority: the lowest f is expanded first
    frontier  the nodes that are generated but not yet expanded
    reached   the best node so far for each state

The five strategies differ only in f. The goal is tested when a
node leaves the frontier. Graph search skips the states that it has
reached. Tree search does not, so it needs a limit.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from typing import Literal

from passo.algorithms.steps import Step

Strategy = Literal["astar", "greedy", "ucs", "bfs", "dfs"]
Graph = Mapping[str, Mapping[str, float]]  # state -> neighbour -> cost


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    state: str
    parent: "Node | None"
    g: float
    h: float
    depth: int
    serial: int  # the index in the order of generation

    def get_path(self) -> list["Node"]:
        """The nodes from the root to this one, inclusive."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]


class SearchStep(Step):
    node: Node


class Started(SearchStep, tag="start"):
    """The frontier holds only `node`, the root."""


class Popped(SearchStep, tag="pop"):
    """`node` has left the frontier."""


class GoalReached(SearchStep, tag="goal"):
    """The popped `node` is the goal."""


class LimitReached(SearchStep, tag="limit"):
    """Tree search has no expansion left for the popped `node`."""


class Failed(SearchStep, tag="fail"):
    """The frontier is empty. `node` is the last one removed from it."""


class Generated(SearchStep):
    parent: Node  # the node being expanded, of which `node` is a child


class Added(Generated, tag="add"):
    previous: Node | None  # in tree search, an earlier node of the same state


class Revisited(Generated):
    previous: Node  # the node that reached the same state earlier


class Improved(Revisited, tag="improve"):
    """`node` has replaced `previous`."""


class Skipped(Revisited, tag="skip"):
    """`node` is no better than `previous`, and is discarded."""


class AdmissibilityChecked(Step, tag="admissible"):
    violations: list[str]  # the states where h exceeds the true cost


class ConsistencyChecked(Step, tag="consistent"):
    violations: list[tuple[str, str]]  # edges with h(n) > c(n, m) + h(m)


HeuristicChecked = AdmissibilityChecked | ConsistencyChecked


def round_cost(cost: float) -> float:
    """Rounds to 14 significant digits, so that 0.1 + 0.2 ties with 0.3."""
    return float(f"{cost:.14g}")


PRIORITY_FUNCTIONS: Mapping[Strategy, Callable[[Node], float]] = {
    "astar": lambda n: round_cost(n.g + n.h),
    "greedy": lambda n: n.h,
    "ucs": lambda n: n.g,
    "bfs": lambda n: n.depth,
    "dfs": lambda n: -n.depth,
}


def get_sort_key(n: Node, strategy: Strategy) -> tuple[float, str, int]:
    """Orders the frontier by f, then by state name, then oldest first.

    Breadth-first search ignores the name, so its frontier is a FIFO queue.
    """
    name = "" if strategy == "bfs" else n.state
    return PRIORITY_FUNCTIONS[strategy](n), name, n.serial


def best_first_search(
    graph: Graph,
    start: str,
    goal: str | None,
    h: Mapping[str, float],
    strategy: Strategy,
    max_tree_expansions: int | None = None,
) -> Iterator[SearchStep]:
    """Graph search, or tree search if `max_tree_expansions` is set."""
    f = PRIORITY_FUNCTIONS[strategy]
    is_tree_search = max_tree_expansions is not None
    serials = count()
    expanded, expansion_count = set(), 0

    # [start] frontier ← the start node
    n = Node(start, None, 0, h[start], 0, next(serials))
    frontier = [(get_sort_key(n, strategy), n)]
    reached = {start: n}
    yield Started(n)

    # [] while the frontier is not empty:
    while frontier:
        # [pop if astar] n ← take the lowest f = g + h
        # [pop if greedy] n ← take the lowest h
        # [pop if ucs] n ← take the lowest g
        # [pop if bfs] n ← take the oldest node
        # [pop if dfs] n ← take the deepest node
        _, n = heappop(frontier)
        if not is_tree_search and reached[n.state] is not n:
            continue  # a better path has replaced n
        yield Popped(n)

        # [goal] if n is the goal: return its path
        if n.state == goal:
            yield GoalReached(n)
            return

        # [limit if tree] if out of expansions: stop
        if expansion_count == max_tree_expansions:
            yield LimitReached(n)
            return

        expanded.add(n.state)
        expansion_count += 1
        # [] for each neighbour m of n:
        for state, cost in sorted(graph[n.state].items()):
            g = round_cost(n.g + cost)
            m = Node(state, n, g, h[state], n.depth + 1, next(serials))
            previous = reached.get(state)
            # Only A* reopens a state that it has expanded.
            is_closed = state in expanded and strategy != "astar"

            # [add if graph] if m is new: add it to the frontier
            # [add if tree] add m to the frontier
            if previous is None or is_tree_search:
                heappush(frontier, (get_sort_key(m, strategy), m))
                reached[state] = m
                yield Added(m, n, previous)
            # [improve if graph-astar|graph-ucs] else if this path is cheaper: use it
            # [improve if graph-dfs] else if m is waiting: move it here
            elif f(m) < f(previous) and not is_closed:
                heappush(frontier, (get_sort_key(m, strategy), m))
                reached[state] = m
                yield Improved(m, n, previous)
            # [skip if graph] else: skip m
            else:
                yield Skipped(m, n, previous)

    # [fail] return failure
    yield Failed(n)


def compute_true_costs(graph: Graph, goal: str) -> dict[str, float]:
    """The cheapest cost to `goal` from each state that can reach it.

    The states are in order of cost. `graph` must be undirected.
    """
    steps = best_first_search(graph, goal, None, dict.fromkeys(graph, 0), "ucs")
    nodes = [step.node for step in steps if isinstance(step, Popped)]
    return {node.state: node.g for node in nodes}


def check_heuristic(
    graph: Graph, goal: str, h: Mapping[str, float]
) -> Iterator[HeuristicChecked]:
    # [admissible] check h(n) ≤ true cost, for every n
    true_costs = compute_true_costs(graph, goal)
    overestimated = [n for n in true_costs if h[n] > true_costs[n]]
    yield AdmissibilityChecked(overestimated)

    # [consistent] check h(n) ≤ c(n, m) + h(m), on every road
    inconsistent_edges = []
    for n in graph:
        for m, cost in graph[n].items():
            if h[n] > round_cost(cost + h[m]):
                inconsistent_edges.append((n, m))
    yield ConsistencyChecked(inconsistent_edges)
