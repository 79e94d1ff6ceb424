"""The layout, questions and comparison of partial dependence."""

import math
from collections.abc import Sequence

import numpy as np

from passo.algorithms.arrays import subsample_evenly
from passo.algorithms.feature_effects import (
    Averaged,
    CurveStep,
    DependenceComputed,
    Probed,
    ValuesChosen,
    partial_dependence,
)
from passo.lessons.feature_effects.dependence.components import DependencePresenter, IcePlot, ProbeTable
from passo.lessons.feature_effects.dependence.narration import DependenceNarrator
from passo.lessons.feature_effects.problem import EffectsProblem
from passo.sdk import (
    MIN_DECISIONS,
    CodeListing,
    ComparisonSpec,
    Layout,
    Metric,
    Question,
    Quiz,
    Step,
    StepContext,
    Tool,
    _,
    asks,
    collect_questions,
    create_numeric_question,
    find_last_step,
    find_step_indices,
)
from passo.sdk.tables import TableView


def compute_mean_prediction(problem: EffectsProblem, current: StepContext[Step]) -> float:
    """The mean of the ICE curves so far, or of the first curve before there is one."""
    ice, step = find_last_step(current.steps, DependenceComputed).ice, current.step
    if isinstance(step, ValuesChosen):
        return float(ice[0].mean())
    if isinstance(step, CurveStep):
        return float(ice[: step.i + 1].mean())
    return float(ice.mean())


def _get_state_key(current: StepContext[Step]) -> str:
    """The step's prediction or mean prediction, as text so that NaN equals NaN."""
    step = current.step
    if isinstance(step, Probed):
        return str(step.prediction)
    return str(step.mean if isinstance(step, Averaged) else math.nan)


MEAN_PREDICTION = Metric(_("Mean prediction"), compute_mean_prediction)


class DependenceView(DependencePresenter, TableView[EffectsProblem, Step]):
    def create_layout(self) -> Layout:
        return Layout(main=IcePlot(self.context), beside=ProbeTable(self.context), main_width_fraction=0.55)

    def get_code_listing(self) -> CodeListing:
        return CodeListing([partial_dependence])

    def create_narrators(self) -> Sequence[object]:
        return [DependenceNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        return [self.create_cell_tool("beside")]

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer = self.localizer
        summary = {
            localizer.format_text("lowest"): localizer.format_number(self.mean_curve.min(), 2),
            localizer.format_text("highest"): localizer.format_number(self.mean_curve.max(), 2),
        }
        return ComparisonSpec(MEAN_PREDICTION, _get_state_key, summary)

    def create_quiz(self) -> Quiz:
        indices = np.array(find_step_indices(self.steps, Averaged))
        return collect_questions(self, subsample_evenly(indices, MIN_DECISIONS).tolist())

    @asks(Averaged)
    def ask_dependence(self, current: StepContext[Averaged]) -> Question:
        localizer, step = self.localizer, current.step
        return create_numeric_question(
            localizer.format_message(
                "With {name} = {value} in all n rows, the predictions p have this sum. What is the partial dependence there?",
                name=self.attribute_name,
                value=self.format_value(step.k),
            ),
            "PD",
            step.mean,
            localizer.format_formula(
                "Σ p = {total}<br>n = {n}", total=self.ice[:, step.k].sum(), n=len(self.x)
            ),
        )
