"""Cross-validation, and the search for hyperparameters."""

from collections.abc import Iterator, Sequence
from random import Random

from passo.algorithms.cross_validation import (
    EstimateStep,
    FinalModelScored,
    ValidationStep,
    cross_validate,
    tune_hyperparameters,
)
from passo.lessons.cross_validation.model import NeighborLearner
from passo.lessons.cross_validation.problem import (
    CrossValidationForm,
    CrossValidationParams,
    CrossValidationProblem,
)
from passo.lessons.cross_validation.samples import generate_sorted_sample
from passo.lessons.cross_validation.view import VALIDATION_ERROR, select_view_type
from passo.sdk import (
    Lesson,
    ParamUpdates,
    Preset,
    RunResult,
    _,
    choose_random,
    create_rng,
    create_seed_variant,
    find_last_step,
    generate_seed,
)
from passo.sdk.points import create_benchmark_classification, create_classification_import
from passo.sdk.previews import INITIAL_PROGRESS, has_many_rows

MAX_REDRAWN_FOLDS = 10  # with more folds, a variant keeps the size of the sorted sample


def generate_steps(problem: CrossValidationProblem) -> Iterator[ValidationStep]:
    y, fit = problem.sample.y, NeighborLearner(problem.sample).fit_model
    if problem.is_search:
        return tune_hyperparameters(problem.folds, problem.final_split, y, fit, problem.candidates)
    return cross_validate(problem.folds, y, fit, (problem.params.k, 0))


def build_result(problem: CrossValidationProblem, steps: Sequence[ValidationStep]) -> RunResult:
    step = find_last_step(steps, EstimateStep)
    k, power = step.hyperparameters
    values = {"errors": step.errors, "mean": step.mean_error, "k": k, "power": power}
    if isinstance(step, FinalModelScored):
        values["test_error"] = step.test_error
    return RunResult("finished", values)


def create_variant(problem: CrossValidationProblem, rng: Random) -> ParamUpdates:
    """For the drifting and the sorted samples, another seed alone would leave every fold's error the same."""
    params = problem.params
    is_built_in = not params.points and not params.labels
    if is_built_in and params.shape == "drifting" and params.scheme == "time":
        return {"seed": generate_seed(rng), "folds": choose_random(range(4, 12), rng)}
    if is_built_in and params.shape == "sorted" and params.folds <= MAX_REDRAWN_FOLDS:
        class_sizes = choose_random(range(16, 29), rng), choose_random(range(3, 5), rng)
        sample = generate_sorted_sample(create_rng(generate_seed(rng), "data"), class_sizes, std=0.9)
        return {"points": sample.x.tolist(), "labels": sample.y.tolist()}
    return create_seed_variant(problem, rng)


SORTED_VALUES = {"shape": "sorted", "shuffle": False}

LESSON = Lesson(
    slug="cross-validation",
    title=_("Cross-validation"),
    summary=_("Let every example take a turn at being unseen, and use the average error to tune a model."),
    keywords=_("k-fold hold-out stratified hyperparameters tuning"),
    params_type=CrossValidationParams,
    presets=(
        Preset("five-folds", _("Five folds, by hand")),
        Preset("hold-out", _("One split is one roll of the dice"), {"scheme": "hold-out"}),
        Preset("sorted", _("One fold hoards a class"), SORTED_VALUES),
        Preset("stratified", _("Stratifying shares it out"), SORTED_VALUES | {"scheme": "stratified"}),
        Preset("peeking", _("Shuffling peeks at the future"), {"shape": "drifting", "k": 1}),
        Preset("time", _("A time-series split does not"), {"shape": "drifting", "k": 1, "scheme": "time"}),
        Preset("grid", _("Grid search"), {"shape": "noisy", "search": "grid"}),
        Preset("random", _("Random search"), {"shape": "noisy", "search": "random"}),
    ),
    comparison_presets=(
        Preset(
            "time-pair", _("Shuffled and in time order"), {"shape": "drifting", "k": 1}, {"scheme": "time"}
        ),
        Preset(
            "search-pair",
            _("Grid and random search"),
            {"shape": "noisy", "search": "grid"},
            {"search": "random"},
        ),
    ),
    build_problem=CrossValidationProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=select_view_type,
    form_type=CrossValidationForm,
    iteration_label=_("round"),
    iteration_end_tags=("score", "try"),
    metric=VALIDATION_ERROR,
    create_variant=create_variant,
    data_import=create_classification_import(),
    get_training_progress=lambda problem, step: INITIAL_PROGRESS,
    is_slow=has_many_rows,
    create_benchmark_params=create_benchmark_classification,
    thumbnail_position=0.4,
)
