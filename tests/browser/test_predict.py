"""Quizzes (predict mode) in the browser."""

from fractions import Fraction

import pytest
from playwright.sync_api import expect

from scripts.harness import find_accessibility_violations, get_step_count, scrub_to, wait_for_step
from tests.browser.helpers import answer_question, expect_rerun, get_center, get_questions


# Together, these lessons use every question type. test_quiz.py covers the rest.
@pytest.mark.parametrize(
    "slug",
    ["search", "minimax", "value-iteration", "k-means", "perceptron", "backpropagation", "convolution"],
)
def test_a_completed_quiz_shows_its_score_and_offers_a_variant(page, open_player, slug):
    open_player(f"/lessons/{slug}?mode=predict&lang=pt-BR")
    questions = get_questions(page)
    for question_index, question in enumerate(questions):
        page.click("[data-onward]")
        expect(page.locator("[data-narration]")).to_contain_text("?")
        if question_index == 0:
            assert find_accessibility_violations(page) == []
        is_correct = question_index > 0
        answer_question(page, question, is_correct)
        expect(page.locator("[data-verdict]")).to_contain_text("Certo" if is_correct else "A resposta")
    if page.locator("[data-onward]").is_visible():
        page.click("[data-onward]")
    expect(page.locator("[data-verdict]")).to_contain_text(
        f"acertou {len(questions) - 1} de {len(questions)}"
    )
    page.evaluate("Math.random = () => 0.5")  # a random variant could repeat the exercise
    page.click("[data-another]")
    page.wait_for_url("**variant=*")
    wait_for_step(page, 0)
    assert get_questions(page) != questions


def test_playback_pauses_at_a_question_and_page_down_reveals_the_answer(page, open_player):
    open_player("/lessons/value-iteration")
    with expect_rerun(page):
        page.click("[data-predict]")
    assert "mode=predict" in page.url
    first_question, second_question = get_questions(page)[:2]
    page.keyboard.press("PageDown")
    expect(page.locator("[data-question]")).to_be_visible()
    page.keyboard.press("PageDown")
    wait_for_step(page, first_question["step"])
    page.select_option("[data-speed]", "600")
    page.keyboard.press("Space")
    page.fill("[data-question] input", "lots")
    page.keyboard.press("Enter")
    expect(page.locator("[data-verdict]")).to_contain_text("Type a number")
    page.fill("[data-question] input", "0.96")
    page.keyboard.press("Enter")
    wait_for_step(page, second_question["step"])
    expect(page.locator("[data-verdict]")).to_contain_text("0.75. That would hold if moves never slipped")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3/5", [0.6]),
        (" − 1 / 4 ", [-0.25]),
        ("0,25", [0.25]),
        ("½", [0.5]),
        ("60 %", [0.6]),
        ("1,5×10⁻³", [0.0015]),
        ("2 x 10^-3", [0.002]),
        ("1e3", [1000]),
        ("12 500,5", [12500.5]),
        ("1,250", [1.25, 1250]),
        ("1.250,5", [1250.5]),
        ("1/0", []),
        ("1 2", []),
        ("", []),
    ],
)
def test_the_answer_parser_accepts_common_number_formats(page, site_url, text, expected):
    page.goto(f"{site_url}/healthz")
    parse_script = (
        "async (text) => (await import('/static/latest/js/predict/answer-parser.js')).parseAnswer(text)"
    )
    assert page.evaluate(parse_script, text) == pytest.approx(expected)


def test_a_fraction_is_accepted_and_a_wrong_sign_is_not(page, open_player):
    open_player("/lessons/naive-bayes?mode=predict")
    for question, sign, verdict in zip(
        get_questions(page)[:2], ("", "-"), ("Right.", "Not quite."), strict=True
    ):
        page.click("[data-onward]")
        fraction = Fraction(question["blanks"][0]["value"]).limit_denominator(20)
        page.fill("[data-question] input", f"{sign}{fraction}")
        page.keyboard.press("Enter")
        expect(page.locator("[data-verdict]")).to_contain_text(verdict)


def test_a_percentage_answer_may_include_the_percent_sign(page, open_player):
    open_player("/lessons/feature-effects?mode=predict")
    page.click("[data-onward]")
    page.fill("[data-question] input", f"{get_questions(page)[0]['blanks'][0]['value']:.2f} %")
    page.keyboard.press("Enter")
    expect(page.locator("[data-verdict]")).to_contain_text("Right.")


def test_the_first_question_is_offered_from_the_last_step(page, open_player):
    open_player("/lessons/search?mode=predict")
    scrub_to(page, get_step_count(page) - 1)
    page.click("[data-onward]")
    expect(page.locator("[data-verdict]")).to_contain_text("Question 1 of")


def test_an_exported_quiz_accepts_a_click_on_the_diagram(page, site_url, tmp_path):
    (tmp_path / "quiz.html").write_bytes(
        page.request.get(f"{site_url}/export/search.html?mode=predict&from=8").body()
    )
    page.goto((tmp_path / "quiz.html").as_uri())
    page.click("[data-onward]")
    page.mouse.click(*get_center(page.locator('[data-key="place Fagaras"]')))
    expect(page.locator("[data-verdict]")).to_contain_text(
        "Fagaras has the lowest h, but A* picks the lowest g + h"
    )


@pytest.mark.parametrize("context_options", [{"viewport": {"width": 390, "height": 844}}])
def test_three_lines_of_given_values_fit_on_a_phone(page, open_player):
    open_player("/lessons/perceptron?mode=predict&lang=pt-BR")
    page.click("[data-onward]")
    given_values = page.locator("[data-formula]")
    expect(given_values).to_contain_text("sgn(0)")
    assert given_values.evaluate("box => box.scrollHeight <= box.clientHeight + 1")
