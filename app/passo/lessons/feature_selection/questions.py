"""Questions on an attribute's merit, a subset's accuracy, and what the search does with them."""

import math
from collections.abc import Mapping

import numpy as np

from passo.algorithms.decision_tree.impurity import score_attributes
from passo.algorithms.feature_selection import SCORE_DECIMALS, AttributeScored, Finished, Kept, Tried
from passo.lessons.feature_selection.presenter import SelectionPresenter
from passo.sdk import (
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

MAX_OPTIONS = 5  # attributes in one question
MIN_MERIT = 1e-9  # a smaller one is rounding error


def _select_top_scores(scores: Mapping[int, float]) -> dict[int, float]:
    """The `MAX_OPTIONS` highest `scores`, which are keyed by attribute, in column order."""
    ranking = sorted(scores, key=lambda j: -round(scores[j], SCORE_DECIMALS))
    return {j: scores[j] for j in sorted(ranking[:MAX_OPTIONS])}


class SelectionQuestions(SelectionPresenter):
    def create_quiz(self) -> Quiz:
        """Asks about every decision of a stepwise search, but only a few of the trials and merits."""
        trial_indices = find_step_indices(self.steps, Tried)
        if self.problem.is_stepwise:
            first_third_and_last = {*trial_indices[:3:2], *trial_indices[-1:]}
            decision_indices = find_step_indices(self.steps, Kept, Finished)
            return collect_questions(self, sorted(first_third_and_last.union(decision_indices)))
        merit_indices = [
            index
            for index, step in enumerate(self.steps)
            if isinstance(step, AttributeScored) and self._is_computable(step)
        ]
        return collect_questions(self, [*merit_indices[:1], *merit_indices[1:4][-2:], *trial_indices[:3]])

    def _is_computable(self, step: AttributeScored) -> bool:
        """Whether the merit is positive and follows from one formula.

        With categories or more than two classes, a correlation is the maximum of several.
        """
        is_single_correlation = len(self.class_names) == 2 and not self.problem.attributes[step.j].categories
        return step.merit > MIN_MERIT and (self.params.merit != "correlation" or is_single_correlation)

    @asks(AttributeScored)
    def ask_merit(self, current: StepContext[AttributeScored]) -> Question:
        if self.params.merit == "correlation":
            return self._ask_correlation(current.step)
        if self.params.merit == "gain-ratio":
            return self._ask_gain_ratio(current.step)
        return self._ask_gain(current.step)

    def _ask_gain(self, step: AttributeScored) -> Question:
        localizer = self.localizer
        conditional_entropy = max(self.problem.class_entropy - step.merit, 0)
        class_counts = format_list(np.bincount(self.problem.y).tolist(), localizer, 8)
        return create_numeric_question(
            localizer.format_message(
                "What is the information gain of {name}, in bits?", name=self.highlight_attribute(step.j)
            ),
            localizer.format_text("gain"),
            step.merit,
            localizer.join_lines(
                localizer.format_message("class counts: {counts}", counts=class_counts),
                localizer.format_formula("H(y | x) = {entropy}", entropy=conditional_entropy),
            ),
            (
                conditional_entropy,
                localizer.format_message("That is the entropy that remains. Subtract it from H(y)."),
            ),
        )

    def _ask_gain_ratio(self, step: AttributeScored) -> Question:
        localizer, problem = self.localizer, self.problem
        scores = score_attributes(problem.examples, np.arange(len(problem.y)), 1, problem.class_entropy)
        gain = float(scores.gain[step.j])
        return create_numeric_question(
            localizer.format_message(
                "What is the gain ratio of {name}?", name=self.highlight_attribute(step.j)
            ),
            localizer.format_text("ratio"),
            step.merit,
            localizer.join_lines(
                localizer.format_message("gain = {gain}", gain=gain),
                localizer.format_message("entropy of the split = {entropy}", entropy=gain / step.merit),
            ),
        )

    def _ask_correlation(self, step: AttributeScored) -> Question:
        localizer, x, y = self.localizer, self.problem.attributes[step.j].codes, self.problem.y
        return create_numeric_question(
            localizer.format_message(
                "How strong is the correlation of {name} with the class?",
                name=self.highlight_attribute(step.j),
            ),
            "|r|",
            step.merit,
            localizer.format_formula(
                "cov(x{separator} y) = {covariance}<br>σ<sub>x</sub> = {x}{separator} σ<sub>y</sub> = {y}",
                covariance=np.mean((x - x.mean()) * (y - y.mean())),
                x=x.std(),
                y=y.std(),
                separator=localizer.separator,
            ),
        )

    @asks(Tried)
    def ask_trial(self, current: StepContext[Tried]) -> Question:
        if self.problem.is_stepwise or len(current.step.subset) > MAX_OPTIONS:
            return self._ask_accuracy(current.step)
        return self._ask_rank(current.step)

    def _ask_accuracy(self, step: Tried) -> Question:
        localizer, example_count = self.localizer, len(self.problem.evaluation_examples.y)
        error_count = round((1 - step.accuracy) * example_count)
        return create_numeric_question(
            localizer.format_message(
                "The model is tested with these attributes. What is its accuracy, between 0 and 1?"
            ),
            localizer.format_text("accuracy"),
            step.accuracy,
            localizer.join_lines(
                self.format_subset(step.subset),
                localizer.format_message(
                    "wrong: {error_count} of {n}", error_count=error_count, n=example_count
                ),
            ),
            (1 - step.accuracy, localizer.format_message("That is the error, not the accuracy.")),
        )

    def _ask_rank(self, step: Tried) -> Question:
        localizer = self.localizer
        merits = _select_top_scores(
            {score.j: score.merit for score in find_steps(self.steps, AttributeScored)}
        )
        correctness = {
            self.full_column_names[j]: math.isclose(merit, merits[step.j], abs_tol=10**-SCORE_DECIMALS)
            for j, merit in merits.items()
        }
        given_values = [
            localizer.format_formula("{name}: {merit}", name=self.column_names[j], merit=merit)
            for j, merit in merits.items()
        ]
        return create_choice_question(
            localizer.format_message(
                "By these merits, which attribute comes in place {n} of the ranking?", n=len(step.subset)
            ),
            correctness,
            localizer.format_message("The ranking goes by merit alone, from the highest."),
            format_list(given_values, localizer, 2),
        )

    @asks(Kept, Finished)
    def ask_decision(self, current: StepContext[Kept | Finished]) -> Question:
        localizer, step, incumbent = self.localizer, current.step, self.find_incumbent(current.index)
        if self.params.method == "forward":
            sign, trial_size = "+", len(incumbent.subset) + 1
            prompt = localizer.format_message(
                "From these accuracies, which attribute is added? The search stops unless the accuracy rises."
            )
        else:
            sign, trial_size = "−", len(incumbent.subset) - 1
            prompt = localizer.format_message(
                "From these accuracies, which attribute is removed? The search stops if the accuracy would fall."
            )
        trials = self.find_trials(trial_size, before=current.index)
        accuracies = _select_top_scores({trial.j: trial.accuracy for trial in trials})
        correctness = {}
        given_values = [
            localizer.format_message("now: {accuracy}", accuracy=localizer.format_percent(incumbent.accuracy))
        ]
        for j, accuracy in accuracies.items():
            correctness[self.full_column_names[j]] = isinstance(step, Kept) and accuracy == step.accuracy
            given_values.append(
                localizer.format_formula(
                    "{sign}{name}: {accuracy}",
                    sign=sign,
                    name=self.column_names[j],
                    accuracy=localizer.format_percent(accuracy),
                )
            )
        correctness[localizer.format_text("It stops")] = isinstance(step, Finished)
        feedback = localizer.format_message(
            "Take this round's best trial, and compare it with the subset in hand. A tie goes to the smaller subset."
        )
        return create_choice_question(prompt, correctness, feedback, format_list(given_values, localizer, 2))
