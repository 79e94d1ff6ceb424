"""The steps and the result of a word2vec run."""

import math
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from passo.algorithms.run_axis import (
    RandomSource,
    StackedGenerator,
    Stop,
    end_at_stop,
    split_runs,
    stack_settings,
)
from passo.algorithms.word2vec import Finished, Word2VecStep, compute_loss, select_recorded_steps, word2vec
from passo.lessons.word2vec.problem import Word2VecProblem
from passo.sdk import Floats, RunResult, create_rng, get_termination_reason

MAX_STACKED_INPUT_SIZE = 20_000  # windows × words: a batch holds x and d for each of its runs


def generate_steps(problem: Word2VecProblem) -> Iterator[Word2VecStep]:
    x, d = problem.encode_windows(problem.windows)
    return end_at_stop(record_training([problem], x, d, create_rng(problem.params.seed, "algorithm")))


def generate_batch_steps(problems: Sequence[Word2VecProblem]) -> Iterator[tuple[int, Word2VecStep]]:
    x, d = np.stack([problem.encode_windows(problem.windows) for problem in problems], axis=1)
    rng = StackedGenerator([create_rng(problem.params.seed, "algorithm") for problem in problems])
    return split_runs(record_training(problems, x, d, rng), len(problems))


def record_training(
    problems: Sequence[Word2VecProblem], x: Floats, d: Floats, rng: RandomSource
) -> Iterator[Word2VecStep | Stop[Word2VecStep]]:
    """`problems` have equal batch keys."""
    network, epoch_count = problems[0].network, problems[0].params.epochs
    eta = stack_settings([problem.params.rate for problem in problems])
    states = word2vec(network, x, d, eta, epoch_count, problems[0].initial_vectors, rng)
    return select_recorded_steps(states, epoch_count, lambda w: compute_loss(network, w, x, d))


def get_batch_key(problem: Word2VecProblem) -> Hashable | None:
    """Runs in a batch can differ in their seed, rate, method and window, and in texts of one size."""
    shape = len(problem.windows), len(problem.vocabulary)
    if problem.initial_vectors or math.prod(shape) > MAX_STACKED_INPUT_SIZE:
        return None
    return shape, problem.params.dimensions, problem.params.epochs


def build_result(problem: Word2VecProblem, steps: Sequence[Word2VecStep]) -> RunResult:
    last_step = steps[-1]
    W = last_step.W if isinstance(last_step, Finished) else problem.get_embeddings(last_step.w)
    vectors = dict(zip(problem.vocabulary, W, strict=True))
    return RunResult(get_termination_reason(last_step), {"vectors": vectors, "error": last_step.E})
