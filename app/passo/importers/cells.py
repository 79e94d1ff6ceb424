"""Parses one cell: a number such as 1.234,5 or $1,234.5, a date, or a missing-value token."""

import math
import re
from typing import Literal

DecimalMark = Literal["point", "comma"]
Cell = str | float  # an empty cell is ""
Value = str | float | None

DECIMAL_MARKS: tuple[DecimalMark, ...] = ("point", "comma")
# In lower case. A formula error that means "no value" is missing in any column.
NOT_AVAILABLE_ERRORS = frozenset({"#n/a", "#n/d"})
# These are missing in a numeric column. In a text column, "None" and "NA" can be categories.
MISSING_TOKENS = NOT_AVAILABLE_ERRORS | {
    *("na", "n/a", "n.a.", "<na>", "n/d", "nd", "nan", "null", "none", "\\n"),
    *("?", "-", "--", "–", "—", ".", "..", "...", "…"),
    *("#div/0!", "#value!", "#valor!"),
}
# The start of a formula error, or of "s/d" (sem dados). Among numbers, such a cell is reported as an error.
ERROR_PREFIXES = ("#", "s/")
_DATE = re.compile(
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/.])(?:\d\d?|[^\W\d]{3})\1(?:\d\d){1,2}|[12]\d{3}-[01]\d"
    r"|(?:\d\d? (?:de )?[^\W\d]{3,9}\.?(?: de)?|[^\W\d]{3,9}\.? \d\d?,) (?:19|20)\d\d"
    r"|(?:\d\d|[^\W\d]{3})/(?:19|20)\d\d)(?:[ T,]+\d\d?:\d\d.*)?|\d\d?:\d\d(?::\d\d)?"
)
_TO_ASCII = str.maketrans(
    {
        "−": "-",
        "–": "-",
        "\N{NO-BREAK SPACE}": " ",
        "\N{NARROW NO-BREAK SPACE}": " ",
        "\N{THIN SPACE}": " ",
        "’": " ",
        "'": " ",
        **dict(zip("０１２３４５６７８９．，－", "0123456789.,-", strict=True)),  # full-width forms
    }
)
_CURRENCY = re.compile(r"(?:R|US)?\$ ?| ?[€£] ?")


def _compile_number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    integer_part = rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{thousands} ]\d{{3}})+)"  # 007 is a code, not a number
    return re.compile(
        rf"[-+]?(?:{integer_part}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.ASCII
    )


_NUMBER_PATTERNS = {"point": _compile_number_pattern(".", ","), "comma": _compile_number_pattern(",", ".")}
_TO_PYTHON_SYNTAX = {"point": str.maketrans("", "", ", "), "comma": str.maketrans(",", ".", ". ")}


def parse_cell_number(cell: str | float, mark: DecimalMark) -> float | None:
    """The finite number in `cell` under the decimal `mark`, or None. A whole number in text becomes an int."""
    if not isinstance(cell, str):
        return cell if math.isfinite(cell) else None
    exponent_suffix = ""
    if not _NUMBER_PATTERNS[mark].fullmatch(cell):
        cell = _CURRENCY.sub("", cell.translate(_TO_ASCII), count=1).strip()
        if cell.startswith("(") and cell.endswith(")"):  # accounting notation for a negative number
            cell = f"-{cell[1:-1]}"
        if cell.endswith("-"):  # a trailing minus sign
            cell = f"-{cell[:-1]}"
        if cell.endswith("%") and "e" not in cell.lower():
            cell, exponent_suffix = cell[:-1].rstrip(), "e-2"
        if not _NUMBER_PATTERNS[mark].fullmatch(cell):
            return None
    digits = cell.translate(_TO_PYTHON_SYNTAX[mark]) + exponent_suffix
    number = float(digits)
    if number.is_integer() and abs(number) < 2**53:
        return int(number)
    return number if math.isfinite(number) else None


def is_missing_token(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lower() in MISSING_TOKENS


def is_number(cell: Cell) -> bool:
    """Whether `cell` is a number under either decimal mark."""
    return parse_cell_number(cell, "point") is not None or parse_cell_number(cell, "comma") is not None


def is_date(cell: Cell) -> bool:
    """Whether `cell` is a date or a time of day."""
    return isinstance(cell, str) and _DATE.fullmatch(cell) is not None


def format_cell_text(cell: Cell) -> str:
    """`cell` as a string, with at most 15 significant digits for a float."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
