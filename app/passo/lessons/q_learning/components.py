"""The Q values on the world, with the agent, and the same values as a table."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.mdp import find_best_actions
from passo.algorithms.q_learning import EpisodeStarted, EpisodeTruncated, Finished, Moved, QLearningStep
from passo.lessons.q_learning.evaluation import find_policy_errors
from passo.lessons.q_learning.history import History
from passo.lessons.q_learning.presenter import EXPLOIT_ROLE, EXPLORE_ROLE, QLearningPresenter, get_move_role
from passo.lessons.q_learning.problem import QLearningProblem
from passo.problems.grid_world import get_actual_direction
from passo.sdk import StepContext, ViewContext, cache_method_weakly
from passo.sdk.panels import (
    TEXT_SIZE,
    Cell,
    CellLabel,
    Diagram,
    DiagramMark,
    GridCell,
    LegendEntry,
    Node,
    PanelState,
    Role,
    Row,
    Table,
    create_header_row,
)
from passo.sdk.worlds import ARROWS, WorldRenderer, exclude_full_ties

# The smallest cells, in pixels, that fit each kind of mark.
MIN_DIAGONALS_CELL_SIZE = 30
MIN_RAISED_REWARD_CELL_SIZE = 60  # a terminal's reward above the agent
MIN_Q_LABEL_CELL_SIZE = 118

# A step changes at most two states' labels or rows. A cache holds those of one frame, and this many more.
SPARE_STATE_COUNT = 3

Q_TABLE_PAGE_SIZE = 16  # rows
Q_TABLE_COLUMN_WIDTH = 46  # pixels


class QValueGrid(QLearningPresenter):
    """The world, with one triangle for each Q value of a non-terminal cell."""

    def __init__(
        self, context: ViewContext[QLearningProblem, QLearningStep], history: History, renderer: WorldRenderer
    ) -> None:
        super().__init__(context, history, renderer)
        label_count = len(ARROWS) * (len(renderer.nonterminal_states) + SPARE_STATE_COUNT)
        self._get_value_label = cache_method_weakly(self._create_value_label, label_count)

    @cached_property
    def panel(self) -> Diagram:
        localizer = self.localizer
        legend = [
            LegendEntry(EXPLOIT_ROLE, localizer.format_message("exploit"), "line"),
            LegendEntry(EXPLORE_ROLE, localizer.format_message("explore"), "dashed"),
        ]
        title = localizer.format_message("Q values")
        return self.renderer.create_diagram(title, legend, list(self._create_static_marks()))

    def render(self, current: StepContext[QLearningStep]) -> PanelState:
        marks = self.create_marks(current.step, self.history.get_q_table(current.index))
        focus = self.renderer.grid.get_position(self._get_agent_cell(current.step))
        return PanelState(marks, focus, self._format_note(current))

    def create_marks(self, step: QLearningStep, Q: Floats) -> list[DiagramMark]:
        """The values of `Q`, and the agent after `step`."""
        marks = self._create_value_marks(step, Q)
        if isinstance(step, Finished):
            marks += self._create_policy_error_outlines(Q)
        else:
            marks += self._create_agent_marks(step)
        return marks

    def _get_agent_cell(self, step: QLearningStep) -> GridCell:
        return self.renderer.cells[step.s_next if isinstance(step, Moved) else step.s]

    def _format_note(self, current: StepContext[QLearningStep]) -> str:
        step = current.step
        if isinstance(step, Moved):
            move_number = current.index - self.history.episode_bounds[step.episode - 1]
            return self.localizer.format_message("episode {n}, move {t}", n=step.episode, t=move_number)
        return self.localizer.format_message("episode {n}", n=step.episode) if current.index else ""

    def _create_static_marks(self) -> Iterator[DiagramMark]:
        renderer, cell_size = self.renderer, self.renderer.cell_size
        yield from renderer.create_shading(self.mdp.is_terminal.nonzero()[0].tolist(), self.mdp.R)
        dy = -0.27 if cell_size >= MIN_RAISED_REWARD_CELL_SIZE else 0
        yield from renderer.create_reward_labels(max(TEXT_SIZE, cell_size * 0.22), dy)
        if cell_size >= MIN_DIAGONALS_CELL_SIZE:
            yield renderer.grid.create_diagonals(renderer.cells[s] for s in renderer.nonterminal_states)

    def _create_value_marks(self, step: QLearningStep, Q: Floats) -> list[DiagramMark]:
        """The triangles' shades, the greedy policy and, where they fit, the Q values."""
        renderer, is_best = self.renderer, find_best_actions(Q)
        marks = renderer.create_value_fills(Q)
        if renderer.cell_size < MIN_Q_LABEL_CELL_SIZE:
            return marks + renderer.create_policy_arrows(is_best, length=0.5)
        marks += renderer.create_policy_arrows(is_best, length=0.18)
        values, is_bold = Q.tolist(), exclude_full_ties(is_best).tolist()
        if isinstance(step, Moved):
            is_bold[step.s][step.a] = True
        return marks + [
            self._get_value_label(s, a, q, is_bold[s][a])
            for s in renderer.nonterminal_states
            for a, q in enumerate(values[s])
        ]

    def _create_value_label(self, s: int, a: int, q: float, is_bold: bool) -> CellLabel:
        renderer, cell = self.renderer, self.renderer.cells[s]
        font_size, max_width = renderer.cell_size * 0.118, renderer.cell_size * 0.36
        text = renderer.format_value(q, max_width, font_size, max_decimals=2)
        is_horizontal = a % 2 == 1
        position = renderer.grid.get_side_position(cell, a, 0.305 if is_horizontal else 0.36)
        return CellLabel(f"Q {cell} {a}", position, text, size=font_size, bold=is_bold)

    def _create_policy_error_outlines(self, Q: Floats) -> Iterator[DiagramMark]:
        if self.problem.learns_optimal_values:
            for s in find_policy_errors(self.problem, Q):
                cell = self.renderer.cells[s]
                yield self.renderer.grid.create_outline(f"wrong {s}", cell, "pruned", dashed=True)

    def _create_agent_marks(self, step: QLearningStep) -> Iterator[DiagramMark]:
        grid, cell = self.renderer.grid, self._get_agent_cell(step)
        if isinstance(step, Moved):
            yield from self._create_move_marks(step)
        elif isinstance(step, EpisodeStarted):
            yield grid.create_outline(f"begins {step.episode}", cell, "current")
        elif isinstance(step, EpisodeTruncated):
            yield grid.create_outline("cut", cell, "pruned", dashed=True)
        # Each episode has its own key, so that the player does not animate the reset as a move.
        yield self._create_agent_node(f"agent {max(step.episode, 1)}", cell, solid=True)

    def _create_move_marks(self, move: Moved) -> Iterator[DiagramMark]:
        """The updated triangle's outline, and either the wall that was hit or the previous position."""
        grid, cell = self.renderer.grid, self.renderer.cells[move.s]
        yield grid.create_outline(
            f"updated {cell} {move.a}",
            cell,
            get_move_role(move),
            side=move.a,
            dashed=move.reason != "exploit",
        )
        if move.s_next == move.s:
            direction = get_actual_direction(move.a, move.outcome)
            yield grid.create_side_bar(f"bump {cell} {direction}", cell, direction, "current")
        else:
            yield self._create_agent_node(f"was {cell}", cell, solid=False)

    def _create_agent_node(self, key: str, cell: GridCell, *, solid: bool) -> Node:
        grid = self.renderer.grid
        diameter = max(grid.cell_size * 0.23, min(grid.cell_size * 0.7, 22))
        return Node(key, grid.get_position(cell), "", "current", size=(diameter, diameter), solid=solid)


class QTable(QLearningPresenter):
    """A row for each non-terminal state. A long table shows the page that holds the step's state."""

    def __init__(
        self, context: ViewContext[QLearningProblem, QLearningStep], history: History, renderer: WorldRenderer
    ) -> None:
        super().__init__(context, history, renderer)
        self._get_row = cache_method_weakly(self._create_row, Q_TABLE_PAGE_SIZE + SPARE_STATE_COUNT)

    @cached_property
    def panel(self) -> Table:
        return Table(title=self.localizer.format_message("Q table"), align="lrrrr")

    def render(self, current: StepContext[QLearningStep]) -> PanelState:
        step, states = current.step, self.renderer.nonterminal_states
        Q = self.history.get_q_table(current.index)
        page_start = bisect_left(states, step.s) // Q_TABLE_PAGE_SIZE * Q_TABLE_PAGE_SIZE
        page_start = max(0, min(page_start, len(states) - Q_TABLE_PAGE_SIZE))  # the last page is full too
        rows = [create_header_row("s", *ARROWS)]
        for s in states[page_start : page_start + Q_TABLE_PAGE_SIZE]:
            updated_action = step.a if isinstance(step, Moved) and step.s == s else None
            rows.append(self._get_row(s, tuple(Q[s].tolist()), updated_action))
        return PanelState(rows)

    def _create_row(self, s: int, values: Sequence[float], updated_action: int | None) -> Row:
        is_greedy = exclude_full_ties(find_best_actions(np.array([values])))[0]
        roles: list[Role | None] = ["best" if is_best else None for is_best in is_greedy]
        if updated_action is not None:
            roles[updated_action] = "current"
        cells = [
            Cell(self.renderer.format_value(q, Q_TABLE_COLUMN_WIDTH, TEXT_SIZE, max_decimals=2), role)
            for q, role in zip(values, roles, strict=True)
        ]
        row_role: Role = "plain" if updated_action is None else "current"
        return Row(str(s), (self.renderer.get_state_name(s), *cells), row_role)
