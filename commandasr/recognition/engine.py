"""The acoustic model and the composite, loaded and ready: everything that speech needs and typed text does not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from commandasr.acoustic.model import AcousticModel, load_model
from commandasr.acoustic.recording import Part
from commandasr.acoustic.speech import Scores, score_speech
from commandasr.bundle import Bundle
from commandasr.composite import Composite, Speller
from commandasr.composite.lexicon import LexiconSpeller, read_lexicon
from commandasr.composite.neural import NeuralRescorer
from commandasr.composite.rescoring import FunctionRescorer, NgramRescorer, Rescorer, WordCost
from commandasr.grammar import Grammar
from commandasr.ngram import Ngram, default_ngram, load_ngram
from commandasr.recognition.meaning import Reader
from commandasr.recognition.settings import Settings
from commandasr.recognition.verdict import verdict
from commandasr.recognition.word_lattice import WordLattice
from commandasr.result import Result
from commandasr.search import Lattice

GRAMMAR_SAMPLES = 500  # sentences that the default n-gram learns from
BACKGROUND = 0.02  # of the loudest part's words: 34 dB below them


def default_ngram_for(grammar: Grammar) -> Ngram:
    return default_ngram(grammar.sample(GRAMMAR_SAMPLES, seed=0), grammar.language)


def speller_for(model: AcousticModel, lexicon: str | Path | None) -> Speller:
    return LexiconSpeller(read_lexicon(Path(lexicon)), model.alphabet) if lexicon else Speller(model.alphabet)


def _rescorer(given: str | Path | WordCost | None) -> Rescorer | None:
    if given is None:
        return None
    if callable(given):
        return FunctionRescorer(given)
    return NeuralRescorer(Path(given)) if Path(given).is_dir() else NgramRescorer(load_ngram(Path(given)))


def _as_one_talk(results: Sequence[Result]) -> Result:
    """A part that reads as a command is only a fragment of what was said."""
    return Result(
        "speech",
        text=" ".join(result.text for result in results),
        confidence=min(round(1 - each.confidence, 4) if each.intent else each.confidence for each in results),
        words=[replace(word, slot=None) for result in results for word in result.words],
    )


@dataclass(frozen=True)
class Engine:
    model: AcousticModel
    composite: Composite

    def __post_init__(self) -> None:
        _ = self.composite.graph  # built now, so that a word that can't be spelled is refused now

    @classmethod
    def load(cls, grammar: Grammar, as_read: Grammar, settings: Settings, bundle: Bundle | None) -> "Engine":
        """The default n-gram learns from the grammar `as_read`, so results don't depend on when a list was set."""
        lm, given = settings.lm, settings.model
        ngram = load_ngram(Path(lm)) if lm else bundle.ngram() if bundle else default_ngram_for(as_read)
        model = given if isinstance(given, AcousticModel) else load_model(given, settings.threads, settings.providers)
        speller = speller_for(model, settings.lexicon)
        model = model.with_alphabet(speller.alphabet) if settings.lexicon else model
        if bundle:
            bundle.check_tokens(model.alphabet, model.folder.name)
        balance = settings.weights, settings.mode, settings.sensitivity
        return cls(
            model, Composite(grammar, ngram, speller, *balance, model.frame_seconds, _rescorer(settings.rescore))
        )

    def varied(self, **changes: Any) -> "Engine":
        """With another `grammar`, `weights`, `mode` or `sensitivity`. All that is unchanged is shared."""
        return replace(self, composite=replace(self.composite, **changes))

    def search(self, scores: Scores, reader: Reader, nbest: int = 1) -> Lattice:
        graph = self.composite.graph_ending_at(reader.grammar.final_costs(reader.context, reader.intents))
        graph = graph._replace(backoff_cost=graph.backoff_cost + np.float32(self.composite.leniency(scores)))
        return self.composite.decode(scores.log_probs, graph, self.composite.beams(nbest))

    def decode(self, scores: Scores, reader: Reader, nbest: int = 1) -> Result:
        return verdict(self.composite, self.search(scores, reader, nbest), scores, reader, nbest)

    def recognize(self, parts: Iterable[Part], reader: Reader, nbest: int = 1) -> Result:
        """Each part has a search of its own, so only the words outlive it."""
        heard = []
        for part in parts:
            scores = score_speech(self.model, part.samples)
            result = self.decode(replace(scores, starts=scores.starts + part.start), reader, nbest)
            if result.words:
                heard.append((result, median(part.loudness(word.start or 0, word.end or 0) for word in result.words)))
        # Each part is amplified alone, so a murmur or faint music may have given words.
        faint = BACKGROUND * max((loudness for _, loudness in heard), default=0)
        spoken = [result for result, loudness in heard if loudness >= faint] or [result]
        return spoken[0] if len(spoken) == 1 else _as_one_talk(spoken)

    def lattice(self, scores: Scores, reader: Reader) -> tuple[Result, WordLattice]:
        """A lattice needs wider beams, and those could change the result, so each has its own search."""
        return self.decode(scores, reader), WordLattice.of(self.composite, self.search(scores, reader, nbest=2), scores)
