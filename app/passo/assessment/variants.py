"""Generates the parameter updates of numbered variants, so that the sheets of a worksheet are distinct."""

from random import Random
from typing import Any

from passo.sdk.lesson import AnyLesson
from passo.sdk.params import ParamUpdates
from passo.sdk.problem import Problem

MAX_VARIANTS = 40  # on one worksheet; these are kept distinct
MAX_RETRIES = 30
RETRY_SEED_STRIDE = 10**10  # greater than any variant number


class VariantSequence:
    """Variant n is generated from the seed n, unless that duplicates an earlier variant."""

    def __init__(self, lesson: AnyLesson, problem: Problem[Any]) -> None:
        self._lesson, self._problem = lesson, problem
        self._digests: dict[int, int] = {}  # by seed

    def generate_updates(self, number: int) -> ParamUpdates:
        return self._generate_from_seed(self._choose_seed(number))

    def _generate_from_seed(self, seed: int) -> ParamUpdates:
        create_variant = self._lesson.create_variant
        return create_variant(self._problem, Random(seed)) if create_variant else {}

    def _choose_seed(self, number: int) -> int:
        if number > MAX_VARIANTS or not self._is_duplicate(number):
            return number
        # A retry avoids the results of all the first seeds, so that it never duplicates a later variant.
        used_digests = {self._get_digest(seed) for seed in range(1, MAX_VARIANTS + 1)}
        for duplicate_number in filter(self._is_duplicate, range(1, number + 1)):
            seeds = [duplicate_number + attempt * RETRY_SEED_STRIDE for attempt in range(1, MAX_RETRIES + 1)]
            seed = next(
                (seed for seed in seeds if self._get_digest(seed) not in used_digests), duplicate_number
            )
            used_digests.add(self._get_digest(seed))
        return seed

    def _is_duplicate(self, number: int) -> bool:
        return any(self._get_digest(earlier) == self._get_digest(number) for earlier in range(1, number))

    def _get_digest(self, seed: int) -> int:
        """A hash of the updates that `seed` generates."""
        if seed not in self._digests:
            self._digests[seed] = hash(repr(self._generate_from_seed(seed)))
        return self._digests[seed]
