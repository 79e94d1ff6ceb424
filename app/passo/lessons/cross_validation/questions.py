"""Questions on a fold's training set and error, the mean error, and the result of a search."""

from passo.algorithms.cross_validation import Averaged, Chosen, FinalModelScored, Scored, Trained, Tried
from passo.lessons.cross_validation.presenter import ERROR_TOLERANCE, ValidationPresenter
from passo.sdk import (
    Highlight,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
    find_step_indices,
    find_steps,
)
from passo.sdk.formatting import format_list

MAX_COUNTED_EXAMPLES = 12  # held-out examples that a student is asked to count in the picture
MAX_FOLD_QUESTIONS = 5
MAX_TRIAL_QUESTIONS = 4


class ValidationQuestions(ValidationPresenter):
    def create_fold_quiz(self) -> Quiz:
        indices = [] if self.params.scheme == "time" else find_step_indices(self.steps, Trained)[:1]
        indices += find_step_indices(self.steps, Scored)[-MAX_FOLD_QUESTIONS:]
        if len(self.problem.folds) > 1:
            indices += find_step_indices(self.steps, Averaged)
        return collect_questions(self, indices)

    def create_search_quiz(self) -> Quiz:
        """It skips a trial whose mean error equals an earlier one, which is already on screen."""
        first_index_by_error: dict[float, int] = {}
        for index, step in enumerate(self.steps):
            if isinstance(step, Tried):
                first_index_by_error.setdefault(round(step.mean_error, 9), index)
        indices = list(first_index_by_error.values())[:MAX_TRIAL_QUESTIONS]
        return collect_questions(self, indices + find_step_indices(self.steps, Chosen, FinalModelScored))

    @asks(Trained)
    def ask_training_count(self, current: StepContext[Trained]) -> Question:
        localizer, fold_index = self.localizer, current.step.fold_index
        training, held_out = self.problem.folds[fold_index]
        name, is_in_class = self.highlight_class(0), self.y == 0
        total_count = int(is_in_class.sum())
        return create_numeric_question(
            localizer.format_message(
                "In fold {i}, how many examples of class {name} does the model train on?",
                i=Highlight(fold_index + 1),
                name=name,
            ),
            localizer.format_text("training"),
            int(is_in_class[training].sum()),
            localizer.format_message(
                "{name}: {total} in all, {held_out} held out",
                name=name,
                total=total_count,
                held_out=int(is_in_class[held_out].sum()),
            ),
            (total_count, localizer.format_message("The model never sees the examples that are held out.")),
        )

    @asks(Scored)
    def ask_fold_error(self, current: StepContext[Scored]) -> Question:
        localizer, step = self.localizer, current.step
        _training, held_out = self.problem.folds[step.fold_index]
        fold_number, error, error_count = (
            Highlight(step.fold_index + 1),
            step.errors[-1],
            len(step.misclassified),
        )
        if len(held_out) <= MAX_COUNTED_EXAMPLES:
            prompt = localizer.format_message(
                "Fold {i} holds out the ringed examples. What share of them lie in the wrong region?",
                i=fold_number,
            )
            given_values = localizer.format_message("{n} held out", n=len(held_out))
        else:
            prompt = localizer.format_message(
                "What is the error of fold {i}, between 0 and 1?", i=fold_number
            )
            given_values = localizer.format_message(
                "held out: {n}; right: {correct}", n=len(held_out), correct=len(held_out) - error_count
            )
        return create_numeric_question(
            prompt,
            "E",
            error,
            given_values,
            (
                error_count,
                localizer.format_message("That is their number. Divide it by the size of the fold."),
            ),
            (1 - error, localizer.format_message("That is the accuracy, not the error.")),
        )

    @asks(Averaged, Tried)
    def ask_mean_error(self, current: StepContext[Averaged | Tried]) -> Question:
        localizer, step = self.localizer, current.step
        return create_numeric_question(
            localizer.format_message("These are the errors of the folds. What is the estimate?"),
            "E",
            step.mean_error,
            format_list(step.errors, localizer),
            (min(step.errors), localizer.format_message("The best fold was only lucky. Take the mean.")),
        )

    @asks(Chosen)
    def ask_best_hyperparameters(self, current: StepContext[Chosen]) -> Question:
        """The options are the chosen hyperparameters and the first two that are worse."""
        localizer, best = self.localizer, current.step
        errors = {trial.hyperparameters: trial.mean_error for trial in find_steps(self.steps, Tried)}
        worse = [
            candidate for candidate, error in errors.items() if error > best.mean_error + ERROR_TOLERANCE
        ]
        correctness, lines = {}, []
        for k, power in sorted([best.hyperparameters, *worse[:2]]):
            label = localizer.format_untranslated(
                "k = {k}{separator} q = {q}", k=k, q=power, separator=localizer.separator
            )
            correctness[label] = (k, power) == best.hyperparameters
            lines.append(localizer.format_formula("{label}: E = {mean}", label=label, mean=errors[k, power]))
        return create_choice_question(
            localizer.format_message("From these mean errors in validation, which setting is chosen?"),
            correctness,
            localizer.format_message("The search keeps the setting with the lowest mean error."),
            localizer.join_lines(*lines),
        )

    @asks(FinalModelScored)
    def ask_test_error(self, current: StepContext[FinalModelScored]) -> Question:
        localizer, step, test_count = self.localizer, current.step, len(self.problem.test_indices)
        return create_numeric_question(
            localizer.format_message(
                "The chosen model is tested once. Which error should be reported, between 0 and 1?"
            ),
            "E",
            step.test_error,
            localizer.join_lines(
                localizer.format_message("validation: E = {mean}", mean=step.mean_error),
                localizer.format_message(
                    "test: {correct} of {n} right", correct=test_count - len(step.misclassified), n=test_count
                ),
            ),
            (
                step.mean_error,
                localizer.format_message("The validation error chose the setting, so it is optimistic."),
            ),
        )
