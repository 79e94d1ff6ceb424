"""The scheduler preempts and stops tasks that do not cooperate. No test compares a duration with a threshold."""

import asyncio
import gc
import threading
import time
import weakref
from functools import cached_property

import numpy as np
import pytest

from passo.config import Config
from passo.runs.errors import RequestError, ServerBusyError
from passo.runs.scheduler import Scheduler, defer_tasks
from passo.runs.time_budget import RequestTimeoutError, TimeBudget

NO_TIMEOUT = 600


def run_scenario(scenario, **config):
    async def run_with_scheduler():
        scheduler = Scheduler(Config(**{"max_seconds": NO_TIMEOUT, **config}))
        try:
            async with asyncio.timeout(60):
                return await scenario(scheduler)
        finally:
            scheduler.close()

    return asyncio.run(run_with_scheduler())


async def wait_until(condition):
    while not condition():
        await asyncio.sleep(0.002)


class Spinner:
    """Counts in a loop with no function call, until `is_stopped` is set."""

    def __init__(self):
        self.start_count = self.exit_count = self.iteration_count = 0
        self.is_stopped = False

    def __call__(self):
        self.start_count += 1
        try:
            while not self.is_stopped:
                self.iteration_count += 1
        finally:
            self.exit_count += 1
        return "stopped"


def loop_forever():
    while True:
        pass


def multiply_forever():
    matrix = np.eye(50)
    while True:
        matrix = matrix @ matrix


def recurse_forever(depth=200):
    return depth and recurse_forever(depth - 1) + recurse_forever(depth - 1)


def catch_exceptions_forever():
    while True:
        try:
            loop_forever()
        except Exception:
            continue


def consume_generator_forever():
    return sum(number for number in range(10**18))


def use_processor(seconds):
    deadline = time.thread_time() + seconds
    while time.thread_time() < deadline:
        pass


@pytest.mark.parametrize(
    "function",
    [loop_forever, multiply_forever, recurse_forever, catch_exceptions_forever, consume_generator_forever],
)
def test_time_limit_stops_a_function_that_never_returns(function):
    async def scenario(scheduler):
        with pytest.raises(RequestError, match=r"needs more than \{limit\} seconds"):
            await scheduler.run_task(function)
        assert await scheduler.run_task(lambda: 7) == 7

    run_scenario(scenario, max_seconds=0.05)


def test_exceptions_reach_the_caller():
    async def scenario(scheduler):
        with pytest.raises(ZeroDivisionError):
            await scheduler.run_task(lambda: 1 / 0)
        with pytest.raises(RuntimeError, match="StopIteration"):
            await scheduler.run_task(lambda: next(iter(())))

    run_scenario(scenario)


def test_time_limit_counts_processor_time_only():
    async def scenario(scheduler):
        return await scheduler.run_task(lambda: [time.sleep(0.02) or abs(index) for index in range(15)])

    assert run_scenario(scenario, max_seconds=0.1) == list(range(15))


@pytest.mark.parametrize("priority", ["interactive", "prefetch", "batch", "long"])
def test_long_task_is_suspended_for_a_new_task_and_then_resumes(priority):
    spinner = Spinner()

    def observe_suspension():
        """Sleeping releases the GIL, so the count stays the same only if the spinner is suspended."""
        counts = [-1]
        while counts[-3:] != [spinner.iteration_count] * 3:
            counts.append(spinner.iteration_count)
            time.sleep(0.005)
        return counts[-1]

    async def scenario(scheduler):
        long_task = asyncio.ensure_future(scheduler.run_task(spinner, priority))
        await wait_until(lambda: spinner.iteration_count)
        suspended_count = await scheduler.run_task(observe_suspension)
        await wait_until(lambda: spinner.iteration_count > suspended_count)
        spinner.is_stopped = True
        assert (await long_task, spinner.start_count) == ("stopped", 1)

    run_scenario(scenario)


def test_long_queue_is_not_starved():
    async def scenario(scheduler):
        long_task = asyncio.ensure_future(scheduler.run_task(lambda: use_processor(0.01), "long"))

        async def submit_interactive_tasks():
            while not long_task.done():
                await scheduler.run_task(lambda: use_processor(0.002))

        await asyncio.gather(submit_interactive_tasks(), submit_interactive_tasks(), long_task)
        assert long_task.exception() is None

    run_scenario(scenario)


def test_suspended_cached_property_does_not_block_other_instances():
    class Model:
        def __init__(self, fit):
            self.fit = fit

        @cached_property
        def weights(self):
            return self.fit()

    async def scenario(scheduler):
        spinner = Spinner()
        long_task = asyncio.ensure_future(scheduler.run_task(lambda: Model(spinner).weights))
        await wait_until(lambda: spinner.iteration_count)
        assert await scheduler.run_task(lambda: Model(lambda: 7).weights) == 7
        assert not long_task.done()
        long_task.cancel()

    run_scenario(scenario)


def test_lock_held_by_a_suspended_task_causes_no_deadlock():
    lock, spinner = threading.Lock(), Spinner()

    def spin_with_lock():
        with lock:
            return spinner()

    def acquire_lock():
        spinner.is_stopped = True
        with lock:
            return "acquired"

    async def scenario(scheduler):
        holder = asyncio.ensure_future(scheduler.run_task(spin_with_lock, "long"))
        await wait_until(lambda: spinner.iteration_count)
        assert (await scheduler.run_task(acquire_lock), await holder) == ("acquired", "stopped")

    run_scenario(scenario)


def test_abort_releases_locks():
    lock = threading.Lock()

    def toggle_lock_forever():
        while True:
            with lock:
                abs(1)

    async def scenario(scheduler):
        for _attempt in range(30):
            with pytest.raises(RequestError):
                await scheduler.run_task(toggle_lock_forever)
            assert not lock.locked()

    run_scenario(scenario, max_seconds=0.001)


@pytest.mark.parametrize("action", ["cancel", "close"])
def test_abandoned_task_is_aborted(action):
    async def scenario(scheduler):
        spinner = Spinner()
        task = asyncio.ensure_future(scheduler.run_task(spinner))
        await wait_until(lambda: spinner.iteration_count)
        if action == "cancel":
            task.cancel()
        else:
            scheduler.close()
        await wait_until(lambda: spinner.exit_count)
        (error,) = await asyncio.gather(task, return_exceptions=True)
        assert isinstance(error, asyncio.CancelledError if action == "cancel" else ServerBusyError)

    run_scenario(scenario)


def test_aborted_task_frees_its_memory_without_the_cycle_collector():
    references = []

    def allocate_and_loop():
        array = np.zeros(10)
        references.append(weakref.ref(array))
        loop_forever()

    async def scenario(scheduler):
        with pytest.raises(RequestError):
            await scheduler.run_task(allocate_and_loop)
        assert references[0]() is None

    gc.disable()
    try:
        run_scenario(scenario, max_seconds=0.05)
    finally:
        gc.enable()


@pytest.mark.parametrize(("is_restartable", "expected_start_count"), [(True, 2), (False, 1)])
def test_task_that_waits_in_the_long_queue_restarts_if_it_can(
    monkeypatch, is_restartable, expected_start_count
):
    monkeypatch.setattr("passo.runs.scheduler.LONG_TASK_SECONDS", 0.02)

    async def scenario(scheduler):
        first, second = Spinner(), Spinner()
        first_task = asyncio.ensure_future(scheduler.run_task(first, "long"))
        second_task = asyncio.ensure_future(
            scheduler.run_task(second, "batch", is_restartable=is_restartable)
        )
        await wait_until(lambda: len(scheduler._queues["long"].entries) == 2)
        assert second.exit_count == expected_start_count - 1
        first.is_stopped = second.is_stopped = True
        assert await asyncio.gather(first_task, second_task) == ["stopped", "stopped"]
        assert second.start_count == expected_start_count

    run_scenario(scenario)


def test_long_task_is_rejected_when_the_long_queue_is_full(monkeypatch):
    monkeypatch.setattr("passo.runs.scheduler.LONG_TASK_SECONDS", 0.02)

    async def scenario(scheduler):
        long_task = asyncio.ensure_future(scheduler.run_task(loop_forever, "long"))
        with pytest.raises(ServerBusyError):
            await scheduler.run_task(loop_forever)
        long_task.cancel()

    run_scenario(scenario, max_long_runs=1)


def test_request_budget_spans_tasks_and_holds_inside_one():
    async def scenario(scheduler):
        budget = TimeBudget(0.2)
        with budget.charge_tasks():
            for _task in range(3):
                await scheduler.run_task(lambda: use_processor(0.01))
            assert budget.spent_seconds >= 0.03
            for function in (loop_forever, lambda: 7):
                with pytest.raises(RequestTimeoutError):
                    await scheduler.run_task(function)
        assert await scheduler.run_task(lambda: 7) == 7

    run_scenario(scenario)


def test_deferred_task_waits_behind_interactive_ones():
    async def scenario(scheduler):
        release_event = threading.Event()
        with defer_tasks():
            tasks = [asyncio.ensure_future(scheduler.run_task(release_event.wait))]
        tasks.append(asyncio.ensure_future(scheduler.run_task(release_event.wait)))
        await asyncio.sleep(0)
        entry_counts = [len(scheduler._queues[priority].entries) for priority in ("extended", "interactive")]
        release_event.set()
        await asyncio.gather(*tasks)
        return entry_counts

    assert run_scenario(scenario) == [1, 1]
