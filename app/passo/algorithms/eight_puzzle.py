"""The 8-puzzle for A*, after Russell and Norvig, Artificial
Intelligence: A Modern Approach, section 3.6.

    board      nine digits, row by row, with 0 for the blank
    g          the number of moves from the first board
    h          an estimate of the moves that remain: h1, h2 or
               their maximum
    h1         the number of misplaced tiles
    h2         the sum of each tile's Manhattan distance from
               its square in the goal
    f          g + h
    t          the number of expansions so far
    inversion  a pair of tiles with the larger one first

A move preserves the parity of the number of inversions, so half
of all boards are unreachable.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import combinations, count, islice, pairwise, permutations
from operator import getitem
from typing import Literal, TypeVar, get_args

from passo.algorithms import search
from passo.algorithms.arrays import should_record_iteration
from passo.algorithms.search import Node
from passo.algorithms.steps import Step

T = TypeVar("T")
Heuristic = Literal["misplaced", "manhattan", "max"]
# A board, its h, and whether it joined the frontier.
Successor = tuple[str, int, bool]

BLANK, TILES = "0", "12345678"
DETAILED_EXPANSIONS = 40  # each of these is recorded; later ones are sampled
MAX_COMPARED_EXPANSIONS = 5000  # for a heuristic that is only being compared


class ParityStep(Step):
    start_inversions: int
    goal_inversions: int


class InversionsCounted(ParityStep, tag="parity"):
    """The inversions of both boards are known."""


class ProvedUnsolvable(ParityStep, tag="unsolvable"):
    """One count is odd and the other even."""


class NodeStep(Step):
    node: Node
    expansion_count: int  # so far


class Started(NodeStep, tag="start"):
    """`node` is the root."""


class Expanded(NodeStep, tag="expand"):
    f: float
    successors: tuple[Successor, ...]


class SolutionStep(NodeStep):
    """`node` is on the path of the solution."""


class GoalReached(SolutionStep, tag="goal"):
    """The goal has left the frontier."""


class Moved(SolutionStep, tag="move"):
    tile: str  # the tile that slid to give `node`


class Compared(SolutionStep, tag="compare"):
    # For each `Heuristic`; None above `MAX_COMPARED_EXPANSIONS`.
    expansion_counts: tuple[int | None, ...]


class LazyBoardMap(Mapping[str, T]):
    """Maps every board to `compute_value(board)`, evaluated on access."""

    def __init__(self, compute_value: Callable[[str], T]) -> None:
        self._compute_value = compute_value

    def __getitem__(self, board: str) -> T:
        return self._compute_value(board)

    def __iter__(self) -> Iterator[str]:
        return map("".join, permutations(BLANK + TILES))

    def __len__(self) -> int:
        return math.factorial(9)


def compute_distance(a: int, b: int) -> int:
    """The Manhattan distance between the squares with indices `a` and `b`."""
    return abs(a // 3 - b // 3) + abs(a % 3 - b % 3)


ADJACENT_SQUARES = [
    [b for b in range(9) if compute_distance(a, b) == 1] for a in range(9)
]


def get_neighbors(board: str) -> dict[str, float]:
    """Each board that is one move from `board`, with the move's cost of 1."""
    tiles = [board[square] for square in ADJACENT_SQUARES[board.index(BLANK)]]
    return {
        board.replace(tile, "_").replace(BLANK, tile).replace("_", BLANK): 1
        for tile in tiles
    }


def find_moved_tile(previous_board: str, board: str) -> str:
    """The tile whose move turns `previous_board` into `board`."""
    return board[previous_board.index(BLANK)]


def compute_tile_cost(name: Heuristic, square: int, goal_square: int) -> int:
    """What a tile on `square` adds to h1 or to h2."""
    distance = compute_distance(square, goal_square)
    return min(distance, 1) if name == "misplaced" else distance


def create_heuristic(name: Heuristic, goal: str) -> Callable[[str], int]:
    """The function from a board to its h."""
    if name == "max":
        h1 = create_heuristic("misplaced", goal)
        h2 = create_heuristic("manhattan", goal)
        return lambda board: max(h1(board), h2(board))

    # costs[square][tile] is what the tile adds to h on that square.
    costs = [{BLANK: 0} for _ in range(9)]
    for square in range(9):
        for tile in TILES:
            goal_square = goal.index(tile)
            costs[square][tile] = compute_tile_cost(name, square, goal_square)
    return lambda board: sum(map(getitem, costs, board))


def count_inversions(board: str) -> int:
    tiles = board.replace(BLANK, "")
    return sum(a > b for a, b in combinations(tiles, 2))


def expand_nodes(
    start: str, goal: str, h: Callable[[str], int]
) -> Iterator[tuple[Node, list[Successor]]]:
    """Each node that A* pops, with its successors. The goal has none."""
    graph, estimates = LazyBoardMap(get_neighbors), LazyBoardMap(h)
    node: Node | None = None
    successors: list[Successor] = []
    for step in search.best_first_search(
        graph, start, goal, estimates, "astar"
    ):
        if isinstance(step, search.Generated):
            is_added = not isinstance(step, search.Skipped)
            successors.append((step.node.state, int(step.node.h), is_added))
        elif isinstance(step, search.Popped):
            if node:  # its expansion is complete
                yield node, successors
            node, successors = step.node, []
        elif isinstance(step, search.GoalReached):
            yield step.node, []


def count_expansions(start: str, goal: str, name: Heuristic) -> int | None:
    """The expansions that A* needs, or None above `MAX_COMPARED_EXPANSIONS`."""
    expansions = expand_nodes(start, goal, create_heuristic(name, goal))
    for t, (node, _) in enumerate(
        islice(expansions, MAX_COMPARED_EXPANSIONS + 1)
    ):
        if node.state == goal:
            return t
    return None


def solve_puzzle(start: str, goal: str, name: Heuristic) -> Iterator[Step]:
    # [parity] count the inversions
    start_inversions = count_inversions(start)
    goal_inversions = count_inversions(goal)
    yield InversionsCounted(start_inversions, goal_inversions)

    # [unsolvable] if the parities differ: give up
    if start_inversions % 2 != goal_inversions % 2:
        yield ProvedUnsolvable(start_inversions, goal_inversions)
        return

    # [start] estimate h for the first board
    h = create_heuristic(name, goal)
    yield Started(Node(start, None, 0, h(start), 0, 0), 0)

    a_star = expand_nodes(start, goal, h)
    # [] repeat:
    for t in count():
        # [expand] expand the lowest f = g + h
        node, successors = next(a_star)  # pops the node of lowest f
        f = node.g + node.h
        if successors:
            yield Expanded(node, t + 1, f, tuple(successors))

        # [goal] if it is the goal: stop
        if node.state == goal:
            yield GoalReached(node, t)
            break

    # [move] play the moves
    for parent, child in pairwise(node.get_path()):
        tile = find_moved_tile(parent.state, child.state)
        yield Moved(child, t, tile)

    # [compare] try the other heuristics
    counts = tuple(
        t if other == name else count_expansions(start, goal, other)
        for other in get_args(Heuristic)
    )
    yield Compared(node, t, counts)


def sample_expansions(steps: Iterable[Step]) -> Iterator[Step]:
    """Omits most `Expanded` steps after the first `DETAILED_EXPANSIONS`."""
    for step in steps:
        if not isinstance(step, Expanded) or should_record_iteration(
            step.expansion_count, DETAILED_EXPANSIONS
        ):
            yield step
