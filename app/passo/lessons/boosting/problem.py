"""The boosting lesson's parameters, data and form."""

from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.polynomials import compute_mean_square
from passo.problems.samples import SOURCES, create_fixed_source, create_moons_source
from passo.sdk import Floats, FormField, _
from passo.sdk.points import ClassificationParams, ClassificationProblem, PointForm, create_data_field

TEN_POINTS = [(1, 5), (2, 2), (3, 3), (4, 8), (5, 6), (6, 9), (7, 1), (8, 7), (9, 10), (10, 4)]
BOOSTING_SOURCES = {
    "ten": create_fixed_source(_("Ten points"), TEN_POINTS, [1, 1, 0, 1, 0, 1, 0, 1, 0, 0]),
    "corners": create_fixed_source(_("XOR's four corners"), [(0, 0), (0, 1), (1, 0), (1, 1)], [0, 1, 1, 0]),
    "mislabelled": create_moons_source(_("Moons, two mislabelled"), 0.15, 60, flipped_count=2),
    **SOURCES,
}


class BoostingParams(ClassificationParams):
    shape: Annotated[
        Literal["ten", "rings", "moons", "mislabelled", "corners", "wave"],
        create_data_field(BOOSTING_SOURCES),
    ] = "ten"
    rounds: Annotated[int, Field(ge=1, le=300), FormField(_("Rounds"), is_primary=True)] = 3
    depth: Annotated[int, Field(ge=1, le=4), FormField(_("Greatest depth"), is_primary=True)] = 1
    rate: Annotated[float, Field(gt=0, le=1), FormField(_("Rate η"), is_primary=True)] = 0.5


class BoostingProblem(ClassificationProblem[BoostingParams]):
    """Points with two classes select AdaBoost, and points with none select gradient boosting."""

    sources = BOOSTING_SOURCES
    class_counts = (0, 2)

    @property
    def is_classification(self) -> bool:
        return self.sample.class_count > 0

    @property
    def inputs(self) -> Floats:
        """The algorithm's x: both coordinates, or for regression the first."""
        return self.sample.x if self.is_classification else self.sample.x[:, :1]

    @cached_property
    def targets(self) -> Floats:
        """The algorithm's y: −1 or +1, or for regression the second coordinate."""
        return 2.0 * self.sample.y - 1 if self.is_classification else self.sample.x[:, 1]

    def compute_error(self, F: Floats) -> float:
        """The fraction of the examples that the outputs `F` misclassify, or their mean squared error."""
        if self.is_classification:
            return float(np.mean((F > 0) != (self.targets > 0)))
        return compute_mean_square(F - self.targets)


class BoostingForm(PointForm[BoostingProblem]):
    def get_hidden_fields(self) -> set[str]:
        names = super().get_hidden_fields()
        return names | {"rate"} if self.problem.is_classification else names
