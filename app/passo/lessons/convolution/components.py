"""The image under the kernel, the feature map that it fills, and the kernel."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from passo.algorithms.convolution import (
    BlockPooled,
    CellStep,
    Finished,
    KernelApplied,
    LayerStep,
    Padded,
    Rectified,
    Started,
)
from passo.lessons.convolution.presenter import LayerContext, LayerPresenter, format_shape
from passo.lessons.convolution.problem import compute_scale
from passo.sdk import Floats, StepContext
from passo.sdk.panels import (
    GRAYSCALE_ROLES,
    CellLabel,
    Diagram,
    DiagramMark,
    Label,
    PanelState,
    Raster,
    estimate_text_width,
)

# Lengths are in the diagrams' units.
HEIGHT = 410  # of the image's diagram, which is square, and of the feature map's
MAP_WIDTH = 400
KERNEL_WIDTH = 310
MARGIN = 5
MAX_TEXT_SIZE = 22
MIN_LABELED_CELL_SIZE = 18  # to show a value
MIN_WEIGHT_CELL_SIZE = 46  # to show a kernel's weight under a pixel's value
MAX_WEIGHT_TEXT_LENGTH = 5  # characters


class RasterPresenter(LayerPresenter):
    def create_cells(self, raster: Raster, values: Floats, scale: float) -> list[DiagramMark]:
        """The colours and labels of `values`. A magnitude of `scale` has the full colour; NaN is left blank."""
        return [
            raster.create_fill(values / scale, max_opacity=0.6),
            *self.create_value_labels(raster, values),
        ]

    def create_value_labels(self, raster: Raster, values: Floats) -> list[DiagramMark]:
        if raster.cell_size < MIN_LABELED_CELL_SIZE:
            return []
        texts = {
            (i, j): self._format_to_width(float(value), raster.cell_size - 3)
            for (i, j), value in np.ndenumerate(values)
            if not np.isnan(value)
        }
        return list(raster.create_labels(texts, MAX_TEXT_SIZE))

    def _format_to_width(self, value: float, max_width: float) -> str:
        """`value` with as many decimals as fit in `max_width`, or with none."""
        text = self.localizer.format_number(value, 2)
        for decimals in (2, 1, 0):
            if estimate_text_width(text) <= max_width:
                break
            text = self.localizer.format_number(value, decimals, fixed=True)
        return text


class ImageDiagram(RasterPresenter):
    @cached_property
    def raster(self) -> Raster:
        """The cells of the padded image."""
        cell_size = min((HEIGHT - 2 * MARGIN) / max(self.problem.padded_image.shape), 70)
        return Raster("image", (MARGIN, MARGIN), cell_size)

    @cached_property
    def image_raster(self) -> Raster:
        """The cells of the image, without its padding."""
        return self._shift_raster("image", self.params.padding, self.params.padding)

    @cached_property
    def panel(self) -> Diagram:
        raster, image = self.image_raster, self.image
        return Diagram(
            title=self.localizer.format_message("Image"),
            width=HEIGHT,
            height=HEIGHT,
            static_marks=[
                raster.create_fill(image / compute_scale(image), GRAYSCALE_ROLES, 0.45),
                raster.create_grid_lines(*image.shape),
                *self.create_value_labels(raster, image),
            ],
            follow_focus=False,
        )

    def render(self, current: StepContext[LayerStep]) -> PanelState:
        marks: list[DiagramMark] = []
        note = format_shape(self.image.shape)
        if self.params.padding and not isinstance(current.step, Started):
            marks += self._padding_marks
            note += f" (P = {self.params.padding})"
        if isinstance(current.step, KernelApplied):
            marks += self._create_kernel_overlay(current.step)
        return PanelState(marks, note=note)

    def _shift_raster(self, key: str, row: int, column: int) -> Raster:
        """A raster whose first cell is at (`row`, `column`) of the padded image."""
        return replace(self.raster, key=key, corner=self.raster.get_position(row - 0.5, column - 0.5))

    @cached_property
    def _padding_marks(self) -> list[DiagramMark]:
        raster = replace(self.raster, key="padding")
        mask = np.pad(np.zeros_like(self.image), self.params.padding, constant_values=1)
        texts = {(i, j): "0" for (i, j), is_padding in np.ndenumerate(mask) if is_padding}
        return [
            raster.create_fill(mask, ("best", "best"), 0.15),
            raster.create_grid_lines(*mask.shape),
            *raster.create_labels(texts, MAX_TEXT_SIZE, "muted"),
        ]

    def _create_kernel_overlay(self, step: KernelApplied) -> Iterator[DiagramMark]:
        """The kernel's colours, weights and outline, over the patch that `step` reads."""
        top, left = step.row * self.params.stride, step.column * self.params.stride
        overlay = self._shift_raster("over", top, left)
        yield overlay.create_fill(self.kernel / compute_scale(self.kernel), max_opacity=0.35)
        if overlay.cell_size >= MIN_WEIGHT_CELL_SIZE:
            for (i, j), weight in np.ndenumerate(self.kernel):
                text = "×" + self.localizer.format_number(float(weight), 2)
                if len(text) <= MAX_WEIGHT_TEXT_LENGTH:
                    yield CellLabel(
                        f"factor {i} {j}", overlay.get_position(i + 0.33, j), text, "current", bold=True
                    )
        yield self.raster.create_outline("window", top, left, *self.kernel.shape)


class FeatureMapDiagram(RasterPresenter):
    """The feature map, above the pooled map if there is one."""

    def __init__(self, context: LayerContext) -> None:
        super().__init__(context)
        convolved, pooled = self.maps.convolved, self.maps.pooled
        self._scale = compute_scale(convolved)
        total_row_count: float = max(convolved.shape)
        if self.problem.has_pooling:
            total_row_count += len(pooled) + total_row_count / 12  # with a space between the maps
        cell_size = min(380 / total_row_count, 60)
        map_left, pooled_left = (
            (MAP_WIDTH - cell_size * values.shape[1]) / 2 for values in (convolved, pooled)
        )
        self._map_raster = Raster("map", (map_left, MARGIN), cell_size)
        self._pooled_raster = Raster(
            "pooled", (pooled_left, HEIGHT - MARGIN - cell_size * len(pooled)), cell_size
        )

    @cached_property
    def panel(self) -> Diagram:
        marks: list[DiagramMark] = [self._map_raster.create_grid_lines(*self.maps.convolved.shape)]
        if self.problem.has_pooling:
            left, top = self._pooled_raster.corner
            marks.append(self._pooled_raster.create_grid_lines(*self.maps.pooled.shape))
            marks.append(Label("pooling", (left - 8, top + 12), "pooling", "muted", "end", 16))
        return Diagram(
            title=self.localizer.format_message("Feature map"),
            width=MAP_WIDTH,
            height=HEIGHT,
            static_marks=marks,
            follow_focus=False,
        )

    def render(self, current: StepContext[LayerStep], hide_value: bool = False) -> PanelState:
        """`hide_value` leaves blank the cell that the `current` step computes."""
        step, maps = current.step, self.maps
        marks: list[DiagramMark] = []
        if isinstance(step, KernelApplied):
            marks += self._create_computed_cells(self._map_raster, maps.convolved, step, hide_value)
            marks.append(self._map_raster.create_outline("place", step.row, step.column))
        elif not isinstance(step, Started | Padded):
            marks += self._activated_cells
        if isinstance(step, BlockPooled):
            size = self.params.block
            marks.append(
                self._map_raster.create_outline("place", step.row * size, step.column * size, size, size)
            )
            marks.append(self._pooled_raster.create_outline("block", step.row, step.column))
            marks += self._create_computed_cells(self._pooled_raster, maps.pooled, step, hide_value)
        elif isinstance(step, Finished) and self.problem.has_pooling:
            marks += self.create_cells(self._pooled_raster, maps.pooled, self._scale)
        return PanelState(marks, note=self._format_note(step))

    @cached_property
    def _activated_cells(self) -> list[DiagramMark]:
        return self.create_cells(self._map_raster, self.maps.activated, self._scale)

    def _create_computed_cells(
        self, raster: Raster, values: Floats, step: CellStep, hide_value: bool
    ) -> list[DiagramMark]:
        """The cells of `values` up to that of `step`, in row-major order."""
        index = step.row * values.shape[1] + step.column
        visible_count = index if hide_value else index + 1
        visible_values = values.copy()
        visible_values.flat[visible_count:] = np.nan
        return self.create_cells(raster, visible_values, self._scale)

    def _format_note(self, step: LayerStep) -> str:
        shape = format_shape(self.maps.convolved.shape)
        if isinstance(step, Rectified):
            return f"{shape}, ReLU"
        if isinstance(step, BlockPooled | Finished) and self.problem.has_pooling:
            return f"{shape} → {format_shape(self.maps.pooled.shape)}"
        return shape


class KernelDiagram(RasterPresenter):
    @cached_property
    def raster(self) -> Raster:
        row_count, column_count = self.kernel.shape
        cell_size = min(190 / row_count, 300 / column_count, 60)
        return Raster("kernel", ((KERNEL_WIDTH - cell_size * column_count) / 2, 4), cell_size)

    @cached_property
    def panel(self) -> Diagram:
        return Diagram(
            title=self.localizer.format_message("Kernel"),
            width=KERNEL_WIDTH,
            height=198,
            static_marks=[
                *self.create_cells(self.raster, self.kernel, compute_scale(self.kernel)),
                self.raster.create_grid_lines(*self.kernel.shape),
            ],
            follow_focus=False,
        )

    def render(self, current: StepContext[LayerStep]) -> PanelState:
        return PanelState()
