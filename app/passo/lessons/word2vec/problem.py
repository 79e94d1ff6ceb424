"""The word2vec lesson's parameters, problem and form."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from passo.algorithms.network.layers import Network
from passo.algorithms.word2vec import (
    InitialVectors,
    Method,
    Window,
    create_network,
    create_windows,
    encode_windows,
)
from passo.problems.corpora import encode_sentences
from passo.sdk import Floats, FormField, Ints, Localizer, Seed, _
from passo.sdk.networks import LearningRate
from passo.sdk.text import MAX_VOCABULARY_SIZE, CorpusForm, CorpusParams, CorpusProblem, create_corpus_field

METHOD_LABELS = {"skip-gram": "Skip-gram", "cbow": "CBOW"}
WordText = Annotated[str, Field(max_length=200)]
Coordinate = Annotated[float, Field(ge=-100, le=100)]


class Word2VecParams(CorpusParams):
    corpus: Annotated[
        Literal["animais", "animals", "opostos", "banco", "bank"], create_corpus_field("first", "word")
    ] = "animais"
    method: Annotated[Method, FormField(_("Method"), is_primary=True, choices=METHOD_LABELS)] = "skip-gram"
    window: Annotated[int, Field(ge=1, le=5), FormField(_("Window"), is_primary=True)] = 2
    epochs: Annotated[int, Field(ge=1, le=2000), FormField(_("Epochs"), is_primary=True)] = 30
    seed: Annotated[Seed, FormField(_("Seed"))] = 7
    rate: Annotated[LearningRate, FormField(_("Rate η"))] = 0.1
    dimensions: Annotated[int, Field(ge=2, le=32), FormField(_("Dimensions"), resets=("first",))] = 2
    word: Annotated[WordText | None, FormField(_("Word to follow"))] = None
    first: Annotated[
        Annotated[dict[WordText, tuple[Coordinate, Coordinate]], Field(max_length=MAX_VOCABULARY_SIZE)]
        | None,
        FormField(_("First vectors")),
    ] = None


class Word2VecProblem(CorpusProblem[Word2VecParams]):
    """A word is identified by its index in `vocabulary`."""

    @cached_property
    def _encoding(self) -> tuple[list[str], list[Ints]]:
        return encode_sentences(self.sentences)

    @property
    def vocabulary(self) -> list[str]:
        """The distinct words, from the most frequent."""
        return self._encoding[0]

    @property
    def encoded_sentences(self) -> list[Ints]:
        return self._encoding[1]

    @cached_property
    def windows(self) -> list[Window]:
        return create_windows(self.encoded_sentences, self.params.window)

    @cached_property
    def network(self) -> Network:
        return create_network(len(self.vocabulary), self.params.dimensions)

    @property
    def selected_word(self) -> int:
        """The word that the narration follows: `word` if the text has it, or else the first window's centre."""
        if self.params.word in self.vocabulary:
            return self.vocabulary.index(self.params.word)
        return self.windows[0].center

    @property
    def initial_vectors(self) -> InitialVectors:
        """The starting positions that the user chose, for the words that are in the text."""
        vectors = self.params.first or {}
        return {index: vectors[word] for index, word in enumerate(self.vocabulary) if word in vectors}

    def encode_windows(self, windows: Sequence[Window]) -> tuple[Floats, Floats]:
        """x and d, with a row for each of `windows`."""
        return encode_windows(windows, len(self.vocabulary), self.params.method)

    def get_embeddings(self, w: Floats) -> Floats:
        """The matrix W, of shape (words, dimensions)."""
        return self.network.split_weights(w)[0]

    def get_output_vector(self, w: Floats, word: int) -> Floats:
        """The weights u of the output unit of `word`."""
        return self.network.split_weights(w)[1][:, word]


class Word2VecForm(CorpusForm[Word2VecProblem]):
    def get_choices(self, name: str, localizer: Localizer) -> Mapping[str, str]:
        if name == "word":
            return {word: word for word in sorted(self.problem.vocabulary)}
        return super().get_choices(name, localizer)

    def get_display_value(self, name: str) -> Any:
        if name == "word":
            return self.problem.vocabulary[self.problem.selected_word]
        return super().get_display_value(name)
