"""User actions and page queries shared by the Chromium tests."""

import json
import re
from contextlib import contextmanager
from urllib.parse import parse_qsl

from passo.catalogue import LESSONS
from passo.runs.links import write_link
from passo.runs.spec import resolve_run_spec
from scripts.harness import wait_for_step


def build_lesson_path(slug, **params):
    link = write_link(resolve_run_spec(LESSONS[slug], params))
    return f"/lessons/{slug}?{link.query}#{link.fragment}"


@contextmanager
def expect_rerun(page):
    """On exit, wait until the enclosed actions have replaced the run and a step is rendered."""
    previous_run = page.query_selector("#run")
    yield
    page.wait_for_function("run => !run.isConnected", arg=previous_run)
    wait_for_step(page)


# Replies to changes wait for `window.replyGate`, and then for 500 ms more. Their requests are recorded.
DELAY_REPLIES_SCRIPT = """() => {
    const fetchDirectly = window.fetchDirectly ??= window.fetch;
    window.postedChanges = [];
    window.replyGate = new Promise((resolve) => { window.releaseReplies = resolve; });
    window.fetch = async (url, options) => {
        if (!String(url).includes("/lessons/")) return fetchDirectly(url, options);
        window.postedChanges.push(Object.fromEntries(new URLSearchParams(options.body)));
        const response = await fetchDirectly(url, options);
        await window.replyGate;
        await new Promise((resolve) => setTimeout(resolve, 500));
        return response;
    };
}"""


@contextmanager
def delay_replies(page):
    """Block replies during the enclosed actions. On exit, release them and wait for the queue to drain."""
    page.evaluate(DELAY_REPLIES_SCRIPT)
    yield
    page.evaluate("releaseReplies()")
    wait_for_queue(page)


def wait_for_queue(page):
    page.locator("#settings:not([data-pending])").wait_for()
    wait_for_step(page)


def scroll_page(page, distance):
    assert page.evaluate("distance => (scrollBy(0, distance), scrollY)", distance) > 0
    wait_for_paint(page)


def wait_for_paint(page):
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")


def get_run_params(page):
    """Return the rendered run's parameters that differ from its preset, as query strings."""
    return dict(parse_qsl(page.input_value("#was")))


def select_tool(page, label):
    """Select the tool named `label`, opening the editor if it is closed."""
    if not page.locator("[data-tools]").count():
        with expect_rerun(page):
            page.click("[data-edit]")
    page.locator("[data-tools]").get_by_label(label, exact=True).check()


def get_center(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def get_handle_position(page, index):
    """Return the viewport position of the selected tool's target `index`. Dense targets have no handles."""
    return get_center(page.locator("[data-handles] circle").nth(index))


def click_and_wait(page, position):
    with expect_rerun(page):
        page.mouse.click(*position)


def drag_between(page, start, end, move_count=2):
    """Drag from `start` to `end`, without waiting for the reply."""
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=move_count)
    page.mouse.up()


def drag_and_wait(page, start, end):
    with expect_rerun(page):
        drag_between(page, start, end, move_count=4)


def enter_value(page, position, text):
    """Click the target at `position` and submit `text` in its prompt, without waiting for the reply."""
    page.mouse.click(*position)
    page.fill(".prompt input", text)
    page.keyboard.press("Enter")


def enter_value_and_wait(page, position, text):
    with expect_rerun(page):
        enter_value(page, position, text)


def get_url_param(page, name):
    """Return the URL's query parameter `name`, with JSON lists and objects decoded, or None if absent."""
    text = dict(parse_qsl(page.evaluate("location.search")[1:])).get(name)
    return json.loads(text) if text and text[0] in "[{" else text


def upload_table(page, content, filename="table.csv"):
    page.click("[data-open=data]")
    page.set_input_files("#data [type=file]", {"name": filename, "mimeType": "text/csv", "buffer": content})


def apply_uploaded_table(page):
    with expect_rerun(page):
        page.click("[data-changes]")


def get_questions(page):
    return json.loads(page.text_content("[data-quiz] script"))


def answer_question(page, question, is_correct=True):
    """Submit a correct or an incorrect answer to the current `question`, and wait for its step."""
    form = page.locator("[data-question]")
    error = 0 if is_correct else 1
    for field, numeric_answer in zip(form.locator("input").all(), question["blanks"], strict=True):
        precision_match = re.search(r"\d+", page.text_content("[data-precision]"))
        decimals = precision_match[0] if precision_match else 0
        field.fill(f"{numeric_answer['value'] + error:.{decimals}f}".replace(".", ","))
    if question["blanks"]:
        page.keyboard.press("Enter")
    else:
        option_index = [option["right"] for option in question["options"]].index(is_correct)
        form.locator("[data-answers] button").nth(option_index).click()
    wait_for_step(page, question["step"])
