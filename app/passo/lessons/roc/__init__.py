"""The confusion matrix and the ROC curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from passo.algorithms.roc import AreaComputed, EqualErrorFound, Reported, RocStep, YoudenFound, roc
from passo.lessons.roc.problem import RocForm, RocParams, RocProblem
from passo.lessons.roc.view import YOUDEN_INDEX, RocView
from passo.sdk import (
    ColumnRequirement,
    Lesson,
    ParamUpdates,
    Preset,
    RunResult,
    SelectedColumns,
    _,
    find_last_step,
)
from passo.sdk.points import (
    create_benchmark_classification,
    create_classification_import,
    create_point_variant,
)

SCORE_IMPORT = create_classification_import([ColumnRequirement("x", _("Score"), "number")], threshold=None)


def build_result(problem: RocProblem, steps: Sequence[RocStep]) -> RunResult:
    youden, report = find_last_step(steps, YoudenFound), find_last_step(steps, Reported)
    matrix = report.matrix
    values = {
        "auc": find_last_step(steps, AreaComputed).AUC,
        "youden": youden.J,
        "youden_threshold": youden.t,
        "eer": find_last_step(steps, EqualErrorFound).EER,
        "threshold": report.t,
        "recall": matrix.TPR,
        "tp": matrix.TP,
        "fp": matrix.FP,
        "fn": matrix.FN,
        "tn": matrix.TN,
        "accuracy": matrix.accuracy,
        "precision": matrix.precision,
        "f1": matrix.F1,
        "fpr": matrix.FPR,
    }
    return RunResult("finished", values)


def convert_columns(columns: SelectedColumns) -> ParamUpdates:
    """If the classes are names, such as "passed" and "failed", the one with the higher mean score is positive."""
    updates = SCORE_IMPORT.convert_columns(columns)
    scores, labels = np.ravel(updates["points"]), np.array(updates["labels"])
    is_numeric = columns["class"][0].is_numeric
    should_swap = not is_numeric and bool(scores[labels == 0].mean() > scores[labels == 1].mean())
    return {**updates, "swap": should_swap}


def create_benchmark_params(fraction: float) -> ParamUpdates:
    values = create_benchmark_classification(fraction)
    return values | {"points": [point[:1] for point in values["points"]]}


LESSON = Lesson(
    slug="roc",
    title=_("Thresholds and the ROC curve"),
    summary=_(
        "Slide a threshold over the scores, and watch the confusion matrix, precision, recall and the curve respond."
    ),
    keywords=_("AUC F1 precision recall accuracy Youden EER metrics confusion matrix"),
    params_type=RocParams,
    presets=(
        Preset("ten", _("Ten scores, by hand")),
        Preset("cats", _("Cat or not?"), {"shape": "cats"}),
        Preset("rare", _("Accuracy misleads on a rare class"), {"shape": "rare"}),
        Preset("guessing", _("Guessing follows the diagonal"), {"shape": "guessing"}),
        Preset("hours", _("Any number can be a score"), {"shape": "hours"}),
    ),
    comparison_presets=(
        Preset("skill-pair", _("Skill and guessing"), {"shape": "good"}, {"shape": "guessing"}),
    ),
    build_problem=RocProblem,
    generate_steps=lambda problem: roc(problem.scores, problem.y_true, problem.threshold),
    build_result=build_result,
    view_type=RocView,
    form_type=RocForm,
    iteration_label=_("round"),
    iteration_end_tags=("lower",),
    metric=YOUDEN_INDEX,
    create_variant=create_point_variant,
    data_import=replace(SCORE_IMPORT, convert_columns=convert_columns),
    create_benchmark_params=create_benchmark_params,
    thumbnail_position=0.36,
)
