"""Fitting a smoothing method's parameters to text that its counts did not see."""

from dataclasses import dataclass, replace

import numpy as np

from commandasr.ngram.counts import Corpus, Counts
from commandasr.ngram.trie import NO_WORD, ROOT

HOLD_OUT_EVERY = 10  # sentences
MOST_HELD_OUT = 5000  # sentences; more would only take longer
EM_ROUNDS = 25
DISCOUNT_ROUNDS = 2
DISCOUNT_SHARES = np.linspace(0.02, 0.98, 49)  # the parts of a count that a discount may take


@dataclass(frozen=True)
class Sightings:
    """Where each held-out word falls among the n-grams of one length. NO_WORD stands for nowhere."""

    level: slice
    ngrams: np.ndarray  # its own n-gram's place in the level
    siblings: np.ndarray  # the place of some n-gram with its history

    def of_ngram(self, values: np.ndarray) -> np.ndarray:
        return np.append(values, 0)[self.ngrams]

    def of_history(self, values: np.ndarray, unseen: float) -> np.ndarray:
        return np.append(values, unseen)[self.siblings]


def set_aside(counts: Counts, held_out: Corpus | None) -> tuple[Counts, list[Sightings]]:
    """Counts, and how held-out text meets them. With no such text, some of the counted sentences take its place."""
    corpus, trie = counts.corpus, counts.trie
    text = held_out or corpus.sample(max(HOLD_OUT_EVERY, corpus.sentence_count // MOST_HELD_OUT))
    histories, ngrams = [np.full(len(text.tokens), ROOT)], []  # by length, the node before and at each token
    for _ in trie.levels:
        ngrams.append(trie.find(histories[-1], text.tokens))
        histories.append(np.roll(ngrams[-1], 1))
    if held_out is None:
        found = np.array(ngrams)[:, text.predicted]
        counts = replace(counts, seen=counts.seen.copy())
        np.subtract.at(counts.seen, found[found != NO_WORD], 1)

    known = counts.seen[1 + text.tokens] > 0  # a word that was never counted has no say
    sightings = []
    for level, history, ngram in zip(trie.levels, histories, ngrams, strict=False):
        # NO_WORD picks the one extra entry, which is 0.
        followed = np.bincount(trie.history[level], counts.seen[level], level.start + 1)[history] > 0
        places = np.where(ngram != NO_WORD, ngram - level.start, NO_WORD)
        siblings = np.where(followed, trie.first_child[history] - level.start, NO_WORD)
        sightings.append(Sightings(level, places[known], siblings[known]))
    return counts, sightings


def fit_weights(weights: np.ndarray, buckets: list[np.ndarray], frequencies: list[np.ndarray], uniform: float) -> None:
    """Improve, by EM, each order's weight against the orders below it, which `weights` has by order and bucket.

    For each order, a held-out word has a bucket and a relative frequency. The last bucket is for unseen histories.
    """
    size = weights.shape[1]
    for _ in range(EM_ROUNDS):
        weights[:, -1] = 0
        owns = [row[bucket] for row, bucket in zip(weights, buckets, strict=False)]
        mixed = [np.asarray(uniform)]
        for own, frequency in zip(owns, frequencies, strict=True):
            mixed.append(own * frequency + (1 - own) * mixed[-1])
        reach = 1 / mixed[-1]
        for k in reversed(range(len(owns))):
            used = np.bincount(buckets[k], reach * owns[k] * frequencies[k], size)[:-1]
            reached = np.bincount(buckets[k], reach * mixed[k + 1], size)[:-1]
            reach = reach * (1 - owns[k])
            # One made-up word draws a thin bucket toward its order's mean, and that mean away from 0 and 1.
            weights[k, :-1] = (used + (used.sum() + 0.5) / (reached.sum() + 1)) / (reached + 1)


def fit_discounts(
    discounts: np.ndarray, counts: Counts, adjusted: np.ndarray, sightings: list[Sightings], uniform: float
) -> None:
    """Improve Kneser-Ney's `discounts`, which are by order and count, one at a time.

    Those of the unigrams stay: they set the share of unknown words, which have no say here.
    """
    evidence = []
    for sighting in sightings:
        seen = adjusted[sighting.level]
        classes = np.minimum(seen, 3)
        totals, *members = (
            sighting.of_history(counts.trie.sum_by_history(sighting.level, values), 0)
            for values in (seen, *(classes == times for times in range(4)))
        )
        evidence.append((sighting.of_ngram(seen), sighting.of_ngram(classes), totals, np.array(members)))

    def probabilities() -> np.ndarray:
        lower = np.asarray(uniform)
        for row, (seen, classes, totals, members) in zip(discounts, evidence, strict=False):
            lower = np.where(totals > 0, (seen - row[classes] + row @ members * lower) / np.maximum(totals, 1), lower)
        return lower

    for _ in range(DISCOUNT_ROUNDS):
        for k in range(1, len(evidence)):
            for times in range(1, 4):
                # Each probability is linear in any one discount, so its two extremes give all the rest.
                discounts[k, times] = 0
                least = probabilities()
                discounts[k, times] = times
                fits = np.log(least + DISCOUNT_SHARES[:, None] * (probabilities() - least)).sum(axis=1)
                fits += np.log(DISCOUNT_SHARES * (1 - DISCOUNT_SHARES))  # for when the text says nothing of it
                discounts[k, times] = times * DISCOUNT_SHARES[fits.argmax()]
