"""Links that open the current run on another page preserve queued changes and the undo history."""

import pytest
from playwright.sync_api import expect

from scripts.harness import wait_for_step
from tests.browser.helpers import (
    DELAY_REPLIES_SCRIPT,
    delay_replies,
    enter_value,
    enter_value_and_wait,
    expect_rerun,
    get_handle_position,
    get_run_params,
    select_tool,
)

LANGUAGE_LINK_SELECTOR = "a[hreflang]"


@pytest.mark.parametrize(
    ("link_selector", "comparison_count"), [(LANGUAGE_LINK_SELECTOR, 0), ("[data-compare]", 1)]
)
def test_a_link_waits_for_the_queue_and_keeps_the_history(page, open_player, link_selector, comparison_count):
    open_player("/lessons/minimax")
    select_tool(page, "Change a leaf")
    enter_value_and_wait(page, get_handle_position(page, 0), "41")
    page.evaluate(DELAY_REPLIES_SCRIPT)
    enter_value(page, get_handle_position(page, 0), "77")
    page.click(link_selector)
    with page.expect_navigation(url=lambda url: "lang=pt" in url or "/compare/" in url):
        page.evaluate("releaseReplies()")
    wait_for_step(page)
    assert "77" in get_run_params(page)["tree"]
    with expect_rerun(page):
        page.click("[data-history=undo]")
    assert "41" in get_run_params(page)["tree"]
    assert page.locator("#run.comparison").count() == comparison_count
    assert page.evaluate("sessionStorage.length") == 0


def test_a_link_works_when_storage_throws(page, open_player):
    page.add_init_script("Object.defineProperty(window, 'sessionStorage', {get() { throw new Error(); }})")
    open_player("/lessons/minimax")
    select_tool(page, "Change a leaf")
    enter_value_and_wait(page, get_handle_position(page, 0), "41")
    page.click(LANGUAGE_LINK_SELECTOR)
    expect(page.locator("html")).to_have_attribute("lang", "pt-BR")
    wait_for_step(page)
    assert "41" in get_run_params(page)["tree"]


def test_a_rejected_edit_names_its_target_and_cancels_the_navigation(page, open_player):
    open_player("/lessons/search")
    select_tool(page, "Change a cost")
    with delay_replies(page):
        enter_value(page, get_handle_position(page, 0), "-5")
        page.click(LANGUAGE_LINK_SELECTOR)
    road_label = page.inner_text(".prompt span")
    expect(page.locator("#form-errors")).to_have_text(f"{road_label}: This must be at least 0.")
    expect(page.locator("html")).to_have_attribute("lang", "en")
    toolbar_box = page.locator("[data-tools]").bounding_box()
    assert page.locator("#form-errors").bounding_box()["y"] >= toolbar_box["y"] + toolbar_box["height"]


def test_the_undo_key_works_in_the_frame_that_submits_a_value(page, open_player):
    open_player("/lessons/minimax")
    select_tool(page, "Change a leaf")
    with delay_replies(page):
        page.mouse.click(*get_handle_position(page, 0))
        page.fill(".prompt input", "77")
        page.evaluate("""() => {
            document.querySelector(".prompt").requestSubmit();
            document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "z", ctrlKey: true, bubbles: true}));
        }""")
    assert "tree" not in get_run_params(page)
    expect(page.locator("[data-history=redo]")).to_be_enabled()
