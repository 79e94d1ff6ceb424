"""A table in the format of `/api/tables`, and the numeric encoding of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from passo.algorithms.arrays import Floats
from passo.i18n import InputError, _

MAX_ROWS = 10_000
MAX_COLUMNS = 100
MAX_MAGNITUDE = 1e100  # of a numeric cell
CELL_TYPES = frozenset({str, int, float, bool, type(None)})


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    columns: Annotated[
        list[Annotated[str, Field(max_length=200)]], Field(min_length=2, max_length=MAX_COLUMNS)
    ]
    rows: Annotated[list[list[Any]], Field(min_length=1, max_length=MAX_ROWS)]

    @model_validator(mode="after")
    def _validate_structure(self) -> Self:
        """Require distinct column names, a cell for each column in every row, and scalar cells."""
        if len(set(self.columns)) < len(self.columns):
            raise InputError(_("Each column needs a name of its own."))
        has_invalid_cell = not set(map(type, chain.from_iterable(self.rows))) <= CELL_TYPES
        for row_number, row in enumerate(self.rows, 1):
            if len(row) != len(self.columns):
                message = _("Row {row} has {cells} cells, but there are {columns} columns.")
                raise InputError(message, row=row_number, cells=len(row), columns=len(self.columns))
            if has_invalid_cell and not set(map(type, row)) <= CELL_TYPES:
                raise InputError(_("Row {row} has a cell that is neither text nor a number."), row=row_number)
        return self


@dataclass(frozen=True, eq=False)
class Variable:
    """A column encoded as numbers."""

    name: str
    codes: Floats  # for each row, its number or the index of its category
    categories: list[str] | None  # in order of first appearance; None for a numeric column


def encode_column(name: str, cells: Sequence[Any], *, as_categories: bool = False) -> Variable:
    """Encode `cells` as numbers if all are numeric and `as_categories` is false, or else as categories."""
    cell_types = set(map(type, cells))
    if not as_categories and cell_types <= {int, float}:
        numbers = np.array(cells, dtype=float)
        if not (np.abs(numbers) <= MAX_MAGNITUDE).all():
            raise InputError(
                _("The column {column} has a number that is too large."), field="table", column=name
            )
        return Variable(name, numbers, None)
    names = cells if cell_types == {str} else list(map(format_category, cells))
    indices = {category: index for index, category in enumerate(dict.fromkeys(names))}
    return Variable(name, np.fromiter(map(indices.__getitem__, names), float, len(names)), list(indices))


def format_category(cell: Any) -> str:
    """The category name for `cell`. 1, 1.0 and "1" are the same category."""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")
