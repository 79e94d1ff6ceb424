"""The Gaussian-mixture lesson's view."""

from collections.abc import Sequence

from passo.algorithms.gaussian_mixture import (
    MixtureStep,
    compute_log_joint,
    compute_log_likelihood,
    expectation_maximization,
)
from passo.lessons.gaussian_mixture.components import LikelihoodPlot, MixturePlot, ResponsibilityTable
from passo.lessons.gaussian_mixture.narration import MixtureNarrator
from passo.lessons.gaussian_mixture.problem import MixtureProblem
from passo.lessons.gaussian_mixture.questions import MixtureQuestions
from passo.sdk import CodeListing, ComparisonSpec, Gesture, Layout, Metric, ParamUpdates, Quiz, Target, Tool
from passo.sdk.formatting import format_subscript
from passo.sdk.points import PointView

LOG_LIKELIHOOD = Metric("L", lambda problem, current: current.step.L, lambda current: current.step.t)


class MixtureView(PointView[MixtureProblem, MixtureStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=MixturePlot(self.context),
            beside=ResponsibilityTable(self.context),
            side=LikelihoodPlot(self.context),
            main_width_fraction=0.68,
        )

    def get_code_listing(self) -> CodeListing:
        variant = "free" if self.params.covariance == "full" else "fixed"
        return CodeListing([expectation_maximization, compute_log_joint, compute_log_likelihood], [variant])

    def create_narrators(self) -> Sequence[object]:
        return [MixtureNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        means = self.problem.initial_means.tolist()
        targets = [Target((x, y), f"μ{format_subscript(k)}") for k, (x, y) in enumerate(means, 1)]
        label = self.localizer.format_message("Move a first mean")
        return [Tool("mean", label, "drag", self._move_mean, targets), *super().create_tools()]

    def create_quiz(self) -> Quiz:
        return MixtureQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        last = self.steps[-1]
        summary = {
            "L": self.localizer.format_number(last.L, 1),
            self.localizer.format_text("iterations"): str(last.t),
        }
        return ComparisonSpec(LOG_LIKELIHOOD, summary=summary)

    def _move_mean(self, gesture: Gesture) -> ParamUpdates:
        means = self.problem.initial_means.tolist()
        means[gesture.target] = gesture.position
        return {"means": means}
