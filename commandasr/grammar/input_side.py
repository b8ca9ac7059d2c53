"""The input side of a network, as arrays for the search."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from commandasr.grammar.automaton import Automaton, Costs
from commandasr.grammar.minimising import Minimiser, optimise
from commandasr.grammar.network import Call, Ending, Mark, Network
from commandasr.grammar.syntax import Block, Place


@dataclass(frozen=True, eq=False)
class InputSide:
    automaton: Automaton
    calls: Sequence[Call]  # what `automaton.call_callee` indexes
    endings: dict[Ending, list[tuple[int, float]]]  # the states where each can be taken, and at what cost

    @classmethod
    def build(cls, network: Network, place: Place, minimise: Minimiser, blocks: Sequence[Block] = ()) -> Self:
        # Blocks that are switched on and off together share an ending, and with it their last states.
        firsts: dict[Hashable, int] = {}
        alike = {n: firsts.setdefault((block.intent, block.conditions), n) for n, block in enumerate(blocks)}

        def input_side(label: Hashable) -> Hashable:
            if isinstance(label, Call):
                return replace(label, slot=None, repeated=False)
            if isinstance(label, Ending):
                return replace(label, block=alike.get(label.block, label.block))
            return None if isinstance(label, Mark) else label

        return cls._from_optimised(optimise(network, place, minimise, input_side))

    @classmethod
    def _from_optimised(cls, network: Network) -> Self:
        # The state behind the endings is left out.
        beyond = next((target for _, label, target, _ in network.arcs if isinstance(label, Ending)), network.size)
        final = np.full(max(network.size - 1, 1), np.inf, np.float32)
        word_arcs, call_arcs = [], []
        calls: dict[Call, int] = {}
        endings: dict[Ending, list[tuple[int, float]]] = {}
        for old_source, label, old_target, cost in network.arcs:
            source, target = old_source - (old_source > beyond), old_target - (old_target > beyond)
            if isinstance(label, Ending):
                endings.setdefault(label, []).append((source, cost))
                final[source] = min(final[source], cost)
            elif isinstance(label, Call):
                call_arcs.append((source, calls.setdefault(label, len(calls)), target, cost))
            else:
                word_arcs.append((source, str(label), target, cost))
        return cls(Automaton.from_arcs(word_arcs, call_arcs, final), tuple(calls), endings)

    def final_costs(self, endings: Sequence[Ending]) -> Costs:
        """By state, with only these endings."""
        table = np.array([place for ending in endings for place in self.endings[ending]]).reshape(-1, 2)
        final = np.full_like(self.automaton.final, np.inf)
        np.minimum.at(final, table[:, 0].astype(int), table[:, 1].astype(np.float32))
        return final
