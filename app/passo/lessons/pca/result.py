"""The principal components of a recorded run."""

from collections.abc import Sequence
from typing import NamedTuple

from passo.algorithms.arrays import Floats
from passo.algorithms.pca import (
    CovarianceComputed,
    FirstComponentFound,
    PcaStep,
    SecondComponentFound,
    compute_unit_vector,
)
from passo.lessons.pca.problem import PcaProblem
from passo.sdk import RunResult, find_last_step


class Decomposition(NamedTuple):
    S: Floats  # the covariance matrix
    first: FirstComponentFound
    second: SecondComponentFound

    @property
    def explained_fraction(self) -> float:
        """The fraction of the total variance that lies along the first component."""
        return self.first.variance / (self.first.variance + self.second.variance)


def find_decomposition(steps: Sequence[object]) -> Decomposition:
    return Decomposition(
        find_last_step(steps, CovarianceComputed).S,
        find_last_step(steps, FirstComponentFound),
        find_last_step(steps, SecondComponentFound),
    )


def build_result(problem: PcaProblem, steps: Sequence[PcaStep]) -> RunResult:
    decomposition = find_decomposition(steps)
    first, second = decomposition.first, decomposition.second
    values = {
        "covariance": decomposition.S,
        "components": [compute_unit_vector(first.angle), compute_unit_vector(second.angle)],
        "variances": [first.variance, second.variance],
        "explained": decomposition.explained_fraction,
        "scores": first.x @ compute_unit_vector(first.angle),
        "reconstruction": steps[-1].x,
    }
    return RunResult("finished", values)
