"""Reading paths out of the search's trace, best first."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from commandasr.search.arrays import BACKOFF, NONE, RIVAL, SPELLED_TOKEN, WORD, SearchGraph

Chain = tuple[int, "Chain"] | None  # rows of the trace, linked so that paths share their ends


class Step(NamedTuple):
    """One word of a path. Its costs include those of the pause and the arcs before it."""

    row: int  # paths that share it may swap what follows
    item: int  # an index of the graph's `end_` arrays
    tokens: tuple[int, ...]  # of a spelled word
    start: int  # frames
    end: int
    acoustic: float
    language: float


class Path(NamedTuple):
    cost: float
    language: float  # the part of the cost that is not acoustic
    in_grammar: bool  # it never backed off, and it ended where a sentence may
    ends_in_ngram: bool
    steps: tuple[Step, ...]
    backoffs: tuple[int, ...]  # the states at which it left the grammar


@dataclass(order=True, slots=True)
class Ending:
    """The end of a path whose beginning is still to be read, from `row` backwards."""

    cost: float
    row: int
    in_grammar: bool
    in_ngram: bool
    language: float
    wording: int = 0  # the same for the same words
    rest: Chain = field(default=None, compare=False)


@dataclass(frozen=True)
class Lattice:
    """Wherever one path beat another, the trace holds the loser and how much more it cost: a detour to take later."""

    trace: np.ndarray
    graph: SearchGraph
    endings: list[Ending]
    open_nodes: np.ndarray  # where the best path's words lead without a backoff

    def sides(self) -> tuple["Lattice", "Lattice"]:
        """The paths that stay in the grammar, and the rest."""
        inside, outside = ([each for each in self.endings if each.in_grammar == side] for side in (True, False))
        return replace(self, endings=inside), replace(self, endings=outside)

    def paths(self, dearest: float = np.inf, by_source: bool = False) -> Iterator[Path]:
        """The best path of each wording, by rising cost. `by_source` tells the n-gram's words from the grammar's."""
        waiting, wordings, seen = sorted(self.endings), dict[tuple[int, ...], int](), set()
        while waiting and waiting[0].cost <= dearest:
            ending = heapq.heappop(waiting)
            row, wording, rest = ending.row, ending.wording or -(by_source and ending.in_ngram), ending.rest
            # Whoever came to a row first, with the same words after it, came cheaper.
            while (row, wording) not in seen:
                seen.add((row, wording))
                if row == NONE:
                    yield self._path(ending, rest)
                    break
                kind, previous, item, _, _, lag, language_lag = self.trace.item(row)
                if kind == RIVAL:
                    cost, language = ending.cost + lag, ending.language + language_lag
                    heapq.heappush(
                        waiting, Ending(cost, item, ending.in_grammar, ending.in_ngram, language, wording, (row, rest))
                    )
                else:
                    rest = row, rest
                if kind in (WORD, SPELLED_TOKEN):
                    name = self.graph.end_name.item(item) if kind == WORD else item
                    from_ngram = by_source and kind == WORD and self.is_ngram_word(item)
                    wording = wordings.setdefault((kind, name, from_ngram, wording), len(wordings) + 1)
                row = previous

    def is_ngram_word(self, item: int) -> bool:
        return self.graph.end_node.item(item) == self.graph.vocabulary_root

    def _path(self, ending: Ending, chain: Chain) -> Path:
        steps, backoffs, tokens = [], list[int](), list[int]()
        cost_before = language_before = 0.0  # up to the last word, as the next word's row will count it
        while chain:
            row, chain = chain
            kind, _, item, start, end, cost, language = self.trace.item(row)
            if kind == WORD:
                own = language - language_before
                steps.append(Step(row, item, tuple(tokens), start, end, cost - cost_before - own, own))
                cost_before, language_before, tokens = cost, language, []
            elif kind == RIVAL:
                cost_before, language_before = cost_before - cost, language_before - language
            else:
                (backoffs if kind == BACKOFF else tokens).append(item)
        return Path(ending.cost, ending.language, ending.in_grammar, ending.in_ngram, tuple(steps), tuple(backoffs))
