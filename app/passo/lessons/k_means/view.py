"""The K-means lesson's view."""

import math
from collections.abc import Sequence

from passo.algorithms.k_means.initialization import place_centroids
from passo.algorithms.k_means.lloyd import k_means
from passo.algorithms.k_means.scores import evaluate_clusters
from passo.algorithms.k_means.selection import choose_k, keep_best_start
from passo.algorithms.k_means.steps import Clustering, KMeansStep, KTried
from passo.lessons.k_means.cluster_plot import ClusterPlot
from passo.lessons.k_means.evaluation_narration import EvaluationNarrator
from passo.lessons.k_means.narration import KMeansNarrator
from passo.lessons.k_means.presenter import KMeansPresenter
from passo.lessons.k_means.problem import KMeansProblem
from passo.lessons.k_means.questions import KMeansQuestions
from passo.lessons.k_means.run import INITIALIZERS
from passo.lessons.k_means.score_panels import ConfusionTable, DistortionPlot, KSweepPlot
from passo.lessons.k_means.tools import create_centroid_tools
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Component,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    StepContext,
    Tool,
    _,
    find_last_step,
    find_steps,
)
from passo.sdk.points import PointView


def get_distortion(problem: KMeansProblem, current: StepContext[KMeansStep]) -> float:
    """J, or NaN before the points have clusters."""
    return current.step.J if isinstance(current.step, Clustering) else math.nan


DISTORTION = Metric(_("Distortion"), get_distortion)


class KMeansView(KMeansPresenter, PointView[KMeansProblem, KMeansStep]):
    def create_layout(self) -> Layout:
        problem, localizer = self.problem, self.localizer
        beside: Component | None = None
        side: Component
        if problem.is_k_sweep:
            trials = find_steps(self.steps, KTried)
            distortions, silhouettes = [trial.J for trial in trials], [trial.silhouette for trial in trials]
            beside = KSweepPlot(localizer.format_message("Elbow"), "J", distortions, "current")
            side = KSweepPlot(localizer.format_message("Mean silhouette"), "S", silhouettes, "best")
        else:
            side = DistortionPlot(self.steps, localizer)
            if problem.true_classes:
                beside = ConfusionTable(problem.true_classes, problem.cluster_count, localizer)
        return Layout(ClusterPlot(self.context), beside, side, main_width_fraction=0.7)

    def get_code_listing(self) -> CodeListing:
        problem, params = self.problem, self.params
        if problem.is_k_sweep:
            return CodeListing([choose_k])
        functions: list[object] = [
            place_centroids if params.centroids else INITIALIZERS[params.start],
            k_means,
        ]
        variants: list[str] = [params.method]
        if problem.start_count > 1:
            functions.append(keep_best_start)
        if params.score or problem.true_classes:
            functions.append(evaluate_clusters)
        if params.score:
            variants.append("silhouette")
        if problem.true_classes:
            variants.append("compare")
        return CodeListing(functions, variants)

    def create_narrators(self) -> Sequence[object]:
        return [KMeansNarrator(self.context), EvaluationNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return KMeansQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        final = find_last_step(self.steps, Clustering)
        summary = {
            "J": self.localizer.format_number(final.J, 2),
            self.localizer.format_text("iterations"): str(final.iteration),
        }
        return ComparisonSpec(DISTORTION, lambda current: current.step.mu.tobytes(), summary)

    def create_tools(self) -> Sequence[Tool]:
        if self.problem.is_k_sweep:
            return super().create_tools()
        return [*create_centroid_tools(self.initial_centroids, self.localizer), *super().create_tools()]

    def add_point(self, class_index: int, points: Sequence[Sequence[float]]) -> ParamUpdates:
        """The new point takes the true class of its nearest neighbour."""
        return self.replace_points(points, [*range(len(self.x)), self.problem.find_nearest_row(points[-1])])

    def replace_points(self, points: Sequence[Sequence[float]], old_indices: Sequence[int]) -> ParamUpdates:
        classes = self.params.classes
        if classes:
            classes = [classes[index] for index in old_indices]
        return {**super().replace_points(points, old_indices), "classes": classes}

    def create_point_updates(self, points: Sequence[Sequence[float]], labels: Sequence[int]) -> ParamUpdates:
        """A single start keeps its initial centroids, so that an edit changes only the points."""
        if self.problem.is_k_sweep or self.problem.start_count > 1:
            return {"points": points}
        return {"centroids": self.initial_centroids.tolist(), "points": points}
