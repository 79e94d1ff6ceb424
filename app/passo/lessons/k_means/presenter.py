"""What the K-means lesson's components, narrators and questions share."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import numpy as np

from passo.algorithms.arrays import Floats, Ints, compute_squared_distances, find_ties
from passo.algorithms.k_means.steps import Assigned, ClassesCompared, Clustering, KMeansStep, Started, Updated
from passo.lessons.k_means.problem import KMeansProblem
from passo.sdk import MAX_NAME_LENGTH, Highlight, Markup, StepContext, ViewContext
from passo.sdk.formatting import format_subscript
from passo.sdk.panels import Marker, PlotMark, get_class_role
from passo.sdk.points import PointPresenter

MAX_LARGE_POINTS = 30


def format_centroid_name(k: int) -> str:
    """The name of the centroid at index `k`, from μ₁."""
    return f"μ{format_subscript(k + 1)}"


def highlight_centroid(k: int) -> Highlight:
    """The name of the centroid at index `k`, in its cluster's colour."""
    return Highlight(format_centroid_name(k), get_class_role(k))


class KMeansPresenter(PointPresenter[KMeansProblem, KMeansStep]):
    axis_margin = 0.08
    max_axis_name_length = MAX_NAME_LENGTH
    prefer_equal_scale = True

    def __init__(self, context: ViewContext[KMeansProblem, KMeansStep]) -> None:
        super().__init__(context)
        self.point_size = 19 if len(self.x) <= MAX_LARGE_POINTS else 12

    @property
    def initial_centroids(self) -> Floats:
        """Those of the first assignment or, in a preview that ends before it, the latest."""
        return next((step.mu for step in self.steps if isinstance(step, Clustering)), self.steps[-1].mu)

    @cached_property
    def start_numbers(self) -> list[int]:
        """For each step, the number of its start, from 1. In a sweep over K they are all 0."""
        return list(accumulate(isinstance(step, Started) for step in self.steps))

    def create_points_and_centroids(self, index: int) -> Iterator[PlotMark]:
        """The marks at step `index`. Colours show the clusters, or the true classes once they are compared."""
        step, true_classes = self.steps[index], self.problem.true_classes
        if true_classes and isinstance(step, ClassesCompared):
            yield self.create_points("points", classes=true_classes.indices)
        else:
            yield self.create_points("points", classes=step.labels if isinstance(step, Clustering) else None)
        for k, (x, y) in enumerate(step.mu):
            key = f"centroid {k} {self.start_numbers[index]}"
            yield Marker(key, (x, y), get_class_role(k), size=27, text=str(k + 1))

    def format_centroid(self, mu: Floats, k: int, decimals: int = 2) -> Markup:
        """The formula term "μₖ = (x, y)" for row `k` of `mu`."""
        return self.localizer.format_formula(
            '<span class="term">{mu} = {position}</span>',
            mu=highlight_centroid(k),
            position=self.localizer.format_vector(mu[k], decimals),
        )

    def format_total_distance(self, point: Floats, total: str | Highlight, decimals: int = 2) -> Markup:
        """The formula for the `total` distance from a cluster to `point`, a candidate medoid."""
        return self.localizer.format_formula(
            "Σ ‖x − {point}‖ = {total}", point=self.localizer.format_vector(point, decimals), total=total
        )

    def choose_example(self, current: StepContext[Assigned]) -> tuple[int, list[int]]:
        """The row of the point that illustrates an assignment, and the centroids to compare it with.

        These are its new centroid and, unless K is 1, its previous or else its second nearest centroid.
        """
        step, reassigned_rows = current.step, find_reassigned_rows(current)
        squared_distances = compute_squared_distances(self.x, step.mu)
        row = _choose_example_row(squared_distances, reassigned_rows)
        nearest = int(step.labels[row])
        if len(reassigned_rows):
            return row, [nearest, int(current.find_previous(Updated).labels[row])]
        others = [int(k) for k in squared_distances[row].argsort(kind="stable") if k != nearest]
        return row, [nearest, *others[:1]]


def _choose_example_row(squared_distances: Floats, reassigned_rows: Ints) -> int:
    """A tied point if there is one. Otherwise the reassigned point with the largest margin or, in the first
    iteration, the point with the smallest margin among those that do not coincide with a centroid.
    """
    two_lowest = np.sort(squared_distances, axis=1)[:, :2]
    lowest, second_lowest = two_lowest[:, 0], two_lowest[:, -1]
    if squared_distances.shape[1] > 1:
        tied_rows = np.flatnonzero(find_ties(second_lowest, lowest))
        if len(reassigned_rows):
            tied_rows = np.intersect1d(tied_rows, reassigned_rows)
        if len(tied_rows):
            return int(tied_rows[0])
    margins = second_lowest - lowest
    if len(reassigned_rows):
        return int(reassigned_rows[margins[reassigned_rows].argmax()])
    return int(np.where(lowest > 0, margins, np.inf).argmin())


def find_reassigned_rows(current: StepContext[Assigned]) -> Ints:
    """The rows of the points that change cluster. It is empty only in the first iteration."""
    if current.step.iteration == 1:
        return np.empty(0, dtype=np.intp)
    return np.flatnonzero(current.find_previous(Updated).labels != current.step.labels)


def find_most_moved_centroid(current: StepContext[Updated]) -> int:
    """The index of the centroid that moves furthest, among those that have points."""
    step = current.step
    has_points = np.isin(np.arange(len(step.mu)), step.labels)
    distances = np.linalg.norm(step.mu - current.find_previous(Assigned).mu, axis=1)
    return int(np.where(has_points, distances, -1).argmax())
