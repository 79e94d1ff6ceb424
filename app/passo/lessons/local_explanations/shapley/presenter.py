"""What the components, narrator and questions on Shapley values share."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.local_explanations.shapley import (
    ShapleyValuesSummed,
    add_member,
    has_member,
    list_coalitions,
    should_record_details,
)
from passo.lessons.local_explanations.presenter import LocalPresenter
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import Step, ViewContext, find_last_step
from passo.sdk.formatting import format_subscript


def _group_coalitions_by_size(problem: LocalProblem, steps: Sequence[Step]) -> list[list[int]]:
    n = len(problem.attributes)
    return [list_coalitions(n, size) for size in range(n + 1)]


def _get_max_member_length(attribute_count: int, coalition_size: int) -> int:
    """The number of characters of each member's name that fit in a coalition's box."""
    lengths = {1: 14, 2: 30 // attribute_count - 1, 3: 7} if attribute_count < 4 else {1: 11, 2: 4, 3: 4}
    return lengths.get(coalition_size, 9)


def format_attribute_symbol(j: int) -> str:
    return f"x{format_subscript(j + 1)}"


class ShapleyPresenter(LocalPresenter):
    """`n`, `j`, `S`, `v` and `phi` are as in the algorithm's glossary."""

    def __init__(self, context: ViewContext[LocalProblem, Step]) -> None:
        super().__init__(context)
        last = find_last_step(self.steps, ShapleyValuesSummed)
        self.n, self.v, self.phi = len(self.column_names), last.v, last.phi
        self.is_detailed = should_record_details(self.n)
        self.coalitions_by_size = context.get_cached(_group_coalitions_by_size)
        shortest_length = min(_get_max_member_length(self.n, size) for size in range(1, self.n + 1))
        are_names_ambiguous = len({name[:shortest_length] for name in self.column_names}) < self.n
        self.should_use_symbols = self.is_detailed and are_names_ambiguous

    def format_coalition(self, S: int) -> str:
        """The members' truncated names, or their symbols if truncation makes any two names equal."""
        max_length = _get_max_member_length(self.n, S.bit_count())
        names = [
            format_attribute_symbol(j) if self.should_use_symbols else name[:max_length]
            for j, name in enumerate(self.column_names)
            if has_member(S, j)
        ]
        return "+".join(names) or "∅"

    def compute_contribution(self, j: int, S: int) -> float:
        return float(self.v[add_member(S, j)] - self.v[S])

    def group_contributions(self, j: int) -> list[list[float]]:
        """The marginal contributions of attribute `j`, by the size of the coalition that it joins."""
        return [
            [self.compute_contribution(j, S) for S in coalitions if not has_member(S, j)]
            for coalitions in self.coalitions_by_size[:-1]
        ]

    def compute_mean_contributions(self, j: int) -> list[float]:
        """The mean contribution of attribute `j` for each coalition size."""
        return [float(np.mean(contributions)) for contributions in self.group_contributions(j)]
