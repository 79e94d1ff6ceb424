"""The steps, the result and the variants of a perceptron run."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from passo.algorithms.perceptron import (
    Converged,
    CycleDetected,
    EpochSummary,
    ExampleStep,
    PerceptronStep,
    TrainingStep,
    perceptron,
)
from passo.lessons.perceptron.problem import PerceptronProblem
from passo.sdk import MIN_DECISIONS, ParamUpdates, RunResult, choose_random, find_steps, redraw_until
from passo.sdk.previews import estimate_progress

MAX_DETAILED_EXAMPLES = 10_000  # once this many have been presented, each epoch is recorded as one step
VARIANT_WEIGHTS = range(-3, 4)


def generate_steps(problem: PerceptronProblem) -> Iterator[PerceptronStep]:
    params = problem.params
    detailed_epochs = max(1, MAX_DETAILED_EXAMPLES // len(problem.points))
    initial_weights = (*params.weights, params.bias)
    return perceptron(
        problem.points,
        problem.labels,
        initial_weights,
        params.rate,
        params.epochs,
        should_record_examples=lambda epoch: epoch <= detailed_epochs,
    )


def get_training_progress(problem: PerceptronProblem, step: PerceptronStep) -> float:
    return estimate_progress(step.epoch if isinstance(step, TrainingStep) else 0, problem.params.epochs)


def build_result(problem: PerceptronProblem, steps: Sequence[PerceptronStep]) -> RunResult:
    epochs = find_steps(steps, EpochSummary)
    last_epoch = epochs[-1]
    has_converged = isinstance(last_epoch, Converged)
    values = {
        "weights": last_epoch.w[:2],
        "bias": last_epoch.w[2],
        "updates": sum(epoch.mistake_count for epoch in epochs),
        "converged": has_converged,
        "cycle": isinstance(last_epoch, CycleDetected),
        "epochs": last_epoch.epoch,
    }
    return RunResult("converged" if has_converged else "limit", values)


def create_variant(problem: PerceptronProblem, rng: Random) -> ParamUpdates:
    """Small integer initial weights that give enough steps for a worksheet."""

    def draw_weights() -> ParamUpdates:
        w1, w2, b = (choose_random(VARIANT_WEIGHTS, rng) for _index in range(3))
        return {"weights": [w1, w2], "bias": b}

    return redraw_until(problem, draw_weights, _has_enough_decisions)


def _has_enough_decisions(problem: PerceptronProblem) -> bool:
    decisions = (step for step in generate_steps(problem) if isinstance(step, ExampleStep))
    return len(list(islice(decisions, MIN_DECISIONS))) == MIN_DECISIONS
