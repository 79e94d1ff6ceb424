"""Exact Shapley values of a prediction (Shapley, 1953;
Štrumbelj and Kononenko, 2014).

f    the model: from rows to probabilities
x    the example to explain, with n attributes
p    the model's predictions
j    the index of an attribute
S    a coalition of attributes: bit j is set if j is a member
v    v[S] is the mean prediction over the background rows, with
     the attributes in S set to their values in x
phi  φ, each attribute's Shapley value
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from passo.algorithms.arrays import Floats, copy_read_only
from passo.algorithms.black_boxes import Model
from passo.algorithms.steps import Step

# With more attributes, only one step is recorded for each coalition size.
MAX_DETAILED_ATTRIBUTES = 4


class ShapleyStarted(Step, tag="start"):
    pass


class CoalitionEvaluated(Step, tag="value"):
    S: int
    value: float


class AttributeStep(Step):
    j: int


class ContributionComputed(AttributeStep, tag="margin"):
    S: int
    contribution: float


class ShapleyValueComputed(AttributeStep, tag="share"):
    phi: float


class ShapleyValuesSummed(Step, tag="finished"):
    v: Floats
    phi: list[float]
    total: float


def shapley(f: Model, x: Floats, background: Floats) -> Iterator[Step]:
    # [start] take the example x
    n = len(x)
    yield ShapleyStarted()

    # [value] for each coalition S, find v(S)
    v = np.zeros(2**n)
    for size in range(n + 1):
        coalitions = list_coalitions(n, size)
        v[coalitions] = evaluate_coalitions(f, x, background, coalitions)
        for S in coalitions:
            yield CoalitionEvaluated(S, float(v[S]))

    phi = [0.0] * n
    # [] for each attribute j:
    for j in range(n):
        # [margin] for each S without j: v(S + j) − v(S)
        contributions = {}
        for S in list_coalitions_without(j, n):
            contributions[S] = float(v[add_member(S, j)] - v[S])
            yield ContributionComputed(j, S, contributions[S])

        # [share] φ ← their weighted mean
        for S, contribution in contributions.items():
            phi[j] += compute_weight(S, n) * contribution
        yield ShapleyValueComputed(j, phi[j])

    # [finished] Σ φ = f(x) − the mean prediction
    total = sum(phi)
    yield ShapleyValuesSummed(copy_read_only(v), phi, total)


def evaluate_coalitions(
    f: Model, x: Floats, background: Floats, coalitions: list[int]
) -> Floats:
    """v(S) for each S of `coalitions`, from one call of `f`."""
    n = len(x)
    is_member = np.array(coalitions)[:, None, None] >> np.arange(n) & 1
    rows = np.where(is_member, x, background)  # (coalitions, background, n)
    p = f(rows.reshape(-1, n)).reshape(len(coalitions), -1)
    return np.asarray(p.mean(axis=1))


def compute_weight(S: int, n: int) -> float:
    """|S|! (n − |S| − 1)! / n!: the fraction of orders in which j's predecessors are S."""
    return 1 / (n * math.comb(n - 1, S.bit_count()))


def has_member(S: int, j: int) -> bool:
    return S >> j & 1 == 1


def add_member(S: int, j: int) -> int:
    return S | 1 << j


def list_coalitions(n: int, size: int) -> list[int]:
    """The coalitions of `size` out of `n` attributes, in ascending order."""
    return [S for S in range(2**n) if S.bit_count() == size]


def list_coalitions_without(j: int, n: int) -> list[int]:
    """The coalitions that lack attribute `j`, the smallest first."""
    bit = 1 << j
    return sorted((S for S in range(2**n) if not S & bit), key=int.bit_count)


def should_record_details(n: int) -> bool:
    return n <= MAX_DETAILED_ATTRIBUTES


def select_recorded_steps(steps: Iterable[Step], n: int) -> Iterator[Step]:
    """With many attributes, omit the contributions, and every coalition but
    the last of each size."""
    is_detailed = should_record_details(n)
    last_coalitions = {2**n - 2 ** (n - size) for size in range(n + 1)}
    for step in steps:
        if isinstance(step, CoalitionEvaluated):
            if is_detailed or step.S in last_coalitions:
                yield step
        elif is_detailed or not isinstance(step, ContributionComputed):
            yield step
