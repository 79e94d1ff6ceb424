"""AdaBoost and gradient boosting."""

from collections.abc import Iterator, Sequence

from passo.algorithms.boosting import AdaBoostStep, BoostingStep, LearnerAdded, adaboost, gradient_boost
from passo.lessons.boosting.adaboost_view import AdaBoostView
from passo.lessons.boosting.gradient_view import GradientBoostingView
from passo.lessons.boosting.problem import BoostingForm, BoostingParams, BoostingProblem
from passo.lessons.boosting.view import TRAINING_ERROR
from passo.sdk import Lesson, Preset, RunResult, _, find_steps
from passo.sdk.points import (
    create_benchmark_classification,
    create_classification_import,
    create_point_variant,
)
from passo.sdk.previews import estimate_progress, has_many_rows

PRESETS = (
    Preset("ten", _("AdaBoost: three stumps, by hand")),
    Preset("rings", _("Stumps build a disc"), {"shape": "rings", "rounds": 20}),
    Preset("mislabelled", _("Wrong labels hog the weight"), {"shape": "mislabelled", "rounds": 30}),
    Preset("xor", _("No stump helps with XOR"), {"shape": "corners"}),
    Preset("strong", _("A perfect tree needs no help"), {"shape": "corners", "depth": 2}),
    Preset("residuals", _("Gradient boosting fits residuals"), {"shape": "wave", "rounds": 12}),
    Preset(
        "overfit",
        _("Too many rounds fit the noise"),
        {"shape": "wave", "rounds": 10, "depth": 2, "rate": 1},
    ),
)
COMPARISON_PRESETS = (
    Preset(
        "rate-pair",
        _("A large and a small rate"),
        {"shape": "wave", "rounds": 20, "rate": 1},
        {"rate": 0.2},
    ),
)


def generate_steps(problem: BoostingProblem) -> Iterator[BoostingStep]:
    params = problem.params
    if problem.is_classification:
        return adaboost(problem.inputs, problem.targets, params.rounds, params.depth)
    return gradient_boost(problem.inputs, problem.targets, params.rounds, params.depth, params.rate)


def build_result(problem: BoostingProblem, steps: Sequence[BoostingStep]) -> RunResult:
    last_step = steps[-1]
    values = {"outputs": last_step.F, "error": problem.compute_error(last_step.F), "rounds": last_step.t}
    if isinstance(last_step, AdaBoostStep):
        additions = find_steps(steps, LearnerAdded)
        values |= {
            "rounds": len(additions),  # a round that stops early adds no tree
            "epsilons": [step.epsilon for step in additions],
            "alphas": [step.alpha for step in additions],
            "weights": last_step.w,
        }
    return RunResult("finished", values)


LESSON = Lesson(
    slug="boosting",
    title=_("Boosting"),
    summary=_("Add one weak learner after another, each aimed at what the others still get wrong."),
    keywords=_("AdaBoost gradient boosting stumps residuals XGBoost"),
    params_type=BoostingParams,
    presets=PRESETS,
    build_problem=BoostingProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=lambda problem: AdaBoostView if problem.is_classification else GradientBoostingView,
    form_type=BoostingForm,
    iteration_label=_("round"),
    is_iteration_end=lambda steps, index: steps[index].t != steps[index + 1].t,
    metric=TRAINING_ERROR,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_point_variant,
    data_import=create_classification_import(is_class_optional=True, rounds=20),
    get_training_progress=lambda problem, step: estimate_progress(step.t, problem.params.rounds),
    is_slow=has_many_rows,
    create_benchmark_params=lambda fraction: create_benchmark_classification(fraction) | {"rounds": 50},
    thumbnail_position=0.7,
)
