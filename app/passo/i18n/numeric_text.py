"""String types that keep the exact values of their numbers, so that precision can be adjusted later."""

from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup, escape

from passo.i18n.numbers import PrintedNumber

Part = str | PrintedNumber


class NumericText(str):
    """Plain text with the `parts` that it was built from. F-strings and `str` methods discard `parts`."""

    parts: Sequence[Part]


class NumericMarkup(Markup):
    """HTML with the `parts` that it was built from. `+`, `join` and placeholders preserve `parts`."""

    parts: Sequence[Part] | None = None

    def __add__(self, other: Any) -> Any:
        return create_markup([*get_markup_parts(self), *get_markup_parts(other)])

    def __radd__(self, other: Any) -> Any:
        return create_markup([*get_markup_parts(other), *get_markup_parts(self)])

    def join(self, items: Iterable[Any], /) -> Any:
        return create_markup(join_parts(map(get_markup_parts, items), str(self)))


def create_text(parts: Sequence[Part]) -> NumericText:
    text = NumericText(_concatenate(parts))
    text.parts = parts
    return text


def create_markup(parts: Sequence[Part]) -> NumericMarkup:
    """Concatenate `parts` without escaping: their strings must already be HTML."""
    markup = str.__new__(NumericMarkup, _concatenate(parts))
    markup.parts = parts
    return markup


def get_text_parts(value: object) -> Sequence[Part]:
    return value.parts if isinstance(value, NumericText) else [str(value)]


def get_markup_parts(value: object) -> Sequence[Part]:
    """Return the parts of `value` as HTML, escaping it unless it is `Markup`."""
    if isinstance(value, NumericMarkup) and value.parts is not None:
        return value.parts
    if isinstance(value, NumericText):
        return [str(escape(part)) if isinstance(part, str) else part for part in value.parts]
    return [str(escape(value))]


def join_parts(items: Iterable[Sequence[Part]], separator: str) -> list[Part]:
    """Flatten `items`, inserting `separator` between consecutive ones."""
    joined: list[Part] = []
    for parts in items:
        joined += (separator, *parts)
    return joined[1:]


def _concatenate(parts: Sequence[Part]) -> str:
    return "".join([part if isinstance(part, str) else part.text for part in parts])
