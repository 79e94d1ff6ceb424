"""K-means by Lloyd's algorithm, after Bishop, Pattern Recognition and
Machine Learning, section 9.1.

x       the points, one to a row
mu      the K centroids μ, one to a row
k       the index of a cluster
labels  each point's cluster index
J       the distortion: the sum of the squared distances from each
        point to its centroid
t       the iteration, from 1

No step raises J, so the run ends, possibly at a local minimum.
K-medoids is the same loop with unsquared distances in J, and with
each centroid restricted to the points of its cluster.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from passo.algorithms.arrays import (
    Floats,
    compute_squared_distances,
    copy_read_only,
    find_ties,
)
from passo.algorithms.k_means.steps import (
    Assigned,
    Converged,
    Labels,
    LimitReached,
    LloydStep,
    Updated,
)
from passo.algorithms.precision import compute_mean

Method = Literal["means", "medoids"]
MAX_BATCH_DISTANCES = 200_000  # limits the memory that a distance matrix takes


def k_means(
    x: Floats,
    mu: Floats,
    method: Method,
    max_iterations: int,
) -> Iterator[LloydStep]:
    labels = np.full(len(x), -1, dtype=np.int8)
    # [] repeat:
    for t in range(1, max_iterations + 2):
        previous_labels = labels
        # [assign] give each point to its nearest μ
        labels = find_nearest_centroids(x, mu)
        J = compute_distortion(x, mu[labels], method)
        # [converged] if no point changed cluster: stop
        if np.array_equal(labels, previous_labels):
            yield Converged(mu, labels, J, t)
            return
        # [limit] if out of iterations: stop
        if t > max_iterations:
            yield LimitReached(mu, labels, J, t)
            return

        yield Assigned(mu, labels, J, t)

        # [update if means] move each μ to its points' mean
        # [update if medoids] move each μ to its most central point
        centers = mu.copy()
        for k in range(len(mu)):
            cluster = x[labels == k]
            if len(cluster):  # an empty cluster keeps its μ
                centers[k] = compute_center(cluster, method)
        mu = copy_read_only(centers)
        J = compute_distortion(x, mu[labels], method)
        yield Updated(mu, labels, J, t)


def find_nearest_centroids(x: Floats, mu: Floats) -> Labels:
    """For each row of `x`, the index of the nearest row of `mu`. A tie goes to the lowest index."""
    squared_distances = compute_squared_distances(x, mu)
    is_nearest = find_ties(
        squared_distances, squared_distances.min(axis=1, keepdims=True)
    )
    return copy_read_only(is_nearest.argmax(axis=1).astype(np.int8))


def compute_center(cluster: Floats, method: Method) -> Floats:
    """The mean of the points in `cluster`, or their medoid: the one with the least total distance."""
    if method == "means":
        return compute_mean(cluster)
    totals = compute_total_distances(cluster, cluster)
    return np.asarray(cluster[find_ties(totals, totals.min()).argmax()])


def compute_distortion(x: Floats, centroids: Floats, method: Method) -> float:
    """J for the points `x`. `centroids` has one row for each point, or is one centroid for all of them."""
    squared_distances = ((x - centroids) ** 2).sum(axis=1)
    return float(
        np.sum(
            squared_distances
            if method == "means"
            else np.sqrt(squared_distances)
        )
    )


def compute_total_distances(points: Floats, cluster: Floats) -> Floats:
    """For each of `points`, the sum of its Euclidean distances to the points in `cluster`."""
    batches = np.array_split(
        points, len(points) * len(cluster) // MAX_BATCH_DISTANCES + 1
    )
    totals = [
        np.sqrt(compute_squared_distances(batch, cluster)).sum(axis=1)
        for batch in batches
    ]
    return np.concatenate(totals)
