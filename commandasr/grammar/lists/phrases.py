"""Lists whose values are put together from parts: the machinery under numbers, durations and times."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

from commandasr.grammar.automaton import Automaton, Words
from commandasr.grammar.input_side import InputSide
from commandasr.grammar.lists.base import Found, SlotList
from commandasr.grammar.minimising import Minimiser
from commandasr.grammar.network import START, Call, Ending, Network
from commandasr.grammar.syntax import Place
from commandasr.text import Token


class Phrases:
    """A choice of phrases. Each gives a part of the value, and then ends it or leads to another choice."""

    def __init__(self) -> None:
        self.entries: dict[Words, list[tuple[Any, Phrases | None]]] = {}
        self._longest = 0

    def add(self, ways: Iterable[Words] | str, part: Any = 0, then: "Phrases | None" = None) -> Self:
        """`ways` may be one string with bars: "a|one". An empty way says nothing."""
        for words in [tuple(way.split()) for way in ways.split("|")] if isinstance(ways, str) else ways:
            self.entries.setdefault(words, []).append((part, then))
            self._longest = max(self._longest, len(words))
        return self

    def read(self, tokens: Sequence[Token], start: int) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Where each way through from `start` ends, and its parts."""
        words: Words = ()
        for end in range(start, start + self._longest + 1):
            for part, then in self.entries.get(words, ()):
                for last, parts in then.read(tokens, end) if then else [(end, ())]:
                    yield last, (part, *parts)
            if end == len(tokens) or (words and tokens[end].after_numeral):  # "20-5" is not "twenty five"
                return
            words += (tokens[end].word,)


class ComposedList(SlotList):
    def __init__(self, phrases: Phrases, combine: Callable[[tuple[Any, ...]], Any], minimise: Minimiser) -> None:
        self._phrases = phrases
        self._combine = combine
        self._automaton = InputSide.build(_network(phrases), Place("a number list"), minimise).automaton
        self._first_words = {self._automaton.words[n] for n in self._automaton.word[self._automaton.source == START]}

    def read(self, call: Call, tokens: Sequence[Token], start: int) -> Iterator[Found]:
        if tokens[start].word in self._first_words:
            for end, parts in self._phrases.read(tokens, start):
                yield Found(end, self._combine(parts))

    def automaton(self, call: Call) -> Automaton:
        return self._automaton


def _network(root: Phrases) -> Network:
    network = Network()
    states: dict[Phrases | None, int] = {root: START, None: network.new_state()}
    network.extend(states[None], Ending(0))
    pending = [root]
    while pending:
        phrases = pending.pop()
        for words, outcomes in phrases.entries.items():
            end = network.extend(states[phrases], *words)
            for _, then in outcomes:
                if then and then not in states:
                    states[then] = network.new_state()
                    pending.append(then)
                network.link(end, states[then])
    return network
