"""Finds the summary rows and notes at the end of a table."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from passo.i18n import _
from passo.importers.cells import DECIMAL_MARKS, Cell, format_cell_text, is_number, parse_cell_number
from passo.importers.lines import EXTRA_LINE_ALLOWANCE, Line

SKIPPED_TOTAL = _("Line {line} is skipped as a total or another summary: “{text}”.")
SKIPPED_NOTE = _("Line {line} is skipped as a note: “{text}”.")
COMMENT_START = re.compile(r"#+\s|##|%\s|//")
_TOTAL_LABELS = {"total", "totals", "totais", "total geral", "grand total", "sum", "soma"}
# The first word of a summary row's label, and the functions that can have computed the row.
_STATISTICS: dict[str, Sequence[Callable[[list[float]], Any]]] = {
    r"total|totals|totais|grand total|sum|soma|somat[oó]ri[oa]": [sum],
    r"m[eé]dias?|mean|average|avg": [np.mean],
    r"mediana?": [np.median],
    r"desvio|desv|desvpad|dp|standard dev\w*|std|st\.? ?dev|sd": [np.std, partial(np.std, ddof=1)],
    r"vari[aâ]nc(?:e|ia)|var": [np.var, partial(np.var, ddof=1)],
    r"m[aá]x(?:im[oa]|imum)?|maior|highest": [max],
    r"m[ií]n(?:im[oa]|imum)?|menor|lowest": [min],
    r"count|contagem|n$": [len],
    r"moda|mode|amplitude|range|cv|coef\w*|erro padr[aã]o|standard error": [],
}
_NOTE_LABEL = re.compile(
    r"(?:fontes?|sources?|notas?|notes?|obs\.?|observaç\w+|elaboração|legenda)\s*:", re.IGNORECASE
)
_NOTE_START = re.compile(r"(?:fontes?|sources?)$|\*+ ?\w|\(\d+ (?:rows?|linhas?)\)|©", re.IGNORECASE)


def get_label(line: Line) -> str:
    """The first non-empty cell of `line`, case-folded and without a final colon."""
    return format_cell_text(line.first_value).casefold().rstrip(":")


def find_footer(rows: Sequence[Line], usual_filled_count: int, delimiter: str | None) -> dict[int, str]:
    """The note for each footer line, by line number. `usual_filled_count` is a row's usual filled count.

    A short line can be a row with missing values, so it is a note only from a total or a marked note onwards.
    A label such as Max can be a name, so it needs matching values, or another statistic next to it.
    """
    footer: dict[int, str] = {}
    candidates: dict[int, str] = {}
    needs_total = False  # whether a candidate could be a data row, so that it needs a total above it
    unverified_statistics: set[str] = set()
    width = max((len(row.cells) for row in rows if row.filled_count >= usual_filled_count), default=0)
    for index in range(len(rows) - 1, max(0, len(rows) - EXTRA_LINE_ALLOWANCE), -1):
        line, previous = rows[index], rows[index - 1]
        is_short = line.filled_count < usual_filled_count
        is_after_empty_line = line.number > previous.number + 1
        is_prose = not any(map(is_number, line.cells)) and (
            (is_short and line.filled_count == 1)
            or (delimiter == " " and line.filled_count != usual_filled_count)
        )
        is_outside_table = line.filled_count == 1 and len(line.cells) > width
        has_note_prefix = line.has_prefix(_NOTE_LABEL) or (
            line.filled_count != usual_filled_count
            and (line.has_prefix(_NOTE_START) or line.has_prefix(COMMENT_START))
        )
        statistic = _find_statistic(line, rows[:index])
        if index > 1 and _is_verified_summary(line, statistic, rows[:index]):
            footer |= candidates | {line.number: SKIPPED_TOTAL}
            needs_total = False
            unverified_statistics.clear()
        elif statistic and index >= len(rows) / 2 and any(map(is_number, line.cells)):
            candidates[line.number] = SKIPPED_TOTAL
            needs_total = True
            unverified_statistics.add(statistic)
            if len(unverified_statistics) > 1:
                footer |= candidates
        elif has_note_prefix or is_prose or is_outside_table:
            candidates[line.number] = SKIPPED_NOTE
            if has_note_prefix or (is_after_empty_line and not needs_total):
                footer |= candidates
        elif is_short and not is_number(line.first_value):
            candidates[line.number] = SKIPPED_NOTE
            needs_total = True
        else:
            break
    return footer


def has_summary_label(line: Line, rows: Sequence[Line]) -> bool:
    """Whether the label of `line` names a statistic, such as Mean. `rows` are the lines above `line`."""
    return _find_statistic(line, rows) is not None


def _find_statistic(line: Line, rows: Sequence[Line]) -> str | None:
    """The key of `_STATISTICS` that the label of `line` matches, unless the label is a category in `rows`."""
    label, index = get_label(line), line.cells.index(line.first_value)
    statistic = next((pattern for pattern in _STATISTICS if re.match(rf"(?:{pattern})\b", label)), None)
    if statistic and any(row.get_cell(index) == line.first_value for row in rows):
        return None
    return statistic


def _is_verified_summary(line: Line, statistic: str | None, rows: Sequence[Line]) -> bool:
    """Whether `line` is labelled Total, or holds the `statistic` of `rows` (their sums, if it has no label)."""
    numbers = {index: cell for index, cell in enumerate(line.cells) if is_number(cell)}
    if statistic and get_label(line) in _TOTAL_LABELS:
        return bool(numbers) or line.filled_count == 1
    is_unlabelled = 2 <= len(numbers) == line.filled_count < rows[0].filled_count
    if not (statistic or is_unlabelled) or not numbers or len(rows) < 3:
        return False
    return any(
        all(
            _is_aggregate(cell, [row.get_cell(index) for row in rows], aggregate, bool(statistic))
            for index, cell in numbers.items()
        )
        for aggregate in (_STATISTICS[statistic] if statistic else [sum])
    )


def _is_aggregate(
    cell: Cell, column: Sequence[Cell], aggregate: Callable[[list[float]], Any], allows_rounding: bool
) -> bool:
    """Whether `cell` equals `aggregate` of the numbers in `column`, under either decimal mark."""
    decimals = len(re.split(r"[.,]", format_cell_text(cell) + ".")[1])
    tolerance = 0.51 * 10**-decimals if allows_rounding else 0
    for mark in DECIMAL_MARKS:
        actual = parse_cell_number(cell, mark)
        values = [float(value) for item in column if (value := parse_cell_number(item, mark)) is not None]
        if actual is None or len(values) <= len(column) / 2 or not any(values):
            continue
        with np.errstate(all="ignore"):
            expected = aggregate(values)
        if math.isclose(actual, expected, rel_tol=1e-6, abs_tol=tolerance):
            return True
    return False
