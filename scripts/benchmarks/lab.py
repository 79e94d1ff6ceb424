"""A lab: each student opens a run of their own, and acts as the player does until the whole run is there."""

import asyncio
import gzip
import itertools
import json
import random
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlencode

from passo.runs.spec import resolve_run_spec
from passo.sdk.lesson import AnyLesson
from scripts.benchmarks.clients import (
    HttpConnection,
    RequestStats,
    connect_http,
    connect_websocket,
    count_runs,
    fetch_text,
    receive_block,
    send_block_request,
)
from scripts.benchmarks.measurements import Measurement
from scripts.benchmarks.scenarios import MAX_WORKER_MEMORY_MB, run_scenario
from scripts.benchmarks.setting_changes import generate_setting_changes

STUDENT_COUNT = 300
ARRIVAL_SECONDS = 10
MAX_FIRST_SEED = 10**8
MANIFEST = re.compile(rb"data-manifest>(.*?)</script>")


@dataclass
class LabStats:
    """Each duration starts at the student's first request."""

    first_picture: RequestStats = field(default_factory=RequestStats)
    first_block: RequestStats = field(default_factory=RequestStats)
    whole_run: RequestStats = field(default_factory=RequestStats)


def generate_queries(lesson: AnyLesson) -> Iterator[str]:
    """Yield the queries of new runs: random seeds, or else changes of a setting. Few of those may exist."""
    spec = resolve_run_spec(lesson, {})
    if "seed" in spec.values:
        return (f"seed={seed}" for seed in itertools.count(random.randrange(2, MAX_FIRST_SEED)))
    return (urlencode([change]) for change in itertools.cycle(generate_setting_changes(spec)))


async def fetch_manifest(connection: HttpConnection, path: str, body: str = "") -> dict[str, Any]:
    page = gzip.decompress(await connection.send_request(path, body))
    return dict(json.loads(MANIFEST.findall(page)[0]))


async def complete_training(connection: HttpConnection, slug: str, query: str) -> dict[str, Any]:
    """Poll the progress until it is 1, and return the manifest of the page that replaces the preview."""
    while json.loads(await connection.send_request(f"/progress/{slug}", query))["share"] < 1:
        pass
    body = urlencode({"was": query, "restore": query, "trained": "yes"})
    return await fetch_manifest(connection, f"/lessons/{slug}", body)


async def simulate_student(site_url: str, slug: str, query: str, stats: LabStats) -> None:
    """Open the page, complete any training, then prefetch a block and jump to the last step."""
    start_time = time.perf_counter()
    async with connect_http(site_url) as connection:
        manifest = await fetch_manifest(connection, f"/lessons/{slug}?{query}")
        stats.first_picture.record_duration(start_time)
        if manifest["opening"]:
            manifest = await complete_training(connection, slug, query)
    async with connect_websocket(site_url) as websocket:
        send_request = partial(send_block_request, websocket, slug, manifest["params"])
        await send_request(0, id="block", count=manifest["blockLength"], background=True)
        await send_request(manifest["last"], id="last", count=1)
        for _reply in range(2):
            is_last_step = await receive_block(websocket) == "last"
            (stats.whole_run if is_last_step else stats.first_block).record_duration(start_time)


async def measure_students(
    lessons: Sequence[AnyLesson], student_count: int, duration_seconds: float, site_url: str
) -> list[Measurement]:
    """Students arrive at random times in `duration_seconds`, after the lecturer has opened each lesson."""
    for lesson in lessons:
        fetch_text(f"{site_url}/embed/{lesson.slug}")
    initial_run_count, stats = count_runs(site_url), LabStats()
    sources = itertools.cycle([(lesson.slug, generate_queries(lesson)) for lesson in lessons])
    links = [(slug, next(queries)) for slug, queries in itertools.islice(sources, student_count)]
    errors: list[BaseException] = []

    async def arrive(slug: str, query: str) -> None:
        await asyncio.sleep(random.uniform(0, duration_seconds))
        try:
            await simulate_student(site_url, slug, query, stats)
        except Exception as error:
            errors.append(error)

    await asyncio.gather(*itertools.starmap(arrive, links))
    case = f"{student_count} on {lessons[0].slug if len(lessons) == 1 else 'all'}"
    run_count = count_runs(site_url) - initial_run_count
    return [
        stats.first_picture.create_p95_measurement("lab, first picture", case, 250),
        stats.whole_run.create_p95_measurement("lab, whole run", case, 2000),
        stats.first_block.create_p95_measurement("lab, prefetched block", case, None),
        Measurement("lab, errors", case, len(errors), "", 0),
        Measurement("lab, distinct runs", case, len(set(links)), ""),
        Measurement("lab, runs computed", case, run_count, "", len(set(links))),
    ]


def measure_lab(lessons: Sequence[AnyLesson]) -> Iterator[Measurement]:
    for lesson in lessons:
        result = run_scenario(partial(measure_students, [lesson], STUDENT_COUNT, ARRIVAL_SECONDS))
        yield from result.measurements
        yield result.create_memory_measurement()
        case = result.measurements[-1].case
        yield Measurement(
            "lab, server CPU for a student", case, 1000 * result.cpu_seconds / STUDENT_COUNT, "ms"
        )


def measure_soak(lessons: Sequence[AnyLesson], minutes: float) -> Iterator[Measurement]:
    """Sustain a third of a lab's rate for `minutes`, and report the peak memory in each fifth."""
    seconds = 60 * minutes
    student_count = round(seconds * STUDENT_COUNT / ARRIVAL_SECONDS / 3)
    result = run_scenario(partial(measure_students, lessons, student_count, seconds))
    yield from result.measurements
    samples_mb = result.memory_samples_mb
    boundaries = [index * len(samples_mb) // 5 for index in range(6)]
    peaks_mb = [max(samples_mb[start:end]) for start, end in itertools.pairwise(boundaries)]
    for number, peak_mb in enumerate(peaks_mb, 1):
        yield Measurement("server memory in the soak", f"fifth {number}", peak_mb, "MB", MAX_WORKER_MEMORY_MB)
    growth_percent = 100 * (peaks_mb[-1] / peaks_mb[1] - 1)
    yield Measurement("growth over the last three fifths", "soak", growth_percent, "%", 10)
