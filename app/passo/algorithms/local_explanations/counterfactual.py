"""The nearest counterfactual (Wachter and others, 2018), found
by searching rings of increasing radius.

x           the example to explain
u           offsets from x, in standard deviations of the two
            attributes that vary; shape (count, 2)
f           the model: from offsets to probabilities
p           the model's prediction for each offset
directions  the unit vectors along which x may move
low, high   the range of the data, as offsets
"""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.black_boxes import Model
from passo.algorithms.steps import Step

MIN_RING_SPACING = 0.15  # in standard deviations
SPACING_DIVISOR = 8  # beyond that, the spacing is the inner radius over this
BISECTION_COUNT = 24


class SearchStarted(Step, tag="start"):
    pass


class RadiusStep(Step):
    radius: float


class QueryStep(RadiusStep):
    u: Floats
    p: Floats


class RingTested(QueryStep, tag="ring"):
    has_flip: bool  # whether the predicted class changes somewhere on the ring


class Refined(QueryStep, tag="refine"):
    inner_radius: float  # the interval that bisection starts from
    outer_radius: float


class RangeExceeded(RadiusStep, tag="no-path"):
    pass


class CounterfactualFound(RadiusStep, tag="finished"):
    offset: Floats


def find_counterfactual(
    f: Model, directions: Floats, low: Floats, high: Floats
) -> Iterator[Step]:
    # [start] take the example x
    is_positive = f(np.zeros((1, 2)))[0] > 0.5
    yield SearchStarted()

    # [ring] try ever wider rings round x
    radius = 0.0
    is_flipped = np.zeros(len(directions), dtype=bool)
    while not is_flipped.any():
        radius += max(MIN_RING_SPACING, radius / SPACING_DIVISOR)
        u = radius * directions
        is_in_range = ((low <= u) & (u <= high)).all(axis=1)
        u, directions = u[is_in_range], directions[is_in_range]
        if is_in_range.any():
            p = f(u)
            is_flipped = (p > 0.5) != is_positive
            yield RingTested(radius, u, p, bool(is_flipped.any()))

        # [no-path] if they leave the data: give up
        if not is_in_range.any():
            yield RangeExceeded(radius)
            return

    # [refine] where the answer flips, close in on it
    directions = directions[is_flipped]
    previous_radius = compute_previous_radius(radius)
    radii = bisect_radii(f, directions, is_positive, previous_radius, radius)
    u = radii * directions
    yield Refined(float(radii.min()), u, f(u), previous_radius, radius)

    # [finished] return the nearest
    nearest = radii.argmin()
    yield CounterfactualFound(float(radii[nearest, 0]), u[nearest])


def compute_previous_radius(radius: float) -> float:
    """The radius of the ring before the one at `radius`."""
    # A spacing of 1/8 of the inner radius is 1/9 of the outer one.
    return radius - max(MIN_RING_SPACING, radius / (SPACING_DIVISOR + 1))


def bisect_radii(
    f: Model,
    directions: Floats,
    is_positive: bool,
    inner_radius: float,
    outer_radius: float,
) -> Floats:
    """For each direction, a radius just past the change of class.

    `is_positive` is the class of x. Shape: (len(directions), 1).
    """
    inner = np.full((len(directions), 1), inner_radius)
    outer = np.full((len(directions), 1), outer_radius)
    for _ in range(BISECTION_COUNT):
        middle = (inner + outer) / 2
        p = f(middle * directions)
        is_flipped = (p[:, None] > 0.5) != is_positive
        inner = np.where(is_flipped, inner, middle)
        outer = np.where(is_flipped, middle, outer)
    return outer
