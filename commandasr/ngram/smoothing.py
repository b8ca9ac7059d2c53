"""Smoothing methods. Each turns counts into a probability for every node of their trie; the backoffs follow from that.

To add one, write such a function and name it in SMOOTHINGS.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from commandasr.ngram.counts import Corpus, Counts
from commandasr.ngram.held_out import fit_discounts, fit_weights, set_aside
from commandasr.ngram.trie import ROOT, Trie

FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])  # for counts of 0, 1, 2 and more, when the text gives no estimate
KATZ_HIGHEST_DISCOUNTED = 5
FEWEST_TO_FIT_DISCOUNTS = 2000  # sentences
BUCKETS = 12


@dataclass(frozen=True)
class Options:
    """What some methods need besides the counts."""

    added_count: float
    held_out: Corpus | None


def kneser_ney(counts: Counts, options: Options) -> np.ndarray:
    """Interpolated modified Kneser-Ney (Chen and Goodman, 1998), with discounts fitted if there is text to spare."""
    trie, adjusted = counts.trie, _context_counts(counts)
    discounts = np.array([_kneser_ney_discounts(adjusted[level]) for level in trie.levels])
    if options.held_out or counts.corpus.sentence_count >= FEWEST_TO_FIT_DISCOUNTS:
        most, sightings = set_aside(counts, options.held_out)
        fit_discounts(discounts, most, _context_counts(most), sightings, _uniform(trie))

    def kept(k: int, level: slice) -> np.ndarray:
        seen = adjusted[level]
        return (seen - discounts[k][np.minimum(seen, 3)]) / np.maximum(trie.sum_by_history(level, seen), 1)

    return _interpolate(trie, kept)


def _context_counts(counts: Counts) -> np.ndarray:
    """How many different words precede each n-gram. The longest, and those that open a sentence, keep their count."""
    contexts = np.bincount(counts.trie.shorter[counts.seen > 0], minlength=len(counts.trie)).astype(np.int32)
    return np.where(contexts > 0, contexts, counts.seen)


def _kneser_ney_discounts(seen: np.ndarray) -> np.ndarray:
    times = np.arange(1, 4)
    how_many = _counts_of_counts(seen, 4)
    if how_many[times].all():
        scale = how_many[1] / (how_many[1] + 2 * how_many[2])
        discounts = times - (times + 1) * scale * how_many[times + 1] / how_many[times]
        if ((discounts > 0) & (discounts < times)).all():
            return np.insert(discounts, 0, 0)
    return FALLBACK_DISCOUNTS


def katz(counts: Counts, options: Options) -> np.ndarray:
    """Backoff with Good-Turing discounts (Katz, 1987)."""
    trie = counts.trie
    probabilities = np.zeros(len(trie))
    for level in trie.levels:
        seen, totals = counts.seen[level], counts.totals(level)
        discounts = _good_turing_discounts(seen)
        discount = discounts[np.minimum(seen, len(discounts) - 1)]
        # A history with only high counts would leave nothing for new words, so it is counted once more.
        totals += trie.sum_by_history(level, discount) == 0
        probabilities[level] = (seen - discount) / totals
    unigrams = probabilities[trie.levels[0]]
    unigrams[unigrams == 0] = (1 - unigrams.sum()) / max((unigrams == 0).sum() - 1, 1)  # <s> takes no share
    return probabilities


def _good_turing_discounts(seen: np.ndarray) -> np.ndarray:
    """By count; the last one holds for all higher counts. Fewer counts are discounted until the estimates are sane."""
    how_many = _counts_of_counts(seen, KATZ_HIGHEST_DISCOUNTED + 1)
    for highest in range(KATZ_HIGHEST_DISCOUNTED, 1, -1):
        times = np.arange(1, highest + 1)
        if how_many[times].all() and (spared := (highest + 1) * how_many[highest + 1] / how_many[1]) < 1:
            discounts = (times - (times + 1) * how_many[times + 1] / how_many[times]) / (1 - spared)
            if ((discounts > 0) & (discounts < times)).all():
                return np.pad(discounts, 1)
    return FALLBACK_DISCOUNTS


def witten_bell(counts: Counts, options: Options) -> np.ndarray:
    """Interpolated Witten-Bell: a history expects a new word as often as it has met one."""
    return _interpolate(counts.trie, lambda _, level: counts.seen[level] / (counts.totals(level) + counts.kinds(level)))


def additive(counts: Counts, options: Options) -> np.ndarray:
    """Add a little to every count. The unseen words of a history share their part as the order below does."""
    added, choices = options.added_count, len(counts.corpus.words) - 1
    by_level = [(counts.seen[level] + added) / (counts.totals(level) + added * choices) for level in counts.trie.levels]
    return np.concatenate([[0], *by_level])


def linear_interpolation(counts: Counts, options: Options) -> np.ndarray:
    """Jelinek-Mercer: a weighted mean of each order's relative frequencies, with weights found by EM."""
    most, sightings = set_aside(counts, options.held_out)
    buckets = [sighting.of_history(_buckets(most, sighting.level), BUCKETS) for sighting in sightings]
    frequencies = [sighting.of_ngram(most.frequencies(sighting.level)) for sighting in sightings]
    weights = np.full((counts.order, BUCKETS + 1), 0.5)
    fit_weights(weights, buckets, frequencies, _uniform(counts.trie))
    return _interpolate(counts.trie, lambda k, level: weights[k][_buckets(counts, level)] * counts.frequencies(level))


def _buckets(counts: Counts, level: slice) -> np.ndarray:
    """Histories share a weight if their words have about the same mean count (Chen, 1996)."""
    mean_counts = counts.totals(level) / counts.kinds(level)
    return np.minimum(np.ceil(2 * np.log2(mean_counts)), BUCKETS - 1).astype(np.int8)


def _counts_of_counts(seen: np.ndarray, highest: int) -> np.ndarray:
    return np.bincount(seen[seen <= highest], minlength=highest + 1)


def _uniform(trie: Trie) -> float:
    """Below the unigrams, all words but <s> are alike."""
    return 1 / (len(trie.word[trie.levels[0]]) - 1)


def _interpolate(trie: Trie, kept: Callable[[int, slice], np.ndarray]) -> np.ndarray:
    """Each n-gram has what it keeps, and shares in the rest of its history's mass as the order below does."""
    probabilities = np.empty(len(trie))
    probabilities[ROOT] = _uniform(trie)
    for k, level in enumerate(trie.levels):
        own = kept(k, level)
        probabilities[level] = own + (1 - trie.sum_by_history(level, own)) * probabilities[trie.shorter[level]]
    return probabilities


SMOOTHINGS: dict[str, Callable[[Counts, Options], np.ndarray]] = {
    "kneser-ney": kneser_ney,
    "katz": katz,
    "witten-bell": witten_bell,
    "additive": additive,
    "interpolation": linear_interpolation,
}
