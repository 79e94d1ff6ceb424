"""The steps and the result of a run."""

from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.feature_effects import (
    BaselineMeasured,
    DependenceComputed,
    Ranked,
    permutation_importance,
    record_partial_dependence,
)
from passo.lessons.feature_effects.problem import EffectsProblem
from passo.sdk import Floats, RunResult, Step, create_rng, find_last_step


def generate_steps(problem: EffectsProblem) -> Iterator[Step]:
    params, f, x, y = problem.params, problem.predict_probability, problem.x, problem.y
    if params.method == "dependence":
        j = problem.attribute_index
        return record_partial_dependence(f, problem.test_x, j, x[:, j], problem.is_attribute_categorical)

    test_indices, rng = problem.test_indices, create_rng(params.seed + 1, "algorithm")
    if problem.class_count == 2:
        return permutation_importance(f, x, y.astype(float), test_indices, params.repeats, rng)

    def score_rows(rows: Floats) -> Floats:
        """1 where the predicted class is correct. A shuffle keeps `rows` aligned with `test_indices`."""
        return np.asarray(problem.predict_classes(rows) == y[test_indices], dtype=float)

    return permutation_importance(score_rows, x, np.ones(len(y)), test_indices, params.repeats, rng)


def build_result(problem: EffectsProblem, steps: Sequence[Step]) -> RunResult:
    last = steps[-1]
    if isinstance(last, DependenceComputed):
        return RunResult("finished", {"values": last.values, "dependence": last.dependence, "ice": last.ice})
    error = find_last_step(steps, BaselineMeasured).error
    importances = find_last_step(steps, Ranked).importances.tolist()
    return RunResult("finished", {"error": error, "importances": importances})
