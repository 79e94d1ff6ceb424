"""The curves of f and h over the expansions, and the table of expansion counts."""

from dataclasses import replace
from functools import cached_property

from passo.algorithms.eight_puzzle import MAX_COMPARED_EXPANSIONS, Compared, Expanded, GoalReached
from passo.lessons.eight_puzzle.problem import HEURISTICS, PuzzleProblem, get_expansion_count
from passo.sdk import Localizer, Presenter, Step, StepContext
from passo.sdk.panels import (
    Cell,
    PanelState,
    Plot,
    Row,
    Series,
    Table,
    create_metric_plot,
    render_metric_cursor,
)


def format_expansion_count(count: int | None, localizer: Localizer) -> str:
    """`count`, or a lower bound if it is None because the search was stopped."""
    if count is None:
        return f"> {localizer.format_number(MAX_COMPARED_EXPANSIONS)}"
    return localizer.format_number(count)


def _count_pops(step: Step) -> int:
    """The x of `step` in the plot. The goal is popped but not expanded."""
    return step.expansion_count if isinstance(step, Expanded) else get_expansion_count(step) + 1


class CostPlot(Presenter[PuzzleProblem, Step]):
    @cached_property
    def panel(self) -> Plot:
        # An unsolvable puzzle has no expansions, so its plot shows only the root.
        steps = [step for step in self.steps if isinstance(step, Expanded | GoalReached)] or self.steps[:1]
        points = [(_count_pops(step), self.problem.get_node(step)) for step in steps]
        plot = create_metric_plot(
            self.localizer.format_message("Boards expanded"),
            self.localizer.format_message("expansion"),
            Series([(x, node.g + node.h) for x, node in points], "done", "f"),
            Series([(x, node.h) for x, node in points], "frontier", "h", dashed=True),
            max_tick_counts=(4, 7),
            has_skipped_iterations=True,
        )
        return replace(plot, y=replace(plot.y, integer_ticks=True))

    def render(self, current: StepContext[Step]) -> PanelState:
        step = current.step
        if get_expansion_count(step) == 0:
            return PanelState(focus=(0, 0))
        if isinstance(step, Expanded | GoalReached):
            return render_metric_cursor(self.panel, _count_pops(step), step.node.g + step.node.h, step.node.h)
        return render_metric_cursor(self.panel, _count_pops(step))


class ExpansionTable(Presenter[PuzzleProblem, Step]):
    @cached_property
    def panel(self) -> Table:
        return Table(title=self.localizer.format_message("Expansions"), align="lr", extent=(3, 36))

    def render(self, current: StepContext[Step]) -> PanelState:
        counts: dict[str, int | None] = {self.params.heuristic: get_expansion_count(current.step)}
        if isinstance(current.step, Compared):
            counts = dict(zip(HEURISTICS, current.step.expansion_counts, strict=True))
        lower_bounds = [MAX_COMPARED_EXPANSIONS if count is None else count for count in counts.values()]
        max_count = max(*lower_bounds, get_expansion_count(self.steps[-1]), 1)
        rows = []
        for name, count in counts.items():
            bar_fraction = 1 if count is None else count / max_count
            cell = Cell(format_expansion_count(count, self.localizer), "done", bar=bar_fraction)
            label = self.localizer.translate(HEURISTICS[name])
            rows.append(Row(name, (label, cell), "current" if name == self.params.heuristic else "plain"))
        return PanelState(rows)
