"""Cluster validity. The silhouette is from Rousseeuw (1987).

x  the points, one to a row
k  the number of clusters K
a  a point's mean distance to the other points of its cluster
b  its mean distance to the points of the nearest other cluster
S  its silhouette, (b − a) / max(a, b)
m  the confusion matrix: m[i, j] counts the points of cluster i whose
   true class is j. It gives the accuracy, the purity and the NMI.
"""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.arrays import Floats, Ints, subsample_evenly
from passo.algorithms.k_means.lloyd import compute_total_distances
from passo.algorithms.k_means.steps import (
    ClassesCompared,
    Clustering,
    Labels,
    SilhouetteMeasured,
    get_state,
)

MAX_SILHOUETTE_POINTS = (
    2000  # the cost is quadratic, so a larger data set is subsampled
)


def evaluate_clusters(
    x: Floats,
    result: Clustering,
    should_score: bool,
    classes: Ints | None,
) -> Iterator[Clustering]:
    state = get_state(result)

    # [silhouette if silhouette] measure the mean silhouette
    if should_score:
        rows = select_silhouette_rows(len(x))
        a, b, S = compute_silhouettes(x, result.labels, rows)
        mean = float(S.mean())
        i = S.argmin()
        worst_point = int(rows[i]), a[i], b[i], S[i]
        yield SilhouetteMeasured(*state, mean, *worst_point)

    # [compare if compare] compare with the true classes
    if classes is not None:
        k = len(result.mu)
        m = compute_confusion_matrix(result.labels, classes, k)
        yield ClassesCompared(*state, m)


def select_silhouette_rows(point_count: int) -> Ints:
    """The indices of the points over which the silhouette is averaged."""
    return subsample_evenly(np.arange(point_count), MAX_SILHOUETTE_POINTS)


def compute_silhouettes(
    x: Floats, labels: Labels, rows: Ints
) -> tuple[Floats, Floats, Floats]:
    """a, b and S for the points at `rows`. S is 0 for a point alone in its cluster, or with one cluster."""
    # Empty clusters are skipped, so `columns` renumbers the labels.
    clusters, columns, sizes = np.unique(
        labels, return_inverse=True, return_counts=True
    )
    totals = np.column_stack(
        [compute_total_distances(x[rows], x[labels == k]) for k in clusters]
    )
    is_member = columns[rows, None] == np.arange(len(clusters))
    neighbor_counts = sizes[columns[rows]] - 1
    a = totals[is_member] / np.maximum(neighbor_counts, 1)
    b = (
        np.where(is_member, np.inf, totals / sizes).min(axis=1)
        if len(clusters) > 1
        else a
    )
    S = np.divide(
        b - a,
        np.maximum(a, b),
        out=np.zeros(len(a)),
        where=(neighbor_counts > 0) & (a != b),
    )
    return a, b, S


def compute_mean_silhouette(x: Floats, labels: Labels) -> float:
    _a, _b, S = compute_silhouettes(x, labels, select_silhouette_rows(len(x)))
    return float(S.mean())


def compute_confusion_matrix(labels: Labels, classes: Ints, k: int) -> Ints:
    """m for `k` clusters, from each point's cluster in `labels` and its true class in `classes`."""
    m = np.zeros((k, classes.max() + 1), dtype=np.intp)
    np.add.at(m, (labels, classes), 1)
    return m


def compute_purity(m: Ints) -> float:
    """The fraction of the points that are of their cluster's majority class."""
    return float(m.max(axis=1).sum() / m.sum())


def compute_accuracy(m: Ints) -> float:
    """The accuracy under the best one-to-one matching of clusters to classes.

    Dynamic programming over the subsets of the clusters finds that matching, one class at a time.
    """
    subsets = np.arange(2 ** len(m))  # bit i is set if the subset has cluster i
    max_correct = np.zeros(len(subsets))  # by subset, for the classes so far
    for class_counts in m.T:
        candidates = [max_correct]
        for cluster, count in enumerate(class_counts):
            bit = 1 << cluster
            candidates.append(
                np.where(subsets & bit, max_correct[subsets ^ bit] + count, 0)
            )
        max_correct = np.max(candidates, axis=0)
    return float(max_correct[-1] / m.sum())


def compute_entropy(counts: Ints) -> float:
    """The entropy, in bits, of the distribution that is proportional to `counts`."""
    p = counts[counts > 0] / counts.sum()
    return float(p @ np.log2(1 / p))


def compute_nmi_terms(m: Ints) -> tuple[float, float, float]:
    """The mutual information, the entropy of the classes, and the entropy of the clusters."""
    class_entropy, cluster_entropy = (
        compute_entropy(m.sum(axis=0)),
        compute_entropy(m.sum(axis=1)),
    )
    mutual_information = max(
        class_entropy + cluster_entropy - compute_entropy(m), 0
    )
    return mutual_information, class_entropy, cluster_entropy


def compute_nmi(m: Ints) -> float:
    """The normalised mutual information, from 0 to 1. It is 1 for one cluster and one class."""
    mutual_information, class_entropy, cluster_entropy = compute_nmi_terms(m)
    total_entropy = class_entropy + cluster_entropy
    return 2 * mutual_information / total_entropy if total_entropy else 1
