"""The layout, questions and comparison of permutation importance."""

import math
from collections.abc import Sequence

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.feature_effects import (
    BaselineMeasured,
    ImportanceComputed,
    Shuffled,
    permutation_importance,
)
from passo.lessons.feature_effects.importance.components import (
    ImportanceBars,
    ImportancePresenter,
    ShuffleTable,
)
from passo.lessons.feature_effects.importance.narration import ImportanceNarrator
from passo.lessons.feature_effects.problem import EffectsProblem
from passo.sdk import (
    MIN_DECISIONS,
    CodeListing,
    ComparisonSpec,
    Highlight,
    Layout,
    Metric,
    Question,
    Quiz,
    Step,
    StepContext,
    Tool,
    _,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.tables import TableView

MAX_IMPORTANCE_QUESTIONS = 5


def get_importance(problem: EffectsProblem, current: StepContext[Step]) -> float:
    """The importance that the current step computes, or NaN for any other step."""
    return current.step.importance if isinstance(current.step, ImportanceComputed) else math.nan


def _get_state_key(current: StepContext[Step]) -> str:
    """The step's error or importance, as text so that NaN equals NaN."""
    step = current.step
    if isinstance(step, BaselineMeasured | Shuffled):
        return str(step.error)
    return str(step.importance if isinstance(step, ImportanceComputed) else math.nan)


IMPORTANCE = Metric(_("Importance"), get_importance)


class ImportanceView(ImportancePresenter, TableView[EffectsProblem, Step]):
    def create_layout(self) -> Layout:
        return Layout(main=ShuffleTable(self.context), beside=ImportanceBars(self.context))

    def get_code_listing(self) -> CodeListing:
        return CodeListing([permutation_importance])

    def create_narrators(self) -> Sequence[object]:
        return [ImportanceNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        return [self.create_cell_tool()]

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer = self.localizer
        best_index = int(argmax_with_tolerance(self.importances))
        summary = {
            localizer.format_text("error"): localizer.format_percent(self.baseline.error),
            localizer.format_text("leans on"): self.column_names[best_index],
        }
        return ComparisonSpec(IMPORTANCE, _get_state_key, summary, "beside")

    def create_quiz(self) -> Quiz:
        """Shuffles are asked about only if there are too few attributes for a worksheet."""
        indices = find_step_indices(self.steps, ImportanceComputed)[:MAX_IMPORTANCE_QUESTIONS]
        indices += find_step_indices(self.steps, Shuffled)[: max(0, MIN_DECISIONS - len(indices))]
        return collect_questions(self, sorted(indices))

    @asks(Shuffled)
    def ask_error(self, current: StepContext[Shuffled]) -> Question:
        localizer, step, row_count = self.localizer, current.step, len(self.x)
        return create_numeric_question(
            localizer.format_message(
                "What is the error after shuffle {k} of {name}, in percent?",
                k=step.repeat,
                name=Highlight(self.column_names[step.j]),
            ),
            "e",
            100 * step.error,
            localizer.format_message(
                "{correct} of {n} right", correct=row_count - round(step.error * row_count), n=row_count
            ),
            (100 * (1 - step.error), localizer.format_message("That is the accuracy.")),
            is_percentage=True,
        )

    @asks(ImportanceComputed)
    def ask_importance(self, current: StepContext[ImportanceComputed]) -> Question:
        localizer, step = self.localizer, current.step
        errors = [localizer.format_percent(error) for error in step.errors]
        return create_numeric_question(
            localizer.format_message(
                "The error is e₀ with no shuffle, and e after each shuffle. What is the importance of {name}, in percentage points?",
                name=Highlight(self.column_names[step.j]),
            ),
            "e − e₀",
            100 * step.importance,
            localizer.format_formula(
                "e₀ = {baseline}<br>e: {errors}",
                baseline=localizer.format_percent(self.baseline.error),
                errors=localizer.format_terms(errors, localizer.separator + " ", len(errors)),
            ),
            (
                100 * (step.importance + self.baseline.error),
                localizer.format_message("Take away the error that the model had anyway."),
            ),
            is_percentage=True,
        )
