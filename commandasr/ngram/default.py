"""The n-gram that needs no set-up: real words as rivals to a grammar, and a fair guess at open speech."""

from collections.abc import Sequence

from commandasr.files import read_text, shipped
from commandasr.ngram.frequencies import word_frequencies
from commandasr.ngram.mixing import mix
from commandasr.ngram.model import UNKNOWN, Ngram
from commandasr.ngram.training import train
from commandasr.text import base_language, words_of

FREQUENCIES_WEIGHT = 0.5
EVERYDAY_WEIGHT = 0.4
GRAMMAR_WEIGHT = 0.1


def default_ngram(grammar_sentences: Sequence[Sequence[str]], language: str = "en") -> Ngram:
    """A mixture of word frequencies, the text in lm/ and a grammar's sentences, where <unk> stands for free text."""
    language = base_language(language)
    parts = {word_frequencies(language): FREQUENCIES_WEIGHT}
    if everyday := _everyday_sentences(language):
        parts[train(everyday)] = EVERYDAY_WEIGHT
    if grammar_sentences:
        parts[_grammar_ngram(grammar_sentences)] = GRAMMAR_WEIGHT
    return mix(list(parts), list(parts.values()))


def _everyday_sentences(language: str) -> list[list[str]]:
    paths = sorted(path for path in shipped("lm").glob("*/*.txt") if path.parent.name == language)
    return [words_of(line, language) for path in paths for line in read_text(path).splitlines()]


def _grammar_ngram(sentences: Sequence[Sequence[str]]) -> Ngram:
    """Free text is mostly real words, so its share goes to the backoff. Left to <unk>, it would favour non-words."""
    ngram = train(sentences)
    probabilities = ngram.probabilities() * (ngram.trie.word != UNKNOWN)
    return Ngram.from_probabilities(ngram.words, ngram.order, ngram.trie, probabilities)
