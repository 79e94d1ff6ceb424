"""The step at which each node of the tree was split, became a leaf or was pruned."""

from collections.abc import Sequence
from math import inf

from passo.algorithms.decision_tree.growing import LeafCreated, Node, NodeSplit, TreeStep
from passo.algorithms.decision_tree.pruning import SubtreePruned
from passo.lessons.decision_tree.problem import TreeProblem


class TreeHistory:
    """Steps refer to the nodes of the final tree, so this gives a node's state at the step `index`."""

    def __init__(self, problem: TreeProblem, steps: Sequence[TreeStep]) -> None:
        self.root = steps[0].node
        self.step_indices = {(type(step), step.node): index for index, step in enumerate(steps)}
        self.nodes = [self.root]  # in breadth-first order
        self.parents: dict[Node, Node] = {}
        for node in self.nodes:
            self.nodes += node.children.values()
            self.parents |= dict.fromkeys(node.children.values(), node)

    def is_split(self, node: Node, index: int) -> bool:
        return self.step_indices.get((NodeSplit, node), inf) <= index

    def is_pruned(self, node: Node, index: int) -> bool:
        return self.step_indices.get((SubtreePruned, node), inf) <= index

    def is_leaf(self, node: Node, index: int) -> bool:
        return self.step_indices.get((LeafCreated, node), inf) <= index or self.is_pruned(node, index)

    def list_path_nodes(self, node: Node) -> list[Node]:
        """The nodes from the root to `node`, inclusive."""
        nodes = [node]
        while nodes[-1] in self.parents:
            nodes.append(self.parents[nodes[-1]])
        return nodes[::-1]
