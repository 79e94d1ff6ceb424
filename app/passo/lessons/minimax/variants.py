"""Other exercises of the same kind: a random tree, or a random tic-tac-toe board."""

from random import Random

from passo.algorithms.minimax import Pruned
from passo.lessons.minimax.problem import MinimaxProblem
from passo.problems.games import EMPTY_SQUARE
from passo.sdk import ParamUpdates, generate_seed, redraw_until


def create_variant(problem: MinimaxProblem, rng: Random) -> ParamUpdates:
    """A random game, in which the search prunes if its options make that likely."""
    params = problem.params
    if params.pruning and params.order != "worst" and params.horizon != 1:
        return redraw_until(problem, lambda: _draw_game(problem, rng), _has_cut)
    return _draw_game(problem, rng)


def _has_cut(problem: MinimaxProblem) -> bool:
    return any(isinstance(step, Pruned) for step in problem.generate_steps())


def _draw_game(problem: MinimaxProblem, rng: Random) -> ParamUpdates:
    if problem.is_tic_tac_toe:
        shuffled_squares = sorted(range(9), key=lambda _square: rng.random())
        marks = dict(zip(shuffled_squares, "XOXO", strict=False))
        return {"board": "".join(marks.get(square, EMPTY_SQUARE) for square in range(9))}
    if problem.is_random_tree:
        shape = {}
    elif problem.params.horizon == 1:  # only the root's moves are searched, so it needs more of them
        shape = {"depth": 2, "branching": 3}
    else:
        shape = {"depth": 3, "branching": 2}
    return {"game": "random", "tree": None, "seed": generate_seed(rng), **shape}
