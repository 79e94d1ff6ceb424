"""The Q table at any step, and the return of each episode."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, repeat
from typing import cast

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.mdp import MDP
from passo.algorithms.q_learning import QLearningStep
from passo.lessons.q_learning.replay import ReplayedSteps
from passo.sdk import cache_method_weakly

CACHED_TABLE_COUNT = 4  # a frame reads the tables of up to three consecutive steps
WINDOWS_PER_RUN = 30  # the moving average of the returns spans 1/30 of the episodes


def _compute_moving_average(values: Floats, window: int) -> Floats:
    """The mean of each value and those before it, up to `window` values in all."""
    cumulative_sums = np.append(0, np.cumsum(values))
    stops = np.arange(1, len(values) + 1)
    starts = np.maximum(stops - window, 0)
    return np.asarray((cumulative_sums[stops] - cumulative_sums[starts]) / (stops - starts))


class History:
    """Episodes are numbered from 1, so episode e is at index e − 1 of `returns` and the like."""

    def __init__(self, mdp: MDP, steps: Sequence[QLearningStep]) -> None:
        self.steps = cast(ReplayedSteps, steps)
        # Step index -> Q after that step. It is cached, because each panel of a frame requests it.
        self.get_q_table = cache_method_weakly(self.steps.compute_q_table, CACHED_TABLE_COUNT)
        self.episode_bounds, self.final_states = self.steps.episode_bounds, self.steps.final_states
        is_truncated = ~mdp.is_terminal[self.final_states]
        self.move_counts = np.diff(self.episode_bounds) - 1 - is_truncated
        self.returns = self._compute_returns(mdp)
        self.window = max(1, len(self.returns) // WINDOWS_PER_RUN)  # episodes
        self.mean_returns = _compute_moving_average(self.returns, self.window)

    def count_completed_episodes(self, index: int) -> int:
        """The number of episodes whose last step is at or before `index`."""
        return bisect_right(self.episode_bounds, index + 1) - 1

    def _compute_returns(self, mdp: MDP) -> Floats:
        """All non-terminal rewards are equal, so a return depends only on the move count and the final reward."""
        r, gamma = float(mdp.R[~mdp.is_terminal][0]), mdp.gamma
        final_rewards = np.where(mdp.is_terminal, mdp.R, 0.0)[self.final_states]
        returns = np.empty(len(final_rewards))
        for final_reward in np.unique(final_rewards).tolist():
            is_selected = final_rewards == final_reward
            move_counts = self.move_counts[is_selected]
            rewards = repeat(r, move_counts.max())
            G_by_move_count = list(accumulate(rewards, lambda G, r: r + gamma * G, initial=final_reward))
            returns[is_selected] = np.take(G_by_move_count, move_counts)
        return returns
