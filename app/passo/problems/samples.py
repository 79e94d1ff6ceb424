"""Data sets of points. Synthetic ones are rounded, so that the arithmetic on screen can be checked by hand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from passo.algorithms.arrays import Floats, Ints, create_rng
from passo.i18n import _


@dataclass(frozen=True, eq=False)
class Sample:
    """A data set. Without labels, it is for clustering, or for regression of column 1 of `x` on column 0."""

    x: Floats  # shape (n, features)
    y: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))  # class indices, shape (n,) or (0,)
    classes: Sequence[str] = tuple("ABCDEFGH")  # the untranslated name of each class
    axes: Sequence[str] = ("x₁", "x₂")  # the untranslated name of each axis

    @property
    def class_count(self) -> int:
        """The highest class index plus 1, or 0 without labels."""
        return int(self.y.max(initial=-1)) + 1

    @cached_property
    def one_hot(self) -> Floats:
        """The labels in one-hot encoding, shape (n, class_count)."""
        return np.eye(self.class_count)[self.y]


@dataclass(frozen=True)
class SampleSource:
    """A built-in data set, as an entry of a lesson's data menu."""

    title: str  # untranslated
    generate: Callable[[np.random.Generator], Sample]
    is_random: bool = True  # whether the sample depends on the seed

    def create_sample(self, seed: int) -> Sample:
        """Generate the sample from the data stream of `seed`."""
        sample = self.generate(create_rng(seed, "data"))
        return replace(sample, x=sample.x + 0.0)  # turns −0.0 into 0.0, as a round trip through a link does


def create_fixed_source(
    title: str, points: ArrayLike, labels: ArrayLike = (), **names: Sequence[str]
) -> SampleSource:
    """A source that always gives `points` and `labels`. `names` can set the sample's `classes` and `axes`."""
    sample = Sample(np.array(points, dtype=float), np.array(labels, dtype=np.intp), **names)
    return SampleSource(title, lambda _rng: sample, is_random=False)


def create_gaussian_source(
    title: str, centers: Sequence[tuple[float, float]], spread: ArrayLike, labels: Sequence[int], count: int
) -> SampleSource:
    """`count` points from a Gaussian around each of `centers` in turn. `labels` has each Gaussian's class.

    `spread` is the standard deviation, or a 2×2 linear transformation of the noise for each Gaussian.
    """

    def generate_sample(rng: np.random.Generator) -> Sample:
        components = np.arange(count) % len(centers)
        noise = rng.normal(size=(count, 2))
        scale = np.asarray(spread)
        offsets = np.einsum("ni,nij->nj", noise, scale[components]) if scale.ndim == 3 else noise * scale
        return Sample((np.array(centers)[components] + offsets).round(2), np.array(labels)[components])

    return SampleSource(title, generate_sample)


def create_moons_source(title: str, noise: float, count: int, flipped_count: int = 0) -> SampleSource:
    """Two interleaved half circles with Gaussian `noise`. The first `flipped` of `count` labels are inverted."""

    def generate_sample(rng: np.random.Generator) -> Sample:
        y, class_size = np.arange(count) % 2, count // 2
        angles = np.pi * (rng.random(class_size).argsort().repeat(2) + 0.5) / class_size
        arcs = np.column_stack([np.cos(angles) - 0.5, 1.15 * np.sin(angles) - 0.25]) * (2 - 4 * y[:, None])
        y[:flipped_count] = 1 - y[:flipped_count]
        return Sample((arcs + rng.normal(0, noise, (count, 2))).round(2), y)

    return SampleSource(title, generate_sample)


def generate_rings(rng: np.random.Generator) -> Sample:
    """80 points on two concentric circles: class 0 outside, and class 1 inside."""
    y, angles = np.arange(80) % 2, 2 * np.pi * (np.arange(80) + rng.random(80)) / 80
    radii = 2.2 - 1.4 * y + rng.normal(0, 0.22, 80)
    return Sample((radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])).round(2), y)


def generate_spirals(rng: np.random.Generator) -> Sample:
    """160 points on two interleaved spirals, one for each class."""
    y, fractions = np.arange(160) % 2, np.sqrt(np.linspace(0.02, 1, 80)).repeat(2)
    angles = 3 * np.pi * fractions + np.pi * y
    arms = 3 * fractions[:, None] * np.column_stack([np.sin(angles), np.cos(angles)])
    return Sample((arms + rng.normal(0, 0.05, (160, 2))).round(2), y)


def generate_arc(rng: np.random.Generator) -> Sample:
    """40 unlabelled points along an elliptical arc."""
    angles = np.linspace(-0.12, 1.12, 40) * np.pi
    points = np.column_stack([2 * np.cos(angles), 1.7 * np.sin(angles) - 0.6])
    return Sample((points + rng.normal(0, 0.08, (40, 2))).round(2))


def create_wave_source(title: str, count: int, noise: float) -> SampleSource:
    """`count` points of a sine wave on a linear trend, with Gaussian `noise`, in order of x from −1 to 2."""

    def generate_sample(rng: np.random.Generator) -> Sample:
        x = np.linspace(-1, 2, count) + rng.uniform(-0.9, 0.9, count) / count
        y = 2 + 1.5 * np.sin(2 * x - 0.6) + 0.5 * x + rng.normal(0, noise, count)
        return Sample(np.column_stack([x, y]).round(2), axes=("x", "y"))

    return SampleSource(title, generate_sample)


STUDY_HOURS = [
    0.5,
    0.75,
    1,
    1.25,
    1.5,
    1.75,
    1.75,
    2,
    2.25,
    2.5,
    2.75,
    3,
    3.25,
    3.5,
    4,
    4.25,
    4.5,
    4.75,
    5,
    5.5,
]
PASS_LABELS = [int(digit) for digit in "00000010101010111111"]
EXAM_CLASS_NAMES = (_("failed"), _("passed"))

SOURCES: Mapping[str, SampleSource] = {
    # From Wikipedia's article on logistic regression.
    "hours": create_fixed_source(
        _("Hours studied"),
        np.array(STUDY_HOURS)[:, None],
        PASS_LABELS,
        classes=EXAM_CLASS_NAMES,
        axes=(_("hours"), ""),
    ),
    "apart": create_gaussian_source(_("Two clouds, apart"), [(-1.4, -0.8), (1.4, 0.8)], 0.55, [0, 1], 30),
    "mixed": create_gaussian_source(
        _("Two clouds, overlapping"), [(-0.9, -0.5), (0.9, 0.5)], 1.2, [0, 1], 40
    ),
    "three": create_gaussian_source(
        _("Three classes"), [(-1.8, -0.9), (1.8, -0.9), (0, 1.5)], 0.72, [0, 1, 2], 45
    ),
    "xor": create_gaussian_source(_("XOR"), [(-1, -1), (-1, 1), (1, 1), (1, -1)], 0.42, [0, 1, 0, 1], 60),
    "rings": SampleSource(_("A disc in a ring"), generate_rings),
    "spirals": SampleSource(_("Two spirals"), generate_spirals),
    "arc": SampleSource(_("An arc"), generate_arc),
    "moons": create_moons_source(_("Two moons"), 0.2, 80),
    "noisy": create_moons_source(_("Two noisy moons"), 0.85, 80),
    "wave": create_wave_source(_("A noisy wave"), 25, 0.35),
    "long-wave": create_wave_source(_("A wave, many points"), 161, 0.35),
}
