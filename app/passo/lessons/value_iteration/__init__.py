"""Value iteration and policy iteration on a grid world."""

from collections.abc import Iterator, Sequence
from random import Random

from passo.algorithms.mdp import compute_expected_utilities
from passo.algorithms.policy_iteration import PolicyEvaluated, PolicyStep, policy_iteration
from passo.algorithms.value_iteration import SweepFinished, ValueStep, select_recorded_steps, value_iteration
from passo.lessons.value_iteration.problem import (
    ValueIterationForm,
    ValueIterationParams,
    ValueIterationProblem,
)
from passo.lessons.value_iteration.view import select_view_type
from passo.problems.grid_world import MAX_SIDE, ROOMS, create_open_world
from passo.sdk import Lesson, ParamUpdates, Preset, RunResult, _, choose_random, get_termination_reason
from passo.sdk.worlds import compute_policy_rows

SWEEP_END_TYPES = frozenset({SweepFinished, PolicyEvaluated})
VARIANT_VALUES = {
    "step_reward": (-0.02, -0.05, -0.1, -0.2, -0.3),
    "gamma": (0.5, 0.8, 0.9, 0.95),
    "noise": (0.1, 0.2, 0.4),
}


def generate_steps(problem: ValueIterationProblem) -> Iterator[ValueStep | PolicyStep]:
    if problem.is_policy_iteration:
        return policy_iteration(problem.mdp)
    steps = value_iteration(problem.mdp, problem.tolerance, problem.max_sweeps, problem.is_in_place)
    return select_recorded_steps(steps)


def build_result(problem: ValueIterationProblem, steps: Sequence[ValueStep | PolicyStep]) -> RunResult:
    last_step, world = steps[-1], problem.world
    values = {
        "utilities": world.to_rows(last_step.U.tolist()),
        "policy": compute_policy_rows(world, compute_expected_utilities(problem.mdp, last_step.U)),
        "sweeps": last_step.k,
    }
    return RunResult(get_termination_reason(last_step), values)


def is_sweep_end(steps: Sequence[ValueStep | PolicyStep], index: int) -> bool:
    """Whether the step ends a sweep or an evaluation. The last sweep ends with the final step instead."""
    return type(steps[index]) in SWEEP_END_TYPES and index < len(steps) - 2


def create_variant(problem: ValueIterationProblem, rng: Random) -> ParamUpdates:
    return {name: choose_random(values, rng) for name, values in VARIANT_VALUES.items()}


LESSON = Lesson(
    slug="value-iteration",
    title=_("Value iteration"),
    summary=_(
        "Back up each cell from its neighbours, and watch utility spread from the exits into a policy."
    ),
    keywords=_("MDP Markov Bellman policy iteration"),
    params_type=ValueIterationParams,
    presets=(
        Preset("textbook", _("The 4×3 world")),
        Preset("discounted", _("Discounting takes the short cut"), {"gamma": 0.9}),
        Preset("cautious", _("Cheap steps: take no risk"), {"step_reward": -0.01}),
        Preset("painful", _("Costly steps: any exit will do"), {"step_reward": -2}),
        Preset("no-noise", _("No slips: shortest paths"), {"noise": 0}),
        Preset("in-place", _("In place: fewer sweeps"), {"method": "in-place"}),
        Preset("policy-iteration", _("Policy iteration: a few rounds"), {"method": "policy"}),
        Preset("rooms", _("Utility flows through doors"), {"grid": ROOMS, "tolerance": 0.001}),
        Preset("never-leave", _("Paid to stay: it diverges"), {"step_reward": 0.1}),
        Preset("cut-short", _("Too few sweeps"), {"sweeps": 4}),
    ),
    comparison_presets=(
        Preset("reward-pair", _("Two step rewards"), {}, {"step_reward": -0.4}),
        Preset("sweep-pair", _("Synchronous and in place"), {}, {"method": "in-place"}),
    ),
    build_problem=ValueIterationProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=select_view_type,
    form_type=ValueIterationForm,
    iteration_label=_("sweep"),
    is_iteration_end=is_sweep_end,
    create_variant=create_variant,
    create_benchmark_params=lambda fraction: {"grid": create_open_world(round(MAX_SIDE * fraction**0.5))},
    thumbnail_position=1,
)
