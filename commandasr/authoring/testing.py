"""Runs the tests that a grammar's files hold."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from junitparser import Error, Failure, JUnitXml, TestCase, TestSuite

from commandasr.authoring.misses import miss_of
from commandasr.authoring.wording import meaning, printable, shown
from commandasr.errors import AudioError
from commandasr.files import replacing
from commandasr.grammar import Grammar
from commandasr.grammar.conditions import Context
from commandasr.grammar.syntax import Example
from commandasr.recognition.meaning import Reader
from commandasr.recognizer import Recognizer
from commandasr.result import Result

Way = Literal["text", "audio", "synthetic speech"]


@dataclass(frozen=True)
class Outcome:
    example: Example
    way: Way
    status: Literal["passed", "failed", "error"]
    details: list[tuple[str, str]] = field(default_factory=list)  # labelled lines that say what went wrong
    seconds: float = 0

    @property
    def name(self) -> str:
        return f"{self.example.audio or self.example.say} ({self.way})"


class TestRun:
    """With a `voice`, each sentence is also spoken."""

    def __init__(self, recognizer: Recognizer, context: Context, voice: str | None = None) -> None:
        self._recognizer, self._context, self._voice = recognizer, context, voice
        self._grammar_of = cache(self._compile)

    def outcomes(self) -> Iterator[Outcome]:
        for example in self._recognizer.grammar.source.examples:
            yield self._run(example, "audio" if example.audio else "text")
            if self._voice and example.say:
                yield self._run(example, "synthetic speech")

    def _compile(self, rule: str | None) -> Grammar:
        grammar = self._recognizer.grammar
        return grammar.derived(grammar.source.only_rule(rule)) if rule else grammar

    def _run(self, example: Example, way: Way) -> Outcome:
        start = time.perf_counter()
        reader = Reader(self._grammar_of(example.rule), {**self._context, **example.context})
        try:
            result = reader.typed(example.say or "") if way == "text" else self._hear(example, reader)
        except AudioError as error:
            return Outcome(example, way, "error", [("error", str(error))])
        details = list(_differences(example, way, result, reader))
        return Outcome(example, way, "failed" if details else "passed", details, time.perf_counter() - start)

    def _hear(self, example: Example, reader: Reader) -> Result:
        from commandasr.acoustic.audio import read_audio
        from commandasr.acoustic.speaking import speak
        from commandasr.acoustic.speech import score_speech

        samples = read_audio(example.audio, None) if example.audio else speak(example.say or "", self._voice or "")
        engine = self._recognizer.load()
        if example.rule:
            engine = engine.varied(grammar=reader.grammar)
        return engine.decode(score_speech(engine.model, samples), reader)


def _differences(example: Example, way: Way, result: Result, reader: Reader) -> Iterator[tuple[str, str]]:
    intent = example.rule or example.intent
    slots = _wrong_slots(example, way, result, reader.grammar.language) if result.intent == intent else []
    if result.intent == intent and not slots:
        return
    if way != "text":
        yield "heard", result.text
    yield "wanted", meaning(intent, example.slots)
    yield "got", meaning(result.intent, result.slots)
    for name, wanted, got in slots:
        yield "slot", f"{name}: wanted {_value(wanted)}, got {_value(got)}"
    if not result.intent and (miss := miss_of(reader.grammar, result.text, reader.context or {})):
        yield from miss.lines()


def _wrong_slots(example: Example, way: Way, result: Result, language: str) -> list[tuple[str, Any, Any]]:
    if example.slots is None:
        return []
    if way != "text":  # speech has no capitals, punctuation or digits
        from commandasr.evaluation.judging import slot_errors

        return slot_errors(example.slots, result.slots, language)
    pairs = ((name, example.slots.get(name), result.slots.get(name)) for name in {**example.slots, **result.slots})
    return [(name, wanted, got) for name, wanted, got in pairs if wanted != got]


def _value(value: Any) -> str:
    return "nothing" if value is None else shown(value)


def write_junit(outcomes: Sequence[Outcome], name: str, path: Path) -> None:
    cases = []
    for outcome in outcomes:
        place = outcome.example.place
        cases.append(TestCase(printable(f"line {place.line}: {outcome.name}"), printable(place.file), outcome.seconds))
        if outcome.status != "passed":
            lines = [printable(f"{label}: {text}") for label, text in outcome.details]
            problem = (Failure if outcome.status == "failed" else Error)("; ".join(lines[:3]))
            problem.text = "\n".join(lines)
            cases[-1].result = [problem]
    suite, report = TestSuite(printable(name)), JUnitXml()
    suite.add_testcases(cases)
    report.add_testsuite(suite)
    report.update_statistics()
    with replacing(path) as draft:
        report.write(str(draft), pretty=True)
