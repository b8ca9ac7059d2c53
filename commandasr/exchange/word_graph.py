"""G: the composite over words, written out state by state."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from commandasr.composite import Composite
from commandasr.errors import InputError
from commandasr.exchange.symbols import UNKNOWN_WORD
from commandasr.grammar.openfst import EPSILON, Arc, make_fst
from commandasr.ngram import advance
from commandasr.search import FREE_TEXT, NONE, SearchGraph

NGRAM_BACKOFF, GRAMMAR_BACKOFF, FIRST_OTHER = range(3)  # numbers of auxiliary symbols
NO_HISTORY = 0
MOST_GRAMMAR_STATES = 500_000


class InGrammar(NamedTuple):
    state: int
    resume: int  # the state that follows the list that this one is in
    history: int


class InNgram(NamedTuple):
    """There are two copies of the n-gram: one for all backoffs, and one for all free text."""

    is_free_text: bool
    history: int


class AfterWord(NamedTuple):
    """In the n-gram, where a path may also leave it."""

    place: InNgram


class Leaving(NamedTuple):
    is_free_text: bool


class Fork(NamedTuple):
    """Holds a state's second arc for one word, so that G stays deterministic."""

    word: str
    cost: float
    target: InGrammar


State = InGrammar | InNgram | AfterWord | Leaving | Fork
Move = tuple[str | int, float, State]  # a word or the number of an auxiliary symbol, its cost, and where it leads


class WordGraph:
    """`fst` is deterministic: an arc with no word reads an auxiliary symbol, and writes nothing."""

    def __init__(self, composite: Composite, graph: SearchGraph) -> None:
        self._graph, self._ngram = graph, composite.ngram
        self._advance = cache(lambda history, word: advance(composite.ngram.arrays, history, word))
        self._word_arcs = _word_arcs(composite, graph)
        self._vocabulary = {
            int(word): UNKNOWN_WORD if word == self._ngram.unknown else self._ngram.words[word].lower()
            for word in np.unique(graph.end_word[graph.first_end[graph.vocabulary_root] :])
            if not self._ngram.words[word].startswith("#")
        }
        self.grammar_words = {word for arcs in self._word_arcs.values() for word, _, _ in arcs}
        self.words = ["<eps>", *sorted(self.grammar_words | set(self._vocabulary.values()))]
        self.auxiliary_count = FIRST_OTHER
        self._finals: dict[int, float] = {}
        self.fst = make_fst(self._arcs(), self._finals).connect().arcsort("ilabel")

    def _arcs(self) -> Iterator[Arc]:
        graph, labels = self._graph, {word: label for label, word in enumerate(self.words)}
        history, in_grammar = graph.start_history, count()
        start: State = InGrammar(0, NONE, history) if graph.starts_in_grammar else InNgram(False, history)
        numbers: dict[State, int] = {start: 0}
        waiting: deque[State] = deque([start])
        while waiting:
            source = numbers[state := waiting.popleft()]
            if isinstance(state, InGrammar) and next(in_grammar) > MOST_GRAMMAR_STATES:
                raise InputError(
                    f"written out, the grammar passes the limit of {MOST_GRAMMAR_STATES:,} states, since each use of "
                    "a list is a copy of it; shorten the lists, or use an n-gram of a lower order"
                )
            if np.isfinite(final := self._final_cost(state)):
                self._finals[source] = final
            for symbol, cost, target in self._moves(state):
                if target not in numbers:
                    numbers[target] = len(numbers)
                    waiting.append(target)
                if isinstance(symbol, str):
                    yield source, labels[symbol], labels[symbol], float(cost), numbers[target]
                else:
                    self.auxiliary_count = max(self.auxiliary_count, symbol + 1)
                    yield source, len(labels) + symbol, EPSILON, float(cost), numbers[target]

    def _final_cost(self, state: State) -> float:
        match state:
            case InGrammar(here, resume, _) if resume == NONE:
                return float(self._graph.final_cost[here])
            case InNgram(False, history):
                return self._graph.ngram_scale * self._advance(history, self._ngram.end)[0]
        return np.inf

    def _moves(self, state: State) -> Iterator[Move]:
        match state:
            case InGrammar():
                yield from self._grammar_moves(state)
            case InNgram():
                yield from self._ngram_moves(state)
            case Fork(word, cost, target):
                yield word, cost, target
            case AfterWord(place):
                yield FIRST_OTHER, 0, place
                if self._graph.starts_in_grammar:
                    yield FIRST_OTHER + 1, 0, Leaving(place.is_free_text)
            case Leaving(is_free_text):
                for symbol, ((here, resume), cost) in enumerate(self._ways_back(is_free_text).items(), FIRST_OTHER):
                    yield symbol, cost, InGrammar(here, resume, NO_HISTORY)

    def _grammar_moves(self, state: InGrammar) -> Iterator[Move]:
        graph, (here, resume, history) = self._graph, state
        symbols, said = count(FIRST_OTHER), set()
        for (word, ngram_word, onward), cost in self._word_arcs[here].items():
            target = InGrammar(onward, resume, self._advance(history, ngram_word)[1])
            yield (next(symbols), 0, Fork(word, cost, target)) if word in said else (word, cost, target)
            said.add(word)
        for call in range(graph.first_call[here], graph.first_call[here + 1]):
            entry, after = graph.call_entry[call], int(graph.call_resume[call])
            if graph.alive[after]:
                is_free = entry == FREE_TEXT
                inside = InNgram(True, history) if is_free else InGrammar(int(graph.state[entry]), after, history)
                yield next(symbols), graph.call_cost[call], inside
        if resume != NONE and np.isfinite(graph.final_cost[here]):
            yield next(symbols), graph.final_cost[here], InGrammar(resume, NONE, history)
        if np.isfinite(graph.backoff_cost[here]):
            yield GRAMMAR_BACKOFF, graph.backoff_cost[here], InNgram(False, history)

    def _ngram_moves(self, state: InNgram) -> Iterator[Move]:
        arrays, scale, (is_free_text, history) = self._ngram.arrays, self._graph.ngram_scale, state
        nodes, said = np.arange(*arrays.first_child[history : history + 2]), set()
        nodes = nodes[arrays.cost[nodes].argsort()]  # of two words that differ only in case, the likelier stays
        columns = (column[nodes].tolist() for column in (arrays.word, arrays.cost, arrays.next_state))
        for number, cost, onward in zip(*columns, strict=True):
            if (word := self._vocabulary.get(number)) and word not in said:
                said.add(word)
                yield word, scale * cost, AfterWord(InNgram(is_free_text, onward))
        if history != NO_HISTORY:
            shorter = InNgram(is_free_text, int(arrays.shorter[history]))
            yield NGRAM_BACKOFF, scale * arrays.backoff_cost[history], shorter

    def _ways_back(self, is_free_text: bool) -> dict[tuple[int, int], float]:
        """Each (state, resume) that some path may return to, at the dearest of its costs.

        To remember where a path left the grammar would take a copy of the n-gram for each place.
        """
        graph = self._graph
        calls = [
            pair for pair in zip(graph.call_entry, graph.call_resume.tolist(), strict=True) if graph.alive[pair[1]]
        ]
        if is_free_text:
            return {(after, NONE): 0.0 for entry, after in calls if entry == FREE_TEXT}
        ways: dict[tuple[int, int], float] = {}
        waiting = [(int(graph.state[entry]), after) for entry, after in calls if entry != FREE_TEXT]
        waiting += [(state, NONE) for state in graph.state[: graph.first_list_node].tolist() if state != NONE]
        seen = set(waiting)
        while waiting:
            here, resume = waiting.pop()
            for arc in range(graph.first_return[here], graph.first_return[here + 1]):
                way = int(graph.state[graph.return_node[arc]]), resume
                if np.isfinite(graph.backoff_cost[here]) and graph.alive[way[0]]:
                    ways[way] = max(ways.get(way, 0.0), graph.return_cost[arc])
                if way not in seen:
                    seen.add(way)
                    waiting.append(way)
        return ways


def _word_arcs(composite: Composite, graph: SearchGraph) -> dict[int, dict[tuple[str, int, int], float]]:
    """By state: (a word, its number in the n-gram, the next state), and the cost. L charges for the spelling."""
    arcs: dict[int, dict[tuple[str, int, int], float]] = defaultdict(dict)
    ends, first_state = count(), 0
    for automaton, part in zip(composite.automata, composite.parts, strict=False):
        for arc, spelling_cost, end in zip(part.end_item, part.end_cost, ends, strict=False):
            target, leaving = int(graph.state[graph.end_node[end]]), arcs[first_state + int(automaton.source[arc])]
            if graph.alive[target]:
                key = automaton.words[automaton.word[arc]], int(graph.end_word[end]), target
                leaving[key] = min(leaving.get(key, np.inf), float(graph.end_cost[end] - spelling_cost))
        first_state += part.state_count
    return arcs
