"""Playback and accessibility across the catalogue, and the catalogue page."""

import pytest
from playwright.sync_api import expect

from passo.catalogue import CORE, LESSONS
from passo.runs.renderer import RunRenderer
from scripts.harness import find_accessibility_violations, get_step_count, wait_for_plotly, wait_for_step
from tests.helpers import record_lesson, to_plain_text

# Attributes are sorted, because patching an element can leave them in another order.
SERIALIZE_MARKS_SCRIPT = """() => [...document.querySelectorAll("[data-marks] *")].map((element) =>
    [element.tagName, element.textContent,
     ...[...element.attributes].map(({name, value}) => `${name}=${value}`).sort()].join())"""


@pytest.mark.parametrize("slug", LESSONS)
def test_a_lesson_steps_scrubs_and_plays_over_the_websocket(page, open_player, slug):
    replies = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda reply: replies.append(reply)))
    open_player(f"/lessons/{slug}?lang=pt-BR")
    last_step = get_step_count(page) - 1

    page.keyboard.press("ArrowRight")
    wait_for_step(page, 1)
    assert replies
    assert to_plain_text(page.inner_html("[data-narration]")) == to_plain_text(
        RunRenderer(record_lesson(slug), "pt-BR").render_frame(1).sentence
    )
    expect(page.locator(".pseudocode [aria-current]").first).to_be_visible()

    track_box = page.locator("[data-scrubber]").bounding_box()
    center_y = track_box["y"] + track_box["height"] / 2
    page.mouse.move(track_box["x"] + 8, center_y)
    page.mouse.down()
    page.mouse.move(track_box["x"] + track_box["width"] * 0.6, center_y, steps=8)
    scrubbed_step = int(page.input_value("[data-scrubber]"))
    assert 0.4 * last_step < scrubbed_step < 0.8 * last_step
    wait_for_step(page, scrubbed_step)  # before the mouse button is released
    page.mouse.up()

    patched_marks = page.evaluate(SERIALIZE_MARKS_SCRIPT)
    page.wait_for_url(f"**step={scrubbed_step}&*")
    page.reload()
    wait_for_step(page, scrubbed_step)
    assert page.evaluate(SERIALIZE_MARKS_SCRIPT) == patched_marks
    wait_for_plotly(page)

    page.locator("[data-scrubber]").fill(str(last_step - 3))
    page.select_option("[data-speed]", "10")
    page.keyboard.press("Space")
    wait_for_step(page, last_step)
    expect(page.locator("[data-action=play]")).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("Home")
    wait_for_step(page, 0)


# Together, these lessons use every panel type. The gallery checks every lesson, in both themes.
@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("slug", ["search", "value-iteration", "decision-tree", "backpropagation"])
def test_a_lesson_meets_wcag_aa(page, open_player, slug, theme):
    open_player(f"/lessons/{slug}?step=5&theme={theme}")
    wait_for_plotly(page)
    assert find_accessibility_violations(page) == []


def test_the_catalogue_shows_every_lesson(page, site_url):
    page.goto(site_url)
    expect(page.locator("[data-chapter] .card")).to_have_count(len(LESSONS))
    expect(page.locator("[data-core] .card")).to_have_count(len(CORE))
    page.evaluate("for (const image of document.images) image.loading = 'eager'")
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    assert (
        page.evaluate("[...document.images].filter((image) => !image.naturalWidth).map((image) => image.src)")
        == []
    )
    assert find_accessibility_violations(page) == []
    page.click(".card")
    wait_for_step(page, 0)


def test_catalogue_search_ignores_accents_and_case(page, site_url):
    page.goto(f"{site_url}/?lang=pt-BR")
    titles = page.locator(".card:visible h3")
    page.fill("[type=search]", "VALIDACAO cruz")
    expect(titles).to_have_text(["Validação cruzada", "Votação e stacking"])
    page.fill("[type=search]", "knn")
    expect(titles).to_have_text(["k vizinhos mais próximos"])
    page.fill("[type=search]", "redes convolucionais")
    expect(titles).to_have_text(["Convolução"])
    page.fill("[type=search]", "aprendizado supervisionado")
    expect(titles.filter(has_text="Árvores de decisão")).to_have_count(1)
    expect(titles.filter(has_text="K-means")).to_have_count(0)
    page.fill("[type=search]", "zzz")
    expect(page.locator("[data-nothing]")).to_be_visible()
    page.fill("[type=search]", "adaboost")
    page.keyboard.press("Enter")
    page.wait_for_url("**/lessons/boosting*")
