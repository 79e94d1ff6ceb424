from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.linear_model import SGDClassifier

from passo.runs.renderer import RunRenderer
from tests.helpers import (
    TEXTBOOK,
    apply_edit,
    get_panel_text,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
    render_frames,
    to_plain_text,
)
from tests.quizzes import read_numbers

SLUG = "perceptron"


def get_expected_answer(run, index):
    """Applies the perceptron rule to the preceding step's weights, in exact fractions."""
    step = run.steps[index]
    w = np.array([Fraction(str(weight)) for weight in run.steps[index - 1].w])
    x = np.array([Fraction(str(value)) for value in (*run.problem.points[step.i], 1)])
    v = w @ x
    error = run.problem.labels[step.i] - (1 if v >= 0 else -1)
    if step.tag == "update":
        return (w + Fraction(str(run.params.rate)) * error * x).astype(float).tolist()
    if step.i % 3:
        return [float(v)]
    return "They change" if error else "They stay"


def test_one_update_matches_the_textbook():
    inputs, expected = (TEXTBOOK["perceptron_step"][part] for part in ("input", "expected"))
    actual = get_result(
        SLUG,
        points=[inputs["x"]],
        labels=[inputs["d"]],
        weights=inputs["w"],
        bias=inputs["b"],
        rate=inputs["eta"],
    )
    assert [*actual["weights"], actual["bias"], actual["updates"]] == pytest.approx(
        [*expected["w"], expected["b"], 1]
    )
    frames = render_frames(SLUG, preset="worked-step")
    assert to_plain_text(frames[1].formula) == "v = 0.1·2 + (−0.2)·3 + 0.3 = −0.1 e = d − y = 1 − (−1) = 2"
    assert "v = 13.9" in get_panel_text(frames[2], "beside")


@given(st.integers(0, 10_000))
def test_weights_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    x, d, w = rng.normal(size=(12, 2)), np.resize([1, -1], 12), rng.normal(size=3)
    actual = get_result(
        SLUG, points=x.tolist(), labels=d.tolist(), weights=w[:2].tolist(), bias=w[2], rate=0.2, epochs=5
    )
    oracle = SGDClassifier(
        "perceptron", penalty=None, learning_rate="constant", eta0=0.4, shuffle=False, max_iter=5, tol=None
    )
    oracle.fit(x, d, coef_init=w[None, :2].copy(), intercept_init=w[2:].copy())
    assert [*actual["weights"], actual["bias"]] == pytest.approx([*oracle.coef_[0], *oracle.intercept_])


@given(
    st.lists(
        st.tuples(st.integers(-2, 2), st.integers(-2, 2), st.sampled_from([-1, 1])), min_size=1, max_size=6
    )
)
def test_converges_if_linearly_separable_and_otherwise_cycles(rows):
    is_separable = linprog(
        [0] * 3, [[-d * x1, -d * x2, -d] for x1, x2, d in rows], [-1] * len(rows), bounds=(None, None)
    ).success
    actual = get_result(
        SLUG, points=[row[:2] for row in rows], labels=[row[2] for row in rows], rate=0.1, epochs=1000
    )
    assert (actual["converged"], actual["cycle"]) == (is_separable, not is_separable)


def test_zero_weights_draw_no_boundary():
    first_frame, second_frame = render_frames(SLUG)[:2]
    assert 'data-key="boundary"' not in "".join(first_frame.panels["main"].marks)
    assert "sgn(0) counts as +1" in to_plain_text(first_frame.sentence)
    assert "exactly 0" in second_frame.sentence


def test_a_zero_second_weight_draws_a_vertical_boundary():
    marks = render_frames(SLUG, weights=[1, 0])[0].panels["main"].marks
    boundary = next(mark for mark in marks if '"boundary"' in mark)
    start, end = boundary.split(' d="M')[1].split("L")
    assert start.split()[0] == end.split()[0]


def test_presets_terminate_as_their_titles_claim():
    assert all(
        get_result(SLUG, preset=name)["converged"]
        for name in ("six-points", "worked-step", "and", "or", "apart")
    )
    assert "No line separates" in get_sentences(SLUG, preset="xor")[-1]
    assert record_lesson(SLUG, preset="mixed").steps[-1].tag == "limit"
    assert get_result(SLUG, rate=0.1)["updates"] == get_result(SLUG)["updates"]


def test_invalid_labels_are_rejected():
    assert "not 0" in get_validation_errors(SLUG, points=[[0, 0]], labels=[0])["labels"]
    assert "2 classes for 1 points" in get_validation_errors(SLUG, points=[[0, 0]], labels=[1, 1])["labels"]


def test_the_legend_pairs_each_label_with_its_class_name():
    view = RunRenderer(record_lesson(SLUG, classes=["no", "yes"]), "en").view
    legend = view.create_layout().main.panel.legend
    assert [entry.label for entry in legend] == ["+1 yes", "−1 no", "wrong side"]


def test_tools_switch_a_label_and_set_the_bias():
    assert apply_edit(SLUG, "flip", targets=[0])["labels"][0] == 1
    assert apply_edit(SLUG, "weights", targets=[2], text="−1,5") == {"bias": -1.5}


@pytest.mark.parametrize(("scale", "offset"), [(3e5, 2e6), (1e-7, 4e-7)])
def test_the_printed_boundary_classifies_as_the_model_does(scale, offset):
    points = np.random.default_rng(2).normal(size=(8, 2)) * scale + offset
    params = {
        "points": points.tolist(),
        "labels": [1, -1] * 4,
        "epochs": 3,
        "weights": [0.37, -0.41],
        "rate": 0.013,
    }
    model = get_result(SLUG, **params)
    w1, w2, bias, _zero = read_numbers(render_frames(SLUG, **params)[-1].formula)[-4:]
    assert list(points @ (w1, w2) + bias >= 0) == list(points @ model["weights"] + model["bias"] >= 0)


def test_removing_a_point_preserves_the_other_row_numbers():
    assert apply_edit(SLUG, "remove-point", targets=[1])["omitted_rows"] == [2]
