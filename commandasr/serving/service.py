"""What we tell Home Assistant."""

from collections.abc import Mapping
from importlib.metadata import version
from itertools import groupby
from typing import Any

from wyoming.asr import Transcript
from wyoming.event import Eventable
from wyoming.info import AsrModel, AsrProgram, Attribution, Info, IntentModel, IntentProgram
from wyoming.intent import Entity, Intent, NotRecognized

from commandasr.recognizer import Recognizer
from commandasr.result import Result
from commandasr.serving.lookalikes import ANYTHING, Lookalikes

NAME_SLOTS = ("name", "area", "floor")  # what Home Assistant looks up in the home, by their spelling


class Service:
    """One version of the grammar, the lists and the areas. A request keeps the one that it started with."""

    def __init__(self, recognizer: Recognizer, context: Mapping[str, Any], areas: Mapping[str, str]) -> None:
        self.recognizer = recognizer
        self._context, self._areas = context, areas
        self._lookalikes = Lookalikes(recognizer.grammar)
        self._version = version("commandasr")

    def info(self, early_answers: bool) -> Info:
        about: dict[str, Any] = {
            "name": "commandasr",
            "attribution": Attribution("commandasr", ""),
            "installed": True,
            "description": "Offline voice commands",
            "version": self._version,
        }
        languages = [self.recognizer.grammar.language]
        speech = AsrProgram(
            **about, models=[AsrModel(**about, languages=languages)], requires_external_vad=not early_answers
        )
        return Info(asr=[speech], intent=[IntentProgram(**about, models=[IntentModel(**about, languages=languages)])])

    def speech_context(self, sender: Mapping[str, Any]) -> dict[str, Any]:
        """Home Assistant sends audio without saying whence. It adds the area itself when it matches our text."""
        return {"area": ANYTHING, **self._context_of(sender)}

    def transcript(self, result: Result, sender: Mapping[str, Any], commands_only: bool) -> Transcript:
        if result.kind == "command":
            text = self._as_written(result, self.speech_context(sender))
        else:
            text = "" if commands_only or result.text in self._lookalikes else result.text
        return Transcript(text, language=self.recognizer.grammar.language)

    def intent(self, text: str, sender: Mapping[str, Any]) -> Eventable:
        """Neither reply has a `text`: Home Assistant would run it as a template."""
        command = self.recognizer.grammar.match(text, self._context_of(sender))
        if command is None:
            return NotRecognized()
        return Intent(command.intent, [Entity(name, value) for name, value in command.slots.items()])

    def _context_of(self, sender: Mapping[str, Any]) -> Mapping[str, Any]:
        for key in ("satellite_id", "device_id"):
            if isinstance(name := sender.get(key), str) and name in self._areas:
                return {**self._context, "area": self._areas[name]}
        return self._context

    def _as_written(self, command: Result, context: Mapping[str, Any]) -> str:
        """The sentence with "Lamp 2" for "lamp two", provided that it still means the same."""
        pieces = []
        for slot, words in groupby(command.words, key=lambda word: word.slot):
            said = " ".join(word.word for word in words)
            name = command.slots.get(slot) if slot in NAME_SLOTS else None
            pieces.append(name if isinstance(name, str) and name.lower() != said else said)
        reading = self.recognizer.grammar.match(text := " ".join(pieces), context)
        return text if reading and (reading.intent, reading.slots) == (command.intent, command.slots) else command.text
