"""From a path through the grammar to its intent, slots and tags."""

import unicodedata
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import regex

from commandasr.grammar.network import CloseSlot, Mark, OpenSlot, Tag, Written
from commandasr.grammar.transducer import Arc
from commandasr.text import UNSPACED, Token

_NEEDLESS_SPACE = regex.compile(rf"(?<={UNSPACED}) (?={UNSPACED})(?!\p{{Hangul}})")


@dataclass(frozen=True)
class Reading:
    intent: str
    slots: dict[str, Any]
    tags: list[str]
    words: list[str]  # as spoken
    word_slots: list[str | None]  # the slot of each word
    unmatched: list[int]  # indices into `words`; empty for a whole match
    free_text: list[int]  # likewise


class Kind(Enum):
    WORD = auto()
    VALUE = auto()
    FREE_TEXT = auto()
    SKIPPED = auto()
    UNMATCHED = auto()


class Step(NamedTuple):
    """What a path makes of the words from `start` up to `end`."""

    kind: Kind
    start: int
    end: int
    arc: Arc | None = None  # for unmatched words, the arc that they stand in for
    value: Any = None


class SlotReader:
    def __init__(self, text: str, tokens: Sequence[Token], steps: Sequence[Step]) -> None:
        self._text = unicodedata.normalize("NFC", text)
        self._tokens = tokens
        self._values: dict[str, list[Any]] = {}
        self._repeated: set[str] = set()
        self._tags: list[str] = []
        self._word_slots: list[str | None] = [None] * len(tokens)
        self._unmatched: list[int] = []
        self._free_text: list[int] = []
        self._skipped: set[int] = set()
        self._pieces: list[str | None] = []  # what JSGF slots are made of; None where words went unmatched
        self._open: list[tuple[int, int]] = []  # the first word and first piece of each open slot
        for step in steps:
            self._take(step)

    def reading(self, intent: str, default_slots: dict[str, Any]) -> Reading:
        slots = {slot: values if slot in self._repeated else values[-1] for slot, values in self._values.items()}
        slots |= {slot: value for slot, value in default_slots.items() if slot not in slots}
        words = [token.word for token in self._tokens]
        return Reading(intent, deepcopy(slots), self._tags, words, self._word_slots, self._unmatched, self._free_text)

    def _take(self, step: Step) -> None:
        value = step.value
        if step.kind is Kind.SKIPPED:
            self._skipped.update(range(step.start, step.end))
        elif step.kind is Kind.UNMATCHED:
            self._unmatched += range(step.start, step.end)
            self._pieces.append(None)
        elif step.kind is Kind.FREE_TEXT:
            step = self._with_skipped_start(step)
            self._free_text += range(step.start, step.end)
            value = self._as_typed(step.start, step.end)
            self._pieces.append(value)
        if step.arc:
            if step.arc.call and step.arc.call.slot and step.kind is not Kind.UNMATCHED:
                self._fill(step.arc.call.slot, value, step.arc.call.repeated, range(step.start, step.end))
            for mark in step.arc.marks:
                if not (isinstance(mark, Tag) and step.kind is Kind.UNMATCHED):
                    self._apply(mark, step.end)

    def _with_skipped_start(self, step: Step) -> Step:
        """In "play please please me" the skip words belong to the title. Those that open a sentence don't."""
        start = step.start
        while start - 1 in self._skipped:
            start -= 1
        if start == 0:
            return step
        self._skipped.difference_update(range(start, step.start))
        return step._replace(start=start)

    def _as_typed(self, start: int, end: int) -> str:
        tokens = self._tokens
        first, last = tokens[start], tokens[end - 1]
        if (start and tokens[start - 1].start == first.start) or (
            end < len(tokens) and tokens[end].start == last.start
        ):
            return " ".join(token.word for token in tokens[start:end])  # only part of a written number
        typed = self._text[first.start : last.end]
        if typed.count("(") > typed.count(")") and self._text.startswith(")", first.start + len(typed)):
            typed += ")"
        return _join(typed.split())

    def _apply(self, mark: Mark, position: int) -> None:
        match mark:
            case Tag(text):
                self._tags.append(text)
            case Written(text):
                self._pieces.append(text)
            case OpenSlot():
                self._open.append((position, len(self._pieces)))
            case CloseSlot(slot, value, repeated) if self._open:  # a forged bundle may close what it never opened
                start, first_piece = self._open.pop()
                pieces = self._pieces[first_piece:]
                if None not in pieces and (pieces or value is not None):
                    said = _join([piece for piece in pieces if piece])
                    self._fill(slot, said if value is None else value, repeated, range(start, position))

    def _fill(self, slot: str, value: Any, repeated: bool, positions: range) -> None:
        self._values.setdefault(slot, []).append(value)
        if repeated:
            self._repeated.add(slot)
        for position in positions:
            if position not in self._skipped:
                self._word_slots[position] = self._word_slots[position] or slot


def _join(pieces: list[str]) -> str:
    return _NEEDLESS_SPACE.sub("", " ".join(pieces))
