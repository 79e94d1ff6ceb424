"""Kohonen's self-organising map, after Haykin, Neural
Networks and Learning Machines, section 9.3.

n        the number of inputs presented so far
x        the current input: one row of the data
w        each neuron's weights: a point among the data
lattice  each neuron's fixed position on the lattice
i        the winner: the neuron whose w is nearest to x
h        the neighbourhood exp(−d² / 2σ²), where d is the
         distance from the winner on the lattice
eta      η, the learning rate
sigma    σ, the width of the neighbourhood
units    the divisor of each coordinate in a distance
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from passo.algorithms.arrays import (
    Floats,
    compute_squared_distances,
    should_record_iteration,
)
from passo.algorithms.precision import find_offset
from passo.algorithms.steps import Step

DETAILED_INPUTS = 4  # the first inputs, which are recorded as three steps each
FINAL_ETA, FINAL_SIGMA = 0.05, 0.5


class MapStep(Step):
    n: int
    w: Floats
    eta: float
    sigma: float


class Started(MapStep, tag="start"): ...


class InputStep(MapStep):
    example: int  # the row index of x
    i: int


class Competed(InputStep, tag="compete"): ...


class Cooperated(InputStep, tag="cooperate"): ...


class Adapted(InputStep, tag="adapt"): ...


class Ordered(MapStep, tag="ordered"): ...


class Finished(MapStep, tag="finished"): ...


class State(NamedTuple):
    """The variables of `train_map`, cheaper to build than a `step_type`."""

    step_type: type[InputStep]
    n: int
    w: Floats
    eta: float
    sigma: float
    example: int
    i: int


@dataclass(frozen=True)
class Schedule:
    """η and σ decay exponentially while ordering, and then stay constant."""

    initial_eta: float
    initial_sigma: float
    ordering_count: int  # of inputs
    convergence_count: int

    @property
    def input_count(self) -> int:
        return self.ordering_count + self.convergence_count

    def compute_eta_and_sigma(self, n: int) -> tuple[float, float]:
        """The values for input number `n`, counted from 1."""
        progress = min((n - 1) / self.ordering_count, 1)
        eta_ratio = min(FINAL_ETA / self.initial_eta, 1)
        sigma_ratio = min(FINAL_SIGMA / self.initial_sigma, 1)
        return (
            self.initial_eta * eta_ratio**progress,
            self.initial_sigma * sigma_ratio**progress,
        )


def train_map(
    data: Floats,
    units: Floats,
    lattice: Floats,
    schedule: Schedule,
    rng: np.random.Generator,
) -> Iterator[MapStep | State]:
    # [start] w ← small random values
    noise = rng.random((len(lattice), 2)) - 0.5
    w = data.mean(axis=0) + noise * np.ptp(data, axis=0) * 0.4
    eta, sigma = schedule.compute_eta_and_sigma(1)
    yield Started(0, w, eta, sigma)

    examples = (rng.random(schedule.input_count) * len(data)).astype(int)
    # These shapes spare the loop some broadcasting, which is slow.
    d_squared = compute_squared_distances(lattice, lattice)[..., None]
    units = np.tile(units, (len(w), 1))

    # [] for each input x, drawn at random:
    for n, example in enumerate(examples.tolist(), 1):
        # [compete] i ← the neuron nearest to x
        differences = data[example] - w
        squares = np.square(differences / units)
        i = int((squares[:, 0] + squares[:, 1]).argmin())
        yield State(Competed, n, w, eta, sigma, example, i)

        # [cooperate] h ← closeness to i on the lattice
        h = compute_neighborhood(d_squared[i], sigma)
        yield State(Cooperated, n, w, eta, sigma, example, i)

        # [adapt] w ← w + η h (x − w)
        w = w + eta * h * differences
        yield State(Adapted, n, w, eta, sigma, example, i)

        # [ordered] shrink η and σ, until ordered
        if n == schedule.ordering_count:
            yield Ordered(n, w, eta, sigma)
        if n <= schedule.ordering_count:
            eta, sigma = schedule.compute_eta_and_sigma(n + 1)

    # [finished] return the map
    yield Finished(n, w, eta, sigma)


def compute_neighborhood(d_squared: Floats, sigma: float) -> Floats:
    """h for every neuron, from its d² to the winner."""
    return np.asarray(np.exp(d_squared / (-2 * sigma**2)))


def record_map(
    data: Floats,
    units: Floats,
    lattice: Floats,
    schedule: Schedule,
    rng: np.random.Generator,
) -> Iterator[MapStep]:
    """The recorded steps of `train_map`, run near 0 to limit rounding error.

    After the first inputs, it keeps only `Adapted`, at growing intervals.
    """
    offset = find_offset(data)
    for state in train_map(data - offset, units, lattice, schedule, rng):
        if not isinstance(state, State):
            yield replace(state, w=state.w + offset)
        elif state.n <= DETAILED_INPUTS or (
            state.step_type is Adapted
            and should_record_iteration(state.n, DETAILED_INPUTS)
        ):
            step_type, n, w, eta, sigma, example, i = state
            yield step_type(n, w + offset, eta, sigma, example, i)


def compute_quantization_error(data: Floats, w: Floats) -> float:
    """The mean distance from an input to its winner."""
    squared_distances = compute_squared_distances(w, data)
    return float(np.sqrt(squared_distances.min(axis=0)).mean())


def compute_topographic_error(
    data: Floats, w: Floats, lattice: Floats
) -> float:
    """The fraction of inputs whose two nearest neurons are not adjacent on the lattice."""
    squared_distances = compute_squared_distances(data, w)
    first, second = squared_distances.argpartition(1, axis=1)[:, :2].T
    is_apart = np.abs(lattice[first] - lattice[second]).max(axis=1) > 1
    return float(is_apart.mean())
