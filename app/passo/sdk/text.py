"""Base classes for a lesson that learns from sentences."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, TypeVar

from pydantic import Field

from passo.algorithms.arrays import create_rng
from passo.i18n import InputError, _
from passo.problems.corpora import CORPORA, tokenize_line
from passo.sdk.form import Form, create_default_form
from passo.sdk.params import FormField, Params, Seed
from passo.sdk.problem import Problem

MAX_WORDS = 3000  # in the whole text
MAX_VOCABULARY_SIZE = 500
SENTENCE_END = re.compile(r"[.!?]+(?:\s|$)")


def create_corpus_field(*resets: str) -> FormField:
    """The menu for `corpus`. A new choice resets the user's text, and the parameters named in `resets`."""
    titles = {name: corpus.title for name, corpus in CORPORA.items()}
    return FormField(_("Text"), is_primary=True, choices=titles, resets=("text", *resets))


class CorpusParams(Params):
    """A subclass redeclares `corpus` as a `Literal` of its corpora, with `create_corpus_field` and a default."""

    corpus: str
    seed: Annotated[Seed, FormField(_("Seed"))] = 1
    text: Annotated[
        Annotated[list[Annotated[str, Field(max_length=20_000)]], Field(max_length=MAX_WORDS)] | None,
        FormField(_("Sentences, one to a line"), notation="lines"),
    ] = None


CorpusParamsT = TypeVar("CorpusParamsT", bound=CorpusParams, covariant=True)


class CorpusProblem(Problem[CorpusParamsT]):
    @property
    def lines(self) -> Sequence[str]:
        """The user's text, or the built-in corpus."""
        return self.params.text or CORPORA[self.params.corpus].lines

    @cached_property
    def sentences(self) -> list[list[str]]:
        """The words of each sentence. A sentence ends at a line's end or at its final punctuation."""
        parts = (part for line in self.lines for part in SENTENCE_END.split(line))
        return [words for words in map(tokenize_line, parts) if words]

    def validate(self) -> None:
        super().validate()
        words = [word for sentence in self.sentences for word in sentence]
        vocabulary_size = len(set(words))
        if len(words) > MAX_WORDS or vocabulary_size > MAX_VOCABULARY_SIZE:
            raise InputError(
                _(
                    "The text has {word_count} words, {vocabulary_size} of them different. The limits are {max_words} and {max_vocabulary_size}."
                ),
                field="text",
                word_count=len(words),
                vocabulary_size=vocabulary_size,
                max_words=MAX_WORDS,
                max_vocabulary_size=MAX_VOCABULARY_SIZE,
            )
        if vocabulary_size < 3 or all(len(sentence) < 2 for sentence in self.sentences):
            message = _("The text needs three different words, and a sentence with at least two.")
            raise InputError(message, field="text")


CorpusProblemT = TypeVar("CorpusProblemT", bound=CorpusProblem[Any], covariant=True)


class CorpusForm(Form[CorpusProblemT]):
    def get_custom_data_labels(self) -> Mapping[str, str]:
        return {"corpus": _("Your text")} if self.problem.params.text else {}

    def get_display_value(self, name: str) -> Any:
        if name == "text":
            return self.problem.lines
        return super().get_display_value(name)


def create_benchmark_text(fraction: float) -> dict[str, Any]:
    """A `fraction` of 250 sentences of six synthetic words, each sentence on one of ten topics."""
    rows = create_rng(0, "data").integers(20, size=(round(250 * fraction), 6)).tolist()
    return {"text": [" ".join(f"t{index % 10}w{word}" for word in row) for index, row in enumerate(rows)]}


create_default_form.register(CorpusProblem, CorpusForm)
