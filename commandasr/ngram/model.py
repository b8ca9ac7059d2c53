"""A backoff n-gram as read-only arrays, and the one step that scores a word. Costs are negative natural logs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from commandasr.jit import njit
from commandasr.ngram.trie import ROOT, Trie, child

MARKERS = ("<unk>", "<s>", "</s>")  # every vocabulary begins with these
UNKNOWN, START, END = range(len(MARKERS))
NEVER = 1e-99  # stands for a probability of zero, so that every cost is finite
ROUNDING = 1e-12  # a smaller remainder of a sum of probabilities is noise


def probabilities_of(costs: np.ndarray) -> np.ndarray:
    """Above 0 and at most 1, although a file's backoffs can make a cost negative."""
    return np.maximum(np.exp(-np.maximum(costs, 0), dtype=np.float64), NEVER)


class NgramArrays(NamedTuple):
    """One entry for each node of a `Trie`. A state is the node of a history; state 0 is the empty history."""

    word: np.ndarray
    first_child: np.ndarray
    shorter: np.ndarray  # where the state backs off to
    next_state: np.ndarray  # the shortest suffix of the n-gram that predicts as it does
    cost: np.ndarray  # of the last word, after the others
    backoff_cost: np.ndarray


@njit(cache=True, nogil=True)
def advance(arrays: NgramArrays, state: int, word: int) -> tuple[float, int]:
    """The cost of `word` after `state`, and the state that follows. Neither argument is checked."""
    cost = np.float32(0)
    while state != ROOT:
        node = child(arrays.word, arrays.first_child, state, word)
        if node != ROOT:
            return cost + arrays.cost[node], arrays.next_state[node]
        cost += arrays.backoff_cost[state]
        state = arrays.shorter[state]
    return cost + arrays.cost[1 + word], arrays.next_state[1 + word]


@njit(cache=True, nogil=True)
def advance_each(arrays: NgramArrays, states: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    costs, next_states = np.empty(len(words), np.float64), np.empty(len(words), np.int32)
    for place in range(len(words)):
        costs[place], next_states[place] = advance(arrays, states[place], words[place])
    return costs, next_states


@dataclass(frozen=True, eq=False, repr=False)
class Ngram:
    """An n-gram model. It never changes, so threads may share it."""

    words: Sequence[str]
    order: int
    arrays: NgramArrays
    stated_unknown_cost: float | None = None  # set if the file ruled out <unk>, which `arrays` never do

    end = END
    unknown = UNKNOWN

    def __post_init__(self) -> None:
        for array in self.arrays:
            array.flags.writeable = False  # to Numba a writable array is another type, and so another compilation

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def trie(self) -> Trie:
        return Trie(self.arrays.word, self.arrays.first_child, self.arrays.shorter)

    @property
    def start(self) -> int:
        """The state at the start of a sentence."""
        return int(self.arrays.next_state[1 + START])

    @property
    def unigram_costs(self) -> np.ndarray:
        return self.arrays.cost[1 : 1 + len(self.words)]

    @property
    def sizes(self) -> list[int]:
        """How many n-grams there are of each length."""
        return [level.stop - level.start for level in self.trie.levels]

    def as_stated(self) -> "Ngram":
        """The model with its file's own cost for <unk>, which is what other tools measure."""
        if self.stated_unknown_cost is None:
            return self
        cost = self.arrays.cost.copy()
        cost[1 + UNKNOWN] = self.stated_unknown_cost
        return replace(self, arrays=self.arrays._replace(cost=cost), stated_unknown_cost=None)

    def probabilities(self) -> np.ndarray:
        """Of each node's last word, after the others."""
        return probabilities_of(self.arrays.cost)

    @classmethod
    def from_costs(
        cls, words: Sequence[str], order: int, trie: Trie, costs: np.ndarray, backoff_costs: np.ndarray
    ) -> "Ngram":
        """A model with a cost and a backoff cost for each node. A cost of NaN is replaced by what backing off gives."""
        cost, backoff_cost = costs.astype(np.float32), backoff_costs.astype(np.float32)
        next_state = np.zeros(len(trie), np.int32)
        # The model gets read-only views, so that these arrays can be filled in from the short n-grams up.
        views = (array.view() for array in (trie.word, trie.first_child, trie.shorter, next_state, cost, backoff_cost))
        ngram = cls(words, order, NgramArrays(*views))
        matters = (np.diff(trie.first_child) > 0) | (backoff_cost != 0)
        for level in trie.levels:
            nodes = np.arange(level.start, level.stop, dtype=np.int32)
            next_state[level] = np.where(matters[level], nodes, next_state[trie.shorter[level]])
            blanks = nodes[np.isnan(cost[level])]
            if len(blanks):
                cost[blanks] = backoff_cost[trie.history[blanks]] + ngram.lower_order_costs(blanks)
        return ngram

    @classmethod
    def from_probabilities(cls, words: Sequence[str], order: int, trie: Trie, probabilities: np.ndarray) -> "Ngram":
        """A model with a probability for each node, and the backoffs that make every distribution sum to 1."""
        probabilities = np.maximum(probabilities, NEVER)
        probabilities[[ROOT, 1 + START]] = NEVER
        probabilities[trie.levels[0]] /= probabilities[trie.levels[0]].sum()
        backoff_costs = np.zeros(len(trie), np.float32)
        for level in trie.levels[1:]:
            history, shorter = trie.history[level], trie.shorter[level]
            lower = probabilities[shorter]
            # Where the suffix one word shorter is no node, the way to `shorter` passes backoffs.
            passed = trie.shorter[history]
            while len(late := np.flatnonzero(passed != trie.history[shorter])):
                lower[late] *= np.exp(-backoff_costs[passed[late]])
                passed[late] = trie.shorter[passed[late]]
            left = 1 - trie.sum_by_history(level, probabilities[level])
            left_below = 1 - trie.sum_by_history(level, lower)
            # A history that lists every word has nowhere to send what is left, so its own words share that.
            full = (left_below < ROUNDING) | (left < 0)
            probabilities[level][full] /= 1 - left[full]
            left[full], left_below[full] = 0, 1
            backoff_costs[history] = np.log(left_below / np.maximum(left, ROUNDING))
        return cls.from_costs(words, order, trie, -np.log(probabilities), backoff_costs)

    def lower_order_costs(self, nodes: np.ndarray) -> np.ndarray:
        """The cost of each node's last word once its history has backed off, without the cost of doing so."""
        trie = self.trie
        return advance_each(self.arrays, trie.shorter[trie.history[nodes]], trie.word[nodes])[0]
