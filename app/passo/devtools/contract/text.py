"""Inspects rendered text and names, and quotes them in failure messages."""

import html
import re
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

from passo.devtools.contract.report import ContractError

# An unformatted Python value, an unfilled placeholder, or markup that was escaped twice.
RAW_VALUE = re.compile(r"\b(nan|inf|None)\b|np\.|[{}]|&amp;#|&lt;/?(b|span)\b")
EXCERPT_RADIUS = 50  # characters


def to_plain_text(markup: str) -> str:
    """The text that `markup` shows, with normalised whitespace."""
    spaced = re.sub(r"<br>|</text>|</t[dh]>", " ", str(markup))
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", spaced)).split())


def require_formatted_text(text: str) -> None:
    if match := RAW_VALUE.search(text):
        raise ContractError(
            "no nan, inf, None, numpy repr, unfilled placeholder or doubly escaped markup",
            f"{match[0]!r} in {format_excerpt(text, match.start())}",
        )


def format_excerpt(text: str, index: int) -> str:
    """The quoted part of `text` around `index`."""
    return repr(str(text)[max(0, index - EXCERPT_RADIUS) : index + EXCERPT_RADIUS])


def describe_difference(first: str, second: str) -> str:
    """Excerpts of both strings around their first difference."""
    index = next(index for index, (a, b) in enumerate(zip_longest(first, second)) if a != b)
    return f"{format_excerpt(first, index)}, then {format_excerpt(second, index)}"


def require_unique(description: str, names: Iterable[str]) -> None:
    if duplicates := [name for name, count in Counter(names).items() if count > 1]:
        raise ContractError(f"unique {description}", f"duplicates of {format_names(duplicates)}")


def format_names(names: Iterable[str]) -> str:
    return ", ".join(sorted(map(repr, names)))
