"""Rosenblatt's perceptron, after Haykin, Neural Networks and
Learning Machines, section 1.3.

x     an example's two inputs, x₁ and x₂; i is its index
d     its class, −1 or +1
w, b  the weights w₁ and w₂, and the bias
v     the activation w·x + b
y     the output sgn(v), with sgn(0) = +1
e     the error d − y: 0 or ±2
eta   η, the learning rate

The rule converges if and only if the classes are linearly separable.
The arithmetic is decimal, so that rounding decides neither the sign
of v nor whether two epochs end with equal weights.
"""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from passo.algorithms.precision import to_decimal
from passo.algorithms.steps import Step

Weights = tuple[float, float, float]  # w₁, w₂ and b


class PerceptronStep(Step):
    w: Weights


class Started(PerceptronStep, tag="start"):
    pass


class TrainingStep(PerceptronStep):
    epoch: int  # from 1
    mistake_count: int  # so far in this epoch


class ExampleStep(TrainingStep):
    i: int


class OutputComputed(ExampleStep, tag="output"):
    pass


class WeightsUpdated(ExampleStep, tag="update"):
    pass


class EpochSummary(TrainingStep):
    """The last step of an epoch, whether or not another epoch follows."""


class EpochCompleted(EpochSummary, tag="epoch"):
    pass


class Converged(EpochSummary, tag="converged"):
    pass


class CycleDetected(EpochSummary, tag="cycle"):
    earlier_epoch: int  # it ended with the same w; 0 for the initial w


class LimitReached(EpochSummary, tag="limit"):
    pass


def perceptron(
    examples: Sequence[Sequence[float]],
    labels: Sequence[int],
    w: Weights,
    learning_rate: float,
    max_epochs: int,
    should_record_examples: Callable[[int], bool],
) -> Iterator[PerceptronStep]:
    """`should_record_examples(epoch)`: whether each example yields steps."""
    points = [(to_decimal(x1), to_decimal(x2)) for x1, x2 in examples]
    eta = to_decimal(learning_rate)

    # [start] choose the first w and b
    w1, w2, b = map(to_decimal, w)
    yield Started(w)

    epoch_by_weights = {(w1, w2, b): 0}
    # [] repeat:
    for epoch in range(1, max_epochs + 1):
        should_record = should_record_examples(epoch)
        mistake_count = 0
        # [] for each example x, of class d:
        for i, ((x1, x2), d) in enumerate(zip(points, labels, strict=True)):
            # [output] y ← sgn(w·x + b); e ← d − y
            v = w1 * x1 + w2 * x2 + b
            y = 1 if v >= 0 else -1
            e = d - y
            if e != 0:
                mistake_count += 1
            if should_record:
                yield OutputComputed(w, epoch, mistake_count, i)

            # [update] w ← w + η e x; b ← b + η e
            if e != 0:
                w1 += eta * e * x1
                w2 += eta * e * x2
                b += eta * e
                if should_record:
                    w = to_weights(w1, w2, b)
                    yield WeightsUpdated(w, epoch, mistake_count, i)

        w = to_weights(w1, w2, b)
        # [converged] if there was no mistake: stop
        if mistake_count == 0:
            yield Converged(w, epoch, mistake_count)
            return

        # [cycle] if an epoch ended like this before: stop
        earlier_epoch = epoch_by_weights.setdefault((w1, w2, b), epoch)
        if earlier_epoch < epoch:
            yield CycleDetected(w, epoch, mistake_count, earlier_epoch)
            return

        # [limit] if out of epochs: stop
        if epoch == max_epochs:
            yield LimitReached(w, epoch, mistake_count)
            return

        # [epoch] else: go through the examples again
        yield EpochCompleted(w, epoch, mistake_count)


def compute_activation(w: Weights, x: Sequence[float]) -> float:
    """v = w·x + b, in decimal arithmetic. The result is never −0."""
    w1, w2, b, x1, x2 = map(to_decimal, (*w, *x))
    return float(w1 * x1 + w2 * x2 + b) + 0.0


def compute_output(v: float) -> int:
    """y = sgn(v), with sgn(0) = +1."""
    return 1 if v >= 0 else -1


def to_weights(w1: Decimal, w2: Decimal, b: Decimal) -> Weights:
    return float(w1), float(w2), float(b)
