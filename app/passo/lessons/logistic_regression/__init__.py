"""Logistic regression, and softmax."""

from collections.abc import Iterator, Sequence

from passo.algorithms.logistic_regression import LogisticStep, logistic_regression, select_recorded_steps
from passo.lessons.logistic_regression.problem import LogisticForm, LogisticParams, LogisticProblem
from passo.lessons.logistic_regression.view import LOG_LOSS, LogisticView
from passo.sdk import ColumnRequirement, Lesson, Preset, RunResult, _, get_termination_reason
from passo.sdk.points import (
    create_benchmark_classification,
    create_classification_import,
    create_point_variant,
)
from passo.sdk.previews import estimate_progress, has_many_rows

HIGH_DEGREE = {"shape": "speckled", "degree": 6, "rate": 1.2, "iterations": 3000}
PRESETS = (
    Preset("hours", _("Hours studied")),
    Preset("softmax", _("Softmax for three classes"), {"shape": "three", "penalty": "ridge"}),
    Preset("separable", _("Separable: weights grow for ever"), {"shape": "apart"}),
    Preset("underfit", _("A line cannot draw a ring"), {"shape": "rings"}),
    Preset("squares", _("Squared features can"), {"shape": "rings", "degree": 2, "penalty": "ridge"}),
    Preset("overfit", _("Degree 6 chases the noise"), HIGH_DEGREE),
    Preset("lasso", _("Lasso keeps a few features"), HIGH_DEGREE | {"penalty": "lasso", "strength": 2}),
)
COMPARISON_PRESETS = (
    Preset("penalty-pair", _("With and without a penalty"), HIGH_DEGREE, {"penalty": "ridge"}),
)


def generate_steps(problem: LogisticProblem) -> Iterator[LogisticStep]:
    steps = logistic_regression(
        problem.create_objective(), problem.initial_weights, problem.eta, problem.params.iterations
    )
    return select_recorded_steps(steps)


def build_result(problem: LogisticProblem, steps: Sequence[LogisticStep]) -> RunResult:
    last = steps[-1]
    values = {
        "weights": last.W.T,
        "original_weights": problem.to_original_units(last.W).T if problem.params.degree == 1 else None,
        "loss": last.J,
        "accuracy": problem.compute_accuracy(last.W),
        "iterations": last.t,
    }
    return RunResult(get_termination_reason(last), values)


LESSON = Lesson(
    slug="logistic-regression",
    title=_("Logistic regression"),
    summary=_("Turn a weighted sum into a probability, and let each example's error pull on the weights."),
    keywords=_("sigmoid softmax log loss cross-entropy classification"),
    params_type=LogisticParams,
    presets=PRESETS,
    build_problem=LogisticProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=LogisticView,
    form_type=LogisticForm,
    iteration_label=_("round"),
    iteration_end_tags=("update",),
    metric=LOG_LOSS,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_point_variant,
    get_training_progress=lambda problem, step: estimate_progress(step.t, problem.params.iterations),
    is_slow=has_many_rows,
    create_benchmark_params=create_benchmark_classification,
    data_import=create_classification_import(
        [ColumnRequirement("x", _("Across"), "number"), ColumnRequirement("y", _("Up"), "optional-number")],
        initial=None,
        rate=None,
    ),
)
