"""The worked example in the docs is a lesson that passes the contract checks."""

import re
import sys
from pathlib import Path

import pytest

from passo.devtools.contract import check_lesson
from passo.sdk.registry import get_registry

TUTORIAL_PATH = Path(__file__).parents[1] / "docs" / "adding-a-lesson.md"


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", TUTORIAL_PATH.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "hill_climbing").mkdir()
    (tmp_path / "hill_climbing" / "__init__.py").write_text("\n\n".join(blocks), encoding="utf-8")
    metadata_directory = tmp_path / "hill_climbing-1.dist-info"
    metadata_directory.mkdir()
    (metadata_directory / "METADATA").write_text("Name: hill-climbing\nVersion: 1\n")
    (metadata_directory / "entry_points.txt").write_text("[passo.lessons]\nlesson = hill_climbing:LESSON\n")
    monkeypatch.syspath_prepend(tmp_path)
    get_registry.cache_clear()
    yield get_registry().lessons["hill-climbing"]
    get_registry.cache_clear()
    del sys.modules["hill_climbing"]


def test_example_passes_the_contract(lesson):
    report = check_lesson(lesson)
    # The page has only the code, so the notes and translations are missing.
    assert {failure.check_name for failure in report.failures} == {"notes", "translations"}, (
        report.format_text()
    )


def test_example_presets_end_where_their_titles_say(lesson):
    problems = [lesson.create_problem(preset.values) for preset in lesson.presets]
    assert [list(lesson.generate_steps(problem))[-1].i for problem in problems] == [4, 8, 2]
