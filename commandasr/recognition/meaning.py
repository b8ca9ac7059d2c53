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
        labelled = _labelled(words, reading, command is not None)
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


def _labelled(words: Sequence[Word], reading: Reading | None, is_command: bool) -> list[Word]:
    """Outside a command the search may take a word from either side, so there the reading says which it is."""
    if reading is None or len(reading.words) != len(words):  # an n-gram's "word" may be several, such as "e-mail"
        return [word if is_command else _from(word, "ngram") for word in words]
    slotted = [replace(word, slot=slot) for word, slot in zip(words, reading.word_slots, strict=True)]
    if is_command:
        return slotted
    return [_from(word, "ngram" if index in reading.unmatched else "grammar") for index, word in enumerate(slotted)]


def _from(word: Word, source: str) -> Word:
    return word if word.source == "spelled" else replace(word, source=source)
