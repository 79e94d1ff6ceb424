"""The steps that the attention lesson records, and their result."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from passo.algorithms.attention import (
    ContextChanged,
    Model,
    Predicted,
    Scored,
    Trained,
    TrainingStep,
    change_context,
    compute_attention,
    predict_masked_word,
    self_attention,
    train_model,
)
from passo.algorithms.run_axis import RandomSource, StackedGenerator, split_runs, unwrap_scalar
from passo.lessons.attention.problem import AttentionProblem
from passo.sdk import Floats, RunResult, Step, create_rng, find_last_step

CHECKPOINT_COUNT = 5
# Of the vocabulary size times the longest sentence's length. It bounds a batch's one-hot arrays.
MAX_STACKED_SIZE = 1000


def generate_steps(problem: AttentionProblem) -> Iterator[Step]:
    for checkpoint in _train(problem, create_rng(problem.params.seed, "algorithm")):
        yield checkpoint
    yield from _generate_reading_steps(problem, checkpoint.w)


def get_batch_key(problem: AttentionProblem) -> Hashable | None:
    """All that the training depends on, except for the seed."""
    corpus, vocabulary_size = problem.encoded_corpus, len(problem.vocabulary)
    if vocabulary_size * max(map(len, corpus)) > MAX_STACKED_SIZE:
        return None
    return tuple(sentence.tobytes() for sentence in corpus), vocabulary_size, problem.params.iterations


def generate_batch_steps(problems: Sequence[AttentionProblem]) -> Iterator[tuple[int, Step]]:
    """Trains the models together, and then lets each one read its sentences."""
    rng = StackedGenerator([create_rng(problem.params.seed, "algorithm") for problem in problems])
    weights = {}
    for index, checkpoint in split_runs(_train(problems[0], rng), len(problems)):
        weights[index] = checkpoint.w
        yield index, checkpoint
    for index, problem in enumerate(problems):
        for step in _generate_reading_steps(problem, weights[index]):
            yield index, step


def _train(problem: AttentionProblem, rng: RandomSource) -> Iterator[TrainingStep]:
    """The checkpoints of a training on the text of `problem`."""
    iterations = problem.params.iterations
    # Training always scales the scores, so that `scaled` does not change the weights.
    training = train_model(Model(len(problem.vocabulary)), problem.encoded_corpus, iterations, rng)
    return _select_checkpoints(training, iterations)


def _generate_reading_steps(problem: AttentionProblem, w: Floats) -> Iterator[Step]:
    model = problem.model
    sentence = problem.encode_words(problem.words)
    yield from _split_scores(self_attention(model, w, sentence, problem.word_order), problem.focus_index)
    if problem.other_words:
        other_index = problem.other_words.index(problem.focus_word)
        yield from change_context(model, w, problem.encode_words(problem.other_words), other_index)
    yield from predict_masked_word(model, w, sentence, problem.masked_index)


def _select_checkpoints(steps: Iterable[TrainingStep], iterations: int) -> Iterator[TrainingStep]:
    """The start, then quadratically spaced iterations, each with the mean loss since the one before."""
    checkpoints = {math.ceil(iterations * k**2 / CHECKPOINT_COUNT**2) for k in range(CHECKPOINT_COUNT + 1)}
    losses = []
    for step in steps:
        if not isinstance(step, Trained):
            yield step
            continue
        losses.append(step.E)
        if step.iteration in checkpoints:
            # The copy makes each run's losses contiguous, so that they are added in a single run's order.
            mean_loss = np.array(losses).T.copy().mean(axis=-1)
            yield Trained(step.iteration, step.w, unwrap_scalar(mean_loss))
            losses.clear()


def _split_scores(steps: Iterable[Step], word_index: int) -> Iterator[Step]:
    """Replaces the `Scored` step of the word at `word_index` with one step for each key."""
    for step in steps:
        if isinstance(step, Scored) and step.i == word_index:
            for key_count in range(1, len(step.s) + 1):
                yield Scored(step.i, step.s[:key_count])
        else:
            yield step


def get_training_progress(problem: AttentionProblem, step: Step) -> float:
    return step.iteration / problem.params.iterations if isinstance(step, TrainingStep) else 1


def build_result(problem: AttentionProblem, steps: Sequence[Step]) -> RunResult:
    w = find_last_step(steps, Trained).w
    attention = compute_attention(problem.model, w, problem.encode_words(problem.words))
    values: dict[str, object] = {
        "words": problem.words,
        "queries": attention.Q,
        "keys": attention.K,
        "values": attention.V,
        "weights": attention.A,
        "outputs": attention.Z,
    }
    if problem.other_words:
        values["other_words"] = problem.other_words
        values["other_outputs"] = find_last_step(steps, ContextChanged).attention.Z
    p = find_last_step(steps, Predicted).p
    values["guesses"] = dict(zip(problem.vocabulary, p.tolist(), strict=True))
    return RunResult("finished", values)
