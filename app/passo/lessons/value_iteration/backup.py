"""The Bellman backup of one state, with its intermediate values."""

from dataclasses import dataclass
from functools import cached_property

from passo.algorithms.mdp import MDP, compute_expected_utilities, find_best_actions
from passo.sdk import Floats


@dataclass(frozen=True, eq=False)
class Backup:
    """The backup of the non-terminal state `s` from the utilities `U`."""

    mdp: MDP
    U: Floats
    s: int

    @cached_property
    def expected_utilities(self) -> Floats:
        """Σ T(s, a, s′) U(s′) for each action a."""
        return compute_expected_utilities(self.mdp, self.U, self.s)

    @cached_property
    def best_actions(self) -> list[int]:
        actions: list[int] = find_best_actions(self.expected_utilities).nonzero()[0].tolist()
        return actions

    @cached_property
    def max_expected_utility(self) -> float:
        return float(max(self.expected_utilities.tolist()))

    @property
    def reward(self) -> float:
        return float(self.mdp.R[self.s])

    @property
    def new_utility(self) -> float:
        return self.reward + self.mdp.gamma * self.max_expected_utility

    @property
    def intended_states(self) -> list[int]:
        """For each action, the next state if the move does not slip."""
        return [int(s_next) for s_next in self.mdp.successors[self.s, :, 0]]

    def list_outcomes(self, a: int) -> list[tuple[float, int]]:
        """The probability and the next state of each possible outcome of `a`. States may repeat."""
        return self._outcomes_by_action[a]

    @cached_property
    def _outcomes_by_action(self) -> list[list[tuple[float, int]]]:
        probabilities = self.mdp.p.tolist()
        return [
            [(p, s_next) for p, s_next in zip(probabilities, successors, strict=True) if p]
            for successors in self.mdp.successors[self.s].tolist()
        ]

    def compute_transitions(self, a: int) -> dict[int, float]:
        """s′ -> T(s, a, s′), for each possible s′."""
        transitions: dict[int, float] = {}
        for p, s_next in self.list_outcomes(a):
            transitions[s_next] = transitions.get(s_next, 0) + p
        return transitions
