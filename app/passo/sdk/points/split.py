"""A split of the points into a training half and a validation half."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from passo.algorithms.arrays import Floats, Ints
from passo.i18n import Localizer
from passo.panels.base import LegendEntry, Role
from passo.panels.charts import Series
from passo.sdk.points.problem import PointParamsT, PointProblem

TRAINING_ROLE: Role = "class-0"
VALIDATION_ROLE: Role = "class-1"


class TrainValidationProblem(PointProblem[PointParamsT]):
    @cached_property
    def split_indices(self) -> tuple[Ints, Ints]:
        """The training rows and the validation rows. They alternate by x, so the row order has no effect."""
        order = self.sample.x[:, 0].argsort(kind="stable")
        return order[::2], order[1::2]


def create_split_legend(localizer: Localizer) -> list[LegendEntry]:
    return [
        LegendEntry(TRAINING_ROLE, localizer.format_message("training")),
        LegendEntry(VALIDATION_ROLE, localizer.format_message("validation"), "square"),
    ]


def create_error_series(localizer: Localizer, x: ArrayLike, errors: Floats) -> list[Series]:
    """The two error curves over `x`. `errors` has the shape (len(x), 2): training, then validation."""
    training, validation = (np.column_stack([x, column]) for column in errors.T)
    return [
        Series(training, TRAINING_ROLE, localizer.format_message("training")),
        Series(validation, VALIDATION_ROLE, localizer.format_message("validation"), dashed=True),
    ]
