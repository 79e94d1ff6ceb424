"""k nearest neighbours."""

from collections.abc import Iterator, Sequence
from typing import Any

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.knn import KnnStep, Voted, expand_steps, k_nearest_neighbors
from passo.lessons.knn.problem import KnnForm, KnnParams, KnnProblem
from passo.lessons.knn.view import NEIGHBORHOOD_RADIUS, KnnView
from passo.sdk import Lesson, Preset, RunResult, _, find_last_step, is_last_of_tag
from passo.sdk.points import (
    create_benchmark_classification,
    create_classification_import,
    create_point_variant,
)


def generate_steps(problem: KnnProblem) -> Iterator[KnnStep]:
    steps = k_nearest_neighbors(
        problem.scale_features(problem.query),
        problem.scale_features(problem.sample.x),
        problem.targets,
        problem.neighbor_count,
        problem.params.metric,
        problem.power,
    )
    return expand_steps(steps)


def build_result(problem: KnnProblem, steps: Sequence[KnnStep]) -> RunResult:
    vote = find_last_step(steps, Voted)
    values: dict[str, Any] = {"neighbours": vote.neighbors, "distances": vote.d[vote.neighbors]}
    if problem.is_regression:
        values["prediction"] = vote.prediction[0]
    else:
        values["prediction"] = argmax_with_tolerance(vote.prediction)
        values["votes"] = vote.prediction
    return RunResult("finished", values)


JOCKEY_VALUES = {"shape": "jockeys", "k": 1}
TALL_QUERY_VALUES = JOCKEY_VALUES | {"query": [72, 1.8]}

LESSON = Lesson(
    slug="knn",
    title=_("k nearest neighbours"),
    summary=_("Measure the distance to every example, and let the nearest few vote."),
    keywords=_("k-NN nearest neighbors distance lazy normalisation"),
    params_type=KnnParams,
    presets=(
        Preset("eight", _("Eight points, by hand")),
        Preset("weighted", _("Near votes count for more"), {"weighting": "square"}),
        Preset("jockey", _("Jockey or weightlifter?"), JOCKEY_VALUES),
        Preset("unscaled", _("Kilograms drown out metres"), TALL_QUERY_VALUES),
        Preset("scaled", _("Scaling lets height count"), TALL_QUERY_VALUES | {"scaling": "min-max"}),
        Preset("one", _("k = 1 follows the noise"), {"shape": "noisy", "k": 1}),
        Preset(
            "manhattan",
            _("Manhattan's circle is a diamond"),
            {"shape": "three", "k": 7, "metric": "manhattan"},
        ),
        Preset("regression", _("Regression averages"), {"shape": "wave"}),
    ),
    comparison_presets=(
        Preset("k-pair", _("k = 1 and k = 15"), {"shape": "noisy", "k": 1}, {"k": 15}),
        Preset("scale-pair", _("With and without scaling"), TALL_QUERY_VALUES, {"scaling": "min-max"}),
    ),
    build_problem=KnnProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=KnnView,
    form_type=KnnForm,
    iteration_label=_("stage"),
    is_iteration_end=is_last_of_tag,
    metric=NEIGHBORHOOD_RADIUS,
    create_variant=create_point_variant,
    data_import=create_classification_import(is_class_optional=True, query=None, scaling="z-score"),
    create_benchmark_params=lambda fraction: create_benchmark_classification(fraction) | {"k": 15},
    thumbnail_position=1,
)
