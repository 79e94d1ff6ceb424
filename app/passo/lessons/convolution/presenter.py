"""What the presenters of a single layer share, and what those of LeNet-5 share."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms.convolution import (
    BlockPooled,
    Finished,
    KernelApplied,
    LayerStep,
    LeNetStep,
    extract_patches,
)
from passo.lessons.convolution.problem import ConvolutionProblem
from passo.sdk import Floats, Presenter, StepContext, ViewContext, find_last_step

LayerContext = ViewContext[ConvolutionProblem, LayerStep]
LENET_LAYER_NAMES = ("x", "C1", "S2", "C3", "S4", "", "C5", "F6", "y")  # by step index; flattening has none


def format_shape(shape: Sequence[int]) -> str:
    return "\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}".join(map(str, shape))


class LayerPresenter(Presenter[ConvolutionProblem, LayerStep]):
    def __init__(self, context: LayerContext) -> None:
        super().__init__(context)
        self.image, self.kernel = self.problem.image, self.problem.kernel
        self.maps = find_last_step(self.steps, Finished)

    def get_patch(self, step: KernelApplied) -> Floats:
        """The pixels under the kernel at `step`."""
        patches = extract_patches(self.problem.padded_image, self.kernel.shape, self.params.stride)
        return np.asarray(patches[step.row, step.column])

    def get_block(self, step: BlockPooled) -> Floats:
        """The cells of the feature map that `step` pools."""
        size = self.params.block
        blocks = extract_patches(self.maps.activated, (size, size), size)
        return np.asarray(blocks[step.row, step.column])


class LeNetPresenter(Presenter[ConvolutionProblem, LeNetStep]):
    def get_input_volume(self, current: StepContext[LeNetStep]) -> Floats:
        return current.find_previous(LeNetStep).volume

    def get_central_block(self, current: StepContext[LeNetStep]) -> Floats:
        """The four values that the `current` subsampling averages in the middle of the first map."""
        start = current.step.volume.shape[-1] // 2 * 2
        return self.get_input_volume(current)[0, start : start + 2, start : start + 2].ravel()
