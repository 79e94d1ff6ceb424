"""Latencies and frame rates for a single user, in Chromium."""

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Browser, Page

from passo.runs.links import write_link
from passo.runs.spec import RunSpec, resolve_run_spec
from passo.sdk.lesson import AnyLesson
from scripts.benchmarks.baselines import start_baseline_server
from scripts.benchmarks.measurements import Measurement, compute_p95, report_failure
from scripts.benchmarks.setting_changes import generate_setting_changes
from scripts.harness import (
    get_step_count,
    launch_chromium,
    scrub_to,
    start_server,
    wait_for_step,
)

PROBES_PATH = Path(__file__).with_name("probes.js")
KEY_PRESS_COUNT = 20
JUMP_COUNT = 20
SETTING_CHANGE_COUNT = 10
HEAP_TEST_STEP_COUNT = 50_000
IDLE_CPU_PERCENT = 15
FRAME_RATE_SCRIPTS = {
    "glide": "probes.measurePlaybackRate('glide')",
    "play": "probes.measurePlaybackRate('play')",
    "scrub": "probes.measureScrubRate()",
}
DESKTOP = {"viewport": {"width": 1280, "height": 720}}


@contextmanager
def open_probed_page(
    browser: Browser, device: Mapping[str, Any] = DESKTOP, start_script: str = ""
) -> Iterator[Page]:
    """Open a blank page with an empty cache and with probes.js installed.

    `device` has the browser context's options. `start_script` runs directly after probes.js.
    """
    with browser.new_context(**device) as context:
        context.add_init_script(PROBES_PATH.read_text() + start_script)
        page = context.new_page()
        wait_for_idle_cpu()
        yield page


def wait_for_idle_cpu() -> None:
    """Wait for at most 3 s. Closing and opening a window keeps Chromium busy for up to a second."""
    for _ in range(20):
        if psutil.cpu_percent(0.15) < IDLE_CPU_PERCENT:
            return


def throttle_network(page: Page, latency_ms: float, bits_per_second: float) -> None:
    throughputs = dict.fromkeys(("downloadThroughput", "uploadThroughput"), bits_per_second / 8)
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", {"offline": False, "latency": latency_ms, **throughputs})


def load_lesson(page: Page, url: str) -> None:
    page.goto(url)
    wait_for_step(page)


def time_key_presses(page: Page) -> float:
    """Return the p95 of the milliseconds from an arrow key to the painted step."""
    scrub_to(page, 0)
    page.evaluate("probes.keyLatencies.length = 0")
    last_step = get_step_count(page) - 1
    for press_index in range(KEY_PRESS_COUNT):
        # A short run reverses direction at each end.
        is_forward = press_index % (2 * last_step) < last_step
        page.keyboard.press("ArrowRight" if is_forward else "ArrowLeft")
        page.wait_for_timeout(140)
    return compute_p95(page.evaluate("probes.keyLatencies"))


def time_jumps(page: Page, probe_name: str, step_count: int) -> list[float]:
    """Return the milliseconds to paint each of some random steps, omitting those already fetched."""
    durations_ms = []
    for step in random.Random(0).sample(range(1, step_count), min(JUMP_COUNT, step_count - 1)):
        duration_ms = page.evaluate(f"step => probes.{probe_name}(step)", step)
        if duration_ms is not None:
            durations_ms.append(duration_ms)
            page.wait_for_timeout(200)
    return durations_ms


def get_case_name(lesson: AnyLesson, is_large: bool) -> str:
    return f"{lesson.slug}, large" if is_large else lesson.slug


def measure_playback(page: Page, case: str, is_large: bool, dash_jump_ms: float) -> Iterator[Measurement]:
    if jump_durations := time_jumps(page, "measureJump", get_step_count(page)):
        max_ms = min(50, dash_jump_ms / 2) if case == "k-means, large" else 50
        yield Measurement("jump to an unfetched step, p95", case, compute_p95(jump_durations), "ms", max_ms)
    for mode, script in FRAME_RATE_SCRIPTS.items():
        frame_rate = page.evaluate(script)
        yield Measurement(
            f"frames a second: {mode}", case, frame_rate, "fps", min_value=30 if is_large else 58
        )
    yield Measurement("key to painted step, p95", case, time_key_presses(page), "ms", 33)
    if is_large and get_step_count(page) >= HEAP_TEST_STEP_COUNT:
        page.evaluate(f"probes.visitEveryBlock({HEAP_TEST_STEP_COUNT})")
        heap_bytes = page.context.new_cdp_session(page).send("Runtime.getHeapUsage")["usedSize"]
        yield Measurement("heap after scrubbing", case, heap_bytes / 2**20, "MB", 200)


def measure_setting_changes(page: Page, spec: RunSpec, is_large: bool) -> Iterator[Measurement]:
    case = get_case_name(spec.lesson, is_large)
    paint_durations, training_durations = [], []
    for name, text in itertools.islice(generate_setting_changes(spec), SETTING_CHANGE_COUNT):
        paint_ms, training_ms = page.evaluate(
            "([name, text]) => probes.measureSettingChange(name, text)", [name, text]
        )
        paint_durations.append(paint_ms)
        training_durations.append(training_ms)
        wait_for_step(page)
    if not paint_durations:
        return
    max_paint_ms = 1000 if is_large else 100
    yield Measurement("setting to new picture, p95", case, compute_p95(paint_durations), "ms", max_paint_ms)
    if spec.lesson.get_training_progress:
        max_training_ms = None if is_large else 2000
        yield Measurement(
            "setting to whole training, p95", case, compute_p95(training_durations), "ms", max_training_ms
        )


def measure_lesson(
    browser: Browser, site_url: str, lesson: AnyLesson, is_large: bool, dash_jump_ms: float
) -> Iterator[Measurement]:
    case = get_case_name(lesson, is_large)
    spec = resolve_run_spec(lesson, lesson.create_benchmark_params(1) if is_large else {})
    link = write_link(spec)
    url = f"{site_url}/lessons/{lesson.slug}?{link.query}#{link.fragment}"

    with open_probed_page(browser) as page:
        load_lesson(page, url)
        yield from measure_playback(page, case, is_large, dash_jump_ms)
        yield from measure_setting_changes(page, spec, is_large)
    with open_probed_page(browser) as page:
        throttle_network(page, latency_ms=150, bits_per_second=100e6)
        load_lesson(page, url)
        yield Measurement("key to painted step, 150 ms away", case, time_key_presses(page), "ms", 33)


def time_dash_jumps(browser: Browser) -> float:
    """Return the p95 of the milliseconds that the Dash baseline takes to paint a step."""
    with start_baseline_server("large") as baseline_url, open_probed_page(browser) as page:
        page.goto(baseline_url)
        page.wait_for_selector(".gtitle")
        return compute_p95(time_jumps(page, "measureDashJump", JUMP_COUNT))


def measure_browser(lessons: Sequence[AnyLesson]) -> Iterator[Measurement]:
    with launch_chromium(prefer_full_browser=True) as browser:
        dash_jump_ms = time_dash_jumps(browser)
        yield Measurement("jump to an unfetched step, p95", "Dash, large", dash_jump_ms, "ms")
        with start_server() as site_url:
            for lesson, is_large in itertools.product(lessons, (False, True)):
                measurements = measure_lesson(browser, site_url, lesson, is_large, dash_jump_ms)
                yield from report_failure(measurements, get_case_name(lesson, is_large))
