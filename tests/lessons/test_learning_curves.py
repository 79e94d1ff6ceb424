import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import learning_curve

from passo.runs.renderer import RunRenderer
from tests.helpers import get_result, record_lesson


def get_expected_answer(run, index):
    """From numpy's polynomial fit to the examples in use."""
    step, problem = run.steps[index], run.problem
    training = problem.sample.x[problem.training_rows[: step.m]]
    validation = problem.sample.x[problem.validation_rows]
    h = np.polynomial.Polynomial.fit(*training.T, run.params.degree)
    training_error, validation_error = (np.mean((h(x) - y) ** 2) for x, y in (training.T, validation.T))
    if step.tag != "diagnose":
        return [training_error if step.tag == "fit" else validation_error]
    if training_error > 1.8 * 0.35**2:  # the variance that the noise was drawn with
        return "High bias"
    return "High variance" if validation_error > 1.8 * training_error else "A good fit"


def test_curves_match_scikit_learn():
    problem, actual = (
        record_lesson("learning-curves", degree=3).problem,
        get_result("learning-curves", degree=3),
    )
    x, y = problem.sample.x.T
    split = [(problem.training_rows, np.arange(1, len(x), 2))]
    _, training, validation = learning_curve(
        LinearRegression(),
        x[:, None] ** [1, 2, 3],
        y,
        train_sizes=actual["sizes"][3:],
        cv=split,
        scoring="neg_mean_squared_error",
    )
    assert actual["training_errors"][3:] == pytest.approx(-training.ravel())
    assert actual["validation_errors"][3:] == pytest.approx(-validation.ravel())


def test_the_noise_is_estimated():
    assert np.mean(
        [get_result("learning-curves", seed=seed)["noise"] for seed in range(10)]
    ) == pytest.approx(0.35**2, rel=0.1)


@pytest.mark.parametrize(
    ("preset", "diagnosis"), [("bias", "bias"), ("variance", "variance"), ("cured", "good"), ("good", "good")]
)
def test_each_preset_shows_its_teaching_point(preset, diagnosis):
    assert get_result("learning-curves", preset=preset)["diagnosis"] == diagnosis


def test_a_quiz_draws_only_the_measured_part_of_the_curves():
    renderer = RunRenderer(record_lesson("learning-curves"), "en", "quiz")
    index = [index for index, step in enumerate(renderer.run.steps) if step.tag == "fit"][3]
    marks = renderer.render_scene(index).panel_states["beside"].marks
    curves = [mark for mark in marks if mark.key.startswith("curve")]
    assert not renderer.panels["beside"].history_marks
    assert [[m for m, _error in curve.points] for curve in curves] == [[2, 3, 4]] * 2
