"""Other exercises of the same kind: a new maze, new endpoints, or scaled costs."""

from itertools import islice
from random import Random

from passo.algorithms.search import PRIORITY_FUNCTIONS, compute_true_costs, round_cost
from passo.lessons.search.decisions import find_choice_indices, has_cost_questions, list_candidates
from passo.lessons.search.history import History
from passo.lessons.search.params import MAX_COST
from passo.lessons.search.problem import SearchProblem
from passo.sdk import MIN_DECISIONS, ParamUpdates, choose_random, generate_seed, redraw_until

MIN_MAZE_SIDE = 7
COST_FACTORS = range(2, 21)
MAX_CHECKED_STEPS = 150  # of a variant, when its decisions are counted


def create_variant(problem: SearchProblem, rng: Random) -> ParamUpdates:
    if problem.maze:
        size = max(MIN_MAZE_SIDE, problem.maze.column_count)
        return {"world": "maze", "maze": None, "size": size, "seed": generate_seed(rng)}
    if has_cost_questions(problem):
        return _scale_costs(problem, choose_random(COST_FACTORS, rng))
    return redraw_until(problem, lambda: _draw_endpoints(problem, rng), _has_enough_choices)


def _draw_endpoints(problem: SearchProblem, rng: Random) -> ParamUpdates:
    """A random goal, and a start from the half of the states that are farthest from it."""
    if problem.params.edges or problem.params.estimates:
        goal = problem.goal  # a user's estimates are valid for this goal only
    else:
        goal = choose_random(sorted(problem.graph), rng)
    states_by_cost = list(compute_true_costs(problem.graph, goal))
    return {"start": choose_random(states_by_cost[len(states_by_cost) // 2 :], rng), "goal": goal}


def _has_enough_choices(problem: SearchProblem) -> bool:
    history = History(problem, list(islice(problem.generate_steps(), MAX_CHECKED_STEPS)))
    f = PRIORITY_FUNCTIONS[problem.params.strategy]
    # A tree search that loops repeats its choices.
    distinct_choices = {
        frozenset((node.state, f(node)) for node in list_candidates(history, index))
        for index in find_choice_indices(history)
    }
    return len(distinct_choices) >= MIN_DECISIONS


def _scale_costs(problem: SearchProblem, factor: int) -> ParamUpdates:
    """Multiplies costs and estimates by `factor`, which preserves the search order and the properties of h."""
    if factor * max(*problem.edge_costs.values(), *problem.h.values()) > MAX_COST:
        return {}
    estimates = problem.params.estimates or {}
    return {
        "edges": [[a, b, round_cost(factor * cost)] for (a, b), cost in problem.edge_costs.items()],
        "estimates": {state: round_cost(factor * h) for state, h in estimates.items()} or None,
        "costs": None,
        "start": problem.start,
        "goal": problem.goal,
    }
