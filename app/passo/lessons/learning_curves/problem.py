"""The learning-curve lesson's parameters, and the order and sizes of its training sets."""

from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import GOLDEN_RATIO_CONJUGATE
from passo.algorithms.learning_curves import estimate_noise_variance
from passo.problems.samples import SOURCES
from passo.sdk import MAX_POINTS, FormField, Ints, _, create_rng
from passo.sdk.points import PointForm, PointParams, TrainValidationProblem, create_data_field


class LearningCurveParams(PointParams):
    shape: Annotated[Literal["wave", "long-wave"], create_data_field(SOURCES)] = "long-wave"
    degree: Annotated[int, Field(ge=0, le=15), FormField(_("Degree"), is_primary=True, slider_step=1)] = 1
    most: Annotated[
        int | None, Field(ge=2, le=MAX_POINTS), FormField(_("Most examples"), is_primary=True)
    ] = None


class LearningCurveProblem(TrainValidationProblem[LearningCurveParams]):
    min_point_count = 6

    @cached_property
    def training_rows(self) -> Ints:
        """The training rows in the order that they are added. Every prefix is evenly spread over x."""
        rows = self.split_indices[0]
        start = create_rng(self.params.seed, "algorithm").random()
        # A golden-ratio sequence has low discrepancy: each term falls in one of the widest intervals.
        fractions = (start + GOLDEN_RATIO_CONJUGATE * np.arange(3 * len(rows))) % 1
        indices = [*(fractions * len(rows)).astype(int).tolist(), *range(len(rows))]
        return rows[list(dict.fromkeys(indices))][: self.params.most]

    @property
    def validation_rows(self) -> Ints:
        return self.split_indices[1]

    @cached_property
    def sizes(self) -> list[int]:
        """The sizes of the training set. Each is a quarter larger than the last, and at least one larger."""
        sizes, max_size = [2], len(self.training_rows)
        while sizes[-1] < max_size:
            sizes.append(min(sizes[-1] + max(1, sizes[-1] // 4), max_size))
        return sizes

    @cached_property
    def noise_variance(self) -> float:
        return estimate_noise_variance(self.sample.x)


class LearningCurveForm(PointForm[LearningCurveProblem]):
    def get_hidden_fields(self) -> set[str]:
        return set()  # `seed` also orders the training rows
