"""The service records each run once, and its cache evicts by size class."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

from passo.catalogue import LESSONS
from passo.config import Config
from passo.runs.renderer import RunRenderer
from passo.runs.service import RunKey, RunService
from passo.runs.spec import resolve_run_spec
from tests.helpers import record_lesson


def test_concurrent_requests_share_one_run_and_old_runs_are_evicted():
    async def scenario():
        service = RunService(Config(cache_bytes=2**20))
        specs = [
            resolve_run_spec(LESSONS["k-means"], {"shape": "uniform", "seed": seed}) for seed in range(100)
        ]
        runs = await asyncio.gather(*(service.get_run(specs[0]) for _ in range(50)))
        assert len({id(run) for run in runs}) == 1
        for spec in specs:
            await service.get_run(spec)
        assert service.cache.get(RunKey(specs[0].key)) is None
        assert service.cache.get(RunKey(specs[-1].key))
        service.close()

    asyncio.run(scenario())


def test_large_runs_do_not_evict_small_ones():
    async def scenario():
        service = RunService(Config(cache_bytes=4 * 2**20))
        small_spec = resolve_run_spec(LESSONS["search"], {})
        await service.get_run(small_spec)
        for seed in range(4):
            await service.get_run(resolve_run_spec(LESSONS["q-learning"], {"episodes": 600, "seed": seed}))
        assert service.cache.get(RunKey(small_spec.key))
        service.close()

    asyncio.run(scenario())


def test_concurrent_threads_render_the_same_frames():
    def render_all_frames(_thread):
        renderer = RunRenderer(run, "en")
        return [renderer.render_frame(index) for index in range(renderer.frame_count)]

    run, switch_interval = record_lesson("k-means"), sys.getswitchinterval()
    expected = render_all_frames(0)
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as executor:
            assert all(frames == expected for frames in executor.map(render_all_frames, range(24)))
    finally:
        sys.setswitchinterval(switch_interval)
