"""Questions on an example's bias candidate, a multiplier's move, and the margin."""

import numpy as np

from passo.algorithms.svm.training import Converged, PairMoved, PairPicked
from passo.lessons.svm.presenter import SvmPresenter
from passo.sdk import (
    MIN_DECISIONS,
    Highlight,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)


class SvmQuestions(SvmPresenter):
    def create_quiz(self) -> Quiz:
        indices = find_step_indices(self.steps, PairMoved)[:MIN_DECISIONS]
        indices += [
            index for index in find_step_indices(self.steps, Converged) if self.has_margin(self.steps[index])
        ]
        if not self.problem.is_regression:
            pick_indices = find_step_indices(self.steps, PairPicked)
            # At the first pick f is 0, so it is a question only if the run has too few others.
            indices += pick_indices[1:2] if len(indices) + 1 >= MIN_DECISIONS else pick_indices
        return collect_questions(self, sorted(indices))

    @asks(PairPicked)
    def ask_bias_candidate(self, current: StepContext[PairPicked]) -> Question:
        localizer, step = self.localizer, current.step
        i, bias_candidate = step.pair[0], step.bias_candidates[0]
        y = int(self.get_machine(step).y[i])
        return create_numeric_question(
            localizer.format_message(
                "What b would put example {i} exactly on its margin, where f(x) = y?",
                i=Highlight(self.get_example_number(step, i)),
            ),
            "b",
            bias_candidate,
            localizer.format_formula("f(x) = {output} + b<br>y = {y:+}", output=y - bias_candidate, y=y),
            (bias_candidate - y, localizer.format_message("That b puts it on the boundary, where f(x) = 0.")),
        )

    @asks(PairMoved)
    def ask_multiplier(self, current: StepContext[PairMoved]) -> Question:
        localizer, step = self.localizer, current.step
        old_alpha, y = current.find_previous(PairPicked).alpha, self.get_machine(step).y
        i, j = step.pair
        lower, upper = step.bias_candidates
        name = self.format_multiplier_name(step, i)
        given_values = localizer.format_formula(
            "δ ≈ {gap:4} / {curvature:4}{separator} C = {C}<br>"
            "{name_i}: {alpha_i:4} {sign_i} δ; {name_j}: {alpha_j:4} {sign_j} δ",
            gap=lower - upper,
            curvature=step.curvature,
            separator=localizer.separator,
            C=self.params.c,
            name_i=name,
            alpha_i=old_alpha[i],
            sign_i="+" if y[i] > 0 else "−",
            name_j=self.format_multiplier_name(step, j),
            alpha_j=old_alpha[j],
            sign_j="−" if y[j] > 0 else "+",
        )
        unclipped_alpha = float(old_alpha[i] + y[i] * (lower - upper) / step.curvature)
        return create_numeric_question(
            localizer.format_message(
                "Both multipliers move by δ, unless one would leave [0, C]. What does {name} become?",
                name=Highlight(name),
            ),
            name,
            float(step.alpha[i]),
            given_values,
            (
                unclipped_alpha,
                localizer.format_message("One of the two reaches 0 or C first, and stops them both."),
            ),
            previous=float(old_alpha[i]),
        )

    @asks(Converged)
    def ask_margin(self, current: StepContext[Converged]) -> Question:
        localizer, w = self.localizer, current.step.w
        norm = float(np.linalg.norm(w))
        return create_numeric_question(
            localizer.format_message("With this w, how wide is the margin, from f(x) = −1 to f(x) = +1?"),
            localizer.format_text("margin"),
            2 / norm,
            localizer.format_formula("w ≈ {w}", w=localizer.format_vector(w, 4)),
            (1 / norm, localizer.format_message("That is one side of it. The whole width is 2 / ‖w‖.")),
        )
