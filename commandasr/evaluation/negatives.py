"""Hard negatives made from commands: take something out of the grammar, and the clips that ask for it must fail."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from commandasr.evaluation.clips import Clip
from commandasr.evaluation.removal import Values
from commandasr.grammar import Grammar, Reading
from commandasr.ngram import Ngram
from commandasr.recognition.engine import Engine, default_ngram_for
from commandasr.recognition.meaning import Reader

SETS = 8  # of values, and again of intents: with fewer, a clip loses several values at once and is too easy to reject
WITNESSES = 50  # sentences of an intent that stand in for a clip with no text


@dataclass(frozen=True)
class NearMiss:
    removed: tuple[str, ...]  # words, or intents
    grammar: Grammar
    intents: tuple[str, ...] | None  # the ones left on; None when values were removed
    clips: dict[int, Clip]  # by index among the clips given, and now labelled as not commands
    ngram: Ngram | None = None  # in place of the engine's: see `unlearned`

    def reader(self, clip: Clip) -> Reader:
        return Reader(self.grammar, clip.context, self.intents)

    def unlearned(self) -> "NearMiss":
        """With the smaller grammar's default n-gram. The whole grammar's knows the removed words, which flatters."""
        return self if self.intents is not None else replace(self, ngram=default_ngram_for(self.grammar))

    def applied_to(self, engine: Engine, **changes: Any) -> Engine:
        return engine.varied(grammar=self.grammar, ngram=self.ngram or engine.composite.ngram, **changes)


def near_misses(
    grammar: Grammar,
    clips: Sequence[Clip],
    word_sets: Iterable[Iterable[str]] | None = None,
    *,
    seed: int = 0,
    sets: int = SETS,
) -> Iterator[NearMiss]:
    """Remove each of `word_sets` in turn: every value that holds one of its words. `clips` come from `label_clips`.

    With no `word_sets`, the values and then the intents that the clips ask for are dealt into `sets` sets each.
    A set that no clip asks for is left out.
    """
    maker = _Maker(grammar, clips, seed)
    if word_sets is None:
        yield from filter(None, map(maker.without_words, _dealt(maker.telling_words(), sets)))
        yield from filter(None, map(maker.without_intents, _dealt(maker.asked_intents(), sets)))
    else:
        yield from filter(None, map(maker.without_words, word_sets))


def _dealt(names: list[str], sets: int) -> list[list[str]]:
    return [names[first::sets] for first in range(min(sets, len(names)))]


class _Maker:
    def __init__(self, grammar: Grammar, clips: Sequence[Clip], seed: int) -> None:
        self._grammar, self._values, self._seed = grammar, Values(grammar), seed
        self._commands = {index: clip for index, clip in enumerate(clips) if clip.intent}
        self._witnesses = cache(self._sample_readings)

    def telling_words(self) -> list[str]:
        """The rarest word of each value that is asked for. A slot's words are neighbours, so dealing parts them."""
        by_slot: dict[str, set[str]] = {}
        for clip in self._commands.values():
            said = self._values.words(clip.text or "")
            for slot, value in _slot_values(clip):
                rarest = (min(sorted(way), key=self._values.word_counts.__getitem__) for way in self._ways(value, said))
                by_slot.setdefault(slot, set()).update(rarest)
        return list(dict.fromkeys(word for slot in sorted(by_slot) for word in self._shuffled(by_slot[slot])))

    def asked_intents(self) -> list[str]:
        asked = {clip.intent for clip in self._commands.values() if clip.intent}
        return self._shuffled(asked) if len(self._grammar.intents) > 1 else []

    def without_words(self, written: Iterable[str]) -> NearMiss | None:
        words = self._values.words(" ".join(written))

        def asks(clip: Clip | Reading) -> bool:
            said = self._values.words(clip.text or "") if isinstance(clip, Clip) else frozenset(clip.words)
            ways = (self._ways(value, said) for _, value in _slot_values(clip))
            return any(some and all(way & words for way in some) for some in ways)

        return self._filled(NearMiss(tuple(sorted(words)), self._values.without(words), None, {}), asks)

    def without_intents(self, removed: list[str]) -> NearMiss | None:
        left = tuple(name for name in self._grammar.intents if name not in removed)
        near_miss = NearMiss(tuple(sorted(removed)), self._grammar, left, {})
        return self._filled(near_miss, lambda clip: clip.intent in removed)

    def _filled(self, near_miss: NearMiss, asks: Callable[[Clip | Reading], bool]) -> NearMiss | None:
        """With the clips that ask for what was removed, and whose words the rest of the grammar can't take."""
        matches = cache(lambda text, index: near_miss.reader(self._commands[index]).match(text))
        stand_ins: dict[tuple[str | None, str], int] = {}  # clips of one intent and context share their witnesses
        clips = {}
        for index, clip in self._commands.items():
            if not asks(clip):
                continue
            first = stand_ins.setdefault((clip.intent, repr(clip.context)), index)
            texts = [clip.text] if clip.text else [" ".join(r.words) for r in self._witnesses(first) if asks(r)]
            if not any(matches(text, first) for text in texts):
                clips[index] = replace(clip, intent=None, slots={})
        return replace(near_miss, clips=clips) if clips else None

    def _ways(self, value: Any, said: frozenset[str]) -> list[frozenset[str]]:
        """How the value was said; with no text, each way that it may have been."""
        return [way for way in self._values.ways_to_say(value) if way and (way <= said or not said)]

    def _sample_readings(self, index: int) -> list[Reading]:
        clip = self._commands[index]
        sentences = self._grammar.sample(WITNESSES, self._seed, [str(clip.intent)], free_text="something")
        readings = (self._grammar.match(" ".join(words), clip.context, [str(clip.intent)]) for words in sentences)
        return list(filter(None, readings))

    def _shuffled(self, names: set[str]) -> list[str]:
        return random.Random(self._seed).sample(sorted(names), len(names))


def _slot_values(clip: Clip | Reading) -> Iterator[tuple[str, Any]]:
    for slot, value in clip.slots.items():
        yield from ((slot, each) for each in (value if isinstance(value, list) else [value]))
