"""The steps, the result and the variants of a run of the neuron lesson."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import cast

from passo.algorithms.neuron import (
    GateStep,
    OutputComputed,
    Rule,
    RuleStep,
    learn_weights,
    select_recorded_steps,
    threshold_unit,
)
from passo.lessons.neuron.problem import NeuronProblem
from passo.sdk import (
    MIN_DECISIONS,
    ParamUpdates,
    RunResult,
    choose_random,
    find_steps,
    get_termination_reason,
    redraw_until,
)
from passo.sdk.points import create_point_variant
from passo.sdk.previews import estimate_progress


def generate_steps(problem: NeuronProblem) -> Iterator[GateStep | RuleStep]:
    params = problem.params
    if problem.is_learning:
        rule = cast(Rule, params.model)
        states = learn_weights(
            rule, problem.initial_W, problem.inputs, problem.targets, params.rate, params.epochs
        )
        return select_recorded_steps(states, update_count=params.epochs * len(problem.inputs))
    return threshold_unit(problem.input_rows, problem.w, problem.T, has_loop=problem.is_memory)


def get_training_progress(problem: NeuronProblem, step: GateStep | RuleStep) -> float:
    update_count = step.n if isinstance(step, RuleStep) else 0
    return estimate_progress(update_count, problem.params.epochs * len(problem.inputs))


def build_result(problem: NeuronProblem, steps: Sequence[GateStep | RuleStep]) -> RunResult:
    last_step = steps[-1]
    if isinstance(last_step, RuleStep):
        return RunResult(get_termination_reason(last_step), {"weights": last_step.W, "updates": last_step.n})
    rows = find_steps(steps, OutputComputed)
    return RunResult("finished", {"sums": [row.net for row in rows], "outputs": [row.o for row in rows]})


def create_variant(problem: NeuronProblem, rng: Random) -> ParamUpdates:
    if problem.is_learning:
        return create_point_variant(problem, rng)
    if problem.is_memory:
        return redraw_until(problem, lambda: _draw_memory_cell(problem, rng), _demonstrates_recall)
    return _draw_gate(problem, rng)


def _draw_gate(problem: NeuronProblem, rng: Random) -> ParamUpdates:
    """Random weights and threshold, with rows added if there are too few for a worksheet."""
    rows = problem.input_rows.astype(int).tolist()
    unused_rows = [list(row) for row in product((1, 0), repeat=problem.input_count) if list(row) not in rows]
    return {
        "gate": "free",
        "rows": [*rows, *unused_rows[: max(0, MIN_DECISIONS - len(rows))]],
        "weights": [choose_random((-2, -1, 1, 2), rng) for _weight in problem.w],
        "threshold": choose_random((-1, 0, 1, 2), rng),
    }


def _draw_memory_cell(problem: NeuronProblem, rng: Random) -> ParamUpdates:
    """Shuffled rows, and weights with which the first input sets the cell and any other input resets it."""
    threshold = choose_random((1, 2, 3), rng)
    set_weight = threshold + choose_random((0, 1, 2), rng)
    loop_weight = threshold + choose_random((0, 1, 2), rng)
    reset_weights = [threshold - loop_weight - choose_random((1, 2, 3), rng) for _weight in problem.w[1:-1]]
    return {
        "rows": sorted(problem.input_rows.astype(int).tolist(), key=lambda _row: rng.random()),
        "weights": [set_weight, *reset_weights, loop_weight],
        "threshold": threshold,
    }


def _demonstrates_recall(problem: NeuronProblem) -> bool:
    """Whether the loop is the only active input at some tick, among enough distinct input vectors."""
    inputs = {tuple(step.x) for step in generate_steps(problem) if isinstance(step, OutputComputed)}
    return len(inputs) >= MIN_DECISIONS and any(x[-1] and not any(x[:-1]) for x in inputs)
