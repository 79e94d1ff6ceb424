"""Reingold and Tilford's tree layout: adjacent subtrees are as close as their contours allow."""

from collections.abc import Sequence
from dataclasses import dataclass

from passo.panels.base import Point

Contour = list[tuple[float, float]]  # the (left, right) extent of a subtree at each depth


@dataclass(frozen=True)
class TreeLayout:
    """The centre of each node, and the size of the diagram that holds them, in diagram units."""

    positions: list[Point]
    width: float
    height: float


def lay_out_tree(
    parents: Sequence[int | None],
    widths: Sequence[float],
    *,
    level_height: float,
    gap: float = 10,
    margin: Point = (8, 28),
    min_size: Point = (380, 300),
) -> TreeLayout:
    """Position a tree from the root downwards, keeping the order of siblings. Lengths are in diagram units.

    `parents` has each node's parent index: node 0 is the root, with None, and a parent precedes its children.
    `widths` has each node's width, and `gap` is the minimum horizontal distance between nodes. A tree smaller
    than `min_size` is centred in that size, so that it is not magnified to fill the panel.
    """
    offsets, contour = _compute_offsets(parents, widths, gap)
    left = min(level_left for level_left, _level_right in contour)
    right = max(level_right for _level_left, level_right in contour)
    tree_height = (len(contour) - 1) * level_height
    width = max(right - left + 2 * margin[0], min_size[0])
    height = max(tree_height + 2 * margin[1], min_size[1])
    positions = [((width - right - left) / 2, (height - tree_height) / 2)]
    for parent, offset in zip(parents[1:], offsets[1:], strict=True):
        x, y = positions[parent or 0]
        positions.append((x + offset, y + level_height))
    return TreeLayout(positions, width, height)


def _compute_offsets(
    parents: Sequence[int | None], widths: Sequence[float], gap: float
) -> tuple[list[float], Contour]:
    """Each node's horizontal offset from its parent, and the contour of the tree relative to its root."""
    children: list[list[int]] = [[] for _parent in parents]
    for node, parent in enumerate(parents):
        if parent is not None:
            children[parent].append(node)

    offsets = [0.0] * len(parents)
    contours: dict[int, Contour] = {}
    for node in reversed(range(len(parents))):
        # Pack the children's subtrees from left to right, relative to the first child.
        merged: Contour = []
        for child in children[node]:
            contour = contours.pop(child)
            offset = max(
                (right + gap - left for (_left, right), (left, _right) in zip(merged, contour, strict=False)),
                default=0,
            )
            offsets[child] = offset
            for depth, (left, right) in enumerate(contour):
                if depth < len(merged):
                    merged[depth] = (merged[depth][0], right + offset)
                else:
                    merged.append((left + offset, right + offset))

        # Centre the node between its first and last child.
        center = offsets[children[node][-1]] / 2 if children[node] else 0
        for child in children[node]:
            offsets[child] -= center
        node_extent = (-widths[node] / 2, widths[node] / 2)
        contours[node] = [node_extent, *((left - center, right - center) for left, right in merged)]
    return offsets, contours[0]
