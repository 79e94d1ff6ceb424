"""Embeds in host pages: reveal.js, Marp, and plain or sandboxed iframes."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from scripts.harness import ROOT, wait_for_step
from tests.browser.helpers import build_lesson_path
from tests.helpers import render_frames, to_plain_text

SHORT_RUN_PARAMS = {"q-learning": {"episodes": 3}}
FIND_OVERFLOW_SCRIPT = """() => [document.documentElement, ...document.querySelectorAll(".narration, .controls")]
    .filter((element) => element.scrollHeight > element.clientHeight + 2 || element.scrollWidth > element.clientWidth + 1)
    .map((element) => element.className || element.tagName)"""


@pytest.fixture
def open_host_page(page, tmp_path):
    """A function that opens HTML from a file: URL, like a local slide deck, and returns its first iframe."""

    def open_file(html):
        (tmp_path / "deck.html").write_text(f"<!doctype html><meta charset=utf-8>{html}")
        page.goto((tmp_path / "deck.html").as_uri())
        return page.frame_locator("iframe >> nth=0")

    return open_file


def create_reveal_deck(site_url, slides, include_plugin=True):
    library_url = (ROOT / "node_modules/reveal.js/dist").as_uri()
    sections = "".join(f"<section>{slide}</section>" for slide in slides)
    html = (
        f'<link rel=stylesheet href="{library_url}/reveal.css"><div class=reveal><div class=slides>{sections}</div></div>'
        f'<script src="{library_url}/reveal.js"></script><script>Reveal.initialize({{transition: "none"}})</script>'
    )
    if include_plugin:
        html += f'<script src="{site_url}/reveal-plugin.js"></script>'
    return html


def wait_for_slide(page, slide_index):
    page.wait_for_function("index => Reveal.isReady() && Reveal.getIndices().h === index", arg=slide_index)


def press_through_steps(page, frame, key, expected_steps):
    """Press `key` once for each of `expected_steps`, and wait for `frame` to render that step."""
    for step in expected_steps:
        page.keyboard.press(key)
        wait_for_step(frame, step)


@pytest.mark.parametrize("attributes", ["src", "data-src", 'sandbox="allow-scripts" src'])
def test_page_keys_traverse_slides_and_steps_in_both_directions(page, site_url, open_host_page, attributes):
    iframe_html = f'<iframe width=900 height=500 {attributes}="{site_url}/embed/search?from=2&to=4"></iframe>'
    frame = open_host_page(create_reveal_deck(site_url, ["one", iframe_html, "three"]))
    wait_for_slide(page, 0)
    page.keyboard.press("PageDown")
    wait_for_step(frame, 2)
    press_through_steps(page, frame, "PageDown", [3, 4])
    page.keyboard.press("PageDown")
    wait_for_slide(page, 2)
    if attributes == "data-src":
        expect(frame.locator("[data-player]")).to_have_count(0)  # reveal.js unloads it
    press_through_steps(page, frame, "PageUp", [4, 3, 2])
    page.keyboard.press("PageUp")
    wait_for_slide(page, 0)


def test_embed_that_reloads_after_a_backward_entry_shows_its_last_step(page, site_url, open_host_page):
    """After a quick return to a `data-src` slide, the document that is being unloaded answers first."""
    iframe_html = f'<iframe width=900 height=500 src="{site_url}/embed/search?from=2&to=4"></iframe>'
    frame = open_host_page(create_reveal_deck(site_url, [iframe_html, "two"]))
    wait_for_step(frame, 2)
    frame.locator("html").evaluate("element => element.classList.add('previous-document')")
    page.evaluate("Reveal.next(); Reveal.prev()")
    wait_for_step(frame, 4)
    page.locator("iframe").evaluate("element => { element.src += '&reloaded' }")
    expect(frame.locator("html:not(.previous-document) [data-player]")).to_have_attribute("data-step", "4")


@pytest.mark.parametrize("include_plugin", [True, False])
def test_a_focused_embed_forwards_page_keys_after_its_last_step(
    page, site_url, open_host_page, include_plugin
):
    iframe_html = f'<iframe width=900 height=500 src="{site_url}/embed/search?to=2"></iframe>'
    frame = open_host_page(create_reveal_deck(site_url, [iframe_html, "two", "three"], include_plugin))
    wait_for_step(frame, 0)
    frame.locator("[data-action=forward]").click()
    press_through_steps(page, frame, "PageDown", [2])
    for slide_index in (1, 2):
        page.keyboard.press("PageDown")
        wait_for_slide(page, slide_index)


def test_repeated_plugin_scripts_advance_one_fragment_per_key(page, site_url, open_host_page):
    snippet = f'<iframe width=900 height=500 src="{site_url}/embed/search?to=2"></iframe><script src="{site_url}/reveal-plugin.js"></script>'
    fragments = "<p class=fragment>text</p>" * 3
    frame = open_host_page(create_reveal_deck(site_url, [snippet + fragments, snippet], include_plugin=False))
    wait_for_slide(page, 0)
    wait_for_step(frame, 0)
    press_through_steps(page, frame, "PageDown", [1, 2])
    for visible_count in (1, 2, 3):
        page.keyboard.press("PageDown")
        expect(page.locator(".fragment.visible")).to_have_count(visible_count)


def test_only_the_current_slide_keeps_a_websocket_open(page, site_url, open_host_page):
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    # As in Quarto: `src` instead of `data-src`, and adjacent slides are transparent but in the viewport.
    iframe_html = f'<iframe width=900 height=500 src="{site_url}/embed/search?to=1"></iframe>'
    open_host_page(create_reveal_deck(site_url, [iframe_html] * 3))
    for slide_index in (0, 1, 2, 1):
        wait_for_slide(page, page.evaluate("index => (Reveal.slide(index), index)", slide_index))
        wait_for_step(page.frame_locator("section.present iframe"))
        for _ in range(200):
            page.wait_for_timeout(100)
            open_count = sum(not socket.is_closed() for socket in sockets)
            if open_count == 1:
                break
        assert open_count == 1


# The parts of a Marp deck that the plugin relies on: two class names, and a key listener on `document`.
MARP_SCRIPT = """<script>
  const slides = [...document.querySelectorAll("section")];
  let index = 0;
  function showSlide() {
    slides.forEach((slide, slideIndex) => {
      slide.className = `bespoke-marp-slide ${slideIndex === index ? "bespoke-marp-active" : ""}`;
      slide.hidden = slideIndex !== index;
    });
  }
  document.addEventListener("keydown", ({key}) => { index += {PageDown: 1, PageUp: -1}[key]; showSlide(); });
  showSlide();
</script>"""


@pytest.mark.parametrize("is_embed_focused", [False, True])
def test_marp_receives_page_keys_after_the_last_step(page, site_url, open_host_page, is_embed_focused):
    snippet = f'<iframe width=900 height=500 src="{site_url}/embed/search?to=2"></iframe><script src="{site_url}/reveal-plugin.js"></script>'
    frame = open_host_page(
        f"<section>{snippet}</section><section>two</section><section>three</section>{MARP_SCRIPT}"
    )
    wait_for_step(frame, 0)
    if is_embed_focused:
        frame.locator("[data-narration]").click()
    press_through_steps(page, frame, "PageDown", [1, 2])
    for key, expected_text in [("PageDown", "two"), ("PageDown", "three"), ("PageUp", "two")]:
        page.keyboard.press(key)
        expect(page.locator(".bespoke-marp-active")).to_have_text(expected_text)
    press_through_steps(page, frame, "PageUp", [2, 1, 0])


@pytest.mark.parametrize("route", ["embed/{slug}", "export/{slug}.html"])
@pytest.mark.parametrize("slug", ["perceptron", "backpropagation"])
def test_a_small_quiz_shows_the_given_values(page, site_url, open_host_page, route, slug):
    url = f"{site_url}/{route.format(slug=slug)}?mode=predict&lang=pt-BR&to=40"
    if route.startswith("export"):
        open_host_page(page.request.get(url).text())
    else:
        page.goto(url)
    wait_for_step(page)
    page.click("[data-onward]")
    expect(page.locator("[data-narration]")).to_contain_text("?")
    formula = page.locator("[data-formula]")
    expect(formula).not_to_be_empty()
    for width, height in [(390, 844), (390, 540), (480, 320), (690, 400), (1000, 360)]:
        page.set_viewport_size({"width": width, "height": height})
        expect(formula).to_be_in_viewport(ratio=0.99)
        assert formula.evaluate("element => element.scrollHeight - element.clientHeight") <= 2
        expect(page.locator("[data-question]")).to_be_in_viewport()


def test_an_embed_that_never_loads_is_skipped(page, site_url, open_host_page):
    open_host_page(create_reveal_deck(site_url, [f'<iframe src="{site_url}/embed/nothing"></iframe>', "two"]))
    wait_for_slide(page, 0)
    page.wait_for_timeout(1600)  # longer than the plugin's load timeout
    page.keyboard.press("PageDown")
    wait_for_slide(page, 1)


def test_the_example_lecture_is_navigable_with_page_down(page, site_url):
    page.goto(f"{site_url}/lecture")
    wait_for_slide(page, 0)
    for slide_index in range(1, 5):
        page.keyboard.press("PageDown")
        wait_for_slide(page, slide_index)
        frame = page.frame_locator("section.present iframe")
        wait_for_step(frame)
        scrubber = frame.locator("[data-scrubber]")
        while slide_index < 4 and scrubber.input_value() != scrubber.get_attribute("max"):
            step = scrubber.input_value()
            page.keyboard.press("PageDown")
            expect(scrubber).not_to_have_value(step)
    expect(frame.locator("[data-action=play]")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("PageDown")
    wait_for_slide(page, 5)


def test_the_message_api_works_across_sites(page, site_url):
    cross_site_url = site_url.replace("127.0.0.1", "localhost")
    iframe_html = f'<iframe width=900 height=500 src="{site_url}/embed/minimax"></iframe>'
    listener_html = "<script>messages = []; onmessage = ({data}) => messages.push(data)</script>"
    page.route(
        f"{cross_site_url}/host",
        lambda route: route.fulfill(body=listener_html + iframe_html, content_type="text/html"),
    )
    page.context.grant_permissions(["local-network-access"])
    page.goto(f"{cross_site_url}/host")
    frame = page.frame_locator("iframe")
    wait_for_step(frame, 0)
    for message, step in [
        ({"passo": "seek", "step": 7}, 7),
        ({"passo": "previous"}, 6),
        ({"passo": "last"}, 22),
    ]:
        page.evaluate("message => frames[0].postMessage(message, '*')", message)
        wait_for_step(frame, step)
    page.evaluate("frames[0].postMessage({passo: 'next'}, '*')")
    page.wait_for_function("() => messages.at(-1).passo === 'leave'")
    assert page.evaluate("messages.at(-2)") == {
        "passo": "state",
        "step": 22,
        "first": 0,
        "last": 22,
        "playing": False,
        "drawn": True,
    }


def test_fragment_data_load_in_a_sandboxed_iframe(site_url, open_host_page):
    link = build_lesson_path("k-means", points=[[x, x * x % 17] for x in range(300)]).replace(
        "lessons", "embed"
    )
    link = link.replace("#", "&panels=main,sentence&from=2#")
    frame = open_host_page(
        f'<iframe sandbox="allow-scripts" width=900 height=500 src="{site_url}{link}"></iframe>'
    )
    wait_for_step(frame, 2)
    expect(frame.locator("[data-panel]")).to_have_count(1)
    frame.locator(".plane").hover()
    frame.locator(".plane.plotted").wait_for()


def test_step_links_work_without_scripts(site_url, open_host_page):
    frame = open_host_page(
        f'<iframe sandbox="" width=900 height=500 src="{site_url}/embed/search?step=4&by=iteration"></iframe>'
    )
    expect(frame.locator("[data-narration]")).to_contain_text("Add Zerind")
    expect(frame.locator("[data-stage] svg").first).to_be_visible()
    frame.get_by_role("link", name="Step forward").click()
    expect(frame.locator(".step-links .counter")).to_have_text("9 / 22")
    frame.get_by_role("link", name="First step").click()
    expect(frame.locator("[data-narration]")).to_contain_text("Start at Arad")


def test_offscreen_embeds_stay_idle_and_print_their_posters(page, site_url, open_host_page):
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    iframe_html = f'<iframe style="display:block;width:900px;height:900px" src="{site_url}/embed/k-means?autoplay=1&loop=1&speed=10"></iframe>'
    first_frame = open_host_page(iframe_html * 20)
    wait_for_step(first_frame)
    last_frame = page.frame_locator("iframe >> nth=19")
    assert len(sockets) == 1
    assert last_frame.locator("[data-player]").get_attribute("data-step") is None
    page.emulate_media(media="print")
    expect(last_frame.locator(".main .poster .points")).to_be_visible()
    expect(first_frame.locator(".main .poster .points")).to_be_visible()
    page.emulate_media(media="screen")
    page.evaluate("scrollTo(0, 1e6)")
    wait_for_step(last_frame)
    expect(last_frame.locator("[data-action=play]")).to_have_attribute("aria-pressed", "true")
    expect(first_frame.locator("[data-action=play]")).to_have_attribute("aria-pressed", "false")
    assert sockets[0].is_closed()


# These lessons have different panel layouts.
@pytest.mark.parametrize(
    "slug",
    ["search", "minimax", "k-means", "gradient-descent", "preprocessing", "stacking", "recurrent-networks"],
)
def test_an_embed_fills_a_small_iframe_without_overflow(page, open_player, slug):
    sentence_lengths = [
        len(to_plain_text(frame.sentence))
        for frame in render_frames(slug, "pt-BR", **SHORT_RUN_PARAMS.get(slug, {}))
    ]
    open_player(
        f"/embed/{slug}?step={sentence_lengths.index(max(sentence_lengths))}&lang=pt-BR&{urlencode(SHORT_RUN_PARAMS.get(slug, {}))}"
    )
    for width, height in [(480, 320), (1000, 320), (720, 405)]:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(FIND_OVERFLOW_SCRIPT) == [], (width, height)
        assert page.locator(".panel.main").bounding_box()["height"] > height / 2


def test_the_dark_maze_path_is_more_saturated_than_the_walls(page, open_player):
    open_player("/embed/search?preset=trap&theme=dark&step=90")
    path = page.locator(".grid-fills .r-current").first
    expect(path).to_have_css("fill-opacity", "1")
    red, green, blue = map(int, re.findall(r"\d+", path.evaluate("path => getComputedStyle(path).fill")))
    assert max(red, green, blue) - min(red, green, blue) > 150  # walls have a chroma of 29
