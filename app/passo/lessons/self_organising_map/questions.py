"""Questions on the neighbourhood function and the winner's update."""

import math

from passo.algorithms.self_organising_map import Adapted, Cooperated, MapStep
from passo.lessons.self_organising_map.narration import choose_lattice_distance, compute_log_neighborhood
from passo.lessons.self_organising_map.problem import MapProblem
from passo.sdk import (
    MIN_DECISIONS,
    CommonMistake,
    NumericAnswer,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.points import PointPresenter


class MapQuestions(PointPresenter[MapProblem, MapStep]):
    def create_quiz(self) -> Quiz:
        return collect_questions(self, find_step_indices(self.steps, Cooperated, Adapted)[:MIN_DECISIONS])

    @asks(Cooperated)
    def ask_neighborhood(self, current: StepContext[Cooperated]) -> Question:
        localizer, sigma = self.localizer, current.step.sigma
        distance = choose_lattice_distance(self.problem.lattice, current.step)
        return create_numeric_question(
            localizer.format_message(
                "What is h for a neuron at this distance from the winner, on the lattice?"
            ),
            "h",
            math.exp(compute_log_neighborhood(distance, sigma)),
            localizer.format_formula(
                "h = exp(−d² / 2σ²)<br>d = {d}{separator} σ = {sigma}",
                d=distance,
                sigma=sigma,
                separator=localizer.separator,
            ),
            (math.exp(-(distance**2) / sigma**2), localizer.format_message("The divisor is 2σ², not σ².")),
        )

    @asks(Adapted)
    def ask_winner_update(self, current: StepContext[Adapted]) -> Question:
        localizer, step = self.localizer, current.step
        old, new = current.find_previous(Cooperated).w[step.i], step.w[step.i]
        x = self.x[step.example]
        return Question(
            localizer.format_message("Where do the winner's weights go?"),
            numeric_answers=list(map(NumericAnswer, ("w₁", "w₂"), new.tolist(), old.tolist())),
            common_mistakes=[
                CommonMistake(
                    (old + step.eta * x).tolist(),
                    localizer.format_message("The step is η times x − w, not η times x."),
                )
            ],
            given_values=localizer.format_formula(
                "x = {x}; η = {eta:4}<br>w = {w}",
                x=localizer.format_vector(x),
                w=localizer.format_vector(old),
                eta=step.eta,
            ),
        )
