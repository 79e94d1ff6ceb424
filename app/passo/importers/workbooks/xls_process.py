"""The child process of `read_xls`. It imports nothing from the package, so that it starts quickly.

It reads a workbook from standard input. For each sheet it writes a JSON line that describes the sheet, a JSON
line for each row, and an empty line.
"""

import contextlib
import json
import sys
from typing import Any

import xlrd


class TextLimitError(Exception):
    """The parent process recognises this name in the traceback."""


def convert_cell(cell_type: int, value: Any) -> Any:
    if cell_type == xlrd.XL_CELL_NUMBER:
        return int(value) if float(value).is_integer() and abs(value) < 2**53 else value
    if cell_type == xlrd.XL_CELL_DATE:
        return {"days": value}
    if cell_type == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if value else "FALSE"
    if cell_type == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[value]
    return value.strip()


def write_workbook(content: bytes, max_line_count: int, max_width: int, max_characters: int) -> None:
    book = xlrd.open_workbook(
        file_contents=content, logfile=sys.stderr, formatting_info=True, ragged_rows=True
    )
    character_count = 0
    for sheet in book.sheets():
        description = {
            "name": sheet.name,
            "is_hidden": bool(sheet.visibility),
            "is_active": bool(sheet.sheet_visible),
            "has_hidden_columns": any(column.hidden for column in sheet.colinfo_map.values()),
            "merged_cells": [(column, start + 1, stop) for start, stop, column, _ in sheet.merged_cells],
            "is_1904_system": bool(book.datemode),
        }
        print(json.dumps(description))
        line_count = 0
        for index in range(sheet.nrows):
            values = sheet.row_values(index)
            if values.count("") == len(values):
                continue
            cells = list(map(convert_cell, sheet.row_types(index)[:max_width], values))
            character_count += len(cells) + sum(len(cell) for cell in cells if isinstance(cell, str))
            if character_count > max_characters:
                raise TextLimitError
            is_hidden = index in sheet.rowinfo_map and bool(sheet.rowinfo_map[index].hidden)
            print(json.dumps([index + 1, is_hidden, any(values[max_width:]), cells]))
            if cells.count("") < len(cells):
                line_count += 1
            if line_count == max_line_count:
                break
        print()


if __name__ == "__main__":
    max_memory_bytes, *limits = map(int, sys.argv[1:])
    with contextlib.suppress(ImportError, ValueError):  # Windows and macOS have only the parent's timeout
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (max_memory_bytes, max_memory_bytes))
    write_workbook(sys.stdin.buffer.read(), *limits)
