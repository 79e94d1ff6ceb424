"""The diagram of the tree. A small tree is drawn whole, and a large one only around the current node."""

from collections.abc import Iterator, Sequence

from passo.algorithms.decision_tree.growing import BranchFollowed, Finished, Predicted, TreeStep
from passo.algorithms.decision_tree.growing import Node as TreeNode
from passo.lessons.decision_tree.presenter import MAX_COUNTED_CLASSES, TreeContext, TreePresenter
from passo.sdk import StepContext
from passo.sdk.panels import (
    Diagram,
    DiagramMark,
    Edge,
    Label,
    LegendEntry,
    Node,
    PanelState,
    Point,
    Role,
    TreeLayout,
    estimate_text_width,
    get_class_role,
    get_role_symbol,
    lay_out_tree,
)

MAX_NODES = 45  # of a tree that is drawn whole
MAX_LARGE_TEXT_NODES = 9
MAX_LEGEND_CLASSES = 4
# The window is the part of a large tree that is drawn.
WINDOW_DEPTH = 3
MAX_WINDOW_BRANCHES = 4  # of each node
MAX_WINDOW_NODES = 11  # the children of the nodes on the current path are added even beyond it
MIN_WIDTH, MIN_HEIGHT = 455, 420  # in pixels, as are the lengths below
BOX_PADDING = 14
MARGIN = (8, 36)
MIN_LEVEL_HEIGHT, MAX_LEVEL_HEIGHT = 78, 150


class TreeDiagram(TreePresenter):
    def __init__(self, context: TreeContext) -> None:
        super().__init__(context)
        nodes = self.history.nodes
        self._is_whole = len(nodes) <= MAX_NODES
        self._text_size = 19 if len(nodes) <= MAX_LARGE_TEXT_NODES else 14
        self._box_height = self._text_size * 2.7
        self.layout = self._lay_out_nodes(nodes if self._is_whole else [self.history.root])
        self.panel = Diagram(
            title=self.localizer.format_message("Tree"),
            legend=self._create_legend(),
            width=self.layout.width if self._is_whole else 2 * MIN_WIDTH,
            height=self.layout.height if self._is_whole else MIN_HEIGHT,
        )

    def render(self, current: StepContext[TreeStep]) -> PanelState:
        node = current.step.node
        if self._is_whole:
            nodes, layout, x_offset = self.history.nodes, self.layout, 0.0
            note = ""
        else:
            nodes = self._list_window_nodes(node)
            layout = self._lay_out_nodes(nodes)
            x_offset = MIN_WIDTH - layout.width / 2
            note = self.localizer.format_message("from depth {depth}", depth=len(nodes[0].path))
        positions = dict(zip(nodes, ((x + x_offset, y) for x, y in layout.positions), strict=True))
        return PanelState(list(self._create_marks(current, positions)), positions[node], note)

    def _create_legend(self) -> list[LegendEntry]:
        if self.examples.class_count > MAX_LEGEND_CLASSES:
            return []
        roles = map(get_class_role, range(self.examples.class_count))
        return [
            LegendEntry(role, self.get_class_label(index, 9), get_role_symbol(role))
            for index, role in enumerate(roles)
        ]

    def _create_marks(
        self, current: StepContext[TreeStep], positions: dict[TreeNode, Point]
    ) -> Iterator[DiagramMark]:
        """The marks of the nodes that exist at this step. `positions` lists parents before their children."""
        history, step, index = self.history, current.step, current.index
        query_path = self._list_query_path(step)
        removed_nodes: set[TreeNode] = set()  # the descendants of pruned nodes
        for node, position in positions.items():
            parent = history.parents.get(node)
            if parent and not history.is_split(parent, index):
                continue
            node_role: Role | None = None
            edge_role: Role = "current" if node in query_path else "muted"
            if parent and (parent in removed_nodes or history.is_pruned(parent, index)):
                removed_nodes.add(node)
                node_role, edge_role = "muted", "pruned"
            elif node is step.node and not isinstance(step, Finished):
                node_role = "current"
            yield from self._create_node_marks(node, position, index, node_role)
            if parent and parent in positions:
                yield from self._create_branch_marks(node, positions[parent], position, edge_role)
            if history.is_split(node, index) and not all(
                child in positions for child in node.children.values()
            ):
                x, y = position
                yield Label(f"more {node.path}", (x, y + self._box_height / 2 + 16), "…", "muted", bold=True)

    def _list_query_path(self, step: TreeStep) -> list[TreeNode]:
        """The nodes that the query has reached by the end of `step`."""
        if isinstance(step, BranchFollowed):
            return self.history.list_path_nodes(step.node.children[step.branch])
        return self.history.list_path_nodes(step.node) if isinstance(step, Predicted) else []

    def _list_window_nodes(self, current_node: TreeNode) -> list[TreeNode]:
        """In breadth-first order, from the grandparent of `current_node`."""
        path_nodes = self.history.list_path_nodes(current_node)[-WINDOW_DEPTH:]
        max_depth = len(path_nodes[0].path) + WINDOW_DEPTH
        nodes = [path_nodes[0]]
        for node in nodes:
            children = list(node.children.values())
            path_index = next((index for index, child in enumerate(children) if child in path_nodes), 0)
            start = max(0, min(path_index - 1, len(children) - MAX_WINDOW_BRANCHES))
            children = children[start : start + MAX_WINDOW_BRANCHES]
            is_within_limits = len(node.path) < max_depth and len(nodes) + len(children) <= MAX_WINDOW_NODES
            if node in path_nodes or is_within_limits:
                nodes += children
        return nodes

    def _lay_out_nodes(self, nodes: Sequence[TreeNode]) -> TreeLayout:
        """`nodes` are a subtree in breadth-first order."""
        indices = {node: index for index, node in enumerate(nodes)}
        parent_indices = [indices[self.history.parents[node]] for node in nodes[1:]]
        widths = [
            max(
                self._compute_box_width(node),
                estimate_text_width(self._format_condition(node), self._text_size) + 4,
            )
            for node in nodes
        ]
        depth = len(nodes[-1].path) - len(nodes[0].path)
        level_height = (MIN_HEIGHT - 2 * MARGIN[1]) / max(depth, 1)
        return lay_out_tree(
            [None, *parent_indices],
            widths,
            level_height=max(MIN_LEVEL_HEIGHT, min(MAX_LEVEL_HEIGHT, level_height)),
            gap=3 * self._text_size - 34,
            margin=MARGIN,
            min_size=(MIN_WIDTH, MIN_HEIGHT),
        )

    def _format_condition(self, node: TreeNode) -> str:
        """The label of the branch that leads to `node`."""
        parent = self.history.parents.get(node)
        return self.format_branch(parent.attribute, parent.threshold, node.path[-1]) if parent else ""

    def _format_caption(self, node: TreeNode) -> str:
        """The class counts, such as "5 : 9", or else the node's size."""
        if 1 < self.examples.class_count <= MAX_COUNTED_CLASSES:
            return " : ".join(map(str, self.count_all_classes(node.rows)))
        return f"n = {len(node.rows)}"

    def _compute_box_width(self, node: TreeNode) -> float:
        """The width that fits every title that `node` has during the run."""
        texts = [self._format_caption(node), self.format_prediction(node)]
        if node.children:
            texts.append(self.column_names[node.attribute])
        return max(estimate_text_width(text, self._text_size) for text in texts) + BOX_PADDING

    def _create_node_marks(
        self, node: TreeNode, position: Point, index: int, role_override: Role | None
    ) -> Iterator[DiagramMark]:
        """The box of `node` at the step `index`, and a bar of its class proportions."""
        caption, width = self._format_caption(node), self._compute_box_width(node)
        role: Role = "plain"
        if self.history.is_leaf(node, index):
            title, role = self.format_prediction(node), self.get_target_role(node.prediction)
        elif self.history.is_split(node, index):
            title = self.column_names[node.attribute]
        else:  # the final width would reveal the title
            title, width = "?", estimate_text_width(caption, self._text_size) + BOX_PADDING
        size = (width, self._box_height)
        yield Node(
            f"node {node.path}", position, title, role_override or role, "box", size, caption, self._text_size
        )
        if self.examples.class_count and role_override != "muted":
            left, y = position[0] - width / 2 + 4, position[1] + self._box_height / 2 + 4.5
            for class_index, count in self.count_present_classes(node.rows).items():
                right = left + (width - 8) * count / len(node.rows)
                yield Edge(
                    f"share {node.path} {class_index}", (left, y), (right, y), get_class_role(class_index), 5
                )
                left = right

    def _create_branch_marks(
        self, node: TreeNode, parent_position: Point, position: Point, role: Role
    ) -> Iterator[DiagramMark]:
        """The edge that leads to `node`, and its condition."""
        start = (parent_position[0], parent_position[1] + self._box_height / 2 + 7)
        x, y = position[0], position[1] - self._box_height / 2
        yield Edge(
            f"to {node.path}", start, (x, y), role, 4 if role == "current" else 2, dashed=role == "pruned"
        )
        label_roles: dict[Role, Role] = {"pruned": "muted", "current": "current", "muted": "plain"}
        label_position = (x, y - self._text_size + 2)
        yield Label(
            f"if {node.path}",
            label_position,
            self._format_condition(node),
            label_roles[role],
            size=self._text_size,
        )
