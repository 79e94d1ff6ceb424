"""The layout, questions and comparison of the search for a counterfactual."""

import math
from collections.abc import Sequence

import numpy as np

from passo.algorithms.arrays import subsample_evenly
from passo.algorithms.local_explanations.counterfactual import (
    CounterfactualFound,
    RadiusStep,
    Refined,
    RingTested,
    bisect_radii,
    find_counterfactual,
)
from passo.lessons.local_explanations.counterfactual.components import CounterfactualTable, RingPlot
from passo.lessons.local_explanations.counterfactual.narration import CounterfactualNarrator
from passo.lessons.local_explanations.counterfactual.presenter import CounterfactualPresenter
from passo.lessons.local_explanations.plane import PlaneView
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import (
    MIN_DECISIONS,
    CodeListing,
    ComparisonSpec,
    Highlight,
    Layout,
    Metric,
    Question,
    Quiz,
    Step,
    StepContext,
    _,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)


def get_radius(problem: LocalProblem, current: StepContext[Step]) -> float:
    """The search radius in standard deviations, or NaN before the first ring."""
    return current.step.radius if isinstance(current.step, RadiusStep) else math.nan


def _get_state_key(current: StepContext[Step]) -> tuple[str, float | None]:
    step = current.step
    return step.tag, step.radius if isinstance(step, RadiusStep) else None


RADIUS = Metric(_("Radius"), get_radius)


class CounterfactualView(CounterfactualPresenter, PlaneView):
    def create_layout(self) -> Layout:
        return Layout(main=RingPlot(self.context), side=CounterfactualTable(self.context))

    def get_code_listing(self) -> CodeListing:
        return CodeListing([find_counterfactual, bisect_radii])

    def create_narrators(self) -> Sequence[object]:
        return [CounterfactualNarrator(self.context)]

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, last = self.localizer, self.steps[-1]
        distance = localizer.format_number(last.radius, 2) if isinstance(last, CounterfactualFound) else "—"
        return ComparisonSpec(RADIUS, _get_state_key, {localizer.format_text("distance"): distance})

    def create_quiz(self) -> Quiz:
        final_indices = find_step_indices(self.steps, Refined, CounterfactualFound)
        ring_indices = np.array(find_step_indices(self.steps, RingTested), dtype=np.intp)
        ring_indices = subsample_evenly(ring_indices, MIN_DECISIONS - len(final_indices))
        return collect_questions(self, [*ring_indices.tolist(), *final_indices])

    @asks(RingTested)
    def ask_ring_maximum(self, current: StepContext[RingTested]) -> Question:
        localizer, radius, axis = self.localizer, current.step.radius, self.free_axis
        x, deviation = self.problem.example_point[axis], self.problem.deviations[axis]
        previous_step = self.steps[current.index - 1]
        previous_radius = previous_step.radius if isinstance(previous_step, RingTested) else 0
        return create_numeric_question(
            localizer.format_message(
                "The next ring lies d standard deviations from x. What is the largest {name} on it?",
                name=Highlight(self.axis_names[axis]),
            ),
            self.axis_names[axis],
            x + radius * deviation,
            localizer.format_formula(
                "x = {x}<br>d = {d}<br>σ = {deviation}", x=x, d=radius, deviation=deviation
            ),
            (x + radius, localizer.format_message("Multiply d by the standard deviation first.")),
            previous=x + previous_radius * deviation,
        )

    @asks(Refined)
    def ask_midpoint(self, current: StepContext[Refined]) -> Question:
        inner, outer = current.step.inner_radius, current.step.outer_radius
        return create_numeric_question(
            self.localizer.format_message(
                "The boundary lies between these two distances. Which distance does bisection try first?"
            ),
            "d",
            (inner + outer) / 2,
            self.localizer.format_formula("{inner} &lt; d ≤ {outer}", inner=inner, outer=outer),
            previous=outer,
        )

    @asks(CounterfactualFound)
    def ask_distance(self, current: StepContext[CounterfactualFound]) -> Question:
        localizer, changes = self.localizer, np.array(self.counterfactual.changes, dtype=float)
        return create_numeric_question(
            localizer.format_message("How far away is the counterfactual, in deviations?"),
            "d",
            self.counterfactual.distance,
            localizer.format_formula(
                "Δ = {changes}<br>σ = {deviations}",
                changes=localizer.format_vector(changes),
                deviations=localizer.format_vector(self.problem.deviations),
            ),
            (
                float(np.hypot(*changes)),
                localizer.format_message("Divide each change by its attribute's deviation first."),
            ),
        )
