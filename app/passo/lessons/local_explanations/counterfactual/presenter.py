"""The counterfactual as it is shown: rounded, and still across the decision boundary."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from passo.algorithms.local_explanations.counterfactual import CounterfactualFound
from passo.lessons.local_explanations.presenter import LocalPresenter
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import Floats, Step, find_last_step
from passo.sdk.formatting import PrintedNumber, create_text, to_decimal

MAX_EXTRA_DECIMALS = 3


class RoundedCounterfactual(NamedTuple):
    point: Floats
    changes: list[Decimal]  # `point` minus the example's, with no floating-point error
    distance: float  # in standard deviations


def round_counterfactual(problem: LocalProblem, steps: Sequence[Step]) -> RoundedCounterfactual:
    point = _round_across_boundary(problem, find_last_step(steps, CounterfactualFound).offset)
    changes = [
        to_decimal(end) - to_decimal(start) for start, end in zip(problem.example_point, point, strict=True)
    ]
    distance = float(np.hypot(*np.array(changes, dtype=float) / problem.deviations))
    return RoundedCounterfactual(point, changes, distance)


def _round_across_boundary(problem: LocalProblem, offset: Floats) -> Floats:
    """The point at `offset`, rounded away from the example to the fewest decimals that keep its class."""
    exact, signs = problem.to_points(offset), np.sign(offset)
    min_decimals = 2 - np.floor(np.log10(problem.deviations)).clip(max=0)
    for extra_decimals in range(MAX_EXTRA_DECIMALS + 1):
        scale = 10.0 ** (min_decimals + extra_decimals)
        rounded = np.where(offset != 0, signs * np.ceil(signs * exact * scale) / scale, exact)
        if (problem.predict_points(rounded[None])[0] > 0.5) != (problem.prediction > 0.5):
            return rounded
    return exact


class CounterfactualPresenter(LocalPresenter):
    @property
    def counterfactual(self) -> RoundedCounterfactual:
        """Raises `LookupError` if the search found none."""
        return self.context.get_cached(round_counterfactual)

    @property
    def free_axis(self) -> int:
        """The first axis of the plane along which the example may move."""
        return 1 if self.params.free == "up" else 0

    def format_exact(self, value: Decimal, flags: str = "") -> str:
        """`value` with every digit, since rounding it again may put it back across the boundary."""
        quantum = min(0, int(value.normalize().as_tuple().exponent))
        return create_text([PrintedNumber(value, quantum, flags, self.localizer.decimal_mark)])
