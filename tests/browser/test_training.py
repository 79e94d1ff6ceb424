"""Lessons whose training continues after the page has loaded."""

import re

from playwright.sync_api import expect

from scripts.harness import get_step_count, wait_for_step
from tests.browser.helpers import click_and_wait, get_handle_position, get_url_param, select_tool
from tests.helpers import record_lesson


def pause_training(page):
    """Block the page's progress requests, and return a function that unblocks them."""
    page.route("**/progress/**", lambda _route: None)
    return lambda: page.unroute("**/progress/**")


def test_preview_steps_play_during_training(page, site_url):
    resume_training = pause_training(page)
    page.goto(f"{site_url}/lessons/gan?seed=301")
    expect(page.locator(".training progress")).to_be_visible()
    preview_step_count = get_step_count(page)
    page.keyboard.press("ArrowRight")
    expect(page.locator("[data-narration]")).to_contain_text("Round 1: draw")

    page.select_option("[data-speed]", "60")
    page.keyboard.press("Space")
    expect(page.locator("[data-player]")).to_have_attribute("data-step", str(preview_step_count - 1))
    page.fill("#setting-rounds", "12")
    resume_training()
    expect(page.locator(".training")).to_have_count(0)
    wait_for_step(page, get_step_count(page) - 1)
    assert get_step_count(page) > preview_step_count
    expect(page.locator("#setting-rounds")).to_have_value("12")
    expect(page.locator("[data-history=undo]")).to_be_disabled()


def test_a_link_to_a_step_beyond_the_preview_opens_that_step(page, site_url):
    page.goto(f"{site_url}/lessons/gan?rounds=9000&seed=302&step=150")
    wait_for_step(page, 150)
    page.wait_for_url("**step=150")


def test_key_presses_beyond_a_preview_add_up_and_stay_in_the_link(page, site_url):
    resume_training = pause_training(page)
    page.goto(f"{site_url}/lessons/bias-variance?size=2000&seed=304")
    expect(page.locator("[data-player][data-training]")).to_have_attribute("data-steps", "1")
    for _press in range(3):
        page.keyboard.press("ArrowRight")
    page.wait_for_url("**step=3")
    expect(page.locator("a[hreflang=pt-BR]")).to_have_attribute("href", re.compile("step=3"))
    resume_training()
    wait_for_step(page, 3)


def test_share_dialog_follows_the_run_that_replaces_a_preview(page, site_url):
    resume_training = pause_training(page)
    page.goto(f"{site_url}/lessons/gan?seed=305")
    page.locator("[data-player][data-step]").wait_for()
    page.keyboard.press("End")
    page.wait_for_url("**step=last")
    page.click("[data-open=share]")
    expect(page.locator("[data-link]")).to_have_value(re.compile("step=last"))
    expect(page.locator("[data-export]").first).to_be_disabled()
    resume_training()
    last_step = len(record_lesson("gan", seed=305).steps) - 1
    expect(page.locator("#share [name=to]")).to_have_value(str(last_step))
    expect(page.locator("#share [name=chosen]")).to_have_attribute("placeholder", f"0-{last_step}")
    expect(page.locator("[data-link]")).to_have_value(re.compile(f"step={last_step}"))
    expect(page.locator("[data-export]").first).to_be_enabled()


def test_a_setting_change_supersedes_the_previous_training(page, site_url):
    resume_training = pause_training(page)
    page.goto(f"{site_url}/lessons/gan?seed=303")
    page.locator("[data-player][data-step]").wait_for()
    page.fill("#setting-rounds", "100")
    page.keyboard.press("Enter")
    page.wait_for_url("**rounds=100*")
    resume_training()
    wait_for_step(page, 0)
    page.keyboard.press("End")
    expect(page.locator("[data-counter]")).to_contain_text(
        str(len(record_lesson("gan", seed=303, rounds=100).steps) - 1)
    )


def test_network_tools_add_a_unit_and_draw_a_pixel(page, open_player):
    open_player("/lessons/backpropagation")
    select_tool(page, "Add a unit")
    click_and_wait(page, get_handle_position(page, 0))
    assert get_url_param(page, "hidden") == [3]
    open_player("/lessons/convolution")
    select_tool(page, "Draw or erase")
    click_and_wait(page, get_handle_position(page, 0))
    assert get_url_param(page, "image")[0][0] == 1
