"""A quantity that measures a run's progress."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from passo.sdk.steps import StepContext


@dataclass(frozen=True)
class Metric:
    """Declared once, it gives a `MetricPlot` its curve and cursor, and a comparison its curves."""

    title: str  # untranslated
    get_value: Callable[[Any, StepContext[Any]], float]  # from the problem and a step; NaN where undefined
    # The x of a step. By default its index in a `MetricPlot`, and its iteration's number in a comparison.
    get_iteration: Callable[[StepContext[Any]], float] | None = None
    allow_log_scale: bool = False  # in a comparison whose values span orders of magnitude
