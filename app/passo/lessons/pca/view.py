"""The PCA lesson's view."""

from collections.abc import Sequence

from passo.algorithms.pca import AxisStep, PcaStep, pca
from passo.lessons.pca.components import CovarianceTable, ProjectionPlot, VariancePlot
from passo.lessons.pca.narration import PcaNarrator
from passo.lessons.pca.presenter import PcaPresenter
from passo.lessons.pca.problem import PcaProblem
from passo.lessons.pca.questions import PcaQuestions
from passo.lessons.pca.result import find_decomposition
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, StepContext, _
from passo.sdk.points import PointView


def compute_explained_variance(problem: PcaProblem, current: StepContext[PcaStep]) -> float:
    """The fraction of the total variance along the current axis, or 0 before there is an axis."""
    if not isinstance(current.step, AxisStep):
        return 0
    return float(current.step.variance / find_decomposition(current.steps).S.trace())


EXPLAINED_VARIANCE = Metric(_("Share of the variance"), compute_explained_variance)


class PcaView(PcaPresenter, PointView[PcaProblem, PcaStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=ProjectionPlot(self.context),
            beside=VariancePlot(self.context),
            side=CovarianceTable(self.context),
            main_width_fraction=0.62,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([pca], variants=["standardised"] if self.params.standardise else [])

    def create_narrators(self) -> Sequence[object]:
        return [PcaNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return PcaQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer = self.localizer
        summary = {
            localizer.format_text("explained"): localizer.format_percent(self.explained_fraction),
            localizer.format_text("angle (°)"): localizer.format_number(self.first.angle, 1),
        }
        return ComparisonSpec(EXPLAINED_VARIANCE, lambda current: current.step.x.tobytes(), summary)
