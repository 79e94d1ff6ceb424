"""Every question of every lesson states its precision, is marked by one rule, and varies between variants."""

import re

import pytest

from passo.assessment.marking import create_marking
from passo.assessment.variants import MAX_VARIANTS
from passo.i18n import get_localizer
from passo.runs import quiz
from passo.runs.spec import resolve_run_spec
from passo.sdk import NumericAnswer
from passo.web.worksheet import QUESTIONS_PER_SHEET
from tests.cases import every_lesson, every_preset
from tests.edge_case_inputs import list_edge_cases
from tests.helpers import get_cached_run, to_plain_text
from tests.printed_arithmetic import NUMBER, parse_number
from tests.quizzes import is_accepted_by_browser, render_quiz, render_run_quiz

pytestmark = pytest.mark.slow

VARIANT_COUNT = 20  # of a lesson's default
MIN_DISTINCT_KEYS = 18
# Three of these variants draw the same held-out rows or first means as an earlier one, from another seed.
MIN_DISTINCT_KEYS_BY_LESSON = {"decision-tree": 17, "gaussian-mixture": 17}
PRESET_VARIANT_COUNT = 4  # of every other preset
# A step answers one question, and these runs have too few steps for a full worksheet.
SHORT_QUIZ_LENGTHS = {
    ("cross-validation", "hold-out"): 2,
    ("knn", "one"): 2,
    ("naive-bayes", "test"): 3,
    ("boosting", "strong"): 2,
}
# The first tree makes no mistake, or XOR's symmetry gives the same gains whichever row is held out.
CONSTANT_KEY_PRESETS = {("boosting", "strong"), ("decision-tree", "xor"), ("decision-tree", "stopped-early")}


def check_marking(renderer, rendered):
    """The answer is accepted. Its negation, the previous value and every common mistake are rejected."""
    question, serialized = rendered.question, quiz.serialize_question(renderer, rendered)
    message = f"step {rendered.answer_step_index}: {to_plain_text(question.prompt)} {serialized['answer']}"
    if not question.numeric_answers:
        assert {bool(option.is_correct) for option in question.options} == {True, False}, message
        assert len({option.label for option in question.options}) == len(question.options), message
        return
    values = [answer.value for answer in question.numeric_answers]
    noise_floor = renderer.localizer.data_scale.noise_floor
    assert is_accepted_by_browser(serialized, values), message
    for index, value in enumerate(values):
        if abs(value) > noise_floor:
            assert not is_accepted_by_browser(serialized, [*values[:index], -value, *values[index + 1 :]]), (
                message
            )
    previous_values = [
        answer.value if answer.previous is None else answer.previous for answer in question.numeric_answers
    ]
    if previous_values != pytest.approx(values, rel=1e-13, abs=noise_floor):
        assert not is_accepted_by_browser(serialized, previous_values), message
    assert not any(
        is_accepted_by_browser(serialized, mistake.values) for mistake in question.common_mistakes
    ), message


def get_frame_text(frame):
    marks = [mark for panel in frame.panels.values() for mark in panel.marks]
    return to_plain_text(" ".join([frame.sentence, frame.formula, *marks]))


def is_answer_visible(renderer, rendered):
    """Whether a visible decimal of three or more digits equals an answer, to its printed precision."""
    frames = (rendered.frame, renderer.render_frame(rendered.visible_step_index))
    text = " ".join(map(get_frame_text, frames))
    numbers = [parse_number(*match) for match in re.findall(NUMBER, text)]
    return any(
        abs(float(number) - abs(answer.value)) <= 0.5 * 10.0 ** number.as_tuple().exponent
        for answer in rendered.question.numeric_answers
        if answer.previous is None or answer.previous != pytest.approx(answer.value, rel=0.02)
        for number in numbers
        if len(number.as_tuple().digits) >= 3 and number.as_tuple().exponent < 0
    )


def check_worksheets(spec, variant_count, min_distinct_keys):
    """Each variant fills a worksheet and passes `check_marking`, and enough answer keys are distinct."""
    min_question_count = SHORT_QUIZ_LENGTHS.get((spec.lesson.slug, spec.preset.name), QUESTIONS_PER_SHEET)
    answer_keys = []
    for number in range(1, variant_count + 1):
        run = get_cached_run(spec.create_variant(number))
        renderer, worksheet_questions = render_run_quiz(run, QUESTIONS_PER_SHEET)
        _renderer, quiz_questions = render_run_quiz(run)
        assert len(worksheet_questions) >= min_question_count, f"variant {number}"
        answer_keys.append(tuple(quiz.format_answer(renderer, rendered) for rendered in worksheet_questions))
        for rendered in worksheet_questions + quiz_questions:
            check_marking(renderer, rendered)
    assert len(set(answer_keys)) >= min_distinct_keys, answer_keys


@every_preset
def test_marking_accepts_only_correct_answers_in_a_preset(lesson, preset):
    renderer, questions = render_quiz(lesson.slug, preset=preset)
    assert questions
    for rendered in questions:
        check_marking(renderer, rendered)
    # One or two matches are a coincidence, as in an update from 0 with the learning rate 1.
    assert sum(is_answer_visible(renderer, rendered) for rendered in questions) <= 2


@pytest.mark.parametrize(("slug", "params"), list_edge_cases())
def test_marking_accepts_only_correct_answers_on_edge_case_data(slug, params):
    renderer, questions = render_quiz(slug, **params)
    for rendered in questions:
        check_marking(renderer, rendered)


@every_lesson
def test_variants_have_full_worksheets_and_different_keys(lesson):
    min_distinct_keys = MIN_DISTINCT_KEYS_BY_LESSON.get(lesson.slug, MIN_DISTINCT_KEYS)
    check_worksheets(resolve_run_spec(lesson, {"mode": "predict"}), VARIANT_COUNT, min_distinct_keys)


@every_preset
def test_variants_of_a_preset_have_full_worksheets_and_different_keys(lesson, preset):
    spec = resolve_run_spec(lesson, {"preset": preset, "mode": "predict"})
    min_distinct_keys = 1 if (lesson.slug, preset) in CONSTANT_KEY_PRESETS else PRESET_VARIANT_COUNT - 1
    check_worksheets(spec, PRESET_VARIANT_COUNT, min_distinct_keys)


@every_lesson
def test_the_variants_of_a_worksheet_have_different_parameters(lesson):
    spec = resolve_run_spec(lesson, {})
    keys = [spec.create_variant(number).key for number in range(1, MAX_VARIANTS + 1)]
    assert len(set(keys)) == MAX_VARIANTS
    assert keys[-1] == resolve_run_spec(lesson, {"variant": str(MAX_VARIANTS)}).key


def test_a_count_is_marked_exactly_and_an_off_by_one_mistake_is_distinct():
    marking = create_marking([NumericAnswer("n", 3)], get_localizer("en"))
    assert marking.tolerances == [0]
    assert marking.is_near_answer([3])
    assert not marking.is_near_answer([2])
