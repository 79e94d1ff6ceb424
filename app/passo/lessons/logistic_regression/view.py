"""The logistic regression lesson's view."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.logistic_regression import LogisticStep, LogLoss, logistic_regression
from passo.lessons.logistic_regression.components import (
    ErrorTable,
    LossPlot,
    ProbabilityCurvePlot,
    RegionPlot,
    WeightTable,
)
from passo.lessons.logistic_regression.narration import LogisticNarrator
from passo.lessons.logistic_regression.presenter import LogisticPresenter
from passo.lessons.logistic_regression.problem import LogisticProblem
from passo.lessons.logistic_regression.questions import LogisticQuestions
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, _
from passo.sdk.points import PointView

LOG_LOSS = Metric(
    _("Log loss"), lambda problem, current: current.step.J, get_iteration=lambda current: current.step.t
)


class LogisticView(LogisticPresenter, PointView[LogisticProblem, LogisticStep]):
    def create_layout(self) -> Layout:
        context = self.context
        return Layout(
            main=ProbabilityCurvePlot(context) if self.x.shape[1] == 1 else RegionPlot(context),
            beside=ErrorTable(context) if self.params.degree == 1 else WeightTable(context),
            side=LossPlot(context),
        )

    def get_code_listing(self) -> CodeListing:
        variants = ["sigmoid" if self.is_binary else "softmax", "penalised" if self.problem.lam else "plain"]
        return CodeListing([logistic_regression, LogLoss], variants)

    def create_narrators(self) -> Sequence[object]:
        return [LogisticNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return LogisticQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, last = self.localizer, self.steps[-1]
        summary = {
            "J": localizer.format_number(last.J),
            "max |w|": localizer.format_number(np.abs(last.W[1:]).max(), 2),
            localizer.format_text("accuracy"): localizer.format_percent(
                self.problem.compute_accuracy(last.W)
            ),
        }
        return ComparisonSpec(LOG_LOSS, lambda current: current.step.W.tobytes(), summary)
