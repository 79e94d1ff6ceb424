"""The steps and the result of a run, and the training of several runs as one batch."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

import numpy as np

from passo.algorithms.gan import GanStep, TrainingConfig, should_record_step, train_gan
from passo.algorithms.run_axis import RandomSource, StackedGenerator, split_runs, stack_settings
from passo.lessons.gan.problem import GanProblem
from passo.sdk import Floats, RunResult, create_rng


def generate_steps(problem: GanProblem) -> Iterator[GanStep]:
    return _train([problem], _create_sampler(problem), create_rng(problem.params.seed, "algorithm"))


def get_batch_key(problem: GanProblem) -> Hashable:
    """The settings that decide the control flow of the training."""
    params = problem.params
    return params.rounds, params.turns_d, params.turns_g, params.loss


def generate_batch_steps(problems: Sequence[GanProblem]) -> Iterator[tuple[int, GanStep]]:
    samplers = [_create_sampler(problem) for problem in problems]
    rng = StackedGenerator([create_rng(problem.params.seed, "algorithm") for problem in problems])
    steps = _train(problems, lambda count: np.array([draw_real(count) for draw_real in samplers]), rng)
    return split_runs(steps, len(problems))


def _create_sampler(problem: GanProblem) -> Callable[[int], Floats]:
    return partial(problem.draw_real, create_rng(problem.params.seed, "data"))


def _train(
    problems: Sequence[GanProblem], draw_real: Callable[[int], Floats], rng: RandomSource
) -> Iterator[GanStep]:
    """The recorded steps. They have a run axis if `draw_real` and `rng` do."""
    params = problems[0].params
    config = TrainingConfig(
        round_count=params.rounds,
        eta_d=stack_settings([problem.params.rate_d for problem in problems]),
        eta_g=stack_settings([problem.params.rate_g for problem in problems]),
        d_update_count=params.turns_d,
        g_update_count=params.turns_g,
        loss=params.loss,
        initial_center=stack_settings([problem.params.start for problem in problems]),
    )
    steps = train_gan(draw_real, config, rng)
    return (step for step in steps if should_record_step(step, config.round_count))


def build_result(problem: GanProblem, steps: Sequence[GanStep]) -> RunResult:
    last_step = steps[-1]
    real_mean, fake_mean = problem.compute_mean_outputs(last_step)
    values = {
        "distance": problem.compute_distance(last_step.g),
        "shares": problem.compute_peak_fractions(last_step.g),
        "d_real": real_mean,
        "d_fake": fake_mean,
    }
    return RunResult("finished", values)
