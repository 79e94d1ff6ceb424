"""Checks that the overhead around an algorithm grows no faster with the input than the algorithm does."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from passo.config import Config
from passo.runs.recorder import record_run
from passo.runs.renderer import RunRenderer
from passo.runs.spec import resolve_run_spec
from passo.sdk.lesson import AnyLesson
from scripts.benchmarks.measurements import Measurement

REPEAT_COUNT = 3


class CpuSeconds(NamedTuple):
    algorithm: float
    overhead: float  # validating the parameters and rendering the middle frame


def time_run(lesson: AnyLesson, size_fraction: float) -> CpuSeconds:
    """Time one run on `size_fraction` of the lesson's large benchmark input."""
    params = lesson.create_benchmark_params(size_fraction)
    start_time = time.process_time()
    spec = resolve_run_spec(lesson, params)
    resolved_time = time.process_time()
    run = record_run(spec, Config())
    recorded_time = time.process_time()
    RunRenderer(run, "en").render_frame(len(run.steps) // 2)
    render_seconds = time.process_time() - recorded_time
    return CpuSeconds(recorded_time - resolved_time, resolved_time - start_time + render_seconds)


def measure_min_cpu_seconds(lesson: AnyLesson, size_fraction: float) -> CpuSeconds:
    samples = [time_run(lesson, size_fraction) for _ in range(REPEAT_COUNT)]
    return CpuSeconds(min(sample.algorithm for sample in samples), min(sample.overhead for sample in samples))


def measure_scaling(lessons: Sequence[AnyLesson]) -> Iterator[Measurement]:
    for lesson in lessons:
        small = measure_min_cpu_seconds(lesson, 0.1)
        large = measure_min_cpu_seconds(lesson, 1)
        algorithm_growth = large.algorithm / small.algorithm
        overhead_growth = large.overhead / small.overhead
        yield Measurement("ten times the input: the run", lesson.slug, algorithm_growth, "×")
        yield Measurement(
            "ten times the input: the rest", lesson.slug, overhead_growth, "×", max(10, algorithm_growth)
        )
