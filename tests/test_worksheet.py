import re

import pytest
from fastapi.testclient import TestClient

from passo.config import Config
from passo.runs.spec import RunSpec
from passo.web.site import create_app
from tests.cases import every_lesson
from tests.helpers import to_plain_text

pytestmark = pytest.mark.slow


@every_lesson
def test_only_the_answer_key_has_answers(client, lesson):
    sheet, key = (client.get(f"/worksheet/{lesson.slug}?variants=3&key={flag}").text for flag in (0, 1))
    assert sheet.count("<article") == key.count("<article") == 3
    assert key.count("data-answer") == sheet.count('class="answers"') == 12
    assert "data-answer" not in sheet
    assert sheet.count("data-precision") == key.count("data-precision")


@pytest.mark.parametrize(
    ("query", "expected"),
    [("search?strategy=bfs", "Strategy: Breadth-first"), ("gradient-descent?", "Round to 2 decimal places.")],
)
def test_sheet_states_its_settings_and_precision(client, query, expected):
    assert expected in to_plain_text(client.get(f"/worksheet/{query}").text.partition("<main")[2])


def test_error_after_the_first_sheet_is_shown_in_the_page(client, monkeypatch):
    create_variant = RunSpec.create_variant

    def reject_third_variant(spec, number):
        return spec.with_changes({"k": 0}) if number == 3 else create_variant(spec, number)

    monkeypatch.setattr(RunSpec, "create_variant", reject_third_variant)
    page = client.get("/worksheet/k-means?variants=5").text
    assert page.count("<article") == page.count("<progress") == 2
    assert "Variant 3 and those after it are missing. This must be at least 1." in page


def test_sheets_share_one_time_budget():
    with TestClient(create_app(Config(max_export_seconds=0.05))) as client:
        page = client.get("/worksheet/gan?variants=40").text
    assert "Ask for fewer variants." in page
    assert page.count("<article") < 40


def test_answer_key_shows_two_extra_digits(client):
    key = to_plain_text(client.get("/worksheet/value-iteration?key=1").text.partition("<main")[2])
    assert re.search(r"≈ −?0\.\d\d \(−?0\.\d{4}\)", key)
