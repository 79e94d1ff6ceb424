"""What the reader guessed. It is filled in during a read, so it is also available after a failure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from passo.i18n import Localizer
from passo.importers.lines import Line

MAX_LISTED_RANGES = 8


@dataclass(frozen=True)
class Note:
    message: str  # untranslated
    values: Mapping[str, object] = field(default_factory=dict)
    is_routine: bool = False  # the dialog shows a routine note only with the import options

    def format_text(self, localizer: Localizer) -> str:
        return localizer.format_text(self.message, **self.values)


@dataclass
class ReadReport:
    notes: list[Note] = field(default_factory=list)
    first_lines: Sequence[Line] = ()
    sheet_names: Sequence[str] = ()
    sheet_name: str | None = None
    delimiter: str | None = None  # of a text file
    has_header: bool | None = None
    skipped_lines: Sequence[int] = ()
    has_hidden_rows: bool = False
    column_names: Sequence[str] = ()
    # The tokens that the user can switch between a missing value and a value, and whether each is missing.
    ambiguous_tokens: dict[str, bool] = field(default_factory=dict)

    def add_note(self, message: str, /, *, is_routine: bool = False, **values: object) -> None:
        self.notes.append(Note(message, values, is_routine))


def format_ranges(numbers: Iterable[int], max_count: int | None = MAX_LISTED_RANGES) -> str:
    """Formats ascending `numbers` as "1-3, 17", with an ellipsis after `max_count` ranges."""
    ranges: list[list[int]] = []
    for number in numbers:
        if ranges and ranges[-1][1] == number - 1:
            ranges[-1][1] = number
        else:
            ranges.append([number, number])
    texts = [str(first) if first == last else f"{first}-{last}" for first, last in ranges[:max_count]]
    if len(texts) < len(ranges):
        texts.append("…")
    return ", ".join(texts)
