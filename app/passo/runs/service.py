"""Gives the routes runs, timelines and blocks: from the cache, or else computed by the scheduler."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from passo.config import Config
from passo.i18n import Language
from passo.runs.batcher import Batcher
from passo.runs.cache import ERROR_BYTES, Cache, CacheKey, SingleFlight
from passo.runs.comparison import Comparison
from passo.runs.errors import RequestError
from passo.runs.job import JobState, RunJob
from passo.runs.memory import measure_retained_bytes
from passo.runs.ownership import Worker
from passo.runs.recorder import PREVIEW_FRACTION, Run, get_field_values
from passo.runs.renderer import RunRenderer, Timeline
from passo.runs.scheduler import Priority, Scheduler
from passo.runs.spec import RunSpec, resolve_run_spec
from passo.sdk.lesson import AnyLesson

UNMEASURED_BYTES = 60_000  # for a validated problem, or for what a view caches after it is measured
MAX_CACHED_MESSAGE_LENGTH = 1000  # in characters; a longer message's parameters are validated each time
SPEC_BYTES_PER_CHARACTER = 50
MAX_RUN_CHARGE_FRACTION = 0.4  # of the large size class, so that the largest run fits beside its timeline
TRAINING_SLICE_SECONDS = 0.2
MAX_WAIT_SLICES = 4  # that a page waits for a step beyond the preview
MAX_INCOMPLETE_FRACTION = 0.99  # a client takes 1 to mean that the run is cached


@dataclass
class SpecKey(CacheKey[RunSpec]):
    slug: str
    params_repr: str


@dataclass
class RunKey(CacheKey[Run]):
    spec_key: str
    is_preview: bool = False


@dataclass
class JobKey(CacheKey[RunJob]):
    """A training that is paused or has failed."""

    spec_key: str


@dataclass
class TimelineKey(CacheKey[Timeline]):
    timeline_key: str
    language: Language


@dataclass
class BlockKey(CacheKey[bytes]):
    slug: str
    timeline_key: str
    language: Language
    start: int
    count: int


class RunService:
    """All the state of one server process. Its methods are called in the event loop.

    With several workers, a method that takes a spec raises `ForeignRunError` if another must answer.
    """

    def __init__(self, config: Config, worker: Worker | None = None) -> None:
        self._config, self._worker = config, worker or Worker()
        self._scheduler = Scheduler(config)
        self._batcher = Batcher(config, self._scheduler)
        self._training_slices: SingleFlight[Run | float] = SingleFlight()
        self.cache = Cache(config.cache_bytes)
        self.run_task = self._scheduler.run_task

    @property
    def recorded_run_count(self) -> int:
        """The runs that all workers have recorded since start-up, without previews."""
        return self._worker.count_host_runs()

    def close(self) -> None:
        self._scheduler.close()

    async def get_spec(self, lesson: AnyLesson, params: Mapping[str, Any], message_length: int) -> RunSpec:
        """Validate `params`. Those of a short message are cached, so that a cached block needs no task."""

        async def resolve_spec() -> RunSpec:
            return await self.run_task(lambda: resolve_run_spec(lesson, params))

        if message_length > MAX_CACHED_MESSAGE_LENGTH or "data" in params:
            return await resolve_spec()
        byte_count = UNMEASURED_BYTES + SPEC_BYTES_PER_CHARACTER * message_length
        key = SpecKey(lesson.slug, repr(params))
        return await self.cache.get_or_compute(key, resolve_spec, lambda _spec: byte_count)

    async def get_run(self, spec: RunSpec) -> Run:
        self._worker.require_ownership(spec.key)
        return await self.cache.get_or_compute(
            RunKey(spec.key), lambda: self._record_run(spec), self._get_run_charge
        )

    async def get_timeline(self, spec: RunSpec, language: Language) -> Timeline:
        """Return a `Comparison` if `spec` has a second run, and otherwise a `RunRenderer`."""

        async def create_timeline() -> Timeline:
            run = await self.get_run(spec)
            if spec.second_run:
                runs = [run, await self.get_run(spec.second_run)]
                return await self.run_task(
                    lambda: self._set_timeline_size(Comparison(spec.timeline_key, runs, language), runs)
                )
            return await self._create_renderer(run, language, spec.timeline_key if spec.is_quiz else None)

        self._worker.require_ownership(spec.key)
        key = TimelineKey(spec.timeline_key, language)
        return await self.cache.get_or_compute(key, create_timeline, lambda timeline: timeline.byte_count)

    def find_timeline(self, timeline_key: str, language: Language) -> Timeline | None:
        """Return a cached timeline. `timeline_key` may be any text from a client."""
        timeline = self.cache.get(TimelineKey(timeline_key, language))
        if timeline is None:
            self._worker.require_no_other_owner(timeline_key)
        return timeline

    async def get_renderer(self, spec: RunSpec, language: Language) -> RunRenderer:
        """`get_timeline` for a `spec` that has no second run."""
        timeline = await self.get_timeline(spec, language)
        if not isinstance(timeline, RunRenderer):
            raise TypeError("get_renderer requires the spec of one run; received a comparison.")
        return timeline

    async def get_preview(self, spec: RunSpec, language: Language) -> Timeline:
        """Return the steps up to `PREVIEW_FRACTION` of a training, which are the same on every server."""

        async def record_preview() -> Run:
            with self._worker.add_load():
                return await self._create_job(spec).record_run(PREVIEW_FRACTION)

        self._worker.require_ownership(spec.key)
        key = RunKey(spec.key, is_preview=True)
        run = await self.cache.get_or_compute(key, record_preview, self._get_run_charge)
        return await self.cache.get_or_compute(
            TimelineKey(run.key, language),
            lambda: self._create_renderer(run, language),
            lambda timeline: timeline.byte_count,
        )

    async def get_timeline_or_preview(self, spec: RunSpec, language: Language, step_index: int) -> Timeline:
        """Return the preview of a training that is not cached, and otherwise the whole timeline.

        If `step_index` is beyond the preview, the training first gets `MAX_WAIT_SLICES` to complete.
        """
        has_preview = spec.lesson.has_preview(spec.problem) and not spec.second_run and not spec.is_quiz
        if not has_preview or RunKey(spec.key) in self.cache:
            return await self.get_timeline(spec, language)
        preview = await self.get_preview(spec, language)
        if step_index >= preview.frame_count:
            for _slice in range(MAX_WAIT_SLICES):
                if await self.advance_training(spec) == 1:
                    return await self.get_timeline(spec, language)
        return preview

    async def advance_training(self, spec: RunSpec) -> float:
        """Train for one time slice, which concurrent callers share, and return the completed fraction.

        A training advances only on request, so an abandoned one uses no more processor time.
        """
        self._worker.require_ownership(spec.key)
        key = RunKey(spec.key)
        if key in self.cache or (self.cache.is_computing(key) and not self._has_job(spec)):
            await self.get_run(spec)  # raises the cached error, if there is one
            return 1
        result = await self._advance_job(spec)
        return 1 if isinstance(result, Run) else min(result, MAX_INCOMPLETE_FRACTION)

    async def get_block(
        self, key: BlockKey, load_timeline: Callable[[], Awaitable[Timeline]], priority: Priority
    ) -> bytes:
        """Return a gzipped `wire.Block`. `load_timeline` is called only if the block is not cached."""
        if block := self.cache.get(key):
            return block
        timeline = await load_timeline()
        return await self.cache.get_or_compute(
            key, lambda: self.run_task(lambda: timeline.render_block(key.start, key.count), priority), len
        )

    def _create_job(self, spec: RunSpec) -> RunJob:
        return RunJob(spec, self._config, self._scheduler)

    async def _record_run(self, spec: RunSpec) -> Run:
        """Complete the training that a page has begun, or else record the run from its first step."""
        while self._has_job(spec):
            if isinstance(result := await self._advance_job(spec), Run):
                return result
        if run := self.cache.get(RunKey(spec.key)):
            return run  # its last slice ended before this coroutine started
        priority: Priority = "training" if spec.lesson.has_preview(spec.problem) else "interactive"
        with self._worker.add_load():
            run = await self._batcher.train(
                spec, partial(self._create_job(spec).record_run, priority=priority)
            )
        self._worker.count_run()
        return run

    def _has_job(self, spec: RunSpec) -> bool:
        return spec.key in self._training_slices or JobKey(spec.key) in self.cache

    async def _advance_job(self, spec: RunSpec) -> Run | float:
        """Return the run if one more time slice completes it, and otherwise the completed fraction."""
        return await self._training_slices.compute_once(spec.key, lambda: self._run_training_slice(spec))

    async def _run_training_slice(self, spec: RunSpec) -> Run | float:
        job_key = JobKey(spec.key)
        job = self.cache.get(job_key) or self._create_job(spec)
        run_slice = partial(job.run_time_slice, TRAINING_SLICE_SECONDS)
        try:
            with self._worker.add_load():
                is_new = job.state is JobState.PENDING
                run = await (self._batcher.train(spec, run_slice) if is_new else run_slice())
        except RequestError:
            if job.state is JobState.FAILED:
                self.cache.put(job_key, job, ERROR_BYTES)
            raise
        if run is None:
            self.cache.put(job_key, job, self._limit_run_charge(job.retained_bytes))
            return job.progress_fraction
        self._worker.count_run()
        self.cache.delete(job_key)
        self.cache.put(RunKey(spec.key), run, self._get_run_charge(run))
        return run

    async def _create_renderer(self, run: Run, language: Language, quiz_key: str | None = None) -> Timeline:
        with self._worker.add_load():
            return await self.run_task(
                lambda: self._set_timeline_size(RunRenderer(run, language, quiz_key), [run])
            )

    def _set_timeline_size(self, timeline: Timeline, runs: Sequence[Run]) -> Timeline:
        """Set the bytes that the cache charges for `timeline`: its views and the `runs` it retains."""
        excluded = [part for run in runs for part in (run, run.steps, *get_field_values(run.params))]
        view_bytes = measure_retained_bytes([timeline], excluded) + UNMEASURED_BYTES
        timeline.byte_count = view_bytes + sum(map(self._get_run_charge, runs))
        return timeline

    def _get_run_charge(self, run: Run) -> int:
        """The bytes that the cache charges for `run`."""
        return self._limit_run_charge(run.byte_count)

    def _limit_run_charge(self, byte_count: int) -> int:
        return min(byte_count, int(MAX_RUN_CHARGE_FRACTION * self.cache.large_class_bytes))
