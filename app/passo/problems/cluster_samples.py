"""Points to cluster, labelled with the groups that they were drawn from.

Coordinates are rounded to one decimal, so that the arithmetic on screen can be checked by hand.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from passo.i18n import _
from passo.problems.samples import Sample, SampleSource

TEN_POINTS = [(1, 1), (2, 1), (1, 3), (3, 2), (6, 5), (7, 7), (8, 6), (2, 8), (3, 9), (1, 9)]
BLOB_CENTERS = [(2, 2.5), (4.5, 7.5), (10.5, 2.5), (13, 7.5)]
OUTLIERS = [(21, 8), (23, 3), (24, 6)]


def _create_sample(points: ArrayLike, group_sizes: Sequence[int]) -> Sample:
    """`points` are ordered by group."""
    labels = np.repeat(np.arange(len(group_sizes)), group_sizes)
    return Sample(np.array(points, dtype=float).round(1), labels)


def _generate_blobs(rng: np.random.Generator) -> Sample:
    points = np.repeat(BLOB_CENTERS, 30, axis=0) + rng.normal(0, 0.85, (120, 2))
    return _create_sample(points, [30] * 4)


def _generate_blobs_with_outliers(rng: np.random.Generator) -> Sample:
    blobs = np.repeat([(2, 5), (8, 5)], 20, axis=0) + rng.normal(0, 0.8, (40, 2))
    return _create_sample(np.vstack([blobs, OUTLIERS]), [20, 20 + len(OUTLIERS)])


def _generate_long_clusters(rng: np.random.Generator) -> Sample:
    heights = np.repeat([2, 5], 60) + rng.normal(0, 0.35, 120)
    return _create_sample(np.column_stack([rng.uniform(0, 16, 120), heights]), [60, 60])


def _generate_rings(rng: np.random.Generator) -> Sample:
    ring_sizes = [50, 100]
    angles = rng.uniform(0, 2 * np.pi, 150)
    radii = np.repeat([1.3, 4.5], ring_sizes) + rng.normal(0, 0.25, 150)
    return _create_sample(5 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]), ring_sizes)


def _generate_uniform_points(rng: np.random.Generator) -> Sample:
    return Sample(rng.uniform((0, 0), (16, 9), (200, 2)).round(1))


CLUSTER_SOURCES: Mapping[str, SampleSource] = {
    "small": SampleSource(
        _("Ten points"), lambda _rng: _create_sample(TEN_POINTS, [4, 3, 3]), is_random=False
    ),
    "blobs": SampleSource(_("Four blobs"), _generate_blobs),
    "outliers": SampleSource(_("Outliers"), _generate_blobs_with_outliers),
    "long": SampleSource(_("Long clusters"), _generate_long_clusters),
    "rings": SampleSource(_("Two rings"), _generate_rings),
    "uniform": SampleSource(_("No clusters"), _generate_uniform_points),
}
