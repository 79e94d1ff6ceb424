"""Attacks on a classifier: FGSM (Goodfellow and others, 2015),
BIM (Kurakin and others, 2017), PGD (Madry and others, 2018),
MIM (Dong and others, 2018), SimBA (Guo and others, 2019) and
Square (Andriushchenko and others, 2020).

x        clean examples, one to a row; an image's row holds its
         pixels, and a point is an image of 1 × 2
d        their classes, one-hot
w        the network's weights
adv      x*, the adversarial examples
epsilon  ε, the largest change allowed in any coordinate
beta     β, the size of a step
p        the probability that the network gives to the true class
J        the cross-entropy, −ln p
g        the gradient ∇ₓJ, or MIM's sum of normalised gradients
MU       μ, MIM's momentum
n        the number of steps or queries so far
N        the total number of steps, attack.step_count

To train several runs at once, every array of the training has one more
leading axis: see `run_axis`.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.arrays import Floats, copy_read_only
from passo.algorithms.network.layers import Network
from passo.algorithms.network.training import Adam, sample_batch
from passo.algorithms.run_axis import RandomSource, take_rows
from passo.algorithms.steps import Step

Method = Literal["fgsm", "bim", "pgd", "mim", "simba", "square"]
Defense = Literal["none", "adversarial", "noise", "smoothing"]
BATCH_SIZE = 80
LEARNING_RATE = 0.02
WEIGHT_DECAY = 0.001
LABEL_SMOOTHING = 0.2  # the target probability that moves to the other classes
MU = 1
MIN_NORM = 1e-300  # prevents division by a zero gradient's norm


class NetworkStep(Step):
    w: Floats


class Initialized(NetworkStep, tag="start"):
    pass


class Trained(NetworkStep, tag="train"):
    iteration: int


class AttackStep(NetworkStep):
    adv: Floats


class TargetChosen(AttackStep, tag="target"):
    pass


class Randomized(AttackStep, tag="jump"):
    pass


class AscentStep(AttackStep):
    n: int
    g: Floats


class GradientComputed(AscentStep, tag="gradient"):
    gradient: Floats


class Moved(AscentStep, tag="step"):
    previous_adv: Floats


class QueryStep(AttackStep):
    n: int
    previous_adv: Floats
    trial: Floats  # the input that was queried


class TrialKept(QueryStep, tag="keep"):
    pass


class TrialRejected(QueryStep, tag="reject"):
    pass


class AttackEvaluated(AttackStep, tag="verdict"):
    is_misclassified: bool


class AllExamplesAttacked(AttackStep, tag="test"):
    test_adv: Floats


@dataclass(frozen=True)
class Attack:
    method: Method
    epsilon: float
    step_count: int  # for SimBA and Square, the maximum number of queries
    image_shape: tuple[int, int] = (1, 2)
    bounds: tuple[float, float] = (-math.inf, math.inf)  # of every coordinate

    @property
    def beta(self) -> float:
        """ε for FGSM, 2.5 ε / `step_count` for PGD, and otherwise ε / `step_count`."""
        factor = {"fgsm": self.step_count, "pgd": 2.5}.get(self.method, 1)
        return self.epsilon * factor / self.step_count

    @property
    def algorithm(self) -> Callable[..., Iterator[AttackStep]]:
        """The generator that implements `method`."""
        query_attacks = {"simba": simba, "square": square_attack}
        return query_attacks.get(self.method, ascend_gradient)

    def clip_to_box(self, adv: Floats, x: Floats) -> Floats:
        """The nearest values to `adv` within ε of `x` and within `bounds`."""
        clipped = np.clip(adv, x - self.epsilon, x + self.epsilon)
        return np.asarray(clipped.clip(*self.bounds))

    def perturb_examples(
        self,
        network: Network,
        w: Floats,
        x: Floats,
        d: Floats,
        rng: RandomSource,
    ) -> Floats:
        """Runs the attack to its end, and returns the adversarial examples."""
        adv = x
        for step in self.algorithm(self, network, w, x, d, rng):
            adv = step.adv
        return adv


def train_classifier(
    network: Network,
    x: Floats,
    d: Floats,
    defense: Defense,
    attack: Attack,
    iteration_count: int,
    rng: RandomSource,
) -> Iterator[NetworkStep]:
    # [start] w ← small random weights
    w = copy_read_only(network.initialize_weights(rng))
    yield Initialized(w)

    # [train if none] train the classifier
    # [train if adversarial] train it on attacked examples
    # [train if noise] train it on noisy examples
    # [train if smoothing] train it on softened labels
    optimizer = Adam(LEARNING_RATE)
    if defense == "smoothing":
        d = smooth_labels(d)
    for iteration in range(1, iteration_count + 1):
        batch = sample_batch(x.shape[-2], BATCH_SIZE, rng)
        inputs, targets = take_rows(x, batch), take_rows(d, batch)
        if defense == "adversarial":
            # ε grows from 0 during the first third of the training.
            epsilon = attack.epsilon * min(1, 3 * iteration / iteration_count)
            pgd = replace(attack, method="pgd", step_count=3, epsilon=epsilon)
            inputs = pgd.perturb_examples(network, w, inputs, targets, rng)
        elif defense == "noise":
            noise = rng.normal(size=inputs.shape[-2:])
            inputs = inputs + attack.epsilon * noise
        w = optimizer.fit_batch(network, w, inputs, targets, WEIGHT_DECAY)
        yield Trained(w, iteration)


def smooth_labels(d: Floats) -> Floats:
    """Divides `LABEL_SMOOTHING` of each one-hot row among the other classes."""
    other_targets = LABEL_SMOOTHING * (1 - d) / (d.shape[-1] - 1)
    return np.asarray((1 - LABEL_SMOOTHING) * d + other_targets)


def select_recorded_steps(
    steps: Iterable[NetworkStep], iteration_count: int
) -> Iterator[NetworkStep]:
    """Keeps `Trained` after 1/49, 1/7 and all of the iterations, rounded up."""
    recorded_iterations = {math.ceil(iteration_count / k) for k in (49, 7, 1)}
    for step in steps:
        if (
            not isinstance(step, Trained)
            or step.iteration in recorded_iterations
        ):
            yield step


def ascend_gradient(
    attack: Attack,
    network: Network,
    w: Floats,
    x: Floats,
    d: Floats,
    rng: RandomSource,
) -> Iterator[AttackStep]:
    """FGSM, BIM, PGD and MIM."""
    # [target] x* ← an example that it never saw
    adv = x
    yield TargetChosen(w, adv)

    # [jump if pgd] x* ← anywhere in the ε box
    if attack.method == "pgd":
        noise = rng.uniform(-attack.epsilon, attack.epsilon, x.shape[-2:])
        adv = attack.clip_to_box(x + noise, x)
        yield Randomized(w, adv)

    g = np.zeros_like(x)
    step_count = 1 if attack.method == "fgsm" else attack.step_count
    # [ if bim|pgd|mim] N times:
    # [ if fgsm] once:
    for n in range(1, step_count + 1):
        # [gradient if fgsm|bim|pgd] g ← ∇ₓJ
        # [gradient if mim] g ← μ g + ∇ₓJ / ‖∇ₓJ‖₁
        gradient = compute_input_gradient(network, w, adv, d)
        if attack.method == "mim":
            norm = np.abs(gradient).sum(axis=-1, keepdims=True)
            g = MU * g + gradient / (norm + MIN_NORM)
        else:
            g = gradient
        yield GradientComputed(w, adv, n, g, gradient)

        # [step if fgsm] x* ← x + ε sign(g)
        # [step if bim|pgd|mim] x* ← x* + β sign(g), kept in the box
        previous_adv = adv
        adv = attack.clip_to_box(adv + attack.beta * np.sign(g), x)
        yield Moved(w, adv, n, g, previous_adv)


def compute_input_gradient(
    network: Network, w: Floats, x: Floats, d: Floats
) -> Floats:
    """∇ₓJ, by backpropagation through every layer to the input."""
    forward_pass = network.forward(w, x)
    delta = d - forward_pass.output
    return -network.compute_input_error(w, forward_pass, delta)


def simba(
    attack: Attack,
    network: Network,
    w: Floats,
    x: Floats,
    d: Floats,
    rng: np.random.Generator,
) -> Iterator[AttackStep]:
    # [target] x* ← an example that it never saw
    adv = x
    yield TargetChosen(w, adv)

    n = 0
    # [] for each coordinate, in random order:
    for unit_vector in rng.permutation(np.eye(x.shape[1])):
        is_pending = np.ones((len(x), 1), dtype=bool)
        for sign in (1, -1):
            # [keep] try +ε, then −ε; keep it if p falls
            n += 1
            previous_adv = adv
            change = sign * attack.epsilon * unit_vector
            trial = attack.clip_to_box(adv + change, x)
            trial = np.where(is_pending, trial, adv)
            is_kept, is_correct = query_trial(network, w, adv, trial, d)
            if is_kept.any():
                adv = np.where(is_kept, trial, adv)
                yield TrialKept(w, adv, n, previous_adv, trial)
            else:
                # [reject] otherwise undo it
                adv = previous_adv
                yield TrialRejected(w, adv, n, previous_adv, trial)

            if not is_correct.any() or n == attack.step_count:
                return
            is_pending &= ~is_kept
            if not is_pending.any():
                break


def square_attack(
    attack: Attack,
    network: Network,
    w: Floats,
    x: Floats,
    d: Floats,
    rng: np.random.Generator,
) -> Iterator[AttackStep]:
    # [target] x* ← an example that it never saw
    adv = x
    yield TargetChosen(w, adv)

    # [jump] x* ← x with stripes of ±ε
    height, width = attack.image_shape
    signs = np.tile(rng.choice([-1.0, 1.0], width), (len(x), height))
    adv = attack.clip_to_box(x + attack.epsilon * signs, x)
    yield Randomized(w, adv)

    # [] until it is fooled, with shrinking squares:
    for n in range(1, attack.step_count + 1):
        # [keep] set a square to ±ε; keep it if p falls
        previous_adv = adv
        side = max(1, round(height / 2 / (1 + n / 12) ** 0.5))
        trial = flip_random_square(attack, x, adv, side, rng)
        is_kept, is_correct = query_trial(network, w, adv, trial, d)
        if is_kept.any():
            adv = np.where(is_kept, trial, adv)
            yield TrialKept(w, adv, n, previous_adv, trial)

        # [reject] otherwise undo it
        if not is_kept.any():
            adv = previous_adv
            yield TrialRejected(w, adv, n, previous_adv, trial)

        if not is_correct.any():
            return


def flip_random_square(
    attack: Attack, x: Floats, adv: Floats, side: int, rng: np.random.Generator
) -> Floats:
    """`adv` with a square of its perturbation set to ±ε, against that square's current sum."""
    height, width = attack.image_shape
    top = rng.integers(height - side + 1)
    left = rng.integers(width - side + 1)
    delta = (adv - x).reshape(len(x), height, width)
    square = delta[:, top : top + side, left : left + side]
    sign = np.sign(square.sum(axis=(1, 2), keepdims=True).round(9))
    square[:] = attack.epsilon * np.where(sign, -sign, rng.choice([-1, 1]))
    return attack.clip_to_box(x + delta.reshape(x.shape), x)


def query_trial(
    network: Network, w: Floats, adv: Floats, trial: Floats, d: Floats
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each row: whether to keep `trial`, and whether it is then still classified correctly.

    A trial is kept if it lowers p and `adv` is not misclassified yet. Both arrays have the shape (rows, 1).
    """
    outputs, trial_outputs = network.predict(w, adv), network.predict(w, trial)
    p_change = ((trial_outputs - outputs) * d).sum(axis=1, keepdims=True)
    is_kept = (p_change < 0) & _find_correct_rows(outputs, d)
    new_outputs = np.where(is_kept, trial_outputs, outputs)
    return is_kept, _find_correct_rows(new_outputs, d)


def _find_correct_rows(outputs: Floats, d: Floats) -> NDArray[np.bool_]:
    return np.asarray(outputs.argmax(axis=1) == d.argmax(axis=1))[:, None]


def evaluate_attack(
    attack: Attack,
    network: Network,
    w: Floats,
    adv: Floats,
    true_class: int,
    test_x: Floats,
    test_d: Floats,
    rng: np.random.Generator,
) -> Iterator[AttackStep]:
    # [verdict] is x* misclassified?
    predicted_class = int(network.predict(w, adv).argmax())
    yield AttackEvaluated(w, adv, predicted_class != true_class)

    # [test] attack every test example
    test_adv = attack.perturb_examples(network, w, test_x, test_d, rng)
    yield AllExamplesAttacked(w, adv, test_adv)
