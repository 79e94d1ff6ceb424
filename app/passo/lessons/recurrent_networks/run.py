"""The steps and the result of a recurrent network's run."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from passo.algorithms.recurrent_networks import (
    EvaluatedStep,
    RecurrentStep,
    TrainingConfig,
    expand_time_steps,
    record_training,
)
from passo.algorithms.run_axis import StackedGenerator, split_runs, stack_settings
from passo.lessons.recurrent_networks.problem import RecurrentProblem
from passo.lessons.recurrent_networks.trace import trace_example
from passo.sdk import RunResult, create_rng, find_last_step


def generate_steps(problem: RecurrentProblem) -> Iterator[RecurrentStep]:
    rng = create_rng(problem.params.seed, "algorithm")
    w = problem.initialize_weights(rng)
    for step in record_training(problem.cell, w, create_config([problem]), rng):
        yield from expand_time_steps(step, problem.params.length)


def generate_batch_steps(problems: Sequence[RecurrentProblem]) -> Iterator[tuple[int, RecurrentStep]]:
    config = create_config(problems)
    rngs = [create_rng(problem.params.seed, "algorithm") for problem in problems]
    w = np.array([problem.initialize_weights(rng) for problem, rng in zip(problems, rngs, strict=True)])
    stacked_steps = record_training(problems[0].cell, w, config, StackedGenerator(rngs))
    for index, step in split_runs(stacked_steps, len(problems)):
        for time_step in expand_time_steps(step, config.length):
            yield index, time_step


def get_batch_key(problem: RecurrentProblem) -> Hashable:
    """Runs in a batch can differ in their seed, rate and initial weights."""
    params = problem.params
    return params.cell, params.length, params.noise, params.iterations


def create_config(problems: Sequence[RecurrentProblem]) -> TrainingConfig:
    """`problems` have equal batch keys."""
    params = problems[0].params
    eta = stack_settings([problem.params.rate for problem in problems])
    return TrainingConfig(
        length=params.length, max_noise=params.noise, eta=eta, iteration_count=params.iterations
    )


def build_result(problem: RecurrentProblem, steps: Sequence[RecurrentStep]) -> RunResult:
    last_step = find_last_step(steps, EvaluatedStep)
    values = {
        "accuracy": last_step.accuracy,
        "error": last_step.E,
        "weights": last_step.w,
        "first_errors_back": trace_example(problem, steps[0].w).e[1:],
    }
    return RunResult("finished", values)
