"""Runs a load scenario against a new server with the default configuration, and watches its resources."""

import asyncio
import gc
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

import uvloop

from scripts.benchmarks.measurements import Measurement
from scripts.harness import list_server_processes, measure_worker_memory_mb, start_server_process

# Takes the site's URL.
Scenario = Callable[[str], Coroutine[Any, Any, list[Measurement]]]
MAX_WORKER_MEMORY_MB = 500
MEMORY_SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class ScenarioResult:
    measurements: list[Measurement]
    memory_samples_mb: list[float]  # of the largest worker
    cpu_seconds: float  # of all workers

    def create_memory_measurement(self) -> Measurement:
        case = self.measurements[-1].case
        return Measurement(
            "memory of a worker", case, max(self.memory_samples_mb), "MB", MAX_WORKER_MEMORY_MB
        )


def run_scenario(scenario: Scenario) -> ScenarioResult:
    with start_server_process() as (site_url, process):

        def measure_cpu_seconds() -> float:
            times = [worker.cpu_times() for worker in list_server_processes(process)]
            return sum(item.user + item.system for item in times)

        async def run_and_sample_memory() -> ScenarioResult:
            initial_cpu_seconds, memory_samples_mb = measure_cpu_seconds(), []
            task = asyncio.ensure_future(scenario(site_url))
            while not task.done():
                await asyncio.wait([task], timeout=MEMORY_SAMPLE_SECONDS)
                memory_samples_mb.append(measure_worker_memory_mb(process))
            return ScenarioResult(
                task.result(), memory_samples_mb, measure_cpu_seconds() - initial_cpu_seconds
            )

        gc.freeze()  # a full collection in this process would be timed as the server's latency
        return uvloop.run(run_and_sample_memory())
