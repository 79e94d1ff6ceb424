"""Runs an algorithm within the limits on steps, time and memory, and keeps its steps."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from passo.config import Config
from passo.i18n import InputError, _
from passo.runs.errors import RequestError
from passo.runs.memory import measure_retained_bytes
from passo.runs.spec import RunSpec
from passo.runs.step_list import StepList
from passo.runs.time_budget import RUN_TIMEOUT_MESSAGE
from passo.sdk.lesson import AnyLesson, RunResult
from passo.sdk.params import Params
from passo.sdk.problem import Problem
from passo.sdk.step_store import StepStore
from passo.sdk.steps import TaggedStep

PREVIEW_FRACTION = 0.02  # the fraction of a training that is recorded before its page is sent
PREVIEW_KEY_SUFFIX = "-opening"
BATCH_SECONDS = 0.002  # the target processor time of a batch of steps, between two checks of the limits
MAX_BATCH_LENGTH = 1024
STEPS_PER_TRAINING_BATCH_STEP = 200  # a training's batches are at most 0.5% of its steps so far
MEMORY_CHECK_INTERVAL = 16384  # in steps
MAX_MEASURED_STEPS = 1000  # measuring a longer run would take as long as recording it
PARAMS_BYTES_PER_JSON_CHARACTER = 10


@dataclass(frozen=True, eq=False)
class Run:
    key: str
    lesson: AnyLesson
    problem: Problem[Params]
    steps: Sequence[TaggedStep]
    result: RunResult
    iteration_ends: Sequence[int]  # step indices, always with the first and the last
    byte_count: int  # estimated, in bytes
    is_preview: bool = False  # whether `steps` are only the first steps of a training

    @property
    def params(self) -> Params:
        return self.problem.params


class Recorder:
    """Records one run. It can pause, and continue later in another thread."""

    def __init__(
        self,
        spec: RunSpec,
        config: Config,
        yield_callback: Callable[[], None] = lambda: None,
        *,
        steps: Sequence[TaggedStep] = (),
    ) -> None:
        """`yield_callback` is called about every `BATCH_SECONDS` of processor time.

        If `steps` are given, they are recorded in place of those that the lesson would generate.
        """
        self._given_steps, self._has_preview = steps, spec.lesson.has_preview(spec.problem)
        self._spec, self._config, self._yield_callback = spec, config, yield_callback
        self._store: StepStore[TaggedStep] | None = None
        self.cpu_seconds = 0.0  # used before the last pause
        self.paused_bytes = 0  # the estimated size of the steps and parameters at the last pause

    @property
    def progress_fraction(self) -> float:
        """The fraction of the training that is recorded. It is 0 for a lesson that does not train."""
        get_progress = self._spec.lesson.get_training_progress if self._has_preview else None
        store = self._store
        return get_progress(self._spec.problem, store.get_last_step()) if get_progress and store else 0

    def record_run(self, max_fraction: float = inf) -> Run:
        """Record without pausing. See `advance`."""
        run = None
        while run is None:
            run = self.advance(inf, max_fraction)
        return run

    def advance(self, max_cpu_seconds: float, max_fraction: float = inf) -> Run | None:
        """Return the run, or its preview once a training reaches `max_fraction`.

        After `max_cpu_seconds`, pause and return None. Raise `RequestError` if the run exceeds a limit.
        """
        try:
            return self._record_batches(max_cpu_seconds, max_fraction)
        except InputError as error:
            raise RequestError(error) from None
        except BaseException:
            # An aborted generator looks exhausted, so the next call must start a new one.
            self._store, self.cpu_seconds = None, 0.0
            raise

    def _create_store(self) -> StepStore[TaggedStep]:
        lesson, problem = self._spec.lesson, self._spec.problem
        if self._given_steps:
            return StepList(lesson, self._given_steps)
        if lesson.create_step_store:
            return lesson.create_step_store(problem)
        return StepList(lesson, lesson.generate_steps(problem))

    def _record_batches(self, max_cpu_seconds: float, max_fraction: float) -> Run | None:
        start_time = time.thread_time()
        if self._store is None:
            self._store = self._create_store()
        store = self._store
        batch_length, step_count, seconds, last_yield_seconds = 1, len(store), 0.0, 0.0
        while store.record_batch(batch_length):
            previous_step_count, step_count = step_count, len(store)
            previous_seconds, seconds = seconds, time.thread_time() - start_time
            self._check_limits(store, self.cpu_seconds + seconds, previous_step_count)
            batch_length = self._adapt_batch_length(batch_length, seconds - previous_seconds, step_count)
            if seconds - last_yield_seconds > BATCH_SECONDS:
                self._yield_callback()
                last_yield_seconds = seconds
            if max_fraction < 1 and max_fraction <= self.progress_fraction < 1:
                return self._build_run(store, is_preview=True)
            if seconds > max_cpu_seconds:
                self.cpu_seconds += seconds
                self.paused_bytes = self._estimate_run_bytes(store)
                return None
        return self._build_run(store, is_preview=False)

    def _adapt_batch_length(self, batch_length: int, batch_seconds: float, step_count: int) -> int:
        """Halve the length after a batch that exceeded `BATCH_SECONDS`, and otherwise double it."""
        if batch_seconds >= BATCH_SECONDS:
            return max(batch_length // 2, 1)
        if self._has_preview:
            # The cost of a training's steps can rise abruptly, so its batches stay short.
            return min(2 * batch_length, 1 + step_count // STEPS_PER_TRAINING_BATCH_STEP)
        return min(2 * batch_length, MAX_BATCH_LENGTH)

    def _check_limits(
        self, store: StepStore[TaggedStep], cpu_seconds: float, previous_step_count: int
    ) -> None:
        config, step_count = self._config, len(store)
        if step_count > config.max_steps:
            message = _("This run needs more than {limit} steps. Try a smaller problem.")
            raise InputError(message, limit=config.max_steps)
        if cpu_seconds > config.max_seconds:
            raise InputError(RUN_TIMEOUT_MESSAGE, limit=config.max_seconds)
        if step_count // MEMORY_CHECK_INTERVAL > previous_step_count // MEMORY_CHECK_INTERVAL:
            self._check_memory_limit(store.estimate_bytes())

    def _check_memory_limit(self, byte_count: int) -> None:
        if byte_count > self._config.max_run_bytes:
            message = _("This run needs more than {limit:1} MB of memory. Try a smaller problem.")
            raise InputError(message, limit=self._config.max_run_bytes / 2**20)

    def _estimate_run_bytes(self, store: StepStore[TaggedStep]) -> int:
        """The size of the steps and the parameters. Raises `InputError` if it exceeds `max_run_bytes`."""
        params_bytes = PARAMS_BYTES_PER_JSON_CHARACTER * len(self._spec.params.model_dump_json())
        byte_count = store.estimate_bytes() + params_bytes
        self._check_memory_limit(byte_count)
        return byte_count

    def _build_run(self, store: StepStore[TaggedStep], *, is_preview: bool) -> Run:
        spec, lesson, steps = self._spec, self._spec.lesson, store.create_steps()
        iteration_ends = store.find_iteration_ends()
        result = RunResult("limit", {}) if is_preview else lesson.build_result(spec.problem, steps)
        byte_count = self._estimate_run_bytes(store)
        if len(steps) <= MAX_MEASURED_STEPS:
            # The estimate misses nested objects, such as trees, and the models that the problem caches.
            measured_bytes = measure_retained_bytes([steps, spec.problem], get_field_values(spec.params))
            byte_count = max(byte_count, measured_bytes)
        key = spec.key + PREVIEW_KEY_SUFFIX if is_preview else spec.key
        return Run(key, lesson, spec.problem, steps, result, iteration_ends, byte_count, is_preview)


def record_run(spec: RunSpec, config: Config, max_fraction: float = inf) -> Run:
    """Record in the calling thread. A training stops at `max_fraction`, and gives a preview."""
    return Recorder(spec, config).record_run(max_fraction)


def get_field_values(params: Params) -> list[Any]:
    """The values to exclude when measuring a run: `Run.size` estimates them faster from their JSON."""
    return [getattr(params, name) for name in type(params).model_fields]
