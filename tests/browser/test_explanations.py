"""A question's custom explanation is displayed after it is answered."""

from playwright.sync_api import expect

from tests.browser.helpers import answer_question, get_questions


def test_an_answer_shows_the_explanation_of_its_question(page, open_player):
    open_player("/lessons/backpropagation?preset=rings&mode=predict")
    page.click("[data-onward]")
    answer_question(page, get_questions(page)[0])
    expect(page.locator("[data-narration]")).to_contain_text("Each unit has a weight for each of its inputs")
    page.click("[data-onward]")
    expect(page.locator("[data-narration]")).to_contain_text("What is the weighted sum")
