"""The results of the contract checks."""

import textwrap
from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["error", "warning"]


class ContractError(Exception):
    """Raised by a check. `expected` and `actual` complete the phrases "expected …" and "found …"."""

    def __init__(self, expected: str, actual: str) -> None:
        super().__init__(f"Expected {expected}; found {actual}.")
        self.expected = expected
        self.actual = actual


@dataclass(frozen=True)
class Failure:
    """The first violation that one check found."""

    check_name: str
    severity: Severity
    location: str  # such as "preset 'fair', language en, step 3"; empty for the lesson as a whole
    expected: str
    actual: str
    traceback: str = ""  # of an exception

    def format_text(self) -> str:
        heading = f"{self.severity}: {self.check_name}"
        if self.location:
            heading += f" ({self.location})"
        details = f"expected: {self.expected}\nfound:    {self.actual}\n{self.traceback}"
        return f"{heading}\n{textwrap.indent(details.rstrip(), '  ')}"


@dataclass
class Report:
    slug: str
    failures: list[Failure] = field(default_factory=list)
    passed_checks: list[str] = field(default_factory=list)
    blocked_checks: list[str] = field(default_factory=list)  # cannot finish until a failure is fixed

    @property
    def errors(self) -> list[Failure]:
        return [failure for failure in self.failures if failure.severity == "error"]

    def format_text(self) -> str:
        sections = [failure.format_text() for failure in self.failures]
        if self.blocked_checks:
            sections.append(f"Blocked by the failures above: {', '.join(self.blocked_checks)}.")
        error_count = len(self.errors)
        sections.append(
            f"{self.slug}: {len(self.passed_checks)} checks passed; "
            f"errors: {error_count}, warnings: {len(self.failures) - error_count}."
        )
        return "\n\n".join(sections)
