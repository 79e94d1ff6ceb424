"""The cross-validation lesson's parameters, folds and candidate hyperparameters."""

from functools import cached_property
from itertools import product
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.cross_validation import Fold, Hyperparameters, Scheme, reserve_test_set, split_folds
from passo.lessons.cross_validation.model import MAX_NEIGHBORS
from passo.lessons.cross_validation.samples import CROSS_VALIDATION_SOURCES
from passo.sdk import FormField, InputError, Ints, _, create_rng
from passo.sdk.points import ClassificationParams, ClassificationProblem, PointForm, create_data_field

MAX_POWER = 2
SCHEME_LABELS = {
    "hold-out": _("Hold-out"),
    "k-fold": _("k-fold"),
    "stratified": _("Stratified"),
    "time": _("Time series"),
}
SEARCH_LABELS = {"none": _("No search"), "grid": _("Grid search"), "random": _("Random search")}

Shape = Literal["twenty", "sorted", "drifting", "noisy", "three"]
Search = Literal["none", "grid", "random"]


class CrossValidationParams(ClassificationParams):
    shape: Annotated[Shape, create_data_field(CROSS_VALIDATION_SOURCES)] = "twenty"
    scheme: Annotated[Scheme, FormField(_("Split"), is_primary=True, choices=SCHEME_LABELS)] = "k-fold"
    folds: Annotated[int, Field(ge=2, le=20), FormField(_("Folds"), is_primary=True)] = 5
    shuffle: Annotated[bool, FormField(_("Shuffle first"))] = True
    search: Annotated[Search, FormField(_("Tuning"), choices=SEARCH_LABELS)] = "none"
    k: Annotated[int, Field(ge=1, le=MAX_NEIGHBORS), FormField(_("Neighbours k"))] = 3
    side: Annotated[int, Field(ge=2, le=6), FormField(_("Trials: the square of"))] = 3


class CrossValidationProblem(ClassificationProblem[CrossValidationParams]):
    sources = CROSS_VALIDATION_SOURCES
    min_point_count = 4

    @property
    def is_search(self) -> bool:
        return self.params.search != "none"

    @property
    def has_temporal_leakage(self) -> bool:
        """Whether a model trains on days later than those that it is tested on."""
        params = self.params
        return params.shape == "drifting" and not params.points and params.scheme != "time"

    @cached_property
    def final_split(self) -> tuple[Ints, Ints]:
        """The indices that the folds divide, and those of the test set, which is empty without a search."""
        params, count = self.params, len(self.sample.y)
        if params.shuffle and params.scheme != "time":
            order = create_rng(params.seed, "algorithm").random(count).argsort()
        else:
            order = np.arange(count)
        return reserve_test_set(order) if self.is_search else (order, order[:0])

    @property
    def development_indices(self) -> Ints:
        return self.final_split[0]

    @property
    def test_indices(self) -> Ints:
        return self.final_split[1]

    @cached_property
    def folds(self) -> list[Fold]:
        return split_folds(self.development_indices, self.sample.y, self.params.scheme, self.params.folds)

    @cached_property
    def candidates(self) -> list[Hyperparameters]:
        """The `side`² hyperparameters that a search tries, from points of the unit square."""
        params = self.params
        if params.search == "grid":
            points = np.array(list(product(np.linspace(0, 1, params.side), repeat=2)))
        else:
            points = create_rng(params.seed + 1, "algorithm").random((params.side**2, 2))
        return [(1 + round(u * (MAX_NEIGHBORS - 1)), round(MAX_POWER * v, 1)) for u, v in points.tolist()]

    def validate(self) -> None:
        super().validate()
        max_folds = len(self.development_indices)
        if self.params.scheme == "time":
            max_folds -= 1  # the first fold needs an earlier example to train on
        if self.params.scheme != "hold-out" and self.params.folds > max_folds:
            raise InputError(_("These examples fill at most {n} folds."), field="folds", n=max_folds)


class CrossValidationForm(PointForm[CrossValidationProblem]):
    def get_hidden_fields(self) -> set[str]:
        """`seed` is always visible, because it also determines the shuffle and the random search."""
        hidden_fields = {"k"} if self.problem.is_search else {"side"}
        if self.params.scheme == "hold-out":
            hidden_fields.add("folds")
        if self.params.scheme == "time":
            hidden_fields.add("shuffle")
        return hidden_fields
