"""Learning curves."""

from collections.abc import Iterator, Sequence

from passo.algorithms.learning_curves import CurveStep, Diagnosed, Validated, learning_curve
from passo.lessons.learning_curves.problem import LearningCurveForm, LearningCurveParams, LearningCurveProblem
from passo.lessons.learning_curves.view import VALIDATION_ERROR, LearningCurveView
from passo.sdk import Lesson, Preset, RunResult, _, create_seed_variant, find_last_step, find_steps
from passo.sdk.points import create_benchmark_points, create_point_import


def generate_steps(problem: LearningCurveProblem) -> Iterator[CurveStep]:
    return learning_curve(
        problem.sample.x,
        problem.training_rows,
        problem.validation_rows,
        problem.params.degree,
        problem.sizes,
        problem.noise_variance,
    )


def build_result(problem: LearningCurveProblem, steps: Sequence[CurveStep]) -> RunResult:
    validations = find_steps(steps, Validated)
    values = {
        "sizes": problem.sizes,
        "training_errors": [step.training_error for step in validations],
        "validation_errors": [step.validation_error for step in validations],
        "noise": problem.noise_variance,
        "diagnosis": find_last_step(steps, Diagnosed).diagnosis,
    }
    return RunResult("finished", values)


LESSON = Lesson(
    slug="learning-curves",
    title=_("Learning curves"),
    summary=_(
        "Watch two errors as the data grow, and tell whether you need more examples or a richer model."
    ),
    keywords=_("overfitting underfitting bias variance"),
    params_type=LearningCurveParams,
    presets=(
        Preset("bias", _("High bias: data will not help")),
        Preset("variance", _("High variance: a wide gap"), {"degree": 10, "most": 15}),
        Preset("cured", _("More data close the gap"), {"degree": 10}),
        Preset("good", _("A good fit reaches the noise"), {"degree": 4}),
    ),
    comparison_presets=(Preset("degree-pair", _("A line and degree 4"), {}, {"degree": 4}),),
    create_variant=create_seed_variant,
    create_benchmark_params=lambda fraction: create_benchmark_points(fraction) | {"degree": 8},
    metric=VALIDATION_ERROR,
    build_problem=LearningCurveProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    form_type=LearningCurveForm,
    view_type=LearningCurveView,
    iteration_label=_("round"),
    iteration_end_tags=["validate"],
    data_import=create_point_import(predicts_y=True),
)
