"""The default `StepStore`: a list of the objects that the algorithm yields."""

import sys
from collections.abc import Iterable
from dataclasses import fields
from itertools import islice
from typing import Any

from passo.sdk.lesson import AnyLesson
from passo.sdk.steps import TaggedStep

SIZE_SAMPLE_COUNT = 32
STEP_OVERHEAD_BYTES = 200


class StepList:
    def __init__(self, lesson: AnyLesson, steps: Iterable[TaggedStep]) -> None:
        self._lesson, self._step_iterator = lesson, iter(steps)
        self._steps: list[TaggedStep] = []

    def record_batch(self, step_count: int) -> bool:
        previous_count = len(self._steps)
        self._steps += islice(self._step_iterator, step_count)
        return len(self._steps) > previous_count

    def __len__(self) -> int:
        return len(self._steps)

    def get_last_step(self) -> TaggedStep:
        return self._steps[-1]

    def estimate_bytes(self) -> int:
        """Extrapolate from sampled steps, without the values that each shares with its predecessor."""
        steps = self._steps
        stride = len(steps) // SIZE_SAMPLE_COUNT | 1  # odd, so that alternating step types are both sampled
        sample_sizes = []
        for index in range(0, len(steps), stride):
            shared_ids = set(map(id, _get_step_values(steps[index - 1]))) if index else set()
            new_values = [value for value in _get_step_values(steps[index]) if id(value) not in shared_ids]
            sample_sizes.append(STEP_OVERHEAD_BYTES + sum(map(sys.getsizeof, new_values)))
        return sum(sample_sizes) * len(steps) // len(sample_sizes)

    def create_steps(self) -> list[TaggedStep]:
        return self._steps.copy()

    def find_iteration_ends(self) -> list[int]:
        return self._lesson.find_iteration_ends(self._steps)


def _get_step_values(step: Any) -> list[Any]:
    """The field values of a named tuple or a dataclass."""
    return list(step) if isinstance(step, tuple) else [getattr(step, field.name) for field in fields(step)]
