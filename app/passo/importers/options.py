"""The user's overrides of the reader's guesses, and their query parameters."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from passo.i18n import InputError, _
from passo.importers.cells import DECIMAL_MARKS, DecimalMark

T = TypeVar("T")
ColumnType = Literal["number", "text"]
COLUMN_TYPES: tuple[ColumnType, ...] = ("number", "text")
# The character for each value of `delimiter`. With "none", each line is one cell.
DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " ", "none": "\0"}
MAX_LIST_LENGTH = 200  # of missing-value tokens, and of line ranges


@dataclass(frozen=True)
class ReadOptions:
    """Overrides of the reader's guesses. For a field that is None or empty, the reader guesses."""

    has_header: bool | None = None
    sheet_name: str | None = None
    delimiter: str | None = None  # one character
    decimal_mark: DecimalMark | None = None
    skipped_lines: Sequence[range] | None = None  # replaces the guessed titles, totals and notes
    skips_hidden_rows: bool = False
    missing_tokens: Collection[str] = ()  # missing in every column
    literal_tokens: Collection[str] = ()  # never missing in a text column
    column_types: Mapping[str, ColumnType] = field(default_factory=dict)


def parse_options(query: Iterable[tuple[str, str]]) -> ReadOptions:
    """Parse the (name, value) pairs of `query`, ignoring empty values. Raises `InputError` for an invalid one."""
    values: dict[str, list[str]] = {}
    for name, value in query:
        if value:
            values.setdefault(name, []).append(value)

    def parse_choice(name: str, choices: Mapping[str, T]) -> T | None:
        if name not in values:
            return None
        if values[name][-1] not in choices:
            raise _create_value_error(name, values[name][-1], ", ".join(filter(str.isalpha, choices)))
        return choices[values[name][-1]]

    def parse_tokens(name: str) -> list[str]:
        return _check_length(name, list(dict.fromkeys(token.strip() for token in values.get(name, ()))))

    return ReadOptions(
        has_header=parse_choice("header", {"yes": True, "no": False}),
        sheet_name=values["sheet"][-1] if "sheet" in values else None,
        delimiter=parse_choice("delimiter", DELIMITERS | {character: character for character in "\t;,| "}),
        decimal_mark=parse_choice("decimal", {mark: mark for mark in DECIMAL_MARKS}),
        skipped_lines=_parse_line_ranges(",".join(values["skip"])) if "skip" in values else None,
        skips_hidden_rows=bool(parse_choice("hidden", {"keep": False, "skip": True})),
        missing_tokens=parse_tokens("missing"),
        literal_tokens=parse_tokens("literal"),
        column_types=dict(map(_parse_column_type, values.get("type", ()))),
    )


def _parse_line_ranges(text: str) -> list[range]:
    """Parse line numbers and inclusive ranges, such as "1-3, 17". "0" matches no line."""
    ranges = []
    for item in _check_length("skip", re.findall(r"[^,;\s]+", re.sub(r" ?[-–] ?", "-", text))):
        match = re.fullmatch(r"([0-9]{1,7})(?:-([0-9]{1,7}))?", item)
        if not match or int(match[2] or match[1]) < int(match[1]):
            message = _("“{value}” is not a line number or a range of lines, such as 1-3.")
            raise InputError(message, field="skip", value=item[:40])
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return ranges


def _parse_column_type(text: str) -> tuple[str, ColumnType]:
    name, _separator, type_name = text.rpartition(":")
    for column_type in COLUMN_TYPES:
        if name and type_name == column_type:
            return name, column_type
    raise _create_value_error("type", text, "COLUMN:number, COLUMN:text")


def _check_length(name: str, items: list[str]) -> list[str]:
    if len(items) > MAX_LIST_LENGTH:
        message = _("The option {name} has more than {limit} items.")
        raise InputError(message, field=name, name=name, limit=MAX_LIST_LENGTH)
    return items


def _create_value_error(name: str, value: str, expected: str) -> InputError:
    message = _("The option {name} cannot be “{value}”. Its values are: {expected}.")
    return InputError(message, field=name, name=name, value=value[:40], expected=expected)
