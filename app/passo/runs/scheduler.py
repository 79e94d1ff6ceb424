"""A preemptive scheduler with a multilevel feedback queue.

Threads that compute at once only compete for the GIL. So one task runs at a time, and the others are
suspended or not yet started. The queues share the processor by weight, and a long task is demoted:

    interactive  the first 50 ms of whatever a client is waiting for
    extended     the rest of those tasks, up to 1.5 s, and pages that replace a preview
    training     trainings, whole or in slices
    prefetch     blocks that the player requests ahead of the current step
    batch        exports, large tables, and the slices of a long training
    long         any task past 1.5 s; one at a time

The scheduler never waits for a task to stop. A task that is inside a C function, or is blocked on a lock that
a suspended task holds, loses its time slice like any other.
"""

import asyncio
import gc
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from typing import Any, Literal, TypeVar

from passo.config import Config
from passo.runs.errors import ServerBusyError
from passo.runs.task import Task
from passo.runs.time_budget import RequestTimeoutError, TimeBudget, request_budget

T = TypeVar("T")
Priority = Literal["interactive", "extended", "training", "prefetch", "batch", "long"]
TIME_SLICE_SECONDS = 0.01
INTERACTIVE_SECONDS = 0.05
LONG_TASK_SECONDS = 1.5
RESTART_GRACE_SECONDS = 0.1  # a restart wastes the work done, so the task first gets this much longer
_is_deferred: ContextVar[bool] = ContextVar("is_deferred", default=False)


@contextmanager
def defer_tasks() -> Iterator[None]:
    """Interactive tasks that are submitted in the block start as extended ones, behind first pictures."""
    token = _is_deferred.set(True)
    try:
        yield
    finally:
        _is_deferred.reset(token)


class RestartRequired(Exception):
    """The task was aborted to free its memory while it waits at `priority`."""

    def __init__(self, priority: Priority) -> None:
        self.priority = priority


@dataclass(eq=False)
class QueueEntry:
    """A task's state in the scheduler."""

    task: Task[Any]
    priority: Priority
    is_restartable: bool
    future: asyncio.Future[Any]


@dataclass
class TaskQueue:
    weight: float  # its fraction of the processor, relative to the other queues that have entries
    concurrency: int  # of this many tasks at the front, the one that has run least is next
    max_seconds: float = inf  # a task that has run longer is demoted to `next_priority`
    next_priority: Priority = "long"
    max_suspended: int = 1  # a task that is demoted to a queue this long is aborted, and restarted later
    entries: list[QueueEntry] = field(default_factory=list)
    virtual_time: float = 0  # seconds run, divided by `weight`


class Scheduler:
    """All methods are called in the event loop."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._queues: dict[Priority, TaskQueue] = {
            "interactive": TaskQueue(400, 1, INTERACTIVE_SECONDS, "extended"),
            "extended": TaskQueue(80, 3, LONG_TASK_SECONDS, max_suspended=8),
            "training": TaskQueue(40, 2, LONG_TASK_SECONDS),
            "prefetch": TaskQueue(1, 2, LONG_TASK_SECONDS),
            "batch": TaskQueue(2, 2, LONG_TASK_SECONDS),
            "long": TaskQueue(1, 1),
        }
        # Each started task has an executor to itself. One shared pool miscounts its idle threads, and grows.
        self._idle_executors: list[ThreadPoolExecutor] = []
        self._started_entries: set[QueueEntry] = set()
        self._current_entry: QueueEntry | None = None
        self._slice_start = self._virtual_time = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._reserved_long_count = 0

    async def run_task(
        self,
        function: Callable[[], T],
        priority: Priority = "interactive",
        *,
        budget: TimeBudget | None = None,
        is_restartable: bool = True,
    ) -> T:
        """Run `function` in a thread. Raises `RequestError` on a timeout, `ServerBusyError` on a full queue.

        `budget` replaces the default limit of `max_seconds`. If `is_restartable`, `function` must have no
        side effects: under load it may be aborted and called again.
        """
        budget, shared_budget = budget or TimeBudget(self._config.max_seconds), request_budget.get()
        if shared_budget and shared_budget.remaining_seconds <= 0:
            raise RequestTimeoutError(shared_budget.create_error())
        if shared_budget and shared_budget.spent_seconds > LONG_TASK_SECONDS:
            priority = "batch"
        elif priority == "interactive" and _is_deferred.get():
            priority = "extended"
        while True:
            if self._is_full(priority):
                raise ServerBusyError
            task = Task(function, replace(budget), shared_budget)
            entry = QueueEntry(task, priority, is_restartable, asyncio.get_running_loop().create_future())
            self._enqueue_entry(entry, priority)
            self._start_next_slice()
            try:
                result: T | Exception = await entry.future
            except asyncio.CancelledError:
                self._abort_entry(entry, ServerBusyError())
                raise
            if isinstance(result, RestartRequired):
                priority = result.priority
            elif isinstance(result, Exception):
                try:
                    raise result
                finally:
                    del (
                        result,
                        entry,
                        task,
                    )  # they refer to the exception, whose traceback refers to this frame
            else:
                return result

    @contextmanager
    def reserve_long_slot(self) -> Iterator[None]:
        """Counts work that is split into short tasks against `max_long_runs`."""
        if self._is_full("long"):
            raise ServerBusyError
        self._reserved_long_count += 1
        try:
            yield
        finally:
            self._reserved_long_count -= 1

    def close(self) -> None:
        """Aborts every task, so that no thread keeps the process alive."""
        for entry in [entry for queue in self._queues.values() for entry in queue.entries]:
            self._abort_entry(entry, ServerBusyError())
        self._idle_executors.clear()  # a thread exits when its executor is freed

    def _is_full(self, priority: Priority) -> bool:
        entry_count = len(self._queues[priority].entries)
        if priority == "long":
            return entry_count + self._reserved_long_count >= self._config.max_long_runs
        return entry_count >= self._config.max_tasks

    def _start_next_slice(self) -> None:
        """Ends the current time slice and starts the next."""
        previous_entry = self._current_entry
        self._end_slice()
        self._current_entry = entry = self._select_entry()
        if previous_entry and previous_entry is not entry and not previous_entry.task.abort_error:
            previous_entry.task.suspend()
        if entry:
            entry.task.resume()
            if entry not in self._started_entries:
                self._start_entry(entry)
        if self._started_entries and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(TIME_SLICE_SECONDS, self._handle_timer)
        elif self._timer and not self._started_entries:
            self._timer.cancel()
            self._timer = None

    def _start_entry(self, entry: QueueEntry) -> None:
        self._started_entries.add(entry)
        executor = self._idle_executors.pop() if self._idle_executors else ThreadPoolExecutor(1)
        thread_future = asyncio.get_running_loop().run_in_executor(executor, entry.task.run)
        thread_future.add_done_callback(partial(self._finish_entry, entry, executor))

    def _handle_timer(self) -> None:
        self._timer = None
        self._start_next_slice()
        for entry in self._started_entries:
            entry.task.interrupt_if_needed()

    def _end_slice(self) -> None:
        """Charge the elapsed time to the current task and its queue, and demote the task if it is due."""
        now = time.monotonic()
        seconds, self._slice_start = now - self._slice_start, now
        if entry := self._current_entry:
            queue = self._queues[entry.priority]
            queue.virtual_time += seconds / queue.weight
            entry.task.elapsed_seconds += seconds
            if entry.task.elapsed_seconds > queue.max_seconds and entry in queue.entries:
                self._demote_entry(entry, queue.next_priority)

    def _select_entry(self) -> QueueEntry | None:
        """Select from the queue with the least virtual time: weighted fair queuing."""
        queues = [queue for queue in self._queues.values() if queue.entries]
        if not queues:
            return None
        queue = min(queues, key=lambda queue: queue.virtual_time)
        self._virtual_time = queue.virtual_time
        return min(queue.entries[: queue.concurrency], key=lambda entry: entry.task.elapsed_seconds)

    def _demote_entry(self, entry: QueueEntry, priority: Priority) -> None:
        queue = self._queues[priority]
        if self._is_full(priority):
            self._abort_entry(entry, ServerBusyError())
        elif entry.is_restartable and len(queue.entries) >= queue.max_suspended:
            if entry.task.elapsed_seconds > self._queues[entry.priority].max_seconds + RESTART_GRACE_SECONDS:
                self._abort_entry(entry, RestartRequired(priority))
        else:
            self._dequeue_entry(entry)
            self._enqueue_entry(entry, priority)

    def _enqueue_entry(self, entry: QueueEntry, priority: Priority) -> None:
        queue = self._queues[priority]
        queue.virtual_time = max(queue.virtual_time, self._virtual_time)  # an idle queue earns no credit
        queue.entries.append(entry)
        entry.priority = priority

    def _dequeue_entry(self, entry: QueueEntry) -> None:
        if entry in (entries := self._queues[entry.priority].entries):
            entries.remove(entry)

    def _abort_entry(self, entry: QueueEntry, error: Exception) -> None:
        self._dequeue_entry(entry)
        entry.task.abort(error)
        if entry not in self._started_entries and not entry.future.done():
            entry.future.set_result(error)

    def _finish_entry(
        self, entry: QueueEntry, executor: ThreadPoolExecutor, thread_future: asyncio.Future[Any]
    ) -> None:
        self._idle_executors.append(executor)
        self._started_entries.remove(entry)
        self._dequeue_entry(entry)
        result = thread_future.exception() or thread_future.result()
        if entry.priority == "long" and isinstance(result, Exception):
            gc.collect()  # `Cache` collects by the bytes that it stores, which exclude this task's
        if not entry.future.done():
            entry.future.set_result(result)
        self._start_next_slice()
