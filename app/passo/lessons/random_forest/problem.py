"""The random forest lesson's parameters, data and form."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.decision_tree.impurity import Examples
from passo.problems.samples import SOURCES, create_fixed_source
from passo.sdk import Floats, FormField, Pair, _
from passo.sdk.points import ClassificationParams, ClassificationProblem, PointForm, create_data_field

TWELVE_POINTS = [
    (1, 3),
    (3, 1),
    (2, 7),
    (4, 4),
    (6, 2),
    (1, 5),
    (9, 3),
    (10, 6),
    (8, 5),
    (8, 8),
    (5, 9),
    (6, 6),
]
FOREST_SOURCES = {
    "twelve": create_fixed_source(_("Twelve points"), TWELVE_POINTS, [0] * 6 + [1] * 6),
    **SOURCES,
}
TWELVE_POINTS_QUERY = (4.8, 5.8)
METHODS = {"forest": _("Random forest"), "bagging": _("Plain bagging")}


class ForestParams(ClassificationParams):
    shape: Annotated[
        Literal["twelve", "noisy", "moons", "rings", "three", "xor"],
        create_data_field(FOREST_SOURCES, "query"),
    ] = "twelve"
    method: Annotated[
        Literal["forest", "bagging"], FormField(_("Method"), is_primary=True, choices=METHODS)
    ] = "forest"
    trees: Annotated[int, Field(ge=1, le=200), FormField(_("Trees"), is_primary=True)] = 7
    depth: Annotated[int, Field(ge=1, le=30), FormField(_("Greatest depth"))] = 8
    bootstrap: Annotated[bool, FormField(_("Bootstrap"))] = True
    query: Annotated[Pair | None, FormField(_("Query"), notation="vector")] = None


class ForestProblem(ClassificationProblem[ForestParams]):
    sources = FOREST_SOURCES

    @cached_property
    def examples(self) -> Examples:
        sample = self.sample
        return Examples(sample.x, sample.y.astype(float), np.ones(2, dtype=bool), sample.class_count, "gini")

    @cached_property
    def query(self) -> Floats:
        """The point that the forest classifies."""
        params = self.params
        default = TWELVE_POINTS_QUERY if params.shape == "twelve" and not params.points else self.center_point
        return np.array(params.query or default)


class ForestForm(PointForm[ForestProblem]):
    def get_hidden_fields(self) -> set[str]:
        """None, because the forest depends on `seed` even if the points do not."""
        return set()

    def get_display_value(self, name: str) -> Any:
        return self.problem.query.tolist() if name == "query" else super().get_display_value(name)
