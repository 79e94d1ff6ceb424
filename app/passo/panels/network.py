"""The units and weights of a neural network on a diagram. All lengths are in diagram units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from passo.panels.base import LegendEntry, Point, Role
from passo.panels.diagram import Edge, Node, estimate_text_width
from passo.panels.regions import Array

MAX_UNIT_SPACING = 210
MAX_DETAILED_WEIGHTS = 20  # a layer with more weights gets thinner edges, and no dashes
WEIGHT_LEGEND = (LegendEntry("positive", "w > 0", "line"), LegendEntry("negative", "w < 0", "dashed"))


@dataclass(frozen=True)
class NetworkLayout:
    """Positions for a network's units: a column for each layer, with the inputs on the left."""

    sizes: Sequence[int]  # the number of units in each column
    width: float
    height: float
    margin: float = 42  # from each side of the diagram to the centre of the nearest column

    @cached_property
    def positions(self) -> list[list[Point]]:
        """`positions[k][j]` is the centre of unit j in column k."""
        column_xs = np.linspace(self.margin, self.width - self.margin, len(self.sizes)).round(1).tolist()
        positions = []
        for k, (x, unit_count) in enumerate(zip(column_xs, self.sizes, strict=True)):
            spacing, middle_index = self.get_unit_spacing(k), (unit_count - 1) / 2
            positions.append([(x, self.height / 2 + (j - middle_index) * spacing) for j in range(unit_count)])
        return positions

    @property
    def layer_spacing(self) -> float:
        """The horizontal distance between adjacent columns."""
        return (self.width - 2 * self.margin) / (len(self.sizes) - 1)

    def get_unit_spacing(self, column: int) -> float:
        """The vertical distance between adjacent units of `column`."""
        return min(self.height / self.sizes[column], MAX_UNIT_SPACING)

    def get_edge_endpoints(self, k: int, i: int, j: int, insets: Point) -> tuple[Point, Point]:
        """The edge from unit `i` of column `k` to unit `j` of the next. `insets` are their half widths."""
        (x1, y1), (x2, y2) = self.positions[k][i], self.positions[k + 1][j]
        return (x1 + insets[0], y1), (x2 - insets[1], y2)

    def create_edges(
        self, k: int, W: Array, insets: Point, highlighted: NDArray[np.bool_] | None = None
    ) -> Iterator[Edge]:
        """An edge for each weight `W[i, j]` from column `k`: wider if it is large, and dashed if negative.

        `highlighted` is a mask with the shape of `W`. If it is given, the other edges are muted.
        """
        is_detailed = W.size <= MAX_DETAILED_WEIGHTS
        max_width = 7 if is_detailed else 4
        min_width = 0.5 if highlighted is None else 1.5
        widths = (np.rint(2 * max_width * np.tanh(np.abs(W) / 3)) / 2 + min_width).tolist()
        for i, row in enumerate(W.tolist()):
            for j, weight in enumerate(row):
                key = f"edge {k} {i} {j}"
                start, end = self.get_edge_endpoints(k, i, j, insets)
                if highlighted is None or highlighted[i, j]:
                    role = get_weight_role(weight)
                    yield Edge(key, start, end, role, widths[i][j], dashed=is_detailed and weight < 0)
                else:
                    yield Edge(key, start, end, "muted", 0.6)


def get_weight_role(weight: float) -> Role:
    """The role for the sign of `weight`. Zero counts as positive."""
    return "negative" if weight < 0 else "positive"


def create_weight_label(
    key: str, position: Point, weight: float, text: str, is_highlighted: bool = True, size: float = 14
) -> Node:
    """A box around `text` at font size `size`, coloured by the sign of `weight` if `is_highlighted`."""
    role = get_weight_role(weight) if is_highlighted else "muted"
    box_size = (round(estimate_text_width(text, size)) + 9, size + 8)
    return Node(key, position, text, role, "box", box_size, text_size=size)
