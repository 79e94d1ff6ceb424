"""The frontier as a table, and its size as a curve."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from passo.algorithms.search import Added, Failed, Node, Popped, Revisited, SearchStep
from passo.lessons.search.presenter import SearchPresenter
from passo.sdk import Step, StepContext
from passo.sdk.formatting import count_distinct_decimals
from passo.sdk.panels import (
    Axis,
    Curve,
    Marker,
    PanelState,
    Plot,
    Role,
    Row,
    Table,
    create_header_row,
    downsample_curve,
    truncate_text,
)

MAX_ROWS = 20


class FrontierTable(SearchPresenter):
    @cached_property
    def panel(self) -> Table:
        return Table(title=self.localizer.format_message("Frontier"), align="lrrr")

    def render(self, current: StepContext[Step]) -> PanelState:
        index = self.history.clamp_index(current.index)
        return self.render_frontier(index, self.history.steps[index])

    def render_frontier(self, index: int, highlighted_step: SearchStep | None = None) -> PanelState:
        """The frontier after step `index`. If `highlighted_step` popped a node, that node comes first."""
        localizer, frontier = self.localizer, self.history.get_frontier(index)
        if self.context.hide_answers:
            frontier.sort(key=lambda node: node.state)
        popped_nodes = [highlighted_step.node] if isinstance(highlighted_step, Popped) else []
        nodes = (popped_nodes + frontier)[:MAX_ROWS]
        roles = _get_row_roles(highlighted_step)
        decimals = count_distinct_decimals(map(self.f, nodes), 3, max_decimals=9)
        rows = [self._create_header()]
        for node in nodes:
            f = abs(self.f(node))
            values = (node.g, node.h, f) if self.strategy == "astar" else (f,)
            cells = [localizer.format_number(value, decimals) for value in values]
            rows.append(Row(str(node.serial), (truncate_text(node.state), *cells), roles.get(node, "plain")))
        peak_size = self.history.peak_frontier_sizes[index]
        note = localizer.format_message("{n} waiting, peak {peak}", n=len(frontier), peak=peak_size)
        return PanelState(rows, note=note)

    def _create_header(self) -> Row:
        if self.context.hide_answers:
            state_title = self.localizer.format_message("place")
        else:
            state_title = self.localizer.format_message("next out first")
        if self.strategy == "astar":
            return create_header_row(state_title, "g", self.h_symbol, "f")
        return create_header_row(state_title, self.priority_label)


def _get_row_roles(step: SearchStep | None) -> dict[Node, Role]:
    """The role of each node that `step` highlights."""
    if step is None or isinstance(step, Failed):
        return {}
    if isinstance(step, Added | Revisited) and step.previous:
        return {step.node: "frontier", step.previous: "frontier"}
    return {step.node: "current" if isinstance(step, Popped) else "frontier"}


class FrontierSizePlot(SearchPresenter):
    @cached_property
    def panel(self) -> Plot:
        localizer = self.localizer
        points = np.column_stack([self.history.expansion_counts, self.history.frontier_sizes])
        is_expansion_end = np.append(np.diff(points[:, 0]) > 0, True)
        points = points[is_expansion_end]
        y_axis = Axis.from_values(localizer.format_message("nodes"), points[:, 1], include_zero=True)
        return Plot(
            title=localizer.format_message("Size of the frontier"),
            x=Axis.for_iterations(localizer.format_message("nodes expanded"), points[-1, 0]),
            y=replace(y_axis, integer_ticks=True),
            history_marks=[Curve("size", downsample_curve(points), "frontier")],
            max_tick_counts=(4, 7),
        )

    def render(self, current: StepContext[Step]) -> PanelState:
        point = (self.history.expansion_counts[current.index], self.history.frontier_sizes[current.index])
        return PanelState([Marker("now", point, "frontier", size=11)], point)
