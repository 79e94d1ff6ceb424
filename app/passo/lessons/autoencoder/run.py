"""The steps and the result of an autoencoder run."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial

import numpy as np

from passo.algorithms.autoencoder import (
    AutoencoderStep,
    EvaluatedStep,
    select_recorded_steps,
    train_autoencoder,
)
from passo.algorithms.run_axis import RandomSource, StackedGenerator, split_runs
from passo.lessons.autoencoder.problem import AutoencoderProblem
from passo.sdk import Floats, RunResult, create_rng, find_last_step
from passo.sdk.networks import MAX_STACKED_EXAMPLES


def create_rngs(problem: AutoencoderProblem) -> tuple[np.random.Generator, np.random.Generator]:
    """The generators for training, and for the codes of new points."""
    seed = problem.params.seed
    return create_rng(seed, "algorithm"), create_rng(seed + 2, "algorithm")


def record_training(
    problem: AutoencoderProblem, x: Floats, epsilon: Floats, rng: RandomSource, generation_rng: RandomSource
) -> Iterator[AutoencoderStep]:
    """Trains with `problem`'s settings. The other arguments are one run's, or stacked."""
    model, iteration_count = problem.model, problem.params.iterations
    evaluate = partial(model.evaluate_weights, x=x, epsilon=epsilon)
    steps = train_autoencoder(model, x, iteration_count, evaluate, rng, generation_rng)
    return select_recorded_steps(steps, iteration_count, evaluate)


def generate_steps(problem: AutoencoderProblem) -> Iterator[AutoencoderStep]:
    return record_training(problem, problem.x, problem.epsilon, *create_rngs(problem))


def get_batch_key(problem: AutoencoderProblem) -> Hashable | None:
    """Runs can differ in their seed and the values of their data."""
    x = problem.x
    # Stacking makes x row-major, and BLAS can round a column-major x differently.
    if len(x) > MAX_STACKED_EXAMPLES or not x.flags.c_contiguous:
        return None
    return problem.model, problem.params.iterations, x.shape


def generate_batch_steps(problems: Sequence[AutoencoderProblem]) -> Iterator[tuple[int, AutoencoderStep]]:
    x = np.array([problem.x for problem in problems])
    epsilon = np.array([problem.epsilon for problem in problems])
    rngs = map(StackedGenerator, zip(*map(create_rngs, problems), strict=True))
    return split_runs(record_training(problems[0], x, epsilon, *rngs), len(problems))


def build_result(problem: AutoencoderProblem, steps: Sequence[AutoencoderStep]) -> RunResult:
    last_step = find_last_step(steps, EvaluatedStep)
    forward_pass = problem.propagate_rows(last_step.w)
    values = {
        "error": last_step.error,
        "penalty": last_step.penalty,
        "pca_error": problem.pca_baseline.error,
        "codes": forward_pass.encoding.mu,
        "reconstructions": problem.standardizer.inverse_transform(forward_pass.x_hat),
    }
    return RunResult("finished", values)
