"""Puts screenshots of lessons' first, middle and last steps on contact sheets, and reports layout faults."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, ConsoleMessage, Page

from passo.catalogue import LESSONS
from scripts.build_assets import rebuild_stale_assets
from scripts.harness import (
    ROOT,
    find_accessibility_violations,
    get_step_count,
    launch_chromium,
    scrub_to,
    start_server,
    wait_for_step,
)

INSPECT_SCRIPT = (
    f"rules => {{ {Path(__file__).with_name('inspect_page.js').read_text()}; return inspectPage(rules) }}"
)
QUIZ_CASE = "quiz"  # selected with --preset, like a preset's name
ROWS_PER_SHEET = 4
SCREENSHOTS_PER_ROW = 3
INSPECTION_INTERVAL_COUNT = 24  # a run is inspected at the boundaries of this many equal intervals
NARROW_SCREEN_WIDTH = 700  # below it, a contact sheet puts two rows side by side


class Screen(NamedTuple):
    name: str
    width: int
    height: int
    route: str
    query: str
    min_label_px: float
    min_sentence_px: float


# Portuguese text is longer, so the smaller screens use it.
SCREENS = {
    screen.name: screen
    for screen in (
        Screen("projector", 1280, 720, "lessons", "lang=en&theme=light", 13, 18),
        Screen("projector-pt", 1280, 720, "lessons", "lang=pt-BR&theme=dark", 13, 18),
        Screen("xga", 1024, 768, "lessons", "lang=pt-BR&theme=light", 9, 16),
        Screen("embed", 960, 540, "embed", "lang=pt-BR&theme=light", 9, 16),
        Screen("phone", 390, 844, "lessons", "lang=pt-BR&theme=light", 8.5, 15),
    )
}


@dataclass
class Inspection:
    """The screenshots and faults of one preset or quiz on one screen. A quiz's "steps" are its questions."""

    page: Page
    screen: Screen
    path_prefix: Path
    screenshot_paths: list[Path] = field(default_factory=list)
    first_step_by_fault: dict[str, int] = field(default_factory=dict)

    def record_layout_faults(self, step: int) -> None:
        rules = {
            "minLabelPx": self.screen.min_label_px,
            "minSentencePx": self.screen.min_sentence_px,
            "mustFitViewport": True,
        }
        for fault in self.page.evaluate(INSPECT_SCRIPT, rules):
            self.first_step_by_fault.setdefault(fault, step)

    def record_accessibility_faults(self) -> None:
        for rule, html in find_accessibility_violations(self.page):
            self.first_step_by_fault[f"{rule} in {html}"] = 0

    def save_screenshot(self, step: int) -> None:
        path = Path(f"{self.path_prefix}-{step}.png")
        self.page.screenshot(path=path)
        self.screenshot_paths.append(path)

    def inspect_steps(self) -> None:
        """Check evenly spaced steps, and save screenshots of the first, middle and last."""
        self.page.evaluate("document.fonts.ready")
        last_step = get_step_count(self.page) - 1
        boundaries = range(INSPECTION_INTERVAL_COUNT + 1)
        for step in sorted({last_step * index // INSPECTION_INTERVAL_COUNT for index in boundaries}):
            scrub_to(self.page, step)
            self.record_layout_faults(step)
            if step in (0, last_step // 2, last_step):
                self.page.evaluate("document.activeElement.blur()")
                self.save_screenshot(step)

    def inspect_questions(self) -> None:
        """Check the first questions of a quiz, and save a screenshot of each."""
        for question_index in range(SCREENSHOTS_PER_ROW):
            self.page.keyboard.press("PageDown")
            while not self.page.locator("[data-question]").is_visible():
                self.page.keyboard.press("PageDown")
                self.page.wait_for_timeout(60)
            self.page.wait_for_timeout(300)
            self.record_layout_faults(question_index)
            self.save_screenshot(question_index)
            self.page.evaluate("document.activeElement.blur()")


def save_contact_sheet(browser: Browser, rows: list[list[Path]], screen: Screen, path: Path) -> None:
    """Save a grid of screenshots as a PNG at `path`. A row with too few screenshots repeats them."""
    column_count = SCREENSHOTS_PER_ROW
    if screen.width < NARROW_SCREEN_WIDTH:
        column_count *= 2
    screenshot_paths = [row[index % len(row)] for row in rows for index in range(SCREENSHOTS_PER_ROW)]
    images = "".join(f'<img src="shots/{screenshot.name}" width="100%">' for screenshot in screenshot_paths)
    style = f"margin:0;background:#888;display:grid;gap:6px;grid-template-columns:repeat({column_count},1fr)"
    html_path = path.with_suffix(".html")
    html_path.write_text(f'<!doctype html><body style="{style}">{images}')
    with browser.new_page(viewport={"width": 2100, "height": 200}) as page:
        page.goto(html_path.as_uri())
        page.screenshot(path=path, full_page=True)


def open_page(browser: Browser, screen: Screen, faults: list[str]) -> Page:
    """Open a page of the size of `screen`, which appends its script and console errors to `faults`."""

    def record_console_error(message: ConsoleMessage) -> None:
        if message.type == "error":
            faults.append(f"console: {message.text}")

    page = browser.new_page(
        viewport={"width": screen.width, "height": screen.height}, has_touch=screen.name == "phone"
    )
    page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    page.on("console", record_console_error)
    return page


def list_cases(slug: str, selected_cases: list[str] | None) -> list[str]:
    """Return the lesson's preset names and QUIZ_CASE, restricted to `selected_cases` if given."""
    lesson = LESSONS[slug]
    cases = [*(preset.name for preset in (*lesson.presets, *lesson.comparison_presets)), QUIZ_CASE]
    return [case for case in cases if not selected_cases or case in selected_cases]


def inspect_lesson(
    browser: Browser, page: Page, site_url: str, slug: str, screen: Screen, arguments: argparse.Namespace
) -> Iterator[str]:
    """Yield the lesson's faults on `screen`, then save its contact sheets."""
    output_directory = arguments.out.resolve()
    rows: list[list[Path]] = []
    for case in list_cases(slug, arguments.preset):
        case_query = "mode=predict" if case == QUIZ_CASE else f"preset={case}"
        page.goto(f"{site_url}/{screen.route}/{slug}?{case_query}&{screen.query}&{arguments.query}")
        wait_for_step(page)
        inspection = Inspection(page, screen, output_directory / "shots" / f"{slug}-{case}-{screen.name}")
        if case == QUIZ_CASE:
            inspection.inspect_questions()
        else:
            inspection.inspect_steps()
        is_first_case = not rows
        if is_first_case and screen.name.startswith("projector"):
            inspection.record_accessibility_faults()
        rows.append(inspection.screenshot_paths)
        for fault, step in inspection.first_step_by_fault.items():
            yield f"{slug} {case} {screen.name} step {step}: {fault}"
    for sheet_number, start in enumerate(range(0, len(rows), ROWS_PER_SHEET), start=1):
        sheet_path = output_directory / f"{slug}-{screen.name}-{sheet_number}.png"
        save_contact_sheet(browser, rows[start : start + ROWS_PER_SHEET], screen, sheet_path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/gallery", description=__doc__)
    parser.add_argument("lessons", nargs="*", default=list(LESSONS), metavar="slug")
    parser.add_argument("--screen", action="append", choices=SCREENS)
    parser.add_argument("--preset", action="append")
    parser.add_argument("--query", default="", help="additional query parameters, such as k=5&seed=2")
    parser.add_argument("--out", type=Path, default=ROOT / "gallery")
    arguments = parser.parse_args()
    rebuild_stale_assets()
    (arguments.out / "shots").mkdir(parents=True, exist_ok=True)

    faults: list[str] = []
    with start_server() as site_url, launch_chromium() as browser:
        for screen_name in arguments.screen or SCREENS:
            screen = SCREENS[screen_name]
            with open_page(browser, screen, faults) as page:
                for slug in arguments.lessons:
                    faults.extend(inspect_lesson(browser, page, site_url, slug, screen, arguments))
    print(*faults, f"{len(faults)} faults. Contact sheets are in {arguments.out}", sep="\n")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
