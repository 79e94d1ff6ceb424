"""How a lesson imports a user's table: the columns that it requires, and the parameters that they become."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from passo.i18n import InputError, _
from passo.importers import Column, Note, Sheet, Value
from passo.importers.cells import format_cell_text, is_missing_token, is_number
from passo.importers.columns import NOT_A_NUMBER
from passo.importers.roles import (
    Role,
    guess_role,
)
from passo.sdk.column_selection import ColumnIndices, ColumnRequirement, ColumnSuggester
from passo.sdk.params import MAX_CLASSES, MAX_MAGNITUDE, MAX_NAME_LENGTH, ParamUpdates

SelectedColumns = Mapping[str, Sequence[Column]]  # requirement name -> its columns, without the omitted rows

CLASS_COUNT_MESSAGE = _(
    "The column {column} should hold from 2 to {max_count} classes, but it has {n} different values."
)
NUMBER_TOO_LARGE = _(
    "The column {column} cannot be used: row {row} has {cell}, beyond the limit of ±{limit}. In the file, change its unit or subtract a starting value."
)


@dataclass(frozen=True)
class DataImport:
    """The lesson's params must extend `RowParams`, because an import sets `omitted_rows`."""

    requirements: Sequence[ColumnRequirement]
    # Returns the new parameters, including resets of those that refer to the old data.
    convert_columns: Callable[[SelectedColumns], ParamUpdates]
    allow_missing_values: bool = False  # keeps rows with a missing feature, but never with a missing class
    predicts_y: bool = False  # with no class column, the lesson is a regression of "y" on "x"
    max_magnitude: float = MAX_MAGNITUDE

    def suggest_columns(self, sheet: Sheet) -> ColumnIndices:
        return self.list_suggestions(sheet)[0]

    def list_suggestions(self, sheet: Sheet) -> list[ColumnIndices]:
        """The default selection, then alternatives in case the lesson rejects its class column."""
        roles: list[Role] = [
            "out-of-range" if self._find_range_error(column) else guess_role(column)
            for column in sheet.columns
        ]
        suggester = ColumnSuggester(
            self.requirements, sheet, roles, self.predicts_y, self.allow_missing_values
        )
        return suggester.list_suggestions()

    def convert_to_params(self, sheet: Sheet, selection: ColumnIndices) -> tuple[ParamUpdates, list[int]]:
        """The parameters, and the numbers of the rows that are omitted for a missing value."""
        self._validate_selection(sheet, selection)
        required_values = [
            sheet.columns[index].values
            for requirement in self.requirements
            for index in selection[requirement.name]
            if not self.allow_missing_values or requirement.is_class
        ]
        row_indices = range(len(sheet.line_numbers))
        omitted = {index for values in required_values for index in row_indices if values[index] is None}
        if len(omitted) == len(row_indices):
            raise InputError(_("Every row has a missing value in one of the chosen columns."))
        kept_indices = [index for index in row_indices if index not in omitted]

        def filter_rows(column: Column) -> Column:
            spellings = _find_case_variants(column)
            values = [column.values[index] for index in kept_indices]
            return replace(column, values=[spellings.get(value, value) for value in values])

        selected_columns = {
            name: [filter_rows(sheet.columns[index]) for index in indices]
            for name, indices in selection.items()
        }
        omitted_rows = [index + 1 for index in sorted(omitted)]
        return {**self.convert_columns(selected_columns), "omitted_rows": omitted_rows or None}, omitted_rows

    def describe_choice(self, sheet: Sheet, selection: ColumnIndices) -> list[Note]:
        """The notes on the columns that `selection` excludes, and on the categories that `convert_to_params` merges."""
        notes, excluded_names = [], []
        used_indices = {index for indices in selection.values() for index in indices}
        for index, column in enumerate(sheet.columns):
            if index not in used_indices:
                if error := self._find_range_error(column):
                    notes.append(Note(error.message, error.values))
                elif guess_role(column) in ("counter", "identifier", "date"):
                    excluded_names.append(column.name)
            elif variants := _find_case_variants(column):
                variant, spelling = (str(value)[:40] for value in next(iter(variants.items())))
                message = _(
                    "In the column {column}, “{variant}” is read as “{spelling}”. To keep them apart, set its type to text."
                )
                notes.append(Note(message, {"column": column.name, "variant": variant, "spelling": spelling}))
        if excluded_names:
            message = _("Not used by default, as identifiers or dates: {columns}.")
            notes.append(Note(message, {"columns": ", ".join(excluded_names)}))
        return notes

    def _find_range_error(self, column: Column) -> InputError | None:
        for row, value in enumerate(column.values if column.is_numeric else (), start=1):
            if isinstance(value, int | float) and abs(value) > self.max_magnitude:
                return InputError(
                    NUMBER_TOO_LARGE,
                    column=column.name,
                    row=str(row),
                    cell=format_cell_text(value),
                    limit=self.max_magnitude,
                )
        return None

    def _validate_selection(self, sheet: Sheet, selection: ColumnIndices) -> None:
        for requirement in self.requirements:
            if not selection[requirement.name] and not requirement.is_optional:
                raise InputError(_("The table has too few columns, or too few are chosen."))
            for column in (sheet.columns[index] for index in selection[requirement.name]):
                if not column.is_numeric and (
                    requirement.kind.endswith("number") or column.invalid_index is not None
                ):
                    raise _create_number_error(sheet, column, requirement)
                if error := self._find_range_error(column):
                    raise error


def convert_point_columns(columns: SelectedColumns) -> dict[str, Any]:
    """For a lesson with the requirements "x" and "y", and the parameters `points` and `axes`."""
    x, y = columns["x"][0], columns["y"][0]
    return {
        "points": list(zip(x.values, y.values, strict=True)),
        "axes": [x.name[:MAX_NAME_LENGTH], y.name[:MAX_NAME_LENGTH]],
    }


def create_point_requirements() -> list[ColumnRequirement]:
    return [ColumnRequirement("x", _("Across"), "number"), ColumnRequirement("y", _("Up"), "number")]


def create_class_count_error(
    column_name: str, count: int, field: str | None = None, message: str = CLASS_COUNT_MESSAGE
) -> InputError:
    """The error for a class column with `count` distinct values. `message` applies if `count` exceeds 1."""
    if count == 1:
        message = _(
            "The column {column} has only one value in the rows that are used, but two classes are needed."
        )
    return InputError(message, field=field, column=column_name, max_count=MAX_CLASSES, n=count)


def _find_case_variants(column: Column) -> dict[Value, Value]:
    """Maps "sim" to an earlier "Sim". Single letters stay apart, and so does a column of explicit type."""
    if column.is_numeric or column.is_type_explicit:
        return {}
    spellings: dict[str, str] = {}
    variants: dict[Value, Value] = {}
    for value in dict.fromkeys(column.values):
        if (
            isinstance(value, str)
            and len(value) > 1
            and spellings.setdefault(value.casefold(), value) != value
        ):
            variants[value] = spellings[value.casefold()]
    return variants


def _create_number_error(sheet: Sheet, column: Column, requirement: ColumnRequirement) -> InputError:
    word_indices = (
        index
        for index, value in enumerate(column.values)
        if value is not None and not is_missing_token(value) and not is_number(value)
    )
    index = next(word_indices, None) if column.invalid_index is None else column.invalid_index
    if index is None:
        return InputError(_("The column {column} is not read as numbers."), column=column.name)
    cell, line = str(column.values[index])[:40], str(sheet.line_numbers[index])
    if column.invalid_index is None:
        message = NOT_A_NUMBER
    elif requirement.kind.endswith("number"):
        message = _(
            "The column {column} should hold numbers, but row {row} on line {line} has “{cell}”. Correct the cell, mark it below as a missing value, or choose another column."
        )
    else:
        message = _(
            "The column {column} should hold numbers, but row {row} on line {line} has “{cell}”. Correct the cell, mark it below as a missing value, set the column's type to text in the import options, or deselect the column."
        )
    return InputError(message, column=column.name, row=str(index + 1), line=line, cell=cell)
