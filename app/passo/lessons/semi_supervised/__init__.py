"""Learning from a few labels and many unlabelled points."""

from collections.abc import Iterator, Sequence
from random import Random

from passo.algorithms.semi_supervised import (
    SemiSupervisedStep,
    build_graph,
    predict_labels,
    propagate_labels,
    self_train,
    subsample_iterations,
)
from passo.lessons.semi_supervised.problem import (
    SemiSupervisedForm,
    SemiSupervisedParams,
    SemiSupervisedProblem,
)
from passo.lessons.semi_supervised.view import ACCURACY, SemiSupervisedView
from passo.sdk import Lesson, ParamUpdates, Preset, RunResult, _, get_termination_reason, redraw_until
from passo.sdk.points import (
    create_benchmark_classification,
    create_classification_import,
    create_point_variant,
)
from passo.sdk.previews import estimate_progress, has_many_rows


def generate_steps(problem: SemiSupervisedProblem) -> Iterator[SemiSupervisedStep]:
    params, x = problem.params, problem.scale_points(problem.sample.x)
    if params.method == "self":
        return self_train(x, problem.Y, params.confidence)
    return subsample_iterations(propagate_labels(x, problem.Y, params.k, params.iterations))


def get_training_progress(problem: SemiSupervisedProblem, step: SemiSupervisedStep) -> float:
    params = problem.params
    return estimate_progress(step.t, len(problem.Y) if params.method == "self" else params.iterations)


def build_result(problem: SemiSupervisedProblem, steps: Sequence[SemiSupervisedStep]) -> RunResult:
    last_step = steps[-1]
    values = {
        "beliefs": last_step.F,
        "labels": predict_labels(last_step.F),
        "accuracy": problem.compute_accuracy(last_step.F),
        "iterations": last_step.t,
    }
    return RunResult(get_termination_reason(last_step), values)


def create_variant(problem: SemiSupervisedProblem, rng: Random) -> ParamUpdates:
    """With k ≤ 2, every sample of the small moons gives nearly the same graph, so k is raised."""
    params = problem.params
    if params.method == "self" or params.points or params.shape != "arcs" or params.k > 2:
        return create_point_variant(problem, rng)
    return redraw_until(
        problem, lambda: {**create_point_variant(problem, rng), "k": 3}, _has_separate_classes
    )


def _has_separate_classes(problem: SemiSupervisedProblem) -> bool:
    """Whether every edge of the graph joins two points of one class."""
    graph = build_graph(problem.scale_points(problem.sample.x), problem.params.k)
    labels = problem.sample.y[graph]
    return bool((labels[:, 0] == labels[:, 1]).all())


LESSON = Lesson(
    slug="semi-supervised",
    title=_("Semi-supervised learning"),
    summary=_("Start from one label for each class, and let the unlabelled points show the way."),
    keywords=_("label propagation self-training pseudo-labels"),
    params_type=SemiSupervisedParams,
    presets=(
        Preset("arcs", _("Two labels flow along two moons")),
        Preset("bridges", _("Too many links leak across"), {"k": 7}),
        Preset("islands", _("Too few links leave islands"), {"shape": "moons"}),
        Preset("self", _("Self-training finds the gap"), {"shape": "bands", "method": "self"}),
        Preset(
            "confirmation", _("Self-training believes its mistakes"), {"shape": "moons", "method": "self"}
        ),
    ),
    comparison_presets=(Preset("method-pair", _("Propagation and self-training"), {}, {"method": "self"}),),
    build_problem=SemiSupervisedProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=SemiSupervisedView,
    form_type=SemiSupervisedForm,
    iteration_label=_("round"),
    iteration_end_tags=("spread", "adopt"),
    metric=ACCURACY,
    create_variant=create_variant,
    data_import=create_classification_import(known=None, k=7),
    get_training_progress=get_training_progress,
    is_slow=has_many_rows,
    create_benchmark_params=lambda fraction: create_benchmark_classification(fraction) | {"k": 7, "each": 20},
    steps_per_second=2,
    thumbnail_position=0.2,
)
