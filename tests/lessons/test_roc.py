import numpy as np
import pytest
from sklearn import metrics

from passo.algorithms.roc import Lowered, Started
from tests.helpers import TEXTBOOK, get_result, record_lesson, render_frames
from tests.quizzes import read_numbers


def get_expected_answer(run, index):
    y, scores = run.problem.y_true, run.problem.scores
    if isinstance(run.steps[index], Lowered):
        next_threshold = scores[scores < run.steps[index - 1].t].max()
        rates = metrics.confusion_matrix(y, scores >= next_threshold, normalize="true")
        return list(rates[:, 1])
    return [metrics.f1_score(y, scores >= run.problem.threshold)]


def test_the_confusion_matrix_matches_the_course_example():
    result, example = get_result("roc", preset="cats"), TEXTBOOK["confusion_matrix"]
    assert {name: result[name] for name in example["input"]} == example["input"]
    for name in ("accuracy", "precision", "recall", "f1"):
        assert result[name] == pytest.approx(example["expected"][name], abs=1e-6)


@pytest.mark.parametrize("shape", ["ten", "cats", "rare", "guessing", "hours"])
def test_the_curve_matches_scikit_learn(shape):
    run, result = record_lesson("roc", shape=shape), get_result("roc", shape=shape)
    y, scores = run.problem.y_true, run.problem.scores
    FPR, TPR, thresholds = metrics.roc_curve(y, scores, drop_intermediate=False)
    points = [
        (step.matrix.FPR, step.matrix.TPR, step.t)
        for step in run.steps
        if isinstance(step, Started | Lowered)
    ]
    assert np.array(points) == pytest.approx(np.column_stack([FPR, TPR, thresholds]))
    assert (result["auc"], result["youden"]) == pytest.approx(
        (metrics.roc_auc_score(y, scores), (TPR - FPR).max())
    )


def test_each_preset_shows_what_its_title_claims():
    ten, rare = get_result("roc"), get_result("roc", preset="rare")
    assert (ten["auc"], ten["eer"], ten["youden_threshold"]) == pytest.approx((0.78, 0.2, 0.55))
    assert rare["accuracy"] > 0.9 > 0.4 > rare["recall"]
    assert get_result("roc", preset="guessing")["auc"] == pytest.approx(0.5, abs=0.08)
    assert get_result("roc", preset="hours")["auc"] == pytest.approx(
        TEXTBOOK["hours_studied_logistic"]["expected"]["roc_auc"]
    )
    assert get_result("roc", swap=True)["auc"] == pytest.approx(0.22)


@pytest.mark.parametrize(
    "scores",
    [[0.9999, 0.9998, 0.9997, 0.9996], [0.99999, 0.99998, 0.99997, 0.01], [1e-9, 1.0001e-9, 1.0002e-9, 1]],
)
def test_close_thresholds_print_differently(scores):
    frames = render_frames("roc", points=[[score] for score in scores], labels=[1, 1, 0, 0])
    lowerings = [frame for frame in frames if frame.tag == "lower"]
    assert [read_numbers(frame.sentence)[0] for frame in lowerings] == sorted(scores, reverse=True)
    assert [read_numbers(frame.panels["main"].note)[0] for frame in lowerings] == sorted(scores, reverse=True)
