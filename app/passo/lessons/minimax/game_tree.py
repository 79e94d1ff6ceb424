"""The nodes of the game tree that can be drawn. A node is identified by its path of moves."""

from math import inf
from string import ascii_uppercase
from typing import Any

from passo.algorithms.minimax import Path
from passo.lessons.minimax.problem import MinimaxProblem

ROOT: Path = ()


class GameTree:
    """`paths` is in breadth-first order, and each node's `children` are in search order."""

    def __init__(self, problem: MinimaxProblem) -> None:
        self.problem = problem
        self.paths = [ROOT]
        self.positions: dict[Path, Any] = {ROOT: problem.root}
        self.children: dict[Path, list[Path]] = {}
        for path in self.paths:  # the list grows as it is traversed
            self._add_children(path)
        self.depth = len(self.paths[-1])
        self.leaf_counts: dict[Path, int] = {}
        for path in reversed(self.paths):
            self.leaf_counts[path] = sum(self.leaf_counts[child] for child in self.children[path]) or 1
        lettered_paths = [path for path in self.paths if self.children[path]]
        if len(lettered_paths) > len(ascii_uppercase):
            lettered_paths = [ROOT]
        self.letters = dict(zip(lettered_paths, ascii_uppercase, strict=False))

    def _add_children(self, path: Path) -> None:
        search = self.problem.search
        max_depth = min(search.max_drawn_depth, search.horizon) if self.problem.is_tic_tac_toe else inf
        self.children[path] = []
        if len(path) < max_depth:
            for move, successor in search.list_moves(self.positions[path], self.is_max(path), len(path)):
                child = (*path, move)
                self.children[path].append(child)
                self.positions[child] = successor
                self.paths.append(child)

    def is_max(self, path: Path) -> bool:
        """Whether MAX moves at `path`."""
        return (len(path) % 2 == 0) == self.problem.is_root_max

    def get_player_name(self, path: Path) -> str:
        return "MAX" if self.is_max(path) else "MIN"

    def get_node_name(self, path: Path) -> str:
        """The nearest letter on `path`, then the later moves, as in "B2". In tic-tac-toe, as in "X5 O1"."""
        if self.problem.is_tic_tac_toe and path:
            return " ".join(
                f"{'X' if self.is_max(path[:depth]) else 'O'}{move + 1}" for depth, move in enumerate(path)
            )
        depth = max(depth for depth in range(len(path) + 1) if path[:depth] in self.letters)
        return self.letters[path[:depth]] + "-".join(str(move + 1) for move in path[depth:])

    def get_children_after(self, path: Path, move: int) -> list[Path]:
        """The children of `path` that follow `move` in search order."""
        children = self.children[path]
        return children[children.index((*path, move)) + 1 :]
