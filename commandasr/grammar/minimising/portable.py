"""Minimising without pynini. Paths that differ only in weight stay apart, and large grammars take longer."""

import heapq
from collections import defaultdict
from collections.abc import Iterable

from commandasr.grammar.minimising.acceptor import MAX_ARCS, MAX_STATES, Acceptor, NumberedArc, too_large
from commandasr.grammar.network import START
from commandasr.grammar.openfst import EPSILON
from commandasr.grammar.syntax import Place

MAX_WORK = 20 * MAX_ARCS

Table = list[dict[tuple[int, float], int]]  # by state: where each label and cost lead
Subset = frozenset[tuple[int, float]]  # states, each with the cost of the epsilons before it
END = 1  # of a Table: the state behind the endings


def in_python(acceptor: Acceptor, place: Place) -> list[NumberedArc]:
    table = _Determiniser(acceptor, place).table()
    alive = _alive(table)
    moves = {state: sorted(move for move in table[state].items() if move[1] in alive) for state in sorted(alive)}
    if START not in moves:
        return []
    # Moore's algorithm: states stay in one class until their arcs tell them apart.
    classes, count = dict.fromkeys(moves, 0), 0
    futures: dict[tuple, int] = {(): 0}
    while len(futures) > count:
        count, futures = len(futures), {}
        classes = {
            state: futures.setdefault(tuple([(symbol, classes[target]) for symbol, target in some]), len(futures))
            for state, some in moves.items()
        }
    return [(state, label, target, cost) for some, state in futures.items() for (label, cost), target in some]


class _Determiniser:
    def __init__(self, acceptor: Acceptor, place: Place) -> None:
        self._acceptor, self._place, self._work = acceptor, place, 0
        self._epsilons: dict[int, list[tuple[int, float]]] = defaultdict(list)
        self._arcs: dict[int, list[tuple[int, int, float]]] = defaultdict(list)
        for source, label, target, cost in acceptor.arcs:
            if label == EPSILON:
                self._epsilons[source].append((target, cost))
            else:
                self._arcs[source].append((label, target, cost))

    def table(self) -> Table:
        states: list[tuple[Subset, bool]] = [(self._closure([START]), False), (frozenset(), True)]  # and if it spoke
        numbers = {state: number for number, state in enumerate(states)}
        table: Table = []
        for subset, has_spoken in states:
            table.append({})
            for (label, cost), targets in self._moves(subset).items():
                if label in self._acceptor.endings:
                    table[-1] |= {(label, cost): END} if has_spoken else {}
                elif reached := self._closure(targets):
                    state = reached, has_spoken or label not in self._acceptor.marks
                    table[-1][label, cost] = numbers.setdefault(state, len(states))
                    if len(numbers) > len(states):
                        states.append(state)
            if len(states) > MAX_STATES or self._work > MAX_WORK:
                raise too_large(self._place)
        return table

    def _moves(self, subset: Subset) -> dict[tuple[int, float], list[int]]:
        moves = defaultdict(list)
        for state, before in subset:
            self._work += len(self._arcs[state])
            for label, target, cost in self._arcs[state]:
                moves[label, before + cost].append(target)
        return moves

    def _closure(self, states: Iterable[int]) -> Subset:
        costs: dict[int, float] = {}
        queue = [(0.0, state) for state in sorted(states)]
        while queue:
            cost, state = heapq.heappop(queue)
            if state not in costs:
                costs[state] = cost
                for target, more in self._epsilons.get(state, ()):
                    heapq.heappush(queue, (cost + more, target))
        self._work += len(costs)
        return frozenset(pair for pair in costs.items() if pair[0] in self._arcs)


def _alive(table: Table) -> set[int]:
    sources = defaultdict(set)
    for state, moves in enumerate(table):
        for target in moves.values():
            sources[target].add(state)
    alive, pending = {END}, [END]
    while pending:
        new = sources[pending.pop()] - alive
        alive |= new
        pending += new
    return alive
