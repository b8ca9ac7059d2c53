"""A grammar's automata as dictionaries, for walking in Python."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np

from commandasr.grammar import Automaton
from commandasr.grammar.automaton import Words


class Graph:
    def __init__(self, automaton: Automaton) -> None:
        self.is_final: list[bool] = np.isfinite(automaton.final).tolist()
        self.words: list[dict[str, tuple[int, ...]]] = [{} for _ in self.is_final]  # by state: each word's targets
        self.calls: dict[int, list[tuple[int, int]]] = {}  # by state: callee and target
        self._arc_count = len(automaton.word)
        for source, word, target in _rows(automaton.source, automaton.word, automaton.target):
            arcs, text = self.words[source], automaton.words[word]
            arcs[text] = (*arcs.get(text, ()), target)
        for source, callee, target in _rows(automaton.call_source, automaton.call_callee, automaton.call_target):
            self.calls.setdefault(source, []).append((callee, target))

    def way_out(self, state: int) -> Words:
        """Words that lead to a final state of a list, which has no loops or dead ends."""
        words: Words = ()
        while not self.is_final[state]:
            word, (state, *_) = next(iter(self.words[state].items()))
            words += (word,)
        return words

    def path_count(self, callee_counts: Sequence[float] = ()) -> float:
        """Infinite if there is a loop."""
        if not self.calls and self._arc_count == len(self.words) - 1:  # a tree, as a long list is
            return sum(self.is_final)
        steps = [[(1.0, target) for targets in arcs.values() for target in targets] for arcs in self.words]
        for state, calls in self.calls.items():
            steps[state] += [(callee_counts[callee], target) for callee, target in calls if callee_counts[callee]]
        counts: dict[int, float] = {}
        try:
            for state in TopologicalSorter({n: [to for _, to in some] for n, some in enumerate(steps)}).static_order():
                counts[state] = self.is_final[state] + sum(ways * counts[target] for ways, target in steps[state])
        except CycleError:
            return math.inf
        return counts[0]


class Graphs:
    """Of a grammar and its lists. Free text is None."""

    def __init__(self, automaton: Automaton, callees: Sequence[Automaton | None]) -> None:
        self.main = Graph(automaton)
        graphs: Mapping[Automaton | None, Graph] = {each: Graph(each) for each in set(callees) if each}
        self.callees = [graphs.get(each) for each in callees]

    @cached_property
    def path_count(self) -> float:
        counts = {graph: graph.path_count() if graph else 1 for graph in set(self.callees)}
        return self.main.path_count([counts[graph] for graph in self.callees])


def _rows(*columns: np.ndarray) -> zip:
    return zip(*(column.tolist() for column in columns), strict=True)
