"""Lets the server train several runs of a lesson at once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

ProblemT = TypeVar("ProblemT")
StepT = TypeVar("StepT")


@dataclass(frozen=True)
class Batching(Generic[ProblemT, StepT]):
    """For a training whose time is mostly numpy's call overhead, which a batch of runs shares.

    Each problem's steps must equal those of `Lesson.generate_steps` bit for bit, whatever else is in the batch.
    """

    # Problems with equal keys can train together. With None, a problem trains alone.
    get_key: Callable[[ProblemT], Hashable | None]
    # Yields the index of a problem, and that problem's next step.
    generate_steps: Callable[[Sequence[ProblemT]], Iterable[tuple[int, StepT]]]
