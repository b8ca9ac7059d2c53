"""A set of n-grams as a tree in flat arrays, which counting, smoothing, mixing and scoring all share.

Node 0 is the empty n-gram and node `1 + id` is a word. Longer n-grams follow, by length and then in the order of their
word ids, so a node's children lie together and are sorted. Every prefix of an n-gram is a node too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from commandasr.jit import njit

ROOT = 0
NO_WORD = -1


@dataclass(frozen=True)
class Trie:
    word: np.ndarray  # the n-gram's last word
    first_child: np.ndarray  # a node's children run up to the next node's first child, so this has one entry more
    shorter: np.ndarray  # the longest proper suffix that is a node

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def history(self) -> np.ndarray:
        """Each node's parent: the n-gram less its last word."""
        parents = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.first_child))
        return np.insert(parents, 0, ROOT)

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes of each length, from the unigrams up."""
        levels, start = [], 1
        while start < len(self):
            levels.append(slice(start, start := int(self.first_child[start])))
        return levels

    def sum_by_history(self, level: slice, values: np.ndarray) -> np.ndarray:
        """For each node of a level, the sum of `values` over it and its siblings."""
        history = self.history[level] - self.history[level.start]
        return np.bincount(history, values)[history]

    def find(self, histories: np.ndarray, words: np.ndarray) -> np.ndarray:
        """The node that extends each history by its word. NO_WORD, given or returned, stands for none."""
        return _find_each(self.word, self.first_child, histories, words)

    def columns(self, order: int) -> np.ndarray:
        """Every node's words, in the form that `grow` takes."""
        columns = np.full((order, len(self)), NO_WORD, np.int32)
        for position, level in enumerate(self.levels):
            columns[:position, level] = columns[:position, self.history[level]]
            columns[position, level] = self.word[level]
        return columns


def grow(vocabulary_size: int, columns: Sequence[np.ndarray] | np.ndarray) -> tuple[Trie, np.ndarray]:
    """The trie of some n-grams, and each one's node. `columns[k][i]` is word k of n-gram i, which ends at NO_WORD."""
    word = [np.insert(np.arange(vocabulary_size, dtype=np.int32), 0, 0)]
    history = [np.full(vocabulary_size, ROOT, np.int32)]
    nodes = columns[0] + 1
    growing = columns[0] != NO_WORD
    for column in columns[1:]:
        growing &= column != NO_WORD
        histories, last_words, places = _distinct_pairs(nodes[growing], column[growing])
        nodes[growing] = sum(map(len, word)) + places
        word.append(last_words)
        history.append(histories)
    words = np.concatenate(word)
    first_child = np.ones(len(words) + 1, np.int32)
    first_child[1:] += np.bincount(np.concatenate(history), minlength=len(words)).cumsum()
    return Trie(words, first_child, _link_suffixes(words, first_child)), nodes


def _distinct_pairs(firsts: np.ndarray, seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs, sorted and each only once, and where every given pair is among them."""
    order = _stable_order(seconds)
    order = order[_stable_order(firsts[order])]
    firsts, seconds = firsts[order], seconds[order]
    new = np.ones(len(order), bool)
    new[1:] = (firsts[1:] != firsts[:-1]) | (seconds[1:] != seconds[:-1])
    places = np.empty_like(order)
    places[order] = new.cumsum(dtype=np.int32) - 1
    return firsts[new], seconds[new], places


def _stable_order(values: np.ndarray) -> np.ndarray:
    """A stable argsort. Sorting each value with its place in the low bits is several times faster."""
    packed = values.astype(np.int64) << 32
    packed |= np.arange(len(values), dtype=np.int32)
    packed.sort()
    return packed.astype(np.int32)


@njit(cache=True, nogil=True, inline="always")
def child(words: np.ndarray, first_child: np.ndarray, node: int, word: int) -> int:
    """The node that extends `node` by `word`, or ROOT if there is none."""
    low, count = np.int64(first_child[node]), first_child[node + 1] - first_child[node]
    if count == 0:
        return ROOT
    while count > 1:  # written so that it compiles to no branch but the loop's
        half = count >> 1
        low += half * (words[low + half] <= word)
        count -= half
    return low if words[low] == word else ROOT  # type: ignore[return-value]


@njit(cache=True, nogil=True)
def _find_each(words: np.ndarray, first_child: np.ndarray, histories: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    nodes = np.full(len(wanted), NO_WORD, np.int64)
    for place, history in enumerate(histories):
        if history != NO_WORD:
            node = child(words, first_child, history, wanted[place])
            nodes[place] = NO_WORD if node == ROOT else node
    return nodes


@njit(cache=True, nogil=True)
def _link_suffixes(words: np.ndarray, first_child: np.ndarray) -> np.ndarray:
    shorter = np.full(len(words), ROOT, np.int32)
    for history in range(1, len(words)):
        for node in range(first_child[history], first_child[history + 1]):
            suffix, found = shorter[history], ROOT
            while suffix != ROOT and found == ROOT:
                found, suffix = child(words, first_child, suffix, words[node]), shorter[suffix]
            shorter[node] = found if found != ROOT else 1 + words[node]
    return shorter
