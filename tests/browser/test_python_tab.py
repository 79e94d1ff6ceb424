import pytest

from scripts.harness import get_step_count, scrub_to

LINE_GEOMETRY_SCRIPT = """(listing) => [...listing.children].filter((line) => line.textContent.trim()).map((line) => {
    const rowLefts = new Map();
    const range = document.createRange();
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        for (const { index } of walker.currentNode.data.matchAll(/\\S/gu)) {
            range.setStart(walker.currentNode, index);
            range.setEnd(walker.currentNode, index + 1);
            const { left, top, height } = range.getBoundingClientRect();
            const row = Math.floor((top + height / 2 - line.getBoundingClientRect().top) / parseFloat(getComputedStyle(line).lineHeight));
            if (!rowLefts.has(row)) rowLefts.set(row, left);
        }
    }
    return { text: line.textContent, rowLefts: [...rowLefts.values()] };
})"""
IS_HIGHLIGHT_VISIBLE_SCRIPT = """(listing) => {
    const line = listing.querySelector("[aria-current]").getBoundingClientRect();
    const { top, bottom } = listing.getBoundingClientRect();
    return line.top >= top - 1 && line.bottom <= bottom + 1;
}"""


@pytest.mark.parametrize(
    ("path", "width", "height"),
    [("/lessons/search", 1280, 720), ("/embed/search", 960, 540), ("/lessons/search", 390, 844)],
)
def test_long_lines_wrap_with_a_hanging_indent(page, open_player, path, width, height):
    page.set_viewport_size({"width": width, "height": height})
    open_player(path)
    page.get_by_label("Python", exact=True).first.check()
    listing = page.locator("ol.python")
    assert listing.evaluate("(listing) => listing.scrollWidth <= listing.clientWidth")

    wrapped_lines = [line for line in listing.evaluate(LINE_GEOMETRY_SCRIPT) if len(line["rowLefts"]) > 1]
    assert any(line["text"].startswith("    ") for line in wrapped_lines)
    for line in wrapped_lines:
        first_left, *continuation_lefts = line["rowLefts"]
        assert min(continuation_lefts) > first_left, line["text"]

    for step in (1, 3, get_step_count(page) - 1):
        scrub_to(page, step)
        assert listing.evaluate(IS_HIGHLIGHT_VISIBLE_SCRIPT), step
