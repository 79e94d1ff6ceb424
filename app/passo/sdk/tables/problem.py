"""The parameters, data and form of a lesson that learns from a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import numpy as np

from passo.algorithms.arrays import Ints, flush_to_zero
from passo.i18n import InputError, Localizer, _
from passo.problems.table import Table, Variable, encode_column
from passo.sdk.data_import import create_class_count_error
from passo.sdk.form import Form, create_default_form
from passo.sdk.params import MAX_CLASSES, MAX_MAGNITUDE, FormField, RowParams, Seed
from passo.sdk.problem import Problem


def create_dataset_field(titles: Mapping[str, str], *resets: str) -> FormField:
    """The menu for `dataset`. A new choice resets the user's table, and the parameters named in `resets`."""
    return FormField(_("Data"), is_primary=True, choices=titles, resets=("table", "omitted_rows", *resets))


class BaseTableParams(RowParams):
    """For a lesson that declares these fields itself, to choose their labels and their order in the form."""

    if TYPE_CHECKING:  # pydantic would put inherited fields first
        dataset: str
        table: Table | None


class TableParams(BaseTableParams):
    """A subclass redeclares `dataset` as a `Literal` of its tables, with `create_dataset_field` and a default."""

    dataset: str
    table: Annotated[Table | None, FormField(_("Your table"))] = None
    seed: Annotated[Seed, FormField(_("Seed"))] = 1


TableParamsT = TypeVar("TableParamsT", bound=BaseTableParams, covariant=True)


class TableProblem(Problem[TableParamsT]):
    """The last column is the class. For another target, override `target`, `attributes` and `validate_table`."""

    def load_built_in_table(self) -> Table:
        """The table that `dataset` names. A subclass must implement it."""
        raise NotImplementedError(f"{type(self).__name__} must implement load_built_in_table.")

    def allows_missing_values(self, column_index: int) -> bool:
        return False

    @cached_property
    def table(self) -> Table:
        return self.params.table or self.load_built_in_table()

    @property
    def table_key(self) -> object:
        """Equal for two problems whose tables show the same cells."""
        return self.params.dataset, self.params.table

    @cached_property
    def target(self) -> Variable:
        """The class column. Its categories are sorted, so that their order does not depend on the rows'."""
        cells = [row[-1] for row in self.table.rows]
        column = encode_column(self.table.columns[-1], cells, as_categories=True)
        names = sorted(column.categories or ())
        sorted_indices = {name: index for index, name in enumerate(names)}
        new_codes = np.array([sorted_indices[name] for name in column.categories or ()], dtype=float)
        return Variable(column.name, new_codes[column.codes.astype(int)], names)

    @cached_property
    def y(self) -> Ints:
        """Each row's class index."""
        return self.target.codes.astype(np.intp)

    @cached_property
    def attributes(self) -> list[Variable]:
        """The other columns. A missing value has the code NaN."""
        attributes = []
        for name, cells in zip(self.table.columns[:-1], zip(*self.table.rows, strict=True), strict=False):
            present = encode_column(name, [cell for cell in cells if cell is not None])
            codes = np.full(len(cells), np.nan)
            is_complete = len(present.codes) == len(cells)
            rows = slice(None) if is_complete else [cell is not None for cell in cells]
            codes[rows] = flush_to_zero(present.codes)
            attributes.append(replace(present, codes=codes))
        return attributes

    def validate(self) -> None:
        super().validate()
        self.validate_table()

    def validate_table(self) -> None:
        """Raises `InputError` for a disallowed missing value, class count or magnitude."""
        self._check_missing_values()
        class_count = len(self.target.categories or ())
        if not 2 <= class_count <= MAX_CLASSES:
            raise create_class_count_error(self.target.name, class_count, field="table")
        for attribute in self.attributes:
            if (np.abs(attribute.codes) > MAX_MAGNITUDE).any():
                message = _("The column {column} has a number that is too large.")
                raise InputError(message, field="table", column=attribute.name)

    def get_user_rows(self) -> Sequence[Sequence[Any]]:
        return self.params.table.rows if self.params.table else ()

    def translate_label(self, text: str, localizer: Localizer) -> str:
        """Translates a column name or category of a built-in table. The user's text is returned unchanged."""
        return text if self.params.table else localizer.translate(text)

    def _check_missing_values(self) -> None:
        for row_index, row in enumerate(self.table.rows):
            if None not in row:
                continue
            for column_index, cell in enumerate(row):
                if cell is None and not self.allows_missing_values(column_index):
                    raise InputError(
                        _("Row {row} has no value in the column {column}."),
                        field="table",
                        row=self.params.get_row_number(row_index),
                        column=self.table.columns[column_index],
                    )


TableProblemT = TypeVar("TableProblemT", bound=TableProblem[Any], covariant=True)


class TableForm(Form[TableProblemT]):
    def get_custom_data_labels(self) -> Mapping[str, str]:
        return {"dataset": _("Your table")} if self.problem.params.table else {}


create_default_form.register(TableProblem, TableForm)
