"""The views of one cross-validation, and of a search for hyperparameters."""

import math
from collections.abc import Sequence
from dataclasses import replace

from passo.algorithms.cross_validation import (
    ErrorStep,
    EstimateStep,
    Scored,
    ValidationStep,
    cross_validate,
    reserve_test_set,
    split_folds,
    tune_hyperparameters,
)
from passo.lessons.cross_validation.folds import ErrorTable, FoldChart
from passo.lessons.cross_validation.model_plot import FoldModelPlot, TrialModelPlot
from passo.lessons.cross_validation.narration import FoldNarrator, SearchNarrator
from passo.lessons.cross_validation.problem import CrossValidationProblem
from passo.lessons.cross_validation.questions import ValidationQuestions
from passo.lessons.cross_validation.tuning import SearchSpacePlot, TrialTable
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, StepContext, _, find_last_step
from passo.sdk.points import PointView

MAIN_WIDTH_FRACTION = 0.52


def get_error(problem: CrossValidationProblem, current: StepContext[ValidationStep]) -> float:
    """The error of the fold just scored, or the mean error. It is NaN at other steps."""
    step = current.step
    if isinstance(step, Scored):
        return step.errors[-1]
    return step.mean_error if isinstance(step, EstimateStep) else math.nan


VALIDATION_ERROR = Metric(_("Error"), get_error)


class ValidationView(PointView[CrossValidationProblem, ValidationStep]):
    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, result = self.localizer, find_last_step(self.steps, EstimateStep)
        k, _power = result.hyperparameters
        summary = {
            localizer.format_text("mean error"): localizer.format_number(result.mean_error),
            "k": str(k),
        }
        return ComparisonSpec(VALIDATION_ERROR, self._get_state_key, summary)

    def _get_state_key(self, current: StepContext[ValidationStep]) -> object:
        step = current.step
        _training, held_out = self.problem.folds[0]
        return step.hyperparameters, held_out.tobytes(), step.errors if isinstance(step, ErrorStep) else ()


class FoldView(ValidationView):
    def create_layout(self) -> Layout:
        return Layout(
            main=FoldModelPlot(self.context),
            beside=FoldChart(self.context),
            side=ErrorTable(self.context),
            main_width_fraction=MAIN_WIDTH_FRACTION,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([split_folds, cross_validate], variants=[self.params.scheme])

    def create_narrators(self) -> Sequence[object]:
        return [FoldNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return ValidationQuestions(self.context).create_fold_quiz()


class SearchView(ValidationView):
    def create_layout(self) -> Layout:
        return Layout(
            main=TrialModelPlot(self.context),
            beside=SearchSpacePlot(self.context),
            side=TrialTable(self.context),
            main_width_fraction=MAIN_WIDTH_FRACTION,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([reserve_test_set, tune_hyperparameters], variants=[self.params.search])

    def create_narrators(self) -> Sequence[object]:
        return [SearchNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return ValidationQuestions(self.context).create_search_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        return replace(super().create_comparison_spec(), slot="beside")


def select_view_type(problem: CrossValidationProblem) -> type[ValidationView]:
    return SearchView if problem.is_search else FoldView
