"""Inputs on which an absolute tolerance, or catastrophic cancellation, gives a wrong result."""

from random import Random

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from passo.algorithms.arrays import argmax_with_tolerance, compute_squared_distances
from passo.runs.spec import find_lesson, resolve_run_spec
from tests.helpers import get_result, get_validation_errors
from tests.transforms import SIMILARITIES


def create_dose_table(dose):
    rows = [[dose, x, "a" if x <= 3 else "b"] for x in range(1, 8)]
    return {"columns": ["dose", "x", "y"], "rows": rows}


@pytest.mark.parametrize(
    ("dose", "query"), [(0.1, "0.1"), (0.7, "0.8"), (7, "1e6"), (1700000000.1, "0"), (0, "0")]
)
def test_a_constant_attribute_does_not_change_a_posterior(dose, query):
    actual = get_result("naive-bayes", table=create_dose_table(dose), query=[query, "2"])
    assert actual["posterior"]["a"] == pytest.approx(0.992801, abs=1e-6)


@pytest.mark.parametrize("offset", [0, 1.7e9, -1e11])
def test_a_linear_svm_finds_the_margin_at_any_offset(offset):
    actual = get_result("svm", points=[[offset, 0], [offset + 4, 0]], labels=[0, 1])
    (machine,) = actual["machines"]
    assert (actual["ending"], machine["w"], machine["b"]) == ("converged", [0.5, 0], -1 - offset / 2)


@pytest.mark.parametrize("scale", [1e-9, 1e-20])
def test_k_means_separates_tiny_clusters(scale):
    points = scale * np.array([[0, 0], [0, 1], [10, 0], [10, 1]])
    actual = get_result("k-means", points=points.tolist(), centroids=points[[0, 2]].tolist())
    assert actual["labels"] == [0, 0, 1, 1]


@pytest.mark.parametrize("cells", [[1, "1", 2, "2"], [True, "True", False, "False"], [0, 1e-40, 1, 1.0]])
def test_preprocessing_counts_rows_after_encoding(cells):
    table = {
        "columns": ["x", "y"],
        "rows": [[cell, label] for cell, label in zip(cells, "ppqq", strict=True)],
    }
    assert "four different rows" in get_validation_errors("preprocessing", table=table)["table"]


@pytest.mark.parametrize("transform", SIMILARITIES, ids=str)
@pytest.mark.parametrize("order", [1, -1])
class TestDecimalTies:
    """0.4 is equally far from 0.1 and 0.7, although their floats are not."""

    @pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
    def test_the_earlier_neighbor_is_nearer(self, transform, order, metric):
        *points, query = transform.apply_to_points([*[[0.1, 0], [0.7, 0]][::order], [0.4, 0]])
        actual = get_result("knn", points=points, labels=[0, 1], query=query, k=1, metric=metric)
        assert actual["neighbours"] == [0]

    def test_the_first_centroid_is_nearer(self, transform, order):
        points = transform.apply_to_points([*[[0.1, 0], [0.7, 0]][::order], [0.4, 0]])
        assert get_result("k-means", points=points, centroids=points[:2])["labels"] == [0, 1, 0]

    def test_a_value_on_a_threshold_takes_the_lower_branch(self, transform, order):
        low, high, query = (transform.apply_to_value(value) for value in (0.1, 0.7, 0.4))
        table = {"columns": ["x", "y"], "rows": [[low, "low"], [high, "high"]][::order]}
        assert get_result("decision-tree", table=table, query=[query])["prediction"] == "low"


def test_an_outlier_does_not_make_the_other_neighbors_tie():
    points = [[0.3, 0], [0.2, 0], [0.1, 0], [1e12, 0]]
    assert get_result("knn", points=points, labels=[0, 0, 1, 1], query=[0, 0], k=1)["neighbours"] == [2]


def test_distances_in_many_dimensions_have_no_cancellation_error():
    x = np.random.default_rng(0).normal(size=(20, 6))
    x[:10, 0] += 1e9
    assert compute_squared_distances(x, x) == pytest.approx(cdist(x, x, "sqeuclidean"), rel=1e-10, abs=0)


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_score_ties_are_relative(scale):
    scores = [[1, 2, 0], [0.3, 0.1 + 0.2, 0], [0, 0.1 + 0.2 - 0.3, -1], [-np.inf, -2, -1]]
    assert argmax_with_tolerance(scale * np.array(scores)).tolist() == [1, 0, 0, 2]


def test_the_perceptron_detects_no_cycle_in_nearly_equal_weights():
    points = [[1e12, 0.5], [1e12, 0.4]]
    actual = get_result("perceptron", points=points, labels=[1, -1], weights=[0, 1e11], epochs=20)
    assert not actual["cycle"]


@pytest.mark.parametrize("transform", SIMILARITIES, ids=str)
def test_a_variant_moves_points_in_proportion_to_their_range(transform):
    def create_variant_points(points):
        spec = resolve_run_spec(find_lesson("pca"), {"points": points})
        return spec.lesson.create_variant(spec.problem, Random(0))["points"]

    points = [[0, 0], [1, 3], [8, 2], [4, 9]]
    expected = create_variant_points(points)
    actual = create_variant_points(transform.apply_to_points(points))
    assert expected != points
    assert transform.restore_points(np.array(actual)) == pytest.approx(np.array(expected), abs=1e-6)
