"""Questions on the parameters after an update."""

from passo.algorithms.gradient_descent import GradientComputed, Updated
from passo.lessons.gradient_descent.presenter import PARAMETER_NAMES, DescentPresenter
from passo.sdk import (
    MIN_DECISIONS,
    CommonMistake,
    Floats,
    Markup,
    NumericAnswer,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    find_step_indices,
)

MIN_RELATIVE_COST_CHANGE = 2e-3  # of an update that is worth asking about


class DescentQuestions(DescentPresenter):
    def create_quiz(self) -> Quiz:
        update_indices = find_step_indices(self.steps, Updated)
        indices = [index for index in update_indices if self._has_changed_cost(index)]
        if len(indices) < MIN_DECISIONS:
            indices = sorted({*indices, *update_indices[:MIN_DECISIONS]})
        return collect_questions(self, indices)

    @asks(Updated)
    def ask_update(self, current: StepContext[Updated]) -> Question:
        step, old_beta = current.step, current.find_previous(GradientComputed).beta
        return Question(
            self.localizer.format_message("Here is the gradient. Where does the step take β?"),
            numeric_answers=list(map(NumericAnswer, PARAMETER_NAMES, step.beta.tolist(), old_beta.tolist())),
            common_mistakes=self._list_common_mistakes(step, old_beta),
            given_values=self._format_given_values(step, old_beta),
        )

    def _has_changed_cost(self, index: int) -> bool:
        old_cost, new_cost = self.steps[index - 1].J, self.steps[index].J
        return abs(new_cost - old_cost) > MIN_RELATIVE_COST_CHANGE * old_cost

    def _list_common_mistakes(self, step: Updated, old_beta: Floats) -> list[CommonMistake]:
        localizer = self.localizer
        gradient_step = -self.params.rate * step.g
        mistakes = [
            CommonMistake(
                (step.beta - 2 * gradient_step).tolist(),
                localizer.format_message("That goes uphill. The step is against the gradient."),
            ),
            CommonMistake(
                (step.beta - gradient_step - step.g).tolist(),
                localizer.format_message("That leaves out the rate η."),
            ),
        ]
        if self.params.momentum or self.objective.l1.any():
            feedback = localizer.format_message("That is the gradient step alone.")
            mistakes.append(CommonMistake((old_beta + gradient_step).tolist(), feedback))
        return mistakes

    def _format_given_values(self, step: Updated, old_beta: Floats) -> Markup:
        localizer, momentum, l1 = self.localizer, self.params.momentum, float(self.objective.l1[1])
        lines = [
            localizer.format_formula(
                "β = {beta}{separator} η = {eta:4}",
                beta=localizer.format_vector(old_beta),
                eta=self.params.rate,
                separator=localizer.separator,
            ),
            localizer.format_formula("g = {g}", g=localizer.format_vector(step.g)),
        ]
        if momentum and l1:  # a formula has at most three lines
            lines = [localizer.concatenate(lines, f"{localizer.separator} ")]
        if momentum:
            delta = localizer.format_vector(self.compute_previous_change(step))
            lines.append(
                localizer.format_message(
                    "momentum α = {alpha}; last move {delta}", alpha=momentum, delta=delta
                )
            )
        if l1:
            lines.append(
                localizer.format_message("L1 then moves β₁ towards 0 by up to η·{weight}", weight=l1)
            )
        return localizer.join_lines(*lines)
