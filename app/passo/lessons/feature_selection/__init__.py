"""Feature selection by filters and wrappers."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from passo.algorithms.feature_selection import (
    AttributeScored,
    Finished,
    SelectionStep,
    Tried,
    compute_class_correlations,
    compute_split_merits,
    create_accuracy_function,
    select_by_rank,
    select_stepwise,
)
from passo.lessons.feature_selection.problem import SelectionForm, SelectionParams, SelectionProblem
from passo.lessons.feature_selection.view import ACCURACY, SelectionView
from passo.sdk import (
    Lesson,
    ParamUpdates,
    Preset,
    RunResult,
    _,
    create_seed_variant,
    find_last_step,
    find_steps,
)
from passo.sdk.tables import create_benchmark_table, create_table_import

VARIANT_ROW_FRACTION = 0.8


def generate_steps(problem: SelectionProblem) -> Iterator[SelectionStep]:
    params = problem.params
    compute_accuracy = create_accuracy_function(problem.evaluation_examples)
    if problem.is_stepwise:
        return select_stepwise(len(problem.attributes), compute_accuracy, params.method == "forward")
    subset_size = params.keep if params.method == "filter" else None
    compute_merits = compute_class_correlations if params.merit == "correlation" else compute_split_merits
    return select_by_rank(problem.examples, compute_merits, compute_accuracy, subset_size)


def create_variant(problem: SelectionProblem, rng: Random) -> ParamUpdates:
    """A new seed, or a random sample of the user's rows that includes the first row of each class."""
    table = problem.params.table
    if not table:
        return create_seed_variant(problem, rng)
    _classes, first_indices = np.unique(problem.y, return_index=True)
    required_rows = set(first_indices.tolist())
    rows = [
        row
        for index, row in enumerate(table.rows)
        if rng.random() < VARIANT_ROW_FRACTION or index in required_rows
    ]
    return {"table": {"columns": table.columns, "rows": rows}}


def build_result(problem: SelectionProblem, steps: Sequence[SelectionStep]) -> RunResult:
    finished = find_last_step(steps, Finished)
    values = {
        "selected": [problem.attributes[j].name for j in finished.subset],
        "accuracy": finished.accuracy,
        "trials": len(find_steps(steps, Tried)),
        "merits": [step.merit for step in find_steps(steps, AttributeScored)],
    }
    return RunResult("finished", values)


LESSON = Lesson(
    slug="feature-selection",
    title=_("Feature selection"),
    summary=_("Rank attributes one by one, or search among their subsets, to keep only those that help."),
    keywords=_("wrapper filter forward backward dimensionality reduction"),
    params_type=SelectionParams,
    presets=(
        Preset("forward", _("Forward selection")),
        Preset("filter", _("A filter picks the same thing twice"), {"method": "filter"}),
        Preset("rank-search", _("RankSearch: few trials"), {"method": "rank-search"}),
        Preset("blind", _("Forward misses a pair"), {"dataset": "xor"}),
        Preset("backward", _("Backward keeps the pair"), {"dataset": "xor", "method": "backward"}),
    ),
    comparison_presets=(
        Preset("direction-pair", _("Forward and backward"), {"dataset": "xor"}, {"method": "backward"}),
    ),
    build_problem=SelectionProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=SelectionView,
    form_type=SelectionForm,
    iteration_label=_("round"),
    iteration_end_tags=("keep",),
    metric=ACCURACY,
    create_variant=create_variant,
    data_import=create_table_import(),
    create_benchmark_params=create_benchmark_table,
    thumbnail_position=1,
)
