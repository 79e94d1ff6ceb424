"""Policy iteration, after Russell and Norvig,
Artificial Intelligence, 3rd edition, section 17.3.

s      a state
R[s]   the reward of s
gamma  the discount γ
T      the transition model; for a fixed policy, a matrix T[s, s′]
pi     the policy π: an action for each state
U      the utilities of following π for ever
k      the number of the round

Each round gives a strictly better policy, so few are needed.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from passo.algorithms.arrays import Floats, Ints, copy_read_only
from passo.algorithms.mdp import MDP, Mask, compute_expected_utilities
from passo.algorithms.steps import Step

SOLVER_TOLERANCE = 1e-10  # the error of a solved U, relative to its magnitude


class PolicyStep(Step):
    k: int
    U: Floats
    pi: Ints


class PolicyInitialized(PolicyStep, tag="guess"): ...


class PolicyEvaluated(PolicyStep, tag="evaluate"): ...


class ImprovementStep(PolicyStep):
    s: int


class ActionSwitched(ImprovementStep, tag="switch"): ...


class ActionKept(ImprovementStep, tag="keep"): ...


class PolicyConverged(PolicyStep, tag="converged"): ...


def policy_iteration(mdp: MDP) -> Iterator[PolicyStep]:
    # [guess] π ← any policy
    pi = create_initial_policy(mdp)
    yield PolicyInitialized(0, copy_read_only(np.zeros(len(pi))), pi)

    # [] repeat:
    for k in count(1):
        # [evaluate] solve U(s) = R(s) + γ Σ T·U(s′) for π
        U = evaluate_policy(mdp, pi)
        yield PolicyEvaluated(k, U, pi)

        has_changed = False
        tolerance = SOLVER_TOLERANCE * np.abs(U).max()
        # [] for each cell s:
        for s in np.flatnonzero(~mdp.is_terminal).tolist():
            # [switch] if an action beats π(s): switch to it
            values = mdp.gamma * compute_expected_utilities(mdp, U, s)
            if values.max() > values[pi[s]] + tolerance:
                pi = replace_action(pi, s, int(values.argmax()))
                has_changed = True
                yield ActionSwitched(k, U, pi, s)

            # [keep] else: keep π(s)
            else:
                yield ActionKept(k, U, pi, s)

        # [converged] if π did not change: return it
        if not has_changed:
            yield PolicyConverged(k, U, pi)
            return


def evaluate_policy(mdp: MDP, pi: Ints) -> Floats:
    """Solves (I − γT) U = R. With no max, the equations are linear."""
    states = np.arange(len(pi))
    T = np.zeros((len(pi), len(pi)))
    np.add.at(T, (states[:, None], mdp.successors[states, pi]), mdp.p)
    T[mdp.is_terminal] = 0
    U = np.linalg.solve(np.eye(len(pi)) - mdp.gamma * T, mdp.R)
    return copy_read_only(U.astype(float))


def replace_action(pi: Ints, s: int, a: int) -> Ints:
    """A read-only copy of `pi` that takes the action `a` in the state `s`."""
    new_pi = pi.copy()
    new_pi[s] = a
    return copy_read_only(new_pi)


def create_initial_policy(mdp: MDP) -> Ints:
    """Action 0 in every state, if that policy has finite utilities.

    With γ = 1 it must reach a terminal from every state. If it does not,
    the result is a policy that heads for the nearest terminal.
    """
    pi = np.zeros(len(mdp.R), dtype=np.intp)
    if mdp.gamma == 1:
        can_exit, _actions = _find_exit_actions(mdp, mdp.successors[:, :1])
        if not can_exit.all():
            _can_exit, pi = _find_exit_actions(mdp, mdp.successors)
    return copy_read_only(pi)


def _find_exit_actions(mdp: MDP, successors: Ints) -> tuple[Mask, Ints]:
    """For each state, whether it can reach a terminal, and by which action.

    Only the actions in `successors` (states, actions, outcomes) are allowed.
    """
    can_exit = mdp.is_terminal.copy()
    actions = np.zeros(len(mdp.R), dtype=np.intp)
    while True:
        probabilities = can_exit[successors] @ mdp.p
        is_new = ~can_exit & probabilities.any(axis=1)
        if not is_new.any():
            return can_exit, actions
        actions[is_new] = probabilities[is_new].argmax(axis=1)
        can_exit[is_new] = True
