"""With no beam, the search finds pynini's shortest paths through the same composite written out as an FST.

The FST is made here from the grammar's word automata and the n-gram, not from the search's arrays.
"""

import math
from functools import cache

import numpy as np
import pynini
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commandasr.composite import Weights
from commandasr.modes import Mode
from commandasr.ngram import advance
from commandasr.search import Beams
from tests.search.toy import composite

NO_BEAM = Beams(overall=1e4, fallback=1e4, token=1e4, lattice=1e4, every_rival=True, most_active=20_000)
ALPHABETS = [[" a", " b", " ab", "a", "b", "ba", " "], ["a", "b", " "]]
WORDS = ["a", "b", "ab", "ba", "aa", "aba"]


class WrittenOut:
    """A state is (where in the grammar or the n-gram, n-gram history, whether the path has strayed)."""

    def __init__(self, model):
        self.model, self.weights, self.main = model, model.weights, model.grammar.automaton
        self.advance = cache(lambda history, word: advance(model.ngram.arrays, history, word))
        self.gap, self.labels = len(model.speller.tokens) + 1, {}
        self.fst, self.states, self.waiting = pynini.Fst(), {}, []
        start = ("ngram", None) if model.mode == Mode.NGRAM else ("grammar", self.main, 0, None)
        self.fst.set_start(self.state(start, model.ngram.start, model.mode == Mode.NGRAM))
        while self.waiting:
            key = self.waiting.pop()
            self.arc(self.states[key], self.gap, None, 0, self.states[key])
            getattr(self, f"expand_{key[0][0]}")(self.states[key], *key[0][1:], *key[1:])

    def state(self, *key):
        if key not in self.states:
            self.states[key] = self.fst.add_state()
            self.waiting.append(key)
        return self.states[key]

    def arc(self, source, token, word, cost, target):
        label = 0 if word is None else self.labels.setdefault(word, len(self.labels) + 1)
        self.fst.add_arc(source, pynini.Arc(token, label, float(cost), target))

    def inner_state(self):
        state = self.fst.add_state()
        self.arc(state, self.model.speller.blank + 1, None, 0, state)
        return state

    def word(self, source, word, cost):
        """Spell a word in every way, and return the state just after it."""
        text = self.model.speller.spell(word)
        places = [source, *(self.inner_state() for _ in text[1:]), self.fst.add_state(), self.fst.add_state()]
        for start in range(len(text)):
            for index, token in enumerate(self.model.speller.tokens):
                if token and text.startswith(token, start):
                    self.arc(places[start], index + 1, None, 0, places[start + len(token)])
        self.arc(places[-2], 0, word, cost, places[-1])
        return places[-1]

    def unknown_word(self, source, cost):
        tokens, inside, spaced = self.model.speller.tokens, self.inner_state(), self.inner_state()
        after, marks_starts = self.fst.add_state(), " a" in tokens
        for index, token in enumerate(tokens):
            if not token:
                continue
            if token == " ":
                ways = [(source, spaced)] if marks_starts else [(inside, after)]
            elif token[0] == " ":
                ways = [(source, inside)]
            else:
                ways = [(spaced if marks_starts else source, inside), (inside, inside)]
            for start, end in ways + [(start, after) for start, end in ways if marks_starts and end == inside]:
                self.arc(start, index + 1, None, self.weights.spelling * len(token.strip()), end)
        end = self.fst.add_state()
        self.arc(after, 0, "<unk>", cost, end)
        return end

    def steps(self, automaton, state):
        """The targets of a state's word arcs and calls, and the cost of choosing among them."""
        calls = automaton.call_target[automaton.call_source == state]
        targets = [*automaton.target[automaton.source == state], *calls[calls != state]]
        return targets, self.weights.choice * math.log(max(1, len(targets)))

    def expand_grammar(self, here, automaton, state, resume, history, strayed):
        ngram, (_, choice) = self.model.ngram, self.steps(automaton, state)
        for arc in np.flatnonzero(automaton.source == state):
            word = automaton.words[automaton.word[arc]]
            _, onward = self.advance(history, ngram.index.get(word, ngram.unknown))
            target = self.state(("grammar", automaton, automaton.target[arc], resume), onward, strayed)
            self.arc(self.word(here, word, automaton.cost[arc] + choice), 0, None, 0, target)

        is_final = np.isfinite(automaton.final[state])
        if automaton is self.main:
            self.fst.set_final(here, float(automaton.final[state]))
            self.expand_calls(here, state, choice, history, strayed)
        elif is_final:
            self.arc(
                here,
                0,
                None,
                automaton.final[state],
                self.state(("grammar", self.main, resume, None), history, strayed),
            )
        if self.model.mode == Mode.PARALLEL and (automaton is self.main or (state and not is_final)):
            cost = self.weights.backoff if state else self.weights.first_backoff
            self.arc(here, 0, None, cost, self.state(("ngram", (automaton, state, resume)), history, True))

    def expand_calls(self, here, state, choice, history, strayed):
        main, grammar = self.main, self.model.grammar
        own = np.flatnonzero(main.call_source == state)
        calls = [(grammar.callees[main.call_callee[i]], main.call_target[i], main.call_cost[i]) for i in own]
        for callee, target, cost in [*calls, (grammar.skip, state, 0)]:
            inside = ("ngram", target) if callee is None else ("grammar", callee, 0, target)
            entry = cost + choice + (callee is None) * self.weights.free_text
            self.arc(here, 0, None, entry, self.state(inside, history, strayed))

    def expand_ngram(self, here, way_back, history, strayed):
        ngram, scale = self.model.ngram, self.weights.ngram
        if strayed:
            self.fst.set_final(here, scale * self.advance(history, ngram.end)[0])
        returns = []
        if isinstance(way_back, tuple):
            automaton, state, resume = way_back
            targets, choice = self.steps(automaton, state)
            for target in {state, *targets}:
                returns.append(
                    (("grammar", automaton, target, resume), self.weights.comeback + choice * (target != state))
                )
        elif way_back is not None:
            returns.append((("grammar", self.main, way_back, None), 0))
        for index, word in enumerate(ngram.words):
            if word in ("<s>", "</s>"):
                continue
            cost, onward = self.advance(history, index)
            after = self.unknown_word(here, scale * cost) if word == "<unk>" else self.word(here, word, scale * cost)
            self.arc(after, 0, None, 0, self.state(("ngram", way_back), onward, strayed))
            for where, cost in returns:
                self.arc(after, 0, None, cost, self.state(where, onward, strayed))

    def heard(self, costs):
        """Frames under CTC's rules: a state is (frame, last token), and a repeat puts out nothing."""
        fst, (count, size) = pynini.Fst(), costs.token.shape
        fst.add_states((count + 1) * size)
        fst.set_start(self.model.speller.blank)
        for last in range(size):
            fst.set_final(count * size + last)
            for frame in range(count):
                here, next_frame = frame * size + last, (frame + 1) * size
                fst.add_arc(here, pynini.Arc(0, self.gap, float(costs.gap[frame]), next_frame))
                for token in range(size):
                    label = 0 if token == last and token else token + 1
                    fst.add_arc(here, pynini.Arc(0, label, float(costs.token[frame, token]), next_frame + token))
        return pynini.compose(fst, self.fst.arcsort("ilabel")).project("output")

    def best(self, costs, count):
        """The cheapest word sequences, with their costs."""
        names = {label: word for word, label in self.labels.items()}
        paths = pynini.shortestpath(self.heard(costs).rmepsilon(), nshortest=count, unique=True).paths()
        found = {}
        while not paths.done():
            found[tuple(names[label] for label in paths.olabels() if label)] = float(paths.weight())
            paths.next()
        return found


words = st.sampled_from(WORDS)
phrases = st.lists(words, min_size=1, max_size=2).map(" ".join)
pieces = st.one_of(
    words,
    st.sampled_from(["{value}", "{text}"]),
    words.map("[{}]".format),
    words.map("({})+".format),
    st.tuples(words, words).map(lambda pair: "(/3/ {}|/1/ {})".format(*pair)),
)
sentences = (
    st.tuples(words, st.lists(pieces, max_size=2)).flatmap(lambda t: st.permutations([t[0], *t[1]])).map(" ".join)
)
costs = st.floats(0.1, 3)
weights = st.builds(
    Weights, ngram=costs, spelling=costs, choice=costs, backoff=costs, first_backoff=costs, comeback=costs, skip=costs
)


@pytest.mark.parametrize("mode", [Mode.PARALLEL, Mode.GRAMMAR, Mode.NGRAM])
@settings(max_examples=40)
@given(
    templates=st.lists(sentences, min_size=1, max_size=2),
    values=st.lists(phrases, min_size=1, max_size=2, unique=True),
    skip=st.lists(words, max_size=1),
    text=st.lists(phrases, min_size=1, max_size=2),
    tokens=st.sampled_from(ALPHABETS),
    weights=weights,
    seed=st.integers(0, 2**32),
)
def test_the_best_paths_are_pyninis(tmp_path_factory, mode, templates, values, skip, text, tokens, weights, seed):
    grammar = f"intents: {{Do: {templates}}}\nlists: {{value: {values}, text: {{wildcard: true}}}}\nskip_words: {skip}"
    model = composite(tmp_path_factory.mktemp("toy"), grammar, text, tokens, weights, mode=mode)
    random = np.random.default_rng(seed)
    log_probs = np.log(random.dirichlet([0.4] * (len(tokens) + 1), size=random.integers(2, 8)) + 1e-6)

    expected = WrittenOut(model).best(model.frame_costs(log_probs), 4)
    lattice = model.decode(log_probs, beams=NO_BEAM)
    if not expected:  # too few frames for any sentence
        assert not next(lattice.paths()).in_grammar
        return
    found = {}
    for path in lattice.paths(max(expected.values()) + 0.01):
        wording = tuple("<unk>" if word.source == "spelled" else word.text for word in model.words(path.steps))
        found.setdefault(wording, path.cost)
    assert {wording: found.get(wording) for wording in expected} == pytest.approx(expected, abs=1e-2)
    assert list(found.values())[: len(expected)] == pytest.approx(sorted(expected.values()), abs=1e-2)

    lean = model.decode(log_probs, beams=NO_BEAM._replace(every_rival=False))
    assert next(lean.paths()).cost == pytest.approx(min(expected.values()), abs=1e-2)
