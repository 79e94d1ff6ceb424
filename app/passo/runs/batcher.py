"""Trains queued runs together, for lessons that declare a `Batching`.

No run waits for a batch to fill. Trainings with one key take turns, and those that queue during a turn form
the next batch. So an idle server trains each run alone, and the batches grow with the load.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from passo.config import Config
from passo.runs.errors import RequestError
from passo.runs.recorder import Recorder, Run
from passo.runs.scheduler import LONG_TASK_SECONDS, Scheduler
from passo.runs.spec import RunSpec
from passo.runs.time_budget import TimeBudget
from passo.sdk.batching import Batching
from passo.sdk.steps import TaggedStep

T = TypeVar("T")
logger = logging.getLogger(__name__)
MAX_BATCH_SIZE = 16
MAX_TURN_SECONDS = LONG_TASK_SECONDS
SETUP_SECONDS = 0.2  # that a batch may use before its progress is extrapolated


@dataclass(eq=False)
class _Member:
    spec: RunSpec
    run: Run | None = None  # set if a batch trained it


@dataclass
class _Group:
    """The trainings that have one key."""

    turn_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    waiting_members: list[_Member] = field(default_factory=list)


class Batcher:
    """All methods are called in the event loop."""

    def __init__(self, config: Config, scheduler: Scheduler) -> None:
        self._config, self._scheduler = config, scheduler
        self._groups: WeakValueDictionary[Hashable, _Group] = WeakValueDictionary()

    async def train(self, spec: RunSpec, train_alone: Callable[[], Awaitable[T]]) -> Run | T:
        """Return the run of `spec` from a batch, or else the result of `train_alone`.

        If a batch is too slow or fails, each member trains alone, so its limits do not depend on the others.
        """
        batching = spec.lesson.batching
        if batching is None:
            return await train_alone()
        key = await self._scheduler.run_task(lambda: batching.get_key(spec.problem))
        if key is None:
            return await train_alone()
        group, member = self._groups.setdefault((spec.lesson.slug, key), _Group()), _Member(spec)
        group.waiting_members.append(member)
        solo_task = None
        async with group.turn_lock:
            if member in group.waiting_members:
                members = group.waiting_members[:MAX_BATCH_SIZE]
                del group.waiting_members[:MAX_BATCH_SIZE]
                if len(members) > 1:
                    await self._train_members(batching, members)
                else:
                    solo_task = asyncio.ensure_future(train_alone())
                    await asyncio.wait([solo_task], timeout=MAX_TURN_SECONDS)
        return member.run or await (solo_task or train_alone())

    async def _train_members(self, batching: Batching[Any, Any], members: Sequence[_Member]) -> None:
        specs = [member.spec for member in members]
        budget = TimeBudget(min(MAX_TURN_SECONDS, self._config.max_seconds))
        try:
            runs = await self._scheduler.run_task(
                lambda: record_batch(batching, specs, self._config), "training", budget=budget
            )
        except RequestError:
            return
        except Exception:
            logger.exception("Failed to train a batch of %s", specs[0].lesson.slug)
            return
        for member, run in zip(members, runs, strict=False):
            member.run = run


def record_batch(batching: Batching[Any, Any], specs: Sequence[RunSpec], config: Config) -> list[Run]:
    """Return a run for each of `specs`, or none if at its pace the batch would exceed `MAX_TURN_SECONDS`."""
    start_time = time.thread_time()
    get_progress = specs[0].lesson.get_training_progress
    step_lists: list[list[TaggedStep]] = [[] for _spec in specs]
    progress_fraction = 0.0
    for index, step in batching.generate_steps([spec.problem for spec in specs]):
        step_lists[index].append(step)
        if get_progress:
            progress_fraction = max(progress_fraction, get_progress(specs[index].problem, step))
            if time.thread_time() - start_time > SETUP_SECONDS + progress_fraction * MAX_TURN_SECONDS:
                return []
    return [
        Recorder(spec, config, steps=steps).record_run()
        for spec, steps in zip(specs, step_lists, strict=True)
    ]
