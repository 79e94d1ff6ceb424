"""Decision trees: growing, pruning and prediction."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from passo.algorithms.decision_tree.growing import (
    TreeStep,
    classify_example,
    create_node,
    finish_tree,
    grow_tree,
)
from passo.algorithms.decision_tree.pruning import create_cost_function, prune_tree
from passo.lessons.decision_tree.params import TreeParams
from passo.lessons.decision_tree.problem import TreeForm, TreeProblem
from passo.lessons.decision_tree.recording import select_recorded_steps, should_record_thresholds
from passo.lessons.decision_tree.result import build_result
from passo.lessons.decision_tree.view import TreeView
from passo.problems.clusters import generate_survey_rows
from passo.problems.table import MAX_MAGNITUDE
from passo.sdk import Lesson, ParamUpdates, Preset, _, generate_seed
from passo.sdk.previews import INITIAL_PROGRESS, has_many_rows
from passo.sdk.tables import create_table_import

RANDOM_DATASETS = ("points", "noisy", "curve")
VARIANT_HOLDOUT = 0.2
NOISY = {"dataset": "noisy", "holdout": 0.4, "seed": 15}
PRESETS = (
    Preset("tennis", _("Play tennis, by hand")),
    Preset("gini", _("Gini chooses the same tree"), {"criterion": "gini"}),
    Preset("new-day", _("A new day finds its leaf"), {"query": ["Sunny", "Cool", "High", "Strong"]}),
    Preset("many-values", _("Gain is fooled by many values"), {"dataset": "days"}),
    Preset("gain-ratio", _("The gain ratio is not fooled"), {"dataset": "days", "criterion": "gain-ratio"}),
    Preset("thresholds", _("Thresholds cut up the plane"), {"dataset": "points"}),
    Preset("xor", _("XOR: no gain at first"), {"dataset": "xor"}),
    Preset("stopped-early", _("A least gain gives up on XOR"), {"dataset": "xor", "min_gain": 0.01}),
    Preset("overfit", _("A full tree learns the noise"), NOISY),
    Preset("shallow", _("A depth limit ignores the noise"), NOISY | {"max_depth": 2}),
    Preset("reduced-error", _("Pruning by held-out errors"), NOISY | {"pruning": "reduced-error"}),
    Preset(
        "cost-complexity",
        _("Pruning by a price on leaves"),
        NOISY | {"pruning": "cost-complexity", "alpha": 0.03},
    ),
    Preset("minimum-error", _("Pruning by smoothed errors"), NOISY | {"pruning": "minimum-error"}),
    Preset("regression", _("A regression tree makes steps"), {"dataset": "curve", "max_leaves": 6}),
)
COMPARISON_PRESETS = (
    Preset(
        "criterion-pair",
        _("Entropy and Gini"),
        {"dataset": "noisy", "max_depth": 3, "seed": 14},
        {"criterion": "gini"},
    ),
    Preset("pruning-pair", _("Unpruned and pruned"), NOISY, {"pruning": "reduced-error"}),
)


def generate_steps(problem: TreeProblem) -> Iterator[TreeStep]:
    params, examples = problem.params, problem.examples
    training_rows, held_out_rows = problem.split_indices
    root = create_node(examples, training_rows, problem.limits)
    yield from select_recorded_steps(grow_tree(examples, root, problem.limits, should_record_thresholds))
    if params.pruning != "none":
        compute_cost = create_cost_function(examples, params.pruning, root, params.alpha)
        yield from prune_tree(examples, root, held_out_rows, compute_cost)
    yield from finish_tree(root)
    if problem.query:
        yield from classify_example(root, problem.query_codes)


def create_variant(problem: TreeProblem, rng: Random) -> ParamUpdates:
    """A new seed. For a table that does not depend on it, the seed selects rows to hold out."""
    updates = {"seed": generate_seed(rng)}
    is_random = not problem.params.table and problem.params.dataset in RANDOM_DATASETS
    if is_random or problem.holdout_fraction:
        return updates
    return {**updates, "holdout": VARIANT_HOLDOUT}


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return {"table": {"columns": ["x", "y", "class"], "rows": generate_survey_rows(fraction)}}


LESSON = Lesson(
    slug="decision-tree",
    title=_("Decision trees"),
    summary=_("Ask the question that tells most about the answer, split the examples, and ask again."),
    keywords=_("ID3 C4.5 CART entropy information gain Gini pruning"),
    params_type=TreeParams,
    presets=PRESETS,
    build_problem=TreeProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=TreeView,
    form_type=TreeForm,
    iteration_label=_("node"),
    iteration_end_tags=("split", "leaf", "prune", "keep", "finished", "ask", "answer"),
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    data_import=replace(create_table_import(target=None, task=None, query=None), max_magnitude=MAX_MAGNITUDE),
    get_training_progress=lambda problem, step: INITIAL_PROGRESS,
    is_slow=has_many_rows,
    create_benchmark_params=create_benchmark_params,
    steps_per_second=0.5,
    thumbnail_position=1,
)
