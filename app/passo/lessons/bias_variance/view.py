"""The bias-variance lesson's view."""

from collections.abc import Sequence
from math import nan

from passo.algorithms.bias_variance import FitsStep, Summed, decompose_error
from passo.algorithms.polynomials import compute_mean_square
from passo.lessons.bias_variance.components import ErrorBars, FitsPlot, ProbePlot
from passo.lessons.bias_variance.narration import BiasVarianceNarrator
from passo.lessons.bias_variance.problem import BiasVarianceProblem
from passo.lessons.bias_variance.questions import BiasVarianceQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Gesture,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    StepContext,
    Tool,
    View,
    _,
    find_last_step,
)


def compute_expected_error(problem: BiasVarianceProblem, current: StepContext[FitsStep]) -> float:
    """The expected squared error on a new example, estimated from the fits so far."""
    fits = current.step.fits
    return compute_mean_square(fits - problem.true_curve) + problem.noise_variance if len(fits) else nan


def move_probe(gesture: Gesture) -> ParamUpdates:
    return {"probe": min(max(gesture.position[0], -1), 1)}


EXPECTED_ERROR = Metric(_("Error"), compute_expected_error)


class BiasVarianceView(View[BiasVarianceProblem, FitsStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=FitsPlot(self.context),
            beside=ProbePlot(self.context),
            side=ErrorBars(self.context),
            main_width_fraction=0.66,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([decompose_error], ["sweep"] if self.params.sweep else [])

    def create_narrators(self) -> Sequence[object]:
        return [BiasVarianceNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        return [Tool("probe", self.localizer.format_message("Move the probe"), "place", move_probe)]

    def create_quiz(self) -> Quiz:
        return BiasVarianceQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, decomposition = self.localizer, find_last_step(self.steps, Summed)
        summary = {
            localizer.format_text("bias²"): localizer.format_number(decomposition.bias2),
            localizer.format_text("variance"): localizer.format_number(decomposition.variance),
        }
        return ComparisonSpec(EXPECTED_ERROR, lambda current: current.step.fits.tobytes(), summary)
