"""Scaled dot-product self-attention, after Vaswani and others (2017).

sentence  the words, as indices in the vocabulary
w         all the weights of the model, as one vector
x         the words' embeddings, with a row for each word
W         the three linear maps of x, side by side
Q, K, V   the queries, keys and values: dₖ = 2 numbers a word
i         the index of the word that attends
s         its scores: its query's dot product with each key
alpha     α, its attention weights, which add up to 1
z         its output: the mean of the values, weighted by α
S, A, Z   s, α and z as matrices, with a row for each word
p         each word's probability of being the masked one
E         the loss: the mean cross-entropy of p
t         the number of the training iteration, from 1

To train several runs at once, every array of the training has one more leading axis: see `run_axis`.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from passo.algorithms.arrays import (
    Floats,
    Ints,
    copy_read_only,
    softmax,
    softmax_with_log_sum,
)
from passo.algorithms.network.activations import ACTIVATIONS
from passo.algorithms.network.layers import Network
from passo.algorithms.network.training import (
    Adam,
    compute_rate_decay,
)
from passo.algorithms.run_axis import PerRun, RandomSource, take_rows
from passo.algorithms.steps import Step

MASK = 0  # the vocabulary index of the mask token
PADDING = -1  # fills the shorter sentences of a batch
ALL_WORDS: Any = slice(None)  # an index i that selects every query at once
D_K = 2
EMBEDDING_SIZE = 6
BATCH_SIZE = 24
BATCHES_PER_DRAW = 32  # drawing several batches at once is faster
LEARNING_RATE = 0.03
WEIGHT_DECAY = 0.01
# A rare word occurs in at most this fraction of the sentences.
MAX_RARE_FREQUENCY = 0.3


class Attention(NamedTuple):
    """Self-attention for every word of a sentence. For a batch, each array has one more leading axis."""

    x: Floats
    Q: Floats
    K: Floats
    V: Floats
    S: Floats  # before scaling
    A: Floats
    Z: Floats


class TrainingStep(Step):
    iteration: int  # the number of updates so far
    w: Floats


class Started(TrainingStep, tag="start"): ...


class Trained(TrainingStep, tag="train"):
    E: PerRun


class Projected(Step, tag="project"):
    x: Floats
    Q: Floats
    K: Floats
    V: Floats


class RowStep(Step):
    """A step in computing row `i` of the attention matrix."""

    i: int


class Scored(RowStep, tag="score"):
    s: Floats  # for the keys that are scored so far, from the first

    @property
    def j(self) -> int:
        """The index of the last key that is scored."""
        return len(self.s) - 1


class Scaled(RowStep, tag="scale"):
    s: Floats


class Normalized(RowStep, tag="softmax"):
    alpha: Floats


class Summed(RowStep, tag="sum"):
    z: Floats


class SentenceStep(Step):
    """A step about word `i` of a sentence other than the main one."""

    i: int
    attention: Attention


class ContextChanged(SentenceStep, tag="context"): ...


class Masked(SentenceStep, tag="mask"): ...


class Predicted(SentenceStep, tag="predict"):
    p: Floats


@dataclass(frozen=True)
class Model:
    """An architecture. Its weights w are the embeddings, then W, then those of the output layer."""

    vocabulary_size: int
    scale: float = math.sqrt(D_K)  # the divisor of the scores

    @cached_property
    def projection(self) -> Network:
        """From a one-hot word to its embedding, and from that to its query, key and value."""
        return Network(
            (self.vocabulary_size, EMBEDDING_SIZE, 3 * D_K),
            ("linear", "linear"),
            has_bias=False,
        )

    @cached_property
    def output_layer(self) -> Network:
        """From z to the logits z U + b."""
        return Network((D_K, self.vocabulary_size), ("linear",))

    def embed_words(self, w: Floats, words: Ints) -> Floats:
        """x, with a row for each of `words`."""
        embeddings, _W = self.projection.split_weights(w)
        x = take_rows(embeddings, words.reshape(*w.shape[:-1], -1))
        return x.reshape(*words.shape, EMBEDDING_SIZE)

    def get_linear_maps(self, w: Floats) -> Floats:
        """W. After a run axis it has an axis of length 1, to broadcast over a batch's sentences."""
        _embeddings, W = self.projection.split_weights(w)
        return W if w.ndim == 1 else W[:, None]

    def get_output_weights(self, w: Floats) -> Floats:
        return w[..., self.projection.weight_count :]

    def predict_word(self, w: Floats, Z: Floats) -> Floats:
        """p = softmax(z U + b), for each row z of `Z`."""
        return softmax(self.output_layer.predict(self.get_output_weights(w), Z))


def train_model(
    model: Model,
    corpus: Sequence[Ints],
    iterations: int,
    rng: RandomSource,
) -> Iterator[TrainingStep]:
    # [start] give each word a random embedding
    embeddings_and_W = model.projection.initialize_weights(rng)
    output_weights = model.output_layer.initialize_weights(rng)
    w = copy_read_only(np.append(embeddings_and_W, output_weights, axis=-1))
    yield Started(0, w)

    adam = Adam(LEARNING_RATE)
    batches = sample_masked_batches(corpus, rng)

    # [train] learn by guessing masked words
    for t in range(1, iterations + 1):
        batch = next(batches)
        E, negative_gradient = backpropagate(model, w, *batch)
        adam.eta = LEARNING_RATE * compute_rate_decay(t, iterations)
        w = adam.update_weights(w, negative_gradient - WEIGHT_DECAY * w)
        yield Trained(t, w, E)


def self_attention(
    model: Model,
    w: Floats,
    sentence: Ints,
    word_indices: Iterable[int],
    is_padding: ArrayLike = False,
) -> Iterator[Step]:
    # [project] q, k, v ← three linear maps of x
    x = model.embed_words(w, sentence)
    QKV = x @ model.get_linear_maps(w)
    Q, K, V = QKV[..., :D_K], QKV[..., D_K:-D_K], QKV[..., -D_K:]
    yield Projected(x, Q, K, V)

    # [] for each word:
    for i in word_indices:
        # [score] s ← its q · each k
        s = Q[i] @ K.mT
        yield Scored(i, s)

        # [scale] s ← s / √dₖ
        s = s / model.scale
        yield Scaled(i, s)

        # [softmax] α ← softmax(s)
        alpha = softmax(np.where(is_padding, -np.inf, s))
        yield Normalized(i, alpha)

        # [sum] z ← Σ α v
        z = alpha @ V
        yield Summed(i, z)


def change_context(
    model: Model,
    w: Floats,
    sentence: Ints,
    i: int,
) -> Iterator[Step]:
    # compute_attention runs self_attention for all words at once.
    # [context] read the word in another sentence
    attention = compute_attention(model, w, sentence)
    yield ContextChanged(i, attention)


def predict_masked_word(
    model: Model,
    w: Floats,
    sentence: Ints,
    i: int,
) -> Iterator[Step]:
    # [mask] mask a word, and attend from there
    masked_sentence = sentence.copy()
    masked_sentence[i] = MASK
    attention = compute_attention(model, w, masked_sentence)
    yield Masked(i, attention)

    # [predict] guess it from its z
    p = model.predict_word(w, attention.Z)[i]
    yield Predicted(i, attention, p)


def compute_attention(model: Model, w: Floats, sentences: Ints) -> Attention:
    """Self-attention for all words at once, in a sentence or a batch."""
    is_padding = sentences[..., None, :] == PADDING
    steps = self_attention(model, w, sentences, [ALL_WORDS], is_padding)
    projected, scored, _scaled, normalized, summed = cast(
        tuple[Projected, Scored, Scaled, Normalized, Summed], steps
    )
    return Attention(
        projected.x,
        projected.Q,
        projected.K,
        projected.V,
        scored.s,
        normalized.alpha,
        summed.z,
    )


def backpropagate(
    model: Model, w: Floats, sentences: Ints, targets: Ints
) -> tuple[PerRun, Floats]:
    """E and −∂E/∂w, for a batch of `sentences` whose masked words are `targets`.

    Every position must predict the masked word, so that every word learns a query. e_Z is −∂E/∂Z, and so on.
    """
    x, Q, K, V, _S, A, Z = compute_attention(model, w, sentences)
    E, e_Z, e_output_weights = backpropagate_output_layer(
        model, w, Z, sentences != PADDING, targets
    )

    # Through Z = A V, A = softmax(S / √dₖ) and S = Q Kᵀ.
    e_A, e_V = e_Z @ V.mT, A.mT @ e_Z
    e_S = ACTIVATIONS["softmax"].compute_delta(e_A, A, A) / model.scale
    e_Q, e_K = e_S @ K, e_S.mT @ Q

    # Through (Q K V) = x W and the embedding lookup, with a row for each position of the batch.
    _embeddings, W = model.projection.split_weights(w)
    flat_shape = (*w.shape[:-1], -1)
    e_QKV = np.concatenate([e_Q, e_K, e_V], axis=-1).reshape(
        *flat_shape, 3 * D_K
    )
    e_W = x.reshape(*flat_shape, EMBEDDING_SIZE).mT @ e_QKV
    e_x = e_QKV @ W.mT
    one_hot = encode_one_hot(sentences.ravel(), model.vocabulary_size)
    e_embeddings = one_hot.reshape(*flat_shape, model.vocabulary_size).mT @ e_x
    return E, np.concatenate(
        [
            e_embeddings.reshape(flat_shape),
            e_W.reshape(flat_shape),
            e_output_weights,
        ],
        axis=-1,
    )


def backpropagate_output_layer(
    model: Model,
    w: Floats,
    Z: Floats,
    is_word: NDArray[np.bool_],
    targets: Ints,
) -> tuple[PerRun, Floats, Floats]:
    """E, −∂E/∂Z, and −∂E/∂w for the output layer's weights. Only the positions where `is_word` count."""
    if w.ndim > 1:
        # The runs' batches have different numbers of words, so they cannot be stacked here.
        runs = zip(w, Z, is_word, targets, strict=True)
        results = [backpropagate_output_layer(model, *run) for run in runs]
        losses, e_Z, gradients = map(np.array, zip(*results, strict=True))
        return losses, e_Z, gradients

    layer, weights = model.output_layer, model.get_output_weights(w)
    sentence_indices, _positions = is_word.nonzero()
    forward_pass = layer.forward(
        weights, Z.reshape(-1, D_K).compress(is_word.ravel(), axis=0)
    )
    logits = forward_pass.output
    p, log_sums = softmax_with_log_sum(logits)

    # d holds the desired outputs. −ln p = ln Σ exp(logits) − the target's logit.
    d = encode_one_hot(targets[sentence_indices], model.vocabulary_size)
    E = float((log_sums - np.vecdot(logits, d)).sum() / len(d))

    backward_pass = layer.backward(weights, forward_pass, (d - p) / len(d))
    e_Z = np.zeros(Z.shape)
    e_Z[is_word] = backward_pass.e
    return E, e_Z, backward_pass.negative_gradient


def encode_one_hot(words: Ints, vocabulary_size: int) -> Floats:
    """Shape (words, vocabulary_size). The row of a `PADDING` is all 0."""
    one_hot = np.zeros((len(words), vocabulary_size))
    one_hot[np.arange(len(words)), words] = words != PADDING
    return one_hot


def find_maskable_words(corpus: Sequence[Ints]) -> Ints:
    """The words that training masks: the rare ones, or all of them if none is rare."""
    distinct_words = np.concatenate(
        [np.unique(sentence) for sentence in corpus]
    )
    words, sentence_counts = np.unique(distinct_words, return_counts=True)
    is_rare = sentence_counts <= MAX_RARE_FREQUENCY * len(corpus)
    return words[is_rare] if is_rare.any() else words


def sample_masked_batches(
    corpus: Sequence[Ints], rng: RandomSource
) -> Iterator[tuple[Ints, Ints]]:
    """Endless batches: padded sentences with one word masked in each, and those masked words."""
    padded_corpus = np.full(
        (len(corpus), max(map(len, corpus))), PADDING, dtype=np.intp
    )
    for row, sentence in zip(padded_corpus, corpus, strict=True):
        row[: len(sentence)] = sentence
    candidates = np.argwhere(
        np.isin(padded_corpus, find_maskable_words(corpus))
    )
    while True:
        draws = rng.integers(
            len(candidates), size=(BATCHES_PER_DRAW, BATCH_SIZE)
        )
        rows, positions = candidates[draws, 0], candidates[draws, 1]
        sentences = padded_corpus[rows]
        np.put_along_axis(sentences, positions[..., None], MASK, axis=-1)
        targets = padded_corpus[rows, positions]
        for index in range(BATCHES_PER_DRAW):
            yield sentences[..., index, :, :], targets[..., index, :]
