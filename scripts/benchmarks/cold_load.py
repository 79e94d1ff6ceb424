"""Load times with an empty browser cache, at 10 Mbit/s and 40 ms, in Chromium."""

import contextlib
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.request import urlopen

import psutil
from playwright.sync_api import Browser

from passo.runs.links import write_link
from passo.runs.spec import RunSpec, resolve_run_spec
from passo.sdk.lesson import AnyLesson
from passo.web.form import read_form
from scripts.benchmarks.measurements import Measurement, report_failure
from scripts.benchmarks.playground import serve_playground
from scripts.benchmarks.setting_changes import generate_setting_changes
from scripts.harness import launch_chromium, start_server, wait_for_step

PROBES_PATH = Path(__file__).with_name("cold_load_probes.js")
NETWORK_CONDITIONS = {
    "offline": False,
    "latency": 40,
    "downloadThroughput": 10e6 / 8,
    "uploadThroughput": 10e6 / 8,
}
LOAD_COUNT = 3  # for each median
PLAYGROUND_LOAD_COUNT = 7
WARM_UP_REQUEST_COUNT = 2
MAX_SEED = 999_999_999
MAX_PICTURE_MS = 300
MAX_PAGE_KB = 40
MAX_PLAYGROUND_FRACTION = 0.5  # of Playground's time to start
MAX_IDLE_CPU_FRACTION = 0.25  # of one core
IDLE_POLL_SECONDS, MAX_IDLE_POLLS = 0.1, 20
RESULT_SCRIPT = """async () => {
    const {pictureMs, readyMs} = await coldLoad;
    return [pictureMs, readyMs, performance.getEntriesByType("navigation")[0].transferSize / 1000];
}"""


class ColdLoad(NamedTuple):
    picture_ms: float  # until the first picture is painted
    ready_ms: float  # until the earliest input that the page accepts has painted the next step
    page_kb: float  # of the document, as transferred


def get_children_cpu_seconds() -> float:
    """The CPU time of the browser's and the server's live processes."""
    seconds = 0.0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds += process.cpu_times().user + process.cpu_times().system
    return seconds


def wait_for_idle_children() -> None:
    """Closing and opening a window keeps Chromium busy for up to a second."""
    previous_seconds = get_children_cpu_seconds()
    for _poll in range(MAX_IDLE_POLLS):
        time.sleep(IDLE_POLL_SECONDS)
        seconds = get_children_cpu_seconds()
        if 0 <= seconds - previous_seconds < MAX_IDLE_CPU_FRACTION * IDLE_POLL_SECONDS:
            return
        previous_seconds = seconds


def time_cold_load(browser: Browser, url: str, should_finish_training: bool = False) -> ColdLoad:
    """Open `url` in a new browser context, whose cache is empty."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.add_init_script(path=PROBES_PATH)
        page = context.new_page()
        session = context.new_cdp_session(page)
        session.send("Network.enable")
        session.send("Network.emulateNetworkConditions", NETWORK_CONDITIONS)
        wait_for_idle_children()
        page.goto(url, wait_until="commit")
        load = ColdLoad(*page.evaluate(RESULT_SCRIPT))
        if should_finish_training:
            wait_for_step(page)
        return load


def time_cold_loads(browser: Browser, urls: Sequence[str], should_finish_training: bool = False) -> ColdLoad:
    """The median of each figure over `urls`."""
    loads = [time_cold_load(browser, url, should_finish_training) for url in urls]
    return ColdLoad(*(median(values) for values in zip(*loads, strict=True)))


def create_run_urls(site_url: str, spec: RunSpec) -> list[str]:
    """The URLs of up to `LOAD_COUNT` runs like `spec`: with random seeds, or else another change."""
    if "seed" in spec.values:
        specs = [spec.with_changes({"seed": seed}) for seed in random.sample(range(MAX_SEED), LOAD_COUNT)]
    else:
        localizer = spec.lesson.get_localizer("en")
        changes = zip(range(LOAD_COUNT), generate_setting_changes(spec), strict=False)
        specs = [read_form(spec, {name: text}, localizer) for _index, (name, text) in changes] or [spec]
    links = map(write_link, specs)
    return [f"{site_url}/lessons/{spec.lesson.slug}?{link.query}#{link.fragment}" for link in links]


def measure_default_input(
    browser: Browser, site_url: str, lesson: AnyLesson, max_ready_ms: float | None
) -> Iterator[Measurement]:
    """The server has served the lesson before, as a class's has, but has not cached these runs."""
    for step in range(WARM_UP_REQUEST_COUNT):
        urlopen(f"{site_url}/lessons/{lesson.slug}?step={step}").close()
    load = time_cold_loads(browser, create_run_urls(site_url, resolve_run_spec(lesson, {})))
    yield Measurement("cold, first picture", lesson.slug, load.picture_ms, "ms", MAX_PICTURE_MS)
    yield Measurement("cold, ready to step", lesson.slug, load.ready_ms, "ms", max_ready_ms)
    yield Measurement("cold, before the picture", lesson.slug, load.page_kb, "kB", MAX_PAGE_KB)


def measure_large_input(browser: Browser, site_url: str, lesson: AnyLesson) -> Iterator[Measurement]:
    """Open each link twice: the server computes its run the first time, and has it cached the second."""
    case = f"{lesson.slug}, large"
    urls = create_run_urls(site_url, resolve_run_spec(lesson, lesson.create_benchmark_params(1)))
    picture_ms = time_cold_loads(browser, urls, should_finish_training=True).picture_ms
    yield Measurement("cold, first picture, new run", case, picture_ms, "ms", MAX_PICTURE_MS)
    picture_ms = time_cold_loads(browser, urls).picture_ms
    yield Measurement("cold, first picture, cached run", case, picture_ms, "ms", MAX_PICTURE_MS)
    yield Measurement("cold, length of the link", case, len(urls[0]) / 1000, "kB")


def measure_cold_loads(
    lessons: Sequence[AnyLesson], playground_directory: Path | None = None
) -> Iterator[Measurement]:
    """`playground_directory` holds a built TensorFlow Playground, for the target of "ready to step"."""
    with launch_chromium(prefer_full_browser=True) as browser, start_server() as site_url:
        max_ready_ms = None
        if playground_directory:
            with serve_playground(playground_directory) as playground_url:
                load = time_cold_loads(browser, [playground_url] * PLAYGROUND_LOAD_COUNT)
            yield Measurement("cold, first picture", "TensorFlow Playground", load.picture_ms, "ms")
            yield Measurement("cold, ready to step", "TensorFlow Playground", load.ready_ms, "ms")
            # The stricter of its two times. Its script draws that picture, so it has started by then.
            max_ready_ms = MAX_PLAYGROUND_FRACTION * load.picture_ms
        for lesson in lessons:
            yield from report_failure(
                measure_default_input(browser, site_url, lesson, max_ready_ms), lesson.slug
            )
            yield from report_failure(measure_large_input(browser, site_url, lesson), f"{lesson.slug}, large")
