"""The state transitions of a run job, alone and as the service drives it."""

import asyncio
import weakref
from dataclasses import astuple, replace
from math import inf

import pytest

from passo.config import Config
from passo.runs.errors import RequestError, ServerBusyError
from passo.runs.job import JobState, RunJob
from passo.runs.scheduler import Scheduler
from passo.runs.service import JobKey, RunKey, RunService
from passo.runs.spec import resolve_run_spec
from tests.data.minimal_lesson import LESSON, Counted

STEP_COUNT = 10
TRAINING = replace(LESSON, get_training_progress=lambda problem, step: step.value / STEP_COUNT)
ONE_STEP_SECONDS = -1  # any slice exceeds it, so the recorder pauses after one step


def create_spec(lesson=TRAINING):
    return resolve_run_spec(lesson, {"stop": STEP_COUNT})


def run_scenario(scenario, lesson=TRAINING, **settings):
    async def run_with_job():
        config = Config().model_copy(update=settings)
        scheduler = Scheduler(config)
        try:
            await scenario(RunJob(create_spec(lesson), config, scheduler))
        finally:
            scheduler.close()

    asyncio.run(run_with_job())


def run_service_scenario(monkeypatch, scenario, **settings):
    async def run_with_service():
        service = RunService(Config().model_copy(update=settings))
        try:
            await scenario(service, create_spec())
        finally:
            service.close()

    monkeypatch.setattr("passo.runs.service.TRAINING_SLICE_SECONDS", ONE_STEP_SECONDS)
    asyncio.run(run_with_service())


def test_job_goes_from_pending_through_running_and_paused_to_completed():
    async def scenario(job):
        assert (job.state, job.progress_fraction, job.retained_bytes) == (JobState.PENDING, 0, 0)
        first_slice = asyncio.ensure_future(job.run_time_slice(ONE_STEP_SECONDS))
        await asyncio.sleep(0)
        assert job.state is JobState.RUNNING
        with pytest.raises(RuntimeError, match="this one is RUNNING"):
            await job.run_time_slice(inf)
        assert await first_slice is None
        assert (job.state, job.progress_fraction) == (JobState.PAUSED, 0.1)
        assert job.retained_bytes > 0

        run = await job.run_time_slice(inf)
        assert [step.value for step in run.steps] == list(range(1, STEP_COUNT + 1))
        assert (job.state, job.progress_fraction, job.retained_bytes) == (JobState.COMPLETED, 1, 0)
        with pytest.raises(RuntimeError, match="this one is COMPLETED"):
            await job.record_run()

    run_scenario(scenario)


@pytest.mark.parametrize(("max_fraction", "step_count", "is_preview"), [(inf, 10, False), (0.3, 3, True)])
def test_record_run_completes_in_one_task(max_fraction, step_count, is_preview):
    async def scenario(job):
        run = await job.record_run(max_fraction)
        assert (job.state, len(run.steps), run.is_preview) == (JobState.COMPLETED, step_count, is_preview)

    run_scenario(scenario)


def test_failed_job_frees_its_steps_and_repeats_its_error():
    step_references = []

    class TrackedStep(Counted):
        __slots__ = ("__weakref__",)

    def generate_tracked_steps(problem):
        for counted in LESSON.generate_steps(problem):
            step = TrackedStep(*astuple(counted))
            step_references.append(weakref.ref(step))
            yield step

    async def scenario(job):
        await job.run_time_slice(ONE_STEP_SECONDS)
        for _attempt in range(2):
            with pytest.raises(RequestError, match=r"more than \{limit\} steps"):
                await job.run_time_slice(inf)
            assert job.state is JobState.FAILED
        async with asyncio.timeout(10):
            while step_references[0]():  # until the worker thread has dropped its last task
                await asyncio.sleep(0.01)
        assert len(step_references) == 4

    run_scenario(scenario, replace(TRAINING, generate_steps=generate_tracked_steps), max_steps=3)


def test_job_over_the_memory_limit_fails_when_it_pauses():
    async def scenario(job):
        with pytest.raises(RequestError, match="MB of memory"):
            await job.run_time_slice(ONE_STEP_SECONDS)
        assert job.state is JobState.FAILED

    run_scenario(scenario, max_run_bytes=100)


def test_transient_error_leaves_a_job_paused_with_its_steps(monkeypatch):
    async def scenario(job):
        await job.run_time_slice(ONE_STEP_SECONDS)
        with monkeypatch.context() as patch:
            patch.setattr("passo.runs.job.LONG_TASK_SECONDS", -1)
            with pytest.raises(ServerBusyError):
                await job.run_time_slice(inf)
        assert (job.state, job.progress_fraction) == (JobState.PAUSED, 0.1)
        assert len((await job.run_time_slice(inf)).steps) == STEP_COUNT

    run_scenario(scenario, max_long_runs=0)


def test_concurrent_callers_share_a_slice_and_the_run_replaces_the_job(monkeypatch):
    async def scenario(service, spec):
        assert await asyncio.gather(*(service.advance_training(spec) for _caller in range(3))) == [0.1] * 3
        assert service.cache.get(JobKey(spec.key)).state is JobState.PAUSED
        fractions = [await service.advance_training(spec) for _slice in range(STEP_COUNT + 1)]
        assert fractions == [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1, 1]
        assert JobKey(spec.key) not in service.cache
        assert (len(service.cache.get(RunKey(spec.key)).steps), service.recorded_run_count) == (STEP_COUNT, 1)

    run_service_scenario(monkeypatch, scenario)


def test_service_keeps_a_failed_job_and_does_not_restart_it(monkeypatch):
    async def scenario(service, spec):
        assert await service.advance_training(spec) == 0.1
        for _attempt in range(2):
            with pytest.raises(RequestError, match=r"more than \{limit\} steps"):
                await service.advance_training(spec)
        assert service.cache.get(JobKey(spec.key)).state is JobState.FAILED

    run_service_scenario(monkeypatch, scenario, max_steps=1)


@pytest.mark.parametrize("is_page_first", [True, False])
def test_page_and_embed_share_one_training(monkeypatch, is_page_first):
    async def scenario(service, spec):
        if is_page_first:
            assert await service.advance_training(spec) == 0.1
        run, _fraction = await asyncio.gather(service.get_run(spec), service.advance_training(spec))
        assert (len(run.steps), await service.advance_training(spec)) == (STEP_COUNT, 1)
        assert (JobKey(spec.key) in service.cache, service.recorded_run_count) == (False, 1)

    run_service_scenario(monkeypatch, scenario)
