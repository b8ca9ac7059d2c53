"""A network with its marks, as plain Python data for reading text."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from commandasr.grammar.minimising import Minimiser, optimise
from commandasr.grammar.minimising.acceptor import MAX_ARCS, too_large
from commandasr.grammar.network import START, Call, Ending, Mark, Network
from commandasr.grammar.syntax import Place


class Arc(NamedTuple):
    call: Call | None  # None for a word
    marks: tuple[Mark, ...]  # written out after it
    target: int
    cost: float


@dataclass
class State:
    words: dict[str, list[Arc]] = field(default_factory=dict)
    calls: list[tuple[Call, Arc]] = field(default_factory=list)
    endings: list[tuple[int, float]] = field(default_factory=list)  # block number and cost

    def arcs(self) -> Iterator[Arc]:
        yield from (arc for _, arc in self.calls)
        for arcs in self.words.values():
            yield from arcs


@dataclass(frozen=True, eq=False)
class Transducer:
    starts: list[Arc]  # taken before the first word
    states: list[State]

    @classmethod
    def build(cls, network: Network, place: Place, minimise: Minimiser) -> Self:
        network = optimise(network, place, minimise, _without_search_details)
        onward = _Marks(network, place).onward
        states = [State() for _ in range(network.size)]
        for source, label, target, cost in network.arcs:
            if isinstance(label, Ending):
                states[source].endings.append((label.block, cost))
            elif isinstance(label, Call):
                states[source].calls += [(label, Arc(label, a.marks, a.target, cost + a.cost)) for a in onward(target)]
            elif isinstance(label, str):
                arcs = [arc._replace(cost=cost + arc.cost) for arc in onward(target)] if cost else onward(target)
                states[source].words[label] = states[source].words.get(label, []) + arcs
        return cls(onward(START), states)


def _without_search_details(label: Hashable) -> Hashable:
    """Reading text checks conditions exactly, at the end, so it needs no filtered lists."""
    if isinstance(label, Call):
        return replace(label, conditions=())
    return Ending(label.block) if isinstance(label, Ending) else label


class _Marks:
    """Folds each run of marks into the arc before it."""

    def __init__(self, network: Network, place: Place) -> None:
        self._place, self._work = place, 0
        self._arcs: dict[int, list[tuple[Mark, int, float]]] = defaultdict(list)
        self._spoken_from: set[int] = set()
        self._onward: dict[int, list[Arc]] = {}
        for source, label, target, cost in network.arcs:
            if isinstance(label, Mark):
                self._arcs[source].append((label, target, cost))
            else:
                self._spoken_from.add(source)

    def onward(self, state: int) -> list[Arc]:
        """The cheapest way to each state that marks alone lead to, and where something can be said."""
        if state not in self._onward:
            self._onward[state] = [arc for arc in self._follow(state) if arc.target in self._spoken_from]
        return self._onward[state]

    def _follow(self, start: int) -> Iterable[Arc]:
        found: dict[int, Arc] = {}
        queue = [(0.0, self._work, Arc(None, (), start, 0.0))]  # the work only rises, so ties go to the earlier arc
        while queue:
            *_, arc = heapq.heappop(queue)
            if arc.target not in found:
                found[arc.target] = arc
                for mark, target, cost in self._arcs.get(arc.target, ()):
                    longer = Arc(None, (*arc.marks, mark), target, arc.cost + cost)
                    self._work += len(longer.marks)
                    heapq.heappush(queue, (longer.cost, self._work, longer))
            if self._work > 10 * MAX_ARCS:  # a row of n optional words with tags takes n * n * n / 6 marks
                raise too_large(self._place)
        return found.values()
