"""A row keeps its number in every lesson when earlier rows are omitted."""

import re

import numpy as np
import pytest

from passo.catalogue import LESSONS
from passo.devtools.contract.subject import sample_step_indices
from passo.runs import quiz
from passo.runs.errors import RequestError
from passo.runs.renderer import RunRenderer
from passo.runs.spec import resolve_run_spec
from passo.sdk.params import RowParams
from tests.helpers import get_cached_run, to_plain_text

pytestmark = pytest.mark.slow

OMITTED_COUNT = 700
ROW_REFERENCE = re.compile(r"\b(?:[Rr]ow|[Ee]xample|[Pp]oint)s? (\d+)\b(?![.,]\d)")
# Parameters that name rows by their numbers.
ROW_FIELDS = {
    "local-explanations": "row",
    "adversarial-examples": "row",
    "autoencoder": "example",
    "semi-supervised": "known",
}
ROW_PRESETS = [
    pytest.param(lesson, preset.name, id=f"{slug}:{preset.name}")
    for slug, lesson in LESSONS.items()
    if issubclass(lesson.params_type, RowParams)
    for preset in lesson.presets
]


def test_every_lesson_that_imports_a_table_numbers_its_rows():
    assert all(issubclass(lesson.params_type, RowParams) for lesson in LESSONS.values() if lesson.data_import)


def test_numbers_and_indices_are_inverses():
    params = resolve_run_spec(LESSONS["knn"], {"omitted_rows": [2, 3, 6]}).params
    assert [params.get_row_number(index) for index in range(5)] == [1, 4, 5, 7, 8]
    assert [params.find_row_index(number, 5, "row") for number in (1, 4, 5, 7, 8)] == [0, 1, 2, 3, 4]
    assert params.omit_rows([0, 1, 3, 4], 5) == [2, 3, 5, 6]


def test_an_omitted_row_cannot_be_explained():
    with pytest.raises(RequestError, match="left out"):
        get_cached_run(resolve_run_spec(LESSONS["local-explanations"], {"omitted_rows": [25], "row": 25}))


def find_row_numbers(frame):
    """The row numbers in the text of `frame`, and in each table's # column."""
    notes = " ".join(panel.note for panel in frame.panels.values())
    numbers = ROW_REFERENCE.findall(to_plain_text(f"{frame.sentence} {frame.formula} {notes}"))
    for panel in frame.panels.values():
        rows = [
            [to_plain_text(cell) for cell in re.findall(r"<t[dh]\b.*?</t[dh]>", mark)] for mark in panel.marks
        ]
        if rows and rows[0][:1] == ["#"]:
            numbers += [row[0] for row in rows[1:] if row and row[0].isdecimal()]
    return [int(number) for number in numbers]


def shift_row_numbers(spec):
    """`spec`, as if its file began with `OMITTED_COUNT` omitted rows."""
    changes = {"omitted_rows": list(range(1, OMITTED_COUNT + 1))}
    field = ROW_FIELDS.get(spec.lesson.slug)
    if field and spec.values[field]:
        changes[field] = np.add(spec.values[field], OMITTED_COUNT).tolist()
    return spec.with_changes(changes)


def render_sample_frames(renderer):
    """The frames of some steps and of three questions."""
    frames = [renderer.render_frame(index) for index in sample_step_indices(renderer.run.steps)[::2]]
    questions = quiz.render_questions(renderer, range(renderer.frame_count), 3)
    return frames + [question.frame for question in questions]


@pytest.mark.parametrize(("lesson", "preset"), ROW_PRESETS)
def test_a_lesson_shows_the_row_numbers_of_the_file(lesson, preset):
    spec = resolve_run_spec(lesson, {"preset": preset})
    original = RunRenderer(get_cached_run(spec), "en")
    shifted = RunRenderer(get_cached_run(shift_row_numbers(spec)), "en")
    assert shifted.frame_count == original.frame_count
    for before, after in zip(render_sample_frames(original), render_sample_frames(shifted), strict=True):
        expected = [number + OMITTED_COUNT for number in find_row_numbers(before)]
        assert find_row_numbers(after) == expected, to_plain_text(after.sentence)
