"""The layout of the data dialog."""

from tests.browser.helpers import upload_table

COUNT_LINES_SCRIPT = """label => {
    const range = document.createRange();
    range.selectNode(label.firstChild);
    return range.getClientRects().length;
}"""


def test_a_long_column_name_does_not_wrap_its_label_on_a_phone(page, open_player):
    page.set_viewport_size({"width": 390, "height": 844})
    open_player("/lessons/pca?lang=pt")
    upload_table(page, f"{'temperatura ' * 6},b\n1,2\n5,3\n4,9\n".encode())
    label = page.locator("#data label:has(#column-x)")
    assert label.evaluate(COUNT_LINES_SCRIPT) == 1
    box = page.locator("#column-x").bounding_box()
    assert box["x"] + box["width"] <= 390
