"""What the recurrent lesson's view, diagram, narrator and questions share."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from passo.algorithms.recurrent_networks import RecurrentStep
from passo.algorithms.run_axis import extract_run
from passo.lessons.recurrent_networks.problem import RecurrentProblem
from passo.lessons.recurrent_networks.trace import Trace, trace_example
from passo.sdk import Presenter


def _create_trace_cache(problem: RecurrentProblem, steps: Sequence[RecurrentStep]) -> Callable[[int], Trace]:
    weights_by_iteration = {step.iteration: step.w for step in steps}
    iterations = list(weights_by_iteration)
    stacked_trace = trace_example(problem, np.array(list(weights_by_iteration.values())))
    return cache(lambda iteration: extract_run(stacked_trace, iterations.index(iteration)))


class RecurrentPresenter(Presenter[RecurrentProblem, RecurrentStep]):
    def get_trace(self, iteration: int) -> Trace:
        """The example's trace with the weights after `iteration`, which is computed once for each run."""
        return self.context.get_cached(_create_trace_cache)(iteration)
