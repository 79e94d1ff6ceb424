"""Scrubbing leaves the DOM that the server renders, and loads Plotly only for a chart that is pointed at."""

import io
import random

import numpy as np
import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from scripts.harness import get_step_count, scrub_to, wait_for_step
from tests.browser.helpers import get_center

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# Compares nodes, so the order of attributes does not matter.
FIND_STALE_PARTS_SCRIPT = """async (url) => {
    const expected = new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
    const selector = "[data-marks], [data-note], [data-narration], [data-formula], [data-code]";
    const expectedParts = expected.querySelectorAll(selector);
    return [...document.querySelectorAll(selector)].filter((part, index) => {
        const nodes = expectedParts[index].childNodes;
        return nodes.length !== part.childNodes.length
            || [...part.childNodes].some((node, position) => !node.isEqualNode(nodes[position]));
    }).map((part) => part.outerHTML);
}"""
SCRUB_FOR_ONE_SECOND_SCRIPT = """async () => {
    const scrubber = document.querySelector("[data-scrubber]");
    for (let count = 0; count < 60; count++) {
        scrubber.valueAsNumber = count % 2;
        scrubber.dispatchEvent(new Event("input"));
        if (count === 2) document.querySelector(".plane").dispatchEvent(new PointerEvent("pointerenter"));
        await new Promise(requestAnimationFrame);
    }
    return "Plotly" in window;
}"""
EXPAND_MARKERS_SCRIPT = """() => {
    for (const { parentNode: group, firstChild: symbol } of document.querySelectorAll(".points > marker")) {
        group.replaceChildren(...[...group.querySelectorAll("line")].map((line) => {
            const point = symbol.cloneNode();
            for (const axis of "xy") point.setAttribute(axis, line.getAttribute(`${axis}1`));
            return point;
        }));
    }
}"""
START_SCRUBBING_SCRIPT = """() => {
    const scrubber = document.querySelector("[data-scrubber]");
    scrubber.valueAsNumber = 1;
    window.scrubTimer = setInterval(() => scrubber.dispatchEvent(new Event("input")), 10);
}"""


@pytest.mark.parametrize(
    "slug",
    [
        "search",
        "value-iteration",
        "decision-tree",
        "k-means",
        "logistic-regression",
        "convolution",
        "q-learning",
        "gan",
    ],
)
def test_scrubbed_frames_equal_the_server_rendered_page(page, open_player, site_url, slug):
    open_player(f"/lessons/{slug}?step=2")
    generator = random.Random(0)
    for _ in range(4):
        for step in generator.choices(range(get_step_count(page)), k=4):
            scrub_to(page, step)
        assert page.evaluate(FIND_STALE_PARTS_SCRIPT, f"{site_url}/lessons/{slug}?step={step}") == []


def test_every_part_follows_the_scrubber_on_a_slow_device(page, open_player, site_url):
    open_player("/lessons/logistic-regression")
    # Every frame then appears to take at least 100 ms.
    page.evaluate("{ let time = performance.now(); performance.now = () => (time += 100); } undefined")
    for step in (3, 40, 12, 50, 31):
        scrub_to(page, step)
    url = f"{site_url}/lessons/logistic-regression?step=31"
    assert page.evaluate(FIND_STALE_PARTS_SCRIPT, url) == []


def test_a_step_past_the_end_of_a_preview_is_taken_in_the_whole_run(page, site_url):
    page.route("**/progress/**", lambda _route: None)
    page.goto(f"{site_url}/lessons/gan?seed=7301")
    page.locator("[data-player][data-step][data-training]").wait_for()
    preview_step_count = get_step_count(page)
    page.locator("[data-scrubber]").fill(str(preview_step_count - 1))
    page.keyboard.press("ArrowRight")
    page.unroute("**/progress/**")
    wait_for_step(page, preview_step_count)


def test_the_poster_hides_a_tick_outside_its_area(page, open_player):
    open_player("/lessons/svm")
    area = page.locator(".main .area").bounding_box()
    page.locator(".main .ticks.x.trimmed").wait_for()
    labels = page.locator(".main .ticks.x text:visible").all()
    assert labels
    assert all(area["x"] <= get_center(label)[0] <= area["x"] + area["width"] for label in labels)


def test_plotly_loads_on_hover_and_shows_the_hovered_point(page, open_player):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    open_player("/lessons/k-means?step=1")
    scrub_to(page, 2)
    page.wait_for_timeout(600)
    assert not [url for url in urls if "plotly" in url]
    page.mouse.move(*get_center(page.locator(".main [data-marks] .points use").first))
    expect(page.locator(".main .hovertext")).to_be_visible(timeout=20_000)


@pytest.mark.parametrize("context_options", [PHONE])
def test_plotly_loads_on_a_tap_and_shows_the_tapped_point(page, open_player):
    open_player("/lessons/k-means?step=1")
    page.touchscreen.tap(*get_center(page.locator(".main [data-marks] .points use").first))
    expect(page.locator(".main .hovertext")).to_be_visible(timeout=20_000)


def test_plotly_waits_for_the_end_of_a_scrub(page, open_player):
    open_player("/lessons/k-means")
    assert not page.evaluate(SCRUB_FOR_ONE_SECOND_SCRIPT)
    page.locator(".plane.plotted").wait_for()


def test_a_preview_is_replaced_only_once_scrubbing_pauses(page, site_url):
    page.route("**/progress/**", lambda _route: None)
    page.goto(f"{site_url}/lessons/gan?seed=7302")
    page.locator("[data-player][data-step][data-training]").wait_for()
    page.evaluate(START_SCRUBBING_SCRIPT)
    with page.expect_response(
        lambda response: "/progress/" in response.url and response.json()["share"] == 1
    ):
        page.unroute("**/progress/**")
    page.wait_for_timeout(500)
    expect(page.locator("[data-training]")).to_have_count(1)
    page.evaluate("clearInterval(scrubTimer)")
    wait_for_step(page, 1)


def test_the_python_tab_widens_the_code_panel(page, open_player):
    open_player("/lessons/k-means")
    initial_width = page.locator(".code").bounding_box()["width"]
    page.locator(".code label", has_text="Python").click()
    assert page.locator(".code").bounding_box()["width"] > initial_width + 100
    page.locator(".code label", has_text="Pseudocode").click()
    assert page.locator(".code").bounding_box()["width"] == initial_width


def test_moving_points_look_like_one_use_element_for_each_point(page, open_player):
    open_player("/lessons/gan?step=80")
    expect(page.locator(".main [marker-start] line")).to_have_count(64)
    actual = Image.open(io.BytesIO(page.locator(".main .area").screenshot())).convert("RGB")
    page.evaluate(EXPAND_MARKERS_SCRIPT)
    expected = Image.open(io.BytesIO(page.locator(".main .area").screenshot())).convert("RGB")
    assert np.asarray(ImageChops.difference(actual, expected)).max() < 16
