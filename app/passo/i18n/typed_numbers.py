"""Parses the numbers that users type into fields, lists and gestures."""

import math
import re

from passo.i18n.catalogues import _
from passo.i18n.errors import InputError

MAX_QUOTED_LENGTH = 40  # characters of the input that an error message repeats
_TO_ASCII = str.maketrans(
    "−–⁻⁰¹²³⁴⁵⁶⁷⁸⁹\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", "---0123456789   "
)
_POWER_OF_TEN = re.compile(r" ?[×·]10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])")  # as `Localizer.format_number` prints it
_PATTERN_BY_DECIMAL_MARK = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{separator} ]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, separator in ((".", ","), (",", "."))
}


def parse_number(text: str, decimal_mark: str, *, is_integer: bool = False) -> float:
    """Parse `text`, with either decimal mark. Raise `InputError` if it is not a number, or is ambiguous.

    Only the form 1,500 or 1.500 has two values. It is a decimal if its mark is the page's `decimal_mark`,
    and a multiple of 1000 if it has the other mark and `is_integer`. Otherwise it is ambiguous.
    """
    normalized = _POWER_OF_TEN.sub("e", text).translate(_TO_ASCII).strip()
    candidates = (_parse_with_mark(normalized, mark) for mark in _PATTERN_BY_DECIMAL_MARK)
    values = [value for value in candidates if value is not None]
    if not values:
        raise InputError(_("“{input}” is not a number."), input=text.strip()[:MAX_QUOTED_LENGTH])
    if len(set(values)) == 1:
        return values[0]
    decimal, grouped = sorted(values, key=abs)
    if decimal_mark in normalized and not is_integer:
        return decimal
    if decimal_mark not in normalized and is_integer:
        return grouped
    raise InputError(
        _("Does “{input}” mean {grouped} or {decimal}? Type one of these."),
        input=text.strip()[:MAX_QUOTED_LENGTH],
        grouped=format_editable_number(grouped, decimal_mark),
        decimal=format_editable_number(decimal, decimal_mark),
    )


def format_editable_number(value: float, decimal_mark: str) -> str:
    """Return the shortest text that `parse_number` maps back to `value`."""
    return repr(value or 0).removesuffix(".0").replace(".", decimal_mark)


def _parse_with_mark(text: str, mark: str) -> float | None:
    """Parse `text` with the decimal mark `mark`. Return None unless it is a finite number in that format."""
    if not _PATTERN_BY_DECIMAL_MARK[mark].fullmatch(text):
        return None
    value = float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(mark, "."))
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
