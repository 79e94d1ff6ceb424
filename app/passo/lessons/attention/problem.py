"""The attention lesson's parameters: the training text, and the sentences that the trained model reads."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import Ints
from passo.algorithms.attention import D_K, Model
from passo.problems.corpora import AMBIGUOUS_WORDS, encode_sentences, tokenize_line
from passo.sdk import FormField, InputError, Seed, _
from passo.sdk.networks import Iterations
from passo.sdk.text import CorpusParams, CorpusProblem, create_corpus_field

MASK_TOKEN = "[MASK]"
MAX_DISPLAYED_WORDS = 12  # in a sentence that the model reads
MAX_TRAINING_WORDS = 40  # in a sentence of the training text
Sentence = Annotated[str, Field(max_length=300)]


class AttentionParams(CorpusParams):
    corpus: Annotated[
        Literal["banco", "bank"], create_corpus_field("sentence", "other", "word", "masked")
    ] = "banco"
    sentence: Annotated[
        Sentence | None, FormField(_("Sentence"), is_primary=True, resets=("word", "masked"))
    ] = None
    word: Annotated[Sentence | None, FormField(_("Word"), is_primary=True)] = None
    other: Annotated[Sentence | None, FormField(_("Another sentence with that word"))] = None
    masked: Annotated[Sentence | None, FormField(_("Word to mask"))] = None
    scaled: Annotated[bool, FormField(_("Divide the scores by √dₖ"))] = True
    iterations: Iterations = 300
    seed: Annotated[Seed, FormField(_("Seed"))] = 8


class AttentionProblem(CorpusProblem[AttentionParams]):
    @cached_property
    def words(self) -> list[str]:
        """The main sentence: by default, the first of the text."""
        if self.params.sentence:
            return tokenize_line(self.params.sentence)
        return self.sentences[0][:MAX_DISPLAYED_WORDS]

    @cached_property
    def focus_index(self) -> int:
        """The index of the word that the lesson follows: by default, an ambiguous word or else the first."""
        candidates = [self.params.word.lower()] if self.params.word else AMBIGUOUS_WORDS
        return next((index for index, word in enumerate(self.words) if word in candidates), 0)

    @property
    def focus_word(self) -> str:
        return self.words[self.focus_index]

    @cached_property
    def word_order(self) -> list[int]:
        """The words' indices in the order in which they attend, the focus word first."""
        return sorted(range(len(self.words)), key=lambda index: index != self.focus_index)

    @cached_property
    def masked_index(self) -> int:
        """The index of the word to mask: by default, the last."""
        word = (self.params.masked or "").lower()
        return self.words.index(word) if word in self.words else len(self.words) - 1

    @property
    def masked_word(self) -> str:
        return self.words[self.masked_index]

    @cached_property
    def masked_sentence(self) -> list[str]:
        words = list(self.words)
        words[self.masked_index] = MASK_TOKEN
        return words

    @cached_property
    def other_words(self) -> list[str]:
        """Another sentence with the focus word, or an empty list if there is none.

        By default, it is the sentence of the text that shares the fewest words with the main one.
        """
        words = tokenize_line(self.params.other or "")
        if self.is_other_context(words, self.focus_word):
            return words
        candidates = [
            sentence
            for sentence in self.sentences
            if self.is_other_context(sentence, self.focus_word) and len(sentence) <= MAX_DISPLAYED_WORDS
        ]
        return min(candidates, key=lambda sentence: len(set(sentence) & set(self.words)), default=[])

    def is_other_context(self, sentence: list[str], word: str) -> bool:
        """Whether `sentence` contains `word` and differs from the main sentence."""
        return word in sentence and sentence != self.words

    @cached_property
    def added_sentences(self) -> list[list[str]]:
        """The sentences to read that have new words. They join the text, so that every word is trained."""
        known_words = {word for sentence in self.sentences for word in sentence}
        return [sentence for sentence in (self.words, self.other_words) if set(sentence) - known_words]

    @cached_property
    def _encoding(self) -> tuple[list[str], list[Ints]]:
        return encode_sentences([*self.sentences, *self.added_sentences], MASK_TOKEN)

    @property
    def vocabulary(self) -> list[str]:
        return self._encoding[0]

    @property
    def encoded_corpus(self) -> list[Ints]:
        """The training sentences, as indices in `vocabulary`."""
        return self._encoding[1]

    def encode_words(self, words: Sequence[str]) -> Ints:
        return np.array([self.vocabulary.index(word) for word in words], dtype=np.intp)

    @cached_property
    def model(self) -> Model:
        """The model that reads the sentences. Only it, and not the training, depends on `scaled`."""
        return Model(len(self.vocabulary), math.sqrt(D_K) if self.params.scaled else 1)

    def validate(self) -> None:
        super().validate()
        if max(map(len, self.sentences)) > MAX_TRAINING_WORDS:
            message = _("A sentence of the text can have at most {n} words.")
            raise InputError(message, field="text", n=MAX_TRAINING_WORDS)
        sentences = {"sentence": self.words}
        if self.params.other:
            sentences["other"] = tokenize_line(self.params.other)
        for field, words in sentences.items():
            if not 2 <= len(words) <= MAX_DISPLAYED_WORDS:
                message = _("The sentence to read needs from 2 to {n} words.")
                raise InputError(message, field=field, n=MAX_DISPLAYED_WORDS)
