"""Shortens the names of one set, such as classes or attributes, without making two of them equal."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from os.path import commonprefix

from passo.panels.diagram import truncate_text

MAX_SENTENCE_NAME_LENGTH = 40  # in characters, for a name in narration
LAST_WORD = re.compile(r"[^\W_]*$")


def shorten_names(names: Iterable[str], max_length: int) -> tuple[str, ...]:
    """Truncates each name to `max_length`. Names that would collide lose their common prefix instead."""
    return _shorten_names(tuple(names), max_length)


@lru_cache(maxsize=256)
def _shorten_names(names: tuple[str, ...], max_length: int) -> tuple[str, ...]:
    labels = {name: truncate_text(name, max_length) for name in names}
    for group in _find_collisions(labels):
        prefix = commonprefix(group)  # noqa: RUF071 (names, not paths)
        labels |= {name: _elide_prefix(name, prefix, max_length) for name in group}
    used_labels = set(labels.values())
    for group in _find_collisions(labels):
        number = 0
        for name in group:
            stem = labels[name]
            while labels[name] in used_labels:
                number += 1
                suffix = f"…{number}"
                labels[name] = stem[: max(max_length - len(suffix), 0)].rstrip("…") + suffix
            used_labels.add(labels[name])
    return tuple(labels[name] for name in names)


def _find_collisions(labels: dict[str, str]) -> list[list[str]]:
    """The groups of two or more names that have the same label."""
    groups = defaultdict(list)
    for name, label in labels.items():
        groups[label].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _elide_prefix(name: str, prefix: str, max_length: int) -> str:
    """Keeps the start of `name`, and its text from the first word that differs after `prefix`."""
    if len(name) <= max_length:
        return name
    tail_start = len(LAST_WORD.sub("", prefix))
    if len(prefix) - tail_start > max_length - 4:  # the first differing character would be truncated
        tail_start = len(prefix)
    tail = truncate_text(name[tail_start:], max(max_length - 2, 2))
    return f"{name[: max(max_length - 1 - len(tail), 0)].rstrip()}…{tail}"
