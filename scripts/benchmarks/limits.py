"""Checks the server's limits: page latency during the heaviest requests, and memory over many requests."""

import http.client
import io
import itertools
import json
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from math import inf
from typing import Any
from urllib.parse import urlencode, urlsplit

import numpy as np
import openpyxl

from passo.catalogue import LESSONS
from passo.config import Config
from passo.runs.packing import pack_params
from passo.sdk.text import create_benchmark_text
from scripts.benchmarks.clients import TIMEOUT_SECONDS
from scripts.benchmarks.measurements import Measurement
from scripts.harness import measure_worker_memory_mb, start_server_process

PROBE_SECONDS = 3  # new pages are requested for this long after a heavy request starts
STREAM_SECONDS = 6  # an export is read for this long, and its duration is extrapolated
MEMORY_REQUEST_COUNT = 40
PROBE_PATHS = {
    "new page": "/lessons/k-means?shape=uniform&seed={}",
    "new embed": "/embed/q-learning?seed={}",
}
MEMORY_PATHS = {
    "comparisons": "/compare/q-learning?episodes=2000&vs.rule=sarsa&seed={}",
    "quizzes": "/lessons/q-learning?episodes=2000&mode=predict&seed={}",
    "worksheets": "/worksheet/q-learning?episodes=2000&seed={}",
    "exports": "/export/q-learning.html?episodes=2000&to=31&seed={}",
}
seeds = itertools.count(2)


@dataclass(frozen=True)
class Reply:
    status: int
    seconds: float
    is_timeout: bool


def send_request(site_url: str, path: str, body: bytes | None = None) -> Reply:
    """POST `body`, or GET if it is None. A long export's duration is extrapolated from its first blocks."""
    start_time = time.monotonic()
    with closing(
        http.client.HTTPConnection(urlsplit(site_url).netloc, timeout=TIMEOUT_SECONDS)
    ) as connection:
        connection.request("POST" if body else "GET", path, body)
        response = connection.getresponse()
        content, received_fraction = bytearray(), 1.0
        while chunk := response.read1():
            content += chunk
            if response.headers["passo-lines"] and time.monotonic() - start_time > STREAM_SECONDS:
                block_count = content.count(b'id="block-')
                other_line_count = content.count(b"\n") - block_count
                received_fraction = block_count / (int(response.headers["passo-lines"]) - other_line_count)
                break
    seconds = (time.monotonic() - start_time) / received_fraction
    return Reply(response.status, seconds, response.status == 422 and b"seconds" in content)


def create_table(columns: list[list[Any]]) -> dict[str, Any]:
    """Return a `table` parameter with `columns` and a random class column."""
    classes = np.random.default_rng(1).choice(["a", "b"], len(columns[0])).tolist()
    names = [f"x{index}" for index in range(len(columns) + 1)]
    return {"columns": names, "rows": list(zip(*columns, classes, strict=True))}


def create_workbook(rows: list[list[float]]) -> bytes:
    workbook, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = workbook.create_sheet()
    for row in [[f"x{index}" for index in range(len(rows[0]))], *rows]:
        sheet.append(row)
    workbook.save(file)
    return file.getvalue()


def create_heavy_requests() -> Mapping[str, tuple[str, bytes | None]]:
    """Return the request's path and body for each case name."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(10_000, 2)).round(4).tolist()
    medoids = {"method": "medoids", "k": 12, "restarts": 20, "elbow": True}
    text_columns = np.char.add("v", rng.integers(5000, size=(8, 10_000)).astype(str)).tolist()
    wide_columns = rng.normal(size=(99, 10_000)).round(3).tolist()
    propagation = {"method": "propagation", "k": 30, "iterations": 5000}
    runs = {
        "k-medoids": ("k-means", {"points": points, **medoids}),
        "tree, text columns": ("decision-tree", {"table": create_table(text_columns)}),
        "tree, 100 columns": (
            "decision-tree",
            {"table": create_table(wide_columns), "pruning": "minimum-error"},
        ),
        "attention": ("attention", {**create_benchmark_text(2), "iterations": 20_000}),
        "label propagation": (
            "semi-supervised",
            {**LESSONS["semi-supervised"].create_benchmark_params(2), **propagation},
        ),
    }
    worksheet = {"variants": 40, "data": pack_params(LESSONS["decision-tree"].create_benchmark_params(1))}
    return {
        **{
            case: (f"/api/lessons/{slug}/run", json.dumps(params, separators=(",", ":")).encode())
            for case, (slug, params) in runs.items()
        },
        "workbook": ("/api/tables", create_workbook(rng.normal(size=(10_000, 50)).round(3).tolist())),
        "worksheet": ("/worksheet/decision-tree", urlencode(worksheet).encode()),
        "offline page": ("/export/q-learning.html", None),
    }


def measure_new_pages(site_url: str, case: str) -> Iterator[Measurement]:
    """Time uncached pages for PROBE_SECONDS. A request that fails counts as infinitely slow."""
    durations_ms: dict[str, list[float]] = {name: [] for name in PROBE_PATHS}
    deadline = time.monotonic() + PROBE_SECONDS
    for name in itertools.cycle(["new page"] * 4 + ["new embed"]):
        if time.monotonic() > deadline and all(durations_ms.values()):
            break
        time.sleep(0.15)
        reply = send_request(site_url, PROBE_PATHS[name].format(next(seeds)))
        durations_ms[name].append(1000 * reply.seconds if reply.status == 200 else inf)
    for name, values in durations_ms.items():
        yield Measurement(f"{name}, slowest", case, max(values), "ms", 500)


def measure_heavy_requests() -> Iterator[Measurement]:
    config, heavy_requests = Config(), create_heavy_requests()
    with start_server_process() as (site_url, _process), ThreadPoolExecutor(1) as executor:
        for path in PROBE_PATHS.values():
            send_request(site_url, path.format(1))
        yield from measure_new_pages(site_url, "alone")
        for case, (path, body) in heavy_requests.items():
            pending_reply = executor.submit(send_request, site_url, path, body)
            yield from measure_new_pages(site_url, f"beside {case}")
            reply = pending_reply.result()
            # Beyond the run's own limit, the duration includes validation and the new pages.
            max_seconds = 1.25 * config.max_seconds if path.startswith("/api/") else config.max_export_seconds
            seconds = reply.seconds if reply.status == 200 or reply.is_timeout else inf
            yield Measurement(
                "stopped after" if reply.is_timeout else "finished after", case, seconds, "s", max_seconds
            )


def measure_memory() -> Iterator[Measurement]:
    with start_server_process() as (site_url, process):
        for case, path in MEMORY_PATHS.items():
            memory_samples_mb = []
            for _request in range(MEMORY_REQUEST_COUNT):
                is_served = send_request(site_url, path.format(next(seeds))).status == 200
                memory_samples_mb.append(measure_worker_memory_mb(process) if is_served else inf)
            midpoint = MEMORY_REQUEST_COUNT // 2
            peaks_mb = [max(memory_samples_mb[:midpoint]), max(memory_samples_mb[midpoint:])]
            yield Measurement("server memory", f"{MEMORY_REQUEST_COUNT} {case}", max(peaks_mb), "MB", 500)
            yield Measurement(
                "growth in the second half",
                f"{MEMORY_REQUEST_COUNT} {case}",
                peaks_mb[1] - peaks_mb[0],
                "MB",
                30,
            )


def measure_limits() -> Iterator[Measurement]:
    yield from measure_heavy_requests()
    yield from measure_memory()
