"""Exercise variants: another starting point, learning rate and seed."""

from random import Random

from passo.algorithms.gradient_descent import Diverged
from passo.lessons.gradient_descent.problem import DescentParams, DescentProblem
from passo.sdk import ParamUpdates, choose_random, generate_seed

MAX_TRIAL_ITERATIONS = 100  # of the run that checks a variant for divergence


def create_variant(problem: DescentProblem, rng: Random) -> ParamUpdates:
    """If possible, the variant diverges exactly when `problem` does."""
    params = problem.params
    max_offset = 1 if problem.landscape else 2
    start = [
        round(optimum + choose_random((-1, -0.5, 0.5, 1), rng) * max_offset, 1)
        for optimum in problem.objective.minimizer.tolist()
    ]
    rate_factor = choose_random((0.5, 1, 1.5, 2), rng)
    seed = generate_seed(rng)
    candidates = [
        {"initial": start, "rate": float(f"{params.rate * factor:.9g}"), "seed": seed}
        for factor in (rate_factor, 1, 0.5)
    ]
    # The default example is an exercise in arithmetic, which any rate serves.
    if params.model_dump() == DescentParams().model_dump():
        return candidates[0]
    should_diverge = _is_divergent(params, {})
    for updates in candidates:
        if _is_divergent(params, updates) == should_diverge:
            return updates
    return candidates[0]


def _is_divergent(params: DescentParams, updates: ParamUpdates) -> bool:
    """Runs a short trial. `updates` are not validated, because a candidate may exceed a field's bounds."""
    iterations = min(params.iterations, MAX_TRIAL_ITERATIONS)
    trial = DescentProblem(params.model_copy(update={**updates, "iterations": iterations}))
    return any(isinstance(step, Diverged) for step in trial.generate_steps())
