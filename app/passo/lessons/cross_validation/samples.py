"""The cross-validation lesson's data sets."""

from itertools import product

import numpy as np

from passo.problems.samples import SOURCES, Sample, SampleSource
from passo.sdk import _


def generate_sorted_sample(
    rng: np.random.Generator, class_sizes: tuple[int, int] = (16, 4), std: float = 0.6
) -> Sample:
    """Two Gaussian clusters, with every row of class 0 before those of class 1."""
    y = np.repeat([0, 1], class_sizes)
    return Sample((rng.normal(0, std, (len(y), 2)) + y[:, None] * (3, 2)).round(2), y)


def _generate_drifting_sample(rng: np.random.Generator) -> Sample:
    """A daily reading that is high or low. The two classes swap readings every fifteen days."""
    days = np.arange(60)
    levels = days % 2
    readings = (2 * levels - 1 + rng.normal(0, 0.15, 60)).round(2)
    return Sample(np.column_stack([days + 1, readings]), (levels + days // 15) % 2, axes=(_("day"), "x"))


def _generate_twenty_points(rng: np.random.Generator) -> Sample:
    """A jittered 5×4 grid in random order, so that no points overlap. The boundary is a noisy diagonal."""
    grid = 2 * np.array(list(product(range(5), range(4))))
    points = grid + rng.uniform(0.5, 1.5, (20, 2))
    x = points[rng.random(20).argsort()].round(1)
    scores = x.sum(axis=1) + rng.normal(0, 1.6, 20)
    return Sample(x, (scores > np.median(scores)).astype(np.intp))


CROSS_VALIDATION_SOURCES = {
    "twenty": SampleSource(_("Twenty points"), _generate_twenty_points),
    "sorted": SampleSource(_("Sorted by class"), generate_sorted_sample),
    "drifting": SampleSource(_("A rule that drifts"), _generate_drifting_sample),
    **SOURCES,
}
