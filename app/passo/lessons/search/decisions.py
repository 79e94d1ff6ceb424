"""Selects the steps of a search that are worth a question."""

from passo.algorithms.search import (
    PRIORITY_FUNCTIONS,
    Added,
    GoalReached,
    Improved,
    Node,
    Popped,
    Skipped,
)
from passo.lessons.search.history import History
from passo.lessons.search.problem import SearchProblem
from passo.sdk import MIN_DECISIONS, find_step_indices

MAX_OPTIONS = 6
MAX_SAMPLED_POPS = 40
MAX_SMALL_GRAPH_SIZE = 6  # in states; such a graph has too few decisions to vary by its start alone


def list_candidates(history: History, index: int) -> list[Node]:
    """The best frontier node of each state before step `index`, by ascending f.

    Of more than `MAX_OPTIONS` nodes, only the first few and the last few are returned.
    """
    f, popped_node = PRIORITY_FUNCTIONS[history.strategy], history.steps[index].node
    best_nodes = {node.state: node for node in reversed(history.get_frontier(index - 1))}
    nodes = sorted(best_nodes.values(), key=lambda node: (f(node), node is not popped_node))
    if len(nodes) <= MAX_OPTIONS:
        return nodes
    return nodes[: MAX_OPTIONS // 2] + nodes[-MAX_OPTIONS // 2 :]


def find_choice_indices(history: History) -> list[int]:
    """The indices of the pops whose candidates do not all tie. Checking is slow, so a long run is sampled."""
    f = PRIORITY_FUNCTIONS[history.strategy]
    pop_indices = [
        index for index in find_step_indices(history.steps, Popped) if history.frontier_sizes[index - 1] > 1
    ]
    sampled_indices = pop_indices[:: len(pop_indices) // MAX_SAMPLED_POPS + 1]
    return [index for index in sampled_indices if len(set(map(f, list_candidates(history, index)))) > 1]


def has_cost_questions(problem: SearchProblem) -> bool:
    """Whether the graph is small and the strategy computes path costs."""
    is_small = not problem.maze and len(problem.graph) <= MAX_SMALL_GRAPH_SIZE
    return is_small and problem.params.strategy in ("astar", "ucs")


def find_decision_indices(problem: SearchProblem, history: History) -> list[int]:
    """The indices of the pops to predict and, on a small graph, of the steps that compute a cost."""
    indices = find_choice_indices(history)
    if has_cost_questions(problem):
        cost_indices = find_step_indices(history.steps, Added, Improved, GoalReached)
        if len(indices) + len(cost_indices) < MIN_DECISIONS:
            cost_indices += find_step_indices(history.steps, Skipped)
        indices += [index for index in cost_indices if history.steps[index].node.parent]
    return sorted(indices)
