"""Minimax and alpha-beta, after Russell and Norvig, Artificial
Intelligence: A Modern Approach, 3rd edition, section 5.3.

    s        a position; MAX maximises its value, and MIN
             minimises it
    v        the best value for the player at s among the moves
             tried so far
    alpha    α, the best value that MAX can secure on the path to s
    beta     β, the best value that MIN can secure on the path to s
    path     the moves that lead to s
    horizon  the depth limit

Pruning changes neither the root's value nor its best move. Other
nodes may return only a bound.
"""

from collections import deque
from collections.abc import Generator, Hashable, Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal, NamedTuple, Protocol

from passo.algorithms.steps import Step

Path = tuple[int, ...]
MoveOrder = Literal["given", "best", "worst"]


class Game(Protocol):
    def get_successors(self, s: Any) -> Mapping[int, Hashable]:
        """Move -> the position that it leads to. Empty if the game is over."""

    def evaluate_position(self, s: Any) -> float:
        """The utility if the game is over, and otherwise an estimate of it."""


class Result(NamedTuple):
    """The outcome of searching a subtree. The defaults describe a leaf."""

    v: float
    move: int | None = None  # the first move that gives v
    node_count: int = 1
    leaf_count: int = 1


class MinimaxStep(Step):
    path: Path
    alpha: float
    beta: float
    result: Result  # of the node at `path`, so far


class Evaluated(MinimaxStep):
    """The node was evaluated without searching its children."""


class LeafReached(Evaluated, tag="leaf"):
    """The game is over."""


class Estimated(Evaluated, tag="estimate"):
    """The node is at the depth limit."""


class SubtreeCounted(MinimaxStep, tag="count"):
    """The node's subtree was searched without yielding its steps."""


class Entered(MinimaxStep, tag="enter"):
    """None of the node's moves has been tried."""


class MoveStep(MinimaxStep):
    move: int  # the move that has just been tried


class BackedUp(MoveStep, tag="back-up"):
    """`result` and the window include the value of `move`."""


class Pruned(MoveStep, tag="cut"):
    """The moves after `move` are skipped."""


class Decided(MinimaxStep, tag="decide"):
    """The root's `result` is final."""


@dataclass(frozen=True)
class GameSearch:
    """A game, the options of its search, and a transposition table."""

    game: Game
    use_pruning: bool
    order: MoveOrder = "given"
    horizon: float = inf
    max_drawn_depth: float = inf  # deeper nodes yield no steps
    cache: dict[Hashable, Result] = field(default_factory=dict)

    def list_moves(
        self, s: Hashable, is_max: bool, depth: int
    ) -> list[tuple[int, Hashable]]:
        """The pairs (move, successor) of `s`, in search order.

        The best and worst orders use the successors' exact values, which
        a real program does not know. They show how much the order matters.
        """
        moves = list(self.game.get_successors(s).items())
        if self.order != "given" and depth < self.horizon:
            exact = GameSearch(
                self.game, False, "given", self.horizon, cache=self.cache
            )
            values = {
                move: exact.search_subtree(successor, not is_max, depth + 1).v
                for move, successor in moves
            }
            is_descending = is_max == (self.order == "best")
            moves.sort(key=lambda pair: values[pair[0]], reverse=is_descending)
        return moves

    def search_subtree(
        self,
        s: Hashable,
        is_max: bool,
        depth: int,
        alpha: float = -inf,
        beta: float = inf,
    ) -> Result:
        """The result of `minimax` from `s`, without its steps.

        A cached result counts its nodes as if they were searched again.
        """
        key = (s, is_max, depth, alpha, beta, self.use_pruning, self.order)
        if key not in self.cache:
            # Each child of s calls this method in turn, and so is cached too.
            search = GameSearch(
                self.game,
                self.use_pruning,
                self.order,
                self.horizon,
                max_drawn_depth=depth + 1,
                cache=self.cache,
            )
            steps = minimax(search, s, is_max, (0,) * depth, alpha, beta)
            [last_step] = deque(steps, maxlen=1)
            self.cache[key] = last_step.result
        return self.cache[key]


def minimax(
    search: GameSearch,
    s: Hashable,
    is_max: bool,
    path: Path = (),
    alpha: float = -inf,
    beta: float = inf,
) -> Generator[MinimaxStep, None, Result]:
    depth = len(path)
    moves = search.list_moves(s, is_max, depth)

    # [leaf] if the game is over: return its utility
    if not moves:
        result = Result(search.game.evaluate_position(s))
        yield LeafReached(path, alpha, beta, result)
        return result

    # [estimate if horizon] if at the depth limit: return an estimate
    if depth >= search.horizon:
        result = Result(search.game.evaluate_position(s))
        yield Estimated(path, alpha, beta, result)
        return result

    # [count if counted] if too deep to draw: search it unseen
    if depth >= search.max_drawn_depth:
        result = search.search_subtree(s, is_max, depth, alpha, beta)
        yield SubtreeCounted(path, alpha, beta, result)
        return result

    # [enter] v ← −∞ for MAX, or +∞ for MIN
    v = -inf if is_max else inf
    best_move, node_count, leaf_count = None, 1, 0
    result = Result(v, best_move, node_count, leaf_count)
    yield Entered(path, alpha, beta, result)

    # [] for each move:
    for move, successor in moves:
        # [back-up] v ← the better of v and the move's value
        child = yield from minimax(
            search, successor, not is_max, (*path, move), alpha, beta
        )
        is_better = child.v > v if is_max else child.v < v
        if is_better:
            v, best_move = child.v, move
        # [back-up if pruning] MAX raises α to v; MIN lowers β to v
        if search.use_pruning:
            if is_max:
                alpha = max(alpha, v)
            else:
                beta = min(beta, v)
        node_count += child.node_count
        leaf_count += child.leaf_count
        result = Result(v, best_move, node_count, leaf_count)
        yield BackedUp(path, alpha, beta, result, move)

        # [cut if pruning] if α ≥ β: skip the other moves
        last_move, _ = moves[-1]
        if alpha >= beta and move != last_move:
            yield Pruned(path, alpha, beta, result, move)
            break

    # [decide] return v; at the root, play its move
    result = Result(v, best_move, node_count, leaf_count)
    if depth == 0:
        yield Decided(path, alpha, beta, result)
    return result
