"""The format of a lesson's slug, which is used in URLs, file names and the name of its module."""

import re

MAX_SLUG_LENGTH = 40
SLUG_PATTERN = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
SLUG_FORMAT = (
    f"at most {MAX_SLUG_LENGTH} characters of a-z, 0-9 and inner hyphens, starting with a letter, "
    "such as 'random-walk'"
)


def is_valid_slug(slug: str) -> bool:
    return len(slug) <= MAX_SLUG_LENGTH and SLUG_PATTERN.fullmatch(slug) is not None
