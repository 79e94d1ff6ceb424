"""The 8-puzzle, and how much search a better heuristic saves."""

from collections.abc import Iterator, Sequence
from random import Random

from passo.algorithms.eight_puzzle import Compared, Expanded, GoalReached, sample_expansions, solve_puzzle
from passo.lessons.eight_puzzle.problem import HEURISTICS, PuzzleForm, PuzzleParams, PuzzleProblem
from passo.lessons.eight_puzzle.view import ESTIMATED_COST, PuzzleView
from passo.sdk import (
    Lesson,
    ParamUpdates,
    Preset,
    RunResult,
    Step,
    _,
    choose_random,
    generate_seed,
    redraw_until,
)

VARIANT_SHUFFLES = range(10, 19)  # with fewer, h usually equals the number of remaining moves
MIN_VARIANT_DISTANCE = 6  # the Manhattan h of a variant's first board


def generate_steps(problem: PuzzleProblem) -> Iterator[Step]:
    return sample_expansions(solve_puzzle(problem.start, problem.goal, problem.params.heuristic))


def build_result(problem: PuzzleProblem, steps: Sequence[Step]) -> RunResult:
    estimates = {
        "h1": problem.compute_h(problem.start, "misplaced"),
        "h2": problem.compute_h(problem.start, "manhattan"),
    }
    last_step = steps[-1]
    if not isinstance(last_step, Compared):
        return RunResult(
            "no-path", {**estimates, "path": None, "moves": None, "expanded": 0, "expanded_by": {}}
        )
    solution = {
        "path": [node.state for node in last_step.node.get_path()],
        "moves": last_step.node.depth,
        "expanded": last_step.expansion_count,
        "expanded_by": dict(zip(HEURISTICS, last_step.expansion_counts, strict=True)),
    }
    return RunResult("solved", {**estimates, **solution})


def create_variant(problem: PuzzleProblem, rng: Random) -> ParamUpdates:
    def draw_shuffle() -> ParamUpdates:
        shuffles = choose_random(VARIANT_SHUFFLES, rng)
        return {"start": problem.params.goal, "shuffles": shuffles, "seed": generate_seed(rng)}

    def is_far_from_goal(candidate: PuzzleProblem) -> bool:
        return candidate.compute_h(candidate.start, "manhattan") >= MIN_VARIANT_DISTANCE

    return redraw_until(problem, draw_shuffle, is_far_from_goal)


HARDER_BOARD = {"start": "216 408 753"}
PRESETS = (
    Preset("six", _("Six moves, by hand")),
    Preset("misplaced", _("A weak heuristic wanders"), HARDER_BOARD | {"heuristic": "misplaced"}),
    Preset("max", _("The maximum is just h₂"), HARDER_BOARD | {"heuristic": "max"}),
    Preset("textbook", _("The textbook's 26 moves"), {"start": "724 506 831", "goal": "012 345 678"}),
    Preset("unsolvable", _("A board with no solution"), {"start": "540 618 732"}),
)
COMPARISON_PRESETS = (Preset("heuristic-pair", _("h₂ and h₁"), HARDER_BOARD, {"heuristic": "misplaced"}),)

LESSON = Lesson(
    slug="eight-puzzle",
    title=_("The 8-puzzle"),
    summary=_("Two ways to guess the moves that remain, and how much search the better guess saves."),
    keywords=_("8-puzzle A* heuristic dominance admissible"),
    params_type=PuzzleParams,
    presets=PRESETS,
    build_problem=PuzzleProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=PuzzleView,
    form_type=PuzzleForm,
    iteration_label=_("expansion"),
    iteration_end_tags=(Expanded.tag, GoalReached.tag),
    metric=ESTIMATED_COST,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    create_benchmark_params=lambda fraction: {"start": "123 804 765", "shuffles": round(26 * fraction)},
    thumbnail_position=0.2,
)
