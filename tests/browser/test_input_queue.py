"""No input is lost or applied to the wrong target while replies are delayed or the page scrolls."""

import json

import pytest
from playwright.sync_api import expect

from passo.catalogue import LESSONS
from passo.runs.links import read_link
from scripts.harness import get_step_count, scrub_to, wait_for_plotly, wait_for_step
from tests.browser.helpers import (
    delay_replies,
    drag_between,
    enter_value,
    expect_rerun,
    get_center,
    get_handle_position,
    get_run_params,
    scroll_page,
    select_tool,
    wait_for_paint,
    wait_for_queue,
)
from tests.editing import SHORT_TRAINING, apply_in_sequence, resolve_short_run

POINTS = [[0, 0], [2, 8], [4, 2], [6, 6], [10, 10]]


def get_list_param(page, name):
    return json.loads(get_run_params(page)[name])


def enter_setting(page, name, text):
    page.fill(f"#setting-{name}", text)
    page.locator(f"#setting-{name}").blur()


def open_point_editor(page, open_player, tool_label):
    """Open K-means on POINTS, select a tool, and return the viewport position of each point."""
    open_player(f"/lessons/k-means?k=2&points={json.dumps(POINTS)}")
    select_tool(page, tool_label)
    wait_for_plotly(page)
    wait_for_paint(page)
    return [get_handle_position(page, index) for index in range(len(POINTS))]


def test_a_value_prompt_keeps_its_target_after_a_scroll_and_a_resize(page, open_player):
    open_player("/lessons/search")
    select_tool(page, "Change a cost")
    page.mouse.click(*get_handle_position(page, 5))
    endpoints = page.inner_text(".prompt span").split(" – ")
    scroll_page(page, 100)
    page.set_viewport_size({"width": 1100, "height": 650})
    page.keyboard.type("500")
    with expect_rerun(page):
        page.keyboard.press("Enter")
    assert get_list_param(page, "costs") == [[*endpoints, 500]]


def test_queued_point_edits_survive_reindexing_and_axis_changes(page, open_player):
    positions = open_point_editor(page, open_player, "Remove points")
    with delay_replies(page):
        page.mouse.click(*positions[0])
        page.mouse.click(*positions[4])
        select_tool(page, "Move a point")
        drag_between(page, positions[2], positions[4])
        drag_between(page, positions[2], positions[0])
        select_tool(page, "Add a point")
        page.mouse.click(*positions[4])
        scroll_page(page, 100)
    assert get_list_param(page, "points") == [[2, 8], [0, 0], [6, 6], [10, 10]]


def test_a_value_prompt_keeps_its_target_when_an_earlier_edit_reindexes_it(page, open_player):
    open_player("/lessons/minimax")
    select_tool(page, "Remove a node")
    with delay_replies(page):
        page.mouse.click(*get_handle_position(page, 0))
        select_tool(page, "Change a leaf")
        enter_value(page, get_handle_position(page, 3), "−5")
        page.mouse.click(*get_handle_position(page, 8))
        page.keyboard.type("7")
    page.keyboard.type("7")
    with expect_rerun(page):
        page.keyboard.press("Enter")
    assert get_list_param(page, "tree") == [[-5, 4, 6], [14, 5, 77]]


def test_an_edit_of_a_removed_target_shows_a_notice(page, open_player):
    positions = open_point_editor(page, open_player, "Remove points")
    with delay_replies(page):
        page.mouse.click(*positions[1])
        page.mouse.click(*positions[1])
    assert get_list_param(page, "points") == [POINTS[0], *POINTS[2:]]
    expect(page.locator("[data-notices]")).to_contain_text("was not applied")


def test_a_rejected_value_reopens_its_prompt_after_a_later_edit(page, open_player):
    open_player("/lessons/search?preset=s-to-g")
    select_tool(page, "Change a cost")
    with delay_replies(page):
        enter_value(page, get_handle_position(page, 0), "1,000")
        enter_value(page, get_handle_position(page, 3), "7")
    expect(page.locator("[data-notices]")).to_contain_text("mean 1000 or 1?")
    expect(page.locator(".prompt input")).to_have_value("1,000")
    page.fill(".prompt input", "1000")
    with expect_rerun(page):
        page.keyboard.press("Enter")
    costs = [cost for _, _, cost in get_list_param(page, "edges")]
    assert (costs[0], costs[3]) == (1000, 7)


def test_settings_edits_and_undo_apply_in_order(page, open_player):
    positions = open_point_editor(page, open_player, "Remove points")
    with delay_replies(page):
        page.mouse.click(*positions[0])
        page.keyboard.press("Control+z")
        page.mouse.click(*positions[1])
        enter_setting(page, "k", "3")
    assert get_list_param(page, "points") == [POINTS[0], *POINTS[2:]]
    expect(page.locator("#setting-k")).to_have_value("3")

    with delay_replies(page):
        enter_setting(page, "k", "2")
        page.select_option("#setting-preset", "rings")
        enter_setting(page, "k", "5")
    assert get_run_params(page) == {"preset": "rings", "k": "5"}


def test_a_reply_preserves_typed_text_the_caret_and_a_rejected_value(page, open_player):
    positions = open_point_editor(page, open_player, "Remove points")
    enter_setting(page, "k", "eleven")
    expect(page.locator("#setting-k-error")).to_be_visible()
    with delay_replies(page):
        page.mouse.click(*positions[4])
        page.fill("#setting-seed", "13")
        page.keyboard.press("ArrowLeft")
    page.keyboard.type("2")
    expect(page.locator("#setting-seed")).to_have_value("123")
    expect(page.locator("#setting-k")).to_have_value("eleven")
    expect(page.locator("#setting-k-error")).to_be_visible()
    enter_setting(page, "k", "3")
    wait_for_queue(page)
    assert get_run_params(page)["seed"] == "123"


@pytest.mark.parametrize(
    ("path", "name", "text", "expected"),
    [
        ("backpropagation?preset=spirals&epochs=30&seed=811", "hidden", "3; 2", "[3,2]"),
        ("q-learning?episodes=600&seed=812", "noise", "0.35", "0.35"),
    ],
)
def test_a_setting_entered_as_a_training_completes_is_kept(page, site_url, path, name, text, expected):
    page.route("**/progress/**", lambda _route: None)
    page.goto(f"{site_url}/lessons/{path}")
    page.locator("[data-training][data-step]").wait_for()
    with delay_replies(page):
        page.unroute("**/progress/**")
        page.wait_for_function("() => postedChanges.some((fields) => fields.trained)")
        if not page.locator(f"#setting-{name}").is_visible():
            page.click("#more-button")
        enter_setting(page, name, text)
    assert get_run_params(page)[name] == expected
    expect(page.locator(f"#setting-{name}")).to_have_value(text)


def test_a_slider_keeps_its_position_and_coalesces_queued_values(page, open_player):
    open_player("/lessons/k-means")
    slider = page.locator("#setting-k-slider")
    initial_box = slider.bounding_box()
    with delay_replies(page):
        for value in "4567":
            slider.fill(value)
    assert page.evaluate("postedChanges.map((fields) => fields.k)") == ["4", "7"]
    expect(slider).to_have_value("7")
    assert slider.bounding_box() == initial_box


def test_the_end_key_during_training_goes_to_the_final_step(page, site_url):
    page.route("**/progress/**", lambda _route: None)
    page.goto(f"{site_url}/lessons/q-learning?episodes=600&seed=813")
    page.locator("[data-training][data-step]").wait_for()
    preview_step_count = get_step_count(page)
    page.keyboard.press("End")
    page.unroute("**/progress/**")
    wait_for_step(page)
    assert get_step_count(page) > preview_step_count
    wait_for_step(page, get_step_count(page) - 1)


def test_undo_and_a_correction_keep_the_step(page, open_player):
    open_player("/lessons/k-means?step=3")
    for value in ("many", "3", "many", "4"):
        enter_setting(page, "k", value)
        wait_for_queue(page)
        wait_for_step(page, 3)
    with expect_rerun(page):
        enter_setting(page, "k", "2")
    wait_for_step(page, 0)
    with expect_rerun(page):
        page.click("[data-history=undo]")
    wait_for_step(page, 3)
    scrub_to(page, 2)
    with expect_rerun(page):
        page.click("[data-history=undo]")
    wait_for_step(page, 2)


def test_the_puzzle_editor_shows_the_board_that_it_changes(page, open_player):
    open_player("/lessons/eight-puzzle?step=last")
    select_tool(page, "Slide a tile")
    wait_for_step(page, 0)
    page.keyboard.press("End")
    expect(page.locator("[data-handles] circle")).to_have_count(0)
    page.mouse.click(*get_center(page.locator(".main .diagram")))
    wait_for_step(page, 0)
    assert not get_run_params(page)
    with expect_rerun(page):
        page.mouse.click(*get_center(page.locator('[data-key="now 8"]')))
    assert get_run_params(page)["start"] == "123 674 805"


def test_a_grid_cell_is_clickable_near_its_corner(page, open_player):
    open_player("/lessons/value-iteration")
    select_tool(page, "Build or clear walls")
    (x, y), (next_x, _) = get_handle_position(page, 1), get_handle_position(page, 2)
    offset = 0.47 * (next_x - x)
    assert offset > 35
    with expect_rerun(page):
        page.mouse.click(x + offset, y - offset)
    assert get_list_param(page, "grid")[0] == ". # . 1"


@pytest.mark.parametrize(
    "context_options", [{"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}]
)
def test_a_tap_outside_more_settings_only_closes_it(page, open_player):
    open_player("/lessons/value-iteration")
    select_tool(page, "Build or clear walls")
    position = get_handle_position(page, 9)
    page.tap("#more-button")
    page.add_style_tag(content="#more { max-height: 4rem }")
    page.touchscreen.tap(*position)
    expect(page.locator("#more")).to_be_hidden()
    wait_for_queue(page)
    assert not get_run_params(page)
    with expect_rerun(page):
        page.touchscreen.tap(*position)
    assert get_list_param(page, "grid")[2] == "S # . ."


def test_a_quiz_opened_at_the_last_step_shows_its_first_question(page, open_player):
    open_player("/lessons/minimax?mode=predict&step=last")
    expect(page.locator("[data-verdict]")).to_contain_text("Question 1 of")
    expect(page.locator("[data-question]")).to_be_visible()
    page.keyboard.press("End")
    wait_for_step(page, get_step_count(page) - 1)
    with expect_rerun(page):
        page.uncheck("#setting-pruning")
    expect(page.locator("[data-verdict]")).to_contain_text("Question 1 of")


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_every_lesson_applies_queued_gestures_to_their_targets(page, open_player, lesson):
    """Perform two gestures with a scroll between them, then type in the form, all before the first reply."""
    query_parts = [
        f"{name}={value}" for name, value in SHORT_TRAINING.items() if name in lesson.params_type.model_fields
    ]
    open_player(f"/lessons/{lesson.slug}?{'&'.join(query_parts)}")
    with expect_rerun(page):
        page.click("[data-edit]")
    tools = json.loads(page.text_content("[data-tools] script"))["tools"]
    tool = tools[0]
    # The seed's field disappears with the built-in data, which submits what was typed in it.
    text_fields = page.locator(".setting [type=text]:not([name=seed])")
    field = page.locator(f"#{text_fields.first.get_attribute('id')}") if text_fields.count() else None
    with delay_replies(page):
        gestures = [perform_gesture(page, tool, 0.2)]
        scroll_page(page, 40)
        # Once a tile has slid, no other tile of the first board is next to the blank.
        gestures.append(perform_gesture(page, tool, 0.2 if tool["name"] == "slide" else 0.6))
        scroll_page(page, 40)
        if field:
            if not field.is_visible():
                page.click("#more-button")
            field.fill("0.")
    if field:
        expect(field).to_have_value("0.")
    expected = apply_in_sequence(resolve_short_run(lesson), *gestures)
    assert read_link(lesson, page.input_value("#was")).values == expected.values


def perform_gesture(page, tool, fraction):
    """Apply `tool` to the visible target at `fraction` of the list. Return the gesture in panel coordinates."""
    wait_for_paint(page)
    geometry = page.evaluate(TOOL_GEOMETRY_SCRIPT, tool)
    targets = [target for target in geometry["targets"] if "cell" not in target or target["cell"][1] > 0]
    target = targets[int(fraction * len(targets))] if targets else None
    position = geometry["screenPosition"]
    gesture = {"tool": tool["name"], "targets": [], "at": geometry["panelPosition"], "text": "1"}
    if tool["kind"] == "place":
        page.mouse.click(*position)
    elif tool["kind"] == "drag":
        drag_between(page, target["position"], position)
    elif tool["kind"] in ("value", "cell"):
        enter_value(page, target["position"], "1")
    else:
        page.mouse.click(*target["position"])
    if target:
        gesture |= {"cell": target["cell"]} if "cell" in target else {"targets": [target["index"]]}
    return gesture


TOOL_GEOMETRY_SCRIPT = """async (tool) => {
    const { ToolCanvas } = await import("/static/any/js/editor/tool-canvas.js");
    const canvas = new ToolCanvas(document.querySelector(`[data-panel=${tool.slot}]`), tool);
    const { left, top, width, height } = canvas.body.getBoundingClientRect();
    const screenPosition = [Math.round(left + 0.4 * width), Math.round(top + 0.4 * height)];
    const targets = canvas.getHitTargets().filter(({ position }) => canvas.containsPoint(position));
    return { targets, screenPosition, panelPosition: canvas.toPanelPoint(screenPosition) };
}"""
