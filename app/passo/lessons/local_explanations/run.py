"""The steps and the result of a run."""

from collections.abc import Iterator, Sequence
from typing import Any

from passo.algorithms.local_explanations.counterfactual import CounterfactualFound, find_counterfactual
from passo.algorithms.local_explanations.lime import Explained, lime
from passo.algorithms.local_explanations.shapley import ShapleyValuesSummed, select_recorded_steps, shapley
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import RunResult, Step, create_rng, get_termination_reason


def generate_steps(problem: LocalProblem) -> Iterator[Step]:
    params = problem.params
    if params.method == "shapley":
        steps = shapley(problem.predict_probability, problem.example, problem.background)
        return select_recorded_steps(steps, len(problem.example))
    if params.method == "lime":
        rng = create_rng(params.seed + 1, "algorithm")
        return lime(problem.predict_offsets, params.samples, params.width, rng)
    offsets = (problem.x[:, problem.plane_columns] - problem.example_point) / problem.deviations
    low, high = offsets.min(axis=0, initial=0), offsets.max(axis=0, initial=0)
    return find_counterfactual(problem.predict_offsets, problem.search_directions, low, high)


def build_result(problem: LocalProblem, steps: Sequence[Step]) -> RunResult:
    last = steps[-1]
    values: dict[str, Any] = {
        "example": problem.example,
        "class": (problem.target.categories or ())[problem.class_index],
        "prediction": problem.prediction,
    }
    if isinstance(last, ShapleyValuesSummed):
        values |= {"mean": last.v[0], "shapley": last.phi}
    elif isinstance(last, Explained):
        values |= {"intercept": last.coefficients[0], "slopes": last.slopes, "r2": last.r_squared}
    elif isinstance(last, CounterfactualFound):
        values |= {"counterfactual": problem.to_points(last.offset), "distance": last.radius}
    return RunResult(get_termination_reason(last), values)
