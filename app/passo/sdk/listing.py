"""Extracts pseudocode and highlighted Python from an algorithm's source.

A comment `# [tag] text` is a line of pseudocode, indented as the comment is. It describes the statements below
it, up to the next such comment or blank line. `# [] text` is a line that no step highlights, and
`# [tag if one|other] text` is shown only for those variants of the algorithm.
"""

import inspect
import re
import textwrap
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

TAGGED = re.compile(r"(?P<indent> *)# \[(?P<tag>[a-z-]*)(?: ?\bif (?P<variants>[a-z|-]+))?\] (?P<text>.+)")


class PseudocodeLine(NamedTuple):
    tag: str
    depth: int  # the indentation level, from 0
    text: str  # untranslated


class PythonLine(NamedTuple):
    tag: str  # of the pseudocode line that describes it, or ""
    html: Markup
    indent: int = 0  # the number of leading spaces


BLANK_LINE = PythonLine("", Markup())


@dataclass(frozen=True)
class CodeListing:
    """The code that a view shows. The docstrings of the functions' modules are shown as the glossary."""

    functions: Sequence[Any]  # in display order
    variants: Collection[str] = ()  # selects the `# [tag if variant]` lines

    def __hash__(self) -> int:
        """Pages cache a listing's HTML, and its fields may be lists or sets."""
        return hash((*self.functions, frozenset(self.variants)))

    def extract_pseudocode(self) -> list[PseudocodeLine]:
        lines = []
        for function in self.functions:
            matches = [match for match in _find_pseudocode_comments(function) if self._is_selected(match)]
            indents = sorted({len(match["indent"]) for match in matches})
            for match in matches:
                lines.append(PseudocodeLine(match["tag"], indents.index(len(match["indent"])), match["text"]))
        return lines

    def highlight_python(self) -> list[PythonLine]:
        """The glossaries, then the functions without their pseudocode comments."""
        modules = dict.fromkeys(map(inspect.getmodule, self.functions))
        sections = [_highlight_glossary(module) for module in modules if module and module.__doc__]
        sections += map(_highlight_function, self.functions)
        return [line for section in sections for line in (*section, BLANK_LINE)][:-1]

    def _is_selected(self, comment: re.Match[str]) -> bool:
        return not comment["variants"] or not set(comment["variants"].split("|")).isdisjoint(self.variants)


@cache
def _read_source_lines(function: Callable[..., Any]) -> list[str]:
    return textwrap.dedent(inspect.getsource(function)).splitlines()


def _find_pseudocode_comments(function: Callable[..., Any]) -> Iterator[re.Match[str]]:
    return filter(None, map(TAGGED.fullmatch, _read_source_lines(function)))


@cache
def _highlight_glossary(module: ModuleType) -> list[PythonLine]:
    return _highlight_lines([("", line) for line in f'"""{module.__doc__}"""'.splitlines()])


@cache
def _highlight_function(function: Callable[..., Any]) -> list[PythonLine]:
    return _highlight_lines(list(_iterate_tagged_lines(function)))


def _highlight_lines(tagged_lines: Sequence[tuple[str, str]]) -> list[PythonLine]:
    """`tagged_lines` are the (tag, source) pairs of one complete piece of Python."""
    source = "\n".join(line for _tag, line in tagged_lines)
    html_lines = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).splitlines()
    return [
        PythonLine(tag, Markup(html), len(line) - len(line.lstrip(" ")))
        for (tag, line), html in zip(tagged_lines, html_lines, strict=True)
    ]


def _iterate_tagged_lines(function: Callable[..., Any]) -> Iterator[tuple[str, str]]:
    """Each source line that is not a pseudocode comment, with the tag that applies to it."""
    tag = ""
    for line in _read_source_lines(function):
        if match := TAGGED.fullmatch(line):
            tag = match["tag"]
            continue
        if not line.strip():
            tag = ""
        yield tag, line
