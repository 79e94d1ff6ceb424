"""A decision tree's leaves as rectangles on a plot."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from passo.algorithms.arrays import Floats
from passo.algorithms.decision_tree.growing import Node
from passo.i18n import Localizer
from passo.i18n.tolerance import format_threshold
from passo.panels.base import get_class_role
from passo.panels.charts import create_rectangle
from passo.panels.names import shorten_names
from passo.panels.plot import Plot, PlotMark
from passo.panels.plot_marks import Area, Line

MAX_OUTLINED_LEAVES = 400


def compute_node_bounds(plot: Plot, root: Node, until: Node | None = None) -> dict[Node, Floats]:
    """Node -> [[left, bottom], [right, top]]. Splits after `until`, in depth-first order, are ignored."""
    node_bounds = {}
    stack = [(root, np.array([[plot.x.low, plot.y.low], [plot.x.high, plot.y.high]]))]
    while stack:
        node, bounds = stack.pop()
        node_bounds[node] = bounds
        if until and node.path > until.path:
            continue
        for branch, child in node.children.items():
            child_bounds = bounds.copy()
            child_bounds[1 - branch, node.attribute] = node.threshold
            stack.append((child, child_bounds))
    return node_bounds


def compute_leaf_bounds(plot: Plot, root: Node, until: Node | None = None) -> dict[Node, Floats]:
    """As `compute_node_bounds`, for only the nodes that have no children there."""
    node_bounds = compute_node_bounds(plot, root, until)
    return {node: bounds for node, bounds in node_bounds.items() if node.children.get(0) not in node_bounds}


def create_leaf_areas(leaf_bounds: Mapping[Node, Floats]) -> Iterator[PlotMark]:
    """One area for each predicted class, and the leaves' outlines unless there are too many."""
    outlines = [create_rectangle(*bounds.ravel()) for bounds in leaf_bounds.values()]
    classes = [int(leaf.prediction) for leaf in leaf_bounds]
    for class_index in sorted(set(classes)):
        members = [outline for outline, label in zip(outlines, classes, strict=True) if label == class_index]
        yield Area(f"leaves {class_index}", np.vstack(members), get_class_role(class_index), 0.16, snap=True)
    if len(outlines) <= MAX_OUTLINED_LEAVES:
        yield Line("cuts", np.vstack(outlines), "plain", 1, opacity=0.6, snap=True)


def format_split(
    node: Node,
    names: Sequence[str],
    points: Floats,
    localizer: Localizer,
    max_length: int = 14,
    relation: str = "≤",
) -> str:
    """The test at `node`, such as "age ≤ 30.5". The printed threshold divides `points` as the exact one does."""
    threshold = format_threshold(node.threshold, points[:, node.attribute], localizer)
    name = shorten_names(names, max_length)[node.attribute]
    return localizer.format_untranslated(
        "{name} {relation} {threshold}", name=name, relation=relation, threshold=threshold
    )
