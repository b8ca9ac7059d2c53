"""A language's real words, and English word pairs, from the counts that pyspellchecker and symspellpy ship."""

from collections.abc import Iterator
from importlib.metadata import version
from importlib.resources import files

import numpy as np
from spellchecker import SpellChecker

from commandasr.ngram.cache import cached
from commandasr.ngram.model import END, MARKERS, UNKNOWN, Ngram
from commandasr.ngram.trie import grow
from commandasr.text import words_of

VOCABULARY_SIZE = 60_000
WRITTEN_SHARE = 0.4  # of English; subtitles have speech's contractions, and written text has the names that they lack
LONGEST_ABBREVIATION = 3  # short words that only writing has, such as "qty", would be cheap names for any noise
FLOOR_COUNT = 50  # pyspellchecker gives it to every dictionary word that the subtitles hardly have
FEWEST_COUNTED = 10_000  # a language with fewer counted words needs those too
UNKNOWN_PROBABILITY = 0.02
END_PROBABILITY = 0.1
PAIRS_WEIGHT = 0.6  # against the unigram, after a word with many listed successors
FEW_SUCCESSORS = 10  # only the commonest pairs are listed, so a word with this many gets half that weight


def word_frequencies(language: str) -> Ngram:
    """For a language with no counts, every word is unknown."""
    settings = [value for name, value in globals().items() if name.isupper()]  # the constants above
    source = repr((settings, version("pyspellchecker"), version("symspellpy"))).encode()

    def build() -> Ngram:
        unigram = _unigram(_shares(language))
        return _with_written_pairs(unigram) if language == "en" else unigram

    return cached(f"word frequencies {language}", source, build)


def _shares(language: str) -> dict[str, float]:
    if language not in SpellChecker.languages():
        return {}
    spoken = _subtitle_counts(language)
    sources = (
        [(1 - WRITTEN_SHARE, spoken), (WRITTEN_SHARE, _written_counts(spoken))] if language == "en" else [(1, spoken)]
    )
    shares: dict[str, float] = {}
    for weight, counts in sources:
        scale = weight / sum(counts.values())
        for spelling, count in counts.items():
            if len(words := words_of(spelling, language)) == 1:
                shares[words[0]] = shares.get(words[0], 0) + scale * count
    return {word: shares[word] for word in sorted(shares, key=lambda word: (-shares[word], word))[:VOCABULARY_SIZE]}


def _subtitle_counts(language: str) -> dict[str, int]:
    counts = SpellChecker(language).word_frequency.dictionary
    counted = {word: count for word, count in counts.items() if count != FLOOR_COUNT}
    return counted if len(counted) >= FEWEST_COUNTED else counts


def _written_counts(spoken: dict[str, int]) -> dict[str, int]:
    rows = _symspell_rows("frequency_dictionary_en_82_765.txt")
    return {word: int(count) for word, count in rows if len(word) > LONGEST_ABBREVIATION or word in spoken}


def _symspell_rows(name: str) -> Iterator[list[str]]:
    return map(str.split, (files("symspellpy") / name).read_text("utf-8-sig").splitlines())


def _unigram(shares: dict[str, float]) -> Ngram:
    words = [*MARKERS, *shares]
    trie, _ = grow(len(words), np.empty((1, 0), np.int32))
    probabilities = np.zeros(len(trie))
    known = np.array(list(shares.values()))
    probabilities[1 + len(MARKERS) :] = known / known.sum() * (1 - END_PROBABILITY - UNKNOWN_PROBABILITY)
    probabilities[1 + END] = END_PROBABILITY
    probabilities[1 + UNKNOWN] = 1 - probabilities.sum()
    return Ngram.from_probabilities(words, 1, trie, probabilities)


def _with_written_pairs(unigram: Ngram) -> Ngram:
    index, rows = unigram.index, _symspell_rows("frequency_bigramdictionary_en_243_342.txt")
    pairs = np.array([(index[a], index[b], int(count)) for a, b, count in rows if a in index and b in index])
    first, second, counts = pairs.T
    trie, nodes = grow(len(unigram.words), [first.astype(np.int32), second.astype(np.int32)])
    successors = np.bincount(first)[first]
    weights = PAIRS_WEIGHT * successors / (successors + FEW_SUCCESSORS)
    probabilities = unigram.probabilities()[1 + trie.word]
    probabilities[nodes] += weights * (counts / np.bincount(first, counts)[first] - probabilities[nodes])
    return Ngram.from_probabilities(unigram.words, 2, trie, probabilities)
