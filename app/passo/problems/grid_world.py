"""Grid worlds, their text format and their Markov decision process.

The text has a line for each row, from the top. A cell is "." (free), "#" (a wall), "S" (the start) or a number
(a terminal state with that reward). Cells are named (column, row), from (1, 1) at the bottom left.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from passo.algorithms.mdp import MDP
from passo.i18n import InputError, _

Cell = tuple[int, int]
T = TypeVar("T")

ACTIONS = ("up", "right", "down", "left")  # clockwise, so adjacent actions are perpendicular
ACTION_OFFSETS = ((0, 1), (1, 0), (0, -1), (-1, 0))  # (dx, dy) for each action
OUTCOME_TURNS = (0, -1, 1)  # for each outcome of an action, the clockwise quarter turns from its direction
MAX_SIDE = 20  # in cells
MAX_REWARD = 1000  # in magnitude
REWARD_PATTERN = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e-[0-9]+)?")

TEXTBOOK = [". . . 1", ". # . -1", "S . . ."]
ROOMS = [
    ". . . . # . . . . . . 1",
    ". . . . # . . -1 . . . .",
    ". . . . . . . . . . . .",
    ". . . . # . . . . -1 . .",
    "# . # # # # # . # # # .",
    ". . . . # . . . . . . .",
    ". . -1 . # . . . . . . .",
    ". . . . . . . . -1 . . .",
    "S . . . # . . . . . . .",
]
CLIFF = [*[". . . . . . . ."] * 3, "S -100 -100 -100 -100 -100 -100 0"]


def create_open_world(side: int) -> list[str]:
    """The text of a `side` by `side` world with no walls, and rewards of 1 and −1 at the top right."""
    free_cells = ". " * (side - 1)
    middle_rows = [free_cells + "."] * (side - 3)
    return [free_cells + "1", free_cells + "-1", *middle_rows, "S " + free_cells]


def format_cell_name(cell: Cell) -> str:
    return f"({cell[0]},{cell[1]})"


@dataclass(frozen=True)
class GridWorld:
    """A grid of `columns` by `rows` cells. Each cell that is not a wall is a state."""

    column_count: int
    row_count: int
    walls: frozenset[Cell]
    terminals: Mapping[Cell, float]  # the reward of each terminal cell
    start: Cell | None

    @cached_property
    def cells(self) -> list[Cell]:
        """The cell of each state index, row by row from the bottom left."""
        all_cells = [(x, y) for y in range(1, self.row_count + 1) for x in range(1, self.column_count + 1)]
        return [cell for cell in all_cells if cell not in self.walls]

    @cached_property
    def states(self) -> dict[Cell, int]:
        """The state index of each cell: the inverse of `cells`."""
        return {cell: s for s, cell in enumerate(self.cells)}

    def create_mdp(self, step_reward: float, noise: float, gamma: float) -> MDP:
        """With probability `noise`, a move is perpendicular to its action. A blocked move keeps the state."""
        neighbors = [
            [self.states.get((x + dx, y + dy), s) for dx, dy in ACTION_OFFSETS]
            for s, (x, y) in enumerate(self.cells)
        ]
        directions = [
            [get_actual_direction(a, outcome) for outcome in range(len(OUTCOME_TURNS))]
            for a in range(len(ACTIONS))
        ]
        return MDP(
            R=np.array([self.terminals.get(cell, step_reward) for cell in self.cells], dtype=float),
            is_terminal=np.array([cell in self.terminals for cell in self.cells]),
            successors=np.ascontiguousarray(np.array(neighbors)[:, directions]),
            p=np.array([1 - noise, noise / 2, noise / 2]),
            gamma=gamma,
        )

    def format_lines(self, replacements: Mapping[Cell, str]) -> list[str]:
        """The world in its text format, with the token in `replacements` for each cell that has one."""
        tokens = {cell: repr(reward) for cell, reward in self.terminals.items()}
        tokens |= dict.fromkeys(self.walls, "#")
        if self.start:
            tokens[self.start] = "S"
        tokens.update(replacements)
        return [
            " ".join(tokens.get((x, y), ".").removesuffix(".0") for x in range(1, self.column_count + 1))
            for y in range(self.row_count, 0, -1)
        ]

    def to_rows(self, state_values: Iterable[T], *, include_terminals: bool = True) -> list[list[T | None]]:
        """Arrange one value per state in rows from the top.

        Walls get None, and so do terminal states if `terminals` is false.
        """
        values = {
            cell: value
            for cell, value in zip(self.cells, state_values, strict=True)
            if include_terminals or cell not in self.terminals
        }
        return [
            [values.get((x, y)) for x in range(1, self.column_count + 1)]
            for y in range(self.row_count, 0, -1)
        ]


def get_actual_direction(a: int, outcome: int) -> int:
    """The direction in which the agent moves for the action `a` and the index `outcome` in `OUTCOME_TURNS`."""
    return (a + OUTCOME_TURNS[outcome]) % len(ACTIONS)


def parse_world(lines: Sequence[str]) -> GridWorld:
    """Parse the text format. Raises `InputError` if `lines` are not a valid world."""
    tokens = _index_tokens([line.split() for line in lines])
    starts = [cell for cell, token in tokens.items() if token == "S"]
    if len(starts) > 1:
        message = _("There are starts at both {first} and {second}. Keep only one S.")
        raise InputError(message, first=format_cell_name(starts[0]), second=format_cell_name(starts[1]))
    terminals = {
        cell: _parse_reward(cell, token) for cell, token in tokens.items() if token not in (".", "#", "S")
    }
    walls = frozenset(cell for cell, token in tokens.items() if token == "#")
    if len(walls) + len(terminals) == len(tokens):
        message = _("No cell from (1,1) to {last} is free: the agent needs a “.” or an S to stand on.")
        raise InputError(message, last=format_cell_name(max(tokens)))
    return GridWorld(*max(tokens), walls, terminals, starts[0] if starts else None)


def _index_tokens(rows: list[list[str]]) -> dict[Cell, str]:
    """The token of each cell. Raises `InputError` unless `rows` have one length, of at most `MAX_SIDE`."""
    for row_number, row in enumerate(rows, 1):
        if not 1 <= len(row) <= MAX_SIDE:
            message = _("Row {row} from the top has {count} cells, and a row must have from 1 to {limit}.")
            raise InputError(message, row=row_number, count=len(row), limit=MAX_SIDE)
        if len(row) != len(rows[0]):
            message = _("Row {row} from the top has a length of {count}, but the first row has {expected}.")
            raise InputError(message, row=row_number, count=len(row), expected=len(rows[0]))
    return {
        (x, len(rows) - row_index): token
        for row_index, row in enumerate(rows)
        for x, token in enumerate(row, 1)
    }


def _parse_reward(cell: Cell, token: str) -> float:
    text = token.replace("−", "-").replace(",", ".")
    if not REWARD_PATTERN.fullmatch(text):
        message = _("Cell {cell} holds “{token}”. Write “.”, “#”, S or a number, with spaces between cells.")
        raise InputError(message, cell=format_cell_name(cell), token=token[:20])
    if abs(float(text)) > MAX_REWARD:
        message = _("The reward in cell {cell} must be between −{limit} and {limit}.")
        raise InputError(message, cell=format_cell_name(cell), limit=MAX_REWARD)
    return float(text)
