"""Regularisation: ridge, lasso and elastic net."""

from collections.abc import Iterator, Sequence

from passo.algorithms.regularisation import RegularisationStep, regularisation_path, weight_decay
from passo.lessons.regularisation.problem import (
    RegularisationForm,
    RegularisationParams,
    RegularisationProblem,
)
from passo.lessons.regularisation.view import VALIDATION_ERROR, RegularisationView
from passo.sdk import Lesson, ParamUpdates, Preset, RunResult, _, get_termination_reason
from passo.sdk.points import create_benchmark_points, create_point_import, create_point_variant

PRESETS = (
    Preset("ridge", _("Ridge: a shrinking circle")),
    Preset("lasso", _("Lasso: corners give zeros"), {"method": "lasso"}),
    Preset("elastic", _("Elastic net: in between"), {"method": "elastic"}),
    Preset("overfit", _("Ridge tames degree 12"), {"shape": "wave", "degree": 12}),
    Preset("selection", _("Lasso selects features"), {"shape": "wave", "degree": 8, "method": "lasso"}),
    Preset("shrink", _("The (1 − αλ/m) shrink"), {"method": "decay"}),
    Preset("too-strong", _("Too much λ for the rate"), {"method": "decay", "strength": 40}),
    Preset("slow", _("A small rate runs out of time"), {"method": "decay", "rate": 0.05, "iterations": 15}),
)
COMPARISON_PRESETS = (Preset("penalty-pair", _("Ridge and lasso"), {}, {"method": "lasso"}),)


def generate_steps(problem: RegularisationProblem) -> Iterator[RegularisationStep]:
    params = problem.params
    X, y = problem.training_data
    if problem.uses_descent:
        return weight_decay(X, y, params.strength, params.rate, params.iterations)
    return regularisation_path(
        X, y, problem.rho, problem.lambdas, lambda theta: problem.compute_errors(theta).validation
    )


def build_result(problem: RegularisationProblem, steps: Sequence[RegularisationStep]) -> RunResult:
    last = steps[-1]
    errors = problem.compute_errors(last.theta)
    values = {
        "lambda": last.lam,
        "intercept": problem.intercept,
        "coefficients": last.theta,
        "training_error": errors.training,
        "validation_error": errors.validation,
    }
    return RunResult(get_termination_reason(last), values)


def create_benchmark_params(fraction: float) -> ParamUpdates:
    return create_benchmark_points(fraction) | {"degree": 8, "method": "lasso"}


LESSON = Lesson(
    slug="regularisation",
    title=_("Regularisation"),
    summary=_("Charge for large coefficients: ridge shrinks them all, and lasso switches some off."),
    keywords=_("regularization L1 L2 overfitting normal equation weight decay"),
    params_type=RegularisationParams,
    presets=PRESETS,
    build_problem=RegularisationProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=RegularisationView,
    form_type=RegularisationForm,
    iteration_label=_("round"),
    iteration_end_tags=("solve", "move"),
    metric=VALIDATION_ERROR,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_point_variant,
    data_import=create_point_import(predicts_y=True),
    create_benchmark_params=create_benchmark_params,
)
