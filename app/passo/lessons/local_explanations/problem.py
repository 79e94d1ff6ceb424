"""The parameters of the lesson on local explanations, and the example that they select."""

from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import compute_mean_and_std, subsample_evenly
from passo.sdk import Floats, FormField, InputError, Pair, RowNumber, _
from passo.sdk.explanations import (
    BlackBoxParams,
    BlackBoxProblem,
    ColumnNumber,
    DatasetName,
    ModelField,
    create_black_box_dataset_field,
)

MAX_SHAPLEY_ATTRIBUTES = 10
MAX_BACKGROUND_ROWS = 120
DEFAULT_ROW_INDEX = 49  # in a built-in table: a loan that is narrowly refused
RING_DIRECTION_COUNT = 360

Method = Literal["lime", "shapley", "counterfactual"]
METHOD_TITLES = {"lime": "LIME", "shapley": _("Shapley values"), "counterfactual": _("Counterfactual")}
FreeAxes = Literal["both", "across", "up"]
FREE_AXES_TITLES = {
    "both": _("Both attributes"),
    "across": _("Only the one across"),
    "up": _("Only the one up"),
}


class LocalParams(BlackBoxParams):
    dataset: Annotated[DatasetName, create_black_box_dataset_field("query", "across", "up")] = "loans"
    method: Annotated[Method, FormField(_("Method"), is_primary=True, choices=METHOD_TITLES)] = "lime"
    model: ModelField = "network"
    row: Annotated[RowNumber | None, FormField(_("Row"), is_primary=True, resets=("query",))] = None
    width: Annotated[float, Field(ge=0.2, le=100), FormField(_("Kernel width"))] = 0.5
    samples: Annotated[int, Field(ge=10, le=5000), FormField(_("Samples"))] = 300
    across: Annotated[ColumnNumber | None, FormField(_("Across"), resets=("query",))] = None
    up: Annotated[ColumnNumber | None, FormField(_("Up"), resets=("query",))] = None
    free: Annotated[FreeAxes, FormField(_("May change"), choices=FREE_AXES_TITLES)] = "both"
    query: Annotated[Pair | None, FormField(_("The example's two values"), notation="vector")] = None


class LocalProblem(BlackBoxProblem[LocalParams]):
    """LIME and the counterfactual vary two numeric attributes, which form the plane.

    A point is a pair of their values. An offset is its difference from the example, in standard deviations.
    """

    @cached_property
    def numeric_columns(self) -> list[int]:
        return [index for index, attribute in enumerate(self.attributes) if not attribute.categories]

    @cached_property
    def plane_columns(self) -> list[int]:
        """The indices of the horizontal and vertical attributes. Fewer, if the table lacks numeric ones."""
        horizontal = self._find_numeric_column(self.params.across)
        vertical = self._find_numeric_column(self.params.up)
        defaults = (index for index in self._rank_default_columns() if index not in (horizontal, vertical))
        choices = (horizontal, None if vertical == horizontal else vertical)
        columns = [next(defaults, None) if index is None else index for index in choices]
        return [index for index in columns if index is not None]

    @cached_property
    def row_index(self) -> int:
        if self.params.row:
            return self.params.find_row_index(self.params.row, len(self.y), "row")
        return 0 if self.params.table else DEFAULT_ROW_INDEX

    @property
    def row_number(self) -> int:
        return self.params.get_row_number(self.row_index)

    @cached_property
    def example(self) -> Floats:
        """The row to explain, with `query` as its point on the plane."""
        example: Floats = self.x[self.row_index].copy()
        if self.params.query and len(self.plane_columns) == 2:
            example[self.plane_columns] = self.params.query
        return example

    @property
    def example_point(self) -> Floats:
        return self.example[self.plane_columns]

    @property
    def should_explain_predicted_class(self) -> bool:
        """False for two classes, because one probability already explains both."""
        return self.class_count > 2 and not self.params.explained_class

    @cached_property
    def class_index(self) -> int:
        if self.should_explain_predicted_class:
            return int(self.predict_classes(self.example[None])[0])
        return super().class_index

    @cached_property
    def prediction(self) -> float:
        """The probability of the explained class for the example."""
        return float(self.predict_probability(self.example[None])[0])

    @cached_property
    def deviations(self) -> Floats:
        """The standard deviations of the plane's attributes."""
        return compute_mean_and_std(self.x[:, self.plane_columns])[1]

    @property
    def background(self) -> Floats:
        """The training rows that Shapley values average over."""
        return self.x[subsample_evenly(self.training_indices, MAX_BACKGROUND_ROWS)]

    @property
    def search_directions(self) -> Floats:
        """The unit offsets that `free` allows a counterfactual, with shape (direction count, 2)."""
        count = RING_DIRECTION_COUNT if self.params.free == "both" else 2
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
        if self.params.free == "up":
            angles += np.pi / 2
        return np.column_stack([np.cos(angles), np.sin(angles)]).round(15)

    def validate(self) -> None:
        super().validate()
        params, attribute_count = self.params, len(self.attributes)
        if params.row:
            params.find_row_index(params.row, len(self.y), "row")
        if params.method == "shapley" and attribute_count > MAX_SHAPLEY_ATTRIBUTES:
            message = _(
                "Each attribute doubles the coalitions, so Shapley values take at most {limit}. This table has {n}."
            )
            raise InputError(message, field="method", limit=MAX_SHAPLEY_ATTRIBUTES, n=attribute_count)
        if params.method != "shapley" and len(self.plane_columns) < 2:
            message = _("This method needs two numeric attributes. Shapley values take any kind.")
            raise InputError(message, field="method")

    def to_points(self, offsets: Floats) -> Floats:
        return self.example_point + offsets * self.deviations

    def predict_points(self, points: Floats) -> Floats:
        """The probability at each of `points`, with every other attribute as in the example."""
        rows = np.tile(self.example, (len(points), 1))
        rows[:, self.plane_columns] = points
        return self.predict_probability(rows)

    def predict_offsets(self, offsets: Floats) -> Floats:
        return self.predict_points(self.to_points(offsets))

    def _find_numeric_column(self, number: int | None) -> int | None:
        """The index of the attribute with that `number`, if it exists and is numeric."""
        return number - 1 if number and number - 1 in self.numeric_columns else None

    def _rank_default_columns(self) -> list[int]:
        """The numeric attributes. In a user's table, those most correlated with the last class come first."""
        if not self.params.table:
            return self.numeric_columns
        mean, deviation = compute_mean_and_std(self.x)
        scores = np.abs(self.get_class_indicator(self.class_count - 1) @ ((self.x - mean) / deviation))
        return sorted(self.numeric_columns, key=lambda index: -scores[index])
