"""Markov decision processes, after Russell and Norvig,
Artificial Intelligence, 3rd edition, section 17.1.

s, a        a state and an action, both numbered from 0
R[s]        the reward of s, received when the agent leaves it
gamma       the discount γ
successors  successors[s, a] lists the states that a may lead to from s
p           the probability of each of those outcomes; with
            `successors`, the transition model T(s, a, s′)
U[s]        the utility of s: the expected discounted return from it
Q[s, a]     the same, if the first action is a

A terminal state has no actions, and its utility is its reward.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.arrays import Floats, Ints, copy_read_only, find_maxima

Mask = NDArray[np.bool_]

MIN_TOLERANCE = 1e-300
MAX_TOLERANCE = 1e-9
RELATIVE_TOLERANCE = 1e-5  # of the smallest non-zero reward


@dataclass(frozen=True, eq=False)
class MDP:
    R: Floats  # (states,)
    is_terminal: Mask  # (states,)
    successors: Ints  # (states, actions, outcomes)
    p: Floats  # (outcomes,)
    gamma: float


def compute_expected_utilities(
    mdp: MDP, U: Floats, s: int | slice = slice(None)
) -> Floats:
    """Σ T(s, a, s′) U(s′), with shape (actions,) for one state `s`, and by default (states, actions)."""
    return U.take(mdp.successors[s]) @ mdp.p


def find_best_actions(values: Floats) -> Mask:
    """A mask of the maximum of each row of `values`, and of the entries that tie with it."""
    return find_maxima(values)


def find_greedy_policy(Q: Floats) -> Ints:
    """Each state's best action in `Q`. A tie goes to the first."""
    return np.asarray(find_best_actions(Q).argmax(axis=1))


def choose_tolerance(mdp: MDP) -> float:
    """A negligible change of utility: 10⁻⁹, or less if some reward's magnitude is below 10⁻⁴."""
    min_reward_magnitude = np.abs(mdp.R[mdp.R != 0]).min(initial=1)
    tolerance = np.clip(
        RELATIVE_TOLERANCE * min_reward_magnitude, MIN_TOLERANCE, MAX_TOLERANCE
    )
    return float(f"{tolerance:.1g}")


def compute_optimal_utilities(
    mdp: MDP, is_evaluated: Mask, max_sweeps: int = 3000
) -> Floats | None:
    """U* by value iteration, or None if the states in `is_evaluated` do not converge in `max_sweeps`."""
    if (find_unbounded_states(mdp) & is_evaluated).any():
        return None
    tolerance = choose_tolerance(mdp)
    discounts = np.where(mdp.is_terminal, 0.0, mdp.gamma)
    must_converge = is_evaluated | mdp.is_terminal
    U: Floats = np.zeros(len(mdp.R))
    for _ in range(max_sweeps):
        U_previous = U
        U = mdp.R + discounts * compute_expected_utilities(mdp, U).max(axis=1)
        if np.abs(U - U_previous)[must_converge].max() < tolerance:
            return copy_read_only(U)
    return None


def find_reachable_states(mdp: MDP, start_states: list[int]) -> Mask:
    """A mask of the states that some policy reaches from `start_states` with a positive probability."""
    is_reached = np.zeros(len(mdp.R), dtype=bool)
    frontier = np.array(start_states)
    while len(frontier):
        is_reached[frontier] = True
        nonterminal_states = frontier[~mdp.is_terminal[frontier]]
        successors = np.unique(
            mdp.successors[nonterminal_states][..., mdp.p > 0]
        )
        frontier = successors[~is_reached[successors]]
    return is_reached


def find_unbounded_states(mdp: MDP) -> Mask:
    """A mask of the states whose undiscounted return is unbounded. All non-terminal rewards must be equal.

    If that reward is positive, they are the states from which some policy never reaches a terminal.
    If it is negative, they are those from which no policy reaches one.
    """
    step_reward = mdp.R[~mdp.is_terminal][0]
    if mdp.gamma != 1 or step_reward == 0:
        return np.zeros(len(mdp.R), dtype=bool)
    possible_successors = mdp.successors[..., mdp.p > 0]
    is_unbounded = ~mdp.is_terminal
    while True:
        # (states, actions): whether every outcome of the action is still in the set.
        action_stays: Mask = np.asarray(
            is_unbounded[possible_successors].all(axis=2)
        )
        state_stays = (
            action_stays.any(axis=1)
            if step_reward > 0
            else action_stays.all(axis=1)
        )
        remains_unbounded = is_unbounded & state_stays
        if np.array_equal(remains_unbounded, is_unbounded):
            return is_unbounded
        is_unbounded = remains_unbounded
