"""The points with their centroids and Voronoi regions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.k_means.lloyd import find_nearest_centroids
from passo.algorithms.k_means.steps import (
    Assigned,
    CentroidDrawn,
    Clustering,
    KMeansStep,
    LloydStep,
    SilhouetteMeasured,
    Updated,
)
from passo.lessons.k_means.presenter import KMeansPresenter
from passo.lessons.k_means.problem import KMeansProblem
from passo.sdk import StepContext, ViewContext
from passo.sdk.panels import (
    Area,
    LegendEntry,
    Line,
    Marker,
    PanelState,
    PlotMark,
    compute_voronoi_cells,
    create_segments,
    get_class_role,
)

MAX_DISTANCE_LINES = 250  # with more points, no line joins each of them to its centroid


class ClusterPlot(KMeansPresenter):
    def __init__(self, context: ViewContext[KMeansProblem, KMeansStep]) -> None:
        super().__init__(context)
        legend = []
        if not self.problem.is_k_sweep:
            legend.append(LegendEntry("plain", self.localizer.format_message("centroid's trail"), "dashed"))
        title = self.localizer.format_message("Points and centroids")
        self.panel = self.create_scatter_plot(
            title, *legend, extra_points=self.initial_centroids, include_points=False
        )
        if not self.is_dense:
            dots = self.create_points("points", role="muted", size=self.point_size / 3)
            self.panel = replace(self.panel, static_marks=[dots])

    def render(self, current: StepContext[KMeansStep]) -> PanelState:
        step, index = current.step, current.index
        marks = list(self.create_points_and_centroids(index))
        if isinstance(step, Clustering):
            marks += self._create_cluster_marks(step, index)
        if isinstance(step, CentroidDrawn):
            marks += self._create_draw_marks(step, index)
        elif isinstance(step, Assigned):
            row, centroids = self.choose_example(StepContext(step, index, self.steps))
            marks += self._create_example_marks(row, step.mu[centroids], index)
        elif isinstance(step, SilhouetteMeasured):
            marks += self._create_example_marks(step.worst_row, np.empty((0, 2)), index)
        return PanelState(marks, note=self._format_note(step, index))

    def _format_note(self, step: KMeansStep, index: int) -> str:
        if not isinstance(step, LloydStep):
            return f"K = {len(step.mu)}" if self.problem.is_k_sweep else ""
        if self.problem.start_count > 1:
            return self.localizer.format_message(
                "start {attempt}, iteration {n}", attempt=self.start_numbers[index], n=step.iteration
            )
        return self.localizer.format_message("iteration {n}", n=step.iteration)

    def _create_cluster_marks(self, step: Clustering, index: int) -> Iterator[PlotMark]:
        """Each cluster's region, the lines from its points to its centroid, and that centroid's trail."""
        # The regions explain the labels, so an update keeps those of the preceding assignment.
        assignment_index = index - 1 if isinstance(step, Updated) else index
        start_index = self.start_numbers.index(self.start_numbers[index])
        trails = _compute_trails(self.steps[start_index : index + 1])
        for k, region in enumerate(compute_voronoi_cells(self.panel, self.steps[assignment_index].mu)):
            role = get_class_role(k)
            yield Area(f"region {k} {assignment_index}", region, role)
            if len(self.x) <= MAX_DISTANCE_LINES:
                segments = create_segments(self.x[step.labels == k], step.mu[k])
                yield Line(f"spokes {k} {assignment_index}", segments, role, width=1.5, opacity=0.5)
            if isinstance(step, LloydStep):
                yield Line(f"trail {k} {start_index}", trails[:, k], dashed=True, width=2)

    def _create_draw_marks(self, step: CentroidDrawn, index: int) -> Iterator[PlotMark]:
        """The distance D from each point, and from the new centroid, to the nearest earlier centroid."""
        earlier, drawn = step.mu[:-1], step.mu[-1:]
        if len(self.x) <= MAX_DISTANCE_LINES:
            segments = create_segments(self.x, earlier[find_nearest_centroids(self.x, earlier)])
            yield Line(f"D {index}", segments, "muted", width=1, opacity=0.6)
        segment = create_segments(drawn, earlier[find_nearest_centroids(drawn, earlier)])
        yield Line(f"drawn {index}", segment, "current", width=3)

    def _create_example_marks(self, row: int, centroids: Floats, index: int) -> Iterator[PlotMark]:
        """A ring around the point at `row`, and a line from it to each of `centroids`."""
        point = self.x[row]
        yield Line(f"distances {index}", create_segments(point, centroids), "current", width=3)
        yield Marker(f"example {index}", (point[0], point[1]), size=self.point_size + 16, hollow=True)


def _compute_trails(steps: Sequence[KMeansStep]) -> Floats:
    """The centroids at each assignment and at the last of `steps`, with the shape (position count, K, 2)."""
    earlier_positions = [step.mu for step in steps[:-1] if isinstance(step, Assigned)]
    return np.array([*earlier_positions, steps[-1].mu])
