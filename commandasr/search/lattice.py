"""Reading paths out of the search's trace, best first."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from commandasr.search.arrays import BACKOFF, NONE, RIVAL, WORD

MOST_REPEATED_WORDS = 20_000  # read in vain, in paths that differ only in their times, before giving up


class Step(NamedTuple):
    """One word of a path."""

    item: int  # an index of the graph's `end_` arrays
    start: int  # frames
    end: int
    tokens: tuple[int, ...] = ()  # of a spelled word


class Path(NamedTuple):
    cost: float
    in_grammar: bool  # it never backed off, and it ended where a sentence may
    steps: tuple[Step, ...]
    backoffs: tuple[int, ...]  # the states at which it left the grammar


Chain = tuple[Step | int, "Chain"] | None  # steps and backoffs, linked so that paths share their ends


@dataclass(order=True, slots=True)
class Ending:
    """The end of a path whose beginning is still to be read, from `row` backwards."""

    cost: float
    row: int
    in_grammar: bool
    rest: Chain = field(default=None, compare=False)


@dataclass(frozen=True)
class Lattice:
    """Wherever a path beat one with other words, the trace holds the loser and its lag: a detour to take later."""

    trace: np.ndarray
    names: np.ndarray  # the graph's `end_name`
    endings: list[Ending]
    open_nodes: np.ndarray  # where the best path's words lead without a backoff

    def sides(self) -> tuple["Lattice", "Lattice"]:
        """The paths that stay in the grammar, and the rest."""
        inside, outside = ([each for each in self.endings if each.in_grammar == side] for side in (True, False))
        return replace(self, endings=inside), replace(self, endings=outside)

    def paths(self, dearest: float = np.inf) -> Iterator[Path]:
        """By rising cost. The same words come at most twice: once in the grammar, and once not."""
        waiting, seen, repeats = sorted(self.endings), set(), 0
        while waiting and waiting[0].cost <= dearest and repeats < MOST_REPEATED_WORDS:
            path, detours = self.follow(heapq.heappop(waiting))
            wording = path.in_grammar, *(step.tokens or self.names.item(step.item) for step in path.steps)
            if wording not in seen:
                seen.add(wording)
                yield path
                for detour in detours:
                    heapq.heappush(waiting, detour)
            else:
                repeats += len(wording)

    def follow(self, ending: Ending) -> tuple[Path, list[Ending]]:
        """The best path with this ending, and the detours that it passes."""
        row, rest, detours = ending.row, ending.rest, []
        while row != NONE:
            kind, row, item, start, end, lag = self.trace.item(row)
            if kind == RIVAL:
                detours.append(Ending(ending.cost + lag, item, ending.in_grammar, rest))
            elif kind in (WORD, BACKOFF):
                rest = Step(item, start, end) if kind == WORD else item, rest
            elif rest and isinstance(word := rest[0], Step):  # a spelled token, unless its word was never finished
                rest = word._replace(tokens=(item, *word.tokens)), rest[1]
        steps, backoffs = [], []
        while rest:
            first, rest = rest
            if isinstance(first, Step):
                steps.append(first)
            else:
                backoffs.append(first)
        return Path(ending.cost, ending.in_grammar, tuple(steps), tuple(backoffs)), detours
