"""Word acceptors as plain arrays: all that the search sees of a grammar."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Words = tuple[str, ...]
Indices = NDArray[np.int32]
Costs = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Automaton:
    """An epsilon-free word acceptor that starts in state 0. Arcs are sorted by their source state."""

    words: Sequence[str]
    source: Indices
    word: Indices
    target: Indices
    cost: Costs
    call_source: Indices
    call_callee: Indices
    call_target: Indices
    call_cost: Costs
    final: Costs  # by state; inf where not final

    @classmethod
    def from_arcs(
        cls,
        word_arcs: Iterable[tuple[int, str, int, float]],
        call_arcs: Iterable[tuple[int, int, int, float]],
        final: Costs,
    ) -> Self:
        numbers: dict[str, int] = {}
        numbered = [(start, numbers.setdefault(word, len(numbers)), end, cost) for start, word, end, cost in word_arcs]
        return cls(tuple(numbers), *_columns(numbered), *_columns(list(call_arcs)), final)

    @classmethod
    def from_phrases(cls, phrases: Iterable[Words]) -> Self:
        """A trie."""
        children: dict[tuple[int, str], int] = {}
        ends = []
        for phrase in phrases:
            state = 0
            for word in phrase:
                state = children.setdefault((state, word), len(children) + 1)
            ends.append(state)
        final = np.full(len(children) + 1, np.inf, np.float32)
        final[ends] = 0
        return cls.from_arcs(((state, word, child, 0) for (state, word), child in children.items()), (), final)


def _columns(arcs: list[tuple[int, int, int, float]]) -> tuple[Indices, Indices, Indices, Costs]:
    table = np.array(arcs, np.float64).reshape(-1, 4)
    source, label, target, cost = table[np.argsort(table[:, 0], kind="stable")].T
    return source.astype(np.int32), label.astype(np.int32), target.astype(np.int32), cost.astype(np.float32)
