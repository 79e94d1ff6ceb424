"""McCulloch and Pitts's neuron (1943), and five learning rules after
Zurada, Introduction to Artificial Neural Systems, section 2.5.

x    the inputs; n counts the examples presented so far
w    a neuron's weights
net  the weighted sum w·x
T    the threshold: the neuron fires when net reaches it
o    its output, 0 or 1
f    the activation function of a neuron that learns: tanh
d    the desired output, −1 or +1
r    the learning signal, in w ← w + η r x
eta  η, the learning rate
W    a row w for each neuron; only winner-take-all has several
m    the index of the neuron that learns from x
"""

import math
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from passo.algorithms.arrays import (
    Floats,
    argmax_with_tolerance,
    copy_read_only,
)
from passo.algorithms.precision import sum_terms
from passo.algorithms.steps import Step

Rule = Literal["hebb", "delta", "widrow-hoff", "correlation", "winner"]
DETAILED_UPDATES = 8  # the first updates also record their net and signal
RECORDED_UPDATES = 45  # after these, only the end of each epoch is recorded
# A run diverges once a weight exceeds this limit and this multiple of |x|.
MAX_WEIGHT, MAX_WEIGHT_TO_INPUT_RATIO = 1e15, 1e9


class GateStep(Step):
    """A step of `threshold_unit`."""


class GateStarted(GateStep, tag="start"):
    pass


class RowStep(GateStep):
    n: int
    x: Floats
    net: float
    o: int  # the latest output, so the previous row's in a `SumComputed`


class SumComputed(RowStep, tag="sum"):
    pass


class OutputComputed(RowStep, tag="fire"):
    pass


class GateFinished(GateStep, tag="finished"):
    outputs: tuple[int, ...]


class RuleStep(Step):
    """A step of `learn_weights`."""

    W: Floats
    n: int


class RuleStarted(RuleStep, tag="start"):
    pass


class NetComputed(RuleStep, tag="net"):
    x: Floats
    nets: Floats  # for each neuron


class SignalStep(RuleStep):
    """The latest example, and the response of the neuron m to it."""

    x: Floats
    m: int
    net: float
    r: float


class SignalComputed(SignalStep, tag="signal"):
    pass


class UpdateStep(SignalStep):
    """A step whose W includes the update for its example."""


class WeightsUpdated(UpdateStep, tag="update"):
    pass


class EpochCompleted(UpdateStep, tag="epoch"):
    pass


class RuleFinished(UpdateStep, tag="finished"):
    pass


class Diverged(RuleStep, tag="diverged"):
    """Its W is from before update n, which is not applied."""


class State(NamedTuple):
    """The variables of `learn_weights`, cheaper to build than a `step_type`."""

    step_type: type[NetComputed | SignalStep]
    W: Floats
    n: int
    x: Floats
    nets: Floats
    m: int = 0  # m and r are not yet known at `NetComputed`
    r: float = 0


def threshold_unit(
    rows: Floats, w: Floats, T: float, has_loop: bool
) -> Iterator[GateStep]:
    """With `has_loop`, the last weight's input is the previous output."""
    # [start] fix the weights and the threshold T
    o = 0
    outputs = []
    yield GateStarted()

    # [ if gate] for each row of inputs:
    # [ if memory] at each tick of the clock:
    for n, row in enumerate(rows, 1):
        # [sum if gate] sum ← Σ w x
        # [sum if memory] sum ← Σ w x, with the last o as an x
        x = np.append(row, o) if has_loop else row
        net = sum_terms(w * x)
        yield SumComputed(n, x, net, o)

        # [fire] o ← 1 if sum ≥ T, else 0
        o = 1 if net >= T else 0
        outputs.append(o)
        yield OutputComputed(n, x, net, o)

    # [finished] return the outputs
    yield GateFinished(tuple(outputs))


def learn_weights(
    rule: Rule,
    initial_W: Floats,
    inputs: Floats,
    targets: Floats,
    eta: float,
    epoch_count: int,
) -> Iterator[RuleStep | State]:
    max_weight = compute_weight_limit(inputs)

    # [start] w ← the first weights
    W = copy_read_only(initial_W)
    n = 0
    yield RuleStarted(W, n)

    # [epoch] for each epoch, for each example:
    for _epoch in range(epoch_count):
        for x, d in zip(inputs, targets.tolist(), strict=True):
            n += 1

            # [net] net ← w·x
            nets = W @ x
            yield State(NetComputed, W, n, x, nets)

            # [signal if hebb] r ← f(net)
            # [signal if delta] r ← (d − f(net)) f′(net)
            # [signal if widrow-hoff] r ← d − net
            # [signal if correlation] r ← d
            # [signal if winner] m ← the neuron with the highest net
            m = int(argmax_with_tolerance(nets)) if rule == "winner" else 0
            net = float(nets[m])
            r = compute_signal(rule, net, d)
            yield State(SignalComputed, W, n, x, nets, m, r)

            # [update if hebb|delta|widrow-hoff|correlation] w ← w + η r x
            # [update if winner] wₘ ← wₘ + η (x − wₘ)
            direction = x - W[m] if rule == "winner" else r * x
            new_W = W.copy()
            new_W[m] += eta * direction

            # [diverged] if the weights blow up: stop
            if np.abs(new_W).max() > max_weight:
                yield Diverged(W, n)
                return

            W = new_W
            yield State(WeightsUpdated, W, n, x, nets, m, r)

        yield State(EpochCompleted, W, n, x, nets, m, r)

    # [finished] return w
    yield RuleFinished(W, n, x, m, net, r)


def compute_signal(rule: Rule, net: float, d: float) -> float:
    """The learning signal r."""
    f = math.tanh(net)
    match rule:
        case "hebb":
            return f
        case "delta":
            return (d - f) * (1 - f * f)
        case "widrow-hoff":
            return d - net
        case "correlation":
            return d
        case "winner":
            return 1.0


def compute_weight_limit(inputs: Floats) -> float:
    """The magnitude beyond which a weight has diverged."""
    max_input = float(np.abs(inputs).max())
    return max(MAX_WEIGHT, MAX_WEIGHT_TO_INPUT_RATIO * max_input)


def select_recorded_steps(
    states: Iterable[RuleStep | State], update_count: int
) -> Iterator[RuleStep]:
    """Builds the steps of the first updates, and then one for each epoch.

    The epoch that ends at `update_count` is recorded as `RuleFinished`.
    """
    for state in states:
        if not isinstance(state, State):
            yield state
        elif state.step_type is EpochCompleted:
            if RECORDED_UPDATES < state.n < update_count:
                yield create_step(state)
        elif state.step_type is WeightsUpdated:
            if state.n <= RECORDED_UPDATES:
                yield create_step(state)
        elif state.n <= DETAILED_UPDATES:
            yield create_step(state)


def create_step(state: State) -> RuleStep:
    step_type, W, n, x, nets, m, r = state
    if issubclass(step_type, NetComputed):
        return NetComputed(copy_read_only(W), n, x, nets)
    return step_type(copy_read_only(W), n, x, m, float(nets[m]), r)
