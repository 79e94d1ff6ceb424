"""Lets a lesson record a long run without an object for each step."""

from collections.abc import Sequence
from typing import Protocol

from passo.sdk.steps import StepT


class StepStore(Protocol[StepT]):
    """Runs an algorithm in batches, and keeps what it needs to give its steps, such as columns or checkpoints.

    Its steps must equal those of `Lesson.generate_steps`. The recorder checks the limits between two batches,
    and discards a store that raises. It calls the other methods only after the first batch.
    """

    def record_batch(self, step_count: int) -> bool:
        """Record about `step_count` more steps, or a millisecond's worth. Return False if none was left."""

    def __len__(self) -> int:
        """The number of steps recorded so far."""

    def get_last_step(self) -> StepT:
        """The last step recorded so far, for `Lesson.get_training_progress`."""

    def estimate_bytes(self) -> int:
        """The memory that `create_steps()` retains, with any cache of its own at its largest."""

    def create_steps(self) -> Sequence[StepT]:
        """The steps so far, for `Lesson.build_result` and the view. Later batches must not change them."""

    def find_iteration_ends(self) -> Sequence[int]:
        """The indices of the steps so far that end an iteration, always with the first and the last."""
