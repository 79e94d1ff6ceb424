"""Separates a file's lines into the header, the data rows, and titles, totals and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from passo.i18n import _
from passo.importers.cells import format_cell_text, is_number
from passo.importers.footer import (
    COMMENT_START,
    SKIPPED_NOTE,
    SKIPPED_TOTAL,
    find_footer,
    get_label,
    has_summary_label,
)
from passo.importers.header import SAMPLE_ROWS, is_clear_header, is_header, is_units_line
from passo.importers.lines import Line
from passo.importers.options import ReadOptions
from passo.importers.report import ReadReport, format_ranges

MAX_TITLE_LINES = 20
MAX_SKIP_NOTES = 12  # further skipped lines share one note
SKIPPED_TITLE = _("Line {line} is skipped as a title: “{text}”.")
SKIPPED_UNITS = _("Line {line} is skipped as units or a second header: “{text}”.")
SKIPPED_REPEATED_HEADER = _("Line {line} is skipped because it repeats the header.")
SKIPPED_MARKUP = _("Line {line} is skipped as formatting: “{text}”.")
SKIPPED_ON_REQUEST = _("Line {line} is skipped as requested: “{text}”.")
_MARKUP = re.compile(r"(?:```|~~~)\w*|(?=.*(?:---|===|:-|-:))[-=+|: ]+")  # a code fence or a rule


@dataclass(frozen=True)
class Layout:
    header: Line | None
    rows: Sequence[Line]


def find_layout(lines: Sequence[Line], options: ReadOptions, report: ReadReport) -> Layout:
    """Select the header and the data rows, and record them and each skipped line in `report`."""
    reasons: dict[int, str] = {}  # the note for each skipped line, by line number
    if options.skipped_lines is None:
        layout = _guess_layout(lines, options.has_header, report.delimiter, reasons)
        if layout.rows and has_summary_label(layout.rows[-1], layout.rows[:-1]):
            last_row = layout.rows[-1]
            message = _(
                "Line {line}, “{label}”, is read as data. If it is a summary, add it to the lines to skip."
            )
            report.add_note(message, line=last_row.number, label=format_cell_text(last_row.first_value)[:40])
    else:
        table = skip_requested_lines(lines, options.skipped_lines, reasons)
        layout = _split_header(table, options.has_header, report.delimiter)
    report.has_header = layout.header is not None
    if layout.header:
        report.add_note(_("Line {line} is the header."), is_routine=True, line=layout.header.number)
    elif layout.rows:
        message = _("There is no header: line {line} is the first row of data.")
        report.add_note(message, line=layout.rows[0].number)
    report_skipped_lines(lines, reasons, report)
    return layout


def skip_requested_lines(
    lines: Sequence[Line], ranges: Sequence[range], reasons: dict[int, str]
) -> list[Line]:
    """The lines whose numbers are outside `ranges`. The others are added to `reasons`."""
    for line in lines:
        if any(line.number in line_range for line_range in ranges):
            reasons[line.number] = SKIPPED_ON_REQUEST
    return [line for line in lines if line.number not in reasons]


def report_skipped_lines(lines: Sequence[Line], reasons: dict[int, str], report: ReadReport) -> None:
    skipped = [line for line in lines if line.number in reasons]
    report.skipped_lines = [line.number for line in skipped]
    for line in skipped[:MAX_SKIP_NOTES]:
        text = " ".join(format_cell_text(cell)[:61] for cell in line.cells if cell != "")
        text = text if len(text) <= 60 else text[:59] + "…"
        reason = reasons[line.number]
        report.add_note(reason, is_routine=reason == SKIPPED_MARKUP, line=line.number, text=text)
    if remaining := report.skipped_lines[MAX_SKIP_NOTES:]:
        report.add_note(_("These lines are also skipped: {lines}."), lines=format_ranges(remaining, None))


def _guess_layout(
    lines: Sequence[Line], has_header: bool | None, delimiter: str | None, reasons: dict[int, str]
) -> Layout:
    """Skip markup, titles, units, repeated headers and the footer, adding each such line to `reasons`."""

    def skip_lines(skipped: Sequence[Line], reason: str) -> None:
        reasons.update(dict.fromkeys((line.number for line in skipped), reason))

    skip_lines([line for line in lines if _is_markup(line)], SKIPPED_MARKUP)
    table = [line for line in lines if line.number not in reasons]
    if not table:
        return Layout(None, [])
    counts = Counter(line.filled_count for line in table if line.filled_count > 1)
    usual_filled_count = max(counts, key=lambda count: (counts[count], count), default=1)

    start = _find_table_start(table, usual_filled_count, delimiter)
    skip_lines(table[:start], SKIPPED_TITLE)
    layout = _split_header(table[start:], has_header, delimiter)
    rows = layout.rows
    if (
        layout.header
        and len(rows) > 1
        and is_units_line(rows[0], rows[1:])
        and rows[0].cells != layout.header.cells
    ):
        skip_lines(rows[:1], SKIPPED_UNITS)
    for row in rows:
        if layout.header and row.cells == layout.header.cells and usual_filled_count > 1:
            reasons[row.number] = SKIPPED_REPEATED_HEADER
        elif row.filled_count < usual_filled_count and row.has_prefix(COMMENT_START):
            reasons[row.number] = SKIPPED_NOTE
        elif get_label(row) == "subtotal":
            reasons[row.number] = SKIPPED_TOTAL
    rows = [row for row in rows if row.number not in reasons]
    reasons |= find_footer(rows, usual_filled_count, delimiter)
    return Layout(layout.header, [row for row in rows if row.number not in reasons])


def _split_header(table: Sequence[Line], has_header: bool | None, delimiter: str | None) -> Layout:
    if not table or has_header is False:
        return Layout(None, table)
    header, rows = table[0], table[1:]
    if delimiter and _omits_row_names(header, rows, delimiter):
        return Layout(replace(header, cells=["", *header.cells]), rows)
    if not (has_header or is_header(header, rows)):
        return Layout(None, table)
    if delimiter == " " or header.has_prefix(COMMENT_START):
        # numpy writes its header as a comment, "# x". In "# of rooms", the sign is part of the name.
        first_name = re.sub(r"^#\s*(?=\w)(?!(?:of|de) )", "", format_cell_text(header.cells[0]))
        header = replace(header, cells=[first_name, *header.cells[1:]])
    return Layout(header, rows)


def _omits_row_names(header: Line, rows: Sequence[Line], delimiter: str) -> bool:
    """Whether `header` has no cell over the row names, as in R's write.table or a printed data frame."""
    width = len(header.cells) + header.trailing_empty_count + 1
    if not rows or any(len(row.cells) + row.trailing_empty_count != width for row in rows):
        return False
    if any(map(is_number, header.cells)):
        return False
    names = [row.cells[0] for row in rows]
    if delimiter in " \t":
        return len(set(names)) == len(names)
    return len(names) > 2 and names == [str(number) for number in range(1, len(names) + 1)]


def _is_markup(line: Line) -> bool:
    if not format_cell_text(line.first_value).startswith(("-", "=", "+", "|", ":", "`", "~")):
        return False
    return _MARKUP.fullmatch(" ".join(map(format_cell_text, line.cells)).strip()[:1000]) is not None


def _find_table_start(lines: Sequence[Line], usual_filled_count: int, delimiter: str | None) -> int:
    """The index of the header or first row. `usual_filled_count` is the most common filled count."""
    first_column_index = min(
        line.cells.index(line.first_value) for line in lines if line.filled_count >= usual_filled_count
    )

    def is_full(line: Line) -> bool:
        # The header cell over row names can be empty.
        has_empty_corner = (
            line.get_cell(first_column_index) == ""
            and len(line.cells) == first_column_index + usual_filled_count
        )
        return line.filled_count >= usual_filled_count or (
            has_empty_corner and line.filled_count == usual_filled_count - 1
        )

    def is_title(line: Line) -> bool:
        if line.has_prefix(COMMENT_START) and line.filled_count != usual_filled_count:
            return True
        if delimiter == " " and line.filled_count == usual_filled_count - 1:
            return False  # it can be a header that omits the row names
        is_sparse = usual_filled_count > 1 and line.filled_count <= usual_filled_count / 2
        return is_sparse and not is_full(line) and not is_number(line.first_value)

    start = next((index for index, line in enumerate(lines) if not is_title(line)), 0)
    # A title can have several cells. It is recognised by a clear header below it.
    for index in range(start + 1, min(start + MAX_TITLE_LINES, len(lines) - 1)):
        line, rows = lines[index], lines[index + 1 : index + 1 + SAMPLE_ROWS]
        if not is_full(line) or not is_clear_header(line, rows):
            continue
        line_spacing = rows[0].number - line.number
        if all(
            below.number - above.number > line_spacing or _is_title_of(above, line)
            for above, below in pairwise(lines[start : index + 1])
        ):
            return index
    if start and delimiter == "," and _is_header_of_wider_rows(lines[start - 1], lines[start:]):
        return start - 1
    return start


def _is_title_of(line: Line, header: Line) -> bool:
    """Whether `line` is a title above `header`, rather than the real header above a row of units."""
    if len(line.cells) != len(header.cells) or line.filled_count < header.filled_count:
        return True
    first, last = format_cell_text(line.first_value), format_cell_text(line.cells[-1])
    is_dated = len(line.cells) == 2 and re.fullmatch(r"(?:19|20)\d\d(?:[-/.]\d\d?){0,2}", last) is not None
    return is_dated or first.endswith(":") or (first.startswith("#") and first != "#")


def _is_header_of_wider_rows(line: Line, rows: Sequence[Line]) -> bool:
    """Whether `line` is a header, not a title, above `rows` that unquoted decimal commas have widened."""
    if line.filled_count < 2 or line.trailing_empty_count or line.has_prefix(COMMENT_START):
        return False
    return line.number + 1 == rows[0].number and not is_header(rows[0], rows[1:])
