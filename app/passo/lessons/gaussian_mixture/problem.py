"""The Gaussian-mixture lesson's parameters, data sets and form."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.problems.samples import SOURCES, create_fixed_source, create_gaussian_source
from passo.sdk import MAX_CLASSES, Floats, FormField, InputError, Pair, _, create_rng
from passo.sdk.points import PointForm, PointParams, PointProblem, create_data_field

MIXTURE_SOURCES = {
    "twelve": create_fixed_source(
        _("Twelve points"),
        [(1, 2), (2, 1), (2, 3), (3, 2), (1, 4), (4, 3), (5, 4), (6, 4), (7, 6), (6, 6), (8, 5), (9, 7)],
    ),
    "slanted": create_gaussian_source(
        _("Three slanting clouds"),
        [(-2, 0.6), (0, 0), (3, 0.4)],
        [[[1.1, 1.1], [-0.18, 0.18]], [[1.1, 1.1], [-0.18, 0.18]], [[0.6, 0], [0, 0.6]]],
        [0, 0, 0],
        120,
    ),
    "stray": create_fixed_source(
        _("A cloud and a stray point"),
        [(1, 2), (2, 1), (2, 3), (3, 2), (1, 4), (4, 3), (3, 4), (4, 1), (5, 2), (9, 6)],
    ),
    **SOURCES,
}
COVARIANCES = {"full": _("Any ellipse"), "fixed": _("Fixed at εI")}


class MixtureParams(PointParams):
    shape: Annotated[
        Literal["twelve", "slanted", "stray", "three", "moons"], create_data_field(MIXTURE_SOURCES, "means")
    ] = "twelve"
    k: Annotated[int, Field(ge=1, le=MAX_CLASSES), FormField("K", is_primary=True, resets=("means",))] = 2
    covariance: Annotated[
        Literal["full", "fixed"], FormField(_("Covariance"), is_primary=True, choices=COVARIANCES)
    ] = "full"
    epsilon: Annotated[float, Field(ge=1e-30, le=1e30), FormField("ε", is_primary=True)] = 0.01
    iterations: Annotated[int, Field(ge=1, le=1000), FormField(_("Most iterations"))] = 200
    means: Annotated[
        Annotated[list[Pair], Field(min_length=1, max_length=MAX_CLASSES)] | None,
        FormField(_("First means"), notation="rows"),
    ] = None


class MixtureProblem(PointProblem[MixtureParams]):
    sources = MIXTURE_SOURCES
    min_point_count = 3

    @cached_property
    def initial_means(self) -> Floats:
        """The given means, or else up to `k` distinct points drawn at random."""
        if self.params.means:
            return np.array(self.params.means)
        distinct_points = np.unique(self.sample.x, axis=0)
        order = create_rng(self.params.seed, "algorithm").random(len(distinct_points)).argsort()
        return distinct_points[order[: self.params.k]]

    def validate(self) -> None:
        super().validate()
        if not self.params.means and len(self.initial_means) < self.params.k:
            message = _("K cannot exceed the number of different points, which is {n}.")
            raise InputError(message, field="k", n=len(self.initial_means))


class MixtureForm(PointForm[MixtureProblem]):
    def get_hidden_fields(self) -> set[str]:
        return {"epsilon"} if self.params.covariance == "full" else set()

    def get_display_value(self, name: str) -> Any:
        if name == "means":
            return self.problem.initial_means.tolist()
        if name == "k":
            return len(self.problem.initial_means)
        return super().get_display_value(name)
