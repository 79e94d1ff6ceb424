"""The forward and backward values of the sequence on screen."""

import math
from typing import NamedTuple

import numpy as np

from passo.algorithms.recurrent_networks import (
    BIAS_ROW,
    CUE_ROW,
    NOISE_ROW,
    STATE_ROW,
    backpropagate_answer,
    read_answer,
)
from passo.algorithms.run_axis import unwrap_scalar
from passo.lessons.recurrent_networks.problem import RecurrentProblem
from passo.sdk import Floats

MIN_FINAL_ERROR = 1e-100  # a smaller error at the last time is too small to divide by


class Trace(NamedTuple):
    """The example sequence's values for one set of weights.

    The arrays are indexed by the time t, and index 0 precedes the first input.
    """

    weights: Floats  # of the cell's first unit, which is an LSTM's forget gate
    h: Floats
    C: Floats
    gates: Floats  # f, i, o and g in each row
    e: Floats  # the backpropagated error, relative to that at the last time
    max_error: float  # the largest magnitude in `e`
    y: float  # the answer

    @property
    def bias(self) -> float:
        return float(self.weights[BIAS_ROW])

    @property
    def recurrent_weight(self) -> float:
        return float(self.weights[STATE_ROW])

    def get_input_weight(self, t: int) -> float:
        """The weight of the only input that can be nonzero at time `t`."""
        return float(self.weights[CUE_ROW if t == 1 else NOISE_ROW])

    def get_forget_gate(self, t: int) -> float:
        return float(self.gates[t, 0])

    def compute_error_through_h(self, t: int) -> float:
        """The part of an LSTM's error at time `t` that comes through h, and not through the next C."""
        memory_error = self.e[t + 1] * self.get_forget_gate(t + 1)
        return 0.0 if math.isclose(self.e[t], memory_error) else float(self.e[t] - memory_error)


def trace_example(problem: RecurrentProblem, w: Floats) -> Trace:
    """If `w` stacks several sets of weights, each field of the trace has their axis first."""
    cell = problem.cell
    x = np.stack([problem.example] * len(w), axis=1) if w.ndim > 1 else problem.example
    states = cell.unroll(w, x)
    answer = read_answer(w, states)
    # The relative errors do not depend on the target, and this one cannot give an error of 0.
    errors, _gradient = backpropagate_answer(cell, w, states, answer, answer.output + 1)
    # Select the only sequence. Transposing then moves the axis of w before that of time.
    e, h = errors[..., 0], states.h[..., 0].T
    C, gates, relative_errors = np.zeros(h.shape), np.zeros((*h.shape, 4)), np.zeros(h.shape)
    relative_errors[..., 1:] = np.divide(e, e[-1], out=0 * e, where=abs(e[-1]) > MIN_FINAL_ERROR).T
    if problem.is_lstm:
        C[...] = states.C[..., 0].T
        gates[..., 1:, :] = states.gates[..., 0].T
    return Trace(
        weights=cell.layer.split_weights(w)[0][..., 0],
        h=h,
        C=C,
        gates=gates,
        e=relative_errors,
        max_error=unwrap_scalar(np.abs(relative_errors).max(axis=-1)),
        y=unwrap_scalar(answer.output[..., 0, 0]),
    )
