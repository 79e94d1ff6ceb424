"""A recurrent unit (Elman, 1990) and an LSTM cell (Hochreiter and
Schmidhuber, 1997; Gers et al., 2000), trained by backpropagation
through time. Each has one unit, so all its numbers fit on screen.

t, T     a time, and the length of a sequence
x        two inputs at each time: a cue (±1, then 0) and a noise
d        the desired answer: 1 if the cue was +1, otherwise 0
w        the cell's weights, then the readout's bias and weight
u, b     the cell's input weights and its bias, which are part of w;
         in w h + u·x + b, w is only the weight of h
v        the cell's weighted sums
h        its output, which it reads again at the next time
C        the LSTM's memory
f, i, o  its forget, input and output gates
g        its candidate, C̃
E        the cross-entropy loss
e        the error at each time: −∂E/∂h, or −∂E/∂C in an LSTM
delta    δ = −∂E/∂v
eta      η, the learning rate
n        the number of updates so far

Arrays are indexed by time, and then by sequence. When several runs
train at once, `...` stands for the axis of the runs.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from passo.algorithms.arrays import Floats, should_record_iteration
from passo.algorithms.cue_sequences import draw_sequences, generate_batches
from passo.algorithms.network.activations import (
    ACTIVATIONS,
    ActivationName,
    sigmoid,
)
from passo.algorithms.network.layers import (
    BIASES,
    INPUT_WEIGHTS,
    ForwardPass,
    Network,
)
from passo.algorithms.network.training import compute_cross_entropy
from passo.algorithms.run_axis import PerRun, RandomSource, unwrap_scalar
from passo.algorithms.steps import Step

READOUT = Network((1, 1), ("sigmoid",))
TEST_SIZE = 200
MAX_GRADIENT_NORM = 1
# The rows of a cell's weight matrix.
BIAS_ROW, STATE_ROW, CUE_ROW, NOISE_ROW = range(4)


class RecurrentStep(Step):
    iteration: int  # the number of updates so far
    w: Floats


class TimeStep(RecurrentStep):
    t: int  # from 1


class InputRead(TimeStep, tag="forward"): ...


class Answered(TimeStep, tag="answer"): ...


class ErrorPropagated(TimeStep, tag="backward"): ...


class InputReread(TimeStep, tag="recall"): ...


class BatchLearned(RecurrentStep, tag="train"):
    """An update. If recorded, it is evaluated and becomes `WeightsUpdated`."""


class EvaluatedStep(RecurrentStep):
    """A step with the loss and the accuracy on the test sequences."""

    E: float
    accuracy: float


class Started(EvaluatedStep, tag="start"): ...


class WeightsUpdated(EvaluatedStep, tag="train"): ...


class Evaluated(EvaluatedStep, tag="test"): ...


class States(NamedTuple):
    """The values of an unrolled cell. Row 0 of h and C precedes any input."""

    inputs: Floats  # (T + 1, ..., sequences, 3): h, the cue and the noise
    h: Floats  # (T + 1, ..., sequences), a view of `inputs`
    # Only an LSTM has these.
    C: Floats = np.empty(0)  # (T + 1, ..., sequences)
    tanh_C: Floats = np.empty(0)  # (T, ..., sequences), from time 1
    gates: Floats = np.empty(0)  # (4, T, ..., sequences): f, i, o and g


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    length: int
    max_noise: float
    eta: PerRun
    iteration_count: int


class Cell(ABC):
    """An architecture. It holds no weights."""

    layer: Network  # its inputs are h, the cue and the noise

    @abstractmethod
    def unroll(self, w: Floats, x: Floats) -> States:
        """Read the inputs `x`, of shape (T, ..., sequences, 2)."""

    @abstractmethod
    def backpropagate(
        self, w: Floats, states: States, e_h: Floats
    ) -> tuple[Floats, Floats]:
        """From the error `e_h` at the last h: e at each time, and −∂E/∂w.

        The gradient covers the cell's weights, summed over the sequences.
        """

    def initialize_weights(
        self, recurrent_weight: float, rng: np.random.Generator
    ) -> Floats:
        """Random input weights, positive for the cue, and biases of 0."""
        shape = self.layer.weight_shapes[0]
        W = rng.choice([-1, 1], shape) * rng.uniform(0.3, 0.8, shape).round(1)
        W[BIAS_ROW] = 0
        W[STATE_ROW] = recurrent_weight
        W[CUE_ROW] = np.abs(W[CUE_ROW])
        return np.append(W, [0, 1])

    def split_weights(self, w: Floats, x: Floats) -> tuple[Floats, Floats]:
        """The weights of the inputs, and the biases for each sequence of x."""
        (W,) = self.layer.split_weights(w)
        # Adding arrays of one shape is twice as fast as broadcasting.
        return W[INPUT_WEIGHTS], W[BIASES].repeat(x.shape[-2], axis=-2)

    def sum_gradients(self, w: Floats, states: States, delta: Floats) -> Floats:
        """−∂E/∂w from δ at each time, added from the last time back."""
        gradients = self.compute_gradients(w, states.inputs[:-1], delta)
        return np.asarray(gradients[::-1].sum(axis=0))

    def compute_gradients(
        self, w: Floats, inputs: Floats, delta: Floats
    ) -> Floats:
        """Each time's part of −∂E/∂w."""
        cell_pass = ForwardPass([], [], [inputs], ())
        return self.layer.backward(w, cell_pass, delta).negative_gradient


class SimpleCell(Cell):
    def __init__(self, activation: ActivationName) -> None:
        self.layer = Network((3, 1), (activation,))
        self.activation = ACTIVATIONS[activation]

    def unroll(self, w: Floats, x: Floats) -> States:
        W, b = self.split_weights(w, x)
        inputs, h = create_inputs(x)
        for t in range(len(x)):
            v = inputs[t] @ W + b
            h[t + 1] = self.activation.phi(v)[..., 0]
        return States(inputs, h)

    def backpropagate(
        self, w: Floats, states: States, e_h: Floats
    ) -> tuple[Floats, Floats]:
        h = states.h[1:]
        w_h = np.full(e_h.shape, w[..., STATE_ROW, None])
        # φ′ is the δ of an error of 1. For tanh, it is 1 − h².
        slope = self.activation.compute_delta(np.ones(h.shape), h, h)
        e = np.empty(h.shape)
        for t in reversed(range(len(e))):
            e[t] = e_h
            e_h = e_h * slope[t] * w_h
        e += 0.0  # turns −0.0 into 0.0

        # Every time adds to the gradient of the same weights.
        delta = e * slope
        return e, self.sum_gradients(w, states, delta[..., None])


class LinearCell(SimpleCell):
    def __init__(self) -> None:
        super().__init__("linear")

    def compute_gradients(
        self, w: Floats, inputs: Floats, delta: Floats
    ) -> Floats:
        # BLAS rounds strided and contiguous vectors differently. The results
        # of shared links depend on a strided δ at all times but the last.
        strided_delta = delta[:-1].repeat(2, axis=-1)[..., :1]
        earlier = super().compute_gradients(w, inputs[:-1], strided_delta)
        last = super().compute_gradients(w, inputs[-1:], delta[-1:])
        return np.concatenate([earlier, last])


class LstmCell(Cell):
    def __init__(self, initial_forget_bias: float) -> None:
        self.layer = Network((3, 4), ("linear",))
        self.initial_forget_bias = initial_forget_bias

    def initialize_weights(
        self, recurrent_weight: float, rng: np.random.Generator
    ) -> Floats:
        w = super().initialize_weights(recurrent_weight, rng)
        self.layer.split_weights(w)[0][BIAS_ROW, 0] = self.initial_forget_bias
        return w

    def unroll(self, w: Floats, x: Floats) -> States:
        W, b = self.split_weights(w, x)
        inputs, h = create_inputs(x)
        C, tanh_C = np.zeros(h.shape), np.empty(x.shape[:-1])
        f, i, o, g = gates = np.empty((4, *x.shape[:-1]))
        for t in range(len(x)):
            v = split_gates(inputs[t] @ W + b).copy()
            gates[:3, t] = sigmoid(v[:3])
            g[t] = np.tanh(v[3])
            C[t + 1] = f[t] * C[t] + i[t] * g[t]
            tanh_C[t] = np.tanh(C[t + 1])
            h[t + 1] = o[t] * tanh_C[t]
        return States(inputs, h, C, tanh_C, gates)

    def backpropagate(
        self, w: Floats, states: States, e_h: Floats
    ) -> tuple[Floats, Floats]:
        (W,) = self.layer.split_input_weights(w)
        _inputs, _h, C, tanh_C, (f, i, o, g) = states
        # The slope of a sigmoid y is y (1 − y), and that of a tanh is 1 − y².
        not_f, not_i, not_o = 1 - f, 1 - i, 1 - o
        slope_C, slope_g = 1 - tanh_C**2, 1 - g**2

        e, delta = np.empty(f.shape), np.empty((*f.shape, 4))
        delta_f, delta_i, delta_o, delta_g = split_gates(delta)
        e_C = np.zeros(e_h.shape)
        for t in reversed(range(len(e))):
            # The error reaches C from the next C, and through h.
            e[t] = e_t = e_C + e_h * o[t] * slope_C[t]
            e_C = e_t * f[t]

            delta_f[t] = e_t * C[t] * f[t] * not_f[t]
            delta_i[t] = e_t * g[t] * i[t] * not_i[t]
            delta_o[t] = e_h * tanh_C[t] * o[t] * not_o[t]
            delta_g[t] = e_t * i[t] * slope_g[t]
            e_h = (delta[t] @ W.mT)[..., 0]

        # Every time adds to the gradient of the same weights.
        return e, self.sum_gradients(w, states, delta)


def train_recurrent_network(
    cell: Cell,
    w: Floats,
    test_x: Floats,
    test_d: Floats,
    config: TrainingConfig,
    rng: RandomSource,
) -> Iterator[RecurrentStep]:
    T = config.length
    batches = generate_batches(config.iteration_count, T, config.max_noise, rng)

    # [start] unroll the cell through time
    states = cell.unroll(w, test_x)
    yield Started(0, w, *evaluate_answers(w, states, test_d))

    # [] for each batch of sequences:
    for n, (x, d) in enumerate(batches):
        # [forward if rnn] each t: h ← tanh(w h + u·x + b)
        # [forward if linear] each t: h ← w h + u·x + b
        # [forward if lstm] each t: C ← f C + i C̃; h ← o tanh C
        states = cell.unroll(w, x)
        yield InputRead(n, w, T)

        # [answer] read the answer from the last h
        answer = read_answer(w, states)
        yield Answered(n, w, T)

        # [backward] send the error back through time
        _e, negative_gradient = backpropagate_answer(cell, w, states, answer, d)
        yield ErrorPropagated(n, w, 1)

        # [train] clip the gradient; update the weights
        norm = np.sqrt(np.vecdot(negative_gradient, negative_gradient))
        clip_divisor = np.fmax(1, norm / MAX_GRADIENT_NORM)[..., None]
        w = w + config.eta * negative_gradient / clip_divisor
        yield BatchLearned(n + 1, w)

    # [recall] read the sequence again
    states = cell.unroll(w, test_x)
    yield InputReread(config.iteration_count, w, T)

    # [test] test on new sequences
    E, accuracy = evaluate_answers(w, states, test_d)
    yield Evaluated(config.iteration_count, w, E, accuracy)


def read_answer(w: Floats, states: States) -> ForwardPass:
    """The readout's pass on the last h. Its output is P(the cue was +1)."""
    # BLAS would round the gradient of a strided view differently.
    return READOUT.forward(w[..., -2:], states.h[-1, ..., None].copy())


def backpropagate_answer(
    cell: Cell, w: Floats, states: States, answer: ForwardPass, d: Floats
) -> tuple[Floats, Floats]:
    """e at each time, and −∂E/∂w averaged over the sequences."""
    readout = READOUT.backward(w[..., -2:], answer, d - answer.output)
    e, cell_gradient = cell.backpropagate(w, states, readout.e[..., 0])
    gradients = [cell_gradient, readout.negative_gradient]
    return e, np.concatenate(gradients, axis=-1) / len(d)


def evaluate_answers(
    w: Floats, states: States, d: Floats
) -> tuple[PerRun, PerRun]:
    """The mean loss and the accuracy."""
    logits = read_answer(w, states).v[0]
    loss = compute_cross_entropy(logits, d).mean(axis=-1)
    accuracy = ((logits > 0) == d).mean(axis=(-2, -1))
    return unwrap_scalar(loss), unwrap_scalar(accuracy)


def create_inputs(x: Floats) -> tuple[Floats, Floats]:
    """The cell's three inputs at each time, and a view of the first, h = 0."""
    inputs = np.zeros((len(x) + 1, *x.shape[1:-1], 3))
    inputs[:-1, ..., 1] = x[..., 0]
    inputs[:-1, ..., 2] = x[..., 1]
    return inputs, inputs[..., 0]


def split_gates(values: Floats) -> Floats:
    """A view of `values` whose last axis, that of the gates, comes first."""
    return values.transpose(-1, *range(values.ndim - 1))


def record_training(
    cell: Cell, w: Floats, config: TrainingConfig, rng: RandomSource
) -> Iterator[RecurrentStep]:
    """Draw the test set and train.

    Keep the passes before and after training, and evaluate some updates.
    """
    x, d = draw_sequences(TEST_SIZE, config.length, config.max_noise, rng)
    for step in train_recurrent_network(cell, w, x, d, config, rng):
        if not isinstance(step, BatchLearned):
            if step.iteration in (0, config.iteration_count):
                yield step
        elif should_evaluate(step.iteration, config.iteration_count):
            E, accuracy = evaluate_answers(step.w, cell.unroll(step.w, x), d)
            yield WeightsUpdated(step.iteration, step.w, E, accuracy)


def should_evaluate(iteration: int, iteration_count: int) -> bool:
    """True for the last iteration, and for at most four per doubling."""
    if iteration == iteration_count:
        return True
    return should_record_iteration(iteration, 0) and iteration.bit_count() <= 2


def expand_time_steps(step: RecurrentStep, length: int) -> list[RecurrentStep]:
    """A step for each time if `step` is a whole pass, or else only `step`."""
    if isinstance(step, InputRead | InputReread):
        return [replace(step, t=t) for t in range(1, length + 1)]
    if isinstance(step, ErrorPropagated):
        return [replace(step, t=t) for t in range(length - 1, 0, -1)]
    return [step]
