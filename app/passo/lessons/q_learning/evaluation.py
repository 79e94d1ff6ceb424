"""Compares a learnt Q table with the optimum that value iteration finds from the model."""

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.mdp import MDP, choose_tolerance, compute_expected_utilities, find_best_actions
from passo.lessons.q_learning.problem import QLearningProblem

TIE_TOLERANCE_FACTOR = 100  # actions within this many of value iteration's tolerances are all optimal


def compute_utilities(mdp: MDP, Q: Floats) -> Floats:
    """U(s) = max Q(s, ·), or R(s) at a terminal."""
    return np.where(mdp.is_terminal, mdp.R, Q.max(axis=-1))


def compute_utility_errors(problem: QLearningProblem, Q: Floats) -> Floats:
    """max |U − U*| over the evaluated states, or NaN if there is no U*. `Q` may be a stack of tables."""
    if problem.optimal_utilities is None:
        return np.full(Q.shape[:-2], np.nan)
    errors = np.abs(compute_utilities(problem.mdp, Q) - problem.optimal_utilities)
    return np.asarray(errors[..., problem.is_evaluated].max(axis=-1))


def compute_utility_error(problem: QLearningProblem, Q: Floats) -> float:
    return float(compute_utility_errors(problem, Q))


def find_policy_errors(problem: QLearningProblem, Q: Floats) -> dict[int, int]:
    """State -> an optimal action, for each evaluated state where a greedy action of `Q` is suboptimal."""
    if problem.optimal_utilities is None:
        return {}
    mdp = problem.mdp
    action_values = mdp.gamma * compute_expected_utilities(mdp, problem.optimal_utilities)
    tolerance = TIE_TOLERANCE_FACTOR * choose_tolerance(mdp)
    is_suboptimal = action_values < action_values.max(axis=1, keepdims=True) - tolerance
    has_error = (find_best_actions(Q) & is_suboptimal).any(axis=1) & problem.is_evaluated
    return {int(s): int(action_values[s].argmax()) for s in np.flatnonzero(has_error)}
