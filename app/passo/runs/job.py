"""Records one run as tasks of the scheduler: in a single task, or in time slices.

    PENDING ──▶ RUNNING ──▶ COMPLETED
                 ▲  │  └──▶ FAILED
                 │  ▼
                PAUSED

A transient error, such as `ServerBusyError`, returns a running job to its previous state.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from enum import Enum, auto
from functools import partial
from math import inf

from passo.config import Config
from passo.runs.errors import RequestError
from passo.runs.recorder import Recorder, Run
from passo.runs.scheduler import LONG_TASK_SECONDS, Priority, Scheduler
from passo.runs.spec import RunSpec
from passo.runs.time_budget import RUN_TIMEOUT_MESSAGE, TimeBudget

MAX_YIELD_SECONDS = 0.05


class JobState(Enum):
    PENDING = auto()  # no step is recorded
    RUNNING = auto()  # a task is queued or running
    PAUSED = auto()  # between two time slices; the recorder holds the steps so far
    COMPLETED = auto()  # the run was returned to the caller
    FAILED = auto()  # the run exceeded a limit or rejected its input; each further call raises that error


class RunJob:
    """All methods are called in the event loop. A completed or failed job holds no parameters or steps."""

    def __init__(self, spec: RunSpec, config: Config, scheduler: Scheduler) -> None:
        self.state = JobState.PENDING
        self._scheduler, self._max_seconds = scheduler, config.max_seconds
        yield_callback = partial(_yield_to_event_loop, asyncio.get_running_loop())
        self._create_recorder: Callable[[], Recorder] | None = partial(Recorder, spec, config, yield_callback)
        self._recorder: Recorder | None = None  # kept between time slices
        self._error: RequestError | None = None

    @property
    def progress_fraction(self) -> float:
        """The fraction of the training that is recorded."""
        if self.state is JobState.COMPLETED:
            return 1
        return self._recorder.progress_fraction if self._recorder else 0

    @property
    def retained_bytes(self) -> int:
        """The estimated size of the steps that a paused job holds."""
        return self._recorder.paused_bytes if self._recorder else 0

    async def record_run(self, max_fraction: float = inf, priority: Priority = "interactive") -> Run:
        """Record from the first step in one task. A training stops at `max_fraction`, and gives a preview."""
        budget = TimeBudget(self._max_seconds, RUN_TIMEOUT_MESSAGE)
        with self._enter_running_state() as create_recorder:
            # The recorder is local to the task, so a restart frees its steps and starts afresh.
            run = await self._scheduler.run_task(
                lambda: create_recorder().record_run(max_fraction), priority, budget=budget
            )
        self._finish(JobState.COMPLETED)
        return run

    async def run_time_slice(self, cpu_seconds: float) -> Run | None:
        """Record for `cpu_seconds` more. Return the run if it is complete, or else pause and return None.

        Once the job has used `LONG_TASK_SECONDS`, its slices count against `Config.max_long_runs`.
        """
        with self._enter_running_state() as create_recorder:
            recorder = self._recorder = self._recorder or create_recorder()
            budget = TimeBudget(self._max_seconds, RUN_TIMEOUT_MESSAGE, recorder.cpu_seconds)
            is_long = recorder.cpu_seconds > LONG_TASK_SECONDS
            priority: Priority = "batch" if is_long else "training"
            with self._scheduler.reserve_long_slot() if is_long else nullcontext():
                run = await self._scheduler.run_task(
                    partial(recorder.advance, cpu_seconds), priority, budget=budget, is_restartable=False
                )
        if run is None:
            self.state = JobState.PAUSED
        else:
            self._finish(JobState.COMPLETED)
        return run

    @contextmanager
    def _enter_running_state(self) -> Iterator[Callable[[], Recorder]]:
        """Yield the recorder factory. If the block raises, fail the job or restore its previous state."""
        if self._error:
            raise self._error.without_traceback()
        if self.state is JobState.RUNNING or self._create_recorder is None:
            raise RuntimeError(f"A job must be PENDING or PAUSED to run; this one is {self.state.name}.")
        previous_state, self.state = self.state, JobState.RUNNING
        try:
            yield self._create_recorder
        except BaseException as error:
            self.state = previous_state
            if isinstance(error, RequestError) and not error.is_transient:
                self._error = error.without_traceback()
                self._finish(JobState.FAILED)
            raise

    def _finish(self, state: JobState) -> None:
        self.state = state
        self._create_recorder = self._recorder = None


def _yield_to_event_loop(loop: asyncio.AbstractEventLoop) -> None:
    """Block for one iteration of `loop`, which otherwise waits for the GIL after every system call."""
    iteration_done = threading.Event()
    loop.call_soon_threadsafe(loop.call_soon, iteration_done.set)
    iteration_done.wait(MAX_YIELD_SECONDS)
