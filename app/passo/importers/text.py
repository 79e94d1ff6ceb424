"""Splits a text file into lines of cells, and guesses its delimiter."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import charset_normalizer

from passo.i18n import InputError, _
from passo.importers.cells import is_number, parse_cell_number
from passo.importers.lines import (
    CELL_TOO_LONG,
    MAX_CELL_CHARACTERS,
    NOT_A_TABLE,
    TOO_MANY_COLUMNS,
    Line,
    collect_lines,
)
from passo.importers.options import DELIMITERS
from passo.importers.report import ReadReport
from passo.problems.table import MAX_COLUMNS

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_CHARACTERS, SAMPLE_LINES = 50_000, 200
MAX_LINE_DELIMITERS = 2**14  # Excel's column count: it can export that many empty cells
NO_DELIMITER = DELIMITERS["none"]
DELIMITER_NOTES = {
    "\t": _("The delimiter is the tab."),
    ";": _("The delimiter is the semicolon."),
    ",": _("The delimiter is the comma."),
    "|": _("The delimiter is the pipe (|)."),
    " ": _("The delimiter is a run of spaces."),
    NO_DELIMITER: _("There is no delimiter: each line is one cell."),
}
_OTHER_FORMAT = re.compile(
    r'\s*(?:%PDF-|\{\\rtf|<(?:\?xml|!doctype|html|table)\b|[\[{]\s*(?:[\[{]|"[^"]*"\s*:))', re.I
)
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_PHRASE = re.compile(r'"([^"]*)"(?!\S)|(\S+(?: \S+)*)')  # single spaces stay inside a cell
_DECORATION = re.compile(r"(?:```|~~~)\w*|[-=+|:\s]+|#\s.*")  # a code fence, a rule or a comment


def decode_text(content: bytes) -> str:
    """Decode `content` with one of `ENCODINGS`. Raises `InputError` for binary data or another text format."""
    # A table is not prose, so unusual symbols neither reject an encoding nor rank it.
    matches = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=float("inf"))
    decoded = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if decoded is None or "\0" in (text := str(decoded)) or _OTHER_FORMAT.match(text[:1000]):
        raise InputError(NOT_A_TABLE)
    return text.removesuffix("\x1a")  # DOS's end-of-file mark


def read_text_lines(text: str, delimiter: str | None, report: ReadReport) -> list[Line]:
    """Splits `text` at `delimiter`, or if it is None at the declared or guessed one."""
    if declaration := re.match(r'"?sep=(.)"?[;,\t]*(?=[\r\n])', text, re.IGNORECASE):
        text = text[declaration.end() :]
        delimiter = delimiter or declaration[1]
    all_lines = io.StringIO(text[:SAMPLE_CHARACTERS], newline=None).read().split("\n")
    if len(text) > SAMPLE_CHARACTERS and len(all_lines) > 1:
        all_lines.pop()  # it is truncated
    sample = [line for line in all_lines if line.strip() and not _DECORATION.fullmatch(line.strip())]
    sample = sample[:SAMPLE_LINES]
    if delimiter is None:
        delimiter = _guess_delimiter(sample)
        if delimiter == "," and all(parse_cell_number(line.strip(), "comma") is not None for line in sample):
            message = _(
                "“{text}” is read as two columns. If it is one number with a decimal comma, choose “no delimiter” in the import options."
            )
            report.add_note(message, text=next(line.strip()[:40] for line in sample if "," in line))
    report.delimiter = delimiter
    message = DELIMITER_NOTES.get(delimiter, _("The delimiter is “{delimiter}”."))
    report.add_note(message, is_routine=True, delimiter=delimiter)
    if delimiter == " ":
        return collect_lines(_split_aligned(text, _choose_cell_pattern(sample)))
    lines = collect_lines(_split_delimited(text, delimiter))
    if '"' in text:
        _report_multiline_cell(lines, delimiter, report)
    return lines


def _report_multiline_cell(lines: Sequence[Line], delimiter: str, report: ReadReport) -> None:
    """Add a note if a cell seems to contain rows, which happens between two unmatched quotation marks."""
    for line in lines:
        if any(delimiter in str(cell).partition("\n")[2] for cell in line.cells):
            message = _(
                "A quoted cell on line {line} spans several lines. Check that it does not hold other rows."
            )
            report.add_note(message, line=line.number)
            return


def _guess_delimiter(sample: Sequence[str]) -> str:
    def score_delimiter(delimiter: str) -> float:
        # A majority of lines is enough, so that the order decides: a comma may also be a decimal mark.
        return min(_measure_regularity(_count_cells(sample, delimiter)), 0.5)

    delimiter = max("\t;,|", key=score_delimiter)
    if not score_delimiter(delimiter):  # one column, or only empty cells
        delimiter = max("\t;,|", key="".join(sample).count)
    if delimiter == "," and _is_decimal_comma_column(sample):
        return NO_DELIMITER
    if score_delimiter(delimiter) < 0.5:
        return " " if _is_aligned(sample) else delimiter
    if delimiter in ",\t" and _is_aligned(sample) and _has_spaces_between_values(sample, delimiter):
        return " "
    return delimiter


def _count_cells(sample: Sequence[str], delimiter: str) -> list[int]:
    """The cell count of each non-empty row, when `sample` is split at `delimiter`."""
    reader = csv.reader((line + "\n" for line in sample), delimiter=delimiter, skipinitialspace=True)
    return [len(row) for row in reader if any(map(str.strip, row))]


def _measure_regularity(widths: Sequence[int]) -> float:
    """The fraction of `widths` that equal the most common width above 1."""
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values(), default=0) / max(len(widths), 1)


def _is_decimal_comma_column(sample: Sequence[str]) -> bool:
    """Whether `sample` is a header with no comma, over numbers such as 7,5."""
    values = [line.strip() for line in sample[1:]]
    return (
        any("," in value for value in values)
        and "," not in sample[0]
        and all(re.fullmatch(r"-?[\d.]+(,\d+)?", value) for value in values)
    )


def _is_aligned(sample: Sequence[str]) -> bool:
    """Whether spaces separate columns, rather than the words of a single column."""
    pattern = _choose_cell_pattern(sample)
    rows = [_find_cells(line, pattern) for line in sample]
    regularity = _measure_regularity([len(row) for row in rows])
    if regularity == 1:
        has_numbers = any(is_number(cell) for row in rows for cell in row)
        has_categories = all(len(set(column)) < len(column) for column in zip(*rows, strict=True))
        return len(rows[0]) > 2 or pattern is _PHRASE or has_numbers or has_categories
    if regularity < 0.5 or (len(rows[0]) == 1 and all(len(row) <= 2 for row in rows)):
        return False
    numeric_row_count = sum(any(map(is_number, row)) for row in rows)
    return numeric_row_count >= len(rows) / 2 and not all(is_number(line.strip()) for line in sample[1:])


def _has_spaces_between_values(sample: Sequence[str], delimiter: str) -> bool:
    """Whether spaces separate the values, although most lines contain `delimiter`."""
    if delimiter == ",":
        return all(
            re.fullmatch(r"[-+]?[\d.]+,\d+", word) for line in sample for word in line.split() if "," in word
        )
    if _measure_regularity([len(_find_cells(line, _WORD)) for line in sample]) < 1:
        return False
    has_extra_tabs = len(set(_count_cells(sample, "\t"))) > 1 and any("\t\t" in line for line in sample)
    return has_extra_tabs or all(re.search(r"\d {2,}-?[\d.]", line) for line in sample[1:] or sample)


def _choose_cell_pattern(sample: Sequence[str]) -> re.Pattern[str]:
    """The pattern of a cell in aligned text: `_PHRASE` if runs of spaces split the lines regularly, or `_WORD`."""
    if sum("  " in line.strip() or "\t" in line for line in sample) <= len(sample) / 2:
        return _WORD
    rows = [_find_cells(line, _PHRASE) for line in sample]
    if any(re.search(r"(?:^| )-?[\d.,]*\d -?[\d.,]*\d(?: |$)", cell) for row in rows for cell in row):
        return _WORD
    phrase_regularity = _measure_regularity([len(row) for row in rows])
    word_regularity = _measure_regularity([len(_find_cells(line, _WORD)) for line in sample])
    is_same_split = all(" " not in cell for row in rows for cell in row)
    if phrase_regularity > word_regularity or (phrase_regularity == 1 and is_same_split):
        return _PHRASE
    return _WORD


def _find_cells(line: str, pattern: re.Pattern[str]) -> list[str]:
    matches = islice(pattern.finditer(line), MAX_LINE_DELIMITERS)
    return [(match[1] or match[2] or "").strip() for match in matches]


def _split_aligned(text: str, pattern: re.Pattern[str]) -> Iterator[Line]:
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        if len(line) > MAX_CELL_CHARACTERS:
            message = _("Line {line} has more than {limit} characters.")
            raise InputError(message, line=number, limit=MAX_CELL_CHARACTERS)
        if line.lstrip().startswith("# "):  # the mark is not a cell
            line = "#" + line.lstrip()[1:].lstrip()
        yield Line(number, [*_find_cells(line, pattern)])


def _split_delimited(text: str, delimiter: str) -> Iterator[Line]:
    sentinel = "\0"  # an unclosed quotation mark absorbs it into a cell
    latest_line = ""

    def iterate_source_lines() -> Iterator[str]:
        nonlocal latest_line
        for latest_line in io.StringIO(text, newline=""):
            if latest_line.count(delimiter) > MAX_LINE_DELIMITERS:
                raise InputError(TOO_MANY_COLUMNS, limit=MAX_COLUMNS)
            yield latest_line

    number = 0
    reader = csv.reader(chain(iterate_source_lines(), [sentinel]), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if row and row[-1].endswith(sentinel):
                if row == [sentinel]:
                    return
                break
            number += 1
            yield Line(number, [cell.strip() for cell in row])
        else:
            return
    except csv.Error:  # a cell exceeds csv.field_size_limit(), in one line or in many
        if len(latest_line) > MAX_CELL_CHARACTERS:
            raise InputError(CELL_TOO_LONG, line=number + 1, limit=MAX_CELL_CHARACTERS) from None
    raise InputError(_("A quotation mark near line {line} is never closed."), line=number + 1)
