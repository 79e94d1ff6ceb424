"""The self-organising map's view."""

from collections.abc import Sequence

from passo.algorithms.self_organising_map import MapStep, compute_neighborhood, train_map
from passo.lessons.self_organising_map.components import LatticeDiagram, QuantizationErrorPlot, WeightPlot
from passo.lessons.self_organising_map.narration import MapNarrator
from passo.lessons.self_organising_map.problem import MapProblem
from passo.lessons.self_organising_map.questions import MapQuestions
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, StepContext, _
from passo.sdk.points import PointView


def compute_topographic_error(problem: MapProblem, current: StepContext[MapStep]) -> float:
    return problem.compute_topographic_error(current.step.w)


TOPOGRAPHIC_ERROR = Metric(_("Disorder"), compute_topographic_error, lambda current: current.step.n)


class MapView(PointView[MapProblem, MapStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=WeightPlot(self.context),
            beside=LatticeDiagram(self.context),
            side=QuantizationErrorPlot(self.context),
            main_width_fraction=0.66,
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([train_map, compute_neighborhood])

    def create_narrators(self) -> Sequence[object]:
        return [MapNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return MapQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer = self.localizer
        quantization_error = self.problem.compute_quantization_error(self.steps[-1].w)
        topographic_error = self.problem.compute_topographic_error(self.steps[-1].w)
        summary = {
            localizer.format_text("distance"): localizer.format_number(quantization_error),
            localizer.format_text("disorder"): localizer.format_percent(topographic_error),
        }
        return ComparisonSpec(TOPOGRAPHIC_ERROR, lambda current: current.step.w.tobytes(), summary)
