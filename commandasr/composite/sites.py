"""Names for the search graph's states and words, by which tuned weights find them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from commandasr.composite.graph import LEAST_BACKOFF
from commandasr.composite.parts import Part
from commandasr.grammar import Automaton, Grammar
from commandasr.search import SearchGraph
from commandasr.weights import Adjustment, Site, Weights


def leading_to(automaton: Automaton, final_costs: np.ndarray) -> np.ndarray:
    """Which states can reach one whose final cost is finite."""
    source = np.append(automaton.source, automaton.call_source)
    target = np.append(automaton.target, automaton.call_target)
    leads = np.isfinite(final_costs)
    while len(more := source[leads[target] & ~leads[source]]):
        leads[more] = True
    return leads


@dataclass(frozen=True)
class Sites:
    """States or words that get the same name share their weight."""

    grammar: Grammar
    automata: Sequence[Automaton]
    parts: Sequence[Part]

    def adjust(self, graph: SearchGraph, weights: Weights) -> SearchGraph:
        if weights.backoff_after:
            shifted = _shifted(graph.backoff_cost, self.states, weights.backoff_after)
            graph = graph._replace(backoff_cost=np.maximum(shifted, np.float32(LEAST_BACKOFF)))
        if weights.words:
            graph = graph._replace(end_cost=_shifted(graph.end_cost, self.words, weights.words))
        return graph

    @cached_property
    def states(self) -> list[Site]:
        """By state, without the n-gram's. A state goes by the word before it, the first in the alphabet if several."""
        intents = self._sole_intents()
        sites = []
        for automaton, rule in zip(self.automata, self._rules, strict=True):
            arriving = [
                (automaton.words[word], state) for word, state in zip(automaton.word, automaton.target, strict=True)
            ]
            calls = zip(automaton.call_callee, automaton.call_target, strict=True)
            arriving += [(f"{{{self.grammar.callee_names[callee]}}}", state) for callee, state in calls]
            before = {state: word for word, state in sorted(arriving, reverse=True)} | {0: ""}
            sites += [Site("" if rule else intents[s], rule, before.get(s, "")) for s in range(len(automaton.final))]
        return sites

    @cached_property
    def words(self) -> list[Site]:
        """By index of the graph's `end_` arrays, without the n-gram's."""
        placed = zip(self.automata, self.parts, self._rules, strict=False)
        return [Site("", rule, one.words[word]) for one, part, rule in placed for word in one.word[part.end_item]]

    @cached_property
    def _rules(self) -> list[str]:
        names = dict(zip(self.grammar.callees, self.grammar.callee_names, strict=True))
        return ["", *(names.get(automaton, "skip words") for automaton in self.automata[1:])]

    def _sole_intents(self) -> list[str]:
        grammar = self.grammar
        leads = np.array([leading_to(grammar.automaton, grammar.final_costs(None, [name])) for name in grammar.intents])
        return [grammar.intents[column.argmax()] if column.sum() == 1 else "" for column in leads.T]


def _shifted(costs: np.ndarray, sites: list[Site], adjustments: Sequence[Adjustment]) -> np.ndarray:
    shifts = {each.site: each.shift for each in adjustments}
    costs = costs.copy()
    costs[: len(sites)] += [shifts.get(site, 0) for site in sites]
    return costs
