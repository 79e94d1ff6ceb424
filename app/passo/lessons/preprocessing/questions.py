"""Questions on a column's statistics, its fences and its scaling, and on the test set."""

import numpy as np

from passo.algorithms.preprocessing import (
    FENCE_FACTOR,
    ColumnStep,
    Imputed,
    Inspected,
    OutliersTreated,
    Scaled,
    Scored,
    Split,
    drop_missing,
    split_rows,
)
from passo.lessons.preprocessing.presenter import PreprocessingPresenter
from passo.sdk import (
    MIN_DECISIONS,
    Floats,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
    has_step_type,
)
from passo.sdk.formatting import format_list

MAX_LISTED_VALUES = 14


class PreprocessingQuestions(PreprocessingPresenter):
    def create_quiz(self) -> Quiz:
        """Asks about the steps that change numeric columns, and as many others as a worksheet needs."""
        indices = self._find_computable_indices(OutliersTreated, Imputed, Scaled)
        fallback_indices = [
            *self._find_computable_indices(Inspected),
            *find_step_indices(self.steps, Scored),
            *find_step_indices(self.steps, Split),
        ]
        indices += fallback_indices[: max(0, MIN_DECISIONS - len(indices))]
        return collect_questions(self, sorted(indices))

    def _find_computable_indices(self, *step_types: type[ColumnStep]) -> list[int]:
        return [index for index in find_step_indices(self.steps, *step_types) if self._is_computable(index)]

    def _is_computable(self, index: int) -> bool:
        """Whether the step's column is numeric and not constant, and its question's values fit on screen."""
        current = self.context.get_step_context(index)
        if not has_step_type(current, ColumnStep) or self.is_categorical(current.step):
            return False
        values = self._get_fitted_values(current)
        if isinstance(current.step, Imputed) and len(values) > MAX_LISTED_VALUES:
            return False
        return bool(np.ptp(values))

    def _get_fitted_values(self, current: StepContext[ColumnStep]) -> Floats:
        """The values that the step computes its statistics from."""
        step = current.step
        if isinstance(step, Inspected):
            return step.known_values
        train_rows, _test_rows = split_rows(step.rows)
        return drop_missing(self.get_input_values(current)[step.rows if self.params.leak else train_rows])

    @asks(Inspected)
    def ask_standard_deviation(self, current: StepContext[Inspected]) -> Question:
        localizer, values = self.localizer, current.step.known_values
        variance = float(values.var())
        return create_numeric_question(
            localizer.format_message(
                "What is the standard deviation of {column}? Divide by n, not by n − 1.",
                column=self.highlight_column(current.step),
            ),
            "σ",
            variance**0.5,
            localizer.format_formula(
                "Σ (x − μ)² ≈ {total}<br>n = {n}", total=variance * len(values), n=len(values)
            ),
            (variance, localizer.format_message("That is the variance. Take its square root.")),
        )

    @asks(Split)
    def ask_training_size(self, current: StepContext[Split]) -> Question:
        localizer, rows = self.localizer, current.step.rows
        train_rows, _test_rows = split_rows(rows)
        return create_numeric_question(
            localizer.format_message(
                "Every fourth row is set aside for testing. How many rows are left for training?"
            ),
            localizer.format_text("training"),
            len(train_rows),
            localizer.format_formula("n = {n}", n=len(rows)),
        )

    @asks(OutliersTreated)
    def ask_upper_fence(self, current: StepContext[OutliersTreated]) -> Question:
        localizer, fences = self.localizer, current.step.fences
        return create_numeric_question(
            localizer.format_message(
                "By the {factor}·IQR rule, above what value is {column} an outlier?",
                factor=FENCE_FACTOR,
                column=self.highlight_column(current.step),
            ),
            localizer.format_text("fence"),
            fences.high,
            localizer.format_formula("Q₁ = {q1}<br>Q₃ = {q3}", q1=fences.q1, q3=fences.q3),
            (
                FENCE_FACTOR * fences.q3,
                localizer.format_message("Add one and a half times the range Q₃ − Q₁ to Q₃."),
            ),
        )

    @asks(Imputed)
    def ask_fill_value(self, current: StepContext[Imputed]) -> Question:
        localizer, step = self.localizer, current.step
        values, column = self._get_fitted_values(current), self.highlight_column(step)
        mistakes = []
        if self.params.fill == "mean":
            prompt = localizer.format_message(
                "The gaps in {column} get the mean of these values. What is it?", column=column
            )
        else:
            prompt = localizer.format_message(
                "The gaps in {column} get the median of these values. What is it?", column=column
            )
            feedback = localizer.format_message("That is the mean. Sort the values, and take the middle one.")
            mistakes.append((float(values.mean()), feedback))
        given_values = format_list(values.tolist(), localizer, 5)
        return create_numeric_question(
            prompt, localizer.format_text("filled with"), step.fill_value, given_values, *mistakes
        )

    @asks(Scaled)
    def ask_scaled_value(self, current: StepContext[Scaled]) -> Question:
        localizer, step = self.localizer, current.step
        row, column = step.rows[0], self.highlight_column(step)
        old_value = float(self.get_input_values(current)[row])
        if self.params.scaling == "z-score":
            prompt = localizer.format_message(
                "What is the z-score of the value {old} of {column}?", old=old_value, column=column
            )
            given_values = localizer.format_formula(
                "μ = {mean}<br>σ = {std}", mean=step.origin, std=step.unit
            )
        else:
            prompt = localizer.format_message(
                "What does min-max scaling make of the value {old} of {column}?", old=old_value, column=column
            )
            given_values = localizer.format_formula(
                "min = {low}<br>max = {high}", low=step.origin, high=step.origin + step.unit
            )
        return create_numeric_question(
            prompt,
            "z",
            float(step.table[step.j][row, 0]),
            given_values,
            (old_value / step.unit, localizer.format_message("Subtract first, and then divide.")),
            previous=old_value,
        )

    @asks(Scored)
    def ask_accuracy(self, current: StepContext[Scored]) -> Question:
        localizer, step = self.localizer, current.step
        return create_numeric_question(
            localizer.format_message("From these test results, what is the accuracy, between 0 and 1?"),
            localizer.format_text("accuracy"),
            step.accuracy,
            localizer.format_message(
                "right: {correct_count}; wrong: {error_count}",
                correct_count=step.correct_count,
                error_count=len(step.misclassified_rows),
            ),
            (1 - step.accuracy, localizer.format_message("That is the error, not the accuracy.")),
        )
