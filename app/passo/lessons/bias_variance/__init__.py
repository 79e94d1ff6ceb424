"""Bias and variance."""

from collections.abc import Iterator, Sequence

from passo.algorithms.bias_variance import DegreeTried, FitsStep, Summed, decompose_error
from passo.lessons.bias_variance.problem import GRID, MAX_DEGREE, BiasVarianceParams, BiasVarianceProblem
from passo.lessons.bias_variance.view import EXPECTED_ERROR, BiasVarianceView
from passo.sdk import (
    Lesson,
    Preset,
    RunResult,
    _,
    create_rng,
    create_seed_variant,
    find_last_step,
    find_steps,
)
from passo.sdk.previews import INITIAL_PROGRESS, MAX_FAST_ROW_COUNT


def generate_steps(problem: BiasVarianceProblem) -> Iterator[FitsStep]:
    params = problem.params
    sweep_degrees = range(MAX_DEGREE + 1) if params.sweep else ()
    rng = create_rng(params.seed, "data")
    return decompose_error(
        problem.f, problem.x, GRID, params.noise, params.samples, params.degree, sweep_degrees, rng
    )


def build_result(problem: BiasVarianceProblem, steps: Sequence[FitsStep]) -> RunResult:
    decomposition, trials = find_last_step(steps, Summed), find_steps(steps, DegreeTried)
    values = {
        "bias2": decomposition.bias2,
        "variance": decomposition.variance,
        "noise": problem.noise_variance,
        "errors": [trial.error for trial in trials],
        "best_degree": steps[-1].degree if trials else None,
    }
    return RunResult("finished", values)


OVERFITTING = {"degree": 9, "samples": 20, "probe": 0.9, "sweep": False}
LESSON = Lesson(
    slug="bias-variance",
    title=_("Bias and variance"),
    summary=_(
        "Fit one sample after another, and split the error into what is always wrong and what keeps changing."
    ),
    keywords=_("overfitting underfitting trade-off polynomial"),
    params_type=BiasVarianceParams,
    presets=(
        Preset("underfit", _("A line underfits: high bias")),
        Preset("balanced", _("A cubic is about right"), {"degree": 3, "samples": 20}),
        Preset("overfit", _("Degree 9 overfits: high variance"), OVERFITTING),
        Preset("more-data", _("More data tame the variance"), OVERFITTING | {"size": 100}),
    ),
    comparison_presets=(
        Preset("degree-pair", _("A line and degree 9"), {"samples": 20, "sweep": False}, {"degree": 9}),
        Preset("size-pair", _("10 and 100 examples"), OVERFITTING, {"size": 100}),
    ),
    create_variant=create_seed_variant,
    get_training_progress=lambda problem, step: INITIAL_PROGRESS,
    is_slow=lambda problem: problem.params.size > MAX_FAST_ROW_COUNT,
    create_benchmark_params=lambda fraction: {"size": round(5000 * fraction), "samples": 20},
    metric=EXPECTED_ERROR,
    build_problem=BiasVarianceProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=BiasVarianceView,
    iteration_label=_("round"),
    iteration_end_tags=["fit", "sum", "degree"],
    thumbnail_position=0.62,
)
