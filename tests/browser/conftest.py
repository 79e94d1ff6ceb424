from urllib.parse import urlsplit

import pytest

from scripts.harness import launch_chromium, start_server, wait_for_step

LOOPBACK_HOSTS = ("127.0.0.1", "localhost")


@pytest.fixture(scope="package")
def site_url():
    with start_server() as url:
        yield url


@pytest.fixture(scope="package")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def context_options():
    return {"viewport": {"width": 1280, "height": 720}}


@pytest.fixture
def page(browser, context_options):
    """Fails the test on a script error, a content security policy violation or a request to another host."""
    errors = []

    def record_external_request(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname not in LOOPBACK_HOSTS:
            errors.append(request.url)

    def record_policy_violation(message):
        if "Content Security" in message.text:
            errors.append(message.text)

    with browser.new_context(**context_options) as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", record_policy_violation)
        page.on("request", record_external_request)
        yield page
    assert not errors


@pytest.fixture
def open_player(page, site_url):
    """A function that opens a path of the site in `page`, and waits until its player has rendered a step."""

    def open_path(path):
        page.goto(site_url + path)
        wait_for_step(page)

    return open_path
