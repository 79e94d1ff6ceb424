"""Questions are unambiguous on paper, agree with their pictures and explanations, and cannot be guessed."""

import pytest

from passo.lessons.semi_supervised.questions import select_candidate
from passo.runs import quiz
from passo.web.worksheet import QUESTIONS_PER_SHEET
from tests.helpers import get_panel_text, get_result, record_lesson, to_plain_text
from tests.quizzes import render_quiz


def create_worksheet(slug, **params):
    """Returns the renderer and the questions."""
    return render_quiz(slug, QUESTIONS_PER_SHEET, **params, mode="predict")


def list_answers(slug, **params):
    return [rendered.question.numeric_answers[0].value for rendered in create_worksheet(slug, **params)[1]]


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("neuron?variant=9", "o (1 if Σ ≥ T, else 0)"),
        ("neuron?preset=memory", "o (1 if Σ ≥ T, else 0)"),
        ("local-explanations?preset=shapley&variant=5", "unweighted contributions"),
        ("boosting?variant=9", "α = ½ ln((1 − ε) / ε)"),
    ],
)
def test_worksheet_states_the_convention(client, link, expected):
    assert expected in to_plain_text(client.get(f"/worksheet/{link}").text)


def test_f1_question_shows_its_threshold_but_not_the_metrics():
    frame = create_worksheet("roc", variant="9")[1][-1].frame
    assert to_plain_text(frame.sentence).startswith("At t = 0.5,")
    assert to_plain_text(frame.panels["main"].note) == "t = 0.5"
    assert "TN" in get_panel_text(frame, "side")
    assert "F1" not in get_panel_text(frame, "side")


def test_expected_error_question_shows_its_degree():
    frame = create_worksheet("bias-variance", variant="9")[1][-1].frame
    assert to_plain_text(frame.sentence).startswith("With degree 3,")
    assert to_plain_text(frame.panels["main"].note) == "degree 3"


def test_puzzle_settings_show_the_shuffled_board(client):
    board = get_result("eight-puzzle", variant="9")["path"][0]
    expected = f"{board[:3]} {board[3:6]} {board[6:]}"
    assert f"First board: {expected}" in client.get("/worksheet/eight-puzzle?variant=9").text
    assert f'value="{expected}"' in client.get("/lessons/eight-puzzle?variant=9").text


@pytest.mark.parametrize("preset", ["rings", "three", "squares"])
def test_backpropagation_explains_each_answer_without_a_worked_update(preset):
    renderer, questions = create_worksheet("backpropagation", preset=preset)
    assert len(questions) == QUESTIONS_PER_SHEET
    for rendered in questions:
        (answer,) = rendered.question.numeric_answers
        formula = to_plain_text(quiz.serialize_question(renderer, rendered)["explanation"]["formula"])
        assert formula.startswith((answer.label, "e "))
        assert f"{abs(answer.value):.3f}".rstrip("0").rstrip(".")[:3] in formula


def test_answer_key_prints_the_explanation(client):
    answer_key = to_plain_text(client.get("/worksheet/backpropagation?preset=rings&key=1").text)
    assert "n = (2 + 1)·3 + (3 + 1)·1 = 13" in answer_key
    assert "Epoch" not in answer_key


def test_self_training_answers_differ():
    answers = list_answers("semi-supervised", preset="self", variant="5")
    assert len({round(answer, 2) for answer in answers}) == QUESTIONS_PER_SHEET
    assert max(answers) - min(answers) > 0.1


def test_first_preprocessing_answer_depends_on_the_variant():
    assert len({list_answers("preprocessing", variant=variant)[0] for variant in "349"}) == 3


@pytest.mark.parametrize("variant", range(1, 11))
def test_memory_variants_have_distinct_given_values_and_both_outputs(variant):
    questions = create_worksheet("neuron", preset="memory", variant=variant)[1]
    assert len({rendered.question.given_values for rendered in questions}) == QUESTIONS_PER_SHEET
    assert {rendered.question.numeric_answers[1].value for rendered in questions} == {0, 1}


@pytest.mark.parametrize("variant", range(1, 7))
def test_descent_variants_diverge_only_if_their_preset_does(variant):
    assert get_result("gradient-descent", preset="lasso", variant=variant)["coefficients"][1] == 0
    assert (
        record_lesson("gradient-descent", preset="zigzag", variant=variant).result.termination_reason
        != "diverged"
    )
    assert (
        record_lesson("gradient-descent", preset="too-large", variant=variant).result.termination_reason
        == "diverged"
    )


@pytest.mark.parametrize(("slug", "preset"), [("boosting", "residuals"), ("regularisation", "shrink")])
def test_given_values_do_not_repeat_an_earlier_answer(slug, preset):
    answers = [
        rendered.question.numeric_answers[0]
        for rendered in create_worksheet(slug, preset=preset, variant="5")[1]
    ]
    for index, answer in enumerate(answers):
        assert round(answer.previous, 2) not in [round(earlier.value, 2) for earlier in answers[:index]]


def test_self_training_question_highlights_the_point_that_it_names():
    renderer, questions = create_worksheet("semi-supervised", preset="self", variant="5")
    for rendered in questions:
        row = select_candidate(renderer.run.steps[rendered.answer_step_index])
        expected = renderer.view.create_highlight_rings("worked", [row], extra_size=14)
        assert repr(expected) in map(repr, rendered.question.panel_states["main"].marks)
