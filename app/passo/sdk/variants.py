"""Helpers for `Lesson.create_variant`."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeVar

from passo.sdk.params import ParamUpdates
from passo.sdk.problem import Problem

T = TypeVar("T")
ProblemT = TypeVar("ProblemT", bound=Problem[Any])
MAX_DRAWS = 50
MIN_DECISIONS = 4  # the number of questions on a worksheet


def choose_random(options: Sequence[T], rng: Random) -> T:
    """Like `rng.choice`, but uses only `rng.random`, whose stream is stable across Python versions."""
    return options[int(rng.random() * len(options))]


def generate_seed(rng: Random) -> int:
    return choose_random(range(1_000_000), rng)


def create_seed_variant(problem: object, rng: Random) -> ParamUpdates:
    """A `Lesson.create_variant` that changes only the parameter `seed`."""
    return {"seed": generate_seed(rng)}


def redraw_until(
    problem: ProblemT, draw_updates: Callable[[], ParamUpdates], is_useful: Callable[[ProblemT], bool]
) -> ParamUpdates:
    """The first updates whose problem satisfies `is_useful`, or the first drawn if none of `MAX_DRAWS` does."""
    rejected = []
    for _ in range(MAX_DRAWS):
        updates = draw_updates()
        if is_useful(problem.apply_updates(updates)):
            return updates
        rejected.append(updates)
    return rejected[0]
