"""The network diagram. Between epochs, each unit is a heatmap of its output over the input plane."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from passo.algorithms.backpropagation import BackpropagationStep, TracedStep
from passo.lessons.backpropagation.diagram_layout import NODE_WIDTH, DiagramPresenter
from passo.lessons.backpropagation.presenter import Context
from passo.lessons.backpropagation.trace_diagram import TraceRenderer
from passo.sdk import Floats, StepContext
from passo.sdk.panels import (
    WEIGHT_LEGEND,
    Diagram,
    DiagramMark,
    Label,
    LegendEntry,
    PanelState,
    Plot,
    Raster,
    Role,
    get_class_role,
)

FINE_RESOLUTION, COARSE_RESOLUTION = 20, 12  # pixels along the side of a heatmap
MAX_FINE_UNIT_COUNT = 30
OUTPUT_RANGES = {"sigmoid": (0, 1), "tanh": (-1, 1)}  # other units are scaled to their observed range


class NetworkDiagram(DiagramPresenter):
    def __init__(self, context: Context, plot: Plot) -> None:
        """Each heatmap covers the axes of `plot`."""
        super().__init__(context)
        localizer, layout = self.localizer, self.layout
        self.panel = Diagram(
            title=localizer.format_message("Network"),
            legend=[*WEIGHT_LEGEND, LegendEntry("best", localizer.format_message("high output"), "square")],
            width=layout.width,
            height=layout.height,
        )
        self._trace_renderer = TraceRenderer(context)
        self._heatmap_sizes = [
            min(layout.get_unit_spacing(column) - 5, layout.layer_spacing / 2, NODE_WIDTH)
            for column in range(len(self.network.sizes))
        ]
        is_fine = sum(self.network.sizes) <= MAX_FINE_UNIT_COUNT
        self._resolution = FINE_RESOLUTION if is_fine else COARSE_RESOLUTION
        fractions = (np.arange(self._resolution) + 0.5) / self._resolution
        pixel_x, pixel_y = np.meshgrid(
            plot.x.low + (plot.x.high - plot.x.low) * fractions,
            plot.y.low + (plot.y.high - plot.y.low) * (1 - fractions),
        )
        self._pixel_inputs = self.problem.compute_features(
            np.column_stack([pixel_x.ravel(), pixel_y.ravel()])
        )
        self._frames = [
            [self._create_frame(column, j) for j in range(size)]
            for column, size in enumerate(self.network.sizes)
        ]
        self._input_heatmaps = list(self._render_heatmaps(0, self._pixel_inputs))
        self._input_labels = [
            Label(f"name {name}", position, name, size=16 if len(name) < 4 else 14, bold=True)
            for name, position in zip(self.problem.feature_names, layout.positions[0], strict=True)
        ]

    def render(self, current: StepContext[BackpropagationStep]) -> PanelState:
        step = current.step
        if isinstance(step, TracedStep):
            return self._trace_renderer.render_step(step)
        matrices = self.select_first_pieces(step.w)
        marks = list(self._input_heatmaps)
        for layer, outputs in enumerate(self.network.forward(step.w, self._pixel_inputs).y[1:]):
            marks += self._render_heatmaps(layer + 1, outputs)
            marks += self._render_edges(layer, matrices[layer][1:])
        marks += self._input_labels
        marks += self.render_captions(matrices, include_inputs=False)
        return PanelState(marks)

    def _render_heatmaps(self, column: int, outputs: Floats) -> Iterator[DiagramMark]:
        """`outputs` has the shape (pixels, units). A classifier's output units have their classes' colours."""
        is_class_column = column == self.output_layer + 1 and not self.problem.is_regression
        is_binary = is_class_column and outputs.shape[1] == 1
        if is_binary:
            levels = 2 * outputs - 1  # negative for class 0
        elif is_class_column:
            levels = outputs
        else:
            levels = self._normalize_outputs(column, outputs)

        for j, (raster, outline) in enumerate(self._frames[column]):
            roles: tuple[Role, Role] = ("best", "best")
            if is_class_column:
                roles = (get_class_role(1 if is_binary else j), get_class_role(0))
            pixels = levels[:, j].reshape(self._resolution, -1)
            yield raster.create_fill(pixels, roles, 0.9, 4 if is_binary else 7)
            yield outline

    def _create_frame(self, column: int, j: int) -> tuple[Raster, DiagramMark]:
        """The geometry and the outline of the heatmap of unit `j`."""
        size, resolution = self._heatmap_sizes[column], self._resolution
        x, y = self.layout.positions[column][j]
        raster = Raster(f"unit {column} {j} response", (x - size / 2, y - size / 2), size / resolution)
        outline = raster.create_outline(f"unit {column} {j} frame", 0, 0, resolution, resolution, "plain")
        return raster, replace(outline, width=1)

    def _normalize_outputs(self, column: int, outputs: Floats) -> Floats:
        """Scales each unit's outputs to the range from 0 to 1."""
        activation_name = self.network.activations[column - 1] if column > 0 else ""
        low, high = OUTPUT_RANGES.get(activation_name) or (outputs.min(axis=0), outputs.max(axis=0))
        return np.asarray((outputs - low) / (high - low + 1e-9))

    def _render_edges(self, layer: int, W: Floats) -> Iterator[DiagramMark]:
        trim = (self._heatmap_sizes[layer] / 2, self._heatmap_sizes[layer + 1] / 2)
        yield from self.layout.create_edges(layer, W, trim)
        if self.is_small_network:
            yield from self.render_weight_labels(layer, W, np.ones(W.shape, dtype=bool))
