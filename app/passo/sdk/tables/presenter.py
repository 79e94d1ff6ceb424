"""A table's names and values as they are shown, and the tool that edits its cells."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from passo.i18n import InputError, _
from passo.i18n.tolerance import count_column_decimals
from passo.panels.base import Slot
from passo.panels.names import shorten_names
from passo.problems.table import Variable
from passo.sdk.classes import ClassPresenter
from passo.sdk.pagination import TABLE_PAGE_SIZE, get_page_range
from passo.sdk.params import ParamUpdates
from passo.sdk.presenter import ViewContext
from passo.sdk.steps import StepT
from passo.sdk.tables.problem import TableProblemT
from passo.sdk.tools import Gesture, Tool
from passo.sdk.view import View

MAX_CATEGORY_LENGTH = 12
ROW_KEY = re.compile(r"row (?P<row>[0-9]{1,5}) (?P<first_column>[0-9]{1,3})")


class TablePresenter(ClassPresenter[TableProblemT, StepT]):
    """The base class of a table lesson's components and narrators. Column indices count attributes only."""

    max_name_length = 14  # of the abbreviations in `column_names`
    max_visible_columns = 5

    def __init__(self, context: ViewContext[TableProblemT, StepT]) -> None:
        super().__init__(context)
        self.full_class_names = [self.translate_label(name) for name in self.problem.target.categories or ()]
        self.class_names = list(shorten_names(self.full_class_names, MAX_CATEGORY_LENGTH))
        self.full_column_names = self.get_full_column_names()
        self.column_names = list(shorten_names(self.full_column_names, self.max_name_length))
        self._category_labels: dict[tuple[Variable, int], Sequence[str]] = {}

    @cached_property
    def column_decimals(self) -> list[int]:
        """For each attribute, enough decimals to distinguish the values on the first page."""
        return [count_column_decimals(column.codes[:TABLE_PAGE_SIZE]) for column in self.problem.attributes]

    def get_full_column_names(self) -> list[str]:
        """The attributes' translated names, before abbreviation."""
        return [self.translate_label(column.name) for column in self.problem.attributes]

    def translate_label(self, text: str) -> str:
        """Translates a column name or category of a built-in table. The user's text is returned unchanged."""
        return self.problem.translate_label(text, self.localizer)

    def get_category_label(self, column: Variable, code: float, max_length: int = MAX_CATEGORY_LENGTH) -> str:
        """The category that `code` encodes, abbreviated so that it differs from the others of `column`."""
        key = (column, max_length)
        if key not in self._category_labels:
            names = map(self.translate_label, column.categories or ())
            self._category_labels[key] = shorten_names(names, max_length)
        return self._category_labels[key][int(code)]

    def format_cell(self, column_index: int, code: float) -> str:
        """The category or number that `code` encodes in that column."""
        column = self.problem.attributes[column_index]
        if column.categories and not np.isnan(code):
            return self.get_category_label(column, code)
        return self.localizer.format_number(code, self.column_decimals[column_index])

    def get_column_label(self, column_index: int, max_length: int) -> str:
        return shorten_names(self.full_column_names, max_length)[column_index]

    def get_visible_columns(self, column_index: int) -> range:
        """The page of columns that holds `column_index`."""
        return get_page_range(column_index, len(self.column_names), self.max_visible_columns)

    def get_row_key(self, row_index: int, visible_columns: range) -> str:
        """The key that makes a `Row` editable. Its cells must be its number, `visible_columns` and its class."""
        return f"row {row_index} {visible_columns[0]}"


class TableView(TablePresenter[TableProblemT, StepT], View[TableProblemT, StepT]):
    def create_cell_tool(self, slot: Slot = "main") -> Tool:
        """The tool that edits the rows in `slot` whose keys come from `get_row_key`."""
        label = self.localizer.format_message("Change a cell")
        return Tool("cell", label, "cell", self.edit_cell, slot=slot, table_key=self.problem.table_key)

    def translate_row(self, cells: Sequence[Any]) -> list[Any]:
        """`cells` in the page's language, because an edited built-in table becomes the user's own."""
        return [self.translate_label(cell) if isinstance(cell, str) else cell for cell in cells]

    def copy_translated_rows(self) -> list[list[Any]]:
        return [self.translate_row(row) for row in self.problem.table.rows]

    def create_table_update(self, rows: Sequence[Sequence[Any]]) -> ParamUpdates:
        """The parameters that store the edited `rows`, which are translated already."""
        return {"table": {"columns": self.translate_row(self.problem.table.columns), "rows": rows}}

    def find_category(self, column: Variable, text: str) -> str | None:
        """The untranslated category of `column` whose label equals `text`, ignoring case."""
        categories = {self.translate_label(name).casefold(): name for name in column.categories or ()}
        return categories.get(text.casefold())

    def edit_cell(self, gesture: Gesture) -> ParamUpdates:
        """Applies the cell tool. Override it for rows whose keys do not come from `get_row_key`."""
        row_index, column_index = self._locate_cell(*gesture.cell)
        rows = self.copy_translated_rows()
        rows[row_index][column_index] = self._parse_cell(gesture, column_index)
        return self.create_table_update(rows)

    def _locate_cell(self, row_key: str, cell_index: int) -> tuple[int, int]:
        """The row and column in the data of a cell on screen. Cell 0 holds the row number."""
        if match := ROW_KEY.fullmatch(row_key):
            row_index = int(match["row"])
            columns = [*self.get_visible_columns(int(match["first_column"])), len(self.column_names)]
            if row_index < len(self.problem.table.rows) and 1 <= cell_index <= len(columns):
                return row_index, columns[cell_index - 1]
        raise InputError(_("That cell cannot be changed."))

    def _parse_cell(self, gesture: Gesture, column_index: int) -> str | float | None:
        """The typed value. Text matches the column's categories case-insensitively."""
        text = gesture.text.strip()
        if not text:
            return None
        column = [*self.problem.attributes, self.problem.target][column_index]
        if not column.categories:
            return gesture.number
        category = self.find_category(column, text)
        return text if category is None else self.translate_label(category)
