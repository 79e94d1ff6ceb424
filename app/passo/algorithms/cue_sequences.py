"""The recurrent network's task: recall a cue after several inputs of noise.

x  two inputs at each time: a cue (±1, then 0) and a noise
d  the desired answer: 1 if the cue was +1, otherwise 0
"""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.run_axis import RandomSource

BATCH_SIZE = 32
BATCHES_PER_DRAW = 10


def draw_sequences(
    count: int, length: int, max_noise: float, rng: RandomSource
) -> tuple[Floats, Floats]:
    """x (length, ..., count, 2) and d (count, 1)."""
    x, d = draw_batches(1, count, length, max_noise, rng)
    return x[0], d


def draw_batches(
    batch_count: int,
    count: int,
    length: int,
    max_noise: float,
    rng: RandomSource,
) -> tuple[Floats, Floats]:
    """The x of each batch, and their common d. The cues alternate, from +1."""
    d = 1.0 - np.arange(count)[:, None] % 2
    noise = rng.uniform(-max_noise, max_noise, (batch_count, length - 1, count))
    run_shape = noise.shape[:-3]
    x = np.zeros((batch_count, length, *run_shape, count, 2))
    x[:, 0, ..., 0] = 2 * d[:, 0] - 1
    noise = noise.round(1) + 0.0  # adding 0.0 turns −0.0 into 0.0
    x[:, 1:, ..., 1] = np.moveaxis(noise, (-3, -2), (0, 1))
    return x, d


def generate_batches(
    batch_count: int, length: int, max_noise: float, rng: RandomSource
) -> Iterator[tuple[Floats, Floats]]:
    """x and d for each batch. Drawing several at once saves numpy calls."""
    for start in range(0, batch_count, BATCHES_PER_DRAW):
        drawn_count = min(BATCHES_PER_DRAW, batch_count - start)
        batches, d = draw_batches(
            drawn_count, BATCH_SIZE, length, max_noise, rng
        )
        for x in batches:
            yield x, d
