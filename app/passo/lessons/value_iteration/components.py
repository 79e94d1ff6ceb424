"""Value iteration's components: the world with its utilities, one backup in detail, and the convergence curve."""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.mdp import Mask, compute_expected_utilities, find_best_actions
from passo.algorithms.value_iteration import (
    BackedUp,
    ChangeStep,
    FinalStep,
    SweepFinished,
    UpdateStep,
    ValueStep,
)
from passo.lessons.value_iteration.action_cards import (
    create_action_diagram,
    render_action_cards,
    render_transition_model,
)
from passo.lessons.value_iteration.backup import Backup
from passo.lessons.value_iteration.presenter import Sweeps, ValueContext, ValuePresenter
from passo.sdk import StepContext, cache_method_weakly
from passo.sdk.panels import (
    TEXT_SIZE,
    Axis,
    CellLabel,
    Curve,
    DiagramMark,
    LegendEntry,
    Line,
    Marker,
    PanelState,
    Plot,
    downsample_curve,
)
from passo.sdk.worlds import ARROWS, MIN_DETAILED_CELL_SIZE, WorldRenderer

MIN_PROBABILITY_CELL_SIZE = 112  # in pixels: the smallest cell that fits a transition probability
CACHED_SWEEP_COUNT = 3  # a frame reads the policies of two consecutive sweeps


class UtilityGrid(ValuePresenter):
    def __init__(self, context: ValueContext, renderer: WorldRenderer) -> None:
        super().__init__(context, renderer)
        legend = [LegendEntry("current", self.localizer.format_message("cells read"), "dashed")]
        self.panel = renderer.create_diagram(self.localizer.format_message("Utilities U"), legend)
        self._get_sweep_policy = cache_method_weakly(self._find_sweep_policy, CACHED_SWEEP_COUNT)
        self._get_new_label = cache_method_weakly(self._create_new_label, 2 * len(renderer.cells))

    def render(self, current: StepContext[ValueStep]) -> PanelState:
        step, grid, cells = current.step, self.renderer.grid, self.renderer.cells
        marks = list(self._draw_utilities(step))
        if not isinstance(step, UpdateStep | ChangeStep):
            return PanelState(marks, grid.get_position(cells[0]))
        backup = self.select_backup(step)
        if backup and isinstance(step, BackedUp):
            marks += self._draw_successors(backup)
        current_cell = cells[backup.s if backup else step.s]
        marks.append(grid.create_outline("current", current_cell, "current"))
        if isinstance(step, FinalStep):
            note = self.localizer.format_message("final")
        else:
            note = self.localizer.format_message("sweep {k}", k=step.k)
        return PanelState(marks, grid.get_position(current_cell), note)

    def _draw_utilities(self, step: ValueStep) -> Iterator[DiagramMark]:
        renderer, is_best = self.renderer, self._find_policy(step)
        if not isinstance(step, UpdateStep):
            yield from renderer.create_utility_marks(step.U, is_best)
            return
        yield from renderer.create_utility_marks(
            self.sweeps.get_source_utilities(step.k, step.s + 1), is_best
        )
        if renderer.cell_size >= MIN_DETAILED_CELL_SIZE and not self.problem.is_in_place:
            yield from self._draw_new_utilities(step)

    def _draw_new_utilities(self, step: UpdateStep) -> list[CellLabel]:
        """The labels U′ of the states that a synchronous sweep has updated so far."""
        utilities = self.sweeps.utilities[step.k][: step.s + 1].tolist()
        return [self._get_new_label(s, utility, s == step.s) for s, utility in enumerate(utilities)]

    def _create_new_label(self, s: int, utility: float, is_bold: bool) -> CellLabel:
        renderer = self.renderer
        font_size = max(TEXT_SIZE, renderer.cell_size * 0.125)
        max_width = renderer.cell_size * 0.7 - 1.5 * font_size
        text = f"U′ {renderer.format_value(utility, max_width, font_size)}"
        position = renderer.grid.get_position(renderer.cells[s], dy=0.3)
        return CellLabel(f"new {s}", position, text, "current", size=font_size, bold=is_bold)

    def _draw_successors(self, backup: Backup) -> Iterator[DiagramMark]:
        """Outlines the cells that `backup` reads, and labels the transitions of a unique best action."""
        renderer = self.renderer
        successors = {s for a in range(len(ARROWS)) for _p, s in backup.list_outcomes(a)} - {backup.s}
        for index, s in enumerate(sorted(successors)):
            yield renderer.grid.create_outline(f"read {index}", renderer.cells[s], "current", dashed=True)
        if renderer.cell_size >= MIN_PROBABILITY_CELL_SIZE and len(backup.best_actions) == 1:
            for s, p in backup.compute_transitions(backup.best_actions[0]).items():
                position, text = renderer.get_corner_position(s), self.localizer.format_number(p, 2)
                yield CellLabel(f"chance {s}", position, text, "current", "start", 15, bold=True)

    def _find_policy(self, step: ValueStep) -> Mask:
        """The best actions of each state's latest backup. At the first and last steps, those for `step.U`."""
        if not isinstance(step, UpdateStep | SweepFinished):
            return find_best_actions(compute_expected_utilities(self.mdp, step.U))
        is_best = self._get_sweep_policy(step.k)
        if isinstance(step, UpdateStep):
            return np.concatenate([is_best[: step.s + 1], self._get_sweep_policy(step.k - 1)[step.s + 1 :]])
        return is_best

    def _find_sweep_policy(self, k: int) -> Mask:
        """The (states, actions) mask of the actions that maximise each backup in sweep `k`."""
        successors = self.mdp.successors
        successor_utilities = self.sweeps.utilities[max(k - 1, 0)][successors]
        if self.problem.is_in_place:
            is_updated = successors < np.arange(len(successors))[:, None, None]
            successor_utilities = np.where(
                is_updated, self.sweeps.utilities[k][successors], successor_utilities
            )
        return find_best_actions(successor_utilities @ self.mdp.p)


class BackupDiagram(ValuePresenter):
    def __init__(self, context: ValueContext, renderer: WorldRenderer) -> None:
        super().__init__(context, renderer)
        self.panel = create_action_diagram(self.localizer)

    def render(self, current: StepContext[ValueStep]) -> PanelState:
        if backup := self.select_backup(current.step):
            return render_action_cards(backup, backup.best_actions, self.renderer)
        return render_transition_model(self.mdp, self.localizer)


class ConvergencePlot:
    """The largest change δ of each sweep, and the tolerance."""

    def __init__(self, context: ValueContext) -> None:
        localizer, tolerance = context.localizer, context.problem.tolerance
        self._tolerance = tolerance
        sweeps = context.get_cached(Sweeps).final_steps
        # A logarithmic axis has no 0, so a sweep that changes nothing is drawn just under the tolerance.
        self._curve = np.array([(sweep.k, max(sweep.delta, tolerance / 10)) for sweep in sweeps])
        x_axis = Axis.for_iterations(localizer.format_message("sweep"), context.steps[-1].k)
        tolerance_points = [(x_axis.low, tolerance), (x_axis.high, tolerance)]
        self.panel = Plot(
            title=localizer.format_message("Largest change"),
            legend=[LegendEntry("plain", localizer.format_message("tolerance"), "dashed")],
            x=x_axis,
            y=Axis.from_values("δ", [*self._curve[:, 1], tolerance], log=True),
            static_marks=[Line("tolerance", tolerance_points, dashed=True, width=1.5)],
            history_marks=[Curve("δ", downsample_curve(self._curve), "current")],
            max_tick_counts=(6, 6),
        )

    def render(self, current: StepContext[ValueStep]) -> PanelState:
        step = current.step
        finished_count = step.k - 1 if isinstance(step, UpdateStep) else step.k
        if finished_count == 0:
            return PanelState(focus=(0, self._tolerance))
        cursor = (finished_count, float(self._curve[finished_count - 1, 1]))
        return PanelState([Marker("now", cursor, size=11)], cursor)
