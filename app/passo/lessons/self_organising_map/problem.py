"""The self-organising map's parameters, lattice and form."""

import math
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import compute_mean_and_std, compute_squared_distances
from passo.algorithms.self_organising_map import (
    InputStep,
    Schedule,
    compute_neighborhood,
    compute_quantization_error,
    compute_topographic_error,
)
from passo.problems.samples import SOURCES, Sample, SampleSource
from passo.sdk import Floats, FormField, _
from passo.sdk.points import PointForm, PointParams, PointProblem, create_data_field

MAX_EVALUATED_POINTS = 500
MAP_SOURCES = {
    "square": SampleSource(_("A square"), lambda rng: Sample(rng.uniform(0, 10, (150, 2)).round(1))),
    **SOURCES,
}


class MapParams(PointParams):
    shape: Annotated[Literal["square", "rings", "moons", "three"], create_data_field(MAP_SOURCES)] = "square"
    columns: Annotated[int, Field(ge=2, le=40), FormField(_("Columns"), is_primary=True)] = 4
    rows: Annotated[int, Field(ge=1, le=12), FormField(_("Rows"), is_primary=True)] = 4
    width: Annotated[float | None, Field(ge=0.01, le=100), FormField(_("First σ"), is_primary=True)] = None
    rate: Annotated[float, Field(ge=0.001, le=1), FormField(_("First η"))] = 0.5
    ordering: Annotated[int, Field(ge=5, le=20_000), FormField(_("Inputs for ordering"))] = 500
    converging: Annotated[int, Field(ge=1, le=20_000), FormField(_("Inputs for converging"))] = 700
    standardise: Annotated[bool, FormField(_("Standardise first"))] = False


class MapProblem(PointProblem[MapParams]):
    sources = MAP_SOURCES

    @cached_property
    def units(self) -> Floats:
        """The divisor of each coordinate in a distance: its standard deviation, or 1."""
        return compute_mean_and_std(self.sample.x)[1] if self.params.standardise else np.ones(2)

    @cached_property
    def lattice(self) -> Floats:
        """Each neuron's (column, row), in row-major order."""
        rows, columns = range(self.params.rows), range(self.params.columns)
        return np.array([(column, row) for row in rows for column in columns], dtype=float)

    @property
    def schedule(self) -> Schedule:
        params = self.params
        initial_sigma = params.width or max(params.columns, params.rows) / 2
        return Schedule(params.rate, initial_sigma, params.ordering, params.converging)

    def compute_h(self, step: InputStep) -> Floats:
        """The neighbourhood h of the winner of `step`, shape (neurons,)."""
        d_squared = compute_squared_distances(self.lattice[[step.i]], self.lattice)[0]
        return compute_neighborhood(d_squared, step.sigma)

    def compute_quantization_error(self, w: Floats) -> float:
        return compute_quantization_error(self._evaluated_points, w / self.units)

    def compute_topographic_error(self, w: Floats) -> float:
        return compute_topographic_error(self._evaluated_points, w / self.units, self.lattice)

    @cached_property
    def _evaluated_points(self) -> Floats:
        """The evenly spaced sample of the points on which errors are measured, divided by `units`."""
        stride = math.ceil(len(self.sample.x) / MAX_EVALUATED_POINTS)
        return self.sample.x[::stride] / self.units


class MapForm(PointForm[MapProblem]):
    def get_hidden_fields(self) -> set[str]:
        return set()  # `seed` also draws the initial weights and the inputs

    def get_display_value(self, name: str) -> Any:
        return self.problem.schedule.initial_sigma if name == "width" else super().get_display_value(name)
