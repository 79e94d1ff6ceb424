"""Frame rates while scrubbing from the moment the player is ready, with and without CPU throttling."""

import itertools
import json
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode
from urllib.request import urlopen

from playwright.sync_api import Browser

from passo.sdk.lesson import AnyLesson
from scripts.benchmarks.browser import DESKTOP, open_probed_page
from scripts.benchmarks.measurements import Measurement, report_failure
from scripts.harness import launch_chromium, start_server

PHONE = {
    "viewport": {"width": 390, "height": 844},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
}
DEVICES: dict[str, Mapping[str, Any]] = {"desktop": DESKTOP, "phone": PHONE}
MIN_FRAME_RATES = {1: 58, 4: 50}  # by CPU throttling rate
MAX_SEED = 10**8
START_SCRIPT = "window.scrubRate = probes.measureScrubRateFromReady();"


def measure_scrub_rate(browser: Browser, url: str, device: Mapping[str, Any], throttling_rate: int) -> float:
    """Open `url` with an empty browser cache, and return the frames per second of its first two seconds."""
    with open_probed_page(browser, device, START_SCRIPT) as page:
        session = page.context.new_cdp_session(page)
        session.send("Emulation.setCPUThrottlingRate", {"rate": throttling_rate})
        page.goto(url, wait_until="commit")
        return float(page.evaluate("scrubRate"))


def measure_lesson_scrubbing(browser: Browser, site_url: str, lesson: AnyLesson) -> Iterator[Measurement]:
    """Each page has its own seed if the lesson has one, so the server has cached none of its frames.

    A preview is not replaced during a scrub, so a training is measured again once it is complete.
    """
    has_preview = lesson.has_preview(lesson.create_problem({}))
    for is_trained, throttling_rate, device_name in itertools.product(
        (False, True) if has_preview else (False,), MIN_FRAME_RATES, DEVICES
    ):
        params = {"seed": random.randrange(MAX_SEED)} if "seed" in lesson.params_type.model_fields else {}
        if is_trained:
            urlopen(f"{site_url}/api/lessons/{lesson.slug}/run", json.dumps(params).encode()).close()
        url = f"{site_url}/lessons/{lesson.slug}?{urlencode(params)}"
        frame_rate = measure_scrub_rate(browser, url, DEVICES[device_name], throttling_rate)
        metric = f"scrub from ready, {device_name}" + (f", {throttling_rate}×" if throttling_rate > 1 else "")
        case = f"{lesson.slug}, preview" if has_preview and not is_trained else lesson.slug
        yield Measurement(metric, case, frame_rate, "fps", min_value=MIN_FRAME_RATES[throttling_rate])


def measure_scrubbing(lessons: Sequence[AnyLesson]) -> Iterator[Measurement]:
    with launch_chromium(prefer_full_browser=True) as browser, start_server() as site_url:
        for lesson in lessons:
            yield from report_failure(measure_lesson_scrubbing(browser, site_url, lesson), lesson.slug)
