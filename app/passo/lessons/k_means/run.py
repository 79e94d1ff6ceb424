"""Composes the stages of a K-means run, and builds its result."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from passo.algorithms.k_means import scores
from passo.algorithms.k_means.initialization import draw_centroids, k_means_plus_plus, place_centroids
from passo.algorithms.k_means.lloyd import k_means
from passo.algorithms.k_means.selection import choose_k, keep_best_start
from passo.algorithms.k_means.steps import (
    Clustering,
    Converged,
    KMeansStep,
    KTried,
    ScoredClustering,
    Stopped,
)
from passo.lessons.k_means.problem import KMeansProblem
from passo.sdk import RunResult, create_rng, find_last_step, find_step_indices, find_steps

INITIALIZERS = {"random": draw_centroids, "plus-plus": k_means_plus_plus}  # by the value of `start`


def generate_steps(problem: KMeansProblem) -> Iterator[KMeansStep]:
    x, params = problem.sample.x, problem.params
    rng = create_rng(params.seed, "algorithm")

    def fit_k_means(k: int) -> Clustering:
        return find_last_step(list(_run_all_starts(problem, k, rng)), Clustering)

    if problem.is_k_sweep:
        yield from choose_k(x, params.k, fit_k_means)
        return
    steps = []
    for step in _run_all_starts(problem, params.k, rng):
        steps.append(step)
        yield step
    classes = problem.true_classes.indices if problem.true_classes else None
    yield from scores.evaluate_clusters(x, find_last_step(steps, Clustering), params.score, classes)


def _run_all_starts(problem: KMeansProblem, k: int, rng: np.random.Generator) -> Iterator[KMeansStep]:
    if problem.start_count == 1:
        return _run_start(problem, k, rng)
    return keep_best_start(lambda: _run_start(problem, k, rng), problem.start_count)


def _run_start(problem: KMeansProblem, k: int, rng: np.random.Generator) -> Iterator[KMeansStep]:
    """One initialisation, then Lloyd's algorithm until it stops."""
    x, params = problem.sample.x, problem.params
    if params.centroids:
        initial_steps = list(place_centroids(params.centroids))
    else:
        initial_steps = list(INITIALIZERS[params.start](x, k, rng))
    yield from initial_steps
    yield from k_means(x, initial_steps[-1].mu, params.method, params.iterations)


def find_best_stop_index(steps: Sequence[KMeansStep]) -> int:
    """The index of the `Stopped` step whose centroids the run ends with. A sweep over K has none."""
    return next(index for index in find_step_indices(steps, Stopped) if steps[index].mu is steps[-1].mu)


def build_result(problem: KMeansProblem, steps: Sequence[KMeansStep]) -> RunResult:
    final = find_last_step(steps, Clustering)
    scored_steps = find_steps(steps, ScoredClustering)
    values: dict[str, Any] = {
        "centroids": final.mu,
        "labels": final.labels,
        "distortion": final.J,
        "silhouette": scored_steps[-1].silhouette if scored_steps else None,
    }
    if problem.true_classes:
        m = scores.compute_confusion_matrix(final.labels, problem.true_classes.indices, len(final.mu))
        values["accuracy"] = scores.compute_accuracy(m)
        values["purity"] = scores.compute_purity(m)
        values["nmi"] = scores.compute_nmi(m)
    if problem.is_k_sweep:
        values["elbow"] = [
            {"k": len(trial.mu), "distortion": trial.J, "silhouette": trial.silhouette}
            for trial in find_steps(steps, KTried)
        ]
        return RunResult("finished", values)
    has_converged = isinstance(steps[find_best_stop_index(steps)], Converged)
    return RunResult("converged" if has_converged else "limit", values)
