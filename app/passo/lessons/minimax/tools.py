"""Tools that edit a game tree, or the board from which tic-tac-toe starts."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from passo.algorithms.minimax import Path
from passo.lessons.minimax.components import create_board_mark
from passo.lessons.minimax.game_tree import GameTree
from passo.problems.games import EMPTY_SQUARE, get_next_player
from passo.sdk import (
    Gesture,
    InputError,
    Localizer,
    ParamUpdates,
    PathMap,
    Target,
    TargetPath,
    Tool,
    _,
    renumber_after_removal,
)
from passo.sdk.panels import Point

LEAF_VALUE = "value"  # ends the target path of a leaf's utility, as opposed to the leaf node
EDITABLE_DECIMALS = 9


def renumber_after_addition(parent_paths: Sequence[TargetPath]) -> PathMap:
    """A `Tool.renumber` for adding a move: a leaf's utility passes to its first child."""
    new_paths = {(*path, LEAF_VALUE): (*path, 0, LEAF_VALUE) for path in parent_paths}
    return lambda path: new_paths.get(path, path)


def _replace_node(node: Any, path: Path, get_replacements: Callable[[Any], list[Any]]) -> list[Any]:
    """The nodes that replace `node`, after `get_replacements` maps its descendant at `path` to a list of nodes."""
    if not path:
        return get_replacements(node)
    index = path[0]
    children = [*node[:index], *_replace_node(node[index], path[1:], get_replacements), *node[index + 1 :]]
    if not children:
        raise InputError(_("A node must keep at least one move. Remove the node itself instead."))
    return [children]


def _append_leaf(node: Any) -> list[Any]:
    """`node` with one more child, of utility 0. A leaf becomes its own first child."""
    return [*node, 0] if isinstance(node, list) else [node, 0]


def create_tree_tools(
    tree: GameTree, positions: Mapping[Path, Point], localizer: Localizer
) -> Sequence[Tool]:
    nested_tree, game = tree.problem.nested_tree, tree.problem.search.game
    paths = list(positions)
    leaf_paths = [path for path in paths if not tree.children[path]]
    node_targets = [Target(positions[path], tree.get_node_name(path), path=("tree", *path)) for path in paths]
    utility_targets = [
        Target(
            positions[path],
            localizer.format_message("Utility"),
            localizer.format_number(game.evaluate_position(tree.positions[path]), EDITABLE_DECIMALS),
            ("tree", *path, LEAF_VALUE),
        )
        for path in leaf_paths
    ]

    def edit_tree(path: Path, get_replacements: Callable[[Any], list[Any]]) -> ParamUpdates:
        [new_tree] = _replace_node(nested_tree, path, get_replacements)
        return {"tree": new_tree}

    def change_leaf(gesture: Gesture) -> ParamUpdates:
        return edit_tree(leaf_paths[gesture.target], lambda _leaf: [gesture.number])

    def add_move(gesture: Gesture) -> ParamUpdates:
        return edit_tree(paths[gesture.target], lambda node: [_append_leaf(node)])

    def remove_node(gesture: Gesture) -> ParamUpdates:
        return edit_tree(paths[gesture.target + 1], lambda _node: [])

    return [
        Tool("value", localizer.format_message("Change a leaf"), "value", change_leaf, utility_targets),
        Tool(
            "add",
            localizer.format_message("Add a move"),
            "pick",
            add_move,
            node_targets,
            renumber=renumber_after_addition,
        ),
        Tool(
            "remove",
            localizer.format_message("Remove a node"),
            "pick",
            remove_node,
            node_targets[1:],  # the root cannot be removed
            renumber=renumber_after_removal,
        ),
    ]


def create_board_tools(board: str, localizer: Localizer) -> Sequence[Tool]:
    board_mark = create_board_mark(board)
    targets = [
        Target(board_mark.get_square_center(square), str(square + 1), symbol, cell_size=board_mark.size / 3)
        for square, symbol in enumerate(board)
    ]

    def toggle_square(player: str, gesture: Gesture) -> ParamUpdates:
        square = gesture.target
        symbol = player if board[square] == EMPTY_SQUARE else EMPTY_SQUARE
        return {"board": board[:square] + symbol + board[square + 1 :]}

    return [
        Tool(name, label, "pick", partial(toggle_square, player), targets, "beside")
        for name, label, player in (
            ("play", localizer.format_message("Play or clear a square"), get_next_player(board)),
            ("x", localizer.format_message("Place an X"), "X"),
            ("o", localizer.format_message("Place an O"), "O"),
        )
    ]
