"""The editor and the data dialog, on K-means. test_lesson_tools.py covers other lessons' tools."""

import numpy as np
import pytest
from playwright.sync_api import expect

from scripts.harness import find_accessibility_violations, wait_for_plotly, wait_for_step
from tests.browser.helpers import (
    apply_uploaded_table,
    click_and_wait,
    drag_and_wait,
    expect_rerun,
    get_handle_position,
    get_url_param,
    select_tool,
    upload_table,
)


def test_point_and_centroid_edits_update_the_url_and_can_be_undone(page, open_player):
    open_player("/lessons/k-means")
    select_tool(page, "Move a point")
    wait_for_plotly(page)
    (x1, y1), (x2, y2) = get_handle_position(page, 0), get_handle_position(page, 5)  # (1, 1) and (7, 7)
    midpoint = (x1 + x2) / 2, (y1 + y2) / 2
    drag_and_wait(page, get_handle_position(page, 3), midpoint)
    assert get_url_param(page, "points")[3] == [4, 4]

    select_tool(page, "Add a centroid")
    click_and_wait(page, (x2, y1))
    assert get_url_param(page, "centroids") == [[1, 1], [2, 1], [1, 9], [7, 1]]
    select_tool(page, "Move a first centroid")
    drag_and_wait(page, (x2, y1), (x2, y2))
    select_tool(page, "Remove a centroid")
    click_and_wait(page, (x1, y1))
    assert get_url_param(page, "centroids") == [[2, 1], [1, 9], [7, 7]]
    select_tool(page, "Remove points")
    drag_and_wait(page, midpoint, (x2, y2))
    assert [4, 4] not in get_url_param(page, "points")
    assert [7, 7] not in get_url_param(page, "points")
    assert find_accessibility_violations(page) == []

    with expect_rerun(page):
        page.keyboard.press("Control+z")
    assert len(get_url_param(page, "points")) == 10
    with expect_rerun(page):
        page.click("[data-history=redo]")
    assert len(get_url_param(page, "points")) < 10


def test_rapid_clicks_each_add_a_point(page, open_player):
    open_player("/lessons/k-means")
    select_tool(page, "Add a point")
    for offset in range(5):
        page.mouse.click(450 + 15 * offset, 350)
    expect(page.locator("[data-marks] .points use")).to_have_count(15)


def test_the_editor_is_operable_by_keyboard(page, open_player):
    open_player("/lessons/k-means")
    page.focus("[data-edit]")
    with expect_rerun(page):
        page.keyboard.press("Enter")
    page.focus("[data-editor] svg")
    for key in ("ArrowRight", "ArrowRight", "Enter", "Shift+ArrowUp", "Shift+ArrowUp"):
        page.keyboard.press(key)
    with expect_rerun(page):
        page.keyboard.press("Enter")
    x, y = get_url_param(page, "centroids")[1]
    assert x == 2
    assert y > 3
    wait_for_step(page, 0)


def test_undo_restores_typed_points_after_a_preset_change(page, open_player):
    open_player("/lessons/k-means?lang=pt-BR")
    page.click("#more-button")
    with expect_rerun(page):
        page.fill("[name=points]", "1,5; 2\n3 4\n5,6")
        page.locator("[name=points]").blur()
    assert get_url_param(page, "points") == [[1.5, 2], [3, 4], [5, 6]]
    with expect_rerun(page):
        page.select_option("[name=preset]", "rings")
    with expect_rerun(page):
        page.click("[data-history=undo]")
    expect(page.locator("[name=points]")).to_have_value("1,5; 2\n3; 4\n5; 6")


def test_a_brazilian_csv_upload_creates_a_run_that_survives_a_reload(page, open_player):
    rows = np.random.default_rng(0).normal(size=(5000, 2)).round(2)
    lines = [
        f"{index};{x};{y};{'sim' if x > 0 else 'não'}".replace(".", ",")
        for index, (x, y) in enumerate(rows, 1)
    ]
    lines[6] = "7;;1,5;sim"
    open_player("/lessons/k-means")
    upload_table(page, "\r\n".join(["Medições;;;", "id;<b>área</b>;preço;vendeu", *lines]).encode("cp1252"))
    expect(page.locator("[data-report]")).to_contain_text(
        "4999 rows will be used. 1 row has a missing value and is left out: row 7."
    )
    assert find_accessibility_violations(page) == []
    apply_uploaded_table(page)
    page.keyboard.press("End")
    expect(page.locator("[data-narration]")).to_contain_text("of 4999 points")
    page.wait_for_url("**step=*")
    page.reload()
    expect(page.locator("[data-narration]")).to_contain_text("of 4999 points")
    expect(page.locator(".main .axis-title.x")).to_have_text("<b>área</b>")


def test_pasted_cells_report_ambiguous_and_invalid_numbers(page, open_player):
    open_player("/lessons/k-means")
    page.click("[data-open=data]")
    page.fill("#data textarea", "x\ty\tz\n1.500\t2\t1\n5\t4\toops\n7\t9\t3")
    expect(page.locator("[data-preview] .error")).to_contain_text("“1.500” on line 2")
    page.select_option("#decimal", "comma")
    page.select_option("#column-y", label="z")
    expect(page.locator("[data-preview] .error")).to_contain_text("line 3 has “oops”")
    page.select_option("#column-y", label="y")
    expect(page.locator("[data-preview] .error")).to_have_count(0)
    apply_uploaded_table(page)
    assert get_url_param(page, "points") == [[1500, 2], [5, 4], [7, 9]]


def test_a_dropped_file_opens_the_dialog_with_its_validation_error(page, open_player):
    open_player("/lessons/k-means")
    data_transfer = page.evaluate_handle(
        "{ const transfer = new DataTransfer(); transfer.items.add(new File(['x,y\\n5,2\\n3,4'], 'two.csv')); transfer }"
    )
    page.dispatch_event("[data-stage]", "drop", {"dataTransfer": data_transfer})
    expect(page.locator("[data-preview] .error")).to_contain_text("only 2 distinct points")


@pytest.mark.parametrize(
    ("preset", "expected_text"),
    [
        ("plus-plus", "converged"),
        ("restarts", "Keep start"),
        ("medoids", "converged"),
        ("elbow", "Choose K = 4"),
        ("blobs", "120 of 120"),
    ],
)
def test_a_preset_change_stays_on_the_last_step(page, open_player, preset, expected_text):
    open_player("/lessons/k-means?step=last")
    with expect_rerun(page):
        page.select_option("[name=preset]", preset)
    expect(page.locator("[data-narration]")).to_contain_text(expected_text)
