"""Reads Weka's ARFF format, with dense or sparse rows."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from passo.i18n import InputError, _
from passo.importers.cells import Cell, parse_cell_number
from passo.importers.lines import (
    MAX_CELL_CHARACTERS,
    MAX_LINE_NUMBER,
    TOO_MANY_COLUMNS,
    TOO_MANY_ROWS,
    Line,
    collect_lines,
)
from passo.importers.options import ColumnType
from passo.problems.table import MAX_COLUMNS, MAX_ROWS

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,%]+")  # commas and spaces both separate values


@dataclass(frozen=True)
class Attribute:
    name: str
    type: ColumnType
    sparse_default: Cell  # the value of an attribute that a sparse row omits


def is_arff(text: str) -> bool:
    return re.match(r"(?:\s|%[^\r\n]*+)*+@relation\s", text[:200_000], re.IGNORECASE) is not None


def read_arff(text: str) -> tuple[list[Attribute], list[Line]]:
    """The declared attributes, and the data lines. A missing value (?) is an empty cell."""
    source_lines = _iterate_source_lines(text)
    attributes = []
    for number, line in source_lines:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@relation"):
            attributes.append(_parse_attribute(number, line))
        if len(attributes) > MAX_COLUMNS:
            raise InputError(TOO_MANY_COLUMNS, limit=MAX_COLUMNS)
    return attributes, collect_lines(_parse_row(number, line, attributes) for number, line in source_lines)


def _iterate_source_lines(text: str) -> Iterator[tuple[int, str]]:
    """The number and text of each line that is neither empty nor a comment."""
    for number, line in enumerate(map(str.strip, io.StringIO(text, newline=None)), start=1):
        if number > MAX_LINE_NUMBER:
            raise InputError(TOO_MANY_ROWS, limit=MAX_ROWS)
        if len(line) > MAX_CELL_CHARACTERS:
            message = _("Line {line} has more than {limit} characters.")
            raise InputError(message, line=number, limit=MAX_CELL_CHARACTERS)
        if line and not line.startswith("%"):
            yield number, line


def _parse_attribute(number: int, line: str) -> Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match or match[2].lower().startswith("relational"):
        message = _("Line {line} of this ARFF file is not a numeric, nominal, string or date @attribute.")
        raise InputError(message, line=number)
    name, declaration = _unquote(match[1]), match[2]
    if declaration.lower().startswith(("numeric", "real", "integer")):
        return Attribute(name, "number", 0)
    categories = _tokenize_values(declaration.strip("{} ")) if declaration.startswith("{") else []
    return Attribute(name, "text", _unquote(categories[0]) if categories else "")


def _parse_row(number: int, line: str, attributes: list[Attribute]) -> Line:
    if line.startswith("{"):
        return Line(number, _parse_sparse_row(number, line, attributes))
    values = _tokenize_values(line)
    if len(values) == len(attributes) + 1 and re.fullmatch(r"\{[\d.]+\}", values[-1]):
        values.pop()  # the row's weight
    if len(values) != len(attributes):
        message = _(
            "Line {line} has {value_count} values, but this ARFF file declares {expected} attributes."
        )
        raise InputError(message, line=number, value_count=len(values), expected=len(attributes))
    return Line(number, list(map(_parse_value, values, attributes)))


def _parse_sparse_row(number: int, line: str, attributes: list[Attribute]) -> list[Cell]:
    cells = [attribute.sparse_default for attribute in attributes]
    values = _tokenize_values(line[1:].rpartition("}")[0])
    indices = {str(index): index for index in range(len(attributes))}
    if "}" not in line or len(values) % 2 or not indices.keys() >= set(values[::2]):
        raise InputError(_("Line {line} of this ARFF file is not a valid sparse row."), line=number)
    for key, value in zip(values[::2], values[1::2], strict=True):
        cells[indices[key]] = _parse_value(value, attributes[indices[key]])
    return cells


def _tokenize_values(line: str) -> list[str]:
    matches = islice(_VALUE.finditer(line), 4 * MAX_COLUMNS)
    return [match[0] for match in matches if not match[0].startswith("%")]


def _parse_value(value: str, attribute: Attribute) -> Cell:
    if value == "?":
        return ""
    text = _unquote(value)
    number = parse_cell_number(text, "point") if attribute.type == "number" else None
    return text if number is None else number


def _unquote(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(['\"\\%])", r"\1", value[1:-1])
    return value
