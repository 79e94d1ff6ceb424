"""What works before, or without, the resources that a page loads late."""

import pytest
from playwright.sync_api import expect

from scripts.benchmarks.cold_load import time_cold_load
from scripts.harness import wait_for_step
from tests.browser.helpers import expect_rerun
from tests.test_fragment_links import create_link


def test_the_first_step_needs_no_socket_and_no_htmx(page, site_url):
    page.route_web_socket("**/ws", lambda _socket: None)
    for pattern in ("**/frames", "**/htmx.js"):
        page.route(pattern, lambda _route: None)
    page.goto(f"{site_url}/lessons/search?step=4")
    expected_text = page.locator("[data-narration]").text_content()

    page.goto(f"{site_url}/lessons/search?step=3")
    wait_for_step(page, 3)
    page.keyboard.press("ArrowRight")
    wait_for_step(page, 4)
    expect(page.locator("[data-narration]")).to_have_text(expected_text)
    page.unroute_all(behavior="ignoreErrors")


def test_steps_made_before_the_bundle_arrives_are_kept(page, site_url):
    held_routes = []
    page.route("**/dist/editor.js", lambda route: held_routes.append(route))
    page.goto(f"{site_url}/lessons/search", wait_until="commit")
    player = page.locator("[data-player]")
    expect(player).to_have_attribute("data-step", "0")
    page.keyboard.press("ArrowRight")
    expect(player).to_have_attribute("data-step", "1")
    page.keyboard.press("ArrowRight")  # this frame is not in the page

    held_routes[0].continue_()
    wait_for_step(page, 2)
    page.wait_for_url("**/search?step=2")
    page.keyboard.press("ArrowRight")
    expect(page.locator("[data-scrubber]")).to_have_value("3")  # the controls are connected once


def test_the_theme_button_toggles_once_with_the_early_player(page, open_player):
    open_player("/lessons/search")
    expect(page.locator("[data-early-player]")).to_be_attached()
    page.click("[data-switch=theme]")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_page_with_only_its_next_frame_steps_both_ways(page, open_player):
    open_player("/lessons/adversarial-examples")
    initial_text = page.locator("[data-narration]").text_content()
    page.keyboard.press("ArrowRight")
    expect(page.locator("[data-narration]")).not_to_have_text(initial_text)
    page.keyboard.press("Home")
    expect(page.locator("[data-narration]")).to_have_text(initial_text)


def test_a_change_made_before_htmx_arrives_is_applied(page, open_player):
    held_routes = []
    page.route("**/htmx.js", lambda route: held_routes.append(route))
    with page.expect_request("**/htmx.js"):
        open_player("/lessons/search")
        page.select_option("[name=strategy]", "bfs")
    expect(page.locator("#settings")).to_have_attribute("data-pending", "")
    with expect_rerun(page):
        held_routes[0].continue_()
    expect(page.locator("[data-narration]")).to_contain_text("Breadth-first")


def test_a_link_uploads_its_data_once_and_keeps_them(page, open_player):
    link, posted_urls = create_link(k=4), []
    page.on("request", lambda request: request.method == "POST" and posted_urls.append(request.url))
    open_player(f"/lessons/k-means?{link.query}&step=2#{link.fragment}")
    wait_for_step(page, 2)
    assert ["/links/k-means" in url for url in posted_urls] == [True]
    expect(page.locator("#was")).to_have_value(link.query_string)
    page.keyboard.press("ArrowRight")
    page.wait_for_url(f"**/k-means?{link.query}&step=3#{link.fragment}")


def test_a_link_opens_after_its_first_upload_fails(page, open_player):
    link = create_link()
    page.route("**/links/**", lambda route: route.fulfill(status=503))
    open_player(f"/lessons/k-means?{link.query}#{link.fragment}")
    expect(page.locator("#was")).to_have_value(link.query_string)


@pytest.mark.parametrize("suffix", [").", "&k=3"])
def test_a_link_opens_with_extra_text_in_its_fragment(page, open_player, suffix):
    link = create_link()
    open_player(f"/lessons/k-means?{link.query}#{link.fragment}{suffix}")
    expect(page.locator("#was")).to_have_value(link.query_string)


def test_the_cold_load_probe_reports_a_step_after_the_picture(browser, site_url):
    load = time_cold_load(browser, f"{site_url}/lessons/search")
    assert 0 < load.picture_ms <= load.ready_ms


@pytest.mark.parametrize("context_options", [{}, {"java_script_enabled": False}])
def test_a_lesson_gets_its_font_with_an_empty_and_a_filled_cache(page, site_url):
    session = page.context.new_cdp_session(page)
    for slug in ("search", "minimax"):
        page.goto(f"{site_url}/lessons/{slug}")
        session.send("DOM.enable")
        session.send("CSS.enable")
        root_id = session.send("DOM.getDocument")["root"]["nodeId"]
        heading = session.send("DOM.querySelector", {"nodeId": root_id, "selector": "h1"})
        for _poll in range(200):
            fonts = session.send("CSS.getPlatformFontsForNode", heading)["fonts"]
            if fonts and all(font["isCustomFont"] for font in fonts):
                break
            page.wait_for_timeout(50)
        assert {font["familyName"] for font in fonts} == {"Inter"}
