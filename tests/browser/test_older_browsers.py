"""Simulates features that iOS 16.4 lacks, by renaming them in every response so that Chromium ignores them."""

import re

import pytest
from playwright.sync_api import expect

from scripts.harness import wait_for_step
from tests.browser.helpers import expect_rerun

MISSING_FEATURES = re.compile(
    r"[pP]opover|ToggleEvent|light-dark|(?<!-webkit-)user-select|moveBefore|startViewTransition|setHTMLUnsafe|parseHTMLUnsafe"
)
RENAME_SUFFIX = "zz"


@pytest.fixture
def legacy_page(page):
    def rename_features(route):
        response = route.fetch(url=route.request.url.replace(f"popover{RENAME_SUFFIX}", "popover"))
        if re.search("html|javascript|css", response.headers.get("content-type", "")):
            route.fulfill(
                response=response, body=MISSING_FEATURES.sub(rf"\g<0>{RENAME_SUFFIX}", response.text())
            )
        else:
            route.fulfill(response=response)

    page.context.grant_permissions(["local-network-access"])
    page.route("**/*", rename_features)
    yield page
    page.unroute_all(behavior="ignoreErrors")


@pytest.mark.parametrize(
    ("theme", "system_scheme", "expected_color"),
    [
        ("", "light", "rgb(22, 26, 34)"),
        ("", "dark", "rgb(238, 241, 246)"),
        ("light", "dark", "rgb(22, 26, 34)"),
        ("dark", "light", "rgb(238, 241, 246)"),
        ("transparent", "dark", "rgb(22, 26, 34)"),
        ("transparent-dark", "light", "rgb(238, 241, 246)"),
    ],
)
def test_every_theme_applies_its_colors(legacy_page, open_player, theme, system_scheme, expected_color):
    legacy_page.emulate_media(color_scheme=system_scheme)
    open_player(f"/embed/search?theme={theme}")
    expect(legacy_page.locator("[data-narration]")).to_have_css("color", expected_color)
    expect(legacy_page.locator(".beside .node text").first).to_have_css("fill", expected_color)
    expect(legacy_page.locator(".main .edge").first).not_to_have_css("stroke", "none")
    expect(legacy_page.locator(".beside .node > :first-child").first).not_to_have_css("fill", "rgb(0, 0, 0)")
    expect(legacy_page.locator(".diagram > svg").first).to_have_css("user-select", "none")


def test_a_polyfilled_popover_opens_survives_a_rerun_and_closes(legacy_page, open_player):
    open_player("/lessons/k-means")
    popover = legacy_page.locator("#more")
    expect(popover).to_be_hidden()
    legacy_page.click("#more-button")
    with expect_rerun(legacy_page):
        legacy_page.fill("[name=points]", "1 2\n3 4\n5 6\n7 9")
        legacy_page.locator("[name=points]").blur()
    expect(popover).to_be_visible()
    legacy_page.click("h1")
    expect(popover).to_be_hidden()


def test_polyfilled_popovers_show_the_qr_code_and_the_worksheet_form(legacy_page, open_player):
    open_player("/lessons/search?mode=predict")
    legacy_page.locator("[data-quiz] > button", has_text="Worksheet").click()
    expect(legacy_page.locator("#worksheet")).to_have_css("display", "flex")
    legacy_page.keyboard.press("Escape")
    expect(legacy_page.locator("#worksheet")).to_be_hidden()
    legacy_page.click("[data-open=share]")
    wait_for_step(legacy_page.frame_locator("#share iframe"))
    legacy_page.get_by_text("Show a QR code").click()
    expect(legacy_page.locator("[data-qr] svg")).to_be_in_viewport(ratio=0.99)


def test_a_current_browser_loads_no_polyfill(page, open_player):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    open_player("/lessons/search")
    assert any("dist/editor.js" in url for url in urls)
    assert not any("popover" in url for url in urls)
