"""Reads a file's bytes into named, typed columns."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from passo.i18n import InputError, _
from passo.importers.arff import is_arff, read_arff
from passo.importers.cells import Cell, format_cell_text
from passo.importers.columns import Column, ColumnBuilder, NameSource
from passo.importers.layout import Layout, find_layout, report_skipped_lines, skip_requested_lines
from passo.importers.lines import (
    MAX_TOTAL_CHARACTERS,
    TOO_MANY_COLUMNS,
    TOO_MANY_ROWS,
    TOO_MUCH_TEXT,
    Line,
)
from passo.importers.options import ColumnType, ReadOptions
from passo.importers.report import ReadReport, format_ranges
from passo.importers.text import decode_text, read_text_lines
from passo.importers.workbooks import is_workbook, read_workbook_lines
from passo.problems.table import MAX_COLUMNS, MAX_ROWS

PREVIEW_LINES = 6
MAX_NAME_CHARACTERS = 190  # with a suffix, within the limit of `Table.columns`


@dataclass(frozen=True)
class Sheet:
    """An imported table. The row at index i has the number i + 1 in every lesson and message."""

    columns: Sequence[Column]
    line_numbers: Sequence[int]  # the file's line for each row


def read_sheet(content: bytes, options: ReadOptions | None = None, report: ReadReport | None = None) -> Sheet:
    """Read the table in `content`, a file of any supported format.

    Each guess is recorded in `report`, up to the point of failure if it raises `InputError`.
    """
    options, report = options or ReadOptions(), report or ReadReport()
    layout, declared_types = _read_layout(content, options, report)
    if not layout.rows:
        raise InputError(_("This table has no rows of data."))
    if len(layout.rows) > MAX_ROWS:
        raise InputError(TOO_MANY_ROWS, limit=MAX_ROWS)
    if report.delimiter:
        _check_row_widths(layout, is_aligned=report.delimiter == " ")
    _fill_merged_cells(layout.rows, report)
    cells_by_name, name_sources = _split_columns(layout)
    report.column_names = list(cells_by_name)
    for name in options.column_types:
        if name not in cells_by_name:
            raise InputError(_("The table has no column called “{name}”."), field="type", name=name[:40])
    line_numbers = [row.number for row in layout.rows]
    builder = ColumnBuilder(line_numbers, declared_types, options, report)
    columns = zip(builder.build_columns(cells_by_name), name_sources, strict=True)
    return Sheet([replace(column, name_source=source) for column, source in columns], line_numbers)


def _read_layout(
    content: bytes, options: ReadOptions, report: ReadReport
) -> tuple[Layout, Mapping[str, ColumnType]]:
    """The header and data rows of `content`, and the column types that it declares."""
    if is_workbook(content):
        lines = read_workbook_lines(content, options, report)
    elif is_arff(text := decode_text(content)):
        return _read_arff_layout(text, options, report)
    else:
        lines = read_text_lines(text, options.delimiter, report)
    report.first_lines = lines[:PREVIEW_LINES]
    return find_layout(lines, options, report), {}


def _read_arff_layout(
    text: str, options: ReadOptions, report: ReadReport
) -> tuple[Layout, Mapping[str, ColumnType]]:
    attributes, lines = read_arff(text)
    report.add_note(
        _("This ARFF file declares its column names and types, and ? is a missing value."), is_routine=True
    )
    reasons: dict[int, str] = {}
    rows = skip_requested_lines(lines, options.skipped_lines or (), reasons)
    report_skipped_lines(lines, reasons, report)
    names = _create_unique_names([attribute.name for attribute in attributes])
    types = {name: attribute.type for name, attribute in zip(names, attributes, strict=True)}
    return Layout(Line(0, [*names]), rows), types


def _check_row_widths(layout: Layout, is_aligned: bool) -> None:
    """Raise `InputError` for a row shifted by an unquoted delimiter, or by an empty cell in aligned text."""
    first = layout.header or layout.rows[0]
    expected = len(first.cells) + first.trailing_empty_count
    for number, row in enumerate(layout.rows, start=1):
        actual = len(row.cells) + row.trailing_empty_count
        if actual > expected and len(row.cells) > len(first.cells):
            message = _(
                "Line {line} has {cell_count} cells (row {row}), but line {first} has {expected}. Name every column, and put quotation marks around any cell that holds the delimiter."
            )
        elif actual < expected and is_aligned:
            message = _(
                "Line {line} has {cell_count} cells (row {row}), but line {first} has {expected}. In columns separated by spaces, write NA for a missing value."
            )
        else:
            continue
        raise InputError(
            message, line=row.number, row=number, cell_count=actual, first=first.number, expected=expected
        )


def _fill_merged_cells(rows: Sequence[Line], report: ReadReport) -> None:
    """Copy the value of each vertically merged cell from its first row, where it is stored, to its others."""
    active_merges: dict[int, tuple[Cell, int]] = {}  # the value and the last line, by column index
    filled_lines = []
    character_count = 0
    for row in rows:
        active_merges = {index: merge for index, merge in active_merges.items() if merge[1] >= row.number}
        for index, (value, _last_line) in active_merges.items():
            row.cells.extend([""] * (index + 1 - len(row.cells)))
            row.cells[index] = value
            character_count += len(format_cell_text(value))
        if character_count > MAX_TOTAL_CHARACTERS:
            raise InputError(TOO_MUCH_TEXT, limit=MAX_TOTAL_CHARACTERS)
        if active_merges:
            filled_lines.append(row.number)
        for index, last_line in (row.merged_until or {}).items():
            if row.get_cell(index) != "":
                active_merges[index] = (row.cells[index], last_line)
    if filled_lines:
        message = _("The value of a merged cell is repeated in each row that it spans: lines {lines}.")
        report.add_note(message, lines=format_ranges(filled_lines))


def _split_columns(layout: Layout) -> tuple[dict[str, Sequence[Cell]], list[NameSource]]:
    """The cells of each column that has a name or a value, and the source of each name."""
    header = layout.header or Line(0, [])
    cells_by_index = {}
    for index in range(max(len(line.cells) for line in (header, *layout.rows))):
        cells = [row.get_cell(index) for row in layout.rows]
        if header.get_cell(index) != "" or cells.count("") < len(cells):
            cells_by_index[index] = cells
    if len(cells_by_index) > MAX_COLUMNS:
        raise InputError(TOO_MANY_COLUMNS, limit=MAX_COLUMNS)
    names = [
        format_cell_text(header.get_cell(index)) or _format_column_letters(index) for index in cells_by_index
    ]
    fallback: NameSource = "empty-cell" if layout.header else "no-header"
    sources: list[NameSource] = [
        fallback if header.get_cell(index) == "" else "header" for index in cells_by_index
    ]
    return dict(zip(_create_unique_names(names), cells_by_index.values(), strict=True)), sources


def _create_unique_names(names: Sequence[str]) -> list[str]:
    """Normalise and truncate `names`, and number the duplicates: "x", "x (2)"."""
    unique_names: dict[str, None] = {}
    for name in names:
        name = candidate = unicodedata.normalize("NFC", " ".join(name.split()))[:MAX_NAME_CHARACTERS].strip()
        copy_number = 1
        while candidate in unique_names:
            copy_number += 1
            candidate = f"{name} ({copy_number})"
        unique_names[candidate] = None
    return list(unique_names)


def _format_column_letters(index: int) -> str:
    """A spreadsheet's name for a column: A to Z, then AA."""
    quotient, remainder = divmod(index, len(ascii_uppercase))
    prefix = ascii_uppercase[quotient - 1] if quotient else ""
    return prefix + ascii_uppercase[remainder]
