"""From the search's paths to a Result: which meaning wins, and how sure that is."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from commandasr.acoustic.speech import Scores
from commandasr.composite import Composite, HeardWord
from commandasr.errors import InputError
from commandasr.grammar import Reading
from commandasr.meaning import Reader, candidate
from commandasr.modes import Mode
from commandasr.result import Alternative, Result, Word
from commandasr.search import Lattice, Path

MOST_READINGS = 100
PATHS_PER_MEANING = 5  # many wordings mean the same
SLACK = 2  # frames by which two paths may differ on a word's start and still agree on the word
SUREST = 14.0  # log-odds; the beam hides a rival that is much further behind


class Hypothesis(NamedTuple):
    cost: float
    text: str
    words: list[HeardWord]
    command: Reading | None

    @property
    def meaning(self) -> Hashable:
        return (self.command.intent, repr(self.command.slots), *self.command.tags) if self.command else self.text


class Decision(NamedTuple):
    hypotheses: list[Hypothesis]  # best first
    command: Reading | None
    confidence: float  # of a command, that it is right; otherwise, that no command was given


def decide(composite: Composite, lattice: Lattice, reader: Reader, nbest: int = 1) -> Decision:
    if not 1 <= nbest <= MOST_READINGS:
        raise InputError(f"nbest must be from 1 to {MOST_READINGS}, not {nbest}")
    hypotheses = _read_lattice(composite, lattice, reader, nbest)
    if not hypotheses:
        return Decision([], None, 1.0)
    best, weights = hypotheses[0], composite.weights
    commands = [each for each in hypotheses if each.command]
    rival_cost = min((each.cost for each in commands if each.meaning != best.meaning), default=math.inf)
    if best.command and (rival_cost - best.cost >= weights.lead or composite.mode == Mode.GRAMMAR):
        log_odds = _log_odds(hypotheses, lambda each: each.meaning == best.meaning)
        return Decision(hypotheses, best.command, weights.accepted.confidence(log_odds))
    return Decision(hypotheses, None, weights.rejected.confidence(_log_odds(hypotheses, lambda each: not each.command)))


def verdict(composite: Composite, lattice: Lattice, scores: Scores, reader: Reader, nbest: int = 1) -> Result:
    hypotheses, command, confidence = decide(composite, lattice, reader, nbest)
    if not hypotheses:
        return Result("silence")
    best = hypotheses[0]
    masses = [math.exp(composite.weights.accepted.slope * (best.cost - each.cost)) for each in hypotheses]
    shares = [mass / sum(masses) for mass in masses]

    agreement = [0.0] * len(best.words)
    meanings: dict[Hashable, tuple[float, Hypothesis]] = {}
    for each, share in zip(hypotheses, shares, strict=True):
        earlier, first = meanings.get(each.meaning, (0.0, each))
        meanings[each.meaning] = earlier + share, first
        starts = {(word.text, word.start + slack) for word in each.words for slack in range(-SLACK, SLACK + 1)}
        agreement = [
            total + share * ((w.text, w.start) in starts) for w, total in zip(best.words, agreement, strict=True)
        ]

    words = [_timed(word, scores, share) for word, share in zip(best.words, agreement, strict=True)]
    others = sorted(list(meanings.values())[1:], key=lambda pair: -pair[0])[: nbest - 1]
    alternatives = [
        Alternative(each.text, round(share, 4), candidate(each.command or reader.nearest(each.text)))
        for share, each in others
    ]
    return replace(reader.result(best.text, words, command, round(confidence, 4)), alternatives=alternatives)


def read_path(composite: Composite, path: Path, reader: Reader) -> Hypothesis:
    words = composite.words(path.steps)
    text = " ".join(word.text for word in words)
    command = reader.match(text) if path.in_grammar or composite.mode == Mode.NGRAM else None
    return Hypothesis(path.cost, text, words, command)


def _read_lattice(composite: Composite, lattice: Lattice, reader: Reader, nbest: int) -> list[Hypothesis]:
    """The best few wordings from the grammar, and as many from the fallback."""
    farthest = min((ending.cost for ending in lattice.endings), default=0) + (SUREST if nbest == 1 else math.inf)
    paths = [path for side in lattice.sides() for path in islice(side.paths(farthest), PATHS_PER_MEANING * nbest)]
    found: dict[str, Hypothesis] = {}
    for path in sorted(paths):
        hypothesis = read_path(composite, path, reader)
        found.setdefault(hypothesis.text, hypothesis)
    return list(found.values())


def _log_odds(hypotheses: Sequence[Hypothesis], holds: Callable[[Hypothesis], bool]) -> float:
    masses = [math.exp(-SUREST)] * 2
    for each in hypotheses:
        masses[holds(each)] += math.exp(hypotheses[0].cost - each.cost)
    return math.log(masses[True] / masses[False])


def _timed(word: HeardWord, scores: Scores, confidence: float) -> Word:
    start, end = scores.starts[word.start], scores.starts[word.end - 1] + scores.frame_seconds
    return Word(word.text, round(float(start), 3), round(float(end), 3), word.source, None, round(confidence, 4))
