import numpy as np
import pytest
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import zero_one_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from passo.algorithms import feature_effects
from passo.lessons.feature_effects.importance.components import compute_rise_range
from passo.runs.comparison import Comparison
from passo.sdk import find_steps
from tests.helpers import (
    get_panel_text,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
    render_frames,
)
from tests.lessons.iris import create_iris_table


def get_expected_answer(run, index):
    """Queries the black box again, with the run's random permutations."""
    problem, step = run.problem, run.steps[index]
    x, y = problem.x[problem.test_indices], problem.y[problem.test_indices]

    def replace_column(j, values):
        rows = x.copy()
        rows[:, j] = values
        return rows

    def compute_percent_error(rows):
        return 100 * zero_one_loss(y, problem.predict_classes(rows))

    if isinstance(step, feature_effects.Averaged):
        rows = replace_column(run.params.attribute - 1, run.steps[0].values[step.k])
        return [problem.predict_probability(rows).mean()]
    errors = [
        compute_percent_error(replace_column(step.j, x[shuffle.order, step.j]))
        for shuffle in find_steps(run.steps[: index + 1], feature_effects.Shuffled)
        if shuffle.j == step.j
    ]
    if isinstance(step, feature_effects.Shuffled):
        return [errors[-1]]
    return [np.mean(errors) - compute_percent_error(x)]


def fit_reference_model(problem):
    """scikit-learn's logistic regression on the training rows, with the test rows and their classes."""
    x, y, training, test = problem.x, problem.y, problem.training_indices, problem.test_indices
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(x[training], y[training])
    return model, x[test], y[test]


def test_batched_queries_give_the_curves_of_separate_queries():
    x = np.random.default_rng(0).normal(size=(8, 3))
    arguments = (lambda rows: rows.prod(axis=1), x, 1, x[:, 1], False)
    *_, expected = feature_effects.partial_dependence(*arguments)
    steps = list(feature_effects.record_partial_dependence(*arguments))
    assert steps[-1].ice.tolist() == expected.ice.tolist()
    assert [step.i for step in find_steps(steps, feature_effects.CurveJoined)] == [0, 1, 2, 3, 4, 7]


def test_dependence_matches_scikit_learn():
    run = record_lesson("feature-effects", method="dependence", model="logistic", attribute=2)
    model, x, _y = fit_reference_model(run.problem)
    expected = partial_dependence(model, x, [1], custom_values={1: run.result.values["values"]}, kind="both")
    assert run.result.values["ice"] == pytest.approx(expected["individual"][0], abs=1e-3)
    assert run.result.values["dependence"] == pytest.approx(expected["average"][0], abs=1e-3)


def test_importance_matches_scikit_learn_within_sampling_error():
    run = record_lesson("feature-effects", model="logistic", repeats=20)
    expected = permutation_importance(*fit_reference_model(run.problem), n_repeats=60, random_state=0)
    assert run.result.values["importances"] == pytest.approx(expected.importances_mean, abs=0.03)


@pytest.mark.parametrize("model", ["tree", "forest", "logistic", "knn", "network"])
def test_every_model_handles_numeric_and_categorical_attributes(model):
    rows = [[n % 7, "abc"[n % 3], "NY"[n % 3 == 1]] for n in range(90)]
    result = get_result("feature-effects", model=model, table={"columns": ["n", "c", "y"], "rows": rows})
    assert result["error"] < 0.15
    assert result["importances"][0] < 0.15 < result["importances"][1]


def test_presets_show_what_their_titles_claim():
    income, debt, age = get_result("feature-effects")["importances"]
    assert income > debt > 0.1 > abs(age)
    assert sorted(get_result("feature-effects", preset="twins")["importances"][:2]) == pytest.approx(
        [0, income], abs=0.05
    )
    assert np.ptp(get_result("feature-effects", preset="dependence")["dependence"]) > 0.6
    assert len(set(get_result("feature-effects", preset="steps")["dependence"])) == 2
    assert "Opposite effects cancel" in get_sentences("feature-effects", preset="hidden")[-1]


def test_column_with_too_many_categories_is_rejected():
    rows = [[f"name {n}", n % 2] for n in range(40)]
    assert (
        "more than 30 categories"
        in get_validation_errors("feature-effects", table={"columns": ["who", "y"], "rows": rows})["table"]
    )


def test_compared_importances_share_a_scale():
    runs = [record_lesson("feature-effects", dataset="twins", model=model) for model in ("tree", "logistic")]
    first, second = (
        renderer.view.create_layout().beside for renderer in Comparison("", runs, "en").renderers
    )
    assert compute_rise_range(first.steps) != compute_rise_range(second.steps)
    assert first.chart == second.chart


def test_importance_counts_the_errors_of_every_class():
    # Only `first` separates a from b, and only `second` separates c from both.
    rows = [[n % 3 == 0, n % 3 == 2, "abc"[n % 3]] for n in range(90)]
    table = {"columns": ["first", "second", "y"], "rows": [[int(a), int(b), y] for a, b, y in rows]}
    result = get_result("feature-effects", table=table, repeats=10)
    assert result["error"] == 0
    assert min(result["importances"]) > 0.15


def test_the_table_shows_the_predicted_class():
    baseline = get_panel_text(render_frames("feature-effects", table=create_iris_table())[1])
    assert "predicted" in baseline
    assert "setosa setosa" in baseline


def test_dependence_follows_the_chosen_class():
    params = {"table": create_iris_table(), "method": "dependence", "model": "logistic", "attribute": 3}
    setosa = get_result("feature-effects", **params, explained_class=1)["dependence"]
    virginica = get_result("feature-effects", **params)["dependence"]
    assert setosa[0] > setosa[-1]
    assert virginica[0] < virginica[-1]
