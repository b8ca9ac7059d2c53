"""Why a text or a clip gave the result that it did."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from commandasr.authoring.misses import Miss, miss_of
from commandasr.authoring.origins import Origins
from commandasr.grammar.conditions import Context
from commandasr.modes import Mode
from commandasr.recognition.meaning import Reader
from commandasr.recognizer import Recognizer
from commandasr.result import Result

if TYPE_CHECKING:
    from commandasr.recognition.engine import Engine
    from commandasr.search import Lattice


@dataclass(frozen=True)
class Contender:
    text: str
    cost: float  # nats; lower is better
    searched_apart: bool  # the search in use did not keep it, so it comes from a search of its half alone


@dataclass(frozen=True)
class Explanation:
    result: Result
    template: str | None = None  # that a command matched
    place: str | None = None
    miss: Miss | None = None
    grammar_path: Contender | None = None
    fallback_path: Contender | None = None


class Explainer:
    def __init__(self, recognizer: Recognizer, context: Context) -> None:
        self._recognizer, self._context = recognizer, context
        self._reader = Reader(recognizer.grammar, context)
        self._origins = Origins(recognizer.grammar)

    def text(self, text: str) -> Explanation:
        return self._explained(self._reader.typed(text))

    def audio(self, path: str) -> Explanation:
        from commandasr.acoustic.audio import read_audio
        from commandasr.acoustic.speech import score_speech
        from commandasr.recognition.verdict import verdict

        samples = read_audio(path, None)
        engine = self._recognizer.load()
        scores = score_speech(engine.model, samples)
        lattice = engine.search(scores, self._reader)
        explanation = self._explained(verdict(engine.composite, lattice, scores, self._reader))
        if not len(scores.log_probs):
            return explanation

        def best(in_grammar: bool, alone: Mode) -> Contender | None:
            if kept := _best(engine, lattice, in_grammar, searched_apart=False):
                return kept
            half = engine.varied(mode=alone)
            return _best(half, half.search(scores, self._reader), in_grammar, searched_apart=True)

        return replace(explanation, grammar_path=best(True, Mode.GRAMMAR), fallback_path=best(False, Mode.NGRAM))

    def _explained(self, result: Result) -> Explanation:
        if result.intent:
            template = self._origins.template_of(result.text, result.intent, self._context)
            return Explanation(result, template.text, str(template.place))
        if result.kind == "silence":
            return Explanation(result)
        return Explanation(result, miss=miss_of(self._reader.grammar, result.text, self._context))


def _best(engine: "Engine", lattice: "Lattice", in_grammar: bool, searched_apart: bool) -> Contender | None:
    for path in engine.composite.paths(lattice.sides()[not in_grammar]):
        text = " ".join(word.text for word in engine.composite.words(path.steps))
        return Contender(text, round(float(path.cost), 2), searched_apart)
    return None
