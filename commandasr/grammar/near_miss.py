"""The reading of a text that the grammar almost matches."""

import heapq
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from commandasr.grammar.conditions import Context
from commandasr.grammar.lists.base import FreeText
from commandasr.grammar.lists.values import ValueList
from commandasr.grammar.matching import Matchable, Matcher, Path, Score
from commandasr.grammar.network import Call
from commandasr.grammar.reading import Kind, Reading, SlotReader, Step
from commandasr.grammar.transducer import Arc, Transducer

MAX_GAPS = 3
MAX_GAP_WORDS = 6
BEAM = 8  # paths that may open a gap at each word
FULL_WEIGHT = 6  # bytes; shorter words are mostly the little ones that any sentence has, and so count for less
LEAST_EVIDENCE = 4


class Detours(NamedTuple):
    """The arcs that a gap can stand in for (None: no arc), by what can be said straight after the gap."""

    before_word: dict[str, list[Arc | None]]
    before_call: dict[Call, list[Arc | None]]


class DetourIndex(dict[int, Detours]):
    """By state, each worked out when first asked for."""

    def __init__(self, transducer: Transducer) -> None:
        self._states = transducer.states

    def __missing__(self, state: int) -> Detours:
        detours = Detours({}, {})
        # One arc is enough for each place that a gap can lead to. Calls come first, and explain a gap best.
        passed: dict[int, Arc | None] = {}
        for arc in self._states[state].arcs():
            passed.setdefault(arc.target, arc)
        for target, detour in [(state, None), *passed.items()]:
            for word in self._states[target].words:
                detours.before_word.setdefault(word, []).append(detour)
            for call in dict.fromkeys(Call(c.list_name, c.prefix, c.suffix) for c, _ in self._states[target].calls):
                detours.before_call.setdefault(call, []).append(detour)
        self[state] = detours
        return detours


class NearMatcher(Matcher):
    """Also allows a few gaps: extra words, words in place of one word or value, a missing word, or an early end."""

    free_word_loss = 1  # free text fits anything, so it is no sign of a command

    def __init__(
        self, grammar: Matchable, text: str, context: Context, intents: Collection[str] | None, detours: DetourIndex
    ) -> None:
        super().__init__(grammar, text, context, intents)
        self._detours = detours

    def best(self) -> Reading | None:
        self.search()
        ends = sorted(self._ends(), key=lambda end: end.score.lost_words)
        for lost_words, group in groupby(ends, key=lambda end: end.score.lost_words):
            if lost_words == len(self.words):
                break
            if completed := [option for path in group if (option := self._complete(path))]:
                _, intent, number, distance, path = min(completed, key=lambda option: option[:3])
                steps = path.steps()
                if not self._is_related(steps, cut_short=distance > bool(path.step.end > path.step.start)):
                    break
                # Far from the end of a sentence, its fixed slots would be a guess.
                defaults = self.default_slots(number, path) if distance <= 1 else {}
                return SlotReader(self.text, self.tokens, self._without_doubtful_values(steps)).reading(
                    intent, defaults
                )
        return None

    def advance(self, position: int) -> None:
        able = [path for path in self.paths[position].values() if path.score.gaps < MAX_GAPS]
        super().advance(position)
        for path in heapq.nsmallest(BEAM, able, key=lambda path: path.score):
            for end in range(position, min(position + MAX_GAP_WORDS + 1, len(self.words))):
                for arc in self._arcs_before(path, end):
                    if end > position or (arc and not arc.call):
                        explained = bool(arc and arc.call)
                        score = Score(lost_words=end - position, gaps=1, unexplained_gaps=not explained)
                        self.follow_arcs(path.then(Step(Kind.UNMATCHED, position, end, arc), score))

    def _arcs_before(self, path: Path, end: int) -> Collection[Arc | None]:
        detours = self._detours[path.state]
        arcs = list(detours.before_word.get(self.words[end], ()))
        for call, more in detours.before_call.items():
            if call.list_name in self._free_lists:
                if end == path.step.end + 1 and not path.score.gaps:
                    arcs += filter(None, more)
            elif self.found(call, end):
                arcs += more
        return {id(arc): arc for arc in arcs}.values()

    @cached_property
    def _free_lists(self) -> set[str]:
        return {name for name, slot_list in self.grammar.lists.items() if isinstance(slot_list, FreeText)}

    def _ends(self) -> Iterator[Path]:
        """The best paths, each with the words that it has not read as a last gap, which may be empty."""
        total = len(self.words)
        for position, paths in enumerate(self.paths):
            for path in heapq.nsmallest(4 * BEAM, paths.values(), key=lambda path: path.score):
                yield path.then(Step(Kind.UNMATCHED, position, total), Score(lost_words=total - position))

    def _complete(self, path: Path) -> tuple[Score, str, int, int, Path] | None:
        """The nearest end of a sentence: its score, intent and block, and the number of arcs to it."""
        states = self.grammar.transducer.states
        words_left = path.step.end > path.step.start
        level: dict[int, Arc | None] = {path.state: None}  # each with the first arc on the way to it
        seen = {path.state}
        distance = 0
        while level:
            blocks = [
                (n, arc) for state, arc in level.items() for n, _ in states[state].endings if self.is_open(n, path)
            ]
            if blocks:
                number, arc = min(blocks, key=lambda pair: (not (pair[1] and pair[1].call), pair[0]))
                explained = words_left and distance == 1 and bool(arc and arc.call)
                gaps = max(distance, words_left)
                if explained and arc:
                    path = path._replace(step=path.step._replace(arc=arc._replace(marks=())))
                score = path.score.plus(Score(gaps=gaps, unexplained_gaps=gaps - explained))
                return score, self.grammar.blocks[number].intent, number, distance, path
            onward = [(arc.target, first or arc) for state, first in level.items() for arc in states[state].arcs()]
            level = {state: arc for state, arc in reversed(onward) if state not in seen}
            seen.update(level)
            distance += 1
        return None

    def _is_related(self, steps: list[Step], cut_short: bool) -> bool:
        """Whether the words that match outweigh those that don't."""
        matched, against = 0, FULL_WEIGHT / 2 * cut_short
        for step in steps:
            words = self.words[step.start : step.end]
            if step.kind in (Kind.WORD, Kind.VALUE):
                matched += _weight(words)
            elif step.kind is Kind.FREE_TEXT:
                against += _weight(words) / 3
            elif step.kind is Kind.UNMATCHED and step.arc and step.arc.call:
                values = self._value_list(step)
                against += _weight([word for word in words if not values or word not in values.vocabulary]) * 2 / 3
            elif step.kind is Kind.UNMATCHED:
                against += _weight(words) + (FULL_WEIGHT / 2 if step.arc and not words else 0)
        return matched >= max(against, LEAST_EVIDENCE)

    def _without_doubtful_values(self, steps: list[Step]) -> list[Step]:
        """Next to "oat", "milk" is not the value "milk", but most likely part of one like "soy milk"."""
        unmatched = {n for step in steps if step.kind is Kind.UNMATCHED for n in range(step.start, step.end)}

        def is_doubtful(step: Step) -> bool:
            values = self._value_list(step) if step.kind is Kind.VALUE else None
            words = self.words[step.start : step.end]
            return values is not None and (
                (step.start - 1 in unmatched and words in values.tails)
                or (step.end in unmatched and words in values.heads)
            )

        return [step._replace(kind=Kind.UNMATCHED) if is_doubtful(step) else step for step in steps]

    def _value_list(self, step: Step) -> ValueList | None:
        slot_list = self.grammar.lists[step.arc.call.list_name] if step.arc and step.arc.call else None
        return slot_list if isinstance(slot_list, ValueList) else None


def _weight(words: Collection[str]) -> int:
    return sum(min(len(word.encode()), FULL_WEIGHT) for word in words)
