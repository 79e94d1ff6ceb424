"""The steps of K-means, of its initialisation and of its evaluation."""

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.arrays import Floats, Ints
from passo.algorithms.steps import Step

Labels = NDArray[np.int8]  # each point's cluster index


class KMeansStep(Step):
    mu: Floats  # the centroids, with the shape (K, 2)


class Started(KMeansStep, tag="start"): ...


class CentroidDrawn(KMeansStep, tag="spread"):
    """K-means++ has drawn the last row of `mu`."""


class Clustering(KMeansStep):
    """A step at which every point belongs to a cluster."""

    labels: Labels
    J: float
    iteration: int  # from 1, within one start


class LloydStep(Clustering):
    """A step of the loop of assignments and updates."""


class Assigned(LloydStep, tag="assign"): ...


class Updated(LloydStep, tag="update"): ...


class Stopped(LloydStep):
    """The last step of one start."""


class Converged(Stopped, tag="converged"): ...


class LimitReached(Stopped, tag="limit"): ...


class BestStartKept(Clustering, tag="keep"):
    start_index: int


class ScoredClustering(Clustering):
    silhouette: float  # the mean over the points


class KTried(ScoredClustering, tag="try"): ...


class KChosen(ScoredClustering, tag="choose"): ...


class SilhouetteMeasured(ScoredClustering, tag="silhouette"):
    worst_row: int  # the index of the point with the lowest silhouette, whose terms follow
    a: float
    b: float
    S: float


class ClassesCompared(Clustering, tag="compare"):
    confusion: Ints  # counts, with the shape (K, class count)


def get_state(step: Clustering) -> tuple[Floats, Labels, float, int]:
    """The fields of `Clustering`, for a later step that describes the same clusters."""
    return step.mu, step.labels, step.J, step.iteration
