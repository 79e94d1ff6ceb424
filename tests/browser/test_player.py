"""Playback, settings, reconnection and rendering in the player."""

import numpy as np
import pytest
from playwright.sync_api import expect

from scripts.harness import find_free_port, scrub_to, start_server, wait_for_plotly, wait_for_step
from tests.browser.helpers import build_lesson_path, get_center


def expect_narration(page):
    return expect(page.locator("[data-narration]"))


def test_the_iteration_stride_skips_operations(page, open_player):
    open_player("/lessons/search")
    page.select_option("[data-stride]", "iteration")
    for action, step in [("forward", 4), ("forward", 9), ("back", 4)]:
        page.click(f"[data-action={action}]")
        wait_for_step(page, step)
    page.keyboard.press("Shift+ArrowRight")
    wait_for_step(page, 5)


def test_a_setting_reruns_without_a_page_load(page, open_player):
    open_player("/lessons/search?step=last")
    page.evaluate("window.samePage = true")
    page.get_by_label("Python", exact=True).first.check()
    page.select_option("[name=strategy]", "greedy")
    expect_narration(page).to_contain_text("costs 450")
    page.wait_for_url("**/search?strategy=greedy&step=14")
    assert page.evaluate("window.samePage")
    expect(page.locator(".python [aria-current]").first).to_contain_text("if n.state == goal")

    page.select_option("[name=preset]", "astar")
    expect_narration(page).to_contain_text("costs 418")
    expect(page.locator("[name=strategy]")).to_have_value("astar")


def test_an_invalid_setting_preserves_the_run_and_the_typed_text(page, open_player):
    open_player("/lessons/k-means?step=3")
    initial_narration = page.inner_text("[data-narration]")
    page.fill("[name=k]", "11")
    page.keyboard.press("Enter")
    expect(page.locator("#setting-k-error")).to_contain_text("only 10 distinct points")
    expect(page.locator("[name=k]")).to_have_value("11")
    assert page.inner_text("[data-narration]") == initial_narration
    page.keyboard.press("ArrowRight")
    wait_for_step(page, 4)

    page.select_option("[name=shape]", "uniform")
    page.wait_for_url("**shape=uniform&k=11&step=4")
    expect(page.locator("#setting-k-error")).to_have_count(0)


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("slug", ["search", "word2vec", "backpropagation"])
def test_menu_options_are_not_clipped(page, open_player, slug, width):
    page.set_viewport_size({"width": width, "height": 720})
    open_player(f"/lessons/{slug}?lang=pt-BR")
    page.click("#more-button")
    clipped_options = page.locator("#settings select").evaluate_all(
        """(menus) => menus.flatMap((menu) => {
            const canvas = document.createElement("canvas").getContext("2d");
            canvas.font = getComputedStyle(menu).font;
            return [...menu.options].filter((option) => {
                option.selected = true;
                return canvas.measureText(option.text).width + 16 > menu.clientWidth;
            }).map((option) => option.text);
        })"""
    )
    assert clipped_options == []


def test_a_slider_change_reruns_the_lesson(page, open_player):
    open_player("/lessons/k-means")
    page.locator("#setting-k-slider").fill("5")
    expect_narration(page).to_contain_text("K = 5")


def test_language_and_theme_keep_the_run(page, open_player):
    open_player("/lessons/search")
    page.select_option("[name=goal]", "Iasi")
    expect_narration(page).to_contain_text("Iasi")
    scrub_to(page, 5)
    page.click("[data-switch=theme]")
    page.click("text=PT")
    expect_narration(page).to_contain_text("Retire Sibiu")
    expect(page.locator("[name=goal]")).to_have_value("Iasi")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_run_with_fragment_data_resumes_after_a_server_restart(page):
    points = np.random.default_rng(0).uniform(size=(3000, 2)).round(3).tolist()
    port = find_free_port()
    with start_server(port) as site_url:
        page.goto(site_url + build_lesson_path("k-means", points=points, k=12).replace("#", "&step=3#"))
        wait_for_step(page, 3)
    page.select_option("[data-stride]", "operation")
    page.locator("[data-scrubber]").fill(page.get_attribute("[data-scrubber]", "max"))
    expect(page.locator("[data-status]")).to_contain_text("Reconnecting")
    with start_server(port):
        expect_narration(page).to_contain_text("has converged", timeout=20_000)
        expect(page.locator("[data-status]")).to_be_empty()
    assert "#data=" in page.url


def test_a_setting_changed_while_the_server_is_down_is_retried(page):
    port = find_free_port()
    with start_server(port) as site_url:
        page.goto(f"{site_url}/lessons/search")
        wait_for_step(page)
    page.select_option("[name=strategy]", "bfs")
    with start_server(port):
        expect_narration(page).to_contain_text("Breadth-first", timeout=20_000)


def test_a_corrupt_link_shows_an_error(page, site_url):
    page.goto(f"{site_url}/embed/k-means?data=fragment#data=abc")
    expect(page.locator("#form-errors")).to_contain_text("Copy the whole link again")


def test_overlay_marks_align_with_plotly_points_after_zooming(page, open_player):
    open_player("/lessons/k-means?step=1")
    wait_for_plotly(page)

    plotly_point = page.locator(".main .plotly .point").first
    overlay_point = page.locator(".main [data-marks] .points use").first
    x, y = get_center(plotly_point)
    assert get_center(overlay_point) == pytest.approx((x, y), abs=1.5)
    page.mouse.move(x - 60, y - 150)
    page.mouse.down()
    page.mouse.move(x + 200, y + 15, steps=5)
    page.mouse.up()
    page.wait_for_function("document.querySelector('.main .plotly').layout.xaxis.range[1] < 9")
    assert get_center(overlay_point) == pytest.approx(get_center(plotly_point), abs=1.5)
    assert get_center(plotly_point) != pytest.approx((x, y), abs=1.5)


def test_a_large_tree_keeps_the_current_node_in_view(page, open_player):
    open_player("/lessons/search?strategy=ucs&start=Sibiu&goal=Neamt")
    for step in (20, 35, 55):
        scrub_to(page, step)
        expect(page.locator(".beside .node.r-current")).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".beside .cropped")).to_have_count(1)
    page.click(".beside [data-zoom=fit]")
    expect(page.locator(".beside .cropped")).to_have_count(0)


def test_user_supplied_names_are_escaped(page, open_player):
    name = '<img src=x onerror="alert(1)">{g}'
    open_player(build_lesson_path("search", edges=[["S", name, 1], [name, "G", 1]]))
    scrub_to(page, 3)
    expect_narration(page).to_contain_text(f"Take {name}")
    expect(page.locator("main img")).to_have_count(0)


@pytest.mark.parametrize(
    "context_options", [{"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}]
)
def test_the_controls_respond_to_touch(page, open_player):
    open_player("/lessons/search")
    page.tap("[data-action=forward]")
    wait_for_step(page, 1)
    page.tap("[data-scrubber]")
    wait_for_step(page, 11)


@pytest.mark.parametrize("context_options", [{"java_script_enabled": False}])
def test_the_initial_frame_renders_without_javascript(page, site_url):
    page.goto(f"{site_url}/embed/k-means?step=2")
    expect(page.locator(".main .marker")).to_have_count(3)
    expect(page.locator(".main .ticks.x")).to_be_visible()
    expect_narration(page).to_contain_text("J falls from 142 to 64.93")
