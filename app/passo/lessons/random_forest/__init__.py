"""Bagging and random forests."""

from collections.abc import Iterator

from passo.algorithms.random_forest import ForestStep, grow_forest, select_recorded_steps
from passo.lessons.random_forest.problem import ForestForm, ForestParams, ForestProblem
from passo.lessons.random_forest.result import build_result
from passo.lessons.random_forest.view import OUT_OF_BAG_ERROR, ForestView
from passo.sdk import Lesson, Preset, _, create_rng, create_seed_variant
from passo.sdk.points import create_benchmark_classification, create_classification_import
from passo.sdk.previews import estimate_progress, has_many_rows

LARGE_FOREST = {"shape": "noisy", "trees": 30}
PRESETS = (
    Preset("twelve", _("Twelve points, seven trees")),
    Preset("smooth", _("Many jagged trees, one calm vote"), LARGE_FOREST),
    Preset("bagging", _("Plain bagging"), LARGE_FOREST | {"method": "bagging"}),
    Preset(
        "clones",
        _("No randomness, no gain"),
        LARGE_FOREST | {"method": "bagging", "bootstrap": False, "trees": 5},
    ),
    Preset("stumps", _("Voting does not cure bias"), {"shape": "xor", "trees": 30, "depth": 1}),
)
COMPARISON_PRESETS = (Preset("method-pair", _("Forest and bagging"), LARGE_FOREST, {"method": "bagging"}),)


def generate_steps(problem: ForestProblem) -> Iterator[ForestStep]:
    params = problem.params
    attributes_per_split = 1 if params.method == "forest" else 2
    rng = create_rng(params.seed, "algorithm")
    steps = grow_forest(
        problem.examples, params.trees, attributes_per_split, params.depth, params.bootstrap, rng
    )
    return select_recorded_steps(steps)


LESSON = Lesson(
    slug="random-forest",
    title=_("Random forest"),
    summary=_("Grow each tree on its own resample, and let their different mistakes cancel in a vote."),
    keywords=_("random forest bagging bootstrap out-of-bag OOB"),
    params_type=ForestParams,
    presets=PRESETS,
    build_problem=ForestProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=ForestView,
    form_type=ForestForm,
    iteration_label=_("tree"),
    iteration_end_tags=("vote",),
    metric=OUT_OF_BAG_ERROR,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_seed_variant,
    data_import=create_classification_import(query=None),
    get_training_progress=lambda problem, step: estimate_progress(step.tree_count, problem.params.trees),
    is_slow=has_many_rows,
    create_benchmark_params=lambda fraction: create_benchmark_classification(fraction) | {"trees": 20},
    thumbnail_position=1,
)
