"""The stacking lesson's parameters, its three base models, and its form."""

from functools import cached_property, partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import compute_mean_and_std
from passo.algorithms.stacking import (
    FOLD_COUNT,
    HoldOut,
    Learner,
    Method,
    Model,
    fit_knn_model,
    fit_linear_model,
    fit_tree_model,
    predict_with_models,
)
from passo.problems.samples import SOURCES, Sample, SampleSource, create_gaussian_source
from passo.sdk import Floats, FormField, Ints, Pair, _, create_rng
from passo.sdk.points import ClassificationParams, ClassificationProblem, PointForm, create_data_field

METHOD_NAMES = {"vote": _("Vote"), "stack": _("Meta-model"), "gate": _("Gate")}
MODEL_NAMES = (_("line"), _("tree"), _("k-NN"))
LINEAR_MODEL, TREE_MODEL, KNN_MODEL = range(3)  # indices into `MODEL_NAMES` and `StackingProblem.learners`


def _generate_patchwork(rng: np.random.Generator) -> Sample:
    """A slanting boundary on the left, which suits a line, and stripes on the right, which suit a tree."""
    x = rng.uniform((-3, -2), (3, 2), (200, 2)).round(2)
    y = np.where(x[:, 0] < 1, x[:, 1] > 0.7 * x[:, 0] + 0.7, (x[:, 1] > 1.4) | (x[:, 1] < -0.6))
    return Sample(x, y.astype(np.intp))


STACKING_SOURCES = {
    "overlap": create_gaussian_source(
        _("Two clouds, overlapping"), [(-0.7, -0.4), (0.7, 0.4)], 1, [0, 1], 200
    ),
    "patchwork": SampleSource(_("A patchwork"), _generate_patchwork),
    **SOURCES,
}


class StackingParams(ClassificationParams):
    shape: Annotated[
        Literal["patchwork", "overlap", "noisy", "rings", "xor"], create_data_field(STACKING_SOURCES, "query")
    ] = "patchwork"
    method: Annotated[Method, FormField(_("Combiner"), is_primary=True, choices=METHOD_NAMES)] = "stack"
    depth: Annotated[int, Field(ge=1, le=8), FormField(_("Depth of the tree"))] = 4
    k: Annotated[int, Field(ge=1, le=50), FormField(_("Neighbours k"))] = 31
    honest: Annotated[bool, FormField(_("Cross-validation"))] = True
    query: Annotated[Pair | None, FormField(_("Query"), notation="vector")] = None


class StackingProblem(ClassificationProblem[StackingParams]):
    sources = STACKING_SOURCES
    class_counts = (2,)
    min_point_count = 2 * FOLD_COUNT

    @cached_property
    def split_indices(self) -> tuple[Ints, Ints]:
        """The training rows and the test rows. Each has a random half of each class."""
        y = self.sample.y
        order = np.lexsort((create_rng(self.params.seed, "algorithm").random(len(y)), y))
        return np.sort(order[::2]), np.sort(order[1::2])

    @cached_property
    def hold_out(self) -> HoldOut:
        return HoldOut(self.standardize(self.sample.x), self.sample.y, *self.split_indices)

    @cached_property
    def learners(self) -> list[Learner]:
        return [
            fit_linear_model,
            partial(fit_tree_model, max_depth=self.params.depth),
            partial(fit_knn_model, k=self.params.k),
        ]

    @property
    def models(self) -> list[Model]:
        return list(map(self.hold_out.fit_model, self.learners))

    @cached_property
    def query(self) -> Floats:
        """The parameter `query`, or else the test example on which the models differ most."""
        if self.params.query:
            return np.array(self.params.query)
        ranges = np.ptp(self.hold_out.predict_test_set(*self.models), axis=1)
        test_rows = self.split_indices[1]
        return np.asarray(self.sample.x[test_rows[ranges.round(4).argmax()]])

    @cached_property
    def query_probabilities(self) -> Floats:
        """Each model's probability of class 1 at the query."""
        return np.asarray(predict_with_models(self.models, self.standardize(self.query[None]))[0])

    def standardize(self, points: Floats) -> Floats:
        """`points` in the models' units, which come from the training examples."""
        mean, deviation = self._scaling
        return (points - mean) / deviation

    @cached_property
    def _scaling(self) -> tuple[Floats, Floats]:
        return compute_mean_and_std(self.sample.x[self.split_indices[0]])


class StackingForm(PointForm[StackingProblem]):
    def get_hidden_fields(self) -> set[str]:
        """`seed` is always shown, because it also draws the test set."""
        return {"honest"} if self.params.method == "vote" else set()

    def get_display_value(self, name: str) -> Any:
        return self.problem.query.tolist() if name == "query" else super().get_display_value(name)
