"""Gives each column a type, and decides which cells are missing values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from passo.i18n import InputError, _
from passo.importers.cells import (
    DECIMAL_MARKS,
    ERROR_PREFIXES,
    NOT_AVAILABLE_ERRORS,
    Cell,
    DecimalMark,
    Value,
    format_cell_text,
    is_missing_token,
    is_number,
    parse_cell_number,
)
from passo.importers.options import DELIMITERS, ColumnType, ReadOptions
from passo.importers.report import ReadReport

# A column is named by its letter if the file has no header, or if its header cell is empty.
NameSource = Literal["header", "no-header", "empty-cell"]
MAX_AMBIGUOUS_TOKENS = 12
SENTINELS = (-999, -9999)  # numbers that often stand for a missing value
# Categories that occur among small integers, such as "5more", "3+", ">60" and "10-30".
_RANGE_LABEL = re.compile(
    r"\d* ?(?:o[ru] )?(?:more|mais|plus)|\d+ ?\+|[<>≤≥]=? ?\d+|\d+ ?[-–] ?\d+", re.IGNORECASE
)
_PREFIXED_CODE = re.compile(r"[^\W\d]\D*\d")  # such as "PC 17599"
MAX_NUMERIC_CATEGORIES = 12  # more distinct integers are measurements
MIN_PREFIXED_CODES = 4  # fewer can be typing errors
NOT_A_NUMBER = _("The column {column} should hold numbers, but row {row} on line {line} has “{cell}”.")


@dataclass(frozen=True)
class Column:
    """A named column of an imported table. If `is_numeric`, its values are numbers, and otherwise text."""

    name: str
    values: Sequence[Value]  # None is a missing value
    is_numeric: bool
    # In a text column that is probably numbers with a few typing errors, the index of the first error.
    invalid_index: int | None = None
    is_type_explicit: bool = False  # whether `ReadOptions.column_types` set its type
    name_source: NameSource = "header"


@dataclass(frozen=True)
class _ParsedColumn:
    name: str
    cells: Sequence[Cell]
    counts: Mapping[Cell, int]  # of the cells that are not missing-value tokens
    tokens: Sequence[str]  # the missing-value tokens that it contains
    # The number for each cell of `counts`, under each decimal mark that parses them all.
    numbers: Mapping[DecimalMark, Mapping[Cell, float]]


class ColumnBuilder:
    """Converts cells to typed columns, and records its guesses in `report`.

    `line_numbers` has the line of each row. `declared_types` are those that the file itself declares.
    """

    def __init__(
        self,
        line_numbers: Sequence[int],
        declared_types: Mapping[str, ColumnType],
        options: ReadOptions,
        report: ReadReport,
    ) -> None:
        self._line_numbers = line_numbers
        self._declared_types = declared_types
        self._types = {**declared_types, **options.column_types}
        self._options = options
        self._report = report
        self._missing_counts: Counter[str] = Counter()
        self._first_missing: dict[str, tuple[str, int]] = {}  # a column name and a row index
        self._decimal_columns: dict[DecimalMark, list[str]] = {}

    def build_columns(self, cells_by_name: Mapping[str, Sequence[Cell]]) -> list[Column]:
        """Where a column is ambiguous, the decimal mark and missing-value tokens of numeric columns apply."""
        parsed = [self._parse_column(name, cells) for name, cells in cells_by_name.items()]
        unambiguous_marks = {next(iter(column.numbers)) for column in parsed if len(column.numbers) == 1}
        mark = self._options.decimal_mark or (
            unambiguous_marks.pop() if len(unambiguous_marks) == 1 else None
        )
        numeric_column_tokens = {token for column in parsed if column.numbers for token in column.tokens}
        columns = [
            self._build_numeric_column(column, mark)
            if column.numbers
            else self._build_text_column(column, numeric_column_tokens)
            for column in parsed
        ]
        self._report_guesses(columns)
        return columns

    def _parse_column(self, name: str, cells: Sequence[Cell]) -> _ParsedColumn:
        counts = Counter(cells)
        del counts[""]
        if explicit_tokens := self._find_explicit_missing_cells(counts):
            for cell, token in explicit_tokens.items():
                self._record_missing_cells(token, counts.pop(cell), name, cells.index(cell))
            cells = ["" if cell in explicit_tokens else cell for cell in cells]
        tokens = [format_cell_text(cell) for cell in counts if is_missing_token(cell)]
        for token in tokens:
            del counts[token]
        column_type = self._types.get(name)
        numbers = {}
        if column_type == "number" or (counts and column_type is None):
            for mark in DECIMAL_MARKS:
                parsed = _parse_numbers(counts, mark, allows_leading_zeros=column_type == "number")
                if parsed is not None:
                    numbers[mark] = parsed
        column = _ParsedColumn(name, cells, counts, tokens, numbers)
        if column_type == "number" and not numbers:
            index = self._find_first_invalid_index(column)
            self._add_ambiguous_token(format_cell_text(cells[index]), is_missing=False)
            raise InputError(NOT_A_NUMBER, field="type", **self._locate_cell(column, index))
        return column

    def _find_explicit_missing_cells(self, counts: Mapping[Cell, int]) -> dict[Cell, str]:
        """The token for each cell that `missing_tokens` names. A numeric token also matches -999.0."""
        tokens = set(self._options.missing_tokens)
        tokens_by_number = {
            number: token for token in tokens if (number := parse_cell_number(token, "point")) is not None
        }
        tokens_by_cell: dict[Cell, str] = {token: token for token in tokens if token in counts}
        if tokens_by_number:
            for cell in counts:
                number = parse_cell_number(cell, "comma" if "," in format_cell_text(cell) else "point")
                if number in tokens_by_number:
                    tokens_by_cell[cell] = tokens_by_number[number]
        return tokens_by_cell

    def _build_numeric_column(self, column: _ParsedColumn, mark: DecimalMark | None) -> Column:
        if len(column.numbers) == 1:
            mark = next(iter(column.numbers))
            self._decimal_columns.setdefault(mark, []).append(column.name)
        elif column.numbers["point"] != column.numbers["comma"]:
            mark = mark or self._guess_decimal_mark(column)
            self._decimal_columns.setdefault(mark, []).append(column.name)
        numbers = column.numbers[mark or "point"]
        for token in column.tokens:
            self._record_missing_cells(
                token, column.cells.count(token), column.name, column.cells.index(token)
            )
        self._report_mixed_percentages(column, numbers)
        minimum = min(numbers.values(), default=0)
        if minimum in SENTINELS:
            self._add_ambiguous_token(format_cell_text(minimum), is_missing=False)
            message = _(
                "{token} in the column {column} is read as a number. It can be read as missing instead."
            )
            self._report.add_note(message, token=format_cell_text(minimum), column=column.name)
        values = [numbers.get(cell) for cell in column.cells]
        is_type_explicit = column.name in self._options.column_types
        return Column(column.name, values, is_numeric=True, is_type_explicit=is_type_explicit)

    def _report_mixed_percentages(self, column: _ParsedColumn, numbers: Mapping[Cell, float]) -> None:
        percentage = next((cell for cell in numbers if isinstance(cell, str) and "%" in cell), None)
        if percentage is None:
            return
        plain = next((cell for cell, number in numbers.items() if number and "%" not in str(cell)), None)
        if plain is not None:
            message = _(
                "The column {column} mixes percentages with plain numbers: “{percentage}” is divided by 100, but “{cell}” in row {row} is not."
            )
            location = self._locate_cell(column, column.cells.index(plain))
            self._report.add_note(
                message, is_routine=False, percentage=format_cell_text(percentage)[:40], **location
            )

    def _guess_decimal_mark(self, column: _ParsedColumn) -> DecimalMark:
        """Accepts 1.234 between commas and 1,234 between semicolons. Otherwise it raises `InputError`."""
        cell = next(
            cell for cell, value in column.numbers["point"].items() if value != column.numbers["comma"][cell]
        )
        if self._report.delimiter == "," and "." in format_cell_text(cell):
            return "point"
        if self._report.delimiter in (";", DELIMITERS["none"]) and "," in format_cell_text(cell):
            return "comma"
        message = _(
            "Row {row} has “{cell}” on line {line}, in the column {column}, which could be in thousands or have decimals. Choose the decimal mark."
        )
        raise InputError(message, field="decimal", **self._locate_cell(column, column.cells.index(cell)))

    def _build_text_column(self, column: _ParsedColumn, numeric_column_tokens: set[str]) -> Column:
        """A token is missing if a numeric column of the file uses it, unless `_is_category` holds."""
        values: dict[Cell, str] = {cell: _normalize_text(cell) for cell in column.counts}
        invalid_index = None if column.name in self._types else self._find_typing_error(column)
        for token in column.tokens:
            is_missing = (
                (token in numeric_column_tokens and not _is_category(token, column))
                or token.lower() in NOT_AVAILABLE_ERRORS
                or invalid_index is not None
            )
            if column.name in self._declared_types:
                values[token] = token
            elif is_missing and token not in self._options.literal_tokens:
                self._add_ambiguous_token(token, is_missing=True)
                self._record_missing_cells(
                    token, column.cells.count(token), column.name, column.cells.index(token)
                )
            else:
                values[token] = token
                if self._add_ambiguous_token(token, is_missing=False):
                    message = _(
                        "“{token}” in the column {column} is read as a value. It can be read as missing instead."
                    )
                    self._report.add_note(message, token=token, column=column.name)
        cells = [values.get(cell) for cell in column.cells]
        is_type_explicit = column.name in self._options.column_types
        return Column(
            column.name,
            cells,
            is_numeric=False,
            invalid_index=invalid_index,
            is_type_explicit=is_type_explicit,
        )

    def _find_typing_error(self, column: _ParsedColumn) -> int | None:
        """The index of the first invalid cell if `column` is numbers with typing errors, or else None.

        Any column that is mostly numbers gets a note. Categories such as 2, 4 and "more" are not errors.
        """
        words = {cell: count for cell, count in column.counts.items() if _parse_number(cell) is None}
        cell_count, word_count = sum(column.counts.values()), sum(words.values())
        if not cell_count or word_count > cell_count / 2:
            return None
        index = self._find_first_invalid_index(column)
        location = self._locate_cell(column, index)
        has_decimals = any(isinstance(_parse_number(cell), float) for cell in column.counts)
        has_measurements = has_decimals or len(column.counts) - len(words) > MAX_NUMERIC_CATEGORIES
        has_only_codes = not words and not all(map(is_number, column.counts))  # such as 007
        code_count = sum(_PREFIXED_CODE.match(format_cell_text(word)) is not None for word in words)
        has_prefixed_codes = not has_decimals and code_count >= MIN_PREFIXED_CODES
        has_ranges = (
            bool(words)
            and not has_measurements
            and all(_RANGE_LABEL.fullmatch(format_cell_text(word)) for word in words)
        )
        is_error = not (has_only_codes or has_prefixed_codes or has_ranges) and (
            has_measurements
            or word_count <= cell_count / 20
            or (word_count == len(words) and word_count <= cell_count / 3)
            or all(format_cell_text(word).lower().startswith(ERROR_PREFIXES) for word in words)
        )
        if not is_error:
            message = _("The column {column} is read as text, because row {row} on line {line} has “{cell}”.")
            self._report.add_note(message, is_routine=True, **location)
            return None
        self._report.add_note(NOT_A_NUMBER, is_routine=False, **location)
        for word in list(words)[:3]:
            self._add_ambiguous_token(format_cell_text(word), is_missing=False)
        return index

    def _find_first_invalid_index(self, column: _ParsedColumn) -> int:
        """The index of the first cell that is not a number, or else of the first with the rarer decimal mark."""
        invalid_cells = [cell for cell in column.counts if _parse_number(cell) is None]
        if not invalid_cells:
            failures = (
                [cell for cell in column.counts if parse_cell_number(cell, mark) is None]
                for mark in DECIMAL_MARKS
            )
            invalid_cells = min(failures, key=len)
        return column.cells.index(invalid_cells[0])

    def _locate_cell(self, column: _ParsedColumn, index: int) -> dict[str, str]:
        """The message placeholders that identify the cell at `index`."""
        cell = format_cell_text(column.cells[index])[:40]
        return {
            "column": column.name,
            "row": str(index + 1),
            "line": str(self._line_numbers[index]),
            "cell": cell,
        }

    def _record_missing_cells(self, token: str, count: int, column_name: str, index: int) -> None:
        self._missing_counts[token] += count
        self._first_missing.setdefault(token, (column_name, index))

    def _add_ambiguous_token(self, token: str, is_missing: bool) -> bool:
        """List `token` in the report, so that the user can override `is_missing`. Returns whether it was added."""
        tokens = self._report.ambiguous_tokens
        if token in tokens or len(tokens) >= MAX_AMBIGUOUS_TOKENS or len(token) > 40:
            return False
        tokens[token] = is_missing
        return True

    def _report_guesses(self, columns: Sequence[Column]) -> None:
        report = self._report
        for token, count in self._missing_counts.items():
            name, index = self._first_missing[token]
            message = _(
                "“{token}” is read as a missing value, first in row {row} of the column {column}. Cells: {count}."
            )
            report.add_note(
                message,
                is_routine=not token.startswith("#"),
                token=token,
                row=index + 1,
                column=name,
                count=count,
            )
        for mark, names in self._decimal_columns.items():
            message = (
                _("The decimal mark is the point in: {columns}.")
                if mark == "point"
                else _("The decimal mark is the comma in: {columns}.")
            )
            report.add_note(message, is_routine=len(self._decimal_columns) == 1, columns=", ".join(names))
        if names := [column.name for column in columns if column.is_numeric]:
            report.add_note(_("Numeric columns: {columns}."), is_routine=True, columns=", ".join(names))
        if names := [column.name for column in columns if not column.is_numeric]:
            report.add_note(_("Text columns: {columns}."), is_routine=True, columns=", ".join(names))


def _is_category(token: str, column: _ParsedColumn) -> bool:
    """Whether `token` is a dash that contrasts with plus signs, or with the only other value of `column`."""
    return token in ("-", "--", "–", "—") and ("+" in column.counts or len(column.counts) == 1)


def _normalize_text(cell: Cell) -> str:
    return unicodedata.normalize("NFC", format_cell_text(cell)).replace("\N{NO-BREAK SPACE}", " ")


def _parse_numbers(
    counts: Mapping[Cell, int], mark: DecimalMark, allows_leading_zeros: bool
) -> dict[Cell, float] | None:
    """The number for each cell in `counts`, or None if any cell is not a number under `mark`."""
    numbers: dict[Cell, float] = {}
    for cell in counts:
        number = parse_cell_number(cell, mark)
        if number is None and allows_leading_zeros:
            number = parse_cell_number(_remove_leading_zeros(cell), mark)
        if number is None:
            return None
        numbers[cell] = number
    return numbers


def _parse_number(cell: Cell) -> float | None:
    """The number in `cell` under either decimal mark, or None. Leading zeros are allowed."""
    cell = _remove_leading_zeros(cell)
    number = parse_cell_number(cell, "point")
    return parse_cell_number(cell, "comma") if number is None else number


def _remove_leading_zeros(cell: Cell) -> Cell:
    return re.sub(r"^([-+]?)0+(?=\d)", r"\1", cell) if isinstance(cell, str) else cell
