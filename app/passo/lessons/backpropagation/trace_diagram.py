"""The network diagram during the traced update: each unit's output and δ for one example."""

from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.backpropagation import (
    DeltaComputed,
    ErrorComputed,
    ExamplePresented,
    OutputComputed,
    TracedStep,
    UnitStep,
    WeightsUpdated,
)
from passo.lessons.backpropagation.diagram_layout import EDGE_TRIM, NODE_WIDTH, DiagramPresenter
from passo.lessons.backpropagation.unit import Unit
from passo.sdk import Floats
from passo.sdk.panels import DiagramMark, Node, PanelState, Role

INPUT_LAYER = -1
MAX_NODE_HEIGHT = 54
MAX_ONE_LINE_HEIGHT = 44  # a node that is no taller shows δ instead of the output
MAX_PREFIXED_DELTA_LENGTH = 6  # a longer number leaves no space for "δ"


class TraceRenderer(DiagramPresenter):
    def render_step(self, step: TracedStep, hide_answer: bool = False) -> PanelState:
        """`hide_answer` replaces the number that `step` computes with a question mark."""
        matrices = [self._select_active_weights(step, layer) for layer in range(self.output_layer + 1)]
        nodes = [
            self._render_node(step, layer, index, hide_answer)
            for layer, size in enumerate(self.network.sizes, INPUT_LAYER)
            for index in range(size)
        ]
        marks = [
            *nodes,
            *self._render_edges(step, matrices),
            *self.render_captions(matrices, include_inputs=True),
        ]
        layer, index = self._get_current_units(step)[0]
        return PanelState(marks, self.layout.positions[layer + 1][index])

    def _select_active_weights(self, step: TracedStep, layer: int) -> Floats:
        """The layer's weight matrix with one column for each unit: a maxout unit's active one."""
        W, unit_count = self.network.split_weights(step.w)[layer], self.network.sizes[layer + 1]
        if W.shape[1] == unit_count:
            return W
        units = (Unit(self.network, step.w, step.trace, layer, j) for j in range(unit_count))
        return W[:, [unit.active_column for unit in units]]

    def _get_current_units(self, step: TracedStep) -> list[tuple[int, int]]:
        """The (layer, index) of each unit that `step` concerns."""
        if isinstance(step, UnitStep):
            return [(step.layer, step.unit)]
        layer = self.output_layer if isinstance(step, ErrorComputed) else INPUT_LAYER
        return [(layer, index) for index in range(self.network.sizes[layer + 1])]

    def _render_node(self, step: TracedStep, layer: int, index: int, hide_answer: bool) -> Node:
        column = layer + 1
        has_delta = _has_delta(step, layer, index)
        output_text, delta_text = "", ""
        role: Role = "muted"
        if _has_output(step, layer, index):
            y = float(step.trace.y[column][index])
            output_text, role = self.localizer.format_number(y, 2, fixed=layer != INPUT_LAYER), "done"
        if has_delta:
            delta = Unit(self.network, step.w, step.trace, layer, index).delta
            delta_text, role = self._format_delta(delta), "pruned"
        if (layer, index) in self._get_current_units(step):
            role = "current"
            if hide_answer and isinstance(step, OutputComputed):
                output_text = "?"
            elif hide_answer and isinstance(step, DeltaComputed):
                delta_text = "δ ?"

        height = min(self.layout.get_unit_spacing(column) - 3, MAX_NODE_HEIGHT)
        text, detail = output_text, delta_text
        if height <= MAX_ONE_LINE_HEIGHT:
            text, detail = delta_text or output_text, ""
        position, text_size = self.layout.positions[column][index], 14 if has_delta else 17
        return Node(
            f"unit {column} {index}", position, text, role, "box", (NODE_WIDTH, height), detail, text_size
        )

    def _format_delta(self, delta: float) -> str:
        text = self.localizer.format_compact(delta, 3 if abs(delta) < 0.1 else 2)
        return "δ " + text if len(text) <= MAX_PREFIXED_DELTA_LENGTH else text

    def _render_edges(self, step: TracedStep, matrices: Sequence[Floats]) -> Iterator[DiagramMark]:
        """Highlights the current unit's incoming edges, or its outgoing ones in the backward pass."""
        for layer, matrix in enumerate(matrices):
            W = matrix[1:]
            is_highlighted = np.zeros(W.shape, dtype=bool)
            if isinstance(step, OutputComputed | WeightsUpdated) and layer == step.layer:
                is_highlighted[:, step.unit] = True
            elif isinstance(step, DeltaComputed) and layer == step.layer + 1:
                is_highlighted[step.unit] = True
            edge_mask = is_highlighted if isinstance(step, UnitStep) else None
            yield from self.layout.create_edges(layer, W, EDGE_TRIM, edge_mask)
            yield from self.render_weight_labels(layer, W, is_highlighted, isinstance(step, DeltaComputed))


def _has_output(step: TracedStep, layer: int, index: int) -> bool:
    """Whether the forward pass has reached the unit at `step`."""
    if isinstance(step, ExamplePresented):
        return layer == INPUT_LAYER
    if isinstance(step, OutputComputed):
        return (layer, index) <= (step.layer, step.unit)
    return True


def _has_delta(step: TracedStep, layer: int, index: int) -> bool:
    """Whether the backward pass has reached the unit at `step`."""
    if isinstance(step, DeltaComputed):
        return layer > step.layer or (layer == step.layer and index <= step.unit)
    return isinstance(step, WeightsUpdated) and layer != INPUT_LAYER
