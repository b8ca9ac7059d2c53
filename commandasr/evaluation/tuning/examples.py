"""Scored clips, each with the grammar to try it on: the user's own, or one that makes it a near miss."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from commandasr.acoustic.speech import Scores
from commandasr.errors import InputError
from commandasr.evaluation.clips import Clip
from commandasr.evaluation.judging import Outcome, judge
from commandasr.evaluation.negatives import NearMiss
from commandasr.grammar import Grammar, Reading
from commandasr.recognition.engine import Engine
from commandasr.recognition.meaning import Reader
from commandasr.result import Result
from commandasr.weights import Weights

FEWEST_COMMANDS = 10
WRONG_COMMAND = 2.0  # in misses
NEAR_MISS_SHARE = 0.5  # there are more made-up near misses than real use brings


class Example(NamedTuple):
    recording: int  # the examples of one recording are never parted between fitting and testing
    scores: Scores
    clip: Clip
    variant: NearMiss

    @property
    def reader(self) -> Reader:
        return self.variant.reader(self.clip)

    @property
    def is_near_miss(self) -> bool:
        return bool(self.variant.removed)

    def judge(self, command: Reading | None) -> Outcome | None:
        result = Result("command", command.intent, command.slots) if command else Result("speech")
        return judge(result, self.clip, self.variant.grammar.language)

    def penalty(self, outcome: Outcome | None) -> float:
        if outcome in (Outcome.WRONG, Outcome.FALSE_ACCEPT):
            return WRONG_COMMAND * (NEAR_MISS_SHARE if self.is_near_miss else 1)
        return float(outcome == Outcome.MISSED)


def check_enough(clips: Sequence[Clip]) -> None:
    if (count := len({clip.audio or clip.text for clip in clips if clip.intent})) < FEWEST_COMMANDS:
        raise InputError(f"tuning needs at least {FEWEST_COMMANDS} different clips of commands, and has {count}")


def make_examples(
    grammar: Grammar, clips: Sequence[Clip], negatives: Sequence[NearMiss], scorings: Sequence[Sequence[Scores]]
) -> list[Example]:
    """`clips` come from `label_clips`. Each of `scorings` has every clip's scores, in one condition of noise."""
    as_labelled = NearMiss((), grammar, None, {index: clip for index, clip in enumerate(clips) if clip.labelled})
    recordings: dict[object, int] = {}
    return [
        Example(recordings.setdefault(clip.audio or clip.text, len(recordings)), scores[index], clip, variant)
        for variant in [as_labelled, *negatives]
        for index, clip in variant.clips.items()
        for scores in scorings
    ]


def with_engines(engine: Engine, weights: Weights, examples: Sequence[Example]) -> Iterator[tuple[Engine, Example]]:
    for _, group in groupby(examples, lambda example: example.variant.grammar):
        some = list(group)
        varied = some[0].variant.applied_to(engine, weights=weights)
        yield from ((varied, example) for example in some)
