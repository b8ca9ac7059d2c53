"""A grammar, an n-gram, an alphabet and weights, as one model to search."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from commandasr.composite.frames import USUAL_FRAME_SECONDS, frame_costs
from commandasr.composite.graph import Calls, join
from commandasr.composite.parts import Part, UnspellableWord, spell_automaton, spell_vocabulary
from commandasr.composite.rescoring import Rescorer, rescored
from commandasr.composite.sites import Sites, leading_to
from commandasr.composite.spelling import Speller
from commandasr.errors import GrammarError
from commandasr.grammar import Automaton, Grammar
from commandasr.modes import Mode
from commandasr.ngram import Ngram
from commandasr.search import FREE_TEXT, NONE, Beams, Decoder, FrameCosts, Lattice, Path, SearchGraph, Step
from commandasr.weights import Weights

if TYPE_CHECKING:
    from commandasr.acoustic.speech import Scores

GRAMMAR_ONLY_BEAMS = Beams(overall=80.0, most_active=4000)  # with no way out, the right path may trail far
NBEST_BEAMS = Beams(overall=32.0, lattice=24.0, most_active=500)
SHORT, LONG = 2, 7  # words in an utterance

Parts = WeakKeyDictionary[Automaton | Ngram, Part]


class HeardWord(NamedTuple):
    text: str
    source: str  # grammar, ngram or spelled
    start: int  # frames
    end: int


@dataclass(frozen=True, eq=False)
class Composite:
    """Never changes. `dataclasses.replace` with another grammar or other weights spells only the lists that are new."""

    grammar: Grammar
    ngram: Ngram
    speller: Speller
    weights: Weights
    mode: Mode = Mode.PARALLEL
    sensitivity: float = 0.5
    frame_seconds: float = USUAL_FRAME_SECONDS
    rescorer: Rescorer | None = None
    spelled: WeakKeyDictionary[Ngram, Parts] = field(default_factory=WeakKeyDictionary, repr=False)

    def decode(self, log_probs: np.ndarray, graph: SearchGraph | None = None, beams: Beams | None = None) -> Lattice:
        return self.search(self.frame_costs(log_probs), graph, beams)

    def search(self, costs: FrameCosts, graph: SearchGraph | None = None, beams: Beams | None = None) -> Lattice:
        return Decoder(graph or self.graph, self.ngram.arrays, beams or self.beams()).feed(costs).lattice()

    def beams(self, nbest: int = 1) -> Beams:
        beams = GRAMMAR_ONLY_BEAMS if self.mode == Mode.GRAMMAR else NBEST_BEAMS if nbest > 1 else Beams()
        return beams._replace(every_rival=nbest > 1 or self.rescorer is not None)

    def paths(self, side: Lattice, dearest: float = np.inf) -> Iterator[Path]:
        """Those of one of a lattice's sides, best first, after any rescoring."""
        return iter(rescored(self, self.rescorer, side, dearest)) if self.rescorer else side.paths(dearest)

    def frame_costs(self, log_probs: np.ndarray) -> FrameCosts:
        return frame_costs(log_probs, self.frame_seconds, self.speller, self.weights)

    def leniency(self, scores: "Scores") -> float:
        """What noise adds to every backoff, since in it the model is sure of words that were not said.

        A short utterance gets none: with one word overruled, little would be left to show that it is a command.
        """
        words = len(self.speller.alphabet.greedy(scores.log_probs).split()) if scores.noise else 0
        return self.weights.noise * scores.noise * float(np.interp(words, [SHORT, LONG], [0, 1]))

    @cached_property
    def graph(self) -> SearchGraph:
        weights = self.weights.at_sensitivity(self.sensitivity)
        graph = join(self.automata, self.parts, self._calls, self.ngram, self.speller, weights, self.mode)
        return self.sites.adjust(graph, weights)

    @cached_property
    def sites(self) -> Sites:
        return Sites(self.grammar, self.automata, self.parts)

    def graph_ending_at(self, final_costs: np.ndarray) -> SearchGraph:
        """The graph with only some sentences switched on: those that end where `final_costs` are finite."""
        final, alive = self.graph.final_cost.copy(), self.graph.alive.copy()
        final[: len(final_costs)], alive[: len(final_costs)] = (
            final_costs,
            leading_to(self.grammar.automaton, final_costs),
        )
        alive[0] = True  # the way to the n-gram
        return self.graph._replace(final_cost=final, alive=alive)

    def could_go_on(self, lattice: Lattice) -> bool:
        """Whether the grammar allows more than skip words after the best path's words."""
        graph, nodes = self.graph, lattice.open_nodes
        nodes = nodes[(graph.state[nodes] != NONE) & (graph.first_arc[nodes] < graph.first_arc[nodes + 1])]
        first_nodes = np.cumsum([len(part.lookahead) for part in self.parts])
        owners = [*self.automata, None]
        return any(owners[part] is not self.grammar.skip for part in np.searchsorted(first_nodes, nodes, side="right"))

    def words(self, steps: Sequence[Step]) -> list[HeardWord]:
        return [HeardWord(*self._word(step), step.start, step.end) for step in steps]

    def _word(self, step: Step) -> tuple[str, str]:
        if step.tokens:
            return self.speller.text_of(step.tokens), "spelled"
        index = bisect_right(self._first_ends, step.item) - 1
        item = self.parts[index].end_item[step.item - self._first_ends[index]]
        if index == len(self.automata):
            return self.ngram.words[item].lower(), "ngram"
        return self.automata[index].words[self.automata[index].word[item]], "grammar"

    @cached_property
    def automata(self) -> list[Automaton]:
        """The grammar, then each list that has a value."""
        callees = dict.fromkeys([*self.grammar.callees, self.grammar.skip])
        return [self.grammar.automaton, *(callee for callee in callees if callee is not None and len(callee.word))]

    @cached_property
    def parts(self) -> list[Part]:
        # A part holds the n-gram's numbers for its words, so each n-gram has parts of its own.
        parts = self.spelled.setdefault(self.ngram, WeakKeyDictionary())
        for automaton in self.automata:
            if automaton not in parts:
                try:
                    parts[automaton] = spell_automaton(automaton, self.speller, self.ngram)
                except UnspellableWord as word:
                    fault, advice = self.speller.complaint(str(word))
                    raise GrammarError(f"{fault}, in {self.grammar.written_form(str(word))}; {advice}") from None
        if self.ngram not in parts:
            parts[self.ngram] = spell_vocabulary(self.ngram, self.speller)
        return [*(parts[automaton] for automaton in self.automata), parts[self.ngram]]

    @cached_property
    def _first_ends(self) -> list[int]:
        return [0, *accumulate(len(part.end_item) for part in self.parts)]

    @cached_property
    def _calls(self) -> Calls:
        """The calls of lists that have values, and at every state a loop through the skip words."""
        main, states = self.grammar.automaton, np.arange(len(self.grammar.automaton.final))
        numbers = {automaton: number for number, automaton in enumerate(self.automata)} | {None: FREE_TEXT}
        callees = np.array([numbers.get(callee, 0) for callee in [*self.grammar.callees, self.grammar.skip]])
        source = np.append(main.call_source, states)
        callee = callees[np.append(main.call_callee, np.full(len(states), -1))]
        target, cost = np.append(main.call_target, states), np.append(main.call_cost, np.zeros(len(states)))
        order = np.argsort(source, kind="stable")
        order = order[callee[order] != 0]
        return Calls(source[order], callee[order], target[order], cost[order])
