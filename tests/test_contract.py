"""Every built-in lesson passes the contract checks strictly."""

import pytest

from passo.devtools.contract import check_lesson
from passo.runs.renderer import RunRenderer
from tests.cases import every_lesson
from tests.helpers import get_cached_run, record_lesson


@pytest.mark.slow
@every_lesson
def test_passes_the_contract_checks_strictly(lesson):
    report = check_lesson(lesson, strict=True, record=get_cached_run)
    assert not report.failures, report.format_text()


@every_lesson
def test_default_preset_has_editing_tools(lesson):
    """Tools are optional for plugins, so the contract does not require them."""
    assert RunRenderer(record_lesson(lesson.slug), "en").view.create_tools()
