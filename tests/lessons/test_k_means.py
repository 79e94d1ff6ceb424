import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.cluster import KMeans

from tests.helpers import (
    TEXTBOOK,
    apply_edit,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
    render_frames,
    to_plain_text,
)
from tests.quizzes import read_numbers, render_quiz


def create_collinear_points(*x_values):
    return [[x, 0] for x in x_values]


def get_expected_answer(run, index):
    """Computed with scipy and scikit-learn, from the points and the state before step `index`."""
    x, step, previous = run.problem.sample.x, run.steps[index], run.steps[index - 1]
    if step.tag == "assign":
        return compute_expected_centroid(x, previous)
    if step.tag == "update":
        return compute_expected_center(x, previous, run.params.method)
    if step.tag == "try":
        # Each trial's centroids depend on random starts, so they are read; J is recomputed.
        old_J, new_J = (cdist(x, mu, "sqeuclidean").min(axis=1).sum() for mu in (previous.mu, step.mu))
        return [old_J - new_J]
    silhouettes = [0, *(metrics.silhouette_score(x, trial.labels) for trial in run.steps[1:index])]
    return f"K = {np.argmax(silhouettes) + 1}"


def compute_expected_centroid(x, previous):
    """The nearest centroid of a tied point, else of the clearest reassignment, else of the smallest margin."""
    distances = cdist(x, previous.mu, "sqeuclidean").round(9)
    labels = distances.argmin(axis=1)
    lowest, second_lowest = np.sort(distances, axis=1)[:, :2].T
    margins = second_lowest - lowest
    if previous.tag == "update":
        row = max(
            np.flatnonzero(labels != previous.labels), key=lambda row: (margins[row] == 0, margins[row])
        )
    else:
        row = min(np.flatnonzero(lowest > 0), key=lambda row: margins[row])
    return "μ" + "₁₂₃₄₅₆₇₈₉"[labels[row]]


def compute_expected_center(x, previous, method):
    """The new position of the centroid that moves furthest: a mean's coordinates, or a medoid's label."""
    centers = {}
    for k in np.unique(previous.labels):
        cluster = x[previous.labels == k]
        medoid = cluster[cdist(cluster, cluster).sum(axis=1).argmin()]
        centers[k] = medoid if method == "medoids" else cluster.mean(axis=0)
    center = centers[max(centers, key=lambda k: np.linalg.norm(centers[k] - previous.mu[k]))]
    if method == "medoids":
        return f"({center[0]:g},\N{NO-BREAK SPACE}{center[1]:g})"
    return list(center)


def test_the_default_is_the_textbook_run():
    case, run = TEXTBOOK["kmeans_small"], record_lesson("k-means")
    steps = run.steps
    assert run.problem.sample.x.tolist() == case["input"]["points"]
    assert steps[0].mu.tolist() == case["input"]["initial_centroids"]
    for assign, update, expected in zip(
        steps[1:-1:2], steps[2::2], case["expected"]["iterations"], strict=True
    ):
        assert assign.labels.tolist() == expected["labels"]
        assert update.mu == pytest.approx(np.array(expected["centroids"]), abs=1e-6)
        assert pytest.approx([expected["distortion_after_assign"], expected["distortion_after_update"]]) == [
            assign.J,
            update.J,
        ]
    assert run.result.termination_reason == "converged"


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_labels_and_distortion_match_scikit_learn(seed, k):
    points = np.random.default_rng(seed).normal(size=(60, 2))
    steps = record_lesson("k-means", points=points.tolist(), centroids=points[:k].tolist()).steps
    reference = KMeans(k, init=points[:k], n_init=1, tol=0).fit(points)
    assert steps[-1].labels.tolist() == reference.labels_.tolist()
    assert pytest.approx(reference.inertia_) == steps[-1].J
    assert np.all(np.diff([step.J for step in steps[1:]]) <= 1e-9)


def test_fewer_distinct_points_than_k_are_rejected():
    assert (
        "only 2 distinct points"
        in get_validation_errors("k-means", points=create_collinear_points(0, 0, 1, 1), k=3)["k"]
    )


def test_an_empty_cluster_is_narrated():
    params = {"points": create_collinear_points(1, 2, 3), "centroids": create_collinear_points(4, 0, 1)}
    assert "μ₂ won no points" in get_sentences("k-means", **params)[2]
    actual = get_result("k-means", **params)
    distances = np.abs(np.array([1, 2, 3])[:, None] - np.array(actual["centroids"])[:, 0])
    assert actual["labels"] == distances.argmin(axis=1).tolist()


def test_assignment_and_update_are_separate_steps():
    steps = record_lesson(
        "k-means", points=create_collinear_points(0, 2, 3, 10), centroids=create_collinear_points(0, 2)
    ).steps
    assert steps[2].mu[:, 0].tolist() == [0, 5]
    assert [step.labels[1] for step in steps[1:4]] == [1, 1, 0]


def test_a_tie_is_narrated():
    sentence = get_sentences(
        "k-means", points=create_collinear_points(0, 1, 2), centroids=create_collinear_points(0, 2)
    )[1]
    assert "(1, 0) is as near to μ₁ as to μ₂" in sentence


def test_formulas_use_the_number_format_of_the_language():
    assert to_plain_text(render_frames("k-means", language="pt-BR")[4].formula).endswith("= (4,5; 3,5)")


def test_each_preset_shows_the_behavior_in_its_title():
    blobs = get_result("k-means", preset="blobs")
    assert np.bincount(blobs["labels"]).tolist() == [30] * 4
    assert get_result("k-means", preset="local-minimum")["distortion"] > 3 * blobs["distortion"]
    for preset in ("plus-plus", "restarts"):
        assert (
            get_result("k-means", preset=preset)["distortion"]
            < 0.3 * get_result("k-means", preset="local-minimum")["distortion"]
        )
    assert len(get_result("k-means", preset="elbow")["centroids"]) == 4
    assert get_result("k-means", preset="outliers")["centroids"][1][0] > 9.5
    assert get_result("k-means", preset="medoids")["centroids"][1][0] == pytest.approx(8, abs=0.4)
    assert get_result("k-means", preset="long-clusters")["accuracy"] < 0.65
    rings = get_result("k-means", preset="rings")["labels"]
    assert set(rings[:50]) == set(rings[50:]) == {0, 1}
    assert min(np.bincount(get_result("k-means", preset="no-clusters")["labels"])) > 20
    assert 2 not in get_result("k-means", preset="empty-cluster")["labels"]
    assert get_result("k-means", preset="cut-short")["ending"] == "limit"


def test_a_single_point_joins_the_only_centroid():
    assert "no other centroid" in get_sentences("k-means", points=[[3, 3]], k=1)[1]


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 5))
def test_scores_agree_with_scikit_learn(seed, k, class_count):
    rng = np.random.default_rng(seed)
    points, classes = rng.normal(size=(25, 2)), rng.integers(class_count, size=25)
    params = {"points": points.tolist(), "classes": classes.tolist(), "k": k, "seed": seed, "score": True}
    actual = get_result("k-means", **params)
    m = metrics.cluster.contingency_matrix(actual["labels"], classes)
    assert actual["silhouette"] == pytest.approx(metrics.silhouette_score(points, actual["labels"]))
    assert actual["nmi"] == pytest.approx(
        metrics.normalized_mutual_info_score(classes, actual["labels"]), abs=1e-9
    )
    assert actual["accuracy"] == m[linear_sum_assignment(m, maximize=True)].sum() / 25
    assert actual["purity"] == m.max(axis=1).sum() / 25


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_each_medoid_is_the_most_central_point_of_its_cluster(seed, k):
    points = np.random.default_rng(seed).normal(size=(30, 2))
    actual = get_result("k-means", points=points.tolist(), k=k, method="medoids", seed=seed)
    clusters = [points[np.array(actual["labels"]) == j] for j in range(k)]
    assert all(medoid in points.tolist() for medoid in actual["centroids"])
    assert actual["distortion"] == pytest.approx(
        sum(cdist(cluster, cluster).sum(axis=1).min() for cluster in clusters)
    )


def test_plus_plus_draws_by_squared_distance():
    draws = [
        record_lesson("k-means", points=create_collinear_points(0, 1, 3), k=2, start="plus-plus", seed=seed)
        .steps[1]
        .mu[:, 0]
        for seed in range(900)
    ]
    assert np.mean([second == 3 for first, second in draws if first == 0]) == pytest.approx(0.9, abs=0.05)


def test_restarts_keep_the_lowest_distortion():
    steps = record_lesson("k-means", preset="restarts").steps
    final_distortions = [step.J for step in steps if step.tag == "converged"]
    assert (len(final_distortions), steps[-1].J) == (4, min(final_distortions))


@given(
    st.lists(st.tuples(*[st.sampled_from([0, 1, 1e-200, -1e12, 2.5])] * 2), min_size=1, max_size=6),
    st.fixed_dictionaries(
        {
            "start": st.sampled_from(["random", "plus-plus"]),
            "method": st.sampled_from(["means", "medoids"]),
            "restarts": st.integers(1, 2),
            "score": st.booleans(),
            "elbow": st.booleans(),
        }
    ),
)
def test_degenerate_points_render_without_nan(points, settings):
    k = min(3, len(np.unique(np.round(points, 100), axis=0)))
    for frame in render_frames("k-means", points=points, classes=["a"] * len(points), k=k, **settings):
        assert "nan" not in frame.formula + "".join(frame.panels["main"].marks)


def test_editing_points_keeps_their_classes_and_the_initial_centroids():
    params = {
        "points": create_collinear_points(0, 1, 9),
        "classes": list("aab"),
        "centroids": create_collinear_points(0, 9),
    }
    assert apply_edit("k-means", "remove-point", params, targets=[0])["classes"] == ["a", "b"]
    assert apply_edit("k-means", "add-point-0", params, position=(8, 1))["classes"] == list("aabb")
    assert apply_edit("k-means", "add-point-0", position=(8, 1))["centroids"] == [[1, 1], [2, 1], [1, 9]]


def test_every_worksheet_variant_has_four_questions():
    assert {len(render_quiz("k-means", 4, variant=variant)[1]) for variant in range(1, 41)} == {4}


def test_a_question_prints_enough_decimals_to_resolve_a_near_tie():
    params = {"points": [[0, 0], [5, 5], [-5, 5]], "centroids": [[1.004, 0], [-1.001, 0]]}
    question = render_quiz("k-means", **params)[1][0]
    assert read_numbers(question.frame.formula) == [1.004, 0, -1.001, 0]
