"""Reading paths out of the search's trace, best first."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from commandasr.search.arrays import NONE, RIVAL, WORD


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


class Ending(NamedTuple):
    """The end of a path whose beginning is still to be read, from `row` backwards."""

    cost: float
    row: int
    in_grammar: bool
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Lattice:
    """Wherever a path beat one with other words, the trace holds the loser and its lag: a detour to take later."""

    trace: np.ndarray
    endings: list[Ending]
    open_nodes: np.ndarray  # where the best path's words lead without a backoff

    def paths(self) -> Iterator[Path]:
        """Every path, by rising cost. The same words may come again with other times or from another source."""
        waiting = sorted(self.endings)
        while waiting:
            cost, row, in_grammar, steps = heapq.heappop(waiting)
            while row != NONE:
                kind, row, item, start, end, lag = self.trace.item(row)
                if kind == RIVAL:
                    heapq.heappush(waiting, Ending(cost + lag, item, in_grammar, steps))
                elif kind == WORD:
                    steps = (Step(item, start, end), *steps)
                elif steps:  # a spelled token, unless its word was never finished
                    steps = (steps[0]._replace(tokens=(item, *steps[0].tokens)), *steps[1:])
            yield Path(cost, in_grammar, steps)
