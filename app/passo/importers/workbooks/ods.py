"""Reads the cell values of an OpenDocument spreadsheet."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from passo.i18n import InputError
from passo.importers.cells import Cell
from passo.importers.lines import MAX_LINE_WIDTH, MAX_TOTAL_CHARACTERS, TOO_MUCH_TEXT, Line
from passo.importers.workbooks.archive import Archive
from passo.importers.workbooks.worksheet import (
    SheetFindings,
    Worksheet,
    format_iso_date,
    parse_stored_number,
)

# All sheets are in one XML member, so they are held together.
MAX_STORED_CELLS, MAX_STORED_LINES, MAX_STORED_SHEETS = 3_000_000, 200_000, 1000
_SEPARATORS = {"s": " ", "tab": " ", "line-break": "\n", "p": "\n"}


@dataclass
class _Table:
    lines: list[tuple[Line, int]] = field(default_factory=list)  # each with its repeat count
    findings: SheetFindings = field(default_factory=SheetFindings)
    next_line_number: int = 1


def read_ods(archive: Archive) -> list[Worksheet]:
    """Read all sheets in one pass. Elements arrive at their end tags: text, then its cell, row and table."""
    active_name = _read_active_sheet_name(archive)
    worksheets: list[Worksheet] = []
    hidden_styles: set[str | None] = set()
    is_hidden_style = False
    table = _Table()
    cells: list[Cell] = []
    text_parts: list[str] = []
    column_index = cell_count = line_count = character_count = 0
    for name, attributes, text in archive.iterate_elements("content.xml"):
        if name in ("table-cell", "covered-table-cell"):
            column_index += _add_cell(table, cells, column_index, attributes, "".join(text_parts))
            text_parts.clear()
        elif name == "table-row":
            repeat_count = max(1, int(attributes.get("table:number-rows-repeated", 1)))
            if cells:
                table.lines.append(
                    (Line(table.next_line_number, cells, is_hidden=_is_hidden(attributes)), repeat_count)
                )
                cell_count += len(cells)
                line_count += 1
            table.next_line_number += repeat_count
            cells, column_index = [], 0
            if cell_count > MAX_STORED_CELLS or line_count > MAX_STORED_LINES:
                raise archive.create_size_error()
        elif name in ("", "span", "a", *_SEPARATORS):
            text_parts.append(text + _SEPARATORS.get(name, ""))
            character_count += len(text)
            if character_count > 2 * MAX_TOTAL_CHARACTERS:  # this also counts the displayed text of numbers
                raise InputError(TOO_MUCH_TEXT, limit=MAX_TOTAL_CHARACTERS)
        elif name == "table":
            sheet_name = attributes.get("table:name", str(len(worksheets) + 1))
            is_hidden = attributes.get("table:style-name") in hidden_styles
            worksheets.append(
                Worksheet(sheet_name, partial(_iterate_lines, table), is_hidden, sheet_name == active_name)
            )
            table = _Table()
            if len(worksheets) > MAX_STORED_SHEETS:
                raise archive.create_size_error()
        elif name == "table-properties":
            is_hidden_style = attributes.get("table:display") == "false"
        elif name == "style" and is_hidden_style:
            hidden_styles.add(attributes.get("style:name", ""))
            is_hidden_style = False
        else:  # a comment, a drawing or a column ends: its text belongs to no cell
            text_parts.clear()
            if name == "table-column" and _is_hidden(attributes):
                table.findings.has_hidden_columns = True
    return worksheets


def _add_cell(
    table: _Table, cells: list[Cell], column_index: int, attributes: dict[str, str], text: str
) -> int:
    """Append a cell element to `cells`, the current row of `table`. Returns the number of columns it covers."""
    value = _convert_value(attributes, text)
    repeat_count = max(1, int(attributes.get("table:number-columns-repeated", 1)))
    findings, line_number = table.findings, table.next_line_number
    if value != "":
        row_span = int(attributes.get("table:number-rows-spanned", 1))
        findings.add_merged_cell(column_index, line_number, line_number + row_span - 1)
        if column_index + repeat_count > MAX_LINE_WIDTH and not findings.distant_cell_line:
            findings.distant_cell_line = line_number
        if column_index < MAX_LINE_WIDTH:
            cells += [""] * (column_index - len(cells))
            cells += [value] * min(repeat_count, MAX_LINE_WIDTH - column_index)
    elif "table:formula" in attributes and not any("value-type" in key for key in attributes):
        findings.uncomputed_formula_lines.append(line_number)
    return repeat_count


def _read_active_sheet_name(archive: Archive) -> str | None:
    if "settings.xml" in archive:
        for _name, attributes, text in archive.iterate_elements("settings.xml"):
            if attributes.get("config:name") == "ActiveTable":
                return text
    return None


def _is_hidden(attributes: dict[str, str]) -> bool:
    return attributes.get("table:visibility", "visible") != "visible"


def _convert_value(attributes: dict[str, str], text: str) -> Cell:
    value_type = attributes.get("office:value-type")
    if attributes.get("calcext:value-type") == "error":
        return text.strip()
    if value_type in ("float", "percentage", "currency"):
        return parse_stored_number(attributes["office:value"])
    if value_type == "date":
        return format_iso_date(attributes["office:date-value"])
    if value_type == "boolean":
        return attributes["office:boolean-value"].upper()
    return text.strip() or attributes.get("office:string-value", "")


def _iterate_lines(table: _Table, findings: SheetFindings) -> Iterator[Line]:
    """Expands repeated rows lazily, so that the caller's row limit stops a huge repeat count."""
    vars(findings).update(vars(table.findings))
    for line, repeat_count in table.lines:
        for offset in range(repeat_count):
            yield Line(line.number + offset, line.cells.copy(), is_hidden=line.is_hidden)
