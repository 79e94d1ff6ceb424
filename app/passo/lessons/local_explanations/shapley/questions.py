"""Questions on a marginal contribution, a Shapley value, and their sum."""

import numpy as np

from passo.algorithms.local_explanations.shapley import (
    ContributionComputed,
    ShapleyValueComputed,
    ShapleyValuesSummed,
    add_member,
)
from passo.lessons.local_explanations.shapley.presenter import ShapleyPresenter
from passo.sdk import (
    MIN_DECISIONS,
    Highlight,
    Markup,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)

MAX_CONTRIBUTION_QUESTIONS = 2


class ShapleyQuestions(ShapleyPresenter):
    def create_quiz(self) -> Quiz:
        indices = find_step_indices(self.steps, ContributionComputed)[:MAX_CONTRIBUTION_QUESTIONS]
        indices += find_step_indices(self.steps, ShapleyValueComputed)[: MIN_DECISIONS - len(indices)]
        indices += find_step_indices(self.steps, ShapleyValuesSummed)
        return collect_questions(self, sorted(indices))

    @asks(ContributionComputed)
    def ask_contribution(self, current: StepContext[ContributionComputed]) -> Question:
        localizer, step = self.localizer, current.step
        extended_coalition = add_member(step.S, step.j)
        lines = [
            localizer.format_formula("v({S}) = {v}", S=self.format_coalition(S), v=self.v[S])
            for S in (step.S, extended_coalition)
        ]
        return create_numeric_question(
            localizer.format_message(
                "How much does {name} add to the coalition {S}?",
                name=Highlight(self.column_names[step.j]),
                S=self.format_coalition(step.S),
            ),
            "Δv",
            step.contribution,
            localizer.join_lines(*lines),
            (
                float(self.v[extended_coalition]),
                localizer.format_message("Take away what the coalition was worth without it."),
            ),
        )

    @asks(ShapleyValueComputed)
    def ask_shapley_value(self, current: StepContext[ShapleyValueComputed]) -> Question:
        localizer, step = self.localizer, current.step
        name, groups = Highlight(self.column_names[step.j]), self.group_contributions(step.j)
        if self.is_detailed:
            prompt = localizer.format_message(
                "These are the unweighted contributions of {name} to coalitions S. With the weights |S|! (n − |S| − 1)! / n!, what is its Shapley value?",
                name=name,
            )
            given_values = self._format_contribution_groups(groups)
        else:
            prompt = localizer.format_message(
                "These are the mean contributions of {name} to the coalitions of each size. What is its Shapley value?",
                name=name,
            )
            given_values = localizer.format_terms(self.compute_mean_contributions(step.j), "; ", self.n, "3")
        unweighted_mean = float(np.concatenate(groups).mean())
        feedback = localizer.format_message("Coalitions of different sizes have different weights.")
        return create_numeric_question(prompt, "φ", step.phi, given_values, (unweighted_mean, feedback))

    @asks(ShapleyValuesSummed)
    def ask_total(self, current: StepContext[ShapleyValuesSummed]) -> Question:
        localizer, prediction = self.localizer, self.problem.prediction
        return create_numeric_question(
            localizer.format_message("What must the Shapley values add up to?"),
            "Σ φ",
            current.step.total,
            localizer.format_formula("v(∅) = {mean}<br>f(x) = {p}", mean=self.v[0], p=prediction),
            (prediction, localizer.format_message("They start from the mean prediction, not from 0.")),
        )

    def _format_contribution_groups(self, groups: list[list[float]]) -> Markup:
        localizer = self.localizer
        items = [localizer.format_formula("n&nbsp;=&nbsp;{n}", n=self.n)]
        items += (
            localizer.format_formula(
                "|S|&nbsp;=&nbsp;{size}:&nbsp;{contributions}",
                size=size,
                contributions=localizer.format_components(contributions, 3),
            )
            for size, contributions in enumerate(groups)
        )
        return localizer.concatenate(items, "; ")
