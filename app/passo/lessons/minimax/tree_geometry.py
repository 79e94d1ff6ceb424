"""The sizes and positions of the game tree's nodes, in diagram units."""

from passo.algorithms.minimax import MinimaxStep, Path
from passo.lessons.minimax.game_tree import ROOT
from passo.lessons.minimax.presenter import MinimaxPresenter
from passo.lessons.minimax.problem import MinimaxProblem
from passo.sdk import ViewContext
from passo.sdk.panels import TEXT_SIZE, Point, estimate_text_width, lay_out_tree

# A tree with more leaves is drawn only around the current path.
MAX_DRAWN_LEAVES, MAX_DRAWN_BOARD_LEAVES = 64, 24
TOP_MARGIN = 62  # for α and β
BOTTOM_MARGIN = 52  # for the values under boards
LEFT_MARGIN = 46  # for the players' names
MAX_SPACING = 170  # between levels, and between the siblings of a partly drawn tree
VALUE_LABEL_HEIGHT, COUNT_LABEL_HEIGHT = 22, 16  # under a board
LARGE_ZOOM, MEDIUM_ZOOM = 1.35, 1.15


class TreeGeometry(MinimaxPresenter):
    def __init__(self, context: ViewContext[MinimaxProblem, MinimaxStep]) -> None:
        super().__init__(context)
        tree, has_boards = self.tree, self.problem.is_tic_tac_toe
        self.zoom = zoom = self._choose_zoom()
        self.text_size = round(TEXT_SIZE * zoom) + (0 if has_boards else 1)
        max_text_width = max(
            estimate_text_width(self.format_utility(path), self.text_size)
            for path in tree.paths
            if not tree.children[path]
        )
        self.leaf_size = (max(28 * zoom, max_text_width + 8), 28 * zoom)
        self.triangle_size = (max(62 * zoom, max_text_width + 40), 42 * zoom)
        self.board_size = 54 * zoom

        available_height = 280 if context.is_compact else 335
        min_level_height = 112 if has_boards else 82
        self.level_height = max(min_level_height, min(MAX_SPACING, available_height / max(tree.depth, 1)))
        self.height = self.get_level_y(tree.depth) + BOTTOM_MARGIN
        if self.problem.has_counted_subtrees:
            self.height += COUNT_LABEL_HEIGHT

        self.fixed_positions: dict[Path, Point] = {}  # empty if the tree is too large to draw whole
        if tree.leaf_counts[ROOT] <= (MAX_DRAWN_BOARD_LEAVES if has_boards else MAX_DRAWN_LEAVES):
            self.width, self.fixed_positions = self._lay_out_whole_tree()
        else:
            row_width = (self.triangle_size[0] + 6) * max(map(len, tree.children.values()))
            self.width = max(self._get_available_width(), LEFT_MARGIN + row_width)

    def get_level_y(self, depth: int) -> float:
        return TOP_MARGIN + depth * self.level_height

    def get_node_size(self, path: Path) -> tuple[float, float]:
        if self.problem.is_tic_tac_toe:
            return self.board_size, self.board_size
        return self.triangle_size if self.tree.children[path] else self.leaf_size

    def get_top_offset(self, path: Path) -> float:
        """The distance from a node's centre up to the end of the edge from its parent."""
        return self.get_node_size(path)[1] / 2

    def get_bottom_offset(self, path: Path) -> float:
        """The distance from a node's centre down to the start of the edges to its children."""
        return self.get_top_offset(path) + (VALUE_LABEL_HEIGHT if self.problem.is_tic_tac_toe else 0)

    def get_positions(self, current_path: Path) -> dict[Path, Point]:
        """The centres of all nodes or, in a large tree, of the root and the children along `current_path`."""
        if self.fixed_positions:
            return self.fixed_positions
        center_x = (LEFT_MARGIN + self.width) / 2
        positions: dict[Path, Point] = {ROOT: (center_x, TOP_MARGIN)}
        for depth in range(len(current_path) + 1):
            children = self.tree.children[current_path[:depth]]
            spacing = min(MAX_SPACING, (self.width - LEFT_MARGIN) / max(len(children), 1))
            for index, child in enumerate(children):
                x = center_x + (index - (len(children) - 1) / 2) * spacing
                positions[child] = (x, self.get_level_y(depth + 1))
        return positions

    def _choose_zoom(self) -> float:
        """The scale of the nodes, which is larger for a smaller tree."""
        leaf_count, depth = self.tree.leaf_counts[ROOT], self.tree.depth
        if leaf_count <= 12 and depth <= 2 and not self.context.is_compact:
            return LARGE_ZOOM
        if leaf_count <= 16 and depth <= 3:
            return MEDIUM_ZOOM
        return 1

    def _get_available_width(self) -> float:
        if self.context.is_compact:
            return 470
        if self.problem.is_tic_tac_toe:
            return 660
        return 600 if self.tree.leaf_counts[ROOT] <= 9 else 880

    def _lay_out_whole_tree(self) -> tuple[float, dict[Path, Point]]:
        """The diagram's width and each node's centre. A narrow tree is stretched to at most twice its width."""
        paths, available_width = self.tree.paths, self._get_available_width()
        path_indices = {path: index for index, path in enumerate(paths)}
        parent_indices = [path_indices[path[:-1]] if path else None for path in paths]
        widths = [self.get_node_size(path)[0] for path in paths]
        layout = lay_out_tree(parent_indices, widths, level_height=1, gap=5, margin=(14, 0), min_size=(0, 0))
        stretch = max(1, min(2, (available_width - LEFT_MARGIN) / layout.width))
        width = max(available_width, LEFT_MARGIN + layout.width)
        left = LEFT_MARGIN + (width - LEFT_MARGIN - stretch * layout.width) / 2
        return width, {
            path: (left + x * stretch, TOP_MARGIN + y * self.level_height)
            for path, (x, y) in zip(paths, layout.positions, strict=True)
        }
