"""From the search's paths to a Result: which meaning wins, and how sure that is."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from commandasr.acoustic.speech import Scores
from commandasr.composite import Composite, HeardWord
from commandasr.errors import InputError
from commandasr.grammar import Reading
from commandasr.modes import Mode
from commandasr.recognition.meaning import Reader, candidate
from commandasr.recognition.slips import refund
from commandasr.result import Alternative, Result, Word
from commandasr.search import Lattice, Path

MOST_READINGS = 100
FEWEST_PATHS, MOST_PATHS = 5, 60  # read from the grammar, and again from the fallback
CLOSE = 6.0  # nats within which a rival command is looked for past the first few paths
SLACK = 2  # frames by which two paths may differ on a word's start and still agree on the word
SUREST = 14.0  # log-odds; the beam hides a rival that is much further behind


class Hypothesis(NamedTuple):
    cost: float
    language: float  # the part of the cost that is not acoustic
    text: str
    words: list[HeardWord]
    command: Reading | None

    @property
    def meaning(self) -> Hashable:
        return (self.command.intent, repr(self.command.slots), *self.command.tags) if self.command else self.text

    @property
    def gist(self) -> Hashable:
        """A command without its free text: "flour" may tie with "flower", and saying it again would not help."""
        if self.command is None:
            return None
        free = {
            slot for word, slot in zip(self.words, self.command.word_slots, strict=False) if word.source != "grammar"
        }
        slots = {name: None if name in free else value for name, value in self.command.slots.items()}
        return self.command.intent, repr(slots), *self.command.tags


class Decision(NamedTuple):
    hypotheses: list[Hypothesis]  # best first
    command: Reading | None
    confidence: float  # of a command, that it is right; otherwise, that no command was given


def decide(composite: Composite, lattice: Lattice, scores: Scores, reader: Reader, nbest: int = 1) -> Decision:
    if not 1 <= nbest <= MOST_READINGS:
        raise InputError(f"nbest must be from 1 to {MOST_READINGS}, not {nbest}")
    hypotheses = _read_lattice(composite, lattice, reader, nbest)
    if not hypotheses:
        return Decision([], None, 1.0)
    best, weights = hypotheses[0], composite.weights
    rival_cost = min((each.cost for each in hypotheses if each.gist not in (None, best.gist)), default=math.inf)
    is_clear = rival_cost - best.cost >= weights.lead and _log_odds(hypotheses, lambda e: e.gist == best.gist) > 0
    if best.command and (is_clear or composite.mode == Mode.GRAMMAR):
        leniency = composite.leniency(scores)  # it helps a command to win, but is no reason to be surer of it
        as_heard = [each if each.command else each._replace(cost=each.cost - leniency) for each in hypotheses]
        log_odds = _log_odds(as_heard, lambda each: each.meaning == best.meaning)
        return Decision(hypotheses, best.command, weights.accepted.confidence(log_odds))
    return Decision(hypotheses, None, weights.rejected.confidence(_log_odds(hypotheses, lambda each: not each.command)))


def verdict(composite: Composite, lattice: Lattice, scores: Scores, reader: Reader, nbest: int = 1) -> Result:
    hypotheses, command, confidence = decide(composite, lattice, scores, reader, nbest)
    if not hypotheses:
        return Result("silence")
    best = hypotheses[0]
    masses = [math.exp(composite.weights.accepted.slope * (best.cost - each.cost)) for each in hypotheses]
    shares = [mass / sum(masses) for mass in masses]

    def share_of(holds: Callable[[Hypothesis], bool]) -> float:
        return round(sum(share for each, share in zip(hypotheses, shares, strict=True) if holds(each)), 4)

    agreement = [0.0] * len(best.words)
    for each, share in zip(hypotheses, shares, strict=True):
        starts = {(word.text, word.start + slack) for word in each.words for slack in range(-SLACK, SLACK + 1)}
        agreement = [
            total + share * ((w.text, w.start) in starts) for w, total in zip(best.words, agreement, strict=True)
        ]
    words = [
        Word(w.text, *scores.span(w.start, w.end), w.source, None, round(share, 4))
        for w, share in zip(best.words, agreement, strict=True)
    ]
    result = reader.result(best.text, words, command, round(confidence, 4))

    def slot_share(name: str) -> float:
        return share_of(lambda each: each.command is not None and each.command.slots.get(name) == result.slots[name])

    # Beside a command, all that is not one is a single meaning, however it is spelled.
    any_command = any(each.command for each in hypotheses)

    def meaning(each: Hypothesis) -> Hashable:
        return each.meaning if each.command or not any_command else None

    def alternative(first: Hypothesis) -> Alternative:
        share = share_of(lambda each: meaning(each) == meaning(first))
        return Alternative(first.text, share, candidate(first.command or reader.nearest(first.text)))

    firsts: dict[Hashable, Hypothesis] = {}
    for each in hypotheses:
        firsts.setdefault(meaning(each), each)
    alternatives = sorted(map(alternative, list(firsts.values())[1:nbest]), key=lambda each: -each.confidence)
    return replace(result, alternatives=alternatives, slot_confidence={name: slot_share(name) for name in result.slots})


def read_path(composite: Composite, path: Path, reader: Reader) -> Hypothesis:
    words = composite.words(path.steps)
    text = " ".join(word.text for word in words)
    command = reader.match(text) if path.in_grammar or composite.mode == Mode.NGRAM else None
    return Hypothesis(path.cost, path.language, text, words, command)


def _read_lattice(composite: Composite, lattice: Lattice, reader: Reader, nbest: int) -> list[Hypothesis]:
    """The best few wordings from the grammar, and as many from the fallback."""
    farthest = min((ending.cost for ending in lattice.endings), default=0) + (SUREST if nbest == 1 else math.inf)
    inside, outside = lattice.sides()
    found = _read_paths(composite, composite.paths(inside, farthest), reader, nbest)
    others = _read_paths(composite, composite.paths(outside), reader, 1 if found else nbest)
    found += [as_rival_to(found[0], each, composite, reader) for each in others] if found else others
    by_text: dict[str, Hypothesis] = {}
    for each in sorted(found, key=lambda each: each.cost):
        by_text.setdefault(each.text, each)
    return list(by_text.values())


def as_rival_to(command: Hypothesis, other: Hypothesis, composite: Composite, reader: Reader) -> Hypothesis:
    handicap = other.language - command.language
    saving = refund(command.words, other.words, handicap, composite.weights, reader.grammar.language)
    return other._replace(cost=other.cost - saving) if saving and not reader.match(other.text) else other


def _read_paths(composite: Composite, paths: Iterator[Path], reader: Reader, nbest: int) -> list[Hypothesis]:
    """Until there are enough meanings. A command's many wordings must not hide a close rival."""
    found, meanings, gists = list[Hypothesis](), set[Hashable](), set[Hashable]()
    for path in islice(paths, MOST_PATHS + FEWEST_PATHS * nbest):
        no_rival_yet = path.in_grammar and len(gists) == 1 and path.cost < found[0].cost + CLOSE
        if len(found) >= FEWEST_PATHS and len(meanings) >= nbest and not no_rival_yet:
            break
        found.append(read_path(composite, path, reader))
        meanings.add(found[-1].meaning)
        gists.add(found[-1].gist)
    return found


def _log_odds(hypotheses: Sequence[Hypothesis], holds: Callable[[Hypothesis], bool]) -> float:
    masses = [math.exp(-SUREST)] * 2
    for each in hypotheses:
        masses[holds(each)] += math.exp(hypotheses[0].cost - each.cost)
    return math.log(masses[True] / masses[False])
