"""How well a model predicts a text."""

import math
from dataclasses import dataclass

import numpy as np

from commandasr.errors import NgramError
from commandasr.jit import njit
from commandasr.ngram.counts import Corpus, Sentences, renumber
from commandasr.ngram.model import END, UNKNOWN, Ngram, NgramArrays, advance

HIGHEST_MEAN_COST = 700.0  # a perplexity must fit in a float


@dataclass(frozen=True)
class Perplexity:
    perplexity: float  # over every word and each </s>
    known_perplexity: float  # leaving out the unknown words
    unknown_rate: float  # of the words
    unknown_words: int
    words: int
    sentences: int


def perplexity(ngram: Ngram, sentences: Sentences) -> Perplexity:
    """Counted as KenLM does. Words are looked up exactly as they are given."""
    words, costs = word_costs(ngram, Corpus.of(sentences))
    if not len(words):
        raise NgramError("there are no words to score")
    known = words != UNKNOWN
    sentence_count, unknown_count = int((words == END).sum()), int((~known).sum())
    word_count = len(words) - sentence_count
    overall, of_known = (math.exp(min(part.mean(), HIGHEST_MEAN_COST)) for part in (costs, costs[known]))
    return Perplexity(overall, of_known, unknown_count / word_count, unknown_count, word_count, sentence_count)


def word_costs(ngram: Ngram, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """The model's id and the cost of every word and </s> of a text."""
    words = renumber(corpus.tokens[corpus.predicted], corpus.words, ngram.index)
    return words, _walk(ngram.as_stated().arrays, ngram.start, words)


@njit(cache=True, nogil=True)
def _walk(arrays: NgramArrays, start: int, words: np.ndarray) -> np.ndarray:
    costs, state = np.empty(len(words), np.float64), start
    for place, word in enumerate(words):
        costs[place], state = advance(arrays, state, word)
        if word == END:
            state = start
    return costs
