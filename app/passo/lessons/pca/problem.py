"""The PCA lesson's parameters and data sets."""

from typing import Annotated, Literal

import numpy as np

from passo.problems.samples import SOURCES, Sample, SampleSource, create_fixed_source, create_gaussian_source
from passo.sdk import FormField, InputError, _
from passo.sdk.points import PointParams, PointProblem, create_data_field


def _generate_people(rng: np.random.Generator) -> Sample:
    """Weights and heights that share one latent factor, and whose scales differ a hundredfold."""
    size, build = rng.normal(size=(2, 50))
    weights = (70 + 10 * size + 6 * build).round()
    heights = (1.7 + 0.09 * size).round(2)
    return Sample(np.column_stack([weights, heights]), axes=(_("weight (kg)"), _("height (m)")))


PCA_SOURCES = {
    "six": create_fixed_source(_("Six points"), [(2, 1), (3, 4), (5, 3), (5, 5), (7, 6), (8, 5)]),
    "slanted": create_gaussian_source(_("A slanting cloud"), [(3, 2)], [[[2, -1.2], [0.3, 0.5]]], [0], 80),
    "people": SampleSource(_("Weight and height"), _generate_people),
    **SOURCES,
}
Shape = Literal["six", "slanted", "people", "rings", "moons"]


class PcaParams(PointParams):
    shape: Annotated[Shape, create_data_field(PCA_SOURCES)] = "six"
    standardise: Annotated[bool, FormField(_("Standardise first"), is_primary=True)] = False


class PcaProblem(PointProblem[PcaParams]):
    sources = PCA_SOURCES

    def validate(self) -> None:
        super().validate()
        if not np.ptp(self.sample.x, axis=0).any():
            message = _("The points are all the same, so no direction has any variance.")
            raise InputError(message, field="points")
