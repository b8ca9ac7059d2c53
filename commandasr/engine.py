"""The acoustic model and the composite, loaded and ready: everything that speech needs and typed text does not."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from commandasr.acoustic.model import AcousticModel
from commandasr.acoustic.speech import Scores
from commandasr.bundle import Bundle
from commandasr.composite import Composite, Speller, Weights
from commandasr.grammar import Grammar
from commandasr.meaning import Reader
from commandasr.modes import Mode
from commandasr.ngram import Ngram, default_ngram, load_ngram
from commandasr.result import Result
from commandasr.search import Lattice
from commandasr.verdict import verdict

GRAMMAR_SAMPLES = 500  # sentences that the default n-gram learns from


def default_ngram_for(grammar: Grammar) -> Ngram:
    return default_ngram(grammar.sample(GRAMMAR_SAMPLES, seed=0), grammar.language)


@dataclass(frozen=True)
class Engine:
    model: AcousticModel
    composite: Composite

    def __post_init__(self) -> None:
        _ = self.composite.graph  # built now, so that a word that can't be spelled is refused now

    @classmethod
    def load(
        cls,
        grammar: Grammar,
        acoustic: AcousticModel,
        lm: str | Path | None,
        weights: Weights,
        mode: Mode,
        sensitivity: float,
        bundle: Bundle | None = None,
    ) -> "Engine":
        ngram = load_ngram(Path(lm)) if lm else bundle.ngram() if bundle else default_ngram_for(grammar)
        if bundle:
            bundle.check_tokens(acoustic.alphabet, acoustic.folder.name)
        return cls(
            acoustic,
            Composite(grammar, ngram, Speller(acoustic.alphabet), weights, mode, sensitivity, acoustic.frame_seconds),
        )

    def varied(self, **changes: Any) -> "Engine":
        """With another `grammar`, `weights`, `mode` or `sensitivity`. All that is unchanged is shared."""
        return replace(self, composite=replace(self.composite, **changes))

    def search(self, scores: Scores, reader: Reader) -> Lattice:
        graph = self.composite.graph_ending_at(reader.grammar.final_costs(reader.context, reader.intents))
        return self.composite.decode(scores.log_probs, graph)

    def decode(self, scores: Scores, reader: Reader, nbest: int = 1) -> Result:
        return verdict(self.composite, self.search(scores, reader), scores, reader, nbest)
