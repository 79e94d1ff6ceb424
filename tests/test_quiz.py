"""Each question's answer matches an independent oracle, and is hidden while the question is asked."""

import re
from importlib import import_module

import numpy as np
import pytest

from passo.i18n import LANGUAGES
from passo.runs import quiz
from passo.runs.spec import resolve_run_spec
from tests.cases import every_lesson, every_preset
from tests.helpers import get_cached_run, get_panel_text, to_plain_text
from tests.quizzes import render_quiz, render_run_quiz

pytestmark = pytest.mark.slow


def import_oracle(slug):
    """The `get_expected_answer(run, index)` of a lesson's tests.

    For the question that step `index` answers, it returns a correct option's label or the numeric answers.
    """
    return import_module(f"tests.lessons.test_{slug.replace('-', '_')}").get_expected_answer


def list_spec_questions(spec, language):
    _renderer, questions = render_run_quiz(get_cached_run(spec), language=language)
    return questions


def get_visible_texts(slug, question_index, slot):
    """The text of panel `slot` at the step before a question, and while the question is asked."""
    renderer, questions = render_quiz(slug, mode="predict")
    rendered = questions[question_index]
    return [
        get_panel_text(frame, slot)
        for frame in (renderer.render_frame(rendered.visible_step_index), rendered.frame)
    ]


@every_preset
def test_answers_match_the_oracle(lesson, preset):
    get_expected_answer = import_oracle(lesson.slug)
    renderer, questions = render_quiz(lesson.slug, preset=preset, mode="predict")
    assert 1 <= len(questions) <= 10
    step_indices = [rendered.answer_step_index for rendered in questions]
    assert step_indices == sorted(set(step_indices))
    for rendered in questions:
        expected, question = get_expected_answer(renderer.run, rendered.answer_step_index), rendered.question
        assert rendered.visible_step_index < rendered.answer_step_index
        if question.numeric_answers:
            assert [answer.value for answer in question.numeric_answers] == pytest.approx(expected)
        else:
            assert expected in [option.label for option in question.options if option.is_correct]
            assert all(option.feedback for option in question.options)


@every_lesson
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_lesson_has_questions_and_variants(lesson, language):
    spec = resolve_run_spec(lesson, {"mode": "predict"})
    assert len(list_spec_questions(spec, language)) >= 3
    variants = [spec.create_variant(number) for number in range(1, 7)]
    assert len({variant.key for variant in variants}) >= 4
    assert variants[0].key == resolve_run_spec(lesson, {"variant": "1"}).key
    for variant in variants:
        questions = list_spec_questions(variant, language)
        assert questions
        for rendered in questions:
            feedback = "".join(option.feedback for option in rendered.question.options)
            text = to_plain_text(rendered.frame.sentence + rendered.frame.formula + feedback)
            assert not re.search(r"[{}]|\bnan\b", text), text
            if language == "pt-BR":
                assert not re.search(r"\d\.\d", text), text


def test_a_common_mistake_has_specific_feedback():
    _renderer, questions = render_quiz("search", mode="predict")
    feedback = {option.label: to_plain_text(option.feedback) for option in questions[1].question.options}
    assert feedback["Fagaras"] == "Fagaras has the lowest h, but A* picks the lowest g + h."


def test_every_tied_option_is_correct():
    edges = [["S", "A", 1], ["S", "B", 1], ["S", "G", 5]]
    _renderer, questions = render_quiz("search", edges=edges, mode="predict")
    options = next(rendered.question.options for rendered in questions if rendered.question.options)
    assert [option.is_correct for option in options] == [True, True, False]


def test_panels_do_not_reveal_the_answer():
    assert all(
        text.index("Fagaras") < text.index("Rimnicu") for text in get_visible_texts("search", 1, "side")
    )
    assert all("≥ β" not in text for text in get_visible_texts("minimax", 2, "main"))
    for slot in ("main", "beside"):
        assert all("0.752" not in text for text in get_visible_texts("value-iteration", 1, slot))
    assert all("0.247" not in text for text in get_visible_texts("decision-tree", 0, "side"))


def test_a_quiz_hides_the_later_steps_of_curves(client):
    assert 'opacity="0.2"' in client.get("/lessons/gradient-descent").text
    quiz_page = client.get("/lessons/gradient-descent?mode=predict").text
    assert not re.search(r'opacity"?[=:]"?0.2\b', quiz_page.split("</style>")[1])


def test_sampled_indices_increase_from_the_first_to_the_last():
    indices = quiz.sample_indices(500, 10)
    assert (indices[0], indices[-1]) == (0, 499)
    assert np.diff(indices).min() > 0
