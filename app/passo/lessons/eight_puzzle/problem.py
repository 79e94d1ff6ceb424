"""The 8-puzzle's parameters, boards and form."""

import re
from functools import cached_property
from random import Random
from typing import Annotated, Any

from pydantic import Field

from passo.algorithms.eight_puzzle import (
    BLANK,
    TILES,
    Heuristic,
    NodeStep,
    compute_tile_cost,
    create_heuristic,
    get_neighbors,
)
from passo.algorithms.search import Node
from passo.sdk import Form, FormField, InputError, Params, Problem, Seed, Step, _, choose_random

HEURISTICS: dict[str, str] = {
    "misplaced": _("Misplaced tiles h₁"),
    "manhattan": _("Manhattan h₂"),
    "max": "max(h₁, h₂)",
}
BoardText = Annotated[str, Field(max_length=40)]


class PuzzleParams(Params):
    heuristic: Annotated[Heuristic, FormField(_("Heuristic"), is_primary=True, choices=HEURISTICS)] = (
        "manhattan"
    )
    start: Annotated[BoardText, FormField(_("First board"), is_primary=True, resets=("shuffles",))] = (
        "123 674 085"
    )
    goal: Annotated[BoardText, FormField(_("Goal"))] = "123 804 765"
    shuffles: Annotated[int, Field(ge=0, le=1000), FormField(_("Random moves first"))] = 0
    seed: Annotated[Seed, FormField(_("Seed"))] = 1


def parse_board(text: str, field: str) -> str:
    """The nine digits in `text`, where "_" also means the blank. Raises `InputError` for `field`."""
    board = re.sub(r"[^0-9]", "", text.replace("_", BLANK))
    if sorted(board) != list(BLANK + TILES):
        raise InputError(
            _("Write each digit from 0 to 8 once, row by row, with 0 for the blank."), field=field
        )
    return board


def format_board(board: str) -> str:
    """`board` with a space between rows."""
    return f"{board[:3]} {board[3:6]} {board[6:]}"


class PuzzleProblem(Problem[PuzzleParams]):
    @cached_property
    def start(self) -> str:
        """The first board, after `shuffles` random moves, none of which undoes the preceding one."""
        previous_board, board = "", parse_board(self.params.start, "start")
        rng = Random(self.params.seed)
        for _move in range(self.params.shuffles):
            candidates = [neighbor for neighbor in get_neighbors(board) if neighbor != previous_board]
            previous_board, board = board, choose_random(candidates, rng)
        return board

    @cached_property
    def goal(self) -> str:
        return parse_board(self.params.goal, "goal")

    def validate(self) -> None:
        super().validate()
        parse_board(self.params.start, "start")
        parse_board(self.params.goal, "goal")

    def compute_h(self, board: str, heuristic: Heuristic) -> int:
        return create_heuristic(heuristic, self.goal)(board)

    def compute_tile_costs(self, board: str, heuristic: Heuristic) -> dict[str, int]:
        """Tile -> its term in the h of `board`. For "max", these are the Manhattan distances."""
        return {
            tile: compute_tile_cost(heuristic, board.index(tile), self.goal.index(tile)) for tile in TILES
        }

    def get_node(self, step: Step) -> Node:
        """The node that `step` shows, which is the root before the search starts."""
        if isinstance(step, NodeStep):
            return step.node
        return Node(self.start, None, 0, self.compute_h(self.start, self.params.heuristic), 0, 0)


def get_expansion_count(step: Step) -> int:
    """The number of expansions up to `step`, which is 0 before the search starts."""
    return step.expansion_count if isinstance(step, NodeStep) else 0


class PuzzleForm(Form[PuzzleProblem]):
    def get_display_value(self, name: str) -> Any:
        if name == "start" and self.params.shuffles:
            return format_board(self.problem.start)
        return super().get_display_value(name)
