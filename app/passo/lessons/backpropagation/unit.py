"""The values of one unit in the traced update."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from passo.algorithms.backpropagation import UnitStep, UpdateTrace
from passo.algorithms.network.activations import ACTIVATIONS, ActivationName
from passo.algorithms.network.layers import Network
from passo.sdk import Floats
from passo.sdk.formatting import format_subscript


@dataclass(frozen=True)
class Unit:
    network: Network
    w: Floats  # all the network's weights
    trace: UpdateTrace
    layer: int  # 0 is the first layer after the inputs
    index: int  # within the layer

    @classmethod
    def from_step(cls, network: Network, step: UnitStep) -> Self:
        return cls(network, step.w, step.trace, step.layer, step.unit)

    @property
    def name(self) -> str:
        return format_unit_name(self.network, self.layer, self.index)

    @property
    def is_output(self) -> bool:
        return self.layer == len(self.network.activations) - 1

    @property
    def activation_name(self) -> ActivationName:
        return self.network.activations[self.layer]

    @cached_property
    def columns(self) -> range:
        """Its columns in the layer's weight matrix: one for each weighted sum, of which maxout has two."""
        piece_count = ACTIVATIONS[self.activation_name].sums_per_unit
        return range(self.index * piece_count, (self.index + 1) * piece_count)

    @cached_property
    def active_column(self) -> int:
        """The one of `columns` with the largest weighted sum."""
        return max(self.columns, key=lambda column: self.trace.v[self.layer][column])

    def select_entries(self, vector: Floats) -> Floats:
        """This unit's entries of a `vector` that is laid out like w. The entry for the bias is first."""
        return self.network.split_weights(vector)[self.layer][:, self.active_column]

    @property
    def weights(self) -> Floats:
        """The bias, then the weight of each input."""
        return self.select_entries(self.w)

    @property
    def inputs(self) -> Floats:
        return self.trace.y[self.layer]

    @property
    def v(self) -> float:
        return float(self.trace.v[self.layer][self.active_column])

    @property
    def y(self) -> float:
        return float(self.trace.y[self.layer + 1][self.index])

    @property
    def mask(self) -> float:
        """The factor that dropout applies to its output: 1 without dropout, and 0 if it is dropped."""
        return float(self.trace.masks[self.layer][self.index]) if self.layer < len(self.trace.masks) else 1

    @property
    def slope(self) -> float:
        """∂y/∂v: φ′(v) times `mask`. It is not valid for softmax."""
        activation, v = ACTIVATIONS[self.activation_name], self.trace.v[self.layer]
        phi = activation.phi(v)
        return float(activation.compute_delta(np.ones_like(phi), v, phi)[self.active_column]) * self.mask

    @property
    def delta(self) -> float:
        return float(self.trace.delta[self.layer][self.active_column])

    @property
    def error_terms(self) -> list[tuple[float, float]]:
        """For each unit of the next layer: its δ, and its weight from this hidden unit."""
        next_layer_size = self.network.sizes[self.layer + 2]
        next_units = (replace(self, layer=self.layer + 1, index=index) for index in range(next_layer_size))
        return [(unit.delta, float(unit.weights[self.index + 1])) for unit in next_units]

    @property
    def backpropagated_error(self) -> float:
        """A hidden unit's e = Σ δ w."""
        return sum(delta * weight for delta, weight in self.error_terms)


def format_unit_name(network: Network, layer: int, index: int) -> str:
    """h₁, h₂, … through all the hidden layers; y₁, y₂, … for the outputs, or y for a single one."""
    if layer < len(network.activations) - 1:
        return "h" + format_subscript(sum(network.sizes[1 : layer + 1]) + index + 1)
    return "y" + format_subscript(index + 1) if network.sizes[-1] > 1 else "y"
