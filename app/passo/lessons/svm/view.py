"""The SVM lesson's view."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.svm.machines import combine_outputs
from passo.algorithms.svm.smo import clip_move, compute_bias_bounds, smo, snap_to_bound
from passo.algorithms.svm.training import SvmStep
from passo.lessons.svm.components import DualObjectivePlot, MarginPlot, MultiplierTable
from passo.lessons.svm.narration import SvmNarrator
from passo.lessons.svm.problem import SvmProblem
from passo.lessons.svm.questions import SvmQuestions
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, _
from passo.sdk.points import PointView

SUPPORT_VECTOR_COUNT = Metric(
    _("Support vectors"),
    get_value=lambda problem, current: int(np.count_nonzero(current.step.alpha)),
    get_iteration=lambda current: current.step.total_move_count,
)


class SvmView(PointView[SvmProblem, SvmStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=MarginPlot(self.context),
            beside=MultiplierTable(self.context),
            side=DualObjectivePlot(self.context),
            main_width_fraction=0.68,
        )

    def get_code_listing(self) -> CodeListing:
        functions = [smo, compute_bias_bounds, clip_move, snap_to_bound]
        if len(self.class_names) > 2:
            return CodeListing([*functions, combine_outputs], variants=[self.params.scheme])
        return CodeListing(functions)

    def create_narrators(self) -> Sequence[object]:
        return [SvmNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return SvmQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        alpha = self.steps[-1].alpha
        summary = {"α > 0": str(np.count_nonzero(alpha)), "α = C": str((alpha == self.params.c).sum())}
        return ComparisonSpec(SUPPORT_VECTOR_COUNT, lambda current: current.step.alpha.tobytes(), summary)
