"""Exploring and cleaning a table."""

from collections.abc import Sequence
from random import Random

import numpy as np

from passo.algorithms.preprocessing import PreprocessingStep, Scored
from passo.lessons.preprocessing.problem import PreprocessingForm, PreprocessingParams, PreprocessingProblem
from passo.lessons.preprocessing.view import WIDEST_RANGE, PreprocessingView
from passo.sdk import Lesson, ParamUpdates, Preset, RunResult, _, create_seed_variant, find_last_step
from passo.sdk.previews import INITIAL_PROGRESS, has_many_rows
from passo.sdk.tables import create_benchmark_table, create_table_import


def create_variant(problem: PreprocessingProblem, rng: Random) -> ParamUpdates:
    """A new seed, or for a fixed table a shuffle, which changes the test rows and so every statistic."""
    if problem.has_random_table:
        return create_seed_variant(problem, rng)
    shuffled_rows = sorted(problem.table.rows, key=lambda _row: rng.random())
    return {"table": {"columns": problem.table.columns, "rows": shuffled_rows}}


def build_result(problem: PreprocessingProblem, steps: Sequence[PreprocessingStep]) -> RunResult:
    scored = find_last_step(steps, Scored)
    features = np.hstack(list(scored.table.values()))[scored.rows]
    return RunResult("finished", {"rows": scored.rows, "features": features, "accuracy": scored.accuracy})


TARGET_ENCODED_NOISE = {"dataset": "chance", "encoding": "target", "scaling": "min-max"}
LESSON = Lesson(
    slug="preprocessing",
    title=_("Preprocessing"),
    summary=_("Explore a messy table, then clean, scale and encode it without letting the test leak in."),
    keywords=_("EDA missing values outliers normalisation scaling one-hot encoding leakage"),
    params_type=PreprocessingParams,
    presets=(
        Preset("messy", _("Thirteen rows, by hand")),
        Preset(
            "outlier",
            _("One outlier squashes min-max"),
            {"outliers": "keep", "scaling": "min-max", "encoding": "dummy"},
        ),
        Preset("unscaled", _("Without scaling, income decides"), {"dataset": "age", "scaling": "none"}),
        Preset("leak", _("Leakage predicts a coin"), TARGET_ENCODED_NOISE | {"leak": True}),
    ),
    comparison_presets=(
        Preset("leak-pair", _("Honest and leaking"), TARGET_ENCODED_NOISE, {"leak": True}),
        Preset("scale-pair", _("With and without scaling"), {"dataset": "age"}, {"scaling": "none"}),
    ),
    build_problem=PreprocessingProblem,
    generate_steps=lambda problem: problem.run_pipeline(problem.params.leak),
    build_result=build_result,
    view_type=PreprocessingView,
    form_type=PreprocessingForm,
    iteration_label=_("stage"),
    iteration_end_tags=("correlate", "split", "scale", "encode"),
    metric=WIDEST_RANGE,
    create_variant=create_variant,
    data_import=create_table_import(allow_missing_values=True, encoding="binary"),
    get_training_progress=lambda problem, step: INITIAL_PROGRESS,
    is_slow=has_many_rows,
    create_benchmark_params=create_benchmark_table,
    thumbnail_position=0.15,
)
