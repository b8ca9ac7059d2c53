"""Sentences as word ids, and the counts of their n-grams."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from commandasr.errors import NgramError
from commandasr.ngram.model import END, MARKERS, START, UNKNOWN
from commandasr.ngram.trie import NO_WORD, ROOT, Trie, grow

Sentences = Iterable[Sequence[str]]


@dataclass(frozen=True)
class Corpus:
    words: Sequence[str]
    tokens: np.ndarray  # each sentence is START, its words, END and NO_WORD

    @classmethod
    def of(cls, sentences: Sentences) -> "Corpus":
        """Empty sentences are left out, and so are any <s> and </s> that the sentences bring."""
        index: dict[str, int] = defaultdict(lambda: len(index), {word: number for number, word in enumerate(MARKERS)})
        tokens = array("i")
        for sentence in sentences:
            if isinstance(sentence, str):
                raise NgramError(f"a sentence must be a list of words, not the string {sentence[:60]!r}")
            ids = list(map(index.__getitem__, sentence))
            if START in ids or END in ids:
                ids = [number for number in ids if number not in (START, END)]
            if ids:
                tokens.extend([START, *ids, END, NO_WORD])
        return cls(list(index), np.asarray(tokens, np.int32))

    @property
    def sentence_count(self) -> int:
        return int((self.tokens == START).sum())

    @cached_property
    def predicted(self) -> np.ndarray:
        """Which tokens are a word or </s>."""
        return (self.tokens != START) & (self.tokens != NO_WORD)

    def within(self, words: Sequence[str]) -> "Corpus":
        """The same text in another vocabulary, with <unk> for the words that it lacks."""
        index = {word: number for number, word in enumerate(words)}
        return Corpus(words, renumber(self.tokens, self.words, index))

    def sample(self, every: int) -> "Corpus":
        """One sentence in `every`."""
        return Corpus(self.words, self.tokens[np.cumsum(self.tokens == START, dtype=np.int32) % every == 0])


def renumber(ids: np.ndarray, words: Sequence[str], index: Mapping[str, int]) -> np.ndarray:
    """Ids of `words` as ids of `index`. NO_WORD stays, since it picks the table's last entry."""
    return np.array([*(index.get(word, UNKNOWN) for word in words), NO_WORD], np.int32)[ids]


@dataclass(frozen=True)
class Counts:
    corpus: Corpus
    order: int
    trie: Trie
    seen: np.ndarray  # how often each node's last word followed the others

    @classmethod
    def of(cls, corpus: Corpus, order: int) -> "Counts":
        padded = np.pad(corpus.tokens, (0, order), constant_values=NO_WORD)
        trie, longest = grow(len(corpus.words), [padded[k : k + len(corpus.tokens)] for k in range(order)])
        seen = np.bincount(longest, minlength=len(trie)).astype(np.int32)
        for level in reversed(trie.levels[1:]):
            np.add.at(seen, trie.history[level], seen[level].copy())
        seen[[ROOT, 1 + START]] = 0  # neither is ever predicted
        return cls(corpus, order, trie, seen)

    def totals(self, level: slice) -> np.ndarray:
        """For each node of a level, how many words followed its history; at least 1, so that it can divide."""
        return np.maximum(self.trie.sum_by_history(level, self.seen[level]), 1)

    def frequencies(self, level: slice) -> np.ndarray:
        return self.seen[level] / self.totals(level)

    def kinds(self, level: slice) -> np.ndarray:
        """As `totals`, but of different words."""
        return np.maximum(self.trie.sum_by_history(level, self.seen[level] > 0), 1)
