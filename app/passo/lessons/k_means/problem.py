"""The K-means lesson's parameters and data set."""

from functools import cached_property
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from passo.algorithms.arrays import Ints, compute_squared_distances
from passo.algorithms.k_means.lloyd import Method
from passo.problems.cluster_samples import CLUSTER_SOURCES
from passo.sdk import AxisNames, FormField, InputError, Pair, PointList, Seed, _
from passo.sdk.points import BasePointParams, PointProblem, create_data_field

MAX_K = 12
MAX_TRUE_CLASSES = 30
DISTINCT_POINT_DECIMALS = 100  # the squared distance between closer points can underflow
WORKED_EXAMPLE_SEED = 941  # on the ten points, it draws the centroids (1, 1), (2, 1) and (1, 9)
STARTS = {"random": _("Random points"), "plus-plus": _("K-means++")}
METHODS = {"means": _("Means (K-means)"), "medoids": _("Medoids (K-medoids)")}
CENTROIDS = ("centroids",)  # reset by each parameter that placed centroids would override
Shape = Literal["small", "blobs", "outliers", "long", "rings", "uniform"]
Start = Literal["random", "plus-plus"]
Centroids = Annotated[list[Pair], Field(min_length=1, max_length=MAX_K)]
ClassName = Annotated[str, Field(max_length=100)]


class KMeansParams(BasePointParams):
    shape: Annotated[Shape, create_data_field(CLUSTER_SOURCES, *CENTROIDS)] = "small"
    k: Annotated[
        int,
        Field(ge=1, le=MAX_K),
        FormField(_("Clusters K"), is_primary=True, slider_step=1, resets=CENTROIDS),
    ] = 3
    seed: Annotated[Seed, FormField(_("Seed"), is_primary=True, resets=CENTROIDS)] = WORKED_EXAMPLE_SEED
    start: Annotated[Start, FormField(_("First centroids"), choices=STARTS, resets=CENTROIDS)] = "random"
    method: Annotated[Method, FormField(_("Centres"), choices=METHODS)] = "means"
    restarts: Annotated[int, Field(ge=1, le=20), FormField(_("Starts to try"), resets=CENTROIDS)] = 1
    iterations: Annotated[int, Field(ge=1, le=300), FormField(_("Most iterations"))] = 300
    score: Annotated[bool, FormField(_("Score the clusters at the end"))] = False
    elbow: Annotated[bool, FormField(_("Try every K up to this one (elbow)"), resets=CENTROIDS)] = False
    points: Annotated[PointList | None, FormField(_("Points"), notation="rows", resets=("classes",))] = None
    classes: Annotated[list[ClassName] | None, FormField(_("True classes"))] = None
    centroids: Annotated[
        Centroids | None, FormField(_("Placed centroids"), notation="rows", placeholder="1; 1\n2; 1")
    ] = None
    axes: AxisNames = None


class TrueClasses(NamedTuple):
    names: list[str]
    indices: Ints  # into `names`, for each point


class KMeansProblem(PointProblem[KMeansParams]):
    """Placed `centroids` override the parameters `k`, `start`, `restarts` and `elbow`."""

    sources = CLUSTER_SOURCES
    min_point_count = 1
    should_flush_to_zero = False

    @property
    def cluster_count(self) -> int:
        return len(self.params.centroids) if self.params.centroids else self.params.k

    @property
    def start_count(self) -> int:
        return 1 if self.params.centroids else self.params.restarts

    @property
    def is_k_sweep(self) -> bool:
        """Whether the run tries every K up to `k`."""
        return self.params.elbow and not self.params.centroids

    @cached_property
    def true_classes(self) -> TrueClasses | None:
        """The user's classes, or those of a built-in data set if `score` is set. The algorithm never reads them."""
        params = self.params
        if params.classes:
            names, indices = np.unique(params.classes, return_inverse=True)
            return TrueClasses(names.tolist(), indices)
        if params.points or not params.score:
            return None
        built_in = self.built_in_sample
        if not built_in.class_count:
            return None
        return TrueClasses(list(built_in.classes[: built_in.class_count]), built_in.y)

    def validate(self) -> None:
        super().validate()
        x, k, classes = self.sample.x, self.params.k, self.params.classes
        if not self.params.centroids:
            distinct_count = len(np.unique(x.round(DISTINCT_POINT_DECIMALS), axis=0))
            if distinct_count < k:
                message = _("There are only {distinct} distinct points, too few for {k} clusters.")
                raise InputError(message, field="k", distinct=distinct_count, k=k)
        if classes and len(classes) != len(x):
            message = _("There are {classes} classes for {points} points. Give one for each point.")
            raise InputError(message, field="classes", classes=len(classes), points=len(x))
        if classes and len(set(classes)) > MAX_TRUE_CLASSES:
            message = _("There can be at most {limit} different classes.")
            raise InputError(message, field="classes", limit=MAX_TRUE_CLASSES)

    def find_nearest_row(self, point: ArrayLike) -> int:
        """The index of the data point that is nearest to `point`."""
        return int(compute_squared_distances(self.sample.x, np.array([point])).argmin())
