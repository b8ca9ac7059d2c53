"""L, from tokens to words, and T, from frames to tokens."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count, pairwise

from commandasr.composite import Speller
from commandasr.exchange.symbols import UNKNOWN_WORD, token_label
from commandasr.exchange.word_graph import WordGraph
from commandasr.grammar.openfst import EPSILON, Arc, Fst, make_fst
from commandasr.search import SearchGraph

BETWEEN_WORDS = 0
Cut = tuple[int, int, int]  # a token's start in a text, the token, and its end


class Lexicon:
    """`fst` passes G's auxiliary symbols through, and has more of its own after them."""

    def __init__(self, words: WordGraph, speller: Speller, graph: SearchGraph) -> None:
        self._words, self._speller, self._graph = words, speller, graph
        self._states = count(BETWEEN_WORDS + 1)
        self.auxiliary_count = words.auxiliary_count
        self.fst = make_fst(self._arcs(), {BETWEEN_WORDS: 0.0}).arcsort("olabel")

    def _arcs(self) -> Iterator[Arc]:
        words, tokens = self._words.words, {text: token for token, text in enumerate(self._speller.tokens) if text}
        for number in range(self._words.auxiliary_count):
            yield BETWEEN_WORDS, token_label(len(self._speller.tokens) + number), len(words) + number, 0, BETWEEN_WORDS
        if UNKNOWN_WORD in words:
            yield from self._any_word(words.index(UNKNOWN_WORD))

        spellings = sorted(
            (text, label, cost)
            for label, word in enumerate(words)
            if label != EPSILON and word != UNKNOWN_WORD
            for text, cost in self._speller.spellings(word)
        )
        ambiguous = {text for (text, _, _), (following, _, _) in pairwise(spellings) if following.startswith(text)}
        homophones: Counter[str] = Counter()
        for text, label, cost in spellings:
            cuts = every_cut(text, tokens)
            cuts = cuts if words[label] in self._words.grammar_words else fewest_cuts(cuts, len(text))
            states = {0: BETWEEN_WORDS, len(text): BETWEEN_WORDS}
            if text in ambiguous:
                homophones[text] += 1
                states[len(text)] = next(self._states)
                yield states[len(text)], self._auxiliary(homophones[text]), EPSILON, 0, BETWEEN_WORDS
            for start, token, end in cuts:
                if end not in states:
                    states[end] = next(self._states)
                written, paid = (EPSILON, 0.0) if start else (label, cost)
                yield states[start], token_label(token), written, paid, states[end]

    def _any_word(self, label: int) -> Iterator[Arc]:
        """The search's own loop. An auxiliary symbol follows each token, or T would square the number of arcs."""
        graph = self._graph
        loop = range(graph.first_speller_node, len(graph.state))
        before = {node: next(self._states) for node in (graph.vocabulary_root, *loop)}
        after = {node: next(self._states) for node in loop}
        yield BETWEEN_WORDS, self._auxiliary(0), label, 0, before[graph.vocabulary_root]
        for node, state in before.items():
            for arc in range(graph.first_arc[node], graph.first_arc[node + 1]):
                token, target = int(graph.arc_token[arc]), int(graph.arc_node[arc])
                if target in loop:
                    yield state, token_label(token), EPSILON, float(graph.spelling_cost[token]), after[target]
        for node, state in after.items():
            yield state, self._auxiliary(0), EPSILON, 0, before[node]
            if graph.first_end[node] < graph.first_end[node + 1]:
                yield state, self._auxiliary(1), EPSILON, 0, BETWEEN_WORDS

    def _auxiliary(self, own_number: int) -> int:
        number = self._words.auxiliary_count + own_number
        self.auxiliary_count = max(self.auxiliary_count, number + 1)
        return token_label(len(self._speller.tokens) + number)


def every_cut(text: str, tokens: Mapping[str, int]) -> list[Cut]:
    """The tokens that can be reached from the start of `text`, in the order of their starts."""
    cuts, reached = [], {0}
    for start in range(len(text)):
        if start in reached:
            for end in range(start + 1, len(text) + 1):
                if (token := tokens.get(text[start:end])) is not None:
                    cuts.append((start, token, end))
                    reached.add(end)
    return cuts


def fewest_cuts(cuts: list[Cut], length: int) -> list[Cut]:
    """Those on the ways to spell the whole text in the fewest tokens."""
    needed = {0: 0}
    for start, _, end in cuts:
        needed[end] = min(needed.get(end, length), needed[start] + 1)
    kept, useful = [], {length}
    for start, token, end in reversed(cuts):
        if end in useful and needed[start] + 1 == needed[end]:
            kept.append((start, token, end))
            useful.add(start)
    return kept[::-1]


def ctc_topology(speller: Speller, auxiliary_count: int) -> Fst:
    """A state is the last frame's token. An auxiliary symbol forgets it, or G would be copied for each token."""
    labels = [token_label(speller.blank), *(token_label(token) for token, text in enumerate(speller.tokens) if text)]
    first_auxiliary = token_label(len(speller.tokens))

    def arcs() -> Iterator[Arc]:
        for source in range(len(labels)):
            for target, label in enumerate(labels):
                yield source, label, EPSILON if target in (0, source) else label, 0, target
            for label in range(first_auxiliary, first_auxiliary + auxiliary_count):
                yield source, label, label, 0, 0

    return make_fst(arcs(), dict.fromkeys(range(len(labels)), 0.0)).arcsort("olabel")
