"""The k-NN lesson's parameters, data sets and feature scaling."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import Floats, compute_mean_and_std
from passo.algorithms.knn import DistanceMetric, predict_batch
from passo.problems.samples import SOURCES, create_fixed_source
from passo.sdk import FormField, _
from passo.sdk.points import (
    ClassificationParams,
    ClassificationProblem,
    Coordinates,
    PointForm,
    create_data_field,
)

KNN_SOURCES = {
    "eight": create_fixed_source(
        _("Eight points"),
        [(1, 2), (2, 5), (3, 1), (4, 4), (5, 2), (6, 5), (7, 3), (8, 6)],
        [0, 0, 0, 1, 0, 1, 1, 1],
    ),
    # The second, third and last points come from the course's example.
    "jockeys": create_fixed_source(
        _("Jockeys and weightlifters"),
        [
            (50, 1.56),
            (53, 1.65),
            (62, 1.62),
            (57, 1.59),
            (91, 1.77),
            (102, 1.85),
            (105, 1.8),
            (96, 1.88),
            (87, 1.73),
        ],
        [0, 0, 0, 0, 1, 1, 1, 1, 1],
        classes=(_("jockey"), _("weightlifter")),
        axes=(_("weight (kg)"), _("height (m)")),
    ),
    **SOURCES,
}
DEFAULT_QUERIES = {"eight": (4, 3), "jockeys": (70, 1.63)}
METRIC_LABELS = {"euclidean": _("Euclidean"), "manhattan": _("Manhattan"), "chebyshev": _("Chebyshev")}
WEIGHTING_LABELS = {"equal": _("One each"), "inverse": "1/d", "square": "1/d²"}
WEIGHTING_POWERS = {"equal": 0, "inverse": 1, "square": 2}
SCALING_LABELS = {"none": _("No scaling"), "min-max": _("Min-max"), "z-score": _("Z-score")}

Shape = Literal["eight", "jockeys", "three", "noisy", "rings", "wave"]
Weighting = Literal["equal", "inverse", "square"]
Scaling = Literal["none", "min-max", "z-score"]


class KnnParams(ClassificationParams):
    shape: Annotated[Shape, create_data_field(KNN_SOURCES, "query")] = "eight"
    k: Annotated[
        int, Field(ge=1, le=500), FormField("k", is_primary=True, slider_step=1, slider_range=(1, 25))
    ] = 3
    metric: Annotated[DistanceMetric, FormField(_("Distance"), is_primary=True, choices=METRIC_LABELS)] = (
        "euclidean"
    )
    weighting: Annotated[Weighting, FormField(_("Votes"), choices=WEIGHTING_LABELS)] = "equal"
    scaling: Annotated[Scaling, FormField(_("Scaling"), choices=SCALING_LABELS)] = "none"
    query: Annotated[Coordinates | None, FormField(_("Query"), notation="vector")] = None


class KnnProblem(ClassificationProblem[KnnParams]):
    sources = KNN_SOURCES
    class_counts = (0, *ClassificationProblem.class_counts)

    @cached_property
    def is_regression(self) -> bool:
        return self.sample.class_count == 0

    @property
    def feature_count(self) -> int:
        """In regression, a point's second coordinate is its target."""
        return 1 if self.is_regression else 2

    @property
    def neighbor_count(self) -> int:
        return min(self.params.k, len(self.sample.x))

    @property
    def power(self) -> int:
        """A neighbour's weight is 1 / d^power."""
        return WEIGHTING_POWERS[self.params.weighting]

    @cached_property
    def query(self) -> Floats:
        """The query's unscaled features. Those that are not given come from `center_point`."""
        params = self.params
        default = () if params.points else DEFAULT_QUERIES.get(params.shape, ())
        given = params.query or default
        return np.array([*given, *self.center_point[len(given) :]], dtype=float)[: self.feature_count]

    @cached_property
    def offsets_and_scales(self) -> tuple[Floats, Floats]:
        """For each feature, the value that scaling subtracts, and the value that it then divides by."""
        x = self.sample.x[:, : self.feature_count]
        if self.params.scaling == "min-max":
            ranges = np.ptp(x, axis=0)
            return x.min(axis=0), np.where(ranges > 0, ranges, 1)
        if self.params.scaling == "z-score":
            return compute_mean_and_std(x)
        return np.zeros(self.feature_count), np.ones(self.feature_count)

    @cached_property
    def targets(self) -> Floats:
        """A row for each example: its value in regression, and otherwise its one-hot class."""
        return self.sample.x[:, 1:] if self.is_regression else self.sample.one_hot

    def scale_features(self, points: Floats) -> Floats:
        """The scaled features of one point, or of each row of `points`."""
        offsets, scales = self.offsets_and_scales
        return (points[..., : self.feature_count] - offsets) / scales

    def predict_targets(self, queries: Floats) -> Floats:
        """For each unscaled query, a row with each class's fraction of the vote, or with the value."""
        return predict_batch(
            self.scale_features(queries),
            self.scale_features(self.sample.x),
            self.targets,
            self.neighbor_count,
            self.params.metric,
            self.power,
        )


class KnnForm(PointForm[KnnProblem]):
    def get_display_value(self, name: str) -> Any:
        return self.problem.query.tolist() if name == "query" else super().get_display_value(name)
