"""The k-NN lesson's view."""

from collections.abc import Sequence

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.knn import (
    DistanceStep,
    KnnStep,
    NeighborStep,
    PredictionStep,
    Voted,
    average_targets,
    compute_distances,
    compute_weights,
    k_nearest_neighbors,
    predict_batch,
)
from passo.lessons.knn.components import DistanceTable, NeighborPlot, VoteTable
from passo.lessons.knn.narration import KnnNarrator
from passo.lessons.knn.presenter import KnnPresenter, get_neighbors
from passo.lessons.knn.problem import KnnProblem
from passo.lessons.knn.questions import KnnQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Layout,
    Metric,
    Quiz,
    StepContext,
    Tool,
    _,
    create_query_tool,
    find_last_step,
)
from passo.sdk.points import PointView


def compute_radius(problem: KnnProblem, current: StepContext[KnnStep]) -> float:
    """The distance to the farthest neighbour, or 0 before there is one."""
    step = current.step
    return float(step.d[step.neighbors].max()) if isinstance(step, NeighborStep) else 0.0


def get_state_key(current: StepContext[KnnStep]) -> object:
    step = current.step
    distances = step.d.tobytes() if isinstance(step, DistanceStep) else None
    prediction = str(step.prediction) if isinstance(step, PredictionStep) else None
    return distances, get_neighbors(step).tobytes(), prediction


NEIGHBORHOOD_RADIUS = Metric(_("Radius"), compute_radius)


class KnnView(KnnPresenter, PointView[KnnProblem, KnnStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=NeighborPlot(self.context),
            beside=DistanceTable(self.context),
            side=VoteTable(self.context),
            main_width_fraction=0.66,
        )

    def get_code_listing(self) -> CodeListing:
        functions = [k_nearest_neighbors, compute_distances, compute_weights, average_targets, predict_batch]
        return CodeListing(functions, variants=["values" if self.problem.is_regression else "classes"])

    def create_narrators(self) -> Sequence[object]:
        return [KnnNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        query_tool = create_query_tool(self.query_position, self.localizer, self.problem.feature_count)
        return [query_tool, *super().create_tools()]

    def create_quiz(self) -> Quiz:
        return KnnQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        prediction = find_last_step(self.steps, Voted).prediction
        if self.problem.is_regression:
            answer = self.localizer.format_number(prediction[0])
        else:
            answer = self.class_names[int(argmax_with_tolerance(prediction))]
        summary = {self.localizer.format_text("answer"): answer, "k": str(self.problem.neighbor_count)}
        return ComparisonSpec(NEIGHBORHOOD_RADIUS, get_state_key, summary)
