"""The search tree, laid out once for the whole run."""

from passo.algorithms import search
from passo.lessons.search.history import Snapshot
from passo.lessons.search.presenter import SearchPresenter
from passo.lessons.search.problem import SearchProblem
from passo.sdk import Step, StepContext, ViewContext
from passo.sdk.panels import (
    Diagram,
    DiagramMark,
    Edge,
    Node,
    PanelState,
    Role,
    estimate_text_width,
    lay_out_tree,
    truncate_text,
)

BOX_HEIGHT = 42
MAX_SHALLOW_DEPTH = 4  # the levels of a deeper tree are drawn closer together


class SearchTree(SearchPresenter):
    def __init__(self, context: ViewContext[SearchProblem, Step]) -> None:
        super().__init__(context)
        nodes = list(self.history.generation_indices)
        node_indices = {node: index for index, node in enumerate(nodes)}
        self.texts = {node: (truncate_text(node.state), self._format_costs(node)) for node in nodes}
        self.widths = {
            node: max(estimate_text_width(name), estimate_text_width(detail) * 0.95, 30) + 10
            for node, (name, detail) in self.texts.items()
        }
        parent_indices = [node_indices[node.parent] if node.parent else None for node in nodes]
        level_height = 102 if max(node.depth for node in nodes) <= MAX_SHALLOW_DEPTH else 72
        layout = lay_out_tree(
            parent_indices, list(self.widths.values()), level_height=level_height, gap=6, margin=(4, 28)
        )
        self.positions = dict(zip(nodes, layout.positions, strict=True))
        title = self.localizer.format_message("Search tree")
        self.panel = Diagram(title=title, width=layout.width, height=layout.height)

    def render(self, current: StepContext[Step]) -> PanelState:
        return self.render_snapshot(self.history.create_snapshot(current.index))

    def render_snapshot(self, snapshot: Snapshot) -> PanelState:
        marks: list[DiagramMark] = []
        for node, role in snapshot.roles.items():
            name, detail = self.texts[node]
            size = (self.widths[node], BOX_HEIGHT)
            marks.append(Node(f"node {node.serial}", self.positions[node], name, role, "box", size, detail))
            if node.parent:
                marks.append(self._create_edge(node.parent, node, snapshot))
        focus_node = snapshot.node
        if focus_node not in self.positions and focus_node.parent:  # a skipped node that is not drawn
            focus_node = focus_node.parent
        note = f"g + {self.h_symbol} = f" if self.strategy == "astar" else ""
        return PanelState(marks, focus=self.positions[focus_node], note=note)

    def _create_edge(self, parent: search.Node, child: search.Node, snapshot: Snapshot) -> Edge:
        role: Role = "muted"
        if snapshot.roles[child] == "best":
            role = "best"
        elif child is snapshot.node and snapshot.highlighted_step:
            role = "current"
        (parent_x, parent_y), (child_x, child_y) = self.positions[parent], self.positions[child]
        return Edge(
            f"edge {child.serial}",
            (parent_x, parent_y + BOX_HEIGHT / 2),
            (child_x, child_y - BOX_HEIGHT / 2),
            role,
            width=2 if role == "muted" else 4,
            crossed_out=snapshot.roles[child] == "pruned",
        )

    def _format_costs(self, node: search.Node) -> str:
        """The second line of a node's box: g, h or their sum, according to the strategy."""
        g, h, f = (self.localizer.format_number(value) for value in (node.g, node.h, node.g + node.h))
        return {"astar": f"{g}+{h}={f}", "greedy": f"h = {h}"}.get(self.strategy, f"g = {g}")
