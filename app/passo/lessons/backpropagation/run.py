"""The steps, the result and the variants of a backpropagation run."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from passo.algorithms.backpropagation import (
    BackpropagationStep,
    Dataset,
    Record,
    TrainingConfig,
    expand_record,
    select_records,
    train_network,
)
from passo.algorithms.run_axis import StackedGenerator, end_at_stop, split_runs, stack_settings
from passo.lessons.backpropagation.problem import BackpropagationProblem
from passo.sdk import ParamUpdates, RunResult, create_rng, create_seed_variant, get_termination_reason
from passo.sdk.networks import MAX_STACKED_EXAMPLES
from passo.sdk.previews import estimate_progress, has_many_rows


def create_config(problem: BackpropagationProblem) -> TrainingConfig:
    params = problem.params
    batch_sizes = {"online": 1, "mini-batch": params.batch, "batch": len(problem.dataset.training_rows)}
    return TrainingConfig(
        eta=params.rate,
        max_epochs=params.epochs,
        batch_size=batch_sizes[params.update],
        loss=problem.loss,
        alpha=params.momentum,
        lam=params.decay,
        is_l1_penalty=params.penalty == "l1",
        dropout_rate=params.dropout,
        patience=params.patience,
        error_goal=params.goal,
    )


def generate_steps(problem: BackpropagationProblem) -> Iterator[BackpropagationStep]:
    params, network = problem.params, problem.network
    weights = np.array(params.weights) if params.weights else None
    rng = create_rng(params.seed, "algorithm")
    events = train_network(network, weights, problem.dataset, create_config(problem), rng)
    records: Iterator[Record] = end_at_stop(select_records(events, params.epochs, params.worked))
    for record in records:
        yield from expand_record(network, record)


def get_training_progress(problem: BackpropagationProblem, step: BackpropagationStep) -> float:
    """With many rows an epoch is slow, so the preview ends before the first one."""
    if has_many_rows(problem):
        return estimate_progress(step.epoch, problem.params.epochs)
    return step.epoch / problem.params.epochs


def get_batch_key(problem: BackpropagationProblem) -> Hashable | None:
    """Runs can differ in their seed, the values of their data and initial weights, η, α and λ."""
    params, data = problem.params, problem.dataset
    if len(data.x) > MAX_STACKED_EXAMPLES:
        return None
    config = replace(create_config(problem), eta=0, alpha=0, lam=0)
    return problem.network, config, params.worked, bool(params.weights), *(array.shape for array in data)


def generate_batch_steps(
    problems: Sequence[BackpropagationProblem],
) -> Iterator[tuple[int, BackpropagationStep]]:
    params, network = problems[0].params, problems[0].network
    runs = [problem.params for problem in problems]
    config = replace(
        create_config(problems[0]),
        eta=stack_settings([run.rate for run in runs]),
        alpha=stack_settings([run.momentum for run in runs]),
        lam=stack_settings([run.decay for run in runs]),
    )
    weights = np.array([run.weights for run in runs]) if params.weights else None
    data = Dataset(*map(np.array, zip(*(problem.dataset for problem in problems), strict=True)))
    rng = StackedGenerator([create_rng(run.seed, "algorithm") for run in runs])
    events = train_network(network, weights, data, config, rng)
    stacked_records = select_records(events, params.epochs, params.worked)
    records: Iterator[tuple[int, Record]] = split_runs(stacked_records, len(problems))
    for index, record in records:
        for step in expand_record(network, record):
            yield index, step


def build_result(problem: BackpropagationProblem, steps: Sequence[BackpropagationStep]) -> RunResult:
    last_step = steps[-1]
    values = {
        "epochs": last_step.epoch,
        "error": last_step.E,
        "validation_error": last_step.validation_error,
        "weights": problem.network.split_weights(last_step.w),
        "outputs": problem.network.predict(last_step.w, problem.dataset.x),
    }
    return RunResult(get_termination_reason(last_step), values)


def create_variant(problem: BackpropagationProblem, rng: Random) -> ParamUpdates:
    """New random weights, and a traced update to ask about."""
    return {**create_seed_variant(problem, rng), "weights": None, "worked": problem.params.worked or 1}
