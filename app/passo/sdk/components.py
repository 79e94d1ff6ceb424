"""A component owns one panel, which is constant for a run, and renders that panel's marks for each step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from passo.panels.axes import Axis
from passo.panels.base import Mark, Panel, PanelState, Role, Slot
from passo.panels.charts import Series, create_metric_plot, render_metric_cursor
from passo.sdk.metric import Metric
from passo.sdk.presenter import ViewContext
from passo.sdk.steps import StepContext


class Component(Protocol):
    """Any object with these two members. One that needs the run usually extends `Presenter`."""

    @property
    def panel(self) -> Panel: ...

    def render(self, current: StepContext[Any], /) -> PanelState:
        """The panel's marks at the `current` step, in about a millisecond."""


@dataclass(frozen=True)
class PanelComponent:
    """A component from a panel and a function, which returns a step's marks or its whole `PanelState`."""

    panel: Panel
    render_marks: Callable[[StepContext[Any]], PanelState | Iterable[Mark]]

    def render(self, current: StepContext[Any]) -> PanelState:
        state = self.render_marks(current)
        return state if isinstance(state, PanelState) else PanelState(list(state))


class MetricPlot:
    """The curve of a `Metric` over the whole run, revealed up to a cursor at the current step."""

    def __init__(
        self,
        context: ViewContext[Any, Any],
        metric: Metric,
        x_title: str,
        *,
        step_indices: Iterable[int] | None = None,
        role: Role = "done",
        y_axis: Axis | None = None,
    ) -> None:
        """`x_title` is translated already. The curve has a point for each of `step_indices`: by default, all."""
        self._problem, self._metric = context.problem, metric
        indices = range(len(context.steps)) if step_indices is None else step_indices
        points = [self._compute_point(context.get_step_context(index)) for index in indices]
        title = context.localizer.translate(metric.title)
        self.panel = create_metric_plot(title, x_title, Series(points, role), y=y_axis)

    def render(self, current: StepContext[Any]) -> PanelState:
        return render_metric_cursor(self.panel, *self._compute_point(current))

    def _compute_point(self, current: StepContext[Any]) -> tuple[float, float]:
        x = self._metric.get_iteration(current) if self._metric.get_iteration else current.index
        return x, self._metric.get_value(self._problem, current)


@dataclass(frozen=True)
class Layout:
    """At 1280×720, `main` and `beside` share about 910×470 pixels, and `side` has 325×220 below the code."""

    main: Component
    beside: Component | None = None
    side: Component | None = None
    main_width_fraction: float = 0.6  # of the width that `main` shares with `beside`

    @property
    def components(self) -> dict[Slot, Component]:
        """The components that are present, by slot."""
        slots: dict[Slot, Component | None] = {"main": self.main, "beside": self.beside, "side": self.side}
        return {slot: component for slot, component in slots.items() if component is not None}
