"""Queued trainings form batches, and a run's steps and limits do not depend on its batch."""

import asyncio
from dataclasses import replace

import pytest

from passo.config import Config
from passo.devtools.contract.report import ContractError
from passo.devtools.contract.steps import check_batching, check_step_store
from passo.devtools.contract.subject import Subject
from passo.runs.errors import RequestError
from passo.runs.recorder import record_run
from passo.runs.service import RunService
from passo.runs.spec import resolve_run_spec
from passo.runs.step_list import StepList
from passo.sdk import Batching
from tests.data.minimal_lesson import LESSON, Counted


@pytest.fixture(autouse=True)
def _keep_task_order(monkeypatch):
    """On a busy machine, a demotion would reorder the requests."""
    monkeypatch.setattr("passo.runs.scheduler.INTERACTIVE_SECONDS", 600)


def generate_batch_steps(problems):
    for index, problem in enumerate(problems):
        for step in LESSON.generate_steps(problem):
            yield index, step


class RecordingLesson:
    """A training whose batch key is the parity of its `stop`. It records the `stop` of each call's problems."""

    def __init__(self, generate_batch=generate_batch_steps):
        self.calls = []

        def generate_alone(problem):
            self.calls.append([problem.params.stop])
            return LESSON.generate_steps(problem)

        def generate_together(problems):
            self.calls.append([problem.params.stop for problem in problems])
            return generate_batch(problems)

        self.lesson = replace(
            LESSON,
            generate_steps=generate_alone,
            get_training_progress=lambda problem, step: step.value / problem.params.stop,
            batching=Batching(lambda problem: problem.params.stop % 2, generate_together),
        )

    def request_runs(self, stops, method_name="get_run", **settings):
        """Request each of `stops` while no training can start. Return each run's values, or its error."""

        async def run_scenario():
            service = RunService(Config(**settings))
            specs = [resolve_run_spec(self.lesson, {"stop": stop}) for stop in stops]
            scheduler, all_queued = service._scheduler, asyncio.Event()
            run_task, key_tasks = scheduler.run_task, []

            async def run_task_after_keys(function, priority="interactive", **options):
                if priority == "training":
                    await all_queued.wait()
                result = await run_task(function, priority, **options)
                key_tasks.append(function)
                if len(key_tasks) == len(set(stops)):
                    all_queued.set()
                return result

            async def request_values(spec):
                await getattr(service, method_name)(spec)
                return [step.value for step in (await service.get_run(spec)).steps]

            scheduler.run_task = run_task_after_keys
            results = await asyncio.gather(*map(request_values, specs), return_exceptions=True)
            self.run_count = service.recorded_run_count
            service.close()
            return results

        return asyncio.run(run_scenario())


def list_values(stops):
    return [list(range(1, stop + 1)) for stop in stops]


@pytest.mark.parametrize("method_name", ["get_run", "advance_training"])
def test_trainings_that_queue_behind_one_with_their_key_form_a_batch(method_name):
    recording, stops = RecordingLesson(), [1, 2, 3, 4, 5, 5, 6]
    assert recording.request_runs(stops, method_name) == list_values(stops)
    assert (sorted(recording.calls), recording.run_count) == ([[1], [2], [3, 5], [4, 6]], 6)


def test_batch_size_is_limited(monkeypatch):
    monkeypatch.setattr("passo.runs.batcher.MAX_BATCH_SIZE", 2)
    recording, stops = RecordingLesson(), [1, 3, 5, 7, 9, 11]
    assert recording.request_runs(stops) == list_values(stops)
    assert recording.calls == [[1], [3, 5], [7, 9], [11]]


def test_run_over_a_limit_fails_alone():
    *results, error = RecordingLesson().request_runs([1, 3, 5, 7], max_steps=5)
    assert (results, type(error)) == (list_values([1, 3, 5]), RequestError)


def loop_forever(problems):
    while True:
        pass


def raise_error(problems):
    raise ZeroDivisionError


@pytest.mark.parametrize("generate_batch", [loop_forever, raise_error])
def test_members_of_a_failed_batch_train_alone(generate_batch):
    recording, stops = RecordingLesson(generate_batch), [1, 3, 5]
    assert recording.request_runs(stops, max_seconds=0.2) == list_values(stops)
    assert sorted(recording.calls) == [[1], [3], [3, 5], [5]]


def test_batch_that_falls_behind_its_pace_is_abandoned(monkeypatch):
    monkeypatch.setattr("passo.runs.batcher.SETUP_SECONDS", -10)
    recording, stops = RecordingLesson(), [1, 3, 5]
    assert recording.request_runs(stops) == list_values(stops)
    assert sorted(recording.calls) == [[1], [3], [3, 5], [5]]


@pytest.mark.parametrize(
    ("values", "message"), [([1, 2, 3], "4 steps in a batch"), ([1, 2, 3, 5], "bit for bit")]
)
def test_contract_rejects_a_batch_that_changes_a_run(values, message):
    lesson = RecordingLesson(lambda problems: [(1, Counted(value)) for value in values]).lesson
    with pytest.raises(ContractError, match=message):
        check_batching(Subject(lesson, lambda spec: record_run(spec, Config()), None))


def test_contract_rejects_a_store_that_changes_a_run():
    steps = [Counted(value) for value in (1, 2, 3, 5)]
    lesson = replace(LESSON, create_step_store=lambda problem: StepList(LESSON, steps))
    with pytest.raises(ContractError, match="in the store, bit for bit"):
        check_step_store(Subject(lesson, lambda spec: record_run(spec, Config()), None))
