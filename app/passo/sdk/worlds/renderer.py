"""The marks of a grid world: signed values as shades and labels, terminals, and a policy as arrows."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, groupby, product, repeat

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.caching import cache_method_weakly
from passo.algorithms.mdp import Mask, find_best_actions
from passo.i18n import Localizer, _
from passo.panels.base import LegendEntry, Point
from passo.panels.diagram import TEXT_SIZE, Diagram, DiagramMark, Label, estimate_text_width
from passo.panels.grid import CellLabel, Fill, Grid
from passo.problems.grid_world import GridWorld, format_cell_name

ARROWS = "↑→↓←"  # by action
ACTION_NAMES = (_("up"), _("right"), _("down"), _("left"))

# The smallest cells, in pixels, that fit each kind of label.
MIN_UTILITY_CELL_SIZE = 40
MIN_START_LABEL_CELL_SIZE = 60
MIN_DETAILED_CELL_SIZE = 76  # a utility and a second line of text
MAX_LABEL_WIDTH = 0.94  # in cells

MIN_FIXED_POINT_MAGNITUDE = 0.02  # if every value is smaller, fixed decimals would print them all as 0
SHADE_COUNT = 12  # on each side of zero
SHADE_TOLERANCE = 1e-9  # a rounding error must not select the next shade
MAX_OPACITY = 0.56  # keeps text legible in both themes
SHADE_FILLS: list[Fill] = [
    ("negative" if level < 0 else "positive", round(MAX_OPACITY * abs(level) / SHADE_COUNT, 2))
    for level in range(-SHADE_COUNT, SHADE_COUNT + 1)
]
# A step changes few marks. A cache holds those of one frame, and this many more.
SPARE_CACHE_ENTRIES = 4


def count_change_decimals(change: float) -> int:
    """The number of decimals, from 3 to 11, with which a value prints differently after `change`."""
    return int(np.clip(1 - np.floor(np.log10(abs(change) or 1)), 3, 11))


def exclude_full_ties(is_best: Mask) -> Mask:
    """The (states, actions) mask `is_best`, cleared in each state where all the actions tie."""
    return is_best & ~is_best.all(axis=1, keepdims=True)


def _format_sign(value: float) -> str:
    if value == 0:
        return "0"
    return "+" if value > 0 else "−"


class WorldRenderer:
    """Creates the diagram, marks and names of one world. Sizes are in pixels, and offsets `dy` in cells."""

    def __init__(self, world: GridWorld, localizer: Localizer, max_magnitude: float) -> None:
        """Values of magnitude `max_magnitude` or more get the strongest shade."""
        self.world = world
        self.localizer = localizer
        self.max_magnitude = max_magnitude or 1
        self.cells = world.cells  # by state
        self.grid = Grid(world.column_count, world.row_count, world.walls)
        self.cell_size = self.grid.cell_size
        self.nonterminal_states = [s for s, cell in enumerate(self.cells) if cell not in world.terminals]
        self.start_state = world.states[world.start] if world.start else self.nonterminal_states[0]
        self._state_names = list(map(format_cell_name, self.cells))
        self._action_names = list(map(localizer.translate, ACTION_NAMES))

        states_by_row = groupby(range(len(self.cells)), key=lambda s: self.cells[s][1])
        self._row_states = [list(states) for _row, states in states_by_row]
        row_cache_size = len(self._row_states) + SPARE_CACHE_ENTRIES
        self._get_row_fills = cache_method_weakly(self._create_row_fills, row_cache_size)
        self._get_row_arrows = cache_method_weakly(self._create_row_arrows, row_cache_size)
        self._get_utility_labels = cache_method_weakly(self._create_utility_labels, 1)

    def get_state_name(self, s: int) -> str:
        return self._state_names[s]

    def get_action_name(self, a: int) -> str:
        return self._action_names[a]

    def get_corner_position(self, s: int) -> Point:
        """A point just inside the top left corner of the cell of state `s`."""
        return self.grid.get_position(self.cells[s], -0.41, -0.35)

    def create_diagram(
        self, title: str, legend: Sequence[LegendEntry] = (), static_marks: Sequence[DiagramMark] = ()
    ) -> Diagram:
        """The world's panel. It adds the terminals' outlines, the start's label and the shades' legend."""
        sign_legend = [LegendEntry("negative", "< 0", "square"), LegendEntry("positive", "> 0", "square")]
        marks = list(static_marks)
        marks += [self.grid.create_inner_outline(f"exit {cell}", cell) for cell in self.world.terminals]
        if self.world.start and self.cell_size >= MIN_START_LABEL_CELL_SIZE:
            position = self.grid.get_position(self.world.start, -0.4, 0.38)
            marks.append(Label("start", position, "S", size=max(TEXT_SIZE, self.cell_size / 8), bold=True))
        return self.grid.create_diagram(title, [*legend, *sign_legend], marks)

    def create_shading(self, states: list[int], values: Floats) -> Iterator[DiagramMark]:
        """Fills the cell of each `s` in `states` according to `values[s]`."""
        shades = zip(states, self._compute_shades(values[states]), strict=True)
        return self.grid.create_fills("shade", ((self.cells[s], None, SHADE_FILLS[i]) for s, i in shades))

    def create_value_fills(self, values: Floats) -> list[DiagramMark]:
        """Fills each cell by U, of shape (states,), or each triangle by Q, of shape (states, actions)."""
        return [
            mark
            for row, shades in enumerate(self._split_rows(self._compute_shades(values)))
            for mark in self._get_row_fills(row, shades)
        ]

    def format_value(self, value: float, max_width: float, font_size: float, max_decimals: int = 3) -> str:
        """`value` with as many decimals as fit in `max_width`, or "" if its integer part does not fit."""
        localizer = self.localizer
        if value and self.max_magnitude < MIN_FIXED_POINT_MAGNITUDE:
            texts = localizer.format_number(value, 2), localizer.format_compact(value)
            return next((text for text in texts if estimate_text_width(text, font_size) <= max_width), "")
        for decimal_count in range(max_decimals, -1, -1):
            text = localizer.format_number(value, decimal_count, fixed=True)
            if estimate_text_width(text, font_size) <= max_width:
                return text
        return ""

    def format_start_policy(self, Q: Floats) -> str:
        """The arrows of the best actions in the start state."""
        return "".join(ARROWS[a] for a in np.flatnonzero(find_best_actions(Q[self.start_state])))

    def create_reward_labels(self, font_size: float, dy: float = 0, prefix: str = "") -> Iterator[CellLabel]:
        """Each terminal's reward, shrunk to fit its cell, or only its sign if that would be illegible."""
        for cell, reward in self.world.terminals.items():
            plus_sign = "+" if reward > 0 else ""
            text = prefix + plus_sign + self.localizer.format_number(reward, 2)
            text_width = estimate_text_width(text, font_size)
            fitted_size = min(font_size, font_size * MAX_LABEL_WIDTH * self.cell_size / text_width)
            if fitted_size < TEXT_SIZE:
                text, fitted_size = _format_sign(reward), TEXT_SIZE
            position = self.grid.get_position(cell, dy=dy)
            yield CellLabel(f"reward {cell}", position, text, size=fitted_size, bold=not prefix)

    def create_policy_arrows(self, is_best: Mask, *, length: float, dy: float = 0) -> list[DiagramMark]:
        """An arrow, `length` cells long, for each best action. A cell whose actions all tie has none."""
        return [
            mark
            for row, flags in enumerate(self._split_rows(exclude_full_ties(is_best).tobytes()))
            for mark in self._get_row_arrows(row, flags, length, dy)
        ]

    def create_utility_marks(self, U: Floats, is_best: Mask) -> list[DiagramMark]:
        """Each cell's shade and policy arrows, and the labels that the cell size allows."""
        marks = self.create_value_fills(U)
        if self.cell_size < MIN_UTILITY_CELL_SIZE:
            return [*marks, *self.create_policy_arrows(is_best, length=0.55), *self._utility_reward_labels]
        length, dy = (0.24, -0.26) if self.cell_size >= MIN_DETAILED_CELL_SIZE else (0.34, -0.19)
        marks += self.create_policy_arrows(is_best, length=length, dy=dy)
        return [*marks, *self._utility_reward_labels, *self._get_utility_labels(tuple(U.tolist()))]

    def _compute_shades(self, values: Floats) -> bytes:
        """Each value's index in `SHADE_FILLS`. A non-zero value gets at least the faintest shade."""
        fractions = np.minimum(np.abs(values), self.max_magnitude) / self.max_magnitude
        levels = np.copysign(np.ceil(fractions * SHADE_COUNT - SHADE_TOLERANCE), values)
        return (levels + SHADE_COUNT).astype(np.uint8).tobytes()

    def _split_rows(self, items: bytes) -> list[bytes]:
        """The part of `items`, which has equally many for each state, in each row of the grid."""
        stride = len(items) // len(self.cells)
        return [items[states[0] * stride : (states[-1] + 1) * stride] for states in self._row_states]

    def _create_row_fills(self, row: int, shades: bytes) -> list[DiagramMark]:
        """`shades` has an item for each cell of the row, or for each triangle. A triangle at 0 is omitted."""
        cells = [self.cells[s] for s in self._row_states[row]]
        fills = [SHADE_FILLS[shade] for shade in shades]
        if len(fills) == len(cells):
            return list(self.grid.create_fills("shade", zip(cells, repeat(None), fills)))
        triangle_fills = zip(product(cells, range(len(ARROWS))), fills, strict=True)
        patches = [(cell, a, fill) for (cell, a), fill in triangle_fills if fill[1]]
        return list(self.grid.create_fills("Q", patches))

    def _create_row_arrows(self, row: int, flags: bytes, length: float, dy: float) -> list[DiagramMark]:
        """`flags` has an item for each action of each cell of the row."""
        cells = [self.cells[s] for s in self._row_states[row]]
        arrows = compress(product(cells, range(len(ARROWS))), flags)
        nonterminal_arrows = [(cell, a) for cell, a in arrows if cell not in self.world.terminals]
        return list(self.grid.create_arrows("policy", nonterminal_arrows, length=length, dy=dy))

    @cached_property
    def _utility_reward_labels(self) -> list[CellLabel]:
        if self.cell_size < MIN_UTILITY_CELL_SIZE:
            return list(self.create_reward_labels(TEXT_SIZE))
        prefix = "R = " if self.cell_size >= MIN_DETAILED_CELL_SIZE else ""
        return list(self.create_reward_labels(max(TEXT_SIZE, self.cell_size * 0.125), -0.19, prefix))

    def _create_utility_labels(self, utilities: Sequence[float]) -> list[CellLabel]:
        is_detailed = self.cell_size >= MIN_DETAILED_CELL_SIZE
        dy, max_decimals = (0.04, 3) if is_detailed else (0.22, 2)
        font_size = max(TEXT_SIZE, self.cell_size * 0.2)
        labels = []
        for s, (cell, utility) in enumerate(zip(self.cells, utilities, strict=True)):
            # In a small cell, a terminal's utility would only repeat its reward label.
            if is_detailed or utility != self.world.terminals.get(cell):
                text = self.format_value(utility, self.cell_size * MAX_LABEL_WIDTH, font_size, max_decimals)
                position = self.grid.get_position(cell, dy=dy)
                labels.append(CellLabel(f"U {s}", position, text, size=font_size, bold=is_detailed))
        return labels
