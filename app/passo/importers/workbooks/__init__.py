"""Chooses a workbook's data sheet and reads its lines."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from itertools import islice
from xml.parsers.expat import ExpatError

from passo.i18n import InputError, _
from passo.importers.cells import is_number
from passo.importers.lines import NOT_A_TABLE, Line, collect_lines
from passo.importers.options import ReadOptions
from passo.importers.report import ReadReport, format_ranges
from passo.importers.workbooks.archive import Archive
from passo.importers.workbooks.ods import read_ods
from passo.importers.workbooks.worksheet import SheetFindings, Worksheet
from passo.importers.workbooks.xls import read_xls
from passo.importers.workbooks.xlsx import read_xlsx

ZIP_SIGNATURE, XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_SHEETS = 200
SAMPLE_LINES = 30
UNCOMPUTED_FORMULAS = _(
    "Formulas with no stored result, first on line {line}: {count}. Open the workbook in a spreadsheet program, recalculate it and save it."
)
# What zipfile, expat and the conversions of attributes raise for a damaged or encrypted file.
_FORMAT_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, ExpatError),
    *(ArithmeticError, EOFError, LookupError, OSError, RuntimeError, ValueError),
)
_DOCUMENTATION_NAME = re.compile(
    r"\b(?:notes?|read.?me|leia.?me|about|sobre|info|cover|capa|legenda?|sources?|fontes?|codebook)\b"
    r"|dictionary|dicion|metada|instru[cç]|descri[pç]|explicativ",
    re.IGNORECASE,
)


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP_SIGNATURE, XLS_SIGNATURE))


def read_workbook_lines(content: bytes, options: ReadOptions, report: ReadReport) -> list[Line]:
    findings = SheetFindings()
    try:
        sheets = _read_worksheets(content)
        if len(sheets) > MAX_SHEETS:
            raise InputError(_("This workbook has more than {limit} sheets."), limit=MAX_SHEETS)
        report.sheet_names = [sheet.name for sheet in sheets]
        sheet = _choose_sheet(sheets, options.sheet_name)
        report.sheet_name = sheet.name
        _report_sheet_choice(report)
        lines = collect_lines(sheet.iterate_lines(findings))
    except InputError:
        raise
    except _FORMAT_ERRORS:
        raise InputError(NOT_A_TABLE) from None
    _report_findings(findings, len(lines), report)
    _mark_merged_cells(lines, findings)
    return _filter_hidden_lines(lines, options, report)


def _read_worksheets(content: bytes) -> list[Worksheet]:
    if content.startswith(XLS_SIGNATURE):
        return read_xls(content)
    archive = Archive(content)
    return read_ods(archive) if archive.is_ods else read_xlsx(archive)


def _choose_sheet(sheets: Sequence[Worksheet], name: str | None) -> Worksheet:
    if name is None:
        visible = [sheet for sheet in sheets if not sheet.is_hidden] or sheets
        return visible[0] if len(visible) == 1 else max(visible, key=_rank_sheet)
    for sheet in sheets:
        if sheet.name == name:
            return sheet
    message = _("This workbook has no sheet called “{name}”. Its sheets are: {names}.")
    raise InputError(message, field="sheet", name=name[:40], names=", ".join(sheet.name for sheet in sheets))


def _rank_sheet(sheet: Worksheet) -> tuple[bool, ...]:
    """A sort key that ranks a table above documentation and, among tables, the active sheet highest."""
    lines = list(
        islice((line for line in sheet.iterate_lines(SheetFindings()) if line.filled_count), SAMPLE_LINES)
    )
    rows = [line.cells for line in lines if line.filled_count > 1]
    has_data_column = False
    for column in zip(*rows[1:], strict=False):
        values = [cell for cell in column if cell != ""]
        if len(values) > 1 and (
            sum(map(is_number, values)) > 0.7 * len(values) or len(set(values)) < 0.7 * len(values)
        ):
            has_data_column = True
    is_documentation = _DOCUMENTATION_NAME.search(sheet.name) is not None
    return len(rows) > 1, bool(lines), not is_documentation, has_data_column, sheet.is_active


def _report_sheet_choice(report: ReadReport) -> None:
    if other_names := [name for name in report.sheet_names if name != report.sheet_name]:
        message = _("The sheet “{name}” is read. Other sheets: {names}.")
        report.add_note(message, is_routine=True, name=report.sheet_name, names=", ".join(other_names))
    else:
        report.add_note(_("The sheet “{name}” is read."), is_routine=True, name=report.sheet_name)


def _report_findings(findings: SheetFindings, line_count: int, report: ReadReport) -> None:
    if lines := findings.uncomputed_formula_lines:
        if line_count < 2:
            raise InputError(UNCOMPUTED_FORMULAS, line=lines[0], count=len(lines))
        report.add_note(UNCOMPUTED_FORMULAS, line=lines[0], count=len(lines))
    if findings.formula_results == {0}:  # what some libraries store instead of computing a formula
        report.add_note(
            _(
                "Every formula has the stored result 0. If that is wrong, recalculate the workbook and save it."
            )
        )
    if findings.has_hidden_columns:
        report.add_note(_("The sheet has hidden columns, which are read like the others."))
    if findings.distant_cell_line:
        message = _("Cells far to the right of the table are ignored, first on line {line}.")
        report.add_note(message, line=findings.distant_cell_line)


def _mark_merged_cells(lines: Sequence[Line], findings: SheetFindings) -> None:
    merges_by_line: dict[int, dict[int, int]] = {}
    for column_index, first_line, last_line in findings.merged_cells:
        merges_by_line.setdefault(first_line, {})[column_index] = last_line
    for line in lines:
        line.merged_until = merges_by_line.get(line.number)


def _filter_hidden_lines(lines: list[Line], options: ReadOptions, report: ReadReport) -> list[Line]:
    numbers = [line.number for line in lines if line.is_hidden]
    report.has_hidden_rows = bool(numbers)
    if not numbers:
        return lines
    if options.skips_hidden_rows:
        report.add_note(
            _("Lines that are hidden in the sheet are skipped: {lines}."), lines=format_ranges(numbers)
        )
        return [line for line in lines if not line.is_hidden]
    report.add_note(
        _("Lines that are hidden in the sheet are included: {lines}."), lines=format_ranges(numbers)
    )
    return lines
