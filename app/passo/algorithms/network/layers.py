"""Fully connected layers, after Haykin, Neural Networks and Learning Machines, chapter 4.

k      the index of a layer, from 0
w      all the weights of the network, as one vector
W      one layer's part of w, as a matrix: a column for each unit, and the biases in row 0
x      the inputs
v      a unit's weighted sum
phi    φ(v), its activation
y      its output: φ(v), times its dropout mask if it has one
E      the loss
e      −∂E/∂y, the error that is backpropagated to a unit
delta  δ = −∂E/∂v = e φ′(v), its local gradient

x, v, phi, y, e and delta have a row for each example, and a column for each unit.
To train several networks at once, every array can have a leading axis, which `...` stands for.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from passo.algorithms.arrays import Floats, multiply_matrices, sum_rows
from passo.algorithms.network.activations import ACTIVATIONS, ActivationName
from passo.algorithms.run_axis import RandomSource

# Indices into W.
BIASES = np.s_[..., :1, :]
INPUT_WEIGHTS = np.s_[..., 1:, :]
# For each layer, the slice of w that holds a matrix, and the matrix's shape.
Layout = list[tuple[slice, tuple[int, int]]]


class ForwardPass(NamedTuple):
    """The values that `Network.forward` computed, layer by layer."""

    v: list[Floats]
    phi: list[Floats]
    y: list[
        Floats
    ]  # starts with x, so y[k] is the input of layer k and y[k + 1] is its output
    masks: Sequence[Floats]  # the dropout masks of the first len(masks) layers

    @property
    def output(self) -> Floats:
        return self.y[-1]


class BackwardPass(NamedTuple):
    """The gradients that `Network.backward` computed."""

    delta: list[Floats]  # for each layer
    negative_gradient: Floats  # −∂E/∂w, summed over the examples
    first_weights: Floats  # the first layer's W, without its biases

    @property
    def e(self) -> Floats:
        """−∂E/∂x, the error at the inputs. Each access computes it."""
        return self.delta[0] @ self.first_weights.mT


@dataclass(frozen=True)
class Network:
    """An architecture. It holds no weights: each method takes them as the vector w."""

    sizes: Sequence[
        int
    ]  # the number of inputs, then the number of units in each layer
    activations: Sequence[ActivationName]  # for each layer
    has_bias: bool = True  # whether the units have biases

    def forward(
        self, w: Floats, x: Floats, masks: Sequence[Floats] = ()
    ) -> ForwardPass:
        """Propagate the inputs `x` from the first layer to the last."""
        forward_pass = ForwardPass([], [], [x], masks)
        y = x
        for k, W in enumerate(self.split_weights(w)):
            # Each unit sums its weighted inputs and its bias, and applies its activation function.
            if self.has_bias:
                v = multiply_matrices(y, W[INPUT_WEIGHTS])
                v += W[BIASES]
            else:
                v = multiply_matrices(y, W)
            phi = ACTIVATIONS[self.activations[k]].phi(v)

            # Dropout sets the outputs of some units to 0.
            y = phi * masks[k] if k < len(masks) else phi

            forward_pass.v.append(v)
            forward_pass.phi.append(phi)
            forward_pass.y.append(y)
        return forward_pass

    def backward(
        self, w: Floats, forward_pass: ForwardPass, output_delta: Floats
    ) -> BackwardPass:
        """Backpropagate `output_delta`, the δ of the last layer, to every weight."""
        weights = self.split_input_weights(w)
        deltas = self.propagate_deltas(weights, forward_pass, output_delta)
        vector_shape = (*output_delta.shape[:-2], -1)
        gradients = []
        for k, delta in enumerate(deltas):
            # A bias is a weight whose input is always 1.
            if self.has_bias:
                gradients.append(sum_rows(delta))

            # For the weight from unit i to unit j, −∂E/∂wᵢⱼ = yᵢ δⱼ.
            y = forward_pass.y[k]
            gradients.append((y.mT @ delta).reshape(vector_shape))
        return BackwardPass(deltas, np.concatenate(gradients, -1), weights[0])

    def propagate_deltas(
        self, weights: list[Floats], forward_pass: ForwardPass, delta: Floats
    ) -> list[Floats]:
        """Each layer's δ, from the last one's. `weights` have no biases: no error goes back through them."""
        deltas = [delta]
        for k in range(len(weights) - 2, -1, -1):
            # The error of unit i in layer k is eᵢ = Σⱼ δⱼ wᵢⱼ, over the next layer.
            e = multiply_matrices(delta, weights[k + 1].mT)

            # Its local gradient is δᵢ = eᵢ φ′(vᵢ), or 0 if dropout removed the unit.
            if k < len(forward_pass.masks):
                e = e * forward_pass.masks[k]
            delta = self.compute_delta(forward_pass, e, k)
            deltas.insert(0, delta)
        return deltas

    def compute_input_error(
        self, w: Floats, forward_pass: ForwardPass, output_delta: Floats
    ) -> Floats:
        """−∂E/∂x, without the gradient of the weights."""
        weights = self.split_input_weights(w)
        deltas = self.propagate_deltas(weights, forward_pass, output_delta)
        return deltas[0] @ weights[0].mT

    def compute_delta(
        self, forward_pass: ForwardPass, e: Floats, k: int = -1
    ) -> Floats:
        """δ = e φ′(v) for layer `k`, by default the output layer."""
        return ACTIVATIONS[self.activations[k]].compute_delta(
            e, forward_pass.v[k], forward_pass.phi[k]
        )

    def predict(self, w: Floats, x: Floats) -> Floats:
        """The outputs for `x`, without dropout: shape (examples, output units)."""
        return self.forward(w, x).output

    def initialize_weights(self, rng: RandomSource) -> Floats:
        """A random w in Glorot and Bengio's range, rounded so that the first sums can be done by hand."""
        weights = [
            rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))
            for shape in self.weight_shapes
        ]
        w = np.concatenate([W.reshape(*W.shape[:-2], -1) for W in weights], -1)
        return np.asarray(w.round(2) + 0.0)  # adding 0.0 turns −0.0 into 0.0

    def split_weights(self, w: Floats) -> list[Floats]:
        """Each layer's matrix W, as a view of `w`. Entries beyond `weight_count` are ignored."""
        return _view_matrices(w, self._weight_layout)

    def split_input_weights(self, w: Floats) -> list[Floats]:
        """As `split_weights`, without the biases."""
        return _view_matrices(w, self._input_weight_layout)

    @property
    def weight_count(self) -> int:
        """The length of w, biases included."""
        last_indices, _shape = self._weight_layout[-1]
        return int(last_indices.stop)

    @cached_property
    def weight_shapes(self) -> list[tuple[int, int]]:
        """The shape of each layer's matrix W."""
        shapes = []
        for (input_count, unit_count), name in zip(
            pairwise(self.sizes), self.activations, strict=True
        ):
            row_count = input_count + 1 if self.has_bias else input_count
            shapes.append(
                (row_count, unit_count * ACTIVATIONS[name].sums_per_unit)
            )
        return shapes

    @cached_property
    def _weight_layout(self) -> Layout:
        layout, start = [], 0
        for row_count, column_count in self.weight_shapes:
            stop = start + row_count * column_count
            layout.append((slice(start, stop), (row_count, column_count)))
            start = stop
        return layout

    @cached_property
    def _input_weight_layout(self) -> Layout:
        if not self.has_bias:
            return self._weight_layout
        return [
            (slice(part.start + columns, part.stop), (rows - 1, columns))
            for part, (rows, columns) in self._weight_layout
        ]


def _view_matrices(w: Floats, layout: Layout) -> list[Floats]:
    if w.ndim == 1:
        return [w[part].reshape(shape) for part, shape in layout]
    return [w[:, part].reshape(-1, *shape) for part, shape in layout]


def create_multilayer_network(
    input_count: int,
    hidden_sizes: Sequence[int],
    activation: ActivationName,
    output_count: int,
    output_activation: ActivationName,
) -> Network:
    """A multilayer perceptron whose hidden layers all use `activation`."""
    hidden_activations = [activation] * len(hidden_sizes)
    return Network(
        (input_count, *hidden_sizes, output_count),
        (*hidden_activations, output_activation),
    )
