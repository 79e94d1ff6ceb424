"""The share dialog and its exports."""

import csv
import html
import io
import json
import re
import zipfile
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageFilter
from playwright.sync_api import expect

from scripts.harness import find_accessibility_violations, scrub_to, start_server, wait_for_step


def open_share_dialog(page):
    """Open the dialog, and return its preview frame once that has rendered a step."""
    page.click("[data-open=share]")
    preview = page.frame_locator("#share iframe")
    wait_for_step(preview)
    return preview


def fill_share_options(page, **options):
    """Fill the dialog's text fields. A trailing underscore is removed from a name, as in `from_`."""
    for name, value in options.items():
        page.fill(f"#share [name={name.rstrip('_')}]", value)
        page.keyboard.press("Tab")


def download_export(page, export_format):
    """Click the button for `export_format`, and return the bytes of the downloaded file."""
    with page.expect_download() as download:
        page.click(f"[data-export={export_format}]")
    return download.value.path().read_bytes()


def test_share_options_update_the_preview_and_the_snippet(page, site_url, open_player):
    open_player("/lessons/search?strategy=ucs&step=5")
    preview = open_share_dialog(page)
    assert page.input_value("[data-link]") == f"{site_url}/lessons/search?strategy=ucs&step=5"
    assert find_accessibility_violations(page) == []
    page.get_by_label("Search tree", exact=True).and_(page.locator("input")).uncheck()
    page.select_option("#share [name=lang]", "pt-BR")
    page.select_option("#share [name=theme]", "transparent")
    fill_share_options(page, from_="3", to="9")
    expect(preview.locator("[data-counter]")).to_have_text("5 / 9")
    expect(preview.locator("[data-panel] h2")).to_have_text(["Mapa", "Fronteira"])
    for host_name, expected_text in [
        ("html", "<iframe src"),
        ("reveal", "/reveal-plugin.js"),
        ("quarto", "data-external"),
        ("marp", "<iframe"),
        ("mpe", "<iframe"),
    ]:
        page.select_option("[name=host]", host_name)
        assert expected_text in page.input_value("[data-snippet]")
        assert "panels=main,side,code,sentence,formula&amp;from=3&amp;to=9" in page.input_value(
            "[data-snippet]"
        )
    page.get_by_text("Show a QR code").click()
    assert page.locator("[data-qr] svg").bounding_box()["width"] > 500


def get_snippet_query(page):
    url = html.unescape(re.search(r'src="([^"]+)"', page.input_value("[data-snippet]"))[1])
    return dict(parse_qsl(urlsplit(url).query))


def test_an_embed_shared_from_the_last_step_opens_at_its_first(page, open_player):
    open_player("/lessons/search?step=22")
    preview = open_share_dialog(page)
    wait_for_step(preview, 22)  # image exports use the preview's step
    assert "step" not in get_snippet_query(page)
    fill_share_options(page, from_="3", to="9")
    wait_for_step(preview, 3)
    expect(page.locator("#share [name=step]")).to_have_value("3")
    assert get_snippet_query(page) == {"lang": "en", "theme": "light", "from": "3", "to": "9"}
    fill_share_options(page, step="9")
    wait_for_step(preview, 9)
    assert get_snippet_query(page)["step"] == "9"


def test_the_html_snippet_keeps_its_height_without_aspect_ratio(page, open_player):
    open_player("/lessons/search")
    open_share_dialog(page)
    page.set_content(re.sub(r"aspect-ratio:[^;]+;", "", page.input_value("[data-snippet]")))
    assert page.locator("iframe").bounding_box()["height"] == 540


def test_an_exported_image_omits_the_quiz_bar_and_the_code_tabs(page, open_player):
    open_player("/lessons/search?mode=predict")
    preview = open_share_dialog(page)
    control_labels = preview.locator("[data-onward], .code header label").all_inner_texts()
    assert len(control_labels) == 3
    texts = set(ElementTree.fromstring(download_export(page, "svg")).itertext())
    assert "Arad" in texts
    assert texts.isdisjoint(control_labels)


def test_a_surface_exports_filled_and_with_tick_labels(page, open_player):
    # Exported images use the SVG poster, and software WebGL can block the page for longer than the timeout.
    page.route("**/plotly-3d.js", lambda route: route.abort())
    open_player("/lessons/gradient-descent?preset=surface&step=20")
    open_share_dialog(page)
    for name in ("main", "side", "code"):
        page.uncheck(f"#share [name=panels][value={name}]")
    wait_for_step(page.frame_locator("#share iframe"), 20)
    assert {"−2", "0", "2", "4"} <= set(ElementTree.fromstring(download_export(page, "svg")).itertext())
    # Thin lines do not survive the filter, so only filled areas count.
    image = (
        Image.open(io.BytesIO(download_export(page, "png"))).convert("RGB").filter(ImageFilter.MaxFilter(7))
    )
    pixels = np.asarray(image, dtype=int)
    assert np.mean(pixels[..., 2] - pixels[..., 0] > 40) > 0.01


def test_an_svg_has_no_nested_layers(page, open_player):
    """resvg drops the content of a clipped or translucent group inside a group that extends off the canvas."""
    open_player("/lessons/gan?step=6")
    open_share_dialog(page)
    root = ElementTree.fromstring(download_export(page, "svg"))
    layers = {element for element in root.iter() if {"clip-path", "opacity"} & element.attrib.keys()}
    assert any("opacity" in layer.attrib for layer in layers)
    assert layers <= set(root)


def load_blurred_pixels(png, size):
    return np.asarray(
        Image.open(io.BytesIO(png)).convert("RGB").resize(size).filter(ImageFilter.GaussianBlur(3)),
        dtype=float,
    )


# Together, these lessons use every panel type.
@pytest.mark.parametrize(
    "slug",
    [
        "search",
        "minimax",
        "q-learning",
        "k-means",
        "decision-tree",
        "perceptron",
        "convolution",
        "local-explanations",
    ],
)
def test_an_exported_image_matches_a_screenshot_of_the_embed(page, open_player, slug):
    open_player(f"/lessons/{slug}?step=6")
    open_share_dialog(page)
    svg, png = download_export(page, "svg"), download_export(page, "png")
    assert b"var(" not in svg
    assert {element.tag.split("}")[1] for element in ElementTree.fromstring(svg).iter()} <= {
        "svg",
        "style",
        "g",
        "clipPath",
        "rect",
        "path",
        "text",
    }
    page.goto(page.get_attribute("#share iframe", "src"))
    wait_for_step(page)
    page.evaluate("document.documentElement.classList.add('exporting'); document.fonts.ready")
    max_difference = np.abs(
        load_blurred_pixels(png, (1280, 720)) - load_blurred_pixels(page.screenshot(), (1280, 720))
    ).max()
    assert max_difference < 60


def test_a_step_range_exports_in_every_format(page, open_player):
    open_player("/lessons/perceptron?lang=pt-BR")
    open_share_dialog(page)
    fill_share_options(page, from_="1", to="3")
    animation = Image.open(io.BytesIO(download_export(page, "gif")))
    assert (animation.n_frames, max(animation.convert("RGB").getcolors())[1]) == (3, (255, 255, 255))
    rows = list(csv.DictReader(io.StringIO(download_export(page, "csv").decode("utf-8-sig")), delimiter=";"))
    assert [(row["step"], row["tag"]) for row in rows] == [("1", "output"), ("2", "update"), ("3", "output")]
    assert json.loads(download_export(page, "json"))["steps"][1]["w"] == [1, -2, -1]

    fill_share_options(page, chosen="7")
    page.click("[data-export=zip]")
    expect(page.locator("#share [data-problem]")).to_contain_text("de 1 a 3")
    fill_share_options(page, chosen="1, 3")
    archive = zipfile.ZipFile(io.BytesIO(download_export(page, "zip")))
    assert archive.namelist() == ["perceptron-0.png", "perceptron-1.png"]
    assert archive.read("perceptron-0.png") != archive.read("perceptron-1.png")
    page.click("[data-export=handout]")
    expect(page.locator("[data-handout] h2")).to_have_text(["Passo 1", "Passo 3"])
    page.emulate_media(media="print")
    expect(page.locator("[data-handout] img").last).to_be_visible()
    expect(page.locator("[data-player]")).to_be_hidden()


@pytest.mark.parametrize("export_format", ["gif", "html"])
def test_a_long_export_shows_progress_and_can_be_cancelled(page, open_player, export_format):
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    open_player("/lessons/q-learning")
    open_share_dialog(page)
    fill_share_options(page, chosen="0-250")
    page.click(f"[data-export={export_format}]")
    page.wait_for_function("() => document.querySelector('#share progress').value > 0")
    page.click("[data-cancel]")
    expect(page.locator("#share [data-progress]")).to_be_hidden()
    expect(page.locator("#share [data-problem]")).to_be_hidden()
    assert not downloads


def test_an_exported_file_plays_with_the_server_stopped(page, tmp_path):
    with start_server() as site_url:
        page.goto(f"{site_url}/lessons/gradient-descent?step=40")
        wait_for_step(page)
        open_share_dialog(page)
        (tmp_path / "run.html").write_bytes(download_export(page, "html"))
    request_urls = []
    page.goto("about:blank")  # stops the live page's reconnection attempts
    file_url = (tmp_path / "run.html").as_uri()
    page.on("request", lambda request: request_urls.append(request.url))
    page.goto(file_url)
    wait_for_step(page, 40)
    scrub_to(page, 390)
    page.select_option("[data-speed]", "60")
    page.click("[data-action=play]")
    expect(page.locator("[data-narration]")).to_contain_text("Stop after 200 iterations")
    assert [url for url in request_urls if not url.startswith("data:")] == [file_url]


def test_the_home_link_has_an_accessible_name_on_a_phone(page, open_player):
    page.set_viewport_size({"width": 390, "height": 844})
    open_player("/lessons/search")
    expect(page.locator(".brand")).to_have_accessible_name("Passo")
