"""The view of a single layer, and the tools that edit its image and its kernel."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.convolution import CellStep, LayerStep, apply_layer, pool_blocks
from passo.lessons.convolution.components import FeatureMapDiagram, ImageDiagram, KernelDiagram
from passo.lessons.convolution.narration import LayerNarrator
from passo.lessons.convolution.presenter import LayerPresenter, format_shape
from passo.lessons.convolution.problem import ConvolutionProblem
from passo.lessons.convolution.questions import LayerQuestions
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Floats,
    Gesture,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    Target,
    Tool,
    View,
    _,
)
from passo.sdk.panels import Raster


def _replace_cells(matrix: Floats, flat_indices: Sequence[int], value: float) -> list[list[float]]:
    """The rows of `matrix`, with `value` in the cells at `flat_indices`."""
    edited = matrix.copy()
    edited.flat[list(flat_indices)] = value
    return list(edited.tolist())


class LayerView(LayerPresenter, View[ConvolutionProblem, LayerStep]):
    def create_layout(self) -> Layout:
        return Layout(
            main=ImageDiagram(self.context),
            beside=FeatureMapDiagram(self.context),
            side=KernelDiagram(self.context),
            main_width_fraction=0.52,
        )

    def get_code_listing(self) -> CodeListing:
        variants: list[str] = [self.params.pooling]
        if self.params.padding:
            variants.append("padding")
        if self.params.relu:
            variants.append("relu")
        return CodeListing([apply_layer, pool_blocks], variants)

    def create_narrators(self) -> Sequence[object]:
        return [LayerNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return LayerQuestions(self.context).create_quiz()

    def create_tools(self) -> Sequence[Tool]:
        localizer, image, kernel = self.localizer, self.image, self.kernel
        pixel_targets = self._create_targets(ImageDiagram(self.context).raster, image, self.params.padding)
        weight_targets = self._create_targets(KernelDiagram(self.context).raster, kernel)

        def paint_pixels(gesture: Gesture) -> ParamUpdates:
            """A stroke erases if it starts on a pixel that is not 0, and otherwise draws."""
            value = 0 if image.flat[gesture.target] else max(float(image.max()), 1)
            return {"image": _replace_cells(image, gesture.targets, value)}

        def set_weight(gesture: Gesture) -> ParamUpdates:
            return {"kernel": _replace_cells(kernel, gesture.targets, gesture.number)}

        def set_pixel(gesture: Gesture) -> ParamUpdates:
            return {"image": _replace_cells(image, gesture.targets, gesture.number)}

        return [
            Tool("draw", localizer.format_message("Draw or erase"), "paint", paint_pixels, pixel_targets),
            Tool(
                "weight",
                localizer.format_message("Change a weight"),
                "value",
                set_weight,
                weight_targets,
                "side",
            ),
            Tool("pixel", localizer.format_message("Type a pixel"), "value", set_pixel, pixel_targets),
        ]

    def _create_targets(self, raster: Raster, matrix: Floats, padding: int = 0) -> list[Target]:
        """A target for each cell of `matrix`, which lies `padding` cells inside `raster`."""
        return [
            Target(
                raster.get_position(i + padding, j + padding),
                self.localizer.format_vector((i + 1, j + 1)),
                self.localizer.format_number(float(value)),
                cell_size=raster.cell_size,
            )
            for (i, j), value in np.ndenumerate(matrix)
        ]

    def create_comparison_spec(self) -> ComparisonSpec:
        localizer, pooled = self.localizer, self.maps.pooled
        values = [step.value if isinstance(step, CellStep) else 0.0 for step in self.steps]
        running_maxima = np.maximum.accumulate(values)
        metric = Metric(_("Strongest response"), lambda problem, current: running_maxima[current.index])
        summary = {
            localizer.format_text("final size"): format_shape(pooled.shape),
            localizer.format_text("strongest"): localizer.format_number(pooled.max()),
        }
        return ComparisonSpec(
            metric, lambda current: (current.step.tag, values[current.index]), summary, "beside"
        )
