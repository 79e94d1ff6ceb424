"""Reads the cell values of an Office Open XML workbook."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

from passo.i18n import InputError, _
from passo.importers.cells import Cell
from passo.importers.lines import (
    CELL_TOO_LONG,
    MAX_CELL_CHARACTERS,
    MAX_LINE_WIDTH,
    MAX_TOTAL_CHARACTERS,
    TOO_MUCH_TEXT,
    Line,
)
from passo.importers.workbooks.archive import Archive
from passo.importers.workbooks.worksheet import (
    SheetFindings,
    Worksheet,
    format_iso_date,
    format_serial_date,
    parse_stored_number,
)

MAX_SHARED_STRINGS = 600_000
MAX_INDEX_ENTRIES = 100_000  # of sheets, relationships or styles
MAX_TEXT_RUNS = 200  # differently formatted parts of one cell
BUILT_IN_DATE_FORMATS = frozenset(map(str, [*range(14, 23), 45, 46, 47]))
TRUE_VALUES = ("1", "true")
_CELL_RANGE = re.compile(r"([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})")


@dataclass(frozen=True)
class _Workbook:
    archive: Archive
    shared_strings: list[str]
    date_styles: set[str]  # the values of a cell's `s` attribute that format it as a date
    is_1904_system: bool


def read_xlsx(archive: Archive) -> list[Worksheet]:
    workbook_path = _read_relationships(archive, "")["officeDocument"]
    paths = _read_relationships(archive, workbook_path)
    sheets, active_index, is_1904_system = [], 0, False
    for name, attributes in _iterate_index(archive, workbook_path):
        if name == "sheet":
            sheets.append(attributes)
        elif name == "workbookView":
            active_index = int(attributes.get("activeTab", 0))
        elif name == "workbookPr" and attributes.get("date1904") in TRUE_VALUES:
            is_1904_system = True
    workbook = _Workbook(
        archive,
        _read_shared_strings(archive, paths.get("sharedStrings", "xl/sharedStrings.xml")),
        _read_date_styles(archive, paths["styles"]) if "styles" in paths else set(),
        is_1904_system,
    )
    worksheets = []
    for index, attributes in enumerate(sheets):
        identifiers = {key.rpartition(":")[2]: value for key, value in attributes.items()}
        iterate_lines = partial(_iterate_lines, workbook, paths.get(identifiers["id"], ""))
        is_hidden = attributes.get("state", "visible") != "visible"
        worksheets.append(Worksheet(attributes["name"], iterate_lines, is_hidden, index == active_index))
    return worksheets


def _iterate_index(archive: Archive, path: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The elements of the member `path`, whose entries are kept in memory and so are limited in count."""
    entry_count = 0
    for name, attributes, _text in archive.iterate_elements(path):
        if name in ("sheet", "Relationship", "numFmt", "xf"):
            entry_count += 1
        if entry_count > MAX_INDEX_ENTRIES:
            raise archive.create_size_error()
        yield name, attributes


def _read_relationships(archive: Archive, source_path: str) -> dict[str, str]:
    """The paths that `source_path` refers to, by relationship ID and by type."""
    directory, file_name = posixpath.split(source_path)
    paths = {}
    for name, attributes in _iterate_index(archive, posixpath.join(directory, "_rels", f"{file_name}.rels")):
        if name == "Relationship":
            path = posixpath.normpath(posixpath.join(directory, attributes["Target"])).lstrip("/")
            paths[attributes["Id"]] = paths[posixpath.basename(attributes["Type"])] = path
    return paths


def _read_shared_strings(archive: Archive, path: str) -> list[str]:
    if path not in archive:
        return []
    count_error = InputError(
        _("This workbook has more than {limit} distinct texts."), limit=MAX_SHARED_STRINGS
    )
    # Counting end tags rejects a large table of strings much sooner than parsing it.
    if sum(chunk.count(b"</si>") for chunk in archive.iterate_chunks(path)) > MAX_SHARED_STRINGS:
        raise count_error
    strings: list[str] = []
    parts: list[str] = []
    character_count = 0
    for name, _attributes, text in archive.iterate_elements(path):
        if name == "t":
            parts.append(text)
            character_count += len(text)
            if character_count > MAX_TOTAL_CHARACTERS:
                raise InputError(TOO_MUCH_TEXT, limit=MAX_TOTAL_CHARACTERS)
        elif name == "rPh":  # a phonetic guide, which is not part of the text
            del parts[-1:]
        elif name == "si":
            strings.append(_clean_text("".join(parts)))
            parts.clear()
            if len(strings) > MAX_SHARED_STRINGS:
                raise count_error
    return strings


def _read_date_styles(archive: Archive, path: str) -> set[str]:
    date_formats = set(BUILT_IN_DATE_FORMATS)
    style_formats: list[str] = []
    for name, attributes in _iterate_index(archive, path):
        if name == "numFmt":
            # Quoted text, escapes, padding and [sections] are not date codes.
            code = re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", attributes["formatCode"][:255])
            if re.search("[dmyhs]", code, re.IGNORECASE):
                date_formats.add(attributes["numFmtId"])
            else:
                date_formats.discard(attributes["numFmtId"])
        elif name == "xf":
            style_formats.append(attributes.get("numFmtId", "0"))
        elif name == "cellStyleXfs":  # cells do not refer to these
            style_formats.clear()
        elif name == "cellXfs":
            break
    return {str(index) for index, format_id in enumerate(style_formats) if format_id in date_formats}


def _iterate_lines(workbook: _Workbook, path: str, findings: SheetFindings) -> Iterator[Line]:
    """Stream the non-empty rows of the sheet at `path`, and record its metadata in `findings`."""
    if not path:  # a macro sheet
        return
    cells: list[Cell] = []
    stored_text: str | None = None
    parts: list[str] = []  # of an inline string
    number, column_index, has_formula, has_distant_cell, formula_count = 0, -1, False, False, 0
    parse_column = cache(_parse_column)
    elements = workbook.archive.iterate_elements(path)
    for name, attributes, text in elements:
        if name == "v":
            stored_text = text
        elif name == "c":
            reference = attributes.get("r")
            column_index = parse_column(reference[:3].rstrip("0123456789")) if reference else column_index + 1
            value = _convert_value(workbook, stored_text, attributes) if stored_text else ""
            if has_formula and value == "" and (stored_text is None or attributes.get("t") != "str"):
                formula_count += 1
            elif has_formula:
                findings.formula_results.add(value)
            if value != "" and column_index >= MAX_LINE_WIDTH:
                has_distant_cell = True
            elif value != "":
                cells.extend([""] * (column_index + 1 - len(cells)))
                cells[column_index] = value
            stored_text, has_formula = None, False
        elif name == "t":
            if sum(map(len, parts)) > MAX_CELL_CHARACTERS or len(parts) > MAX_TEXT_RUNS:
                raise InputError(CELL_TOO_LONG, line=number + 1, limit=MAX_CELL_CHARACTERS)
            parts.append(text)
        elif name == "is":
            stored_text = "".join(parts)
            parts.clear()
        elif name == "f":
            has_formula = True
        elif name == "row":
            number = int(attributes.get("r", number + 1))
            findings.uncomputed_formula_lines += [number] * formula_count
            if has_distant_cell and not findings.distant_cell_line:
                findings.distant_cell_line = number
            if cells:
                yield Line(number, cells, is_hidden=attributes.get("hidden") in TRUE_VALUES)
            cells, column_index, has_distant_cell, formula_count = [], -1, False, 0
        elif name == "rPh":
            del parts[-1:]
        elif name == "col" and attributes.get("hidden") in TRUE_VALUES:
            findings.has_hidden_columns = True
        elif name == "sheetData":
            break
    for name, attributes, _text in elements:
        if name == "mergeCell" and (match := _CELL_RANGE.fullmatch(attributes.get("ref", ""))):
            findings.add_merged_cell(parse_column(match[1]), int(match[2]), int(match[3]))


def _parse_column(letters: str) -> int:
    """The column index for `letters`: A is 0 and AA is 26."""
    number = 0
    for letter in letters:
        number = 26 * number + "ABCDEFGHIJKLMNOPQRSTUVWXYZ".index(letter) + 1
    return number - 1


def _convert_value(workbook: _Workbook, text: str, attributes: dict[str, str]) -> Cell:
    cell_type = attributes.get("t", "n")
    if cell_type == "n":
        number = parse_stored_number(text)
        if attributes.get("s") in workbook.date_styles:
            return format_serial_date(number, workbook.is_1904_system)
        return number
    if cell_type == "s":
        return workbook.shared_strings[int(text)]
    if cell_type == "b":
        return "TRUE" if text in TRUE_VALUES else "FALSE"
    return format_iso_date(text) if cell_type == "d" else _clean_text(text)


def _clean_text(text: str) -> str:
    return text.replace("_x000D_", "").strip()  # an escaped carriage return
