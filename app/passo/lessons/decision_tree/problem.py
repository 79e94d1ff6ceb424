"""The examples that the decision tree lesson derives from its table, and its form."""

from collections.abc import Mapping
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from passo.algorithms.decision_tree.growing import GrowthLimits
from passo.algorithms.decision_tree.impurity import Examples
from passo.lessons.decision_tree.params import MAX_DEPTH, TreeParams
from passo.problems.table import Table, Variable, encode_column, format_category
from passo.problems.tree_tables import load_built_in_table
from passo.sdk import InputError, Ints, Localizer, _, create_rng
from passo.sdk.tables import TableForm, TableProblem

MAX_CLASSES = 30
MAX_INFERRED_CLASSES = 12  # with no `task`, a numeric target with more distinct values selects regression
REDUCED_ERROR_HOLDOUT = 0.3  # the default `holdout` for reduced-error pruning
UNKNOWN_CATEGORY = -1.0
MAX_QUOTED_LENGTH = 40  # of the user's text in an error message


class TreeProblem(TableProblem[TreeParams]):
    """Any column can be the target. Rows with a missing value are excluded, so example indices skip them."""

    def load_built_in_table(self) -> Table:
        return load_built_in_table(self.params.dataset, self.params.seed)

    @property
    def table_key(self) -> object:
        return super().table_key, self.params.target

    @cached_property
    def complete_rows(self) -> list[int]:
        """For each example, the index of its row in `table`."""
        return [index for index, row in enumerate(self.table.rows) if None not in row]

    @property
    def incomplete_row_count(self) -> int:
        return len(self.table.rows) - len(self.complete_rows)

    @property
    def target_name(self) -> str:
        return self.params.target or self.table.columns[-1]

    @cached_property
    def attributes(self) -> list[Variable]:
        rows = [self.table.rows[index] for index in self.complete_rows]
        columns = zip(self.table.columns, zip(*rows, strict=True), strict=True)
        return [encode_column(name, cells) for name, cells in columns if name != self.target_name]

    @cached_property
    def target(self) -> Variable:
        """The column to predict. Its categories are in order of first appearance, and None for regression."""
        column_index = self.table.columns.index(self.target_name)
        cells = [self.table.rows[index][column_index] for index in self.complete_rows]
        if self.params.task:
            is_classification = self.params.task == "classification"
        else:
            is_classification = len(set(cells)) <= MAX_INFERRED_CLASSES
        return encode_column(self.target_name, cells, as_categories=is_classification)

    @cached_property
    def examples(self) -> Examples:
        x = np.column_stack([attribute.codes for attribute in self.attributes])
        is_numeric = np.array([attribute.categories is None for attribute in self.attributes])
        class_count = len(self.target.categories or ())
        return Examples(
            x,
            self.target.codes,
            is_numeric,
            class_count,
            self.params.criterion if class_count else "variance",
        )

    @property
    def holdout_fraction(self) -> float:
        if self.params.holdout is not None:
            return self.params.holdout
        return REDUCED_ERROR_HOLDOUT if self.params.pruning == "reduced-error" else 0.0

    @cached_property
    def split_indices(self) -> tuple[Ints, Ints]:
        """The indices of the training examples, of which there is at least one, and of the held-out ones."""
        order = create_rng(self.params.seed, "algorithm").random(len(self.complete_rows)).argsort()
        held_out_count = min(round(self.holdout_fraction * len(order)), len(order) - 1)
        return np.sort(order[held_out_count:]), np.sort(order[:held_out_count])

    @cached_property
    def limits(self) -> GrowthLimits:
        params = self.params
        max_depth = MAX_DEPTH if params.max_depth is None else params.max_depth
        return GrowthLimits(
            max_depth, params.min_split, params.min_leaf, params.min_gain, params.max_leaves or inf
        )

    @cached_property
    def query(self) -> list[Any] | None:
        """The cells of the example to classify, if any. By default, each comes from a different row."""
        if self.params.query or not self.params.trace:
            return self.params.query
        cells: list[Any] = []
        for index, attribute in enumerate(self.attributes):
            code = attribute.codes[5 * index % len(self.complete_rows)]
            cells.append(attribute.categories[int(code)] if attribute.categories else float(code))
        return cells

    @cached_property
    def query_codes(self) -> list[float]:
        """`query`, encoded as a row of `examples.x`."""
        return list(map(_encode_query_cell, self.attributes, self.query or ()))

    def validate_table(self) -> None:
        if self.target_name not in self.table.columns:
            message = _("The table has no column called “{name}”.")
            raise InputError(message, field="target", name=self.target_name[:MAX_QUOTED_LENGTH])
        if not self.complete_rows:
            raise InputError(_("Every row of the table has a gap."), field="table")
        class_count = self.examples.class_count  # encoding rejects a number that is too large
        if class_count and self.params.task == "regression":
            message = _("The column {name} does not hold only numbers.")
            raise InputError(message, field="task", name=self.target_name)
        if class_count > MAX_CLASSES:
            message = _(
                "The column {name} has more than {limit} different classes. Choose another to predict."
            )
            raise InputError(message, field="target", name=self.target_name, limit=MAX_CLASSES)

    def validate(self) -> None:
        super().validate()
        params, attribute_count = self.params, len(self.attributes)
        if params.pruning == "minimum-error" and not self.target.categories:
            raise InputError(_("Minimum-error pruning works on classes, not on numbers."), field="pruning")
        if params.pruning == "reduced-error" and not len(self.split_indices[1]):
            raise InputError(_("Reduced-error pruning needs some examples held out."), field="holdout")
        if params.query and not len(params.query) == len(self.query_codes) == attribute_count:
            raise InputError(_("The new example needs {n} values."), field="query", n=attribute_count)


def _encode_query_cell(attribute: Variable, cell: str | float) -> float:
    """A number, or a category's index. Raises `InputError` for text in a numeric `attribute`."""
    if attribute.categories:
        category = format_category(cell)
        return attribute.categories.index(category) if category in attribute.categories else UNKNOWN_CATEGORY
    if isinstance(cell, str):
        raise InputError(_("“{input}” is not a number."), field="query", input=cell[:MAX_QUOTED_LENGTH])
    return cell


class TreeForm(TableForm[TreeProblem]):
    def get_hidden_fields(self) -> set[str]:
        names = set()
        if self.params.pruning != "cost-complexity":
            names.add("alpha")
        if not self.problem.target.categories:
            names.add("criterion")
        if not self.params.table:
            names |= {"target", "task"}
        return names

    def get_choices(self, name: str, localizer: Localizer) -> Mapping[str, str]:
        if name == "target":
            return {column: column for column in self.problem.table.columns}
        return super().get_choices(name, localizer)

    def get_display_value(self, name: str) -> Any:
        problem = self.problem
        effective_values = {
            "target": problem.target_name,
            "task": "classification" if problem.target.categories else "regression",
            "holdout": problem.holdout_fraction,
            "trace": problem.query is not None,
        }
        return effective_values.get(name, super().get_display_value(name))
