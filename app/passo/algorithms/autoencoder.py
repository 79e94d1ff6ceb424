"""Autoencoders, after Goodfellow, Bengio and Courville, Deep Learning,
chapter 14 and section 20.10.3.

x        the examples, one to a row
x_tilde  x̃, the encoder's input: x, plus noise if it is denoising
f, g     the encoder and the decoder
w        the weights of f and then of g, as one vector
z        the code
x_hat    x̂ = g(z), the reconstruction
mu       μ, the mean of a variational code; otherwise z itself
sigma    σ, the deviation of a variational code; otherwise 0
epsilon  ε, standard normal noise, in x̃ or in z = μ + σ ε
L        the loss: the error ‖x − x̂‖², plus β times a penalty
beta     β; the penalty is Σ z for a sparse code,
         and KL(N(μ, σ²) ‖ N(0, 1)) for a variational one
t        the number of updates so far

Several runs can train at once, along a leading axis of every array,
which `...` stands for.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from passo.algorithms.arrays import Floats, should_record_iteration
from passo.algorithms.network.layers import (
    ForwardPass,
    Network,
    create_multilayer_network,
)
from passo.algorithms.network.training import (
    Adam,
    compute_rate_decay,
    sample_batch,
)
from passo.algorithms.run_axis import (
    PerRun,
    RandomSource,
    take_rows,
    unwrap_scalar,
)
from passo.algorithms.steps import Step

Kind = Literal["plain", "linear", "denoising", "sparse", "variational"]
Evaluator = Callable[[Floats], tuple[PerRun, PerRun]]
HIDDEN_SIZE = 8
BATCH_SIZE = 128
LEARNING_RATE = 0.04
GENERATED_POINT_COUNT = 60
DETAILED_ITERATION_COUNT = 4


class AutoencoderStep(Step):
    iteration: int  # the number of updates so far
    w: Floats


class ForwardStep(AutoencoderStep):
    """One stage of a forward pass."""


class Corrupted(ForwardStep, tag="corrupt"): ...


class Encoded(ForwardStep, tag="encode"): ...


class Sampled(ForwardStep, tag="sample"): ...


class Decoded(ForwardStep, tag="decode"): ...


class LossComputed(ForwardStep, tag="loss"): ...


class BatchLearned(AutoencoderStep, tag="train"):
    """An update. If recorded, it is evaluated and becomes `WeightsUpdated`."""


class EvaluatedStep(AutoencoderStep):
    """A step with the mean error and penalty over all the examples."""

    error: float
    penalty: float


class Started(EvaluatedStep, tag="start"): ...


class WeightsUpdated(EvaluatedStep, tag="train"): ...


class Generated(EvaluatedStep, tag="generate"):
    x_hat: Floats  # the new points


class Finished(EvaluatedStep, tag="finished"): ...


class Encoding(NamedTuple):
    forward_pass: ForwardPass
    mu: Floats
    sigma: Floats


class AutoencoderPass(NamedTuple):
    """The values of a forward pass. Each array has a row for each example."""

    encoding: Encoding
    z: Floats
    decoding: ForwardPass
    error: Floats
    penalty: Floats
    L: Floats

    @property
    def x_tilde(self) -> Floats:
        return self.encoding.forward_pass.y[0]

    @property
    def x_hat(self) -> Floats:
        return self.decoding.output


@dataclass(frozen=True)
class Autoencoder:
    """An architecture for points in the plane. It holds no weights."""

    kind: Kind
    code_size: int
    noise: float = 0  # the standard deviation of a denoising input's noise
    beta: float = 0

    @cached_property
    def encoder(self) -> Network:
        """A variational encoder outputs μ and then ln σ."""
        if self.kind == "linear":
            return Network((2, self.code_size), ("linear",))
        if self.kind == "sparse":
            return Network((2, self.code_size), ("relu",))
        output_count = self.code_size * (2 if self.kind == "variational" else 1)
        return Network((2, HIDDEN_SIZE, output_count), ("tanh", "linear"))

    @cached_property
    def decoder(self) -> Network:
        hidden_sizes = self.encoder.sizes[1:-1]
        return create_multilayer_network(
            self.code_size, hidden_sizes, "tanh", 2, "linear"
        )

    def initialize_weights(self, rng: RandomSource) -> Floats:
        encoder_weights = self.encoder.initialize_weights(rng)
        decoder_weights = self.decoder.initialize_weights(rng)
        return np.concatenate([encoder_weights, decoder_weights], axis=-1)

    def get_decoder_weights(self, w: Floats) -> Floats:
        return w[..., self.encoder.weight_count :]

    def draw_noise(self, count: int, rng: RandomSource) -> Floats:
        """ε for `count` examples, rounded for arithmetic by hand."""
        column_count = 2 if self.kind == "denoising" else self.code_size
        return rng.normal(size=(count, column_count)).round(2)

    def corrupt_input(self, x: Floats, epsilon: Floats) -> Floats:
        return x + self.noise * epsilon

    def encode(self, w: Floats, x_tilde: Floats) -> Encoding:
        forward_pass = self.encoder.forward(w, x_tilde)
        mu = forward_pass.output[..., : self.code_size]
        if self.kind == "variational":
            log_sigma = forward_pass.output[..., self.code_size :]
            return Encoding(forward_pass, mu, np.exp(log_sigma))
        return Encoding(forward_pass, mu, np.zeros(mu.shape))

    def sample_code(self, encoding: Encoding, epsilon: Floats) -> Floats:
        return encoding.mu + encoding.sigma * epsilon

    def decode(self, w: Floats, z: Floats) -> ForwardPass:
        return self.decoder.forward(self.get_decoder_weights(w), z)

    def compute_error(self, x: Floats, x_hat: Floats) -> Floats:
        return np.asarray(((x - x_hat) ** 2).sum(axis=-1))

    def compute_penalty(self, encoding: Encoding, z: Floats) -> Floats:
        if self.kind == "sparse":
            return np.asarray(z.sum(axis=-1))
        if self.kind == "variational":
            forward_pass, mu, sigma = encoding
            log_sigma = forward_pass.output[..., self.code_size :]
            divergences = (mu**2 + sigma**2 - 1) / 2 - log_sigma
            return np.asarray(divergences.sum(axis=-1))
        return np.zeros(z.shape[:-1])

    def compute_loss(self, error: Floats, penalty: Floats) -> Floats:
        return error + self.beta * penalty

    def forward(self, w: Floats, x: Floats, epsilon: Floats) -> AutoencoderPass:
        """All the stages that `train_autoencoder` runs one by one."""
        x_tilde = x
        if self.kind == "denoising":
            x_tilde = self.corrupt_input(x, epsilon)
        encoding = self.encode(w, x_tilde)
        z = encoding.mu
        if self.kind == "variational":
            z = self.sample_code(encoding, epsilon)
        decoding = self.decode(w, z)
        error = self.compute_error(x, decoding.output)
        penalty = self.compute_penalty(encoding, z)
        L = self.compute_loss(error, penalty)
        return AutoencoderPass(encoding, z, decoding, error, penalty, L)

    def evaluate_weights(
        self, w: Floats, x: Floats, epsilon: Floats
    ) -> tuple[PerRun, PerRun]:
        """The mean error and the mean penalty over the examples `x`."""
        values = self.forward(w, x, epsilon)
        return (
            unwrap_scalar(values.error.mean(axis=-1)),
            unwrap_scalar(values.penalty.mean(axis=-1)),
        )

    def backward(self, w: Floats, x: Floats, values: AutoencoderPass) -> Floats:
        """−∂L/∂w, averaged over the examples `x` that gave `values`."""
        decoder_gradients = self.decoder.backward(
            self.get_decoder_weights(w), values.decoding, 2 * (x - values.x_hat)
        )

        # e is −∂L/∂y, for the encoder's outputs y.
        encoder_pass, mu, sigma = values.encoding
        e = decoder_gradients.e
        if self.kind == "sparse":
            e = e - self.beta
        elif self.kind == "variational":
            e_mu = e - self.beta * mu
            e_log_sigma = e * (values.z - mu) - self.beta * (sigma**2 - 1)
            e = np.concatenate([e_mu, e_log_sigma], axis=-1)

        delta = self.encoder.compute_delta(encoder_pass, e)
        encoder_gradients = self.encoder.backward(w, encoder_pass, delta)
        gradients = [
            encoder_gradients.negative_gradient,
            decoder_gradients.negative_gradient,
        ]
        return np.asarray(np.concatenate(gradients, axis=-1) / x.shape[-2])


def train_autoencoder(
    model: Autoencoder,
    examples: Floats,
    iteration_count: int,
    evaluate: Evaluator,
    rng: RandomSource,
    generation_rng: RandomSource,
) -> Iterator[AutoencoderStep]:
    """`evaluate(w)` gives the mean error and the mean penalty."""
    # [start] w ← small random weights
    w = model.initialize_weights(rng)
    yield Started(0, w, *evaluate(w))

    adam = Adam(LEARNING_RATE)
    # [] for each iteration:
    for t in range(iteration_count):
        batch = sample_batch(examples.shape[-2], BATCH_SIZE, rng)
        x = take_rows(examples, batch)
        epsilon = model.draw_noise(x.shape[-2], rng)

        x_tilde = x
        # [corrupt if denoising] x̃ ← x + noise
        if model.kind == "denoising":
            x_tilde = model.corrupt_input(x, epsilon)
            yield Corrupted(t, w)

        # [encode if plain|linear|sparse] z ← f(x)
        # [encode if denoising] z ← f(x̃)
        # [encode if variational] μ, σ ← f(x)
        encoding = model.encode(w, x_tilde)
        z = encoding.mu
        yield Encoded(t, w)

        # [sample if variational] z ← μ + σ ε
        if model.kind == "variational":
            z = model.sample_code(encoding, epsilon)
            yield Sampled(t, w)

        # [decode] x̂ ← g(z)
        decoding = model.decode(w, z)
        x_hat = decoding.output
        yield Decoded(t, w)

        # [loss if plain|linear|denoising] L ← ‖x − x̂‖²
        # [loss if sparse] L ← ‖x − x̂‖² + β Σ z
        # [loss if variational] L ← ‖x − x̂‖² + β KL
        error = model.compute_error(x, x_hat)
        penalty = model.compute_penalty(encoding, z)
        L = model.compute_loss(error, penalty)
        yield LossComputed(t, w)

        # [train] move w down the gradient of L
        values = AutoencoderPass(encoding, z, decoding, error, penalty, L)
        adam.eta = LEARNING_RATE * compute_rate_decay(t + 1, iteration_count)
        w = adam.update_weights(w, model.backward(w, x, values))
        yield BatchLearned(t + 1, w)

    # [generate if variational] decode new z drawn from N(0, 1)
    if model.kind == "variational":
        z = generation_rng.normal(size=(GENERATED_POINT_COUNT, model.code_size))
        x_hat = model.decode(w, z).output
        yield Generated(iteration_count, w, *evaluate(w), x_hat)
        return

    # [finished if plain|linear|denoising|sparse] return f and g
    yield Finished(iteration_count, w, *evaluate(w))


def should_evaluate(iteration: int, iteration_count: int) -> bool:
    return iteration == iteration_count or should_record_iteration(
        iteration, DETAILED_ITERATION_COUNT
    )


def select_recorded_steps(
    steps: Iterable[AutoencoderStep], iteration_count: int, evaluate: Evaluator
) -> Iterator[AutoencoderStep]:
    """Evaluate and keep some updates, at growing intervals.

    Keep the first forward pass, and repeat it with the final weights.
    """
    first_pass: list[ForwardStep] = []
    for step in steps:
        if isinstance(step, BatchLearned):
            if should_evaluate(step.iteration, iteration_count):
                yield WeightsUpdated(step.iteration, step.w, *evaluate(step.w))
            continue
        if isinstance(step, ForwardStep):
            if step.iteration > 0:
                continue
            first_pass.append(step)
        elif isinstance(step, Generated | Finished):
            for stage in first_pass:
                yield replace(stage, iteration=step.iteration, w=step.w)
        yield step
