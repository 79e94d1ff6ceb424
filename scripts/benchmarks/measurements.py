"""A measured value with its target, printed as one row of the report."""

import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

MIN_DIVISOR = 1e-9  # avoids division by zero


@dataclass(frozen=True)
class Measurement:
    metric: str
    case: str
    value: float
    unit: str
    max_value: float | None = None
    min_value: float | None = None

    @property
    def target_ratio(self) -> float:
        """`min_value / value` or `value / max_value`, so that larger is worse. 0 if there is no target."""
        if self.min_value is not None:
            return self.min_value / max(self.value, MIN_DIVISOR)
        if self.max_value is not None:
            return self.value / max(self.max_value, MIN_DIVISOR)
        return 0

    @property
    def is_target_missed(self) -> bool:
        return self.target_ratio > 1

    def __str__(self) -> str:
        bounds = {"≤": self.max_value, "≥": self.min_value}
        target = "".join(f"{sign} {bound:.0f}" for sign, bound in bounds.items() if bound is not None)
        status = "MISS" if self.is_target_missed else ""
        return f"{status:5}{self.metric:34}{self.case:26}{self.value:9.1f} {self.unit:5}{target}"


def report_failure(measurements: Iterator[Measurement], case: str) -> Iterator[Measurement]:
    """Yield `measurements`. Report an exception as a missed target, so that later cases still run."""
    try:
        yield from measurements
    except Exception:
        traceback.print_exc()
        yield Measurement("failed to finish", case, 1, "", 0)


def compute_p95(values: Sequence[float]) -> float:
    return float(np.percentile(values, 95))
