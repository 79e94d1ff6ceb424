"""For a lesson that is slow only on large inputs, whose preview is then its first step."""

from typing import Any

from passo.sdk.problem import Problem

__all__ = ["INITIAL_PROGRESS", "MAX_FAST_ROW_COUNT", "estimate_progress", "has_many_rows"]

MAX_FAST_ROW_COUNT = 500
INITIAL_PROGRESS = 0.05  # exceeds a preview's fraction; a run of unknown length stays at it


def has_many_rows(problem: Problem[Any]) -> bool:
    """A `Lesson.is_slow`: whether the user's data have more than `MAX_FAST_ROW_COUNT` rows."""
    return len(problem.get_user_rows()) > MAX_FAST_ROW_COUNT


def estimate_progress(iteration: int, max_iterations: int) -> float:
    """For `Lesson.get_training_progress`: a fraction that rises from `INITIAL_PROGRESS`, and stays below 1."""
    return INITIAL_PROGRESS + (1 - INITIAL_PROGRESS) * iteration / (max_iterations + 1)
