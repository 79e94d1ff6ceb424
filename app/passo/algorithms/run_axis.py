"""Lets one training function compute a single run, or several runs at once.

A small network's time is mostly numpy's call overhead, which several runs can share. Their arrays are
stacked along a leading run axis: w has the shape (runs, weights), and x the shape (runs, examples, features).
A single run has no such axis. Code serves both if it counts axes from the end: `...`, `.mT` and `axis=-1`.

In a stacked step, every array has the run axis. Any other value is the same for all the runs.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.arrays import Floats, Ints, copy_read_only
from passo.algorithms.steps import Step

T = TypeVar("T")
ScalarT = TypeVar("ScalarT", bound=np.generic)
StepT = TypeVar("StepT", covariant=True)
Shape = int | tuple[int, ...]
# A Python scalar in a single run, and an array of shape (runs,) in stacked runs.
PerRun = Any


@dataclass(frozen=True)
class StackedGenerator:
    """Draws each run's numbers from that run's own generator, and stacks them."""

    rngs: Sequence[np.random.Generator]

    def random(self, size: Shape) -> Floats:
        return np.array([rng.random(size) for rng in self.rngs])

    def uniform(self, low: float, high: float, size: Shape) -> Floats:
        return np.array([rng.uniform(low, high, size) for rng in self.rngs])

    def normal(self, *, size: Shape) -> Floats:
        return np.array([rng.standard_normal(size) for rng in self.rngs])

    def integers(self, high: int, *, size: Shape) -> Ints:
        return np.array([rng.integers(high, size=size) for rng in self.rngs])

    def permutation(self, rows: Ints) -> Ints:
        """`rows` has the shape (runs, rows)."""
        shuffled_rows = rows.copy()
        for index, rng in enumerate(self.rngs):
            rng.shuffle(shuffled_rows[index])
        return shuffled_rows


RandomSource = np.random.Generator | StackedGenerator


@dataclass(frozen=True)
class Stop(Generic[StepT]):
    """Ends some runs. The training continues, so read it through `split_runs` or `end_at_stop`."""

    runs: Sequence[int]  # from `find_runs`
    step: StepT  # their last step


def find_runs(condition: PerRun) -> list[int]:
    """The indices of the runs in which `condition` is true. A single run has the index 0."""
    if isinstance(condition, np.ndarray):
        indices: list[int] = condition.nonzero()[0].tolist()
        return indices
    return [0] if condition else []


def unwrap_scalar(values: NDArray[Any] | np.generic) -> PerRun:
    """Converts a single run's numpy scalar to a Python scalar."""
    return values if values.ndim else values.item()


def stack_settings(values: Sequence[float]) -> PerRun:
    """A setting of each run, such as η, as a factor for w: shape (runs, 1), or a scalar if all are equal."""
    return values[0] if len(set(values)) == 1 else np.array(values)[:, None]


def take_rows(array: NDArray[ScalarT], rows: Ints | slice) -> NDArray[ScalarT]:
    """`array[rows]` in each run. Indices have the run axis if `array` does. A slice requires matrices."""
    if isinstance(rows, slice):
        return array[..., rows, :]
    if rows.ndim == 1:
        return array.take(rows, axis=0)
    shape = array.shape
    flat_rows = rows + _compute_row_offsets(shape[0], shape[1])
    return array.reshape(-1, *shape[2:]).take(flat_rows, axis=0)


def choose_per_run(condition: PerRun, if_true: T, if_false: T) -> T:
    """`if_true if condition else if_false` in each run, for two named tuples of one type."""
    if not isinstance(condition, np.ndarray):
        return if_true if condition else if_false
    if not condition.any():
        return if_false
    pairs = zip(_get_values(if_true), _get_values(if_false), strict=True)
    # Transposing moves the run axis to the end, where `condition` broadcasts.
    values = [
        np.where(condition, np.transpose(a), np.transpose(b)).T
        for a, b in pairs
    ]
    return type(if_true)(*values)


def extract_run(value: T, index: int) -> T:
    """Run `index` of a stacked array, step, named tuple or list. Its arrays are read-only copies."""
    extracted: Any = value
    if isinstance(value, np.ndarray):
        is_scalar = value.ndim == 1
        extracted = (
            value.item(index) if is_scalar else copy_read_only(value[index])
        )
    elif isinstance(value, list):
        extracted = [extract_run(item, index) for item in value]
    elif isinstance(value, Step) or hasattr(value, "_fields"):
        items = [extract_run(item, index) for item in _get_values(value)]
        extracted = type(value)(*items)
    result: T = extracted
    return result


def split_runs(
    steps: Iterable[T | Stop[T]], run_count: int
) -> Iterator[tuple[int, T]]:
    """Each run's index and its part of each stacked step, until every run has stopped.

    Splitting is slow, so drop the unrecorded steps first.
    """
    active_runs = list(range(run_count))
    iterator = iter(steps)
    while active_runs:
        # A run that has diverged is still computed, and may overflow.
        with np.errstate(all="ignore"):
            step = next(iterator, None)
        if step is None:
            return
        if isinstance(step, Stop):
            for index in step.runs:
                if index in active_runs:
                    active_runs.remove(index)
                    yield index, extract_run(step.step, index)
        else:
            for index in active_runs:
                yield index, extract_run(step, index)


def end_at_stop(steps: Iterable[T | Stop[T]]) -> Iterator[T]:
    """The steps of a single run, which has no run axis, up to its first `Stop`."""
    for step in steps:
        if isinstance(step, Stop):
            yield step.step
            return
        yield step


@lru_cache(maxsize=64)
def _compute_row_offsets(run_count: int, row_count: int) -> Ints:
    """The index of each run's first row among the rows of all runs: shape (runs, 1)."""
    return copy_read_only(np.arange(run_count)[:, None] * row_count)


def _get_values(record: Any) -> Sequence[Any]:
    """The field values of a named tuple or a step."""
    if isinstance(record, tuple):
        return record
    return [getattr(record, field.name) for field in fields(record)]
