"""Printable worksheets and their answer keys."""

import pytest
from playwright.sync_api import expect


def test_the_answer_key_opens_from_the_quiz(page, open_player):
    open_player("/lessons/search?mode=predict&goal=Craiova")
    page.click("[popovertarget=worksheet]")
    with page.expect_popup() as popup_info:
        page.get_by_role("button", name="Answer key").click()
    expect(popup_info.value.locator("[data-answer]").last).to_have_text("Craiova")


@pytest.mark.parametrize("slug", ["preprocessing", "naive-bayes"])
def test_worksheet_tables_are_not_clipped(page, site_url, slug):
    page.goto(f"{site_url}/worksheet/{slug}?lang=pt-BR")
    is_unclipped_script = "tables => tables.map((table) => table.scrollHeight <= table.clientHeight + 1 && table.scrollWidth <= table.clientWidth + 1)"
    assert set(page.locator(".table, .table-panel").evaluate_all(is_unclipped_script)) == {True}


def test_a_worksheet_shows_progress_until_it_has_loaded(page, site_url):
    page.goto(f"{site_url}/worksheet/gan?variants=12&rounds=700", wait_until="commit")
    expect(page.locator(".sheet-progress").last).to_be_visible(timeout=20_000)
    page.wait_for_load_state(timeout=90_000)
    expect(page.locator("article")).to_have_count(12)
    expect(page.locator(".sheet-progress:visible")).to_have_count(0)


def test_a_worksheet_shows_every_legend_entry(page, site_url):
    page.goto(f"{site_url}/worksheet/gan?lang=pt-BR")
    is_unclipped_script = "legends => legends.map((legend) => legend.checkVisibility() && legend.scrollHeight <= legend.clientHeight + 1)"
    assert set(page.locator(".legend").evaluate_all(is_unclipped_script)) == {True}
