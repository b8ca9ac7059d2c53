"""From words to a Result. Typed text and speech both come through here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from commandasr.grammar import Grammar, Reading
from commandasr.result import Candidate, Result, Word
from commandasr.text import words_of


@dataclass(frozen=True)
class Reader:
    """A grammar, with what one call has switched on."""

    grammar: Grammar
    context: Mapping[str, Any] | None = None
    intents: Collection[str] | None = None

    def match(self, text: str) -> Reading | None:
        return self.grammar.match(text, self.context, self.intents)

    def nearest(self, text: str) -> Reading | None:
        return self.match(text) or self.grammar.nearest(text, self.context, self.intents)

    def typed(self, text: str) -> Result:
        command = self.match(text)
        spoken = command.words if command else words_of(text, self.grammar.language)
        return self.result(text.strip(), [Word(word, None, None, "grammar", None, 1.0) for word in spoken], command)

    def result(self, text: str, words: Sequence[Word], command: Reading | None, confidence: float = 1.0) -> Result:
        """`command` is the reading that was accepted, if one was."""
        if not words:
            return Result("silence", text=text, confidence=confidence)
        reading = command or self.nearest(text)
        labelled = _labelled(words, reading)
        if command:
            result = Result("command", command.intent, command.slots, text, confidence, None, labelled, command.tags)
            return replace(result, slot_confidence=dict.fromkeys(command.slots, 1.0))
        return Result(
            "partial" if reading else "speech",
            text=text,
            confidence=confidence,
            candidate=candidate(reading),
            words=labelled,
        )


def candidate(reading: Reading | None) -> Candidate | None:
    if reading is None:
        return None
    return Candidate(reading.intent, reading.slots, " ".join(reading.words[index] for index in reading.unmatched))


def _labelled(words: Sequence[Word], reading: Reading | None) -> list[Word]:
    slots: Sequence[str | None]
    if reading is None or len(reading.words) != len(words):  # an n-gram's "word" may be several, such as "e-mail"
        unmatched, slots = set(range(len(words))), [None] * len(words)
    else:
        unmatched, slots = set(reading.unmatched), reading.word_slots
    return [
        replace(word, slot=slot, source=_source(word, index not in unmatched, slot))
        for index, (word, slot) in enumerate(zip(words, slots, strict=True))
    ]


def _source(word: Word, is_matched: bool, slot: str | None) -> str:
    """Where a word fits both, the search takes the cheaper source; a caller wants to know if the reading uses it."""
    if not is_matched:
        return "ngram" if word.source == "grammar" else word.source
    return word.source if slot else "grammar"
