"""Backpropagation (Rumelhart, Hinton and Williams, 1986), in the
symbols of Haykin, Neural Networks and Learning Machines, chapter 4.

x      the inputs, with a row for each example
d      the desired outputs, with a row for each example
w      all the weights and biases, as one vector; delta_w is Δw
b      a unit's bias
v, y   its weighted sum, and its output φ(v)
e      d − y at an output unit; at a hidden unit, Σ δ w over the
       next layer
delta  δ = e φ′(v), the local gradient
eta    η, the learning rate
alpha  α, the momentum
lam    λ, the weight decay, which does not apply to biases
E      the mean over the examples of ½ Σ e², or of the cross-entropy

Several runs can train at once, along a leading axis of every array.
`find_runs` lists those for which a condition holds.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from passo.algorithms.arrays import (
    Floats,
    Ints,
    copy_read_only,
    should_record_iteration,
)
from passo.algorithms.network.layers import BackwardPass, ForwardPass, Network
from passo.algorithms.network.training import (
    compute_cross_entropy,
    has_diverged,
)
from passo.algorithms.run_axis import (
    PerRun,
    RandomSource,
    Stop,
    choose_per_run,
    find_runs,
    take_rows,
    unwrap_scalar,
)
from passo.algorithms.steps import Step

Loss = Literal["squared", "cross-entropy"]
DETAILED_EPOCHS = 8  # later epochs are recorded at growing intervals


@dataclass(frozen=True)
class TrainingConfig:
    eta: PerRun
    max_epochs: int
    batch_size: int
    loss: Loss = "squared"
    alpha: PerRun = 0
    lam: PerRun = 0
    is_l1_penalty: bool = False
    dropout_rate: float = 0
    # Epochs without a lower validation error. 0 disables early stopping.
    patience: int = 0
    error_goal: float = 0


class Dataset(NamedTuple):
    x: Floats
    d: Floats
    training_rows: Ints
    validation_rows: Ints  # may be empty


class Checkpoint(NamedTuple):
    """The values of the fields of `BackpropagationStep`, after an epoch."""

    epoch: PerRun
    w: Floats
    E: PerRun
    validation_error: PerRun


class BatchUpdate(NamedTuple):
    """The variables of `train_network` after one update. It is not a step."""

    checkpoint: Checkpoint  # from the end of the previous epoch
    batch: Ints
    forward_pass: ForwardPass
    backward_pass: BackwardPass
    delta_w: Floats


class UpdateTrace(NamedTuple):
    """One update. Its lists, by layer, are for the batch's first example."""

    example: PerRun  # the row of that example
    batch_size: int
    v: list[Floats]
    y: list[Floats]  # starts with the inputs
    masks: list[Floats]  # empty without dropout
    delta: list[Floats]
    negative_gradient: Floats  # the mean over the batch, without weight decay
    previous_delta_w: Floats
    delta_w: Floats


class TracedUpdate(NamedTuple):
    """An update that `generate_traced_steps` replays unit by unit."""

    checkpoint: Checkpoint
    trace: UpdateTrace


class BackpropagationStep(Step):
    epoch: int  # the last complete one, after which the errors were measured
    w: Floats
    E: float  # on the training rows
    validation_error: float  # NaN without validation rows


class Started(BackpropagationStep, tag="start"):
    pass


class TracedStep(BackpropagationStep):
    """A part of the update that is recorded unit by unit."""

    trace: UpdateTrace


class ExamplePresented(TracedStep, tag="example"):
    pass


class ErrorComputed(TracedStep, tag="error"):
    pass


class UnitStep(TracedStep):
    layer: int  # 0 is the first layer after the inputs
    unit: int


class OutputComputed(UnitStep, tag="forward"):
    pass


class DeltaComputed(UnitStep, tag="backward"):
    pass


class WeightsUpdated(UnitStep, tag="update"):
    pass


class EpochCompleted(BackpropagationStep, tag="epoch"):
    pass


class Converged(BackpropagationStep, tag="converged"):
    pass


class Diverged(BackpropagationStep, tag="diverged"):
    pass


class StoppedEarly(BackpropagationStep, tag="early"):
    best_epoch: int  # the epoch whose weights and errors are restored


class LimitReached(BackpropagationStep, tag="limit"):
    best_epoch: int  # the epoch with the lowest validation error


TrainingEvent = BackpropagationStep | BatchUpdate | Stop[BackpropagationStep]
# What is recorded at once: consecutive steps, or an update to trace.
Record = list[BackpropagationStep] | TracedUpdate


def train_network(
    network: Network,
    initial_weights: Floats | None,
    data: Dataset,
    config: TrainingConfig,
    rng: RandomSource,
) -> Iterator[TrainingEvent]:
    """`initial_weights`, if given, replace the random ones."""
    eta, alpha = np.array(config.eta), np.array(config.alpha)
    patience = config.patience or np.inf
    lam = config.lam * create_decay_mask(network)

    # [start] w ← small random weights
    w = network.initialize_weights(rng)
    if initial_weights is not None:
        w = initial_weights
    delta_w = np.zeros_like(w)
    latest = best = evaluate_weights(network, w, data, config.loss, 0)
    yield Started(*latest)

    # [epoch] for each epoch, for each batch:
    for epoch in range(1, config.max_epochs + 1):
        for batch in create_batches(data, config.batch_size, epoch, rng):
            # [example] y ← the inputs
            x, d = take_rows(data.x, batch), take_rows(data.d, batch)
            example_count = batch.shape[-1]
            masks = draw_dropout_masks(network, example_count, config, rng)

            # [forward] v ← b + Σ w y;  y ← φ(v)
            forward_pass = network.forward(w, x, masks)

            # [error] e ← d − y
            e = d - forward_pass.output

            # [backward] δ ← e φ′(v);  send back e ← Σ δ w
            delta = compute_output_delta(network, forward_pass, e, config.loss)
            backward_pass = network.backward(w, forward_pass, delta)

            # [update if plain] Δw ← η δ y
            # [update if momentum] Δw ← α Δw + η δ y
            # [update if decay] Δw ← α Δw + η (δ y − λ w)
            # [update if lasso] Δw ← α Δw + η (δ y − λ sgn w)
            # δ y is the negative gradient, averaged over the batch.
            negative_gradient = backward_pass.negative_gradient / example_count
            decay = lam * (np.sign(w) if config.is_l1_penalty else w)
            delta_w = alpha * delta_w + eta * (negative_gradient - decay)
            w = w + delta_w
            yield BatchUpdate(
                latest, batch, forward_pass, backward_pass, delta_w
            )

            # [diverged] if the weights blow up: stop
            if runs := find_runs(has_diverged(w)):
                yield Stop(runs, Diverged(*latest))

        latest = evaluate_weights(network, w, data, config.loss, epoch)
        has_improved = latest.validation_error < best.validation_error
        best = choose_per_run(has_improved, latest, best)

        # [converged] if E is small enough: stop
        if runs := find_runs(config.error_goal > latest.E):
            yield Stop(runs, Converged(*latest))

        yield EpochCompleted(*latest)

        # [early if early] if validation stalls: keep the best w
        if runs := find_runs(epoch - best.epoch >= patience):
            restored = best._replace(epoch=epoch)
            yield Stop(runs, StoppedEarly(*restored, best.epoch))

    # [limit] out of epochs: stop
    yield LimitReached(*latest, best.epoch)


def create_batches(
    data: Dataset, batch_size: int, epoch: int, rng: RandomSource
) -> list[Ints]:
    """The shuffled training rows. Online learning's first epoch is in order."""
    rows = data.training_rows
    if epoch > 1 or batch_size > 1:
        rows = rng.permutation(rows)
    starts = range(0, rows.shape[-1], batch_size)
    return [rows[..., start : start + batch_size] for start in starts]


def draw_dropout_masks(
    network: Network,
    example_count: int,
    config: TrainingConfig,
    rng: RandomSource,
) -> list[Floats]:
    """For each hidden layer, 0 for a dropped unit and otherwise 1 / (1 − rate).

    The scaling keeps each unit's expected output, so prediction needs none.
    """
    rate = config.dropout_rate
    if not rate:
        return []
    return [
        (rng.random((example_count, unit_count)) >= rate) / (1 - rate)
        for unit_count in network.sizes[1:-1]
    ]


def create_decay_mask(network: Network) -> Floats:
    """A vector like w, with 0 for each bias and 1 for each other weight."""
    mask = np.ones(network.weight_count)
    for W in network.split_weights(mask):
        W[0] = 0
    return mask


def compute_output_delta(
    network: Network, forward_pass: ForwardPass, e: Floats, loss: Loss
) -> Floats:
    """The output layer's δ. With the cross-entropy, φ′ cancels and δ = e."""
    return network.compute_delta(forward_pass, e) if loss == "squared" else e


def compute_losses(forward_pass: ForwardPass, d: Floats, loss: Loss) -> Floats:
    """Each example's loss, shape (examples,)."""
    if loss == "squared":
        return np.asarray(((d - forward_pass.output) ** 2).sum(axis=-1) / 2)
    return compute_cross_entropy(forward_pass.v[-1], d)


def evaluate_weights(
    network: Network, w: Floats, data: Dataset, loss: Loss, epoch: int
) -> Checkpoint:
    """Measures the training and validation errors of `w`, without dropout."""
    losses = compute_losses(network.forward(w, data.x), data.d, loss)
    E = compute_mean_loss(losses, data.training_rows)
    validation_error = compute_mean_loss(losses, data.validation_rows)
    return Checkpoint(epoch, copy_read_only(w), E, validation_error)


def compute_mean_loss(losses: Floats, rows: Ints) -> PerRun:
    """The mean of `losses` over `rows`, or NaN if there are none."""
    if not rows.size:
        return np.nan
    total = np.add.reduce(take_rows(losses, rows), -1)
    return unwrap_scalar(total) / rows.shape[-1]


def select_records(
    events: Iterable[TrainingEvent], max_epochs: int, traced_epoch: int
) -> Iterator[Record | Stop[Record]]:
    """Keeps some epochs, and the first update of `traced_epoch` unless it is 0.

    The epoch that triggers early stopping is always kept.
    """
    previous_update = None
    skipped_steps: list[BackpropagationStep] = []
    for event in events:
        if isinstance(event, BatchUpdate):
            if event.checkpoint.epoch + 1 == traced_epoch:
                yield trace_update(event, previous_update)
                traced_epoch = 0
            previous_update = event
        elif isinstance(event, Stop):
            if isinstance(event.step, StoppedEarly):
                yield Stop(event.runs, [*skipped_steps, event.step])
            else:
                yield Stop(event.runs, [event.step])
        elif isinstance(event, EpochCompleted) and not should_record_epoch(
            event.epoch, max_epochs, traced_epoch
        ):
            skipped_steps = [event]
        else:
            skipped_steps = []
            yield [event]


def should_record_epoch(epoch: int, max_epochs: int, traced_epoch: int) -> bool:
    """`epoch` counts from 1. The last one is recorded as `LimitReached`."""
    return epoch < max_epochs and (
        should_record_iteration(epoch, DETAILED_EPOCHS)
        or epoch == traced_epoch - 1
    )


def trace_update(
    update: BatchUpdate, previous_update: BatchUpdate | None
) -> TracedUpdate:
    checkpoint, batch, forward_pass, backward_pass, delta_w = update
    previous_delta_w = np.zeros_like(delta_w)
    if previous_update:
        previous_delta_w = previous_update.delta_w
    trace = create_trace(
        batch, forward_pass, backward_pass, previous_delta_w, delta_w
    )
    return TracedUpdate(checkpoint, trace)


def create_trace(
    batch: Ints,
    forward_pass: ForwardPass,
    backward_pass: BackwardPass,
    previous_delta_w: Floats,
    delta_w: Floats,
) -> UpdateTrace:
    """Records an update, with the unit values of the first row of `batch`."""
    batch_size = batch.shape[-1]
    return UpdateTrace(
        example=unwrap_scalar(batch.take(0, axis=-1)),
        batch_size=batch_size,
        v=copy_first_rows(forward_pass.v),
        y=copy_first_rows(forward_pass.y),
        masks=copy_first_rows(forward_pass.masks),
        delta=copy_first_rows(backward_pass.delta),
        negative_gradient=backward_pass.negative_gradient / batch_size,
        previous_delta_w=previous_delta_w,
        delta_w=delta_w,
    )


def copy_first_rows(layers: Iterable[Floats]) -> list[Floats]:
    return [copy_read_only(layer[..., 0, :]) for layer in layers]


def expand_record(
    network: Network, record: Record
) -> Iterable[BackpropagationStep]:
    """The steps of one run's `record`."""
    if isinstance(record, TracedUpdate):
        return generate_traced_steps(network, *record)
    return record


def generate_traced_steps(
    network: Network, checkpoint: Checkpoint, trace: UpdateTrace
) -> Iterator[TracedStep]:
    """Replays the update `trace` unit by unit, from `checkpoint`'s weights."""
    layers = list(enumerate(network.sizes[1:]))
    forward_order = [(k, j) for k, size in layers for j in range(size)]
    backward_order = [(k, j) for k, size in layers[::-1] for j in range(size)]

    yield ExamplePresented(*checkpoint, trace)
    for k, j in forward_order:
        yield OutputComputed(*checkpoint, trace, k, j)
    yield ErrorComputed(*checkpoint, trace)
    for k, j in backward_order:
        yield DeltaComputed(*checkpoint, trace, k, j)

    w = checkpoint.w.copy()
    for k, j in backward_order:
        # The last axis holds a maxout unit's several weighted sums.
        shape = (network.weight_shapes[k][0], network.sizes[k + 1], -1)
        W = network.split_weights(w)[k].reshape(shape)
        W[:, j] += network.split_weights(trace.delta_w)[k].reshape(shape)[:, j]
        updated = checkpoint._replace(w=copy_read_only(w))
        yield WeightsUpdated(*updated, trace, k, j)
