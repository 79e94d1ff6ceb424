"""A table, and the models that are trained on it to be explained."""

from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from passo.algorithms.arrays import Floats, Ints, create_rng, subsample_evenly
from passo.algorithms.black_boxes import Model, fit_model
from passo.algorithms.network.training import split_holdout
from passo.i18n import InputError, _
from passo.problems.decisions import generate_correlated_loans, generate_doses, generate_loans
from passo.problems.table import Table
from passo.sdk.explanations.params import MAX_ATTRIBUTES, BlackBoxParams
from passo.sdk.tables.problem import TableProblem

TABLE_GENERATORS = {"loans": generate_loans, "twins": generate_correlated_loans, "doses": generate_doses}
MAX_CATEGORIES = 30
TEST_FRACTION = 1 / 3
MAX_TRAINING_ROWS = 2000
MAX_TEST_ROWS = 500

BlackBoxParamsT = TypeVar("BlackBoxParamsT", bound=BlackBoxParams, covariant=True)


class BlackBoxProblem(TableProblem[BlackBoxParamsT]):
    """Each class has a one-versus-rest model, which is trained on first use."""

    def __init__(self, params: BlackBoxParamsT) -> None:
        super().__init__(params)
        self._models: dict[int, Model] = {}  # by class index

    def load_built_in_table(self) -> Table:
        return TABLE_GENERATORS[self.params.dataset](self.params.seed)

    @cached_property
    def x(self) -> Floats:
        """The attributes' codes, with shape (row count, attribute count)."""
        return np.column_stack([attribute.codes for attribute in self.attributes])

    @property
    def class_count(self) -> int:
        return len(self.target.categories or ())

    @cached_property
    def class_index(self) -> int:
        """The explained class: by default, the last."""
        return (self.params.explained_class or self.class_count) - 1

    @cached_property
    def _holdout_split(self) -> tuple[Ints, Ints]:
        return split_holdout(self.y, TEST_FRACTION)

    @cached_property
    def training_indices(self) -> Ints:
        return subsample_evenly(self._holdout_split[0], MAX_TRAINING_ROWS)

    @cached_property
    def test_indices(self) -> Ints:
        return subsample_evenly(self._holdout_split[1], MAX_TEST_ROWS)

    def validate(self) -> None:
        super().validate()
        if len(self.attributes) > MAX_ATTRIBUTES:
            message = _("Choose at most {limit} attributes: this table has {n}.")
            raise InputError(message, field="table", limit=MAX_ATTRIBUTES, n=len(self.attributes))
        for attribute in self.attributes:
            if len(attribute.categories or ()) > MAX_CATEGORIES:
                message = _("The column {column} has more than {limit} categories. Leave it out.")
                raise InputError(message, field="table", column=attribute.name, limit=MAX_CATEGORIES)
        if len(self.test_indices) == 0:
            message = _("Some class needs at least three examples, so that one can be held out.")
            raise InputError(message, field="table")
        if self.params.explained_class > self.class_count:
            message = _("The table has only {n} classes.")
            raise InputError(message, field="explained_class", n=self.class_count)

    def get_class_indicator(self, class_index: int) -> Floats:
        """1 for each row of that class, and 0 for the others."""
        return np.asarray(self.y == class_index, dtype=float)

    def predict_probability(self, rows: Floats) -> Floats:
        """The black box: the probability of the explained class for each of `rows`."""
        return self._predict_class_probability(self.class_index, rows)

    def predict_classes(self, rows: Floats) -> Ints:
        """The index of the most probable class for each of `rows`."""
        columns = [self._predict_class_probability(index, rows) for index in range(self.class_count)]
        return np.asarray(np.column_stack(columns).argmax(axis=1))

    def _predict_class_probability(self, class_index: int, rows: Floats) -> Floats:
        if self.class_count == 2 and class_index == 0:  # two classes need only one model
            return 1 - self._predict_class_probability(1, rows)
        if class_index not in self._models:
            self._models[class_index] = self._fit_model(class_index)
        return self._models[class_index](rows)

    def _fit_model(self, class_index: int) -> Model:
        x = self.x[self.training_indices]
        y = self.get_class_indicator(class_index)[self.training_indices]
        category_counts = [len(attribute.categories or ()) for attribute in self.attributes]
        return fit_model(self.params.model, x, category_counts, y, create_rng(self.params.seed, "algorithm"))


BlackBoxProblemT = TypeVar("BlackBoxProblemT", bound=BlackBoxProblem[Any], covariant=True)
