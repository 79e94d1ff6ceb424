"""Records a training as checkpoints and two numbers for each episode."""

from array import array
from collections.abc import Sequence
from itertools import chain

import numpy as np

from passo.algorithms.arrays import Ints
from passo.algorithms.q_learning import QLearningStep
from passo.lessons.q_learning.problem import QLearningProblem
from passo.lessons.q_learning.replay import CACHED_SEGMENT_COUNT, ReplayedSteps
from passo.lessons.q_learning.training import (
    MAX_STEPS,
    Checkpoint,
    RandomStream,
    generate_steps,
    generate_summaries,
)

SAMPLE_COUNT = 300  # evenly spaced points on a learning curve
DENSE_EPISODE_COUNT = 30  # the first episodes are all plotted: learning is fastest there
MIN_BATCH_LENGTH = 512  # steps
STATES_COPIED_PER_STEP = 4  # at most, so that checkpoints take no longer than the training

CHECKPOINT_OVERHEAD_BYTES = 500
EPISODE_BYTES = 12  # its bound, its final state and its iteration end
REPLAYED_STEP_BYTES = 250


def sample_episodes(episode_count: int) -> Ints:
    """The numbers of the episodes to plot, in order."""
    evenly_spaced = np.linspace(1, episode_count, SAMPLE_COUNT).round()
    first_episodes = np.arange(1, min(episode_count, DENSE_EPISODE_COUNT) + 1)
    return np.union1d(evenly_spaced, first_episodes).astype(int)


class CheckpointStore:
    """A `StepStore`. Its last step is the one after its last checkpoint: the next episode's first, or the run's last.

    It takes a checkpoint at each plotted episode, so that the curves need no replay, and otherwise once in
    each batch. A large world gets fewer, because its tables take longer to copy.
    """

    def __init__(self, problem: QLearningProblem) -> None:
        self._problem = problem
        state_count, action_count, _outcome_count = problem.mdp.successors.shape
        self._is_terminal: list[bool] = problem.mdp.is_terminal.tolist()
        self._plotted_episodes = set(sample_episodes(problem.params.episodes).tolist())
        self._min_segment_length = state_count // STATES_COPIED_PER_STEP
        self._batch_length = max(MIN_BATCH_LENGTH, state_count * action_count)

        # Step 0 is `Started`, and precedes the first checkpoint.
        tables = np.zeros((2, state_count, action_count))
        self._checkpoints = [Checkpoint(1, 0, problem.start_states[0], 0, tables)]
        self._episode_bounds = array("i", [1])
        self._final_states = array("i")
        self._stream = RandomStream(problem.params.seed)
        self._summaries = generate_summaries(problem, self._stream, self._checkpoints[0])

    def record_batch(self, step_count: int) -> bool:
        stop_index = len(self) + self._batch_length
        if self._is_finished():
            return False
        while len(self) < stop_index and not self._is_finished():
            self._record_segment()
        return True

    def __len__(self) -> int:
        return self._checkpoints[-1].step_index + 1

    def get_last_step(self) -> QLearningStep:
        return next(generate_steps(self._problem, self._checkpoints[-1]))

    def estimate_bytes(self) -> int:
        checkpoints = self._checkpoints
        segment_lengths = np.diff([checkpoint.step_index for checkpoint in checkpoints])
        cached_step_count = int(np.sort(segment_lengths)[-CACHED_SEGMENT_COUNT:].sum())
        return (
            len(checkpoints) * (CHECKPOINT_OVERHEAD_BYTES + checkpoints[0].tables.nbytes)
            + len(self._final_states) * EPISODE_BYTES
            + cached_step_count * REPLAYED_STEP_BYTES
        )

    def create_steps(self) -> ReplayedSteps:
        return ReplayedSteps(
            self._problem, self._checkpoints.copy(), self._episode_bounds[:], np.array(self._final_states)
        )

    def find_iteration_ends(self) -> Sequence[int]:
        """The step before each `EpisodeStarted`, and the last."""
        ends = array("i", (np.array(self._episode_bounds) - 1).tobytes())
        if self._is_finished():
            ends.pop()
        ends.append(len(self) - 1)
        return ends

    def _is_finished(self) -> bool:
        checkpoint = self._checkpoints[-1]
        return checkpoint.episode == self._problem.params.episodes or checkpoint.step_index >= MAX_STEPS

    def _record_segment(self) -> None:
        """Train up to the next checkpoint."""
        is_terminal, plotted_episodes = self._is_terminal, self._plotted_episodes
        episode_bounds, final_states = self._episode_bounds, self._final_states
        step_index = episode_bounds[-1]
        min_index = step_index + self._min_segment_length
        max_index = min(step_index + self._batch_length, MAX_STEPS)
        for summary in self._summaries:
            episode, s, move_count, Q, N = summary
            # An episode also has an `EpisodeStarted`, and an `EpisodeTruncated` unless it ends at a terminal.
            step_index += move_count + (1 if is_terminal[s] else 2)
            episode_bounds.append(step_index)
            final_states.append(s)
            if step_index >= max_index or (episode in plotted_episodes and step_index >= min_index):
                break
        tables = np.fromiter(chain(*Q, *N), float).reshape(2, len(Q), -1)
        self._checkpoints.append(Checkpoint(step_index, episode, s, self._stream.draw_count, tables))
