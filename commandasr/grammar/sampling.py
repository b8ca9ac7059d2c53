"""Random sentences."""

import math
import random
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from commandasr.grammar.automaton import Automaton, Costs
from commandasr.grammar.network import START

LONG_WALK = 40  # arcs; after this many a walk heads for the nearest end, however likely its loops are

Move = tuple[str | int | None, int]  # a word, a callee's number or None to stop; and the next state


class Goal(NamedTuple):
    final: Costs
    distances: dict[int, int]  # arcs to the nearest end, from each state that has one
    menus: dict[int, tuple[list[Move], list[float]]]  # moves and their running weights, from the states met so far


class Sampler:
    def __init__(self, automaton: Automaton, callees: Sequence[Automaton | None], seed: int, free_text: str) -> None:
        self._random = random.Random(seed)
        self._callees = callees
        self._free_text = free_text
        self._arcs: dict[int, list[tuple[Move, float]]] = defaultdict(list)
        self._sources: dict[int, list[int]] = defaultdict(list)
        sayable = [callee is None or len(callee.word) > 0 for callee in callees]
        labels = [automaton.words[number] for number in automaton.word.tolist()] + automaton.call_callee.tolist()
        sources = automaton.source.tolist() + automaton.call_source.tolist()
        targets = automaton.target.tolist() + automaton.call_target.tolist()
        costs = automaton.cost.tolist() + automaton.call_cost.tolist()
        for source, label, target, cost in zip(sources, labels, targets, costs, strict=True):
            if isinstance(label, str) or sayable[label]:
                self._arcs[source].append(((label, target), cost))
                self._sources[target].append(source)

    def sentences(self, count: int, finals: Sequence[Costs]) -> list[list[str]]:
        """Each of `finals` that can be reached is equally likely to end a sentence."""
        goals = [Goal(final, distances, {}) for final in finals if START in (distances := self._distances(final))]
        return [self._sentence(self._random.choice(goals)) for _ in range(count)] if goals else []

    def _distances(self, final: Costs) -> dict[int, int]:
        distances = dict.fromkeys(np.flatnonzero(np.isfinite(final)).tolist(), 0)
        queue = deque(distances)
        while queue:
            state = queue.popleft()
            for source in self._sources[state]:
                if source not in distances:
                    distances[source] = distances[state] + 1
                    queue.append(source)
        return distances

    def _sentence(self, goal: Goal) -> list[str]:
        final, distances, menus = goal
        words: list[str] = []
        state = START
        while True:
            if state not in menus:
                options = [(move, cost) for move, cost in self._arcs[state] if move[1] in distances]
                options += [((None, state), float(final[state]))] if distances[state] == 0 else []
                least = min(cost for _, cost in options)
                menus[state] = [move for move, _ in options], list(accumulate(math.exp(least - c) for _, c in options))
            moves, weights = menus[state]
            if len(words) < LONG_WALK:
                label, state = self._random.choices(moves, cum_weights=weights)[0]
            else:
                label, state = min(moves, key=lambda move: -1 if move[0] is None else distances[move[1]])
            if label is None:
                return words
            words += [label] if isinstance(label, str) else self._value(self._callees[label])

    def _value(self, callee: Automaton | None) -> list[str]:
        if callee is None:
            return [self._free_text]
        words: list[str] = []
        state = np.int32(START)
        while True:
            first, stop = int(callee.source.searchsorted(state)), int(callee.source.searchsorted(state, "right"))
            can_end = math.isfinite(callee.final[state])
            if first == stop or (can_end and self._random.random() < 0.5):
                return words
            arc = self._random.randrange(first, stop)
            words.append(callee.words[callee.word[arc]])
            state = callee.target[arc]
