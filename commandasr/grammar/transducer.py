"""A network with its marks, as plain Python data for reading text."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple, Self

from commandasr.grammar.minimising import Minimiser, optimise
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
        mark_arcs = defaultdict(list)
        spoken_from = set()
        for source, label, target, cost in network.arcs:
            if isinstance(label, Mark):
                mark_arcs[source].append((label, target, cost))
            else:
                spoken_from.add(source)

        @cache
        def onward(state: int) -> list[Arc]:
            return [arc for arc in _follow_marks(state, mark_arcs) if arc.target in spoken_from]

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


def _follow_marks(start: int, mark_arcs: dict[int, list[tuple[Mark, int, float]]]) -> list[Arc]:
    """The cheapest way to each state that marks alone lead to."""
    found: dict[int, Arc] = {}
    queue = [(0.0, 0, Arc(None, (), start, 0.0))]
    pushed = 0
    while queue:
        *_, arc = heapq.heappop(queue)
        if arc.target not in found:
            found[arc.target] = arc
            for mark, target, cost in mark_arcs.get(arc.target, ()):
                pushed += 1
                heapq.heappush(queue, (arc.cost + cost, pushed, Arc(None, (*arc.marks, mark), target, arc.cost + cost)))
    return list(found.values())
