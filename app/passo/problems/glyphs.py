"""8×8 binary images, for the lessons on images."""

from collections.abc import Mapping

import numpy as np

from passo.algorithms.arrays import Floats
from passo.problems.samples import Sample


def _parse_bitmap(rows: str) -> Floats:
    """Convert space-separated `rows` to a matrix with 1 for "#" and 0 for any other character."""
    return np.array([[float(pixel == "#") for pixel in row] for row in rows.split()])


GLYPHS: Mapping[str, Floats] = {
    "seven": _parse_bitmap("........ .######. .######. .....##. ....##.. ...##... ...##... ........"),
    "zero": _parse_bitmap("........ ..####.. .##..##. .##..##. .##..##. .##..##. ..####.. ........"),
    "two": _parse_bitmap("........ ..####.. .#...##. ....##.. ...##... ..##.... .######. ........"),
    "square": _parse_bitmap("........ ........ ..####.. ..####.. ..####.. ..####.. ........ ........"),
    "line": _parse_bitmap("...#.... " * 8),
}
DIGITS = ("seven", "zero", "two")


def generate_noisy_digits(rng: np.random.Generator) -> Sample:
    """240 flattened images of `DIGITS`, each shifted by up to a pixel, with reduced contrast and noise."""
    y = np.arange(240) % len(DIGITS)
    shifted = [np.roll(GLYPHS[DIGITS[label]], rng.integers(-1, 2, 2), (0, 1)).ravel() for label in y]
    x = 0.2 + 0.6 * np.array(shifted) + rng.normal(0, 0.06, (len(y), 64))
    return Sample(x.clip(0, 1).round(2), y, classes=("7", "0", "2"))
