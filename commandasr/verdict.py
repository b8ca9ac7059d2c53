"""From the search's paths to a Result: which meaning wins, and how sure that is."""

import math
from collections.abc import Hashable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from commandasr.acoustic.speech import Scores
from commandasr.composite import Composite, HeardWord
from commandasr.grammar import Reading
from commandasr.meaning import Reader, candidate
from commandasr.modes import Mode
from commandasr.result import Alternative, Result, Word
from commandasr.search import Lattice

PATHS_PER_READING = 24  # most paths repeat another's words, with other times
FARTHEST_RIVAL = 8.0  # nats; one further back changes no confidence


class Hypothesis(NamedTuple):
    text: str
    words: list[HeardWord]
    command: Reading | None
    share: float  # of the probability

    @property
    def meaning(self) -> Hashable:
        return (self.command.intent, repr(self.command.slots), *self.command.tags) if self.command else self.text


def verdict(composite: Composite, lattice: Lattice, scores: Scores, reader: Reader, nbest: int = 1) -> Result:
    hypotheses = _hypotheses(composite, lattice, reader, nbest)
    if not hypotheses:
        return Result("silence")
    meanings: dict[Hashable, Hypothesis] = {}
    for each in hypotheses:
        first = meanings.get(each.meaning)
        meanings[each.meaning] = first._replace(share=first.share + each.share) if first else each
    best, *others = meanings.values()

    def timed(word: HeardWord) -> Word:
        start, end = scores.starts[word.start], scores.starts[word.end - 1] + scores.frame_seconds
        agreeing = sum(each.share for each in hypotheses if any(_agree(word, other) for other in each.words))
        return Word(word.text, round(float(start), 3), round(float(end), 3), word.source, None, round(agreeing, 4))

    result = reader.result(best.text, [timed(word) for word in best.words], best.command, round(best.share, 4))
    alternatives = [
        Alternative(each.text, round(each.share, 4), candidate(each.command or reader.nearest(each.text)))
        for each in others[: nbest - 1]
    ]
    return replace(result, alternatives=alternatives)


def _hypotheses(composite: Composite, lattice: Lattice, reader: Reader, nbest: int) -> list[Hypothesis]:
    """The best paths that differ in their words."""
    found: dict[str, Hypothesis] = {}
    best_cost = None
    for path in islice(lattice.paths(), PATHS_PER_READING * nbest):
        best_cost = path.cost if best_cost is None else best_cost
        if path.cost - best_cost > FARTHEST_RIVAL and nbest == 1:
            break
        words = composite.words(path.steps)
        text = " ".join(word.text for word in words)
        if text not in found:
            command = reader.match(text) if path.in_grammar or composite.mode == Mode.NGRAM else None
            found[text] = Hypothesis(text, words, command, math.exp(best_cost - path.cost))
    total = sum(each.share for each in found.values())
    return [each._replace(share=each.share / total) for each in found.values()]


def _agree(word: HeardWord, other: HeardWord) -> bool:
    return word.text == other.text and word.start < other.end and other.start < word.end
