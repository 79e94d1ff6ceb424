"""Trains the agent within the limit on steps, from the start or from a checkpoint."""

from collections.abc import Iterator
from itertools import chain, islice
from operator import length_hint
from typing import NamedTuple, cast

from passo.algorithms.arrays import Floats
from passo.algorithms.q_learning import EpisodeStarted, EpisodeSummary, Finished, QLearningStep, q_learning
from passo.lessons.q_learning.problem import QLearningProblem
from passo.sdk import create_rng

MAX_STEPS = 235_000  # with the rest of an episode, still within the site's limit
RANDOM_BATCH_SIZE = 1024


class Checkpoint(NamedTuple):
    """The state of a training between two episodes."""

    step_index: int  # of the next step
    episode: int  # the number of completed episodes
    s: int
    draw_count: int  # the random numbers consumed
    tables: Floats  # Q and N, with shape (2, states, actions)


class RandomStream:
    """Generates its numbers in batches, because one numpy call for each would dominate the training."""

    def __init__(self, seed: int, skipped_count: int = 0) -> None:
        self._rng = create_rng(seed, "algorithm")
        self._rng.bit_generator.advance(skipped_count)  # type: ignore[attr-defined]
        self._generated_count = skipped_count
        self._batch: Iterator[float] = iter(())

    @property
    def draw_count(self) -> int:
        return self._generated_count - length_hint(self._batch)

    def iterate_draws(self) -> Iterator[float]:
        return chain.from_iterable(self._generate_batches())

    def _generate_batches(self) -> Iterator[Iterator[float]]:
        while True:
            self._batch = iter(self._rng.random(RANDOM_BATCH_SIZE).tolist())
            self._generated_count += RANDOM_BATCH_SIZE
            yield self._batch


def generate_steps(
    problem: QLearningProblem, checkpoint: Checkpoint | None = None
) -> Iterator[QLearningStep]:
    """The steps after `checkpoint`. A run that exceeds `MAX_STEPS` finishes at the end of its current episode."""
    stream = RandomStream(problem.params.seed, checkpoint.draw_count if checkpoint else 0)
    steps = cast(Iterator[QLearningStep], _start_training(problem, stream, checkpoint, is_detailed=True))
    first_index = checkpoint.step_index if checkpoint else 0
    return chain(islice(steps, max(MAX_STEPS - first_index, 0)), _finish_episode(steps))


def _finish_episode(steps: Iterator[QLearningStep]) -> Iterator[QLearningStep]:
    """`steps` up to the start of the next episode, which `Finished` replaces."""
    for step in steps:
        if isinstance(step, EpisodeStarted):
            yield Finished(step.episode - 1, step.s)
            return
        yield step


def generate_summaries(
    problem: QLearningProblem, stream: RandomStream, checkpoint: Checkpoint
) -> Iterator[EpisodeSummary]:
    """The episodes after `checkpoint`, whatever `MAX_STEPS`. `stream` must be at the checkpoint's position."""
    summaries = _start_training(problem, stream, checkpoint, is_detailed=False)
    return cast(Iterator[EpisodeSummary], islice(summaries, problem.params.episodes - checkpoint.episode))


def _start_training(
    problem: QLearningProblem, stream: RandomStream, checkpoint: Checkpoint | None, *, is_detailed: bool
) -> Iterator[QLearningStep | EpisodeSummary]:
    resume_after = None
    if checkpoint:
        Q, N = checkpoint.tables.tolist()
        resume_after = (checkpoint.episode, checkpoint.s, 0, Q, N)
    return q_learning(
        problem.mdp,
        problem.agent,
        problem.start_states,
        problem.params.episodes,
        problem.max_moves,
        stream.iterate_draws(),
        resume_after,
        is_detailed,
    )
