"""The steps and Q tables of a training, replayed from its checkpoints on demand."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.arrays import Floats, Ints
from passo.algorithms.q_learning import EpisodeSummary, Moved, QLearningStep
from passo.lessons.q_learning.problem import QLearningProblem
from passo.lessons.q_learning.training import Checkpoint, RandomStream, generate_steps, generate_summaries
from passo.sdk import cache_method_weakly

CACHED_SEGMENT_COUNT = 6  # a frame reads up to two, and a comparison one more


class Updates(NamedTuple):
    """The moves of a segment, which is the steps from one checkpoint to the next."""

    offsets: Ints  # in the segment
    q_indices: Ints  # in the flattened Q
    q_values: Floats


class ReplayedSteps(Sequence[QLearningStep]):
    """Episodes are numbered from 1, and episode e is `self[episode_bounds[e - 1] : episode_bounds[e]]`.

    The last step belongs to none: it ends the run or, in a preview, starts an episode that is not recorded yet.
    """

    def __init__(
        self,
        problem: QLearningProblem,
        checkpoints: Sequence[Checkpoint],
        episode_bounds: Sequence[int],
        final_states: NDArray[np.integer],
    ) -> None:
        self._problem, self._checkpoints = problem, checkpoints
        self._segment_starts = [checkpoint.step_index for checkpoint in checkpoints]
        self._indices = range(self._segment_starts[-1] + 1)
        self._first_step = next(generate_steps(problem))
        self._get_segment = cache_method_weakly(self._replay_segment, CACHED_SEGMENT_COUNT)
        self._get_updates = cache_method_weakly(self._extract_updates, CACHED_SEGMENT_COUNT)
        self.episode_bounds = episode_bounds
        self.final_states = final_states  # of episode e at index e − 1

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[QLearningStep]:
        return islice(generate_steps(self._problem), len(self))

    @overload
    def __getitem__(self, index: int) -> QLearningStep: ...

    @overload
    def __getitem__(self, index: slice) -> list[QLearningStep]: ...

    def __getitem__(self, index: int | slice) -> QLearningStep | list[QLearningStep]:
        if isinstance(index, slice):
            return [self[step_index] for step_index in self._indices[index]]
        step_index = self._indices[index]
        if step_index == 0:
            return self._first_step
        segment_index = bisect_right(self._segment_starts, step_index) - 1
        return self._get_segment(segment_index)[step_index - self._segment_starts[segment_index]]

    def get_final_counts(self) -> Floats:
        """N after the last step."""
        N: Floats = self._checkpoints[-1].tables[1]
        return N

    def compute_q_table(self, step_index: int) -> Floats:
        """A read-only Q after the step at `step_index`."""
        segment_index = max(bisect_right(self._segment_starts, step_index) - 1, 0)
        checkpoint, updates = self._checkpoints[segment_index], self._get_updates(segment_index)
        move_count = updates.offsets.searchsorted(step_index - checkpoint.step_index, "right")
        Q: Floats = checkpoint.tables[0].copy()
        # A repeated index gets its last value.
        Q.put(updates.q_indices[:move_count], updates.q_values[:move_count])
        Q.flags.writeable = False
        return Q

    def compute_q_tables(self, episodes: Sequence[int]) -> Floats:
        """Q after each of the increasing `episodes`, with shape (episodes, states, actions)."""
        checkpoint_episodes = [checkpoint.episode for checkpoint in self._checkpoints]
        tables = np.empty((len(episodes), *self._checkpoints[0].tables.shape[1:]))
        summaries: Iterator[EpisodeSummary] = iter(())
        replayed_episode = -1  # the last one that `summaries` has yielded
        for index, episode in enumerate(episodes):
            checkpoint = self._checkpoints[bisect_right(checkpoint_episodes, episode) - 1]
            if checkpoint.episode == episode:
                tables[index] = checkpoint.tables[0]
                continue
            # Restarting costs more than continuing through the checkpoint's own episode.
            if replayed_episode < checkpoint.episode - 1 or replayed_episode < 0:
                stream = RandomStream(self._problem.params.seed, checkpoint.draw_count)
                summaries = generate_summaries(self._problem, stream, checkpoint)
                replayed_episode = checkpoint.episode
            summary = next(islice(summaries, episode - replayed_episode - 1, None))
            replayed_episode, _s, _move_count, tables[index], _N = summary
        return tables

    def _replay_segment(self, segment_index: int) -> list[QLearningStep]:
        checkpoint = self._checkpoints[segment_index]
        is_last = segment_index == len(self._checkpoints) - 1
        length = 1 if is_last else self._segment_starts[segment_index + 1] - checkpoint.step_index
        return list(islice(generate_steps(self._problem, checkpoint), length))

    def _extract_updates(self, segment_index: int) -> Updates:
        steps = self._get_segment(segment_index)
        moves = {offset: step for offset, step in enumerate(steps) if isinstance(step, Moved)}
        action_count = self._checkpoints[0].tables.shape[-1]
        return Updates(
            np.array(list(moves), dtype=np.intp),
            np.array([move.s * action_count + move.a for move in moves.values()], dtype=np.intp),
            np.array([move.q for move in moves.values()]),
        )
