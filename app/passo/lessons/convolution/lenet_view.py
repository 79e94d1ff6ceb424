"""LeNet-5's layers from left to right, each with the maps that it computes, and a table of their sizes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from passo.algorithms.convolution import ImageRead, LeNetStep, convolve_volume, lenet
from passo.lessons.convolution.lenet_narration import LeNetNarrator
from passo.lessons.convolution.lenet_questions import LeNetQuestions
from passo.lessons.convolution.presenter import LENET_LAYER_NAMES, LeNetPresenter
from passo.lessons.convolution.problem import ConvolutionProblem, compute_scale
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Layout,
    Metric,
    Quiz,
    StepContext,
    View,
    _,
    collect_questions,
    find_steps,
)
from passo.sdk.panels import (
    GRAYSCALE_ROLES,
    SIGNED_ROLES,
    Diagram,
    DiagramMark,
    Label,
    PanelState,
    Raster,
    Role,
    Row,
    Table,
    create_header_row,
)


class LayerLayout(NamedTuple):
    center_x: float
    column_count: int  # of maps, or of units if the layer is a vector
    cell_size: float


LAYER_LAYOUTS = (  # by step index
    LayerLayout(66, 1, 4),
    LayerLayout(200, 1, 2),
    LayerLayout(300, 1, 3),
    LayerLayout(412, 2, 4),
    LayerLayout(535, 2, 6),
    LayerLayout(650, 10, 7),
    LayerLayout(740, 4, 9),
    LayerLayout(808, 3, 9),
    LayerLayout(866, 1, 22),
)
CENTER_Y = 240
MAP_SPACING = 4


def count_weights(problem: ConvolutionProblem, current: StepContext[LeNetStep]) -> int:
    """The number of weights in the layers up to and including the `current` one."""
    return sum(step.weight_count for step in find_steps(current.steps[: current.index + 1], LeNetStep))


WEIGHT_COUNT = Metric(_("Weights"), count_weights)


def _format_compact_shape(step: LeNetStep) -> str:
    return "×".join(map(str, step.volume.shape))


class LayerDiagram(LeNetPresenter):
    @cached_property
    def panel(self) -> Diagram:
        return Diagram(title="LeNet-5", width=895, height=440)

    def render(self, current: StepContext[LeNetStep]) -> PanelState:
        marks = [mark for layer_marks in self._marks_by_layer[: current.index + 1] for mark in layer_marks]
        for index, step in enumerate(self.steps[: current.index + 1]):
            x = LAYER_LAYOUTS[index].center_x
            role: Role = "current" if index == current.index else "plain"
            marks.append(Label(f"name {index}", (x, 14), LENET_LAYER_NAMES[index], role, size=18, bold=True))
            marks.append(Label(f"shape {index}", (x, 38), _format_compact_shape(step), role, size=17))
        return PanelState(marks, (LAYER_LAYOUTS[current.index].center_x, CENTER_Y))

    @cached_property
    def _marks_by_layer(self) -> list[list[DiagramMark]]:
        return [list(self._create_maps(index)) for index in range(len(self.steps))]

    def _create_maps(self, layer_index: int) -> Iterator[DiagramMark]:
        """The layer's maps in a grid. A vector is drawn as a single map."""
        step, (center_x, column_count, cell_size) = self.steps[layer_index], LAYER_LAYOUTS[layer_index]
        maps = step.volume / compute_scale(step.volume)
        if maps.ndim == 1:
            maps, column_count = maps.reshape(1, -1, column_count), 1
        row_count = len(maps) / column_count
        height, width = (cell_size * size + MAP_SPACING for size in maps.shape[1:])
        roles = GRAYSCALE_ROLES if isinstance(step, ImageRead) else SIGNED_ROLES
        for map_index, values in enumerate(maps):
            row, column = divmod(map_index, column_count)
            left = center_x + (column - column_count / 2) * width + MAP_SPACING / 2
            top = CENTER_Y + (row - row_count / 2) * height
            raster = Raster(f"map {layer_index} {map_index}", (left, top), cell_size)
            yield raster.create_fill(values, roles, shade_count=5)
            yield raster.create_grid_lines(*values.shape)


class LayerTable(LeNetPresenter):
    @cached_property
    def panel(self) -> Table:
        return Table(title=self.localizer.format_message("Layers"), align="lrr")

    def render(self, current: StepContext[LeNetStep]) -> PanelState:
        localizer = self.localizer
        rows = [create_header_row("", localizer.format_message("shape"), localizer.format_message("weights"))]
        for index, step in enumerate(self.steps[: current.index + 1]):
            cells = (
                LENET_LAYER_NAMES[index],
                _format_compact_shape(step),
                localizer.format_number(step.weight_count),
            )
            rows.append(Row(str(index), cells, "current" if index == current.index else "plain"))
        return PanelState(rows)


class LeNetView(View[ConvolutionProblem, LeNetStep]):
    def create_layout(self) -> Layout:
        return Layout(main=LayerDiagram(self.context), side=LayerTable(self.context))

    def get_code_listing(self) -> CodeListing:
        return CodeListing([lenet, convolve_volume])

    def create_narrators(self) -> Sequence[object]:
        return [LeNetNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return collect_questions(LeNetQuestions(self.context))

    def create_comparison_spec(self) -> ComparisonSpec:
        weight_count = sum(step.weight_count for step in self.steps)
        summary = {self.localizer.format_text("weights"): self.localizer.format_number(weight_count)}
        return ComparisonSpec(WEIGHT_COUNT, lambda current: current.step.volume.tobytes(), summary)
