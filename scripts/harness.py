"""Server, browser and page helpers shared by the tests, the gallery and the benchmark."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parent.parent
SOURCE_ROOT = ROOT / "app"
PASSO_EXECUTABLE = Path(sys.executable).with_name("passo")
HEALTH_POLL_SECONDS = 0.02
WAIT_FOR_FONTS_SCRIPT = """async (body) => {
    body.getBoundingClientRect(); // a layout starts the loading of the fonts that it uses
    await document.fonts.ready;
}"""
ACTIVATE_PLOTS_SCRIPT = """() => {
    const plots = [...document.querySelectorAll(".plane:not(.plotted)")].filter((plot) => plot.clientWidth);
    for (const plot of plots) plot.dispatchEvent(new PointerEvent("pointermove"));
    return plots.length === 0;
}"""


def find_free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def start_server(
    port: int | None = None,
    *,
    executable: Path | None = None,
    working_directory: Path = ROOT,
    env: Mapping[str, str] | None = None,
) -> Iterator[str]:
    """Like `start_server_process`, but yield only the site's URL."""
    server = start_server_process(port, executable=executable, working_directory=working_directory, env=env)
    with server as (site_url, _process):
        yield site_url


@contextmanager
def start_server_process(
    port: int | None = None,
    *,
    executable: Path | None = None,
    working_directory: Path = ROOT,
    env: Mapping[str, str] | None = None,
) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """Run `passo serve` on loopback, and yield the site's URL and the process.

    The server runs this checkout's source, unless `executable` names an installed `passo`.
    `env` is added to the inherited environment.
    """
    port = port or find_free_port()
    site_url = f"http://127.0.0.1:{port}"
    command = [str(executable or PASSO_EXECUTABLE), "serve", "--port", str(port)]
    variables = dict(os.environ)
    if executable is None:
        variables["PYTHONPATH"] = str(SOURCE_ROOT)
    variables.update(env or {})
    with run_server_command(command, f"{site_url}/healthz", working_directory, variables) as process:
        yield site_url, process


@contextmanager
def run_server_command(
    command: Sequence[str],
    health_url: str,
    working_directory: Path = ROOT,
    env: Mapping[str, str] | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Start `command`, yield its process once `health_url` responds, and terminate it on exit."""
    with subprocess.Popen(command, cwd=working_directory, stdout=subprocess.DEVNULL, env=env) as process:
        try:
            while not _is_responding(health_url):
                if process.poll() is not None:
                    raise RuntimeError(
                        f"{command[0]} exited with code {process.returncode} before {health_url} responded."
                    )
                time.sleep(HEALTH_POLL_SECONDS)
            yield process
        finally:
            process.terminate()


def list_server_processes(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    """The process that `start_server_process` started, and its workers."""
    supervisor = psutil.Process(process.pid)
    return [supervisor, *supervisor.children()]


def measure_worker_memory_mb(process: subprocess.Popen[bytes]) -> float:
    """The largest resident set among `list_server_processes`."""
    return max(worker.memory_info().rss for worker in list_server_processes(process)) / 2**20


def _is_responding(url: str) -> bool:
    try:
        with urllib.request.urlopen(url, timeout=5):
            return True
    except OSError:
        return False


@contextmanager
def launch_chromium(*, prefer_full_browser: bool = False) -> Iterator[Browser]:
    """Launch the system's Chromium, or Playwright's if none is installed.

    The headless shell opens pages faster. The full browser gives timings closer to a user's.
    """
    full_browser_path = shutil.which("chromium")
    headless_shell_path = shutil.which("chromium-headless-shell")
    if prefer_full_browser:
        path = full_browser_path or headless_shell_path
    else:
        path = headless_shell_path or full_browser_path
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


def wait_for_step(page: Page, step: int | None = None) -> None:
    """Wait until any training is complete and the player has rendered `step`, or any step if it is None.

    A lesson page's bundle applies the font, which changes the layout, so this also waits for both.
    """
    step_selector = "[data-step]" if step is None else f'[data-step="{step}"]'
    page.locator(f"[data-player]{step_selector}:not([data-training], [data-rendering])").wait_for()
    page.locator("html:not(:has([data-font-faces])) > body").evaluate(WAIT_FOR_FONTS_SCRIPT)


def get_step_count(page: Page) -> int:
    return int(page.locator("[data-player]").get_attribute("data-steps") or 0)


def scrub_to(page: Page, step: int) -> None:
    """Move the scrubber to `step`, and wait until it is rendered."""
    page.locator("[data-scrubber]").fill(str(step))
    wait_for_step(page, step)


def wait_for_plotly(page: Page) -> None:
    """Send a pointer event to every visible plot, and wait until Plotly has replaced its SVG poster."""
    page.wait_for_function(ACTIVATE_PLOTS_SCRIPT, polling=20)


def find_accessibility_violations(page: Page) -> list[tuple[str, str]]:
    """Run axe's WCAG AA rules. Return a rule ID and an HTML excerpt for each violating element."""
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
    report = page.evaluate(
        "axe.run({runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'], preload: false})"
    )
    return [(rule["id"], node["html"][:200]) for rule in report["violations"] for node in rule["nodes"]]
