"""Minimax and alpha-beta pruning."""

from collections.abc import Sequence
from math import log10

from passo.algorithms.minimax import BackedUp, MinimaxStep
from passo.lessons.minimax.problem import MinimaxForm, MinimaxParams, MinimaxProblem
from passo.lessons.minimax.variants import create_variant
from passo.lessons.minimax.view import MinimaxView
from passo.sdk import Lesson, ParamUpdates, Preset, RunResult, _


def build_result(problem: MinimaxProblem, steps: Sequence[MinimaxStep]) -> RunResult:
    v, move, node_count, leaf_count = steps[-1].result
    values = {"value": v, "best_move": move, "leaves_visited": leaf_count, "nodes_visited": node_count}
    return RunResult("solved", values)


def is_root_move_end(steps: Sequence[MinimaxStep], index: int) -> bool:
    """Whether step `index` completes one of the root's moves. The last move ends with the run instead."""
    return isinstance(steps[index], BackedUp) and not steps[index].path and index < len(steps) - 2


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return {"game": "random", "branching": 10, "depth": round(log10(1000 * fraction))}


RANDOM_TREE = {"game": "random", "depth": 4, "branching": 2, "seed": 3}
PRESETS = (
    Preset("alpha-beta", _("Alpha-beta skips two leaves")),
    Preset("plain", _("Plain minimax visits every leaf"), {"pruning": False}),
    Preset("tie", _("A bound is not a value"), {"tree": [[3, 5], [3, 0]]}),
    Preset("best-order", _("The best order cuts the most"), RANDOM_TREE | {"order": "best"}),
    Preset("worst-order", _("The worst order cuts the least"), RANDOM_TREE | {"order": "worst"}),
    Preset(
        "horizon",
        _("A depth limit misses a trap"),
        {"tree": [[[4, 5], [6, 3]], [[9, 14], [1, 2], [12, 10]]], "horizon": 1},
    ),
    Preset("large", _("A thousand leaves"), {"game": "random", "depth": 5, "branching": 4}),
    Preset("endgame", _("Tic-tac-toe: three squares left"), {"game": "tic-tac-toe", "board": "OOX.X.OX."}),
    Preset("tic-tac-toe", _("Tic-tac-toe is a draw"), {"game": "tic-tac-toe"}),
    Preset("open-lines", _("Tic-tac-toe: two moves ahead"), {"game": "tic-tac-toe", "horizon": 2}),
)
COMPARISON_PRESETS = (
    Preset("pruning-pair", _("With and without pruning"), {}, {"pruning": False}),
    Preset(
        "order-pair",
        _("Best and worst move order"),
        RANDOM_TREE | {"depth": 3, "order": "best"},
        {"order": "worst"},
    ),
)

LESSON = Lesson(
    slug="minimax",
    title=_("Minimax and alpha-beta"),
    summary=_("Look ahead in a game, carry values up the tree, and cut the branches that cannot matter."),
    keywords=_("alpha-beta pruning games tic-tac-toe"),
    params_type=MinimaxParams,
    presets=PRESETS,
    build_problem=MinimaxProblem,
    generate_steps=MinimaxProblem.generate_steps,
    build_result=build_result,
    view_type=MinimaxView,
    form_type=MinimaxForm,
    iteration_label=_("first move"),
    is_iteration_end=is_root_move_end,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    create_benchmark_params=create_benchmark_params,
    thumbnail_position=1,
)
