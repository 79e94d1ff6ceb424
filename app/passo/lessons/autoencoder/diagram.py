"""The network with the followed example's activations, above a picture of the examples' codes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from passo.algorithms.autoencoder import (
    AutoencoderPass,
    AutoencoderStep,
    Corrupted,
    Encoded,
    Sampled,
    Started,
    WeightsUpdated,
)
from passo.lessons.autoencoder.presenter import AutoencoderContext, AutoencoderPresenter
from passo.sdk import Floats, StepContext
from passo.sdk.panels import (
    Diagram,
    DiagramMark,
    Edge,
    Label,
    NetworkLayout,
    Node,
    PanelState,
    Raster,
    Role,
    Tile,
)

# Lengths and positions are in the diagram's units.
WIDTH = 380
HEIGHT = 420
NETWORK_HEIGHT = 260
CODES_TOP = 310
HEATMAP_HEIGHT = 100
MAX_CELL_SIZE = 12
HISTOGRAM_BOTTOM = CODES_TOP + 85
HISTOGRAM_HEIGHT = 80
HISTOGRAM_HALF_WIDTH = 168
BOX_HALF_WIDTH = 26  # of a unit that shows its value
CIRCLE_RADIUS = 9  # of a hidden unit

BIN_COUNT = 24
MIN_FULL_HEIGHT_FRACTION = 0.16  # of the codes in one bin; it leaves space for the prior's density
VARIATIONAL_CODE_LIMIT = 3.5  # the largest |z| in the histogram


class NetworkDiagram(AutoencoderPresenter):
    """Layers are indexed from the inputs, which are layer 0."""

    def __init__(self, context: AutoencoderContext) -> None:
        super().__init__(context)
        localizer, model = self.localizer, self.model
        layer_sizes = (*model.encoder.sizes[:-1], *model.decoder.sizes)
        self._layout = NetworkLayout(layer_sizes, WIDTH, NETWORK_HEIGHT, 28)
        self._code_layer = len(model.encoder.activations)
        self._output_layer = len(layer_sizes) - 1
        self._labeled_layers = (0, self._code_layer, self._output_layer)
        self._code_limit = self._compute_code_limit()
        self._bin_edges = np.linspace(-self._code_limit, self._code_limit, BIN_COUNT + 1)
        self._bin_xs = [self._to_histogram_x(edge) for edge in self._bin_edges[:-1]]
        self._histogram_axis = list(self._create_histogram_axis())
        offsets = self.problem.x[self.drawn_rows] - self.problem.x.mean(axis=0)
        self._heatmap_order = np.arctan2(offsets[:, 1], offsets[:, 0]).argsort()
        caption = localizer.format_text("the examples' codes")
        self.panel = Diagram(
            title=localizer.format_message("Network"),
            width=WIDTH,
            height=HEIGHT,
            static_marks=[Label("codes", (WIDTH / 2, CODES_TOP - 18), caption, "muted", size=15)],
            follow_focus=False,
        )

    def render(self, current: StepContext[AutoencoderStep]) -> PanelState:
        step, values = current.step, self.get_forward_pass(current.index)
        # A variational code has only its mean until it is sampled.
        codes = values.encoding.mu if isinstance(step, Encoded) else values.z
        activations = [*values.encoding.forward_pass.y[:-1], codes, *values.decoding.y[1:]]
        marks = [*self._create_edges(step.w), *self._create_units(step, activations)]
        if self.model.code_size > 1:
            marks += self._create_heatmap(values.z[self.drawn_rows])
        else:
            marks += self._create_histogram(values.z[self.drawn_rows, 0])
            if not isinstance(step, Started | Corrupted):
                marks += self._create_code_marker(values, float(codes[self.example_index, 0]))
        return PanelState(marks)

    def _compute_code_limit(self) -> float:
        """The largest |z| on the histogram's axis, which is the same for the whole run."""
        if self.model.kind == "variational":
            return VARIATIONAL_CODE_LIMIT
        weights = np.array(list({step.iteration: step.w for step in self.steps}.values()))
        codes = self.problem.propagate_rows(weights, self.drawn_rows).z
        return float(np.abs(codes).max()) + 1e-9

    def _create_edges(self, w: Floats) -> Iterator[DiagramMark]:
        model, layout = self.model, self._layout
        matrices = [
            *model.encoder.split_weights(w),
            *model.decoder.split_weights(model.get_decoder_weights(w)),
        ]
        trims = [
            BOX_HALF_WIDTH if k in self._labeled_layers else CIRCLE_RADIUS for k in range(len(layout.sizes))
        ]
        for k, W in enumerate(matrices):
            # The biases and a variational encoder's weights for ln σ are not drawn.
            yield from layout.create_edges(k, W[1:, : layout.sizes[k + 1]], (trims[k], trims[k + 1]))

    def _count_computed_layers(self, step: AutoencoderStep) -> int:
        """The number of layers that the forward pass has reached at `step`."""
        if isinstance(step, Started):
            return 0
        if isinstance(step, Corrupted):
            return 1
        if isinstance(step, Encoded | Sampled):
            return self._code_layer + 1
        return self._output_layer + 1

    def _create_units(self, step: AutoencoderStep, activations: list[Floats]) -> Iterator[Node]:
        """`activations` has an array of shape (examples, units) for each layer."""
        computed_layer_count = self._count_computed_layers(step)
        should_hide_values = self.context.hide_answers and isinstance(step, WeightsUpdated)
        layer_roles: dict[int, Role] = {self._code_layer: "current", self._output_layer: "best"}
        for k, positions in enumerate(self._layout.positions):
            is_computed = k < computed_layer_count
            values = activations[k][self.example_index].tolist()
            for j, position in enumerate(positions):
                key, value = f"unit {k} {j}", values[j]
                role: Role = layer_roles.get(k, "plain") if is_computed and value else "muted"
                if k not in self._labeled_layers:
                    yield Node(
                        key,
                        position,
                        "",
                        role,
                        "circle",
                        (2 * CIRCLE_RADIUS, 2 * CIRCLE_RADIUS),
                        text_size=15,
                    )
                    continue
                text = ""
                if is_computed and not should_hide_values:
                    text = self.localizer.format_number(value, 1 if abs(value) >= 10 else 2, fixed=True)
                size = (2 * BOX_HALF_WIDTH, min(self._layout.get_unit_spacing(k) - 3, 34))
                yield Node(key, position, text, role, "box", size, text_size=15)

    def _create_heatmap(self, z: Floats) -> Iterator[DiagramMark]:
        """A row for each code unit, and a column for each example, ordered by its angle about the mean."""
        unit_height = HEATMAP_HEIGHT / self.model.code_size
        cell_size = min(unit_height, MAX_CELL_SIZE)
        column_count = int((WIDTH - 20) / cell_size)
        columns = z[self._heatmap_order[np.linspace(0, len(z) - 1, column_count).astype(int)]]
        cells = columns.T.repeat(max(1, int(unit_height // MAX_CELL_SIZE)), axis=0)
        raster = Raster("codes", (10, CODES_TOP), cell_size)
        yield raster.create_fill(cells / (np.abs(z).max() + 1e-9))
        yield replace(raster.create_outline("codes frame", 0, 0, len(cells), column_count, "muted"), width=1)

    def _to_histogram_x(self, z: float) -> float:
        return round(WIDTH / 2 + max(-1, min(1, z / self._code_limit)) * HISTOGRAM_HALF_WIDTH, 1)

    def _create_histogram(self, z: Floats) -> Iterator[DiagramMark]:
        """The distribution of the scalar codes `z`, with the prior of a variational model."""
        edges = self._bin_edges
        fractions = np.histogram(z, edges)[0] / len(z)
        scale = HISTOGRAM_HEIGHT / max(fractions.max(), MIN_FULL_HEIGHT_FRACTION)
        for index, fraction in enumerate(fractions.tolist()):
            height = scale * fraction
            yield Tile(
                f"bin {index}", (self._bin_xs[index], HISTOGRAM_BOTTOM - height), (13, height), "done", 0.6
            )
        if self.model.kind == "variational":
            yield from self._create_prior_curve(edges, scale * (edges[1] - edges[0]))
        yield from self._histogram_axis

    def _create_histogram_axis(self) -> Iterator[DiagramMark]:
        limit, bottom = self._code_limit, HISTOGRAM_BOTTOM
        yield Edge("axis", (22, bottom), (WIDTH - 22, bottom), width=1)
        for index, tick in enumerate((-limit, 0, limit)):
            text = self.localizer.format_number(tick, 1)
            yield Label(f"tick {index}", (self._to_histogram_x(tick), bottom + 14), text, "muted")

    def _create_prior_curve(self, codes: Floats, scale: float) -> Iterator[DiagramMark]:
        """The density of N(0, 1) at `codes`. `scale` is the height of a density of 1."""
        points = [
            (
                self._to_histogram_x(z),
                HISTOGRAM_BOTTOM - scale * math.exp(-z * z / 2) / math.sqrt(2 * math.pi),
            )
            for z in codes
        ]
        for index, (start, end) in enumerate(pairwise(points)):
            yield Edge(f"prior {index}", start, end, "frontier", 2.5)
        yield Label("prior", (WIDTH - 50, HISTOGRAM_BOTTOM - 40), "N(0, 1)", "frontier", size=15)

    def _create_code_marker(self, values: AutoencoderPass, z: float) -> Iterator[DiagramMark]:
        """The followed example's code `z` on the histogram's axis, over a bar from μ − σ to μ + σ."""
        i, y, to_x = self.example_index, HISTOGRAM_BOTTOM - 4, self._to_histogram_x
        mu, sigma = float(values.encoding.mu[i, 0]), float(values.encoding.sigma[i, 0])
        yield Edge("sigma", (to_x(mu - sigma), y), (to_x(mu + sigma), y), "current", 4)
        yield Node("code", (to_x(z), y), role="current", size=(13, 13), solid=True)
