"""Combining different models: voting, stacking and a mixture of experts."""

from collections.abc import Iterator, Sequence

from passo.algorithms.stacking import Evaluated, Vote, ensemble, select_recorded_steps
from passo.lessons.stacking.problem import StackingForm, StackingParams, StackingProblem
from passo.lessons.stacking.view import ACCURACY, StackingView
from passo.sdk import Lesson, Preset, RunResult, Step, _, create_seed_variant, find_last_step, is_last_of_tag
from passo.sdk.points import create_benchmark_classification, create_classification_import
from passo.sdk.previews import INITIAL_PROGRESS, has_many_rows

OVERFITTING_KNN = {"shape": "overlap", "k": 1, "depth": 2, "seed": 2}
PRESETS = (
    Preset("stack", _("A meta-model weighs three models")),
    Preset("vote", _("A plain vote"), {"method": "vote"}),
    Preset(
        "outvoted",
        _("Two weak models outvote a good one"),
        {"shape": "xor", "method": "vote", "depth": 1, "k": 3},
    ),
    Preset("gate", _("A gate picks an expert for each place"), {"method": "gate", "depth": 4, "k": 50}),
    Preset("leak", _("Without folds, memorising wins"), OVERFITTING_KNN | {"honest": False}),
)
COMPARISON_PRESETS = (
    Preset(
        "method-pair",
        _("Vote and meta-model"),
        {"shape": "xor", "method": "vote", "depth": 1, "k": 3},
        {"method": "stack"},
    ),
    Preset("leak-pair", _("With and without folds"), OVERFITTING_KNN, {"honest": False}),
)


def generate_steps(problem: StackingProblem) -> Iterator[Step]:
    params = problem.params
    return select_recorded_steps(ensemble(problem.hold_out, problem.learners, params.method, params.honest))


def build_result(problem: StackingProblem, steps: Sequence[Step]) -> RunResult:
    evaluation = find_last_step(steps, Evaluated)
    *model_accuracies, accuracy = evaluation.accuracies
    weights = None if isinstance(evaluation.combiner, Vote) else evaluation.combiner.V
    return RunResult("finished", {"accuracies": model_accuracies, "accuracy": accuracy, "weights": weights})


LESSON = Lesson(
    slug="stacking",
    title=_("Voting and stacking"),
    summary=_(
        "Combine three different models by vote, by a meta-model, or by a gate that knows whom to ask."
    ),
    keywords=_("voting mixture of experts MoE meta-model"),
    params_type=StackingParams,
    presets=PRESETS,
    build_problem=StackingProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=StackingView,
    form_type=StackingForm,
    iteration_label=_("stage"),
    is_iteration_end=is_last_of_tag,
    metric=ACCURACY,
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_seed_variant,
    get_training_progress=lambda problem, step: INITIAL_PROGRESS,
    is_slow=has_many_rows,
    create_benchmark_params=create_benchmark_classification,
    data_import=create_classification_import(query=None, k=5),
    thumbnail_position=0.9,
)
