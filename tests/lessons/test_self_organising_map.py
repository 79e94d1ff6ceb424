import math

import numpy as np
import pytest

from passo.algorithms.arrays import compute_squared_distances
from passo.runs import quiz
from tests.helpers import get_result, record_lesson
from tests.quizzes import is_accepted_by_browser, read_numbers, render_quiz

SLUG = "self-organising-map"


def get_expected_answer(run, index):
    """From the course's formulas and the weights before the step."""
    step, previous, params = run.steps[index], run.steps[index - 1], run.params
    progress = (step.n - 1) / params.ordering
    if step.tag == "cooperate":
        initial_sigma = params.width or max(params.columns, params.rows) / 2
        sigma = initial_sigma * min(0.5 / initial_sigma, 1) ** progress
        distance = 1 if step.n % 2 else 2
        return [math.exp(-(distance**2) / (2 * sigma**2))]
    x = run.problem.sample.x[step.example]
    winner = min(previous.w, key=lambda weights: math.dist(weights, x))
    eta = params.rate * (0.05 / params.rate) ** progress
    return list(winner + eta * (x - winner))


def test_updates_match_a_scalar_implementation():
    run = record_lesson(SLUG, columns=3, rows=2, ordering=10, converging=5)
    w = run.steps[0].w.tolist()
    for step in (step for step in run.steps if step.tag == "adapt"):
        x, progress = run.problem.sample.x[step.example], min(step.n - 1, 10) / 10
        eta, sigma = 0.5 * 0.1**progress, 1.5 * (1 / 3) ** progress
        i = min(range(6), key=lambda j: math.dist(x, w[j]))
        for j in range(6):
            h = math.exp(-(math.dist(divmod(i, 3), divmod(j, 3)) ** 2) / (2 * sigma**2))
            w[j] = [old + eta * h * (new - old) for old, new in zip(w[j], x, strict=True)]
        assert step.w == pytest.approx(np.array(w))


def test_a_chain_on_a_line_ends_in_order():
    for seed in range(5):
        w = np.array(
            get_result(SLUG, points=[[x, 0] for x in range(50)], columns=8, rows=1, seed=seed)["weights"]
        )
        assert len(set(np.sign(np.diff(w[:, 0])))) == 1


def test_each_preset_shows_its_teaching_point():
    assert get_result(SLUG)["topographic_error"] < 0.05
    assert get_result(SLUG, preset="tangled")["topographic_error"] > 0.5
    assert np.ptp(get_result(SLUG, preset="chain")["weights"], axis=0).min() > 7
    clusters = record_lesson(SLUG, preset="clusters")
    assert (
        np.median(
            np.sqrt(compute_squared_distances(clusters.steps[-1].w, clusters.problem.sample.x).min(axis=1))
        )
        < 0.3
    )


def test_the_second_answer_is_accepted_and_explained_with_the_winners_weights():
    renderer, questions = render_quiz("self-organising-map")
    assert is_accepted_by_browser(quiz.serialize_question(renderer, questions[1]), [7.61, 6.30])
    assert read_numbers(renderer.render_frame(questions[1].answer_step_index).formula)[-2:] == [7.61, 6.3]


def test_a_neighbourhood_question_is_explained_at_the_distance_that_it_asks():
    renderer, questions = render_quiz("self-organising-map")
    for rendered in questions[::2]:
        explained = read_numbers(renderer.render_frame(rendered.answer_step_index).formula)[-1]
        assert explained == pytest.approx(rendered.question.numeric_answers[0].value, abs=1e-3)
