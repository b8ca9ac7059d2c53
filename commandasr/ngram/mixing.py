"""Several models as one."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from commandasr.errors import NgramError
from commandasr.ngram.counts import Corpus, Sentences, renumber
from commandasr.ngram.model import UNKNOWN, Ngram, advance_each, probabilities_of
from commandasr.ngram.scoring import word_costs
from commandasr.ngram.trie import Trie, grow

EM_ROUNDS = 1000
EM_TOLERANCE = 1e-6


def mix(ngrams: Sequence[Ngram], weights: Sequence[float]) -> Ngram:
    """One backoff model with every model's n-grams, each at its weighted mean probability.

    Weights are relative. A model gives nothing to a word that only the others know.
    """
    if len(weights) != len(ngrams):
        raise NgramError(f"there are {len(ngrams)} models but {len(weights)} weights")
    if not (0 < sum(weights) < np.inf and min(weights) >= 0):
        raise NgramError("weights must be numbers of 0 or more, and one must be above 0")
    words = list(dict.fromkeys(chain.from_iterable(ngram.words for ngram in ngrams)))
    index = {word: number for number, word in enumerate(words)}
    order = max(ngram.order for ngram in ngrams)
    new_ids = [renumber(np.arange(-1, len(ngram.words)), ngram.words, index) for ngram in ngrams]
    columns = [ids[1 + ngram.trie.columns(order)] for ngram, ids in zip(ngrams, new_ids, strict=True)]
    trie, _ = grow(len(words), np.hstack(columns))
    probabilities = np.zeros(len(trie))
    for ngram, ids, weight in zip(ngrams, new_ids, weights, strict=True):
        own_ids = np.full(len(words), UNKNOWN, np.int32)
        own_ids[ids[1:]] = np.arange(len(ngram.words))
        probabilities += weight / sum(weights) * _probabilities(ngram, trie, own_ids[trie.word])
    return Ngram.from_probabilities(words, order, trie, probabilities)


def mixing_weights(ngrams: Sequence[Ngram], held_out: Sentences) -> list[float]:
    """The weights that best predict held-out text, by EM. Words that no model knows have no say."""
    corpus = Corpus.of(held_out)
    scored = (word_costs(ngram, corpus) for ngram in ngrams)
    probabilities = np.array([probabilities_of(costs) * (words != UNKNOWN) for words, costs in scored])
    if not probabilities.size:
        raise NgramError("finding weights needs models and held-out words")
    probabilities = probabilities[:, probabilities.any(axis=0)]
    weights = np.full(len(ngrams), 1 / len(ngrams))
    for _ in range(EM_ROUNDS):
        previous, weights = weights, weights * (probabilities / (weights @ probabilities)).mean(axis=1)
        if np.abs(weights - previous).max() < EM_TOLERANCE:
            break
    return weights.tolist()


def _probabilities(ngram: Ngram, trie: Trie, own_words: np.ndarray) -> np.ndarray:
    """What a model says of each node of another trie, given the nodes' words in its own ids."""
    costs, states = np.zeros(len(trie)), np.zeros(len(trie), np.int32)
    for level in trie.levels:
        costs[level], states[level] = advance_each(ngram.arrays, states[trie.history[level]], own_words[level])
    return probabilities_of(costs) * ((own_words != UNKNOWN) | (trie.word == UNKNOWN))
