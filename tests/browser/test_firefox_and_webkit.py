"""The main user flows in Firefox and WebKit. The other browser tests use Chromium."""

import base64
import io
import json
import sys

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from scripts.harness import find_free_port, run_server_command
from tests.browser.webdrivers import start_firefox, start_webkit

TIMEOUT_SECONDS = 120


class Page:
    """Selenium calls that wait for their elements, which are named by CSS selectors."""

    def __init__(self, driver, site_url):
        self.driver = driver
        self.site_url = site_url

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait_until(self, expression, *arguments):
        wait = WebDriverWait(self.driver, TIMEOUT_SECONDS, 0.05)
        return wait.until(lambda _: self.evaluate(expression, *arguments), f"{expression} with {arguments}")

    def find_element(self, selector):
        self.wait_until("document.querySelector(arguments[0])?.getClientRects().length", selector)
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def get_text(self, selector):
        return self.evaluate("document.querySelector(arguments[0]).textContent", selector)

    def wait_for_step(self, step):
        self.find_element(f'[data-player][data-step="{step}"]:not([data-training])')

    def open_path(self, path, step=0):
        self.driver.get(self.site_url + path)
        self.wait_for_step(step)

    def press_keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()


@pytest.fixture(scope="module")
def instrumented_site_url():
    port = find_free_port()
    factory = "tests.browser.instrumented_site:create_instrumented_app"
    command = [sys.executable, "-m", "uvicorn", "--factory", factory, f"--port={port}", "--log-level=warning"]
    with run_server_command(command, f"http://127.0.0.1:{port}/healthz"):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module", params=[start_firefox, start_webkit], ids=["firefox", "webkit"])
def driver(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("home")) as driver:
        driver.set_window_rect(width=1280, height=860)
        yield driver


@pytest.fixture
def page(driver, instrumented_site_url):
    """Fails the test on a script error or a violation of the content security policy."""
    page = Page(driver, instrumented_site_url)
    yield page
    assert page.evaluate("top.scriptErrors") == []


def test_script_errors_are_recorded(page):
    page.open_path("/embed/search")
    page.evaluate(
        "void document.head.append(Object.assign(document.createElement('script'), {src: '/none'}))"
    )
    page.wait_until("scriptErrors.length")
    assert page.evaluate("scriptErrors.splice(0)") == [f"Load failed: {page.site_url}/none"]


@pytest.mark.parametrize(
    ("link", "selector"),
    [
        ("search", ".diagram .edge"),
        ("k-means", ".plane .marker"),
        ("decision-tree", ".table td"),
        ("value-iteration", ".grid-writing"),
        ("convolution", ".grid-pixels"),
        ("gradient-descent?preset=surface", ".surface"),
    ],
)
def test_each_panel_type_updates_when_stepping(page, link, selector):
    page.open_path(f"/lessons/{link}")
    initial_text = page.evaluate("document.querySelector('[data-stage]').textContent")
    page.find_element("[data-action=forward]").click()
    page.wait_for_step(1)
    page.press_keys(Keys.END)
    page.wait_for_step(int(page.evaluate("document.querySelector('[data-player]').dataset.steps")) - 1)
    page.find_element(selector)
    assert page.evaluate("document.querySelector('[data-stage]').textContent") != initial_text


def test_a_setting_reruns_the_lesson(page):
    page.open_path("/lessons/gradient-descent?step=2", step=2)
    formula = page.get_text("[data-formula]")
    field = page.find_element("input[name=rate]")
    page.evaluate("arguments[0].select()", field)
    page.evaluate("arguments[0].focus()", field)
    page.press_keys("0.037", Keys.ENTER)
    page.wait_until("location.search.includes('rate=0.037')")
    page.wait_until("document.querySelector('[data-formula]').textContent !== arguments[0]", formula)
    page.find_element("#more-button").click()
    page.find_element("#more .setting")


def test_an_edit_adds_a_point(page):
    page.open_path("/lessons/k-means")
    count_expression = "document.querySelectorAll('.main [data-marks] .points use').length"
    point_count = page.evaluate(count_expression)
    page.find_element("[data-edit]").click()
    page.find_element("[data-tools]")
    tool_label = page.driver.find_element(
        By.XPATH, "//*[@data-tools]//label[normalize-space()='Add a point']"
    )
    ActionChains(page.driver).click(tool_label).perform()
    ActionChains(page.driver).move_to_element(page.find_element(".main .plane")).perform()
    ActionChains(page.driver).click(page.find_element(".main .plane.plotted")).perform()
    page.wait_until("location.search.includes('points=')")
    page.wait_until(f"{count_expression} === {point_count + 1}")


def test_a_quiz_grades_an_answer(page):
    page.open_path("/lessons/search?mode=predict")
    question = json.loads(page.get_text("[data-quiz] script"))[0]
    option_index = [option["right"] for option in question["options"]].index(True)
    page.find_element("[data-onward]").click()
    page.find_element(f"[data-answers] button:nth-of-type({option_index + 1})").click()
    page.wait_for_step(question["step"])
    assert page.get_text("[data-verdict]").startswith("Right.")


def test_an_embed_steps_in_a_deck(page):
    page.driver.get(f"{page.site_url}/lecture")
    page.wait_until("Reveal.isReady()")
    page.press_keys(Keys.PAGE_DOWN)
    player_expression = (
        "document.querySelector('section.present iframe')?.contentDocument.querySelector('[data-player]')"
    )
    page.wait_until(f"{player_expression}?.dataset.step === '0'")
    page.press_keys(Keys.PAGE_DOWN)
    page.wait_until(f"{player_expression}.dataset.step > 0")
    assert page.evaluate("Reveal.getIndices().h") == 1


def test_exports_a_png(page):
    page.open_path("/lessons/k-means?step=6&theme=light", step=6)
    page.find_element("[data-open=share]").click()
    page.find_element("[data-export=png]").click()
    image = Image.open(io.BytesIO(base64.b64decode(page.wait_until("window.downloadDataUrl").split(",")[1])))
    assert (image.format, image.size) == ("PNG", (2560, 1440))
    pixels = np.asarray(image.convert("RGB"), dtype=int)
    # Clusters in the first two class colours, and the sentence's text.
    for region, color in [(pixels, (0, 114, 178)), (pixels, (230, 159, 0)), (pixels[-160:], (22, 26, 34))]:
        assert np.sum(np.abs(region - color).max(axis=-1) < 12) > 300
