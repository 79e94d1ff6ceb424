import numpy as np
import pytest

from passo.lessons.bias_variance.problem import GRID
from tests.helpers import get_result, record_lesson


def get_expected_answer(run, index):
    """From numpy's polynomial fits to the drawn samples."""
    step, params = run.steps[index], run.params
    x = np.linspace(-1, 1, params.size)
    polynomials = [np.polyfit(x, drawn.y, step.degree) for drawn in run.steps if drawn.tag == "draw"]
    predictions = np.array([np.polyval(polynomial, params.probe) for polynomial in polynomials])
    if step.tag == "mean":
        return [sum(predictions) / len(predictions)]
    if step.tag == "bias":
        return [(predictions.mean() - np.sin(np.pi * params.probe)) ** 2]
    if step.tag == "variance":
        return [np.mean(predictions**2) - predictions.mean() ** 2]
    errors = [np.polyval(polynomial, GRID) - np.sin(np.pi * GRID) for polynomial in polynomials]
    return [np.mean(np.square(errors)) + params.noise**2]


@pytest.mark.parametrize("degree", [0, 3, 9])
def test_fits_match_numpy(degree):
    run = record_lesson("bias-variance", degree=degree)
    for step in (step for step in run.steps if step.tag == "fit"):
        assert step.fits[-1] == pytest.approx(
            np.polyval(np.polyfit(run.problem.x, step.y, degree), GRID), abs=1e-8
        )


def test_many_samples_approach_the_exact_bias_and_variance():
    x = np.linspace(-1, 1, 10)
    smoother = np.vander(GRID, 3) @ np.linalg.pinv(np.vander(x, 3))
    actual = get_result("bias-variance", degree=2, samples=200)
    assert actual["variance"] == pytest.approx(0.09 * (smoother**2).sum(axis=1).mean(), rel=0.12)
    assert actual["bias2"] == pytest.approx(
        np.mean((smoother @ np.sin(np.pi * x) - np.sin(np.pi * GRID)) ** 2), rel=0.03
    )


def test_each_preset_shows_its_teaching_point():
    underfit, balanced, overfit, more_data = (
        get_result("bias-variance", preset=name) for name in ("underfit", "balanced", "overfit", "more-data")
    )
    assert underfit["bias2"] > 5 * underfit["variance"]
    assert overfit["variance"] > 5 * overfit["bias2"]
    assert balanced["best_degree"] == 3
    assert more_data["variance"] < overfit["variance"] / 10
