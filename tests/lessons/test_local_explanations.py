import re
from itertools import permutations

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from passo.algorithms.local_explanations.counterfactual import Refined, RingTested
from passo.algorithms.local_explanations.lime import Fitted, Sampled, Weighted
from passo.algorithms.local_explanations.shapley import ContributionComputed, ShapleyValueComputed, shapley
from passo.sdk import find_steps
from tests.helpers import (
    get_panel_text,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
    render_frames,
    to_plain_text,
)
from tests.lessons.iris import create_iris_table


def get_expected_answer(run, index):
    """Queries the black box again, and recomputes the answer from the method's definition."""
    oracles = {
        "lime": compute_lime_answer,
        "shapley": compute_shapley_answer,
        "counterfactual": compute_counterfactual_answer,
    }
    return [oracles[run.params.method](run, index)]


def get_plane_statistics(problem):
    """The example's values of the plane's two attributes, and their standard deviations."""
    return problem.example[problem.plane_columns], problem.x[:, problem.plane_columns].std(axis=0)


def query_plane(problem, points):
    rows = np.tile(problem.example, (len(points), 1))
    rows[:, problem.plane_columns] = points
    return problem.predict_probability(rows)


def compute_lime_answer(run, index):
    step, (center, deviations) = run.steps[index], get_plane_statistics(run.problem)
    u = step.u  # the random draws
    weights = np.exp(-((np.linalg.norm(u, axis=1) / run.params.width) ** 2))
    tracked_index = np.abs(weights - 0.5).argmin()
    points = center + u * deviations
    if isinstance(step, Sampled):
        return points[tracked_index, 0]
    if isinstance(step, Weighted):
        return weights[tracked_index]
    p = query_plane(run.problem, points)
    model = LinearRegression().fit(u, p, weights)
    return model.score(u, p, weights) if isinstance(step, Fitted) else model.predict(u)[tracked_index]


def compute_coalition_value(f, x, background, members):
    rows = background.copy()
    rows[:, members] = x[members]
    return f(rows).mean()


def compute_marginal_contribution(f, x, background, members, j):
    value_without = compute_coalition_value(f, x, background, members)
    return compute_coalition_value(f, x, background, [*members, j]) - value_without


def average_over_permutations(f, x, background, j):
    """The Shapley value of attribute `j`, by brute force."""
    coalitions = [list(order[: order.index(j)]) for order in permutations(range(len(x)))]
    return np.mean([compute_marginal_contribution(f, x, background, members, j) for members in coalitions])


def compute_shapley_answer(run, index):
    step, problem = run.steps[index], run.problem
    f, x, background = problem.predict_probability, problem.example, problem.background
    if isinstance(step, ContributionComputed):
        members = [j for j in range(len(x)) if step.S >> j & 1]
        return compute_marginal_contribution(f, x, background, members, step.j)
    if isinstance(step, ShapleyValueComputed):
        return average_over_permutations(f, x, background, step.j)
    return f(x[None])[0] - f(background).mean()


def compute_counterfactual_answer(run, index):
    step, (center, deviations) = run.steps[index], get_plane_statistics(run.problem)
    radii = [0]
    for _ring in find_steps(run.steps[: index + 1], RingTested):
        radii.append(max(radii[-1] + 0.15, radii[-1] * 1.125))
    if isinstance(step, RingTested):
        return (center + radii[-1] * deviations)[1 if run.params.free == "up" else 0]
    if isinstance(step, Refined):
        return np.mean(radii[-2:])
    # The nearest of the boundary points, rounded away from the example: to 2 decimals, for these data.
    offset = min(run.steps[index - 1].u, key=np.linalg.norm)
    hundredths = 100 * (center + offset * deviations)
    rounded = np.select([offset > 0, offset < 0], [np.ceil(hundredths), np.floor(hundredths)], hundredths)
    return np.linalg.norm((rounded / 100 - center) / deviations)


def test_lime_fit_matches_scikit_learn():
    last = record_lesson("local-explanations").steps[-1]
    model = LinearRegression().fit(last.u, last.p, last.pi)
    assert (*last.coefficients, last.r_squared) == pytest.approx(
        (model.intercept_, *model.coef_, model.score(last.u, last.p, last.pi))
    )


@pytest.mark.parametrize("n", [1, 3, 5])
def test_shapley_values_are_the_mean_over_all_permutations(n):
    rng = np.random.default_rng(n)
    x, background, w = rng.normal(size=n), rng.normal(size=(7, n)), rng.normal(size=n)

    def f(rows):
        return np.tanh(rows @ w) + rows.prod(axis=1)

    expected = [average_over_permutations(f, x, background, j) for j in range(n)]
    actual = [step.phi for step in find_steps(list(shapley(f, x, background)), ShapleyValueComputed)]
    assert actual == pytest.approx(expected)


@pytest.mark.parametrize("model", ["tree", "forest", "logistic", "knn", "network"])
def test_shapley_values_sum_to_the_prediction_minus_the_mean(model):
    run = record_lesson("local-explanations", method="shapley", model=model, row=5)
    problem = run.problem
    assert sum(run.result.values["shapley"]) == pytest.approx(
        problem.predict_probability(problem.x[4:5])[0]
        - problem.predict_probability(problem.background).mean()
    )


@pytest.mark.parametrize("model", ["tree", "logistic", "network"])
def test_counterfactual_distance_matches_a_grid_search(model):
    run = record_lesson("local-explanations", preset="counterfactual", model=model)
    problem, result = run.problem, run.result.values
    u = np.column_stack([coordinates.ravel() for coordinates in np.meshgrid(*[np.linspace(-2, 2, 401)] * 2)])
    is_flipped = problem.predict_offsets(u) > 0.5
    assert result["prediction"] < 0.5 < problem.predict_points(result["counterfactual"][None])[0]
    assert result["distance"] == pytest.approx(np.hypot(*u[is_flipped].T).min(), abs=0.02)


def test_presets_show_what_their_titles_claim():
    assert (
        get_result("local-explanations", preset="wide")["r2"]
        < 0.3
        < 0.7
        < get_result("local-explanations", preset="wide", width=0.5)["r2"]
    )
    assert get_result("local-explanations")["r2"] > 0.7
    assert get_result("local-explanations", preset="null")["shapley"][2] == pytest.approx(0, abs=1e-12)
    assert get_result("local-explanations", preset="hopeless")["ending"] == "no-path"


def test_default_plane_has_the_attributes_most_correlated_with_the_class():
    table = {"columns": list("abcy"), "rows": [[n % 5, n % 3, n, n > 29] for n in range(60)]}
    assert record_lesson("local-explanations", table=table).problem.plane_columns[0] == 2
    assert record_lesson("local-explanations", table=table, across=1).problem.plane_columns == [0, 2]


def test_method_and_row_are_validated_against_the_table():
    table = {"columns": ["c", "y"], "rows": [["ab"[n % 2], n % 2] for n in range(9)]}
    assert "two numeric" in get_validation_errors("local-explanations", table=table)["method"]
    assert len(get_result("local-explanations", table=table, method="shapley")["shapley"]) == 1
    assert "the last is row 180" in get_validation_errors("local-explanations", row=181)["row"]


@pytest.mark.parametrize("row", range(1, 9))
def test_printed_counterfactual_changes_the_predicted_class(row):
    problem = record_lesson("local-explanations", method="counterfactual", row=row).problem
    table = get_panel_text(render_frames("local-explanations", method="counterfactual", row=row)[-1], "side")
    point = problem.example_point.copy()
    for axis, name in enumerate(("income", "debt")):
        if printed := re.search(rf"{name} \S+ → (\S+)", table):
            point[axis] = float(printed[1])
    before, after = problem.predict_points(np.array([problem.example_point, point]))
    assert (before > 0.5) != (after > 0.5)
    assert after == pytest.approx(0.5, abs=0.05)


def test_row_numbers_refer_to_the_file_after_omitted_rows():
    table = create_iris_table()
    expected = table["rows"][24][:4]
    table["rows"] = [row for number, row in enumerate(table["rows"], 1) if number not in (3, 9, 10)]
    params = {"table": table, "omitted_rows": [3, 9, 10], "model": "tree"}
    assert get_result("local-explanations", **params, row=25)["example"] == expected
    assert (
        to_plain_text(render_frames("local-explanations", **params, row=25)[0].panels["side"].note)
        == "row 25"
    )
    assert get_result("local-explanations", **params, row=150)["example"] == table["rows"][-1][:4]
    assert "left out" in get_validation_errors("local-explanations", **params, row=9)["row"]


@pytest.mark.parametrize("model", ["tree", "logistic", "network"])
@pytest.mark.parametrize(("row", "expected"), [(1, "setosa"), (80, "versicolor"), (110, "virginica")])
def test_the_predicted_class_is_explained(model, row, expected):
    params = {"table": create_iris_table(), "model": model, "row": row}
    result = get_result("local-explanations", **params)
    assert result["class"] == expected
    assert result["prediction"] > 0.5
    assert f"predicts {expected}" in get_sentences("local-explanations", **params)[0]


def test_another_class_can_be_chosen():
    params = {"table": create_iris_table(), "model": "tree", "row": 1}
    result = get_result("local-explanations", **params, explained_class=3)
    assert (result["class"], result["prediction"]) == ("virginica", 0)
    assert (
        "only 3 classes"
        in get_validation_errors("local-explanations", **params, explained_class=4)["explained_class"]
    )


def test_two_classes_have_opposite_shapley_values():
    first, last = (
        get_result("local-explanations", preset="shapley", explained_class=number)["shapley"]
        for number in (1, 0)
    )
    assert first == pytest.approx(-np.array(last))


def test_coalitions_have_distinct_names():
    frame = render_frames("local-explanations", table=create_iris_table(), method="shapley", model="tree")[0]
    names = re.findall(r"\S+(?= \?)", get_panel_text(frame))
    assert len(set(names)) == len(names) == 16
    assert "x₁+x₃" in names


@pytest.mark.parametrize(("scale", "offset"), [(1e-7, 4e-7), (0.37, 1.7e9)])
def test_printed_counterfactual_crosses_the_boundary_at_any_scale(scale, offset):
    rows = [[offset + n * scale, n % 7, n > 29] for n in range(60)]
    params = {"table": {"columns": list("aby"), "rows": rows}, "method": "counterfactual", "model": "tree"}
    table = get_panel_text(render_frames("local-explanations", **params)[-1], "side")
    printed = float(re.search(r"→ ([\d. ]+?) b", table)[1].replace(" ", ""))
    problem = record_lesson("local-explanations", **params).problem
    assert problem.predict_probability(np.array([[printed, 0]]))[0] > 0.5
