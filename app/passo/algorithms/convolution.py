"""A convolutional layer, and LeNet-5 (LeCun et al., 1998).

S       the stride
P       the padding
i, j    the row and the column of a cell of the feature map
patch   the pixels under the kernel at one position
volume  a stack of feature maps: (maps, rows, columns)
w       a LeNet layer's weights and biases, as one vector

As in every network library, the kernel is not flipped.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from passo.algorithms.arrays import Floats
from passo.algorithms.network.layers import Network
from passo.algorithms.precision import sum_terms
from passo.algorithms.steps import Step

Pooling = Literal["none", "max", "average"]
LENET_IMAGE_SIZE = 32
LENET_KERNEL_SIZE = 5
LENET_MAP_COUNTS = (6, 16)
LENET_UNIT_COUNTS = (120, 84, 10)


class LayerStep(Step):
    """A step of one convolutional layer."""


class Started(LayerStep, tag="start"): ...


class Padded(LayerStep, tag="pad"): ...


class CellStep(LayerStep):
    """A step that computes one cell of a feature map."""

    row: int
    column: int
    value: float


class KernelApplied(CellStep, tag="slide"): ...


class Rectified(LayerStep, tag="relu"): ...


class BlockPooled(CellStep, tag="pool"): ...


class Finished(LayerStep, tag="finished"):
    """The feature map after each stage. A skipped stage repeats its input."""

    convolved: Floats
    activated: Floats
    pooled: Floats


class LeNetStep(Step):
    volume: Floats  # the layer's output: a volume, or a vector once flattened
    weight_count: int  # the layer's, biases included


class ImageRead(LeNetStep, tag="input"): ...


class Convolved(LeNetStep, tag="convolve"): ...


class Subsampled(LeNetStep, tag="subsample"): ...


class Flattened(LeNetStep, tag="flatten"): ...


class FullyConnected(LeNetStep, tag="connect"): ...


def apply_layer(
    image: Floats,
    kernel: Floats,
    S: int,
    P: int,
    has_relu: bool,
    pooling: Pooling,
    block_size: int,
) -> Iterator[LayerStep]:
    # [start] take the image and the kernel
    yield Started()

    # [pad if padding] put P zeros round the image
    if P > 0:
        image = np.pad(image, P)
        yield Padded()

    patches = extract_patches(image, kernel.shape, S)
    convolved: Floats = np.empty(patches.shape[:2])
    # [] at every S-th place:
    for i, j in np.ndindex(convolved.shape):
        # [slide] output ← Σ kernel × patch
        convolved[i, j] = sum_terms(kernel * patches[i, j])
        yield KernelApplied(i, j, float(convolved[i, j]))

    activated = convolved
    # [relu if relu] negative outputs ← 0
    if has_relu:
        activated = np.maximum(convolved, 0)
        yield Rectified()

    pooled = activated
    # [pool if max] keep the largest of each block
    # [pool if average] keep the mean of each block
    if pooling != "none":
        pooled = pool_blocks(activated, block_size, pooling)
        for (i, j), value in np.ndenumerate(pooled):
            yield BlockPooled(i, j, float(value))

    # [finished] return the feature map
    yield Finished(convolved, activated, pooled)


def lenet(image: Floats, rng: np.random.Generator) -> Iterator[LeNetStep]:
    """The weights are random, and each map reads all the maps before it."""
    # [input] take a 32 × 32 image
    volume = image[None]
    yield ImageRead(volume, weight_count=0)

    # [] twice:
    for map_count in LENET_MAP_COUNTS:
        # [convolve] convolve with 5 × 5 kernels
        patch_size = len(volume) * LENET_KERNEL_SIZE**2
        kernels = Network((patch_size, map_count), ("tanh",))
        w = kernels.initialize_weights(rng)
        volume = convolve_volume(volume, kernels, w)
        yield Convolved(volume, len(w))

        # [subsample] average each 2 × 2 block
        volume = pool_blocks(volume, 2, "average")
        yield Subsampled(volume, weight_count=0)

    # [flatten] lay the maps out in one vector
    vector = volume.ravel()
    yield Flattened(vector, weight_count=0)

    # [connect] three fully connected layers
    for unit_count in LENET_UNIT_COUNTS:
        layer = Network((len(vector), unit_count), ("tanh",))
        w = layer.initialize_weights(rng)
        vector = layer.predict(w, vector[None])[0]
        yield FullyConnected(vector, len(w))


def convolve_volume(volume: Floats, kernels: Network, w: Floats) -> Floats:
    """Apply each unit of `kernels`, with the same `w`, to every patch."""
    patches = extract_patches(volume, (LENET_KERNEL_SIZE, LENET_KERNEL_SIZE), 1)
    row_count, column_count = patches.shape[1:3]
    # A row for each position, which holds its patch from every map.
    x = np.moveaxis(patches, 0, 2).reshape(row_count * column_count, -1)
    return kernels.predict(w, x).T.reshape(-1, row_count, column_count)


def pool_blocks(maps: Floats, block_size: int, pooling: Pooling) -> Floats:
    """The maximum or the mean of each square block. Blocks do not overlap."""
    blocks = extract_patches(maps, (block_size, block_size), S=block_size)
    if pooling == "max":
        return np.asarray(blocks.max(axis=(-2, -1)))
    return np.asarray(blocks.mean(axis=(-2, -1)))


def extract_patches(maps: Floats, shape: Sequence[int], S: int) -> Floats:
    """Every S-th patch of `shape` that fits in the last two axes of `maps`.

    The result has the shape (…, output rows, output columns, *shape).
    """
    patches = sliding_window_view(maps, tuple(shape), axis=(-2, -1))
    return np.asarray(patches[..., ::S, ::S, :, :])
