"""The game tree, with each node's value or bound, and α and β along the current path."""

from collections.abc import Iterator, Mapping

from passo.algorithms.minimax import BackedUp, Decided, Evaluated, MinimaxStep, Path, Pruned, SubtreeCounted
from passo.lessons.minimax.game_tree import ROOT
from passo.lessons.minimax.history import NodeStatus
from passo.lessons.minimax.presenter import MinimaxPresenter
from passo.lessons.minimax.problem import MinimaxProblem
from passo.lessons.minimax.tree_geometry import LARGE_ZOOM, TreeGeometry
from passo.sdk import StepContext, ViewContext
from passo.sdk.panels import (
    TEXT_SIZE,
    Diagram,
    DiagramMark,
    Edge,
    Label,
    LegendEntry,
    Node,
    PanelState,
    Point,
    Role,
    TicTacToeBoard,
    estimate_text_width,
)

EDGE_WIDTHS: Mapping[Role, float] = {"best": 5, "current": 4}
TRIANGLE_TEXT_FRACTION = 0.62  # of a triangle's width, the part that its text may occupy


class OverlayNode(Node):
    """A small box of text that is drawn over the tree."""

    z_index = 4


class TreeDiagram(MinimaxPresenter):
    def __init__(self, context: ViewContext[MinimaxProblem, MinimaxStep], geometry: TreeGeometry) -> None:
        super().__init__(context)
        self.geometry = geometry
        self.panel = self._create_panel()

    def _create_panel(self) -> Diagram:
        localizer, geometry = self.localizer, self.geometry
        legend = [
            LegendEntry("done", localizer.format_message("searched"), "square"),
            LegendEntry("best", localizer.format_message("best play"), "line"),
        ]
        if self.params.pruning:
            legend.append(LegendEntry("pruned", localizer.format_message("cut"), "x"))
        player_labels = [
            Label(
                f"player {depth}",
                (4, geometry.get_level_y(depth)),
                self.tree.get_player_name((0,) * depth),
                "muted",
                anchor="start",
                bold=True,
            )
            for depth in range(self.tree.depth)
        ]
        return Diagram(
            title=localizer.format_message("Game tree"),
            legend=legend,
            width=geometry.width,
            height=geometry.height,
            static_marks=player_labels,
            follow_focus=geometry.zoom < LARGE_ZOOM or self.problem.is_tic_tac_toe,
        )

    def render(self, current: StepContext[MinimaxStep]) -> PanelState:
        step, index, history = current.step, current.index, self.history
        highlight_role: Role
        if isinstance(step, Decided):
            highlight_role, highlighted_path = "best", history.find_principal_variation(index)[-1]
        else:
            highlight_role, highlighted_path = "current", step.path
        positions = self.geometry.get_positions(highlighted_path)
        marks: list[DiagramMark] = []
        for path, position in positions.items():
            status = history.find_status(path, index)
            role: Role
            if highlighted_path[: len(path)] == path:
                role = highlight_role
            elif status:
                role = "done"
            else:
                role = "pruned" if history.is_pruned(path, index) else "muted"
            marks += self._render_node(path, position, role, status)
            if path:
                marks.append(self._create_edge(path, positions, role, index))
            if (
                role == "current"
                and self.params.pruning
                and status
                and not isinstance(status.step, Evaluated)
            ):
                marks.append(self._create_window_mark(status.step, position))
        if isinstance(step, BackedUp):
            marks.append(self._create_backup_mark(step, index, positions))
        return PanelState(marks, positions[step.path], self._format_note(index))

    def _format_note(self, index: int) -> str:
        count = self.history.visited_leaf_counts[index]
        if self.problem.is_tic_tac_toe or self.params.horizon:
            return self.localizer.format_plural("{n} leaf visited", "{n} leaves visited", count)
        return self.localizer.format_message(
            "{n} of {total} leaves visited", n=count, total=self.tree.leaf_counts[ROOT]
        )

    def _create_edge(self, path: Path, positions: Mapping[Path, Point], role: Role, index: int) -> Edge:
        """The edge from the parent of `path`, at step `index`."""
        geometry, parent = self.geometry, path[:-1]
        (parent_x, _parent_y), (x, y) = positions[parent], positions[path]
        return Edge(
            f"to {path}",
            (parent_x, y - geometry.level_height + geometry.get_bottom_offset(parent)),
            (x, y - geometry.get_top_offset(path)),
            role,
            EDGE_WIDTHS.get(role, 2),
            dashed=role == "pruned",
            crossed_out=path in self.history.cut_indices and self.history.cut_indices[path] <= index,
        )

    def _render_node(
        self, path: Path, position: Point, role: Role, status: NodeStatus | None
    ) -> Iterator[DiagramMark]:
        if self.problem.is_tic_tac_toe:
            yield from self._render_board(path, position, role, status)
        elif self.tree.children[path]:
            yield from self._render_triangle(path, position, role, status)
        else:
            yield Node(
                f"node {path}",
                position,
                self.format_utility(path),
                role,
                "box",
                self.geometry.leaf_size,
                text_size=self.geometry.text_size,
                solid=role == "current",
            )

    def _render_board(
        self, path: Path, position: Point, role: Role, status: NodeStatus | None
    ) -> Iterator[DiagramMark]:
        """A tic-tac-toe position, above its value and the size of its undrawn subtree."""
        (x, y), size = position, self.geometry.board_size
        last_move = path[-1] if path else None
        yield TicTacToeBoard(f"node {path}", position, self.tree.positions[path][:9], size, role, last_move)
        bottom, text_size = y + size / 2, self.geometry.text_size + 1
        yield Label(
            f"value {path}", (x, bottom + 12), self.format_status(status), role, size=text_size, bold=True
        )
        if status and isinstance(status.step, SubtreeCounted):
            node_count = self.localizer.format_number(status.step.result.node_count)
            yield Label(f"count {path}", (x, bottom + 31), f"({node_count})", "muted")

    def _render_triangle(
        self, path: Path, position: Point, role: Role, status: NodeStatus | None
    ) -> Iterator[DiagramMark]:
        """An inner node, which points up for MAX and down for MIN, and its letter."""
        (x, y), (width, height) = position, self.geometry.triangle_size
        text, max_text_size, is_max = (
            self.format_status(status),
            self.geometry.text_size,
            self.tree.is_max(path),
        )
        text_width = estimate_text_width(text or " ", max_text_size)
        fitted_text_size = max_text_size * TRIANGLE_TEXT_FRACTION * width / text_width
        text_size = round(max(TEXT_SIZE, min(max_text_size, fitted_text_size)))
        yield Node(
            f"node {path}",
            position,
            text,
            role,
            "up" if is_max else "down",
            (width, height),
            text_size=text_size,
        )
        if path in self.tree.letters:
            corner = (x - width * 0.38, y + height * (-0.3 if is_max else 0.3))
            yield Label(f"name {path}", corner, self.tree.letters[path], size=max_text_size, bold=True)

    def _create_window_mark(self, step: MinimaxStep, node_position: Point) -> OverlayNode:
        """The α and β of `step`, above its node. A quiz shows α ≥ β only once the moves are pruned."""
        geometry, text_size = self.geometry, self.geometry.text_size
        alpha, beta = self.format_value(step.alpha), self.format_value(step.beta)
        is_closed = step.alpha >= step.beta and (isinstance(step, Pruned) or not self.context.hide_answers)
        text = f"α = {alpha} ≥ β = {beta}" if is_closed else f"α = {alpha}   β = {beta}"
        width, height = estimate_text_width(text, text_size) + 14, text_size + 8
        x = max(width / 2 + 2, min(geometry.width - width / 2 - 2, node_position[0]))
        y = node_position[1] - geometry.get_top_offset(step.path) - height / 2 - 3
        role: Role = "pruned" if is_closed else "plain"
        return OverlayNode(
            f"window {step.path}", (x, y), text, role, "box", (width, height), text_size=text_size
        )

    def _create_backup_mark(self, step: BackedUp, index: int, positions: Mapping[Path, Point]) -> OverlayNode:
        """The child's value, midway along its edge. The key is constant, so the mark moves between steps."""
        geometry, child = self.geometry, (*step.path, step.move)
        (parent_x, parent_y), (child_x, child_y) = positions[step.path], positions[child]
        top = parent_y + geometry.get_bottom_offset(step.path)
        bottom = child_y - geometry.get_top_offset(child)
        text = "↑" + self.format_status(self.history.find_status(child, index))
        return OverlayNode(
            "token",
            ((parent_x + child_x) / 2, (top + bottom) / 2),
            text,
            "current",
            size=(estimate_text_width(text, geometry.text_size) + 14, geometry.text_size + 10),
            text_size=geometry.text_size,
            solid=True,
        )
