"""Sentences that two intents share, found by walking the grammar twice at once.

The walk is exhaustive, but for three things: it says no skip words, free text never ends inside another sentence's
list value, and it stops at `MAX_STEPS`.
"""

from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from commandasr.authoring.graphs import Graph, Graphs
from commandasr.authoring.wording import ANY_WORD
from commandasr.grammar import Grammar
from commandasr.grammar.automaton import Words
from commandasr.grammar.conditions import Context
from commandasr.grammar.syntax import Block

MAX_STEPS = 2_000_000
LEFT = -1  # as a list's state: the value is over


class Spot(NamedTuple):
    """Where one reading of a sentence is."""

    state: int  # of the main graph: where it is, or where it goes on after a list or free text
    inside: Graph | None = None
    inner_state: int = 0
    in_free_text: bool = False


Pair = tuple[Spot, Spot]
Meetings = dict[tuple[int, int], Words]  # a state of each reading's graph, and words that lead to both
Overhangs = dict[str, Meetings]  # those where only one reading's value is over, by the other value's next word


class Overlap(NamedTuple):
    intents: tuple[str, str]
    text: str
    context: Context
    by_free_text: bool  # one intent's free text takes words that the other names


class OverlapSearch:
    def __init__(self, grammar: Grammar, graphs: Graphs, context: Context) -> None:
        self._grammar, self._graphs, self._context = grammar, graphs, context
        self._blocks = grammar.blocks_by_state()
        self._ways_on = cache(self._find_ways_on)
        self._meetings = cache(self._find_meetings)
        self._steps = 0

    @property
    def gave_up(self) -> bool:
        return self._steps > MAX_STEPS

    def overlaps(self) -> list[Overlap]:
        """One for each pair of intents. Those that owe nothing to free text are all found first."""
        found: dict[tuple[str, str], Overlap] = {}
        for (one, other), words, by_free_text in self._walk():
            if one.inside or other.inside:
                continue
            for first, second in product(self._blocks.get(one.state, ()), self._blocks.get(other.state, ())):
                intents = first.intent, second.intent
                if first.intent < second.intent and intents not in found:
                    self._steps += 100
                    text, context = " ".join(words), {**_context_for(first, second), **self._context}
                    for each in (self._context, context):
                        if all(self._grammar.match(text, each, [intent]) for intent in intents):
                            found.setdefault(intents, Overlap(intents, text, each, by_free_text))
        return list(found.values())

    def _walk(self) -> Iterator[tuple[Pair, Words, bool]]:
        seen: set[Pair] = set()
        start: tuple[Pair, Words] = (Spot(0), Spot(0)), ()
        queues = deque([start]), deque[tuple[Pair, Words]]()
        for by_free_text, queue in enumerate(queues):
            while queue and not self.gave_up:
                pair, words = queue.popleft()
                if pair in seen:
                    continue
                seen.add(pair)
                yield pair, words, bool(by_free_text)
                for one, other in product(*map(self._ways_on, pair)):
                    self._steps += 1
                    for after, more in self._moves(one, other):
                        self._steps += 1
                        if after not in seen:
                            queues[by_free_text or one.in_free_text != other.in_free_text].append((after, words + more))

    def _find_ways_on(self, spot: Spot) -> list[Spot]:
        """The spots from which the next word may be said. A value that is over was left as it ended."""
        if spot.inside:
            return [spot]
        ways = [spot, Spot(spot.state)] if spot.in_free_text else [spot]
        for callee, target in self._graphs.main.calls.get(spot.state, ()):
            graph = self._graphs.callees[callee]
            if graph is None or graph.words[0]:
                ways.append(Spot(target, graph, 0, graph is None))
        return ways

    def _moves(self, one: Spot, other: Spot) -> Iterator[tuple[Pair, Words]]:
        if one.in_free_text:
            yield from (((one, after), words) for after, words in self._anything(other))
        elif other.in_free_text:
            yield from (((after, other), words) for after, words in self._anything(one))
        else:
            main = self._graphs.main
            starts = [(spot.inside, spot.inner_state) if spot.inside else (main, spot.state) for spot in (one, other)]
            meetings, overhangs = self._meetings(*starts[0], *starts[1])
            meetings = meetings | self._usable(overhangs[0], one.state) | self._usable(overhangs[1], other.state)
            for (first, second), words in meetings.items():
                yield (_after(one, first), _after(other, second)), words

    def _anything(self, spot: Spot) -> Iterator[tuple[Spot, Words]]:
        if spot.in_free_text:
            yield spot, (ANY_WORD,)
        elif spot.inside:
            word, (target, *_) = next(iter(spot.inside.words[spot.inner_state].items()))
            yield Spot(spot.state), (word, *spot.inside.way_out(target))
        else:
            arcs = self._graphs.main.words[spot.state]
            yield from ((Spot(target), (word,)) for word, targets in arcs.items() for target in targets)

    def _find_meetings(self, one: Graph, first: int, other: Graph, second: int) -> tuple[Meetings, list[Overhangs]]:
        """Where the same words lead in both. Two lists are followed until one of them can be left."""
        both_lists = self._graphs.main not in (one, other)
        meetings: Meetings = {}
        overhangs: list[Overhangs] = [{}, {}]  # where the first reading has left its list, and where the second has
        pending: list[tuple[int, int, Words]] = [(first, second, ())]
        seen = set()
        while pending:
            first, second, words = pending.pop()
            arcs, other_arcs = one.words[first], other.words[second]
            for word in min(arcs, other_arcs, key=len):
                self._steps += 1
                for a, b in product(self._options(one, arcs.get(word)), self._options(other, other_arcs.get(word))):
                    if not both_lists or a == b == LEFT:
                        meetings.setdefault((a, b), (*words, word))
                    elif LEFT in (a, b):
                        for following in one.words[a] if b == LEFT else other.words[b]:
                            overhangs[b == LEFT].setdefault(following, {}).setdefault((a, b), (*words, word))
                    elif (a, b) not in seen:
                        seen.add((a, b))
                        pending.append((a, b, (*words, word)))
        return meetings, overhangs

    def _options(self, graph: Graph, targets: tuple[int, ...] | None) -> list[int]:
        if graph is self._graphs.main or not targets:
            return list(targets or ())
        return [LEFT] * any(graph.is_final[each] for each in targets) + [each for each in targets if graph.words[each]]

    def _usable(self, overhangs: Overhangs, state: int) -> Meetings:
        """Those whose next word the other reading can say from `state`. In a long list, that is few of many."""
        usable: Meetings = {}
        for spot in self._ways_on(Spot(state)) if overhangs else ():
            if spot.in_free_text:  # takes the rest of any value alike
                words = [next(iter(overhangs))]
            else:
                arcs = spot.inside.words[0] if spot.inside else self._graphs.main.words[state]
                words = sorted(overhangs.keys() & arcs.keys())
            for word in words:
                usable |= overhangs[word]
        return usable


def _after(spot: Spot, state: int) -> Spot:
    if not spot.inside:
        return Spot(state)
    return Spot(spot.state) if state == LEFT else Spot(spot.state, spot.inside, state)


def _context_for(*blocks: Block) -> dict[str, Any]:
    """One that suits them all, if any does."""
    conditions = [condition for block in blocks for condition in block.conditions]
    context = {}
    for key in dict.fromkeys(condition.key for condition in conditions if not condition.excludes):
        rules = [each for each in conditions if each.key == key and each.values is not None]
        options = [value for each in rules if not each.excludes for value in each.values or ()] or [ANY_WORD]
        suited = (value for value in options if all((value in (r.values or ())) != r.excludes for r in rules))
        context[key] = next(suited, options[0])
    return context
