"""Questions on the cells that a single layer computes."""

from collections.abc import Mapping

import numpy as np

from passo.algorithms.arrays import subsample_evenly
from passo.algorithms.convolution import BlockPooled, CellStep, KernelApplied
from passo.lessons.convolution.components import FeatureMapDiagram, ImageDiagram
from passo.lessons.convolution.presenter import LayerContext, LayerPresenter
from passo.sdk import (
    Floats,
    Markup,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.panels import PanelState, Slot

KERNEL_QUESTION_COUNT = 4
POOLING_QUESTION_COUNT = 2


class LayerQuestions(LayerPresenter):
    def __init__(self, context: LayerContext) -> None:
        super().__init__(context)
        self._image_diagram = ImageDiagram(context)
        self._map_diagram = FeatureMapDiagram(context)

    def create_quiz(self) -> Quiz:
        """Questions on cells that are not 0, unless the feature map has too few of them."""
        candidates = self._find_nonzero_indices(KernelApplied)
        if len(candidates) < KERNEL_QUESTION_COUNT:
            candidates = find_step_indices(self.steps, KernelApplied)
        indices = subsample_evenly(np.array(candidates), KERNEL_QUESTION_COUNT).tolist()
        indices += self._find_nonzero_indices(BlockPooled)[:POOLING_QUESTION_COUNT]
        return collect_questions(self, indices)

    @asks(KernelApplied)
    def ask_output(self, current: StepContext[KernelApplied]) -> Question:
        localizer, step = self.localizer, current.step
        patch = self.get_patch(step)
        return create_numeric_question(
            localizer.format_message(
                "The kernel w lies on the pixels x, both given row by row. What is the output in row {i}, column {j}?",
                i=step.row + 1,
                j=step.column + 1,
            ),
            "Σ w x",
            step.value,
            localizer.format_formula(
                "w: {w}<br>x: {x}", w=self._format_matrix(self.kernel), x=self._format_matrix(patch)
            ),
            (
                float((patch * np.flip(self.kernel)).sum()),
                localizer.format_message("The kernel is laid on the image as it stands, not flipped."),
            ),
            panel_states=self._render_without_answer(current),
        )

    @asks(BlockPooled)
    def ask_pooled_value(self, current: StepContext[BlockPooled]) -> Question:
        localizer, step = self.localizer, current.step
        block, i, j = self.get_block(step), step.row + 1, step.column + 1
        if self.params.pooling == "max":
            prompt = localizer.format_message(
                "This is block ({i}, {j}) of the feature map. What does max pooling give for it?", i=i, j=j
            )
        else:
            prompt = localizer.format_message(
                "This is block ({i}, {j}) of the feature map. What does average pooling give for it?",
                i=i,
                j=j,
            )
        return create_numeric_question(
            prompt,
            "y",
            step.value,
            self._format_matrix(block),
            (float(block.sum()), localizer.format_message("Pooling does not add the block up.")),
            panel_states=self._render_without_answer(current),
        )

    def _find_nonzero_indices(self, step_type: type[CellStep]) -> list[int]:
        return [index for index, step in enumerate(self.steps) if isinstance(step, step_type) and step.value]

    def _format_matrix(self, matrix: Floats) -> Markup:
        return self.localizer.concatenate(map(self.localizer.format_vector, matrix), "; ")

    def _render_without_answer(self, current: StepContext[CellStep]) -> Mapping[Slot, PanelState]:
        return {
            "main": self._image_diagram.render(current),
            "beside": self._map_diagram.render(current, hide_value=True),
        }
