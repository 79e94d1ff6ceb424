"""Time and memory limits hold for whatever a lesson computes, with no cooperation from the lesson."""

import asyncio
import gc
import threading
import time
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from starlette.requests import Request

from passo.catalogue import LESSONS
from passo.config import Config
from passo.runs.comparison import Comparison
from passo.runs.service import RunKey, RunService, TimelineKey
from passo.runs.spec import resolve_run_spec
from passo.runs.time_budget import RequestTimeoutError, TimeBudget
from passo.sdk.scene import SceneRenderer
from passo.web import exports
from passo.web.context import RequestContext
from passo.web.site import create_app
from tests.helpers import get_cached_run

pytestmark = pytest.mark.slow

K_MEANS = LESSONS["k-means"]
K_MEANS_VIEW = K_MEANS.get_view_type(resolve_run_spec(K_MEANS, {"shape": "uniform"}).problem)
SLOW_SEED = 13
SLOW_QUERY = f"shape=uniform&seed={SLOW_SEED}"


def loop_forever(*_arguments):
    while True:
        pass


def slow_down_stage(monkeypatch, stage, loop=loop_forever):
    """Makes K-means call `loop` in `stage`, for `SLOW_SEED` only."""

    def loop_if_slow_seed(params):
        if params.seed == SLOW_SEED:
            loop()

    def add_delay(function):
        def call_slowly(problem_or_view, *arguments):
            loop_if_slow_seed(problem_or_view.params)
            return function(problem_or_view, *arguments)

        return call_slowly

    if stage == "validation":

        class SlowParams(K_MEANS.params_type):
            def model_post_init(self, _context):
                loop_if_slow_seed(self)

        monkeypatch.setitem(vars(K_MEANS), "params_type", SlowParams)
    elif stage in ("generate_steps", "build_result"):
        monkeypatch.setitem(vars(K_MEANS), stage, add_delay(getattr(K_MEANS, stage)))
    elif stage == "render_scene":
        render_scene = SceneRenderer.render_scene

        def render_scene_slowly(scene_renderer, index):
            loop_if_slow_seed(scene_renderer._context.problem.params)
            return render_scene(scene_renderer, index)

        monkeypatch.setattr(SceneRenderer, stage, render_scene_slowly)
    else:
        monkeypatch.setattr(K_MEANS_VIEW, stage, add_delay(getattr(K_MEANS_VIEW, stage)))


STAGE_URLS = [
    ("validation", f"/lessons/k-means?{SLOW_QUERY}"),
    ("generate_steps", f"/lessons/k-means?{SLOW_QUERY}"),
    ("build_result", f"/embed/k-means?{SLOW_QUERY}"),
    ("create_layout", f"/export/k-means.html?{SLOW_QUERY}"),
    ("render_scene", f"/export/k-means.csv?{SLOW_QUERY}"),
    ("create_quiz", f"/lessons/k-means?{SLOW_QUERY}&mode=predict"),
    ("create_quiz", f"/worksheet/k-means?{SLOW_QUERY}"),
    ("create_comparison_spec", f"/compare/k-means?{SLOW_QUERY}"),
]


@pytest.mark.parametrize(("stage", "url"), STAGE_URLS)
def test_time_limit_holds_in_every_stage(monkeypatch, stage, url):
    with TestClient(create_app()) as client:
        client.get(url)  # compiles the templates, which would count against the limit
    slow_down_stage(monkeypatch, stage)
    with TestClient(create_app(Config(max_seconds=0.3))) as client:
        reply = client.get(url)
    assert reply.status_code == 422
    assert "needs more than 0.3 seconds" in reply.text


@pytest.mark.parametrize(("stage", "url"), STAGE_URLS)
def test_new_pages_are_served_while_a_stage_is_running(monkeypatch, stage, url):
    started, released = threading.Event(), threading.Event()

    def loop_until_released():
        started.set()
        while not released.is_set():
            pass

    slow_down_stage(monkeypatch, stage, loop_until_released)
    with TestClient(create_app(Config(max_seconds=60))) as client, ThreadPoolExecutor(1) as executor:
        slow_reply = executor.submit(client.get, url)
        try:
            assert started.wait(60)
            for other_url in ("/lessons/k-means?shape=uniform", "/embed/q-learning?episodes=300"):
                assert client.get(other_url).status_code == 200
            assert not slow_reply.done()
        finally:
            released.set()
        assert slow_reply.result().status_code == 200


@pytest.mark.parametrize("slug", LESSONS)
def test_preemption_does_not_change_a_run(monkeypatch, slug):
    monkeypatch.setattr("passo.runs.scheduler.TIME_SLICE_SECONDS", 0.001)
    monkeypatch.setattr("passo.runs.scheduler.INTERACTIVE_SECONDS", 0)

    async def run_scenario():
        service = RunService(Config())
        competing_task = asyncio.ensure_future(service.run_task(loop_forever, "batch"))
        run = await service.get_run(resolve_run_spec(LESSONS[slug], {}))
        competing_task.cancel()
        service.close()
        return run

    actual, expected = asyncio.run(run_scenario()), get_cached_run(resolve_run_spec(LESSONS[slug], {}))
    assert (len(actual.steps), repr(actual.result)) == (len(expected.steps), repr(expected.result))


def test_exhausted_request_budget_does_not_fail_another_request():
    async def run_scenario():
        service, spec = RunService(Config()), resolve_run_spec(LESSONS["search"], {})
        with TimeBudget(1, spent_seconds=1).charge_tasks():
            exhausted_task = asyncio.ensure_future(service.get_run(spec))
        results = await asyncio.gather(exhausted_task, service.get_run(spec), return_exceptions=True)
        service.close()
        return results

    error, run = asyncio.run(run_scenario())
    assert (type(error), run.result.termination_reason) == (RequestTimeoutError, "solved")


def test_export_that_would_exceed_its_time_limit_is_rejected_before_it_starts():
    with TestClient(create_app(Config(max_export_seconds=3))) as client:
        reply = client.get("/export/q-learning.html")
        assert reply.status_code == 422
        assert reply.json()["detail"] == [
            {"field": "to", "message": "This export needs more than 3 seconds. Choose a shorter range."}
        ]
        reply = client.get("/export/q-learning.html?to=200")
    assert reply.content.count(b"\n") == int(reply.headers["passo-lines"])


def create_request_context(config):
    return RequestContext(
        Request({"type": "http", "app": create_app(config), "headers": [], "query_string": b""})
    )


def test_export_stops_at_its_time_limit_while_streaming():
    async def run_scenario():
        context = create_request_context(Config())
        export = await exports.create_export("q-learning", "json", {"episodes": "1000"}, context)
        with pytest.raises(RequestTimeoutError):
            [chunk async for chunk in exports.stream_export(export, context, TimeBudget(0.05))]
        context.service.close()

    asyncio.run(run_scenario())


@pytest.fixture
def _disable_gc():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.usefixtures("_disable_gc")
@pytest.mark.parametrize("file_format", ["html", "csv", "json"])
def test_paused_export_keeps_no_run_in_memory(monkeypatch, file_format):
    monkeypatch.setattr(exports, "CHUNK_SECONDS", 0)

    async def run_scenario():
        context = create_request_context(Config())
        export = await exports.create_export("value-iteration", file_format, {"to": "70"}, context)
        expected = [chunk async for chunk in exports.stream_export(export, context, TimeBudget(600))]
        stream = exports.stream_export(export, context, TimeBudget(600))
        chunks = [await anext(stream), await anext(stream)]
        run_reference = weakref.ref(context.service.cache.get(RunKey(export.spec.key)))
        context.service.cache.delete(RunKey(export.spec.key))
        context.service.cache.delete(TimelineKey(export.spec.timeline_key, "en"))
        deadline = time.monotonic() + 10
        while run_reference():  # until the worker thread has dropped its last task
            assert time.monotonic() < deadline
            await asyncio.sleep(0.01)
        assert b"".join(chunks + [chunk async for chunk in stream]) == b"".join(expected)
        context.service.close()

    asyncio.run(run_scenario())


@pytest.mark.usefixtures("_disable_gc")
@pytest.mark.parametrize("slug", LESSONS)
def test_comparison_is_freed_without_the_cycle_collector(slug):
    spec = resolve_run_spec(LESSONS[slug], {"mode": "compare"})
    comparison = Comparison("key", [get_cached_run(spec), get_cached_run(spec.second_run)], "en")
    references = [weakref.ref(renderer.view) for renderer in comparison.renderers]
    del comparison
    assert [reference() for reference in references] == [None, None]


@pytest.mark.usefixtures("_disable_gc")
@pytest.mark.parametrize(
    "path", ["compare/k-means?", "lessons/k-means?mode=predict&", "worksheet/k-means?", "export/k-means.csv?"]
)
def test_views_with_reference_cycles_do_not_accumulate(monkeypatch, path):
    live_views = weakref.WeakSet()

    class CyclicView(K_MEANS_VIEW):
        def __init__(self, context):
            super().__init__(context)
            self.cycle, self.payload = self, bytes(2**20)
            live_views.add(self)

    monkeypatch.setitem(vars(K_MEANS), "view_type", CyclicView)
    with TestClient(create_app(Config(cache_bytes=4 * 2**20))) as client:
        for seed in range(20):
            assert client.get(f"/{path}shape=uniform&seed={seed}").status_code == 200
            assert 1 <= len(live_views) <= 10  # 4 cached, 4 evicted but not yet collected, and a request's 2


@pytest.mark.parametrize("slug", LESSONS)
def test_cache_charges_a_comparison_at_least_half_of_its_memory(slug):
    async def run_scenario():
        service = RunService(Config())
        timeline = await service.get_timeline(resolve_run_spec(LESSONS[slug], {"mode": "compare"}), "en")
        service.close()
        return timeline

    def get_traced_bytes():
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        timeline = asyncio.run(run_scenario())
        charged_bytes, bytes_with_timeline = timeline.byte_count, get_traced_bytes()
        del timeline
        assert bytes_with_timeline - get_traced_bytes() <= 2 * charged_bytes
    finally:
        tracemalloc.stop()
