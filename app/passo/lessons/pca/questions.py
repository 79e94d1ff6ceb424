"""Questions on the variance along an axis, the explained variance, and a point's coordinate."""

import numpy as np

from passo.algorithms.pca import AxisTurned, Projected, SecondComponentFound, compute_unit_vector
from passo.lessons.pca.components import ProjectionPlot
from passo.lessons.pca.presenter import PcaPresenter
from passo.sdk import (
    Highlight,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)

QUESTION_ANGLES = (30, 60, 135)  # not 0° or 90°, where the variance is an entry of S


class PcaQuestions(PcaPresenter):
    def create_quiz(self) -> Quiz:
        indices = [
            index
            for index, step in enumerate(self.steps)
            if isinstance(step, AxisTurned) and step.angle in QUESTION_ANGLES
        ]
        indices += find_step_indices(self.steps, SecondComponentFound, Projected)
        return collect_questions(self, indices)

    @asks(AxisTurned)
    def ask_variance(self, current: StepContext[AxisTurned]) -> Question:
        localizer, step, S = self.localizer, current.step, self.S
        u = compute_unit_vector(step.angle)
        return create_numeric_question(
            localizer.format_message(
                "With this S, what is the variance along the axis at {angle}°?", angle=Highlight(step.angle)
            ),
            "uᵀSu",
            step.variance,
            localizer.format_formula(
                "S₁₁ = {S11}{separator} S₂₂ = {S22}<br>S₁₂ = S₂₁ = {S12}<br>u = {u}",
                S11=S[0, 0],
                S12=S[0, 1],
                S22=S[1, 1],
                u=localizer.format_vector(u, 4),
                separator=localizer.separator,
            ),
            (float(u**2 @ S.diagonal()), localizer.format_message("The covariance counts too, twice.")),
            previous=current.find_previous(AxisTurned).variance,
            # The picture shows the axis at the angle in question, not at the preceding one.
            panel_states={"main": ProjectionPlot(self.context).render(current)},
        )

    @asks(SecondComponentFound)
    def ask_explained_variance(self, current: StepContext[SecondComponentFound]) -> Question:
        localizer = self.localizer
        return create_numeric_question(
            localizer.format_message(
                "S has these eigenvalues. What share of the variance, between 0 and 1, does the first component explain?"
            ),
            localizer.format_text("explained"),
            self.explained_fraction,
            localizer.format_formula(
                "λ₁ = {first}<br>λ₂ = {second}", first=self.first.variance, second=self.second.variance
            ),
            (
                1 - self.explained_fraction,
                localizer.format_message("That is the share of the second component."),
            ),
        )

    @asks(Projected)
    def ask_coordinate(self, current: StepContext[Projected]) -> Question:
        localizer = self.localizer
        point, u = self.first.x[0], compute_unit_vector(self.first.angle)
        return create_numeric_question(
            localizer.format_message("What is this centred point's coordinate on the first component?"),
            "z",
            float(point @ u),
            localizer.format_formula(
                "x = {x}<br>u₁ = {u}", x=localizer.format_vector(point), u=localizer.format_vector(u, 4)
            ),
            (
                float(np.linalg.norm(point)),
                localizer.format_message(
                    "That is its distance from the origin. Take its dot product with u₁."
                ),
            ),
        )
