"""Detects inputs whose scales differ enough to stall a learning rule that has one rate for all weights."""

import numpy as np
from numpy.typing import ArrayLike

MIN_SCALE_RATIO = 100


def has_unequal_scales(points: ArrayLike) -> bool:
    """Whether one column's magnitude is `MIN_SCALE_RATIO` times another's. All-zero columns are ignored."""
    magnitudes = np.abs(np.asarray(points, dtype=float)).max(axis=0)
    return bool(
        magnitudes.max()
        >= MIN_SCALE_RATIO * magnitudes[magnitudes > 0].min(initial=np.inf)
    )
