"""Another example to explain, for Predict mode and worksheets."""

from random import Random

import numpy as np

from passo.algorithms.local_explanations.counterfactual import MIN_RING_SPACING
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import ParamUpdates, choose_random

MAX_VARIANT_DRAWS = 10


def create_variant(problem: LocalProblem, rng: Random) -> ParamUpdates:
    """A random row. A counterfactual must lie beyond the first ring, or its quiz is too short."""
    for _attempt in range(MAX_VARIANT_DRAWS):
        row_index = choose_random(range(len(problem.y)), rng)
        if problem.params.method != "counterfactual" or not _is_near_boundary(problem, row_index):
            break
    return {"row": problem.params.get_row_number(row_index), "query": None}


def _is_near_boundary(problem: LocalProblem, row_index: int) -> bool:
    """Whether the predicted class changes on the first ring around that row."""
    offsets = np.vstack([(0, 0), MIN_RING_SPACING * problem.search_directions])
    rows = np.tile(problem.x[row_index], (len(offsets), 1))
    rows[:, problem.plane_columns] += offsets * problem.deviations
    return len(np.unique(problem.predict_classes(rows))) > 1
