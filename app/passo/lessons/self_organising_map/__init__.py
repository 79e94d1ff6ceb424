"""Kohonen's self-organising map."""

from collections.abc import Iterator, Sequence

from passo.algorithms.self_organising_map import MapStep, record_map
from passo.lessons.self_organising_map.problem import MapForm, MapParams, MapProblem
from passo.lessons.self_organising_map.view import TOPOGRAPHIC_ERROR, MapView
from passo.sdk import Lesson, ParamUpdates, Preset, RunResult, _, create_rng, create_seed_variant
from passo.sdk.points import create_benchmark_points, create_point_import
from passo.sdk.previews import estimate_progress, has_many_rows


def generate_steps(problem: MapProblem) -> Iterator[MapStep]:
    rng = create_rng(problem.params.seed, "algorithm")
    return record_map(problem.sample.x, problem.units, problem.lattice, problem.schedule, rng)


def build_result(problem: MapProblem, steps: Sequence[MapStep]) -> RunResult:
    w = steps[-1].w
    values = {
        "weights": w,
        "quantisation_error": problem.compute_quantization_error(w),
        "topographic_error": problem.compute_topographic_error(w),
    }
    return RunResult("finished", values)


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return create_benchmark_points(fraction) | {
        "columns": 10,
        "rows": 10,
        "ordering": 1000,
        "converging": 4000,
    }


SIX_BY_SIX = {"columns": 6, "rows": 6}
LESSON = Lesson(
    slug="self-organising-map",
    title=_("Self-organising maps"),
    summary=_("Each winner drags its neighbours along, until a tangled net spreads itself over the data."),
    keywords=_("SOM Kohonen self-organizing clustering neural network unsupervised"),
    params_type=MapParams,
    presets=(
        Preset("net", _("A net unfolds")),
        Preset("chain", _("A chain winds through a square"), {"columns": 24, "rows": 1}),
        Preset("clusters", _("Neurons gather where the data are"), SIX_BY_SIX | {"shape": "three"}),
        Preset("tangled", _("No neighbourhood, no order"), SIX_BY_SIX | {"width": 0.2}),
    ),
    comparison_presets=(
        Preset("width-pair", _("A wide and a narrow neighbourhood"), SIX_BY_SIX, {"width": 0.2}),
    ),
    create_variant=create_seed_variant,
    get_training_progress=lambda problem, step: estimate_progress(step.n, problem.schedule.input_count),
    is_slow=has_many_rows,
    create_benchmark_params=create_benchmark_params,
    metric=TOPOGRAPHIC_ERROR,
    build_problem=MapProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    form_type=MapForm,
    view_type=MapView,
    iteration_label=_("round"),
    iteration_end_tags=["adapt"],
    data_import=create_point_import(standardise=True),
    steps_per_second=2,
    thumbnail_position=1,
)
