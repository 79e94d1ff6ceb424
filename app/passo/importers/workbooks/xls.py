"""Reads an Excel 97-2003 workbook in a child process, because xlrd has no bounds on time or memory."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from passo.i18n import InputError, _
from passo.importers.cells import Cell
from passo.importers.lines import (
    EXTRA_LINE_ALLOWANCE,
    MAX_LINE_WIDTH,
    MAX_TOTAL_CHARACTERS,
    NOT_A_TABLE,
    TOO_MUCH_TEXT,
    Line,
)
from passo.importers.workbooks.worksheet import SheetFindings, Worksheet, format_serial_date
from passo.problems.table import MAX_ROWS

TIMEOUT_SECONDS = 15
MAX_MEMORY_BYTES = 256 * 2**20
XLS_TOO_LARGE = _(
    "This xls workbook needs more than {seconds} s or {size} MB to read. Save only the sheet that you need, as xlsx or CSV."
)


def read_xls(content: bytes) -> list[Worksheet]:
    limits = (MAX_MEMORY_BYTES, MAX_ROWS + EXTRA_LINE_ALLOWANCE + 1, MAX_LINE_WIDTH, MAX_TOTAL_CHARACTERS)
    command = [sys.executable, "-P", str(Path(__file__).with_name("xls_process.py")), *map(str, limits)]
    size_error = InputError(XLS_TOO_LARGE, seconds=TIMEOUT_SECONDS, size=MAX_MEMORY_BYTES // 2**20)
    try:
        process = subprocess.run(command, input=content, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise size_error from None
    if process.returncode:
        if b"MemoryError" in process.stderr:
            raise size_error
        if b"TextLimitError" in process.stderr:
            raise InputError(TOO_MUCH_TEXT, limit=MAX_TOTAL_CHARACTERS)
        if b"encrypted" in process.stderr or "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError(_("This workbook is protected by a password. Save a copy without it."))
        raise InputError(NOT_A_TABLE)
    worksheets = []
    for block in process.stdout.replace(b"\r", b"").split(b"\n\n")[:-1]:
        description, *rows = block.split(b"\n")
        sheet = json.loads(description)
        iterate_lines = partial(_iterate_lines, sheet, rows)
        worksheets.append(Worksheet(sheet["name"], iterate_lines, sheet["is_hidden"], sheet["is_active"]))
    return worksheets


def _iterate_lines(sheet: dict[str, Any], rows: list[bytes], findings: SheetFindings) -> Iterator[Line]:
    findings.has_hidden_columns = sheet["has_hidden_columns"]
    for column_index, first_line, last_line in sheet["merged_cells"]:
        findings.add_merged_cell(column_index, first_line, last_line)
    for row in rows:
        number, is_hidden, has_distant_cell, values = json.loads(row)
        if has_distant_cell and not findings.distant_cell_line:
            findings.distant_cell_line = number
        cells: list[Cell] = [
            format_serial_date(value["days"], sheet["is_1904_system"]) if isinstance(value, dict) else value
            for value in values
        ]
        yield Line(number, cells, is_hidden=is_hidden)
