"""Two runs on one timeline, aligned by iteration."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from markupsafe import Markup

from passo.algorithms.arrays import Floats, Ints
from passo.i18n import Language, Localizer, _
from passo.panels.axes import Axis
from passo.panels.base import LegendEntry, Panel, PanelState, Point, Role
from passo.panels.plot import Plot
from passo.panels.plot_marks import Curve, Marker
from passo.panels.table import Cell, Row, Table, create_header_row
from passo.runs.recorder import Run
from passo.runs.renderer import Frame, RunRenderer, Timeline, render_panel
from passo.sdk.view import ComparisonSpec

RUN_NAMES = ("a", "b")
RUN_ROLES: Sequence[Role] = ("class-0", "class-4")
MAX_CURVE_POINTS = 200
MIN_LOG_SCALE_RATIO = 30  # of the metric's maximum to its minimum
TERMINATION_LABELS = {
    "solved": _("solved"),
    "converged": _("converged"),
    "no-path": _("no path"),
    "diverged": _("diverged"),
    "limit": _("stopped"),
    "finished": _("finished"),
}


def align_iterations(first_ends: Sequence[int], second_ends: Sequence[int]) -> tuple[list[Ints], list[int]]:
    """Align two runs, given the indices of the steps that end their iterations.

    Return each run's step index at each frame, and the indices of the frames that end an iteration. In each
    iteration, the run that has fewer steps repeats its last step.
    """
    end_count = max(len(first_ends), len(second_ends))
    padded_ends = np.array(
        [np.pad(ends, (0, end_count - len(ends)), mode="edge") for ends in (first_ends, second_ends)]
    )
    iteration_lengths = np.diff(padded_ends).max(axis=0, initial=0)
    frame_ends = np.append(0, iteration_lengths.cumsum())
    # For each frame after the first: its iteration, and its offset from the end of the previous iteration.
    iterations = np.repeat(np.arange(end_count - 1), iteration_lengths)
    offsets = np.arange(1, frame_ends[-1] + 1) - frame_ends[iterations]
    step_indices = [
        np.append(0, np.minimum(ends[iterations] + offsets, ends[iterations + 1])) for ends in padded_ends
    ]
    return step_indices, frame_ends.tolist()


@dataclass(frozen=True)
class ComparedRun:
    """One of the two runs of a `Comparison`."""

    name: str
    role: Role
    renderer: RunRenderer
    spec: ComparisonSpec
    step_indices: Ints  # the run's step at each frame of the comparison

    def compute_metric_point(self, iteration: int) -> Point:
        """The point on the metric's curve at the end of `iteration`, or of the run if it ends sooner."""
        iteration_ends, context = self.renderer.iteration_ends, self.renderer.view.context
        iteration = min(iteration, len(iteration_ends) - 1)
        metric, current = self.spec.metric, context.get_step_context(iteration_ends[iteration])
        x = metric.get_iteration(current) if metric.get_iteration else iteration
        return x, float(metric.get_value(context.problem, current))

    def sample_metric_curve(self) -> Floats:
        """The metric at evenly spaced iterations, with shape (at most `MAX_CURVE_POINTS`, 2)."""
        last_iteration = len(self.renderer.iteration_ends) - 1
        iterations = np.unique(np.linspace(0, last_iteration, MAX_CURVE_POINTS).round().astype(int))
        return np.array(list(map(self.compute_metric_point, iterations.tolist())), dtype=float)

    def get_state_key(self, frame_index: int) -> object:
        """A value that differs between the two runs where their states differ."""
        context = self.renderer.view.context
        current = context.get_step_context(int(self.step_indices[frame_index]))
        if self.spec.get_state_key:
            return self.spec.get_state_key(current)
        return repr(self.spec.metric.get_value(context.problem, current))  # so that NaN equals NaN

    def is_waiting(self, frame_index: int) -> bool:
        """Whether the run repeats the previous frame's step while the other run advances."""
        return frame_index > 0 and bool(self.step_indices[frame_index] == self.step_indices[frame_index - 1])


class Comparison(Timeline):
    """Slots: "main-a" and "main-b" for the runs, "side" for the metric and "outcome" for the results."""

    def __init__(self, key: str, runs: Sequence[Run], language: Language) -> None:
        self.renderers = [
            RunRenderer(run, language, compared_steps=other_run.steps)
            for run, other_run in zip(runs, reversed(runs), strict=True)
        ]
        specs = [renderer.view.create_comparison_spec() for renderer in self.renderers]
        step_indices, iteration_ends = align_iterations(*(run.iteration_ends for run in runs))
        self._sides = list(map(ComparedRun, RUN_NAMES, RUN_ROLES, self.renderers, specs, step_indices))
        localizer = self.renderers[0].localizer

        self.curves = [side.sample_metric_curve() for side in self._sides]
        self._metric_plot = self._create_metric_plot(localizer, runs[0].lesson.iteration_label)
        self._outcome_state = PanelState(self._create_outcome_rows(localizer))
        self.divergence_index = self._find_divergence_index()
        first_panel, second_panel = _share_axes(
            *(side.renderer.panels[side.spec.slot] for side in self._sides)
        )
        panels: dict[str, Panel] = {
            "main-a": first_panel,
            "main-b": second_panel,
            "side": self._metric_plot,
            "outcome": Table(title=localizer.format_message("Outcome"), align="lrr"),
        }
        super().__init__(key, runs[0], localizer, panels, iteration_ends, sum(run.byte_count for run in runs))

    def render_frame(self, index: int) -> Frame:
        states, sentences = {}, []
        for side in self._sides:
            scene = side.renderer.render_scene(int(side.step_indices[index]))
            states[f"main-{side.name}"] = scene.panel_states[side.spec.slot]
            css_class = "told waiting" if side.is_waiting(index) else "told"
            sentences.append(Markup('<span class="{}">{}</span> ').format(css_class, scene.sentence))
        states["side"] = self._render_metric_markers(index)
        states["outcome"] = self._outcome_state
        panels = {slot: render_panel(self.panels[slot], state) for slot, state in states.items()}
        return Frame("", Markup().join(sentences), Markup(), panels)

    def _create_metric_plot(self, localizer: Localizer, iteration_label: str) -> Plot:
        metric = self._sides[0].spec.metric
        values = np.concatenate(self.curves)[:, 1]
        last_x = max(curve[-1, 0] for curve in self.curves)
        return Plot(
            title=localizer.translate(metric.title),
            legend=[LegendEntry(RUN_ROLES[0], "A", "line"), LegendEntry(RUN_ROLES[1], "B", "dashed")],
            x=Axis.for_iterations(localizer.translate(iteration_label), last_x),
            y=Axis.from_values("", values, log=_needs_log_scale(values) and metric.allow_log_scale),
            history_marks=[
                Curve(RUN_NAMES[0], self.curves[0], RUN_ROLES[0]),
                Curve(RUN_NAMES[1], self.curves[1], RUN_ROLES[1], dashed=True),
            ],
            max_tick_counts=(4, 4),
        )

    def _render_metric_markers(self, frame_index: int) -> PanelState:
        """A marker on each curve, at the last iteration that is complete at `frame_index`."""
        iteration = bisect_right(self.iteration_ends, frame_index) - 1
        points = [side.compute_metric_point(iteration) for side in self._sides]
        markers = [
            Marker(side.name, point, side.role, size=11)
            for side, point in zip(self._sides, points, strict=True)
            if np.isfinite(point[1])
        ]
        return PanelState(markers, (max(x for x, _y in points), self._metric_plot.y.low))

    def _create_outcome_rows(self, localizer: Localizer) -> list[Row]:
        summaries = []
        for side in self._sides:
            termination = localizer.translate(TERMINATION_LABELS[side.renderer.run.result.termination_reason])
            summaries.append({localizer.format_message("ending"): termination, **side.spec.summary})
        labels = dict.fromkeys(label for summary in summaries for label in summary)
        rows = [
            Row(str(index), (label, *(summary.get(label, "—") for summary in summaries)))
            for index, label in enumerate(labels)
        ]
        return [create_header_row("", Cell("A", RUN_ROLES[0]), Cell("B", RUN_ROLES[1])), *rows]

    def _find_divergence_index(self) -> int | None:
        """The index of the first frame at which the runs' states differ, if there is one."""
        first, second = self._sides
        if first.renderer.run.key == second.renderer.run.key:
            return None
        for index in range(len(first.step_indices)):
            if first.get_state_key(index) != second.get_state_key(index):
                return index
        return None


def _needs_log_scale(values: Floats) -> bool:
    """Whether the finite `values` are positive, and span more than `MIN_LOG_SCALE_RATIO`."""
    finite_values = values[np.isfinite(values)]
    if len(finite_values) == 0:
        return False
    return bool(0 < MIN_LOG_SCALE_RATIO * finite_values.min() < finite_values.max())


def _share_axes(first: Panel, second: Panel) -> tuple[Panel, Panel]:
    """Give two plots the same axes, which cover both. Other panels are returned unchanged."""
    if not isinstance(first, Plot) or not isinstance(second, Plot):
        return first, second
    x, y = _merge_axes(first.x, second.x), _merge_axes(first.y, second.y)
    return replace(first, x=x, y=y), replace(second, x=x, y=y, equal_scale=first.equal_scale)


def _merge_axes(first: Axis, second: Axis) -> Axis:
    return replace(first, low=min(first.low, second.low), high=max(first.high, second.high))
