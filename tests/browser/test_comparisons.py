"""Side-by-side comparisons of two runs."""

import pytest
from playwright.sync_api import expect

from scripts.harness import find_accessibility_violations, get_step_count, scrub_to, wait_for_step
from tests.browser.helpers import expect_rerun


@pytest.mark.parametrize("slug", ["search", "value-iteration", "k-means", "feature-selection"])
def test_scrubbing_updates_both_runs_of_a_comparison(page, open_player, slug):
    open_player(f"/compare/{slug}")
    stages = page.locator("[data-stage]")
    expect(stages).to_have_count(2)
    initial_marks = [stage.locator("[data-marks]").inner_html() for stage in stages.all()]
    scrub_to(page, get_step_count(page) - 1)
    assert all(
        stage.locator("[data-marks]").inner_html() != initial_html
        for stage, initial_html in zip(stages.all(), initial_marks, strict=True)
    )
    page.click("[data-parting]")
    wait_for_step(page, int(page.get_attribute("[data-parting]", "data-parting")))
    assert find_accessibility_violations(page) == []


def test_a_comparison_can_be_opened_changed_embedded_and_closed(page, open_player):
    open_player("/lessons/search?goal=Iasi&step=3")
    page.click("[data-compare]")
    wait_for_step(page, 0)
    with expect_rerun(page):
        page.select_option("[name='vs.strategy']", "bfs")
    expect(page.locator(".contender .name")).to_have_text(["A Strategy: A*", "B Strategy: Breadth-first"])
    page.click("[data-open=share]")
    expect(page.frame_locator("#share iframe").locator("[data-narration]")).to_contain_text(
        "Breadth-first search"
    )
    page.keyboard.press("Escape")
    page.click("[data-single]")
    expect(page.locator("[data-stage]")).to_have_count(1)
    expect(page.locator("[name=goal]")).to_have_value("Iasi")
