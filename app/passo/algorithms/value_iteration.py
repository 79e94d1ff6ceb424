"""Value iteration, after Russell and Norvig,
Artificial Intelligence, 3rd edition, section 17.2.

s, a      a state and an action
R[s]      the reward of s
gamma     the discount γ
T         the transition model T(s, a, s′)
U         the utilities from the previous sweep
U_next    the utilities U′ that this sweep writes
expected  Σ T(s, a, s′) U(s′) for each action; a backup in
          place reads U′ instead of U
k         the number of the sweep
delta     δ, the largest change of a utility in a sweep

With γ < 1 each sweep shrinks δ by a factor of γ or better.
With γ = 1 the utilities may be unbounded.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from passo.algorithms.arrays import Floats, Ints, copy_read_only
from passo.algorithms.mdp import (
    MDP,
    compute_expected_utilities,
    find_greedy_policy,
    find_unbounded_states,
)
from passo.algorithms.steps import Step

MAX_DIVERGENT_SWEEPS = 40  # enough to show that the utilities keep growing


class ValueStep(Step):
    k: int
    U: Floats  # during a sweep, the utilities at its start


class Started(ValueStep, tag="start"): ...


class UpdateStep(ValueStep):
    s: int  # the state whose utility is written


class TerminalAssigned(UpdateStep, tag="terminal"): ...


class BackedUp(UpdateStep, tag="backup"): ...


class ChangeStep(ValueStep):
    s: int  # the state whose utility changed most in sweep k
    delta: float


class SweepFinished(ChangeStep, tag="sweep"): ...


class FinalStep(ChangeStep): ...


class Converged(FinalStep, tag="converged"):
    policy: Ints  # an action for each state


class Diverged(FinalStep, tag="diverged"): ...


class LimitReached(FinalStep, tag="limit"): ...


def value_iteration(
    mdp: MDP, tolerance: float, max_sweeps: int, is_in_place: bool
) -> Iterator[ValueStep]:
    R, gamma = mdp.R.tolist(), mdp.gamma
    is_terminal = mdp.is_terminal.tolist()
    is_unbounded = find_unbounded_states(mdp).any()

    # [start] U(s) ← 0 for every cell s
    U = copy_read_only(np.zeros(len(R)))
    yield Started(0, U)

    # [] repeat:
    for k in range(1, max_sweeps + 1):
        U_next = U.copy()
        expected = compute_expected_utilities(mdp, U)
        best_expected = expected.max(axis=1).tolist()

        # [] for each cell s:
        for s in range(len(R)):
            # [terminal if synchronous] if s is a terminal: U′(s) ← R(s)
            # [terminal if in-place] if s is a terminal: U(s) ← R(s)
            if is_terminal[s]:
                U_next[s] = R[s]
                yield TerminalAssigned(k, U, s)

            # [backup if synchronous] else: U′(s) ← R(s) + γ maxₐ Σ T·U(s′)
            # [backup if in-place] else: U(s) ← R(s) + γ maxₐ Σ T·U(s′)
            else:
                if is_in_place:
                    expected = compute_expected_utilities(mdp, U_next, s)
                    best_expected[s] = max(expected.tolist())
                U_next[s] = R[s] + gamma * best_expected[s]
                yield BackedUp(k, U, s)

        # [sweep if synchronous] δ ← the largest change; U ← U′
        # [sweep if in-place] δ ← the largest change
        changes = np.abs(U_next - U)
        s, delta = int(changes.argmax()), float(changes.max())
        U = copy_read_only(U_next)
        yield SweepFinished(k, U, s, delta)

        # [converged] if δ < tolerance: return U and its policy
        if delta < tolerance and not is_unbounded:
            policy = find_greedy_policy(compute_expected_utilities(mdp, U))
            yield Converged(k, U, s, delta, policy)
            return

        # [diverged] if U grows without bound: stop
        if is_unbounded and k == min(MAX_DIVERGENT_SWEEPS, max_sweeps):
            yield Diverged(k, U, s, delta)
            return

        # [limit] if out of sweeps: stop
        if k == max_sweeps:
            yield LimitReached(k, U, s, delta)


def select_recorded_steps(steps: Iterable[ValueStep]) -> Iterator[ValueStep]:
    """Omit the terminals after sweep 1, because their utilities are final."""
    for step in steps:
        if step.k == 1 or type(step) is not TerminalAssigned:
            yield step
