"""Smoothing methods. Each turns counts into a probability for every node of their trie; the backoffs follow from that.

To add one, write such a function and name it in SMOOTHINGS.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from commandasr.ngram.counts import Corpus, Counts
from commandasr.ngram.model import START
from commandasr.ngram.trie import ROOT, Trie

FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])  # for counts of 0, 1, 2 and more, when the text gives no estimate


@dataclass(frozen=True)
class Options:
    """What some methods need besides the counts."""

    added_count: float
    held_out: Corpus | None


def kneser_ney(counts: Counts, options: Options) -> np.ndarray:
    """Interpolated modified Kneser-Ney (Chen and Goodman, 1998)."""
    trie = counts.trie
    # Count the different words before an n-gram. The longest ones, and those that open a sentence, have none.
    contexts = np.bincount(trie.shorter, minlength=len(trie)).astype(np.int32)
    adjusted = np.where(contexts > 0, contexts, counts.seen)

    def kept(level: slice) -> np.ndarray:
        seen = adjusted[level]
        return (seen - _discounts(seen)[np.minimum(seen, 3)]) / _totals(trie, level, seen)

    return _interpolate(trie, kept)


def _discounts(seen: np.ndarray) -> np.ndarray:
    times = np.arange(1, 4)
    how_many = _counts_of_counts(seen, 4)
    if how_many[times].all():
        scale = how_many[1] / (how_many[1] + 2 * how_many[2])
        discounts = times - (times + 1) * scale * how_many[times + 1] / how_many[times]
        if ((discounts > 0) & (discounts < times)).all():
            return np.insert(discounts, 0, 0)
    return FALLBACK_DISCOUNTS


def _counts_of_counts(seen: np.ndarray, highest: int) -> np.ndarray:
    return np.bincount(seen[seen <= highest], minlength=highest + 1)


def _totals(trie: Trie, level: slice, seen: np.ndarray) -> np.ndarray:
    """The count of each node's history, fit to divide by."""
    return np.maximum(trie.sum_by_history(level, seen), 1)


def _interpolate(trie: Trie, kept: Callable[[slice], np.ndarray]) -> np.ndarray:
    """Each n-gram has what it keeps, and shares in the rest of its history's mass as the order below does."""
    probabilities = np.empty(len(trie))
    probabilities[ROOT] = 1 / (trie.levels[0].stop - 2)  # below the unigrams, all words but <s> are alike
    for level in trie.levels:
        own = kept(level)
        probabilities[level] = own + (1 - trie.sum_by_history(level, own)) * probabilities[trie.shorter[level]]
    probabilities[1 + START] = 0
    return probabilities


SMOOTHINGS: dict[str, Callable[[Counts, Options], np.ndarray]] = {
    "kneser-ney": kneser_ney,
}
