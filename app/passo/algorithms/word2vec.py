"""Skip-gram and CBOW (Mikolov et al., 2013), with a full softmax.

x    the input: the centre word, one-hot, for skip-gram;
     the mean of its neighbours for CBOW
d    the desired output: the other of those two
W    the first layer's weights: a row, the embedding, for each word
h    the hidden layer, x W
y    the output: a probability for each word
w    all the weights, as one vector
E    the mean cross-entropy over the text, when last evaluated
eta  η, the learning rate
n    the index of the current window

x and d have a row for each window, and a column for each word.
When several runs train at once, `...` stands for the axis of the runs.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, cast

import numpy as np

from passo.algorithms.arrays import Floats, Ints, should_record_iteration
from passo.algorithms.network.layers import Network
from passo.algorithms.network.training import (
    compute_cross_entropy,
    has_diverged,
)
from passo.algorithms.run_axis import (
    PerRun,
    RandomSource,
    Stop,
    find_runs,
    unwrap_scalar,
)
from passo.algorithms.steps import Step

Method = Literal["skip-gram", "cbow"]
InitialVectors = Mapping[int, tuple[float, float]]  # by word index
DETAILED_WINDOW_COUNT = 6
DETAILED_EPOCH_COUNT = 8


class Window(NamedTuple):
    sentence_index: int
    position: int  # of the centre word in its sentence
    center: int  # a word index
    context: list[int]  # the word indices of its neighbours


class Word2VecStep(Step):
    epoch: int  # the number of complete epochs
    w: Floats
    E: float


class Started(Word2VecStep, tag="start"): ...


class WindowStep(Word2VecStep):
    window_index: int


class WindowSelected(WindowStep, tag="window"): ...


class Predicted(WindowStep, tag="predict"): ...


class WeightsUpdated(WindowStep, tag="update"): ...


class EpochCompleted(Word2VecStep, tag="epoch"): ...


class Diverged(Word2VecStep, tag="diverged"):
    """`w` holds the weights before the update that diverged."""


class Finished(Word2VecStep, tag="finished"):
    W: Floats


# A step's type, and the variables epoch, w and n. Most states are not recorded,
# and a plain tuple is much cheaper to build than a step.
State = tuple[type[Word2VecStep], int, Floats, int]


def word2vec(
    network: Network,
    x: Floats,
    d: Floats,
    eta: PerRun,
    epoch_count: int,
    initial_vectors: InitialVectors,
    rng: RandomSource,
) -> Iterator[Word2VecStep | State | Stop[State]]:
    # [start] give each word a random vector
    w = initialize_weights(network, initial_vectors, rng)
    yield Started(0, w, compute_loss(network, w, x, d))

    rows = list(zip(split_rows(x), split_rows(d), strict=True))

    # [epoch] for each epoch:
    for epoch in range(epoch_count):
        # [window] for each window of the text:
        for n, (x_n, d_n) in enumerate(rows):
            yield WindowSelected, epoch, w, n

            # [predict if skip-gram] predict the neighbours
            # [predict if cbow] predict the centre word
            forward_pass = network.forward(w, x_n)
            y = forward_pass.output
            yield Predicted, epoch, w, n

            # [update] move the vectors by the error
            backward_pass = network.backward(w, forward_pass, d_n - y)
            new_w = w + eta * backward_pass.negative_gradient

            # [diverged] if the weights blow up: stop
            if diverged_runs := find_runs(has_diverged(new_w)):
                yield Stop(diverged_runs, (Diverged, epoch, w, n))

            w = new_w
            yield WeightsUpdated, epoch, w, n

        yield EpochCompleted, epoch + 1, w, n

    # [finished] keep the first layer's weights
    W = network.split_weights(w)[0]
    yield Finished(epoch_count, w, compute_loss(network, w, x, d), W)


def create_network(word_count: int, dimension_count: int) -> Network:
    sizes = (word_count, dimension_count, word_count)
    return Network(sizes, ("linear", "softmax"), has_bias=False)


def initialize_weights(
    network: Network, initial_vectors: InitialVectors, rng: RandomSource
) -> Floats:
    """A random w. `initial_vectors` set the first two columns of W."""
    w = network.initialize_weights(rng)
    W = network.split_weights(w)[0]
    W *= 2  # separates the words' labels on screen
    for word, vector in initial_vectors.items():
        W[..., word, :2] = vector
    return w


def compute_loss(network: Network, w: Floats, x: Floats, d: Floats) -> PerRun:
    logits = network.forward(w, x).v[-1]
    return unwrap_scalar(compute_cross_entropy(logits, d).mean(axis=-1))


def split_rows(matrix: Floats) -> Floats:
    """Item n of the result is row n, as a matrix of shape (..., 1, words)."""
    return np.moveaxis(matrix, -2, 0)[..., None, :]


def create_windows(sentences: Sequence[Ints], radius: int) -> list[Window]:
    """A window for each word that has a neighbour in its sentence.

    It extends `radius` words to each side.
    """
    windows = []
    for index, sentence in enumerate(sentences):
        words = sentence.tolist()
        for position, center in enumerate(words):
            left = words[max(position - radius, 0) : position]
            right = words[position + 1 : position + radius + 1]
            if left or right:
                windows.append(Window(index, position, center, left + right))
    return windows


def encode_windows(
    windows: Sequence[Window], word_count: int, method: Method
) -> tuple[Floats, Floats]:
    """x and d, each of shape (len(`windows`), `word_count`)."""
    centers, contexts = np.zeros((2, len(windows), word_count))
    for row, window in enumerate(windows):
        centers[row, window.center] = 1
        for word in window.context:
            contexts[row, word] += 1 / len(window.context)
    return (centers, contexts) if method == "skip-gram" else (contexts, centers)


def select_recorded_steps(
    states: Iterable[Word2VecStep | State | Stop[State]],
    epoch_count: int,
    evaluate: Callable[[Floats], PerRun],
) -> Iterator[Word2VecStep | Stop[Word2VecStep]]:
    """Builds the steps of the first windows, and of some epochs.

    `evaluate(w)` gives E, which is measured only at the recorded epochs.
    """
    E: PerRun = None
    for state in states:
        if isinstance(state, tuple):
            step_type, epoch, w, n = state
            if epoch == 0 and n < DETAILED_WINDOW_COUNT:
                yield cast(type[WindowStep], step_type)(epoch, w, E, n)
            elif step_type is EpochCompleted and should_record_epoch(
                epoch, epoch_count
            ):
                E = evaluate(w)
                yield EpochCompleted(epoch, w, E)
        elif isinstance(state, Stop):
            _step_type, epoch, w, _n = state.step
            yield Stop(state.runs, Diverged(epoch, w, E))
        else:
            E = state.E
            yield state


def should_record_epoch(epoch: int, epoch_count: int) -> bool:
    """`epoch` counts from 1. The last one is recorded as `Finished`."""
    return epoch < epoch_count and should_record_iteration(
        epoch, DETAILED_EPOCH_COUNT
    )
