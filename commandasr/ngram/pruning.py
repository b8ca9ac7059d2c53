"""Making a model smaller."""

import numpy as np

from commandasr.errors import NgramError
from commandasr.ngram.model import END, ROUNDING, START, Ngram, probabilities_of
from commandasr.ngram.trie import grow


def prune(ngram: Ngram, threshold: float) -> Ngram:
    """Drop each n-gram whose loss alone raises perplexity by less than the fraction `threshold` (Stolcke, 1998)."""
    if not threshold >= 0:
        raise NgramError(f"the pruning threshold must be 0 or more, not {threshold}")
    trie, probabilities = ngram.trie, ngram.probabilities()
    joint = probabilities.copy()
    joint[1 + START] = joint[1 + END]  # sentences start as often as they end
    keep = np.zeros(len(trie), bool)
    keep[trie.levels[0]] = True
    for level in trie.levels[1:]:
        history_probabilities = joint[trie.history[level]]
        joint[level] *= history_probabilities
        keep[level] = history_probabilities * _divergences(ngram, level, probabilities[level]) >= np.log1p(threshold)
    for level in reversed(trie.levels[1:]):  # other tools expect an n-gram's prefix and suffix to be listed
        keep[trie.history[level][keep[level]]] = keep[trie.shorter[level][keep[level]]] = True
    pruned, nodes = grow(len(ngram.words), trie.columns(ngram.order)[:, keep])
    kept = np.zeros(len(pruned))
    kept[nodes] = probabilities[keep]
    return Ngram.from_probabilities(ngram.words, ngram.order, pruned, kept)


def _divergences(ngram: Ngram, level: slice, own: np.ndarray) -> np.ndarray:
    """How far each n-gram's history's distribution would move without it, as a relative entropy."""
    lower = probabilities_of(ngram.lower_order_costs(np.arange(level.start, level.stop)))
    left, left_below = (np.maximum(1 - ngram.trie.sum_by_history(level, part), ROUNDING) for part in (own, lower))
    backoff, new_backoff = left / left_below, (left + own) / (left_below + lower)
    return np.maximum(own * np.log(own / (lower * new_backoff)) + left * np.log(backoff / new_backoff), 0)
