"""The weight vectors among the examples, the table of updates, and the curve of the rule's metric."""

from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.neuron import (
    Diverged,
    NetComputed,
    RuleFinished,
    RuleStarted,
    RuleStep,
    SignalComputed,
    SignalStep,
    UpdateStep,
    WeightsUpdated,
)
from passo.lessons.neuron.problem import NeuronProblem
from passo.lessons.neuron.rule_presenter import RulePresenter
from passo.sdk import Floats, Layout, Metric, StepContext, ViewContext, _, find_steps
from passo.sdk.panels import (
    Area,
    Arrow,
    Axis,
    Line,
    Marker,
    PanelState,
    PlotMark,
    Point,
    Role,
    Row,
    Series,
    Table,
    clip_polygon,
    create_header_row,
    create_metric_plot,
    get_class_role,
    get_visible_corners,
    mark_termination,
    render_metric_cursor,
)

ORIGIN: Point = (0, 0)
MAX_TABLE_UPDATES = 12
MAX_PRINTED_WEIGHT = 1000  # from this magnitude, the table shows only the norm of w
METRIC_TITLES = {
    "hebb": "‖w‖",
    "delta": _("Error"),
    "widrow-hoff": _("Error"),
    "correlation": "‖w‖",
    "winner": _("Distance to the winner"),
}


def create_rule_layout(context: ViewContext[NeuronProblem, RuleStep]) -> Layout:
    return Layout(
        main=WeightPlot(context),
        beside=UpdateTable(context),
        side=RuleMetricPlot(context),
        main_width_fraction=0.55,
    )


def create_rule_metric(rule: str) -> Metric:
    return Metric(
        METRIC_TITLES[rule],
        lambda problem, current: problem.compute_metric(current.step.W),
        get_iteration=lambda current: current.step.n,
        allow_log_scale=True,
    )


def compute_metric_history(problem: NeuronProblem, steps: Sequence[RuleStep]) -> dict[int, float]:
    """Update count -> the metric after that many updates."""
    return {
        step.n: problem.compute_metric(step.W) for step in steps if isinstance(step, RuleStarted | UpdateStep)
    }


class WeightPlot(RulePresenter):
    def __init__(self, context: ViewContext[NeuronProblem, RuleStep]) -> None:
        super().__init__(context)
        tips = [self.compute_arrow_tip(w) for step in self.steps for w in step.W]
        title = self.localizer.format_message("Examples and weights")
        self.panel = self.create_scatter_plot(title, extra_points=[ORIGIN, *tips])

    def render(self, current: StepContext[RuleStep]) -> PanelState:
        step = current.step
        marks: list[PlotMark] = []
        winner = None
        if self.problem.is_competitive:
            if isinstance(step, SignalComputed | WeightsUpdated):
                winner = step.m
            marks += self._render_competing_neurons(step.W, winner)
        else:
            marks += self._render_half_planes(step.W[0])
            marks.append(Arrow("w 0", ORIGIN, self.compute_arrow_tip(step.W[0]), "current", 4))
        if isinstance(step, NetComputed | SignalComputed | WeightsUpdated):
            row = self.get_example_row(step)
            start = ORIGIN if winner is None else self.compute_arrow_tip(step.W[winner])
            marks.append(self.create_highlight_rings("example", [row]))
            marks.append(Line("x", [start, self.x[row]], "muted", 2, dashed=True))
        return PanelState(marks)

    def _render_competing_neurons(self, W: Floats, winner: int | None) -> Iterator[PlotMark]:
        for m, w in enumerate(W):
            role: Role = "current" if m == winner else get_class_role(m + 2)
            tip = self.compute_arrow_tip(w)
            yield Arrow(f"w {m}", ORIGIN, tip, role, 4)
            yield Marker(f"neuron {m}", tip, role, "circle", 24, text=str(m + 1))

    def _render_half_planes(self, w: Floats) -> Iterator[Area]:
        """The regions where net is negative and positive. Without classes, only the second is shaded."""
        if not w[:2].any():
            return
        scaled_w = w / np.abs(w).max()
        bias = float(scaled_w[2:].sum())  # 0 if w has no bias
        for class_index, sign in enumerate((-1, 1)):
            polygon = clip_polygon(get_visible_corners(self.panel), sign * scaled_w[:2], sign * bias)
            role: Role = get_class_role(class_index) if self.problem.is_supervised else "muted"
            opacity = 0.12 if self.problem.is_supervised or sign > 0 else 0
            yield Area(f"side {class_index}", polygon, role, opacity, snap=True)


class UpdateTable(RulePresenter):
    """The most recent updates. The current row has only the values that are computed so far."""

    def __init__(self, context: ViewContext[NeuronProblem, RuleStep]) -> None:
        super().__init__(context)
        self._updates = find_steps(self.steps, WeightsUpdated)
        title = self.localizer.format_message("Updates")
        self.panel = Table(title=title, align="rrrr", extent=(MAX_TABLE_UPDATES + 2, 36))

    def render(self, current: StepContext[RuleStep]) -> PanelState:
        step, is_competitive = current.step, self.problem.is_competitive
        if isinstance(step, Diverged):
            step = self._updates[-1] if self._updates else self.steps[0]
        is_finished = isinstance(step, RuleFinished)
        history = [update for update in self._updates if update.n < step.n or is_finished][
            -MAX_TABLE_UPDATES:
        ]

        rows = [create_header_row("n", "net", "m" if is_competitive else "r", "w")]
        if len(history) < MAX_TABLE_UPDATES and not is_competitive:
            rows.append(Row("0", ("0", "", "", self.localizer.format_vector(self.steps[0].W[0], 2))))
        rows += [self._create_row(update, "plain") for update in history]
        if step.n > (history[-1].n if history else 0):
            rows.append(self._create_row(step, "plain" if is_finished else "current"))
        return PanelState(rows)

    def _create_row(self, step: RuleStep, role: Role) -> Row:
        localizer, is_competitive = self.localizer, self.problem.is_competitive
        net_text, signal_text, weight_text = "", "", ""
        if isinstance(step, NetComputed) and not is_competitive:
            net_text = localizer.format_compact(float(step.nets[0]))
        if isinstance(step, SignalStep):
            net_text = localizer.format_compact(step.net)
            signal_text = str(step.m + 1) if is_competitive else localizer.format_compact(step.r)
        if isinstance(step, UpdateStep):
            weight_text = self._format_weights(step.W[step.m, :2])
        return Row(str(step.n), (str(step.n), net_text, signal_text, weight_text), role)

    def _format_weights(self, w: Floats) -> str:
        if np.abs(w).max() < MAX_PRINTED_WEIGHT:
            return self.localizer.format_vector(w, 2)
        return f"‖w‖ ≈ {self.localizer.format_compact(float(np.hypot(*w)))}"


class RuleMetricPlot(RulePresenter):
    def __init__(self, context: ViewContext[NeuronProblem, RuleStep]) -> None:
        super().__init__(context)
        self._history = context.get_cached(compute_metric_history)
        y_axis = None
        if isinstance(self.steps[-1], Diverged):
            y_axis = Axis.from_values("", list(self._history.values()), log=True)
        self.panel = create_metric_plot(
            self.localizer.translate(METRIC_TITLES[self.params.model]),
            self.localizer.format_message("update"),
            Series(list(self._history.items())),
            y=y_axis,
        )

    def render(self, current: StepContext[RuleStep]) -> PanelState:
        """The cursor is at the last recorded update that has been applied."""
        step = current.step
        applied_count = step.n if isinstance(step, RuleStarted | UpdateStep) else step.n - 1
        n = max(count for count in self._history if count <= applied_count)
        return mark_termination(render_metric_cursor(self.panel, n, self._history[n]), step.tag)
