"""Questions on a responsibility, and on a component's new weight or mean."""

import math

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.gaussian_mixture import Expected, Maximized, MixtureStep
from passo.lessons.gaussian_mixture.presenter import (
    MixturePresenter,
    find_most_ambiguous_row,
    find_most_moved_component,
    highlight_component,
)
from passo.sdk import (
    CommonMistake,
    Highlight,
    NumericAnswer,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.formatting import format_subscript
from passo.sdk.panels import PanelState, get_class_role

MAX_DECISIONS = 6
MAX_EXPONENT = 700  # `math.exp` overflows slightly above it


class MixtureQuestions(MixturePresenter):
    def create_quiz(self) -> Quiz:
        return collect_questions(self, find_step_indices(self.steps, Expected, Maximized)[:MAX_DECISIONS])

    @asks(Expected)
    def ask_responsibility(self, current: StepContext[Expected]) -> Question:
        localizer, step = self.localizer, current.step
        row = find_most_ambiguous_row(step)
        k = int(argmax_with_tolerance(step.gamma[row]))
        logs, is_relative = self.compute_printable_logs(step, row)
        terms = [
            localizer.format_formula(
                '<span class="term">{name} {relation} {value}</span>',
                name=Highlight(f"π{format_subscript(j + 1)}N{format_subscript(j + 1)}", get_class_role(j)),
                relation="∝" if is_relative else "=",
                value=localizer.format_exponential(log),
            )
            for j, log in enumerate(logs)
        ]
        return create_numeric_question(
            localizer.format_message(
                "These are π N for point {row}, one for each component. What share of it does component {k} get?",
                row=Highlight(self.params.get_row_number(row)),
                k=highlight_component(k),
            ),
            "γ",
            float(step.gamma[row, k]),
            localizer.concatenate(terms),
            (
                math.exp(min(logs[k], MAX_EXPONENT)),
                localizer.format_message("Divide by the sum over all the components."),
            ),
            panel_states={"beside": PanelState()},  # the previous responsibilities could pass for the answer
        )

    @asks(Maximized)
    def ask_update(self, current: StepContext[Maximized]) -> Question:
        """Odd iterations ask for a weight, and even ones for a mean."""
        create_question = self._create_weight_question if current.step.t % 2 else self._create_mean_question
        return create_question(
            current.step, current.find_previous(MixtureStep), find_most_moved_component(current)
        )

    def _create_weight_question(self, step: Maximized, previous: MixtureStep, k: int) -> Question:
        localizer = self.localizer
        return create_numeric_question(
            localizer.format_message(
                "Component {k}'s shares of the n points add up to this. What is its new weight?",
                k=highlight_component(k),
            ),
            f"π{format_subscript(k + 1)}",
            float(step.pi[k]),
            localizer.format_formula("Σ γ = {N}<br>n = {n}", N=step.gamma[:, k].sum(), n=len(self.x)),
            (
                float((step.gamma.argmax(axis=1) == k).mean()),
                localizer.format_message("That counts whole points, as K-means would. Add up the shares."),
            ),
            previous=float(previous.pi[k]),
        )

    def _create_mean_question(self, step: Maximized, previous: MixtureStep, k: int) -> Question:
        localizer, row_count = self.localizer, len(self.x)
        weighted_sum = step.gamma[:, k] @ self.x
        return Question(
            localizer.format_message(
                "These sums use component {k}'s shares of the n points. What is its new mean?",
                k=highlight_component(k),
            ),
            numeric_answers=list(
                map(NumericAnswer, ("x₁", "x₂"), step.mu[k].tolist(), previous.mu[k].tolist())
            ),
            common_mistakes=[
                CommonMistake(
                    (weighted_sum / row_count).tolist(),
                    localizer.format_message("Divide by the sum of the shares, not by n."),
                )
            ],
            given_values=localizer.format_formula(
                "Σ γ x = {weighted_sum}<br>Σ γ = {N}<br>n = {n}",
                weighted_sum=localizer.format_vector(weighted_sum),
                N=step.gamma[:, k].sum(),
                n=row_count,
            ),
        )
