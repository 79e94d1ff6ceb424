"""Small synthetic corpora for the lessons on language models, and their tokenisation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from passo.algorithms.arrays import Ints
from passo.i18n import _


class Corpus(NamedTuple):
    title: str  # untranslated
    lines: Sequence[str]  # one sentence each


AMBIGUOUS_WORDS = ("banco", "bank")


def _split_sentences(text: str) -> list[str]:
    return [line.strip() for line in text.split("/")]


CORPORA: Mapping[str, Corpus] = {
    "banco": Corpus(
        _("Portuguese: banco"),
        _split_sentences(
            "o cliente foi ao banco sacar dinheiro / o cliente foi ao banco para pagar contas / "
            "o cliente foi ao banco da praça florida / o cliente foi ao banco da praia deserta / "
            "sentei no banco da praça florida / sentei no banco da praia deserta / "
            "sentei no banco para sacar dinheiro / sentei no banco para pagar contas / "
            "o cliente foi ao banco para sacar dinheiro / sentei para pagar contas"
        ),
    ),
    "bank": Corpus(
        _("English: bank"),
        _split_sentences(
            "we went to the bank to withdraw money / we went to the bank to pay bills / we went to the bank to feed ducks / "
            "we went to the bank to catch fish / I sat at the bank to feed ducks / I sat at the bank to catch fish / "
            "I sat at the bank to withdraw money / I sat at the bank to pay bills / we went to withdraw money / "
            "I sat to pay bills / we went to catch fish / I sat to feed ducks"
        ),
    ),
    "animals": Corpus(
        _("English: who eats what"),
        _split_sentences(
            "cat eats fish / girl reads book / dog eats meat / boy writes letter / cat chases meat / girl writes book / "
            "dog chases fish / boy reads letter / cat eats meat / girl reads letter / dog eats fish / boy writes book / "
            "cat chases fish / boy reads book / dog chases meat / girl writes letter"
        ),
    ),
    "animais": Corpus(
        _("Portuguese: who eats what"),
        _split_sentences(
            "gato come peixe / menina lê livro / cão come carne / menino escreve carta / gato quer carne / menina escreve livro / "
            "cão quer peixe / menino lê carta / gato come carne / menina lê carta / cão come peixe / menino escreve livro / "
            "gato quer peixe / menino lê livro / cão quer carne / menina escreve carta"
        ),
    ),
    "opostos": Corpus(
        _("Portuguese: opposites"),
        _split_sentences(
            "café está muito quente / chá está muito frio / filme foi bastante bom / livro foi bastante ruim / "
            "café está muito frio / chá está muito quente / filme foi bastante ruim / livro foi bastante bom"
        ),
    ),
}


def tokenize_line(line: str) -> list[str]:
    """The words of `line` in lower case. A hyphen or an apostrophe inside a word does not split it."""
    return re.findall(r"\w+(?:[-'’]\w+)*", unicodedata.normalize("NFC", line).lower())


def encode_sentences(
    sentences: Sequence[Sequence[str]], *special_tokens: str
) -> tuple[list[str], list[Ints]]:
    """The vocabulary (`special_tokens`, then words by falling frequency), and each sentence as indices in it."""
    counts = Counter(word for sentence in sentences for word in sentence)
    vocabulary = [*special_tokens, *(word for word, _count in counts.most_common())]
    indices = {word: index for index, word in enumerate(vocabulary)}
    return vocabulary, [
        np.array([indices[word] for word in sentence], dtype=np.intp) for sentence in sentences
    ]
