"""The layout, questions and comparison of LIME."""

import math
from collections.abc import Sequence

import numpy as np

from passo.algorithms.local_explanations.lime import (
    Explained,
    FitStep,
    Fitted,
    PredictionStep,
    Sampled,
    Weighted,
    WeightStep,
    lime,
)
from passo.lessons.local_explanations.lime.components import SamplePlot, SlopeBars
from passo.lessons.local_explanations.lime.narration import LimeNarrator
from passo.lessons.local_explanations.lime.presenter import MIN_REPORTED_VARIANCE, LimePresenter
from passo.lessons.local_explanations.plane import PlaneView
from passo.lessons.local_explanations.presenter import ExampleTable
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Highlight,
    Layout,
    Metric,
    Question,
    Quiz,
    Step,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)


def get_r_squared(problem: LocalProblem, current: StepContext[Step]) -> float:
    return current.step.r_squared if isinstance(current.step, FitStep) else math.nan


def _get_state_key(current: StepContext[Step]) -> list[bytes]:
    """The predictions and the weights, once they are known."""
    key = []
    if isinstance(current.step, PredictionStep):
        key.append(current.step.p.tobytes())
    if isinstance(current.step, WeightStep):
        key.append(current.step.pi.tobytes())
    return key


R_SQUARED = Metric("R²", get_r_squared)


class LimeView(LimePresenter, PlaneView):
    def create_layout(self) -> Layout:
        return Layout(
            main=SamplePlot(self.context),
            beside=SlopeBars(self.context),
            side=ExampleTable(self.context),
            main_width_fraction=0.63,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([lime])

    def create_narrators(self) -> Sequence[object]:
        return [LimeNarrator(self.context)]

    def create_comparison_spec(self) -> ComparisonSpec:
        values = [*zip(self.axis_names, self.slopes, strict=True), ("R²", self.explanation.r_squared)]
        summary = {name: self.localizer.format_number(value, 2) for name, value in values}
        return ComparisonSpec(R_SQUARED, _get_state_key, summary)

    def create_quiz(self) -> Quiz:
        step_types: list[type[Step]] = [Sampled, Weighted, Explained]
        _residual, total = self.variances
        if total > MIN_REPORTED_VARIANCE:
            step_types.append(Fitted)
        return collect_questions(self, find_step_indices(self.steps, *step_types))

    @asks(Sampled)
    def ask_sample_value(self, current: StepContext[Sampled]) -> Question:
        localizer, problem, name = self.localizer, self.problem, self.axis_names[0]
        x, u = problem.example_point[0], self.tracked_offset[0]
        return create_numeric_question(
            localizer.format_message(
                "A case lies u standard deviations from x. What is its {name}?", name=Highlight(name)
            ),
            name,
            problem.to_points(self.tracked_offset)[0],
            localizer.format_formula(
                "x = {x}<br>u = {u}<br>σ = {deviation}", x=x, u=u, deviation=problem.deviations[0]
            ),
            (x + u, localizer.format_message("Multiply u by the standard deviation first.")),
            previous=x,
        )

    @asks(Weighted)
    def ask_weight(self, current: StepContext[Weighted]) -> Question:
        localizer, width = self.localizer, self.params.width
        distance = float(np.hypot(*self.tracked_offset))
        return create_numeric_question(
            localizer.format_message("What weight does a case at this distance get?"),
            "π",
            self.tracked_weight,
            localizer.format_formula("π = exp(−d² / {width}²)<br>d = {d}", d=distance, width=width),
            (math.exp(-distance / width), localizer.format_message("Both are squared.")),
        )

    @asks(Fitted)
    def ask_r_squared(self, current: StepContext[Fitted]) -> Question:
        localizer = self.localizer
        residual, total = self.variances
        return create_numeric_question(
            localizer.format_message(
                "A line g is fitted to the model's answers p. From these weighted means, what is its R²?"
            ),
            "R²",
            float(current.step.r_squared),
            localizer.format_formula(
                "E (p − g)² = {residual}<br>E (p − E p)² = {total}", residual=residual, total=total
            ),
            (residual / total, localizer.format_message("That is the share that the line misses.")),
        )

    @asks(Explained)
    def ask_linear_prediction(self, current: StepContext[Explained]) -> Question:
        localizer, b, w, u = self.localizer, self.intercept, self.slopes, self.tracked_offset
        return create_numeric_question(
            localizer.format_message(
                "The line has the intercept b and the slopes w. What does it predict for the move u?"
            ),
            "g",
            float(b + u @ w),
            localizer.format_formula(
                "b = {b}<br>w = {w}<br>u = {u}",
                b=b,
                w=localizer.format_vector(w),
                u=localizer.format_vector(u),
            ),
            (float(u @ w), localizer.format_message("That leaves out the intercept.")),
        )
