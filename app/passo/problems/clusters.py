"""A large data set for benchmarks."""

from typing import Any

import numpy as np

from passo.algorithms.arrays import create_rng


def generate_survey_rows(fraction: float) -> list[list[Any]]:
    """Benchmark data: `fraction` of 5,000 rows, each with two features and a noisy linear label of 1 or −1."""
    rng = create_rng(0, "data")
    x = rng.normal(size=(round(5000 * fraction), 2)).round(3)
    scores = x.sum(axis=1) + 0.5 * rng.normal(size=len(x))
    labels = np.where(scores > 0, 1, -1)
    return [[*point, label] for point, label in zip(x.tolist(), labels.tolist(), strict=True)]
