"""The search's best paths as a graph of words, and that graph in Kaldi's text form."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from commandasr.acoustic.speech import Scores
from commandasr.composite import Composite
from commandasr.search import NONE, Lattice

MOST_PATHS = 100  # from the grammar, and again from the fallback
BEAM = 10.0


class Arc(NamedTuple):
    from_state: int
    to_state: int
    word: str
    source: str  # grammar, ngram or spelled
    start: float  # seconds
    end: float
    acoustic: float  # costs, in nats
    language: float


class Final(NamedTuple):
    state: int
    acoustic: float
    language: float


@dataclass(frozen=True)
class WordLattice:
    """It starts in state 0. The costs are the first pass's."""

    arcs: list[Arc]
    finals: list[Final]

    @classmethod
    def of(cls, composite: Composite, lattice: Lattice, scores: Scores) -> "WordLattice":
        dearest = min((ending.cost for ending in lattice.endings), default=0) + BEAM
        paths = sorted(p for side in lattice.sides() for p in islice(side.paths(dearest, by_source=True), MOST_PATHS))
        rows = sorted({NONE, *(step.row for path in paths for step in path.steps)})
        states = {row: state for state, row in enumerate(rows)}
        arcs: dict[tuple[int, int, str], Arc] = {}
        finals: dict[int, Final] = {}
        for path in paths:  # best first, so each arc gets its lowest cost
            state, acoustic, language = 0, path.cost - path.language, path.language
            for step, word in zip(path.steps, composite.words(path.steps), strict=True):
                times = scores.span(word.start, word.end)
                arc = Arc(state, states[step.row], word.text, word.source, *times, step.acoustic, step.language)
                arcs.setdefault((state, arc.to_state, arc.word), arc)
                state, acoustic, language = arc.to_state, acoustic - step.acoustic, language - step.language
            finals.setdefault(state, Final(state, acoustic, language))
        return cls(sorted(arcs.values()), sorted(finals.values()))

    def kaldi_text(self, key: str, symbols: dict[str, int]) -> str:
        """A CompactLattice as an entry of a text archive. Words that `symbols` lacks are added to it."""
        symbols.setdefault("<eps>", 0)
        lines = ["_".join(key.split())]
        for arc in self.arcs:
            label = symbols.setdefault(arc.word, len(symbols))
            lines.append(f"{arc.from_state}\t{arc.to_state}\t{label}\t{arc.language:.4f},{arc.acoustic:.4f},")
        lines += [f"{final.state}\t{final.language:.4f},{final.acoustic:.4f}," for final in self.finals]
        return "\n".join(lines) + "\n\n"
