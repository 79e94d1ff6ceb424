"""The geometry of the network diagram, and the labels that both of its modes show.

A column is a layer as drawn: column 0 holds the inputs, and column k + 1 holds layer k.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from passo.lessons.backpropagation.presenter import Context, NetworkPresenter
from passo.lessons.backpropagation.unit import format_unit_name
from passo.sdk import Floats
from passo.sdk.panels import (
    Label,
    NetworkLayout,
    Node,
    Point,
    create_weight_label,
    get_weight_role,
    interpolate_point,
)

# Lengths are in the diagram's units.
MIN_WIDTH, HEIGHT, MARGIN = 500, 420, 45
NODE_WIDTH = 70
EDGE_TRIM = (NODE_WIDTH / 2, NODE_WIDTH / 2)
TRACED_LAYER_SPACING = 125  # leaves space for weight labels between the nodes
CAPTION_OFFSET = 48  # from a unit's centre to its name above, and to its bias below
MIN_CAPTION_UNIT_SPACING, MIN_CAPTION_LAYER_SPACING = 115, 70
MAX_LABELED_WEIGHTS = 9  # a larger network labels only the highlighted edges
WEIGHT_LABEL_FRACTION = 0.27  # of the way along an edge


class DiagramPresenter(NetworkPresenter):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        width = MIN_WIDTH
        if self.params.worked:
            width = max(width, 2 * MARGIN + TRACED_LAYER_SPACING * len(self.network.activations))
        self.layout = NetworkLayout(self.network.sizes, width, HEIGHT, margin=MARGIN)
        self.is_small_network = self.network.weight_count <= MAX_LABELED_WEIGHTS

    def select_first_pieces(self, w: Floats) -> list[Floats]:
        """Each layer's weight matrix with one column for each unit: a maxout unit's first."""
        matrices = zip(self.network.split_weights(w), self.network.sizes[1:], strict=True)
        return [W[:, :: W.shape[1] // unit_count] for W, unit_count in matrices]

    def locate_on_edge(self, layer: int, i: int, j: int, fraction: float) -> Point:
        """The point at `fraction` of the edge from input `i` of `layer` to its unit `j`."""
        return interpolate_point(*self.layout.get_edge_endpoints(layer, i, j, EDGE_TRIM), fraction)

    def render_weight_labels(
        self, layer: int, W: Floats, is_highlighted: NDArray[np.bool_], is_backward: bool = False
    ) -> Iterator[Node]:
        """`W` excludes the biases. In a large network, `is_backward` moves the labels to the edges' ends."""
        if self.is_small_network:
            is_labeled, fraction = np.ones_like(is_highlighted), WEIGHT_LABEL_FRACTION
        else:
            is_labeled, fraction = is_highlighted, min(26 / (self.layout.layer_spacing - NODE_WIDTH), 0.4)
            if is_backward:
                fraction = 1 - fraction
        for i, j in np.argwhere(is_labeled).tolist():
            position = self.locate_on_edge(layer, i, j, fraction)
            text = self.localizer.format_number(W[i, j], 2, fixed=True)
            yield create_weight_label(
                f"weight {layer} {i} {j}", position, W[i, j], text, is_highlighted[i, j]
            )

    def render_captions(self, matrices: Sequence[Floats], include_inputs: bool) -> Iterator[Label]:
        """The units' names and biases, in the columns that have space. `matrices` holds each layer's weights."""
        if self.layout.layer_spacing < MIN_CAPTION_LAYER_SPACING:
            return
        for column, positions in enumerate(self.layout.positions):
            if self.layout.get_unit_spacing(column) < MIN_CAPTION_UNIT_SPACING:
                continue
            for j, (x, y) in enumerate(positions):
                key, name_position = f"caption {column} {j}", (x, y - CAPTION_OFFSET)
                if column > 0:
                    yield Label(
                        key, name_position, format_unit_name(self.network, column - 1, j), size=16, bold=True
                    )
                    bias = matrices[column - 1][0, j]
                    text = "b " + self.localizer.format_number(bias, 2, fixed=True)
                    yield Label(f"bias {column} {j}", (x, y + CAPTION_OFFSET), text, get_weight_role(bias))
                elif include_inputs:
                    yield Label(key, name_position, self.problem.feature_names[j], size=16, bold=True)
