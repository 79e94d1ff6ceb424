"""The choice among several runs of K-means: restarts, and values of K.

x  the points, one to a row
k  the number of clusters K
J  the distortion at the end of a run
S  the mean silhouette (Rousseeuw, 1987), from −1 to 1
"""

from collections.abc import Callable, Iterator

import numpy as np

from passo.algorithms.arrays import Floats, find_ties
from passo.algorithms.k_means.scores import compute_mean_silhouette
from passo.algorithms.k_means.steps import (
    BestStartKept,
    Clustering,
    KChosen,
    KMeansStep,
    KTried,
    Stopped,
    get_state,
)


def keep_best_start(
    run_start: Callable[[], Iterator[KMeansStep]],
    start_count: int,
) -> Iterator[KMeansStep]:
    results = []
    for _ in range(start_count):
        for step in run_start():
            yield step
            if isinstance(step, Stopped):
                results.append(step)

    # [keep] of all the starts, keep the lowest J
    J = np.array([result.J for result in results])
    best = int(find_ties(J, J.min()).argmax())
    yield BestStartKept(*get_state(results[best]), best)


def choose_k(
    x: Floats,
    max_k: int,
    fit_k_means: Callable[[int], Clustering],
) -> Iterator[KMeansStep]:
    trials = []
    # [] for K = 1, 2, …:
    for k in range(1, max_k + 1):
        # [try] run K-means to its end
        result = fit_k_means(k)
        # [try] note J and the mean silhouette
        S = compute_mean_silhouette(x, result.labels)
        trial = KTried(*get_state(result), S)
        trials.append(trial)
        yield trial

    # [choose] choose the K of highest silhouette
    best = max(trials, key=lambda trial: trial.silhouette)
    yield KChosen(*get_state(best), best.silhouette)
