"""Load tests of a lecture, on loopback. The clients share the server's cores."""

import asyncio
import contextlib
import itertools
import json
import random
import re
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import Any

from passo.catalogue import LESSONS
from passo.config import Config
from passo.runs.recorder import record_run
from passo.runs.spec import resolve_run_spec
from passo.sdk.lesson import AnyLesson
from scripts.benchmarks.baselines import SMALL_K_MEANS_PARAMS, start_baseline_server
from scripts.benchmarks.clients import (
    BLOCK_FRAME_COUNT,
    RequestStats,
    connect_http,
    connect_websocket,
    count_runs,
    fetch_block,
    fetch_text,
)
from scripts.benchmarks.measurements import Measurement
from scripts.benchmarks.scenarios import run_scenario
from scripts.harness import start_server_process

HEAVY_RUNS: list[tuple[str, dict[str, Any]]] = [
    ("q-learning", {"episodes": 100_000}),
    ("gradient-descent", {"method": "stochastic", "iterations": 100_000}),
    ("value-iteration", {"grid": [". " * 19 + "1"] * 20, "gamma": 0.999, "step_reward": 0.1}),
]
ARRIVAL_SECONDS = 10  # the students of a shared link arrive evenly over this period
CONTENTION_SECONDS = 20
HEAVY_CLIENT_COUNT = 10
LIGHT_CLIENT_COUNT = 100
THROUGHPUT_SECONDS = 3
THROUGHPUT_CLIENT_COUNT = 50


def count_steps(lesson: AnyLesson, params: dict[str, Any]) -> int:
    return len(record_run(resolve_run_spec(lesson, params), Config()).steps)


async def measure_shared_link(
    lesson: AnyLesson, site_url: str, student_count: int = 1000
) -> list[Measurement]:
    """Each student loads the same page and its static files, then fetches a block every 2 s."""
    page_path = f"/lessons/{lesson.slug}"
    html = fetch_text(site_url + page_path)
    static_paths = set(re.findall(r"/static/[\w/.-]+", html))
    step_count = int(re.findall(r'data-steps="(\d+)"', html)[0])
    file_stats, block_stats = RequestStats(), RequestStats()

    async def simulate_student(student_index: int) -> None:
        await asyncio.sleep(ARRIVAL_SECONDS * student_index / student_count)
        async with connect_http(site_url) as connection:
            for path in (page_path, *static_paths):
                await file_stats.time_request(connection.send_request(path))
        async with connect_websocket(site_url) as websocket:
            for start in range(0, 6 * BLOCK_FRAME_COUNT, BLOCK_FRAME_COUNT):
                valid_start = start if start < step_count else 0
                await block_stats.time_request(fetch_block(websocket, lesson.slug, {}, valid_start))
                await asyncio.sleep(2)

    await asyncio.gather(*map(simulate_student, range(student_count)))
    case = f"{student_count} on {lesson.slug}"
    return [
        *file_stats.create_measurements("one link, files", case, 50),
        *block_stats.create_measurements("one link, blocks", case, 25),
        Measurement("one link, runs computed", case, count_runs(site_url), "", 1),
    ]


async def measure_contention(site_url: str) -> list[Measurement]:
    """Time requests for cached frames while other clients continuously request HEAVY_RUNS."""
    stats = RequestStats()
    deadline = time.monotonic() + CONTENTION_SECONDS
    counter = itertools.count()

    async def send_heavy_requests(slug: str, params: dict[str, Any]) -> None:
        async with connect_websocket(site_url) as websocket:
            while True:
                # A unique value defeats the cache. Value iteration has no seed.
                if "grid" in params:
                    unique_params = params | {"tolerance": 1e-12 * (1 + next(counter))}
                else:
                    unique_params = params | {"seed": next(counter)}
                with contextlib.suppress(ConnectionError, TimeoutError):
                    await fetch_block(websocket, slug, unique_params, 0)

    async def simulate_student() -> None:
        await asyncio.sleep(random.random())
        async with connect_websocket(site_url) as websocket:
            while time.monotonic() < deadline:
                await stats.time_request(fetch_block(websocket, "search", {}, 0))
                await asyncio.sleep(1)

    async with connect_websocket(site_url) as websocket:
        await fetch_block(websocket, "search", {}, 0)  # fills the cache
    heavy_runs = itertools.islice(itertools.cycle(HEAVY_RUNS), HEAVY_CLIENT_COUNT)
    heavy_tasks = [asyncio.ensure_future(send_heavy_requests(slug, params)) for slug, params in heavy_runs]
    await asyncio.gather(*(simulate_student() for _ in range(LIGHT_CLIENT_COUNT)))
    for task in heavy_tasks:
        task.cancel()
    return stats.create_measurements("cached frames", f"beside {HEAVY_CLIENT_COUNT} largest runs", 100)


async def measure_frames_per_second(fetch_frames: Callable[[float], Awaitable[int]]) -> float:
    """Run many concurrent `fetch_frames(deadline)`, each returning the number of frames it received."""
    start_time = time.monotonic()
    deadline = start_time + THROUGHPUT_SECONDS
    frame_counts = await asyncio.gather(*(fetch_frames(deadline) for _ in range(THROUGHPUT_CLIENT_COUNT)))
    return sum(frame_counts) / (time.monotonic() - start_time)


async def measure_throughput(site_url: str) -> list[Measurement]:
    """Compare the rates at which Passo and Dash serve the frames of one K-means run."""
    step_count = count_steps(LESSONS["k-means"], SMALL_K_MEANS_PARAMS)
    dash_callback = {"output": "chart.figure", "outputs": {"id": "chart", "property": "figure"}}

    async def fetch_passo_frames(deadline: float) -> int:
        frame_count = 0
        async with connect_websocket(site_url) as websocket:
            while time.monotonic() < deadline:
                with contextlib.suppress(ConnectionError):
                    await fetch_block(websocket, "k-means", SMALL_K_MEANS_PARAMS, 0)
                    frame_count += min(BLOCK_FRAME_COUNT, step_count)
        return frame_count

    async def fetch_dash_frames(baseline_url: str, deadline: float) -> int:
        frame_count = 0
        async with connect_http(baseline_url) as connection:
            while time.monotonic() < deadline:
                inputs = [{"id": "step", "property": "value", "value": frame_count % step_count}]
                body = json.dumps(dash_callback | {"inputs": inputs})
                await connection.send_request("/_dash-update-component", body, "application/json")
                frame_count += 1
        return frame_count

    with start_baseline_server("small") as baseline_url:
        dash_rate = await measure_frames_per_second(partial(fetch_dash_frames, baseline_url))
    passo_rate = await measure_frames_per_second(fetch_passo_frames)
    return [
        Measurement("frames served", "Dash", dash_rate, "/s"),
        Measurement("cached frames served", "k-means", passo_rate, "/s", min_value=100 * dash_rate),
    ]


def measure_load(lessons: Sequence[AnyLesson]) -> Iterator[Measurement]:
    start_time = time.monotonic()
    with start_server_process() as (site_url, _process):
        fetch_text(f"{site_url}/lessons/{lessons[0].slug}")
        startup_ms = 1000 * (time.monotonic() - start_time)
        yield Measurement("start to first page", lessons[0].slug, startup_ms, "ms", 2000)

    longest_lesson = max(lessons, key=lambda lesson: count_steps(lesson, {}))
    for scenario in (partial(measure_shared_link, longest_lesson), measure_contention, measure_throughput):
        result = run_scenario(scenario)
        yield from result.measurements
        yield result.create_memory_measurement()
