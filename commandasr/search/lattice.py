"""Reading paths out of the search's trace, best first."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from commandasr.search.arrays import BACKOFF, NONE, RIVAL, WORD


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


class Ending(NamedTuple):
    """The end of a path whose beginning is still to be read, from `row` backwards."""

    cost: float
    row: int
    in_grammar: bool
    steps: tuple[Step, ...] = ()
    backoffs: tuple[int, ...] = ()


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
        waiting, seen = sorted(self.endings), set()
        while waiting and waiting[0].cost <= dearest:
            path, detours = self.follow(heapq.heappop(waiting))
            wording = path.in_grammar, *(step.tokens or self.names.item(step.item) for step in path.steps)
            if wording not in seen:
                seen.add(wording)
                yield path
                for detour in detours:
                    heapq.heappush(waiting, detour)

    def follow(self, ending: Ending) -> tuple[Path, list[Ending]]:
        """The best path with this ending, and the detours that it passes."""
        cost, row, in_grammar, steps, backoffs = ending
        detours = []
        while row != NONE:
            kind, row, item, start, end, lag = self.trace.item(row)
            if kind == RIVAL:
                detours.append(Ending(cost + lag, item, in_grammar, steps, backoffs))
            elif kind == WORD:
                steps = (Step(item, start, end), *steps)
            elif kind == BACKOFF:
                backoffs = (item, *backoffs)
            elif steps:  # a spelled token, unless its word was never finished
                steps = (steps[0]._replace(tokens=(item, *steps[0].tokens)), *steps[1:])
        return Path(cost, in_grammar, steps, backoffs), detours
