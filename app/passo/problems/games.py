"""Two-player games: trees written as nested lists, and tic-tac-toe."""

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any, TypeAlias

from passo.algorithms.arrays import create_rng
from passo.i18n import InputError, _

Tree: TypeAlias = "float | tuple[Tree, ...]"  # a leaf's utility, or a node's subtrees
TEXTBOOK_TREE = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
MAX_DEPTH = 12
MAX_LEAVES = 5000
MAX_CHILDREN = 50
MAX_UTILITY = 1e6  # in magnitude
MAX_SMALL_TREE_LEAVES = 16  # a random tree of this size has utilities below 20, and a larger one below 100
TOO_MANY_LEAVES_MESSAGE = _("A tree can have at most {limit} leaves.")

EMPTY_SQUARE = "."
WINNING_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class TreeGame:
    """A position is a subtree. Its estimate is the mean of its leaves."""

    def get_successors(self, s: Tree) -> Mapping[int, Tree]:
        return dict(enumerate(s)) if isinstance(s, tuple) else {}

    def evaluate_position(self, s: Tree) -> float:
        return fmean(iterate_leaves(s))


def iterate_leaves(tree: Tree) -> Iterator[float]:
    """The utilities of the leaves of `tree`, from left to right."""
    if isinstance(tree, tuple):
        for child in tree:
            yield from iterate_leaves(child)
    else:
        yield tree


def parse_tree(node: Any, depth: int = 0) -> Tree:
    """Converts nested lists to nested tuples. Raises `InputError` for an invalid leaf or an exceeded limit."""
    if not isinstance(node, list):
        return _parse_leaf(node)
    if depth == MAX_DEPTH:
        raise InputError(_("A tree can be at most {limit} moves deep."), limit=MAX_DEPTH)
    if not 1 <= len(node) <= MAX_CHILDREN:
        raise InputError(_("Each node needs from 1 to {limit} children."), limit=MAX_CHILDREN)
    tree = tuple(parse_tree(child, depth + 1) for child in node)
    if sum(1 for _leaf in iterate_leaves(tree)) > MAX_LEAVES:
        raise InputError(TOO_MANY_LEAVES_MESSAGE, limit=MAX_LEAVES)
    return tree


def _parse_leaf(leaf: object) -> float:
    if isinstance(leaf, int | float) and not isinstance(leaf, bool) and abs(leaf) <= MAX_UTILITY:
        return leaf
    message = _("The leaf “{leaf}” should be a number between −{limit} and {limit}.")
    raise InputError(message, leaf="{…}" if isinstance(leaf, dict) else repr(leaf)[:20], limit=MAX_UTILITY)


def generate_tree(depth: int, branching: int, seed: int) -> list[Any]:
    """A complete tree as nested lists, with random non-negative integer utilities."""
    leaf_count = branching**depth
    upper_bound = 20 if leaf_count <= MAX_SMALL_TREE_LEAVES else 100
    utilities = create_rng(seed, "data").random(leaf_count) * upper_bound
    return list(utilities.astype(int).reshape((branching,) * depth).tolist())


class TicTacToe:
    """A position has ten characters: nine of X, O and ".", row by row, then the player to move. X is MAX."""

    def get_successors(self, s: str) -> Mapping[int, str]:
        if find_winners(s):
            return {}
        player = s[9]
        opponent = "O" if player == "X" else "X"
        return {
            square: s[:square] + player + s[square + 1 : 9] + opponent
            for square in range(9)
            if s[square] == EMPTY_SQUARE
        }

    def evaluate_position(self, s: str) -> float:
        """±1 for a win. Otherwise the difference in open lines, divided by 10 so that it never outweighs a win."""
        if winners := find_winners(s):
            return 1 if "X" in winners else -1
        return (count_open_lines(s, "X") - count_open_lines(s, "O")) / 10


def find_winners(s: str) -> set[str]:
    """The players who have three in a row."""
    return {s[a] for a, b, c in WINNING_LINES if s[a] == s[b] == s[c] != EMPTY_SQUARE}


def count_open_lines(s: str, player: str) -> int:
    """The number of lines that `player` could still complete."""
    return sum(all(s[square] in (player, EMPTY_SQUARE) for square in line) for line in WINNING_LINES)


def parse_board(text: str) -> str:
    """The nine squares in `text`, ignoring case, whitespace and "/". Raises `InputError` for an illegal board."""
    board = "".join(text.upper().replace("/", " ").split())
    if len(board) != 9 or set(board) - {"X", "O", EMPTY_SQUARE}:
        raise InputError(_("Write the nine squares row by row, each as X, O or a dot."))
    winners = find_winners(board)
    if len(winners) > 1:
        raise InputError(_("X and O cannot both have three in a row."))
    counts = {player: board.count(player) for player in "XO"}
    if abs(counts["X"] - counts["O"]) > 1:
        message = _(
            "The players take turns, so X and O differ by at most one mark. This board has {x} X and {o} O."
        )
        raise InputError(message, x=counts["X"], o=counts["O"])
    if any(counts[winner] < max(counts.values()) for winner in winners):
        raise InputError(_("The game ends at three in a row, so the loser cannot have more marks."))
    return board


def get_next_player(board: str) -> str:
    """The player with fewer marks on `board`, or X if the counts are equal."""
    return "X" if board.count("X") <= board.count("O") else "O"
