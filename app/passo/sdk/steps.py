"""Access to the recorded steps of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeGuard, TypeVar


class TaggedStep(Protocol):
    """What Passo requires of a step: a `Step` subclass, or a `NamedTuple` where a hot loop needs its speed."""

    @property
    def tag(self) -> str:
        """The tag of the pseudocode line that has just run."""


StepT = TypeVar("StepT", bound=TaggedStep, covariant=True)
NarrowT = TypeVar("NarrowT", bound=TaggedStep)
T = TypeVar("T")


@dataclass(slots=True)
class StepContext(Generic[StepT]):
    """The step being shown, and its position in the run."""

    step: StepT
    index: int
    steps: Sequence[TaggedStep]

    def find_previous(self, step_type: type[T]) -> T:
        """The nearest earlier step of `step_type`. Raises `LookupError` if there is none."""
        return find_last_step(self.steps, step_type, before=self.index)

    def find_latest(self, step_type: type[T]) -> T:
        """As `find_previous`, but the current step counts too."""
        return find_last_step(self.steps, step_type, before=self.index + 1)


def has_step_type(
    current: StepContext[TaggedStep], step_type: type[NarrowT]
) -> TypeGuard[StepContext[NarrowT]]:
    """`isinstance(current.step, step_type)`, in a form that narrows `current` for a type checker."""
    return isinstance(current.step, step_type)


def find_steps(steps: Sequence[object], step_type: type[T]) -> list[T]:
    """The steps of `step_type` or a subclass, in order."""
    return [step for step in steps if isinstance(step, step_type)]


def find_step_indices(steps: Sequence[object], *step_types: type) -> list[int]:
    """The indices of the steps of any of `step_types`, in order."""
    return [index for index, step in enumerate(steps) if isinstance(step, step_types)]


def find_last_step(steps: Sequence[object], step_type: type[T], before: int | None = None) -> T:
    """The last step of `step_type` whose index is less than `before`. Raises `LookupError` if there is none."""
    stop = len(steps) if before is None else before
    for index in reversed(range(stop)):
        step = steps[index]
        if isinstance(step, step_type):
            return step
    raise LookupError(f"No step before index {stop} has the type {step_type.__name__}.")


def is_last_of_tag(steps: Sequence[TaggedStep], index: int) -> bool:
    """A `Lesson.is_iteration_end` for an algorithm that runs each of its stages once."""
    return steps[index].tag != steps[index + 1].tag
