"""K-means clustering."""

from collections.abc import Sequence
from itertools import islice
from random import Random

import numpy as np

from passo.algorithms.k_means.steps import Assigned, CentroidDrawn, KMeansStep, Updated
from passo.lessons.k_means.form import KMeansForm
from passo.lessons.k_means.problem import KMeansParams, KMeansProblem
from passo.lessons.k_means.run import build_result, generate_steps
from passo.lessons.k_means.view import DISTORTION, KMeansView
from passo.sdk import (
    MIN_DECISIONS,
    ColumnRequirement,
    DataImport,
    Lesson,
    ParamUpdates,
    Preset,
    SelectedColumns,
    _,
    convert_point_columns,
    create_point_requirements,
    generate_seed,
    redraw_until,
)
from passo.sdk.points import create_benchmark_points
from passo.sdk.previews import INITIAL_PROGRESS, has_many_rows

MAX_CHECKED_POINTS = 300  # a larger variant is slow to check, and rarely converges in one iteration


def create_variant(problem: KMeansProblem, rng: Random) -> ParamUpdates:
    """A new seed, with random centroids in place of any that were placed."""
    k = min(problem.cluster_count, len(np.unique(problem.sample.x, axis=0)))
    return redraw_until(
        problem, lambda: {"seed": generate_seed(rng), "centroids": None, "k": k}, _has_enough_decisions
    )


def _has_enough_decisions(problem: KMeansProblem) -> bool:
    if problem.is_k_sweep or len(problem.sample.x) > MAX_CHECKED_POINTS:
        return True
    decisions = (step for step in generate_steps(problem) if isinstance(step, Assigned | Updated))
    return len(list(islice(decisions, MIN_DECISIONS))) == MIN_DECISIONS


def is_iteration_end(steps: Sequence[KMeansStep], index: int) -> bool:
    """An assignment belongs with its update, and a K-means++ draw with the first assignment."""
    return not isinstance(steps[index], Assigned | CentroidDrawn) and not isinstance(
        steps[index + 1], CentroidDrawn
    )


def convert_columns(columns: SelectedColumns) -> ParamUpdates:
    classes = columns["class"][0].values if columns["class"] else None
    return convert_point_columns(columns) | {"classes": classes, "centroids": None}


BLOBS = {"shape": "blobs", "k": 4, "seed": 20}
BAD_START = {"shape": "blobs", "k": 4, "seed": 37}
OUTLIERS = {"shape": "outliers", "k": 2, "centroids": [[4, 7], [6, 3]]}
PRESETS = (
    Preset("ten-points", _("Ten points, by hand")),
    Preset("blobs", _("Four blobs are found"), BLOBS | {"score": True}),
    Preset("local-minimum", _("A bad start gets stuck"), BAD_START),
    Preset("plus-plus", _("K-means++ starts well"), BAD_START | {"start": "plus-plus"}),
    Preset("restarts", _("The best of four starts"), BAD_START | {"restarts": 4}),
    Preset("elbow", _("Choosing K: elbow and silhouette"), BLOBS | {"k": 8, "elbow": True, "restarts": 10}),
    Preset("outliers", _("Outliers drag a centroid"), OUTLIERS),
    Preset("medoids", _("K-medoids resists outliers"), OUTLIERS | {"method": "medoids"}),
    Preset(
        "long-clusters",
        _("Long clusters are cut across"),
        {"shape": "long", "k": 2, "seed": 1, "score": True},
    ),
    Preset("rings", _("Rings are cut in half"), {"shape": "rings", "k": 2, "seed": 1}),
    Preset("no-clusters", _("Clusters where there are none"), {"shape": "uniform", "k": 5, "seed": 1}),
    Preset("empty-cluster", _("A centroid wins no points"), {"centroids": [[1, 1], [3, 6], [12, 1]]}),
    Preset("cut-short", _("Stopped too early"), {"iterations": 2}),
)
COMPARISON_PRESETS = (
    Preset("start-pair", _("Random and K-means++ starts"), BAD_START, {"start": "plus-plus"}),
    Preset("centre-pair", _("Means and medoids, with outliers"), OUTLIERS, {"method": "medoids"}),
)

LESSON = Lesson(
    slug="k-means",
    title=_("K-means"),
    summary=_(
        "Assign each point to a centroid, move each centroid to its points, and watch clusters settle."
    ),
    keywords=_("clustering centroids silhouette elbow unsupervised"),
    params_type=KMeansParams,
    presets=PRESETS,
    build_problem=KMeansProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=KMeansView,
    form_type=KMeansForm,
    is_iteration_end=is_iteration_end,
    metric=DISTORTION,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    data_import=DataImport(
        [*create_point_requirements(), ColumnRequirement("class", _("True class"), "optional-class")],
        convert_columns,
    ),
    get_training_progress=lambda problem, step: INITIAL_PROGRESS,
    is_slow=has_many_rows,
    create_benchmark_params=lambda fraction: create_benchmark_points(fraction) | {"k": 5},
    steps_per_second=0.5,
    thumbnail_position=1,
)
