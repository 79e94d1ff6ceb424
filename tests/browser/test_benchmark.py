"""The benchmark's probes time out instead of hanging when the server returns an error."""

import pytest
from playwright.sync_api import Error

from scripts.benchmarks.browser import PROBES_PATH
from scripts.harness import wait_for_step


def test_setting_probe_times_out_on_a_server_error(browser, site_url):
    with browser.new_context() as context:
        context.add_init_script(path=PROBES_PATH)
        page = context.new_page()
        page.goto(f"{site_url}/lessons/k-means")
        wait_for_step(page)
        page.route("**/lessons/k-means*", lambda route: route.fulfill(status=500))
        with pytest.raises(Error, match="not painted within 300 ms"):
            page.evaluate("probes.options.timeoutMs = 300; probes.measureSettingChange('k', '4')")
