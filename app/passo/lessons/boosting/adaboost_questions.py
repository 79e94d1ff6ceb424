"""Questions on a tree's error ε and weight α, the ensemble's output, and an example's next weight."""

import math

from passo.algorithms.boosting import (
    AlphaComputed,
    ExamplesReweighted,
    LearnerAdded,
    LearnerFitted,
    LearnerRejected,
    LearnerStep,
    PerfectLearnerFound,
)
from passo.lessons.boosting.adaboost_narration import AdaBoostPresenter, compute_normalizer
from passo.lessons.boosting.presenter import BoostingContext
from passo.sdk import (
    Component,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.formatting import format_list

MAX_LISTED_WEIGHTS = 10
MAX_ERROR_QUESTION_ROUND = 3


class AdaBoostQuestions(AdaBoostPresenter):
    def __init__(self, context: BoostingContext, weight_plot: Component) -> None:
        super().__init__(context)
        self._weight_plot = weight_plot

    def create_quiz(self) -> Quiz:
        steps = self.steps
        error_indices = [
            index
            for index, step in enumerate(steps)
            if isinstance(step, LearnerFitted) and self._has_error_question(step)
        ]
        early_stop_indices = find_step_indices(steps, LearnerRejected, PerfectLearnerFound)
        if not early_stop_indices:
            # After the first round the weights differ, so the error is more than a count.
            error_indices = error_indices[1:2]
        indices = [
            *error_indices,
            *find_step_indices(steps, AlphaComputed)[:2],
            *find_step_indices(steps, ExamplesReweighted)[:2],
            *find_step_indices(steps, LearnerAdded)[1:3],
            *early_stop_indices,
        ]
        return collect_questions(self, sorted(indices))

    def _has_error_question(self, step: LearnerFitted) -> bool:
        if step.t > MAX_ERROR_QUESTION_ROUND:
            return False
        return step.t == 1 or len(self.list_error_weights(step)) <= MAX_LISTED_WEIGHTS

    @asks(LearnerFitted)
    def ask_weighted_error(self, current: StepContext[LearnerFitted]) -> Question:
        localizer, step = self.localizer, current.step
        weights = self.list_error_weights(step)
        given_values = localizer.format_message(
            "wrong: {error_count} of {n}", error_count=len(weights), n=len(step.w)
        )
        if step.t == 1:
            given_values = localizer.join_lines(
                given_values, localizer.format_message("all weights are equal")
            )
        elif weights:
            given_values = localizer.format_message(
                "weights of its mistakes: {weights}", weights=format_list(weights, localizer, 5)
            )
        return create_numeric_question(
            localizer.format_message("Round {t}: what is this tree's weighted error ε?", t=step.t),
            "ε",
            step.epsilon,
            given_values,
            (
                len(weights) / len(step.w),
                localizer.format_message("That counts every mistake alike. Add up their weights."),
            ),
            # The picture shows the tree in question and its errors, not the preceding tree.
            panel_states={"main": self._weight_plot.render(current)},
        )

    @asks(LearnerRejected, PerfectLearnerFound)
    def ask_early_stop(self, current: StepContext[LearnerStep]) -> Question:
        localizer, step = self.localizer, current.step
        return create_choice_question(
            localizer.format_message("What does AdaBoost do with a tree that has this error?"),
            {
                localizer.format_text("Adds it, and goes on"): False,
                localizer.format_text("Drops it, and stops"): isinstance(step, LearnerRejected),
                localizer.format_text("Uses it alone, and stops"): isinstance(step, PerfectLearnerFound),
            },
            localizer.format_message("Work out its say: α = ½ ln((1 − ε) / ε)."),
            localizer.format_formula("ε = {epsilon}", epsilon=step.epsilon),
        )

    @asks(AlphaComputed)
    def ask_alpha(self, current: StepContext[AlphaComputed]) -> Question:
        localizer, step = self.localizer, current.step
        return create_numeric_question(
            localizer.format_message("What say α does this tree get?"),
            "α",
            step.alpha,
            localizer.format_formula("α = ½ ln((1 − ε) / ε)<br>ε = {epsilon:4}", epsilon=step.epsilon),
            (2 * step.alpha, localizer.format_message("That leaves out the factor ½.")),
            (step.alpha / math.log(10), localizer.format_message("The logarithm is the natural one.")),
        )

    @asks(LearnerAdded)
    def ask_output(self, current: StepContext[LearnerAdded]) -> Question:
        localizer, row, additions = self.localizer, self.median_row, self.list_additions(current)
        votes = [int(step.h[row]) for step in additions]
        return create_numeric_question(
            localizer.format_message(
                "The trees have the says α, and give example {i} the votes h. What is the ensemble's output F for it?",
                i=self.params.get_row_number(row),
            ),
            "F",
            float(current.step.F[row]),
            localizer.format_formula(
                "α: {alphas}<br>h: {votes}",
                alphas=format_list([step.alpha for step in additions], localizer),
                votes=format_list(votes, localizer, spec="0+"),
            ),
            (sum(votes), localizer.format_message("Multiply each vote by its say before adding.")),
            previous=float(current.find_previous(AlphaComputed).F[row]),
        )

    @asks(ExamplesReweighted)
    def ask_new_weight(self, current: StepContext[ExamplesReweighted]) -> Question:
        localizer, step, previous = self.localizer, current.step, current.find_previous(LearnerAdded)
        row = self.find_heaviest_error(previous)
        old_weight = float(previous.w[row])
        return create_numeric_question(
            localizer.format_message(
                "The tree got an example of this weight wrong. What does it weigh next, after normalising?"
            ),
            "w",
            float(step.w[row]),
            localizer.format_formula(
                "w = {w:4}{separator} α = {alpha}<br>{total}",
                w=old_weight,
                separator=localizer.separator,
                alpha=step.alpha,
                total=localizer.format_message(
                    "sum of the new weights ≈ {total}", total=compute_normalizer(step.epsilon)
                ),
            ),
            (
                old_weight * math.exp(step.alpha),
                localizer.format_message("Now divide by the sum of all the new weights."),
            ),
            previous=old_weight,
        )
