"""A generative adversarial network on a line (Goodfellow et al., 2014).

x     a point: real, or a fake G(z)
z     noise, uniform from −1 to 1
G     the generator, from z to a fake x
D     the discriminator: the probability that an x is real
g, d  the weights of G and of D, each as one vector
eta   η, a learning rate
t     the round, from 1

A batch of x or z has the shape (batch size, 1). To train several runs at once,
every array has one more leading axis: see `run_axis`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from passo.algorithms.arrays import Floats, should_record_iteration
from passo.algorithms.network.layers import (
    ForwardPass,
    create_multilayer_network,
)
from passo.algorithms.run_axis import PerRun, RandomSource
from passo.algorithms.steps import Step

Loss = Literal["non-saturating", "minimax"]
G = create_multilayer_network(1, [12], "tanh", 1, "linear")
D = create_multilayer_network(1, [16], "tanh", 1, "sigmoid")
BATCH_SIZE = 64
DETAILED_ROUND_COUNT = 3


class GanStep(Step):
    t: int
    g: Floats
    d: Floats


class Started(GanStep, tag="start"): ...


class BatchStep(GanStep):
    real: Floats
    z: Floats


class BatchDrawn(BatchStep, tag="draw"): ...


class DiscriminatorUpdated(BatchStep, tag="discriminate"): ...


class GeneratorUpdated(BatchStep, tag="generate"): ...


class Finished(GanStep, tag="finished"): ...


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    round_count: int
    eta_d: PerRun
    eta_g: PerRun
    d_update_count: int  # per round
    g_update_count: int
    loss: Loss  # the generator's
    initial_center: PerRun  # G(0) before training


def train_gan(
    draw_real: Callable[[int], Floats],
    config: TrainingConfig,
    rng: RandomSource,
) -> Iterator[GanStep]:
    # [start] G, D ← random weights
    g, d = initialize_weights(config.initial_center, rng)
    yield Started(0, g, d)

    # [] for each round:
    for t in range(1, config.round_count + 1):
        # [draw] draw real x, and noise z
        real = draw_real(BATCH_SIZE)
        z = draw_noise(BATCH_SIZE, rng)
        yield BatchDrawn(t, g, d, real, z)

        # [discriminate] D climbs ln D(x) + ln(1 − D(G(z)))
        g_pass = G.forward(g, z)
        for _ in range(config.d_update_count):
            gradient = compute_discriminator_gradient(d, real, g_pass.output)
            d = d + config.eta_d * gradient
        yield DiscriminatorUpdated(t, g, d, real, z)

        # [generate if non-saturating] G climbs ln D(G(z))
        # [generate if minimax] G descends ln(1 − D(G(z)))
        for update in range(config.g_update_count):
            if update > 0:
                g_pass = G.forward(g, z)
            gradient = compute_generator_gradient(g, d, g_pass, config.loss)
            g = g + config.eta_g * gradient
        yield GeneratorUpdated(t, g, d, real, z)

    # [finished] return G
    yield Finished(config.round_count, g, d)


def compute_discriminator_gradient(
    d: Floats, real: Floats, fake: Floats
) -> Floats:
    """The gradient in d of mean ln D(real) + mean ln(1 − D(fake))."""
    count: int = real.shape[-2]
    d_pass = D.forward(d, np.concatenate([real, fake], axis=-2))
    labels = np.zeros((2 * count, 1))
    labels[:count] = 1
    delta = labels - d_pass.output
    return D.backward(d, d_pass, delta).negative_gradient / count


def compute_generator_gradient(
    g: Floats, d: Floats, g_pass: ForwardPass, loss: Loss
) -> Floats:
    """The gradient in g of the mean objective that G maximises.

    `g_pass` is `G.forward(g, z)`.
    """
    count: int = g_pass.output.shape[-2]
    delta = compute_input_gradient(d, g_pass.output, loss)
    return G.backward(g, g_pass, delta).negative_gradient / count


def compute_input_gradient(d: Floats, fake: Floats, loss: Loss) -> Floats:
    """The derivative in x of G's objective, at each `fake`.

    The objective is ln D(x), or −ln(1 − D(x)) for the minimax loss,
    whose derivative vanishes where D(x) is near 0.
    """
    d_pass = D.forward(d, fake)
    probability = d_pass.output
    delta = probability if loss == "minimax" else 1 - probability
    return D.compute_input_error(d, d_pass, delta)


def draw_noise(count: int, rng: RandomSource) -> Floats:
    """One z from each of `count` equal intervals of [−1, 1), in order."""
    intervals = np.arange(count, dtype=float)[:, None]
    return (intervals + rng.random((count, 1))) / (count / 2) - 1


def initialize_weights(
    center: PerRun, rng: RandomSource
) -> tuple[Floats, Floats]:
    """Random g and d, such that G is increasing and G(0) = `center`."""
    g = G.initialize_weights(rng)
    d = D.initialize_weights(rng)

    # Larger first-layer weights spread the hidden units along the line.
    g_hidden, g_output = G.split_weights(g)
    d_hidden, _d_output = D.split_weights(d)
    g_hidden *= 4
    d_hidden *= [[6], [3]]

    signs = np.sign(g_hidden[..., 1, :])
    g_output[..., 1:, 0] = 0.25 * np.abs(g_output[..., 1:, 0]) * signs
    g_output[..., 0, :] += center - G.predict(g, np.zeros((1, 1)))[..., 0]
    return g, d


def should_record_step(step: GanStep, round_count: int) -> bool:
    """The first rounds are recorded in full, and then ever fewer updates."""
    if isinstance(step, BatchDrawn):
        return step.t <= DETAILED_ROUND_COUNT
    is_last_round = step.t == round_count
    return is_last_round or should_record_iteration(
        step.t, DETAILED_ROUND_COUNT
    )
