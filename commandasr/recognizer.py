"""The public way in. Numba and ONNX Runtime are imported with the first audio, so that typed text starts quickly."""

import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from commandasr.bundle import is_bundle, open_bundle
from commandasr.errors import InputError
from commandasr.grammar import load_grammar
from commandasr.modes import Mode
from commandasr.recognition.meaning import Reader
from commandasr.recognition.settings import Settings
from commandasr.result import Result
from commandasr.weights import Weights, read_weights

if TYPE_CHECKING:
    import numpy as np

    from commandasr.acoustic.audio import Audio
    from commandasr.acoustic.model import AcousticModel
    from commandasr.composite.rescoring import WordCost
    from commandasr.recognition.engine import Engine
    from commandasr.recognition.word_lattice import WordLattice
    from commandasr.streaming import Stream


class Recognizer:
    """Turns speech or text into commands of one grammar. Threads may share it.

    Args:
        grammar: A YAML or JSGF file, a folder of them, a bundle, or the name of a shipped grammar.
        model: `default`, `small`, a model's folder or its name on the hub, or an `AcousticModel.external`.
        lm: An ARPA file to use in place of the default n-gram.
        lexicon: Pronunciations, for a model whose tokens are phones.
        rescore: A second language model: an ARPA file, the folder of a causal model in ONNX, or a function.
        weights: A file from `commandasr tune`, to use in place of the heuristic weights.
        mode: `parallel`, `exclusive`, `grammar` or `ngram`.
        sensitivity: From 0 to 1. Higher accepts more commands, right and wrong.
        threads: How many the acoustic model uses; by default, one a core.
        providers: ONNX Runtime's execution providers, in order of preference; by default, the CPU.
    """

    def __init__(
        self,
        grammar: str | Path,
        *,
        model: "str | Path | AcousticModel" = "default",
        lm: str | Path | None = None,
        lexicon: str | Path | None = None,
        rescore: "str | Path | WordCost | None" = None,
        weights: str | Path | None = None,
        mode: str = "parallel",
        sensitivity: float = 0.5,
        threads: int | None = None,
        providers: Sequence[str] = (),
    ) -> None:
        if mode not in list(Mode):
            raise InputError(f"mode must be one of {', '.join(Mode)}, not {mode!r}")
        if not 0 <= sensitivity <= 1:
            raise InputError(f"sensitivity must be from 0 to 1, not {sensitivity}")
        self.bundle = open_bundle(grammar) if is_bundle(grammar) else None
        self.grammar = self._as_read = self.bundle.grammar if self.bundle else load_grammar(grammar)
        chosen = read_weights(weights) if weights else (self.bundle and self.bundle.weights) or Weights()
        self._settings = Settings(model, lm, lexicon, rescore, chosen, Mode(mode), sensitivity, threads, providers)
        self._engine: Engine | None = None
        self._changing = threading.Lock()

    def recognize(
        self,
        audio: "Audio",
        sample_rate: int | None = None,
        *,
        nbest: int = 1,
        context: Mapping[str, Any] | None = None,
        intents: Collection[str] | None = None,
    ) -> Result:
        """Recognise one utterance: a file, or samples at `sample_rate`. `intents` are the ones switched on."""
        from commandasr.acoustic.audio import read_blocks
        from commandasr.acoustic.recording import cut_at_pauses

        parts = cut_at_pauses(read_blocks(audio, sample_rate))
        parts = chain([next(parts)], parts)  # bad audio is refused before a model is fetched
        engine = self.load()
        return engine.recognize(parts, Reader(engine.composite.grammar, context, intents), nbest)

    def recognize_scores(
        self,
        log_probs: "np.ndarray",
        *,
        nbest: int = 1,
        context: Mapping[str, Any] | None = None,
        intents: Collection[str] | None = None,
    ) -> Result:
        """Recognise from the caller's own CTC output, [frames, tokens]: log-probabilities or logits."""
        from commandasr.acoustic.speech import given_scores

        engine = self.load()
        reader = Reader(engine.composite.grammar, context, intents)
        return engine.decode(given_scores(engine.model, log_probs), reader, nbest)

    def lattice(
        self,
        audio: "Audio",
        sample_rate: int | None = None,
        *,
        context: Mapping[str, Any] | None = None,
        intents: Collection[str] | None = None,
    ) -> "tuple[Result, WordLattice]":
        """As `recognize`, and with the graph of the words that came close."""
        from commandasr.acoustic.audio import read_audio
        from commandasr.acoustic.speech import score_speech

        samples = read_audio(audio, sample_rate)
        engine = self.load()
        return engine.lattice(score_speech(engine.model, samples), Reader(engine.composite.grammar, context, intents))

    def stream(
        self,
        sample_rate: int = 16_000,
        *,
        context: Mapping[str, Any] | None = None,
        intents: Collection[str] | None = None,
        patience: float = 1.0,
    ) -> "Stream":
        """Start on endless audio. `patience`, from 1 to 10, multiplies the silence that ends an utterance."""
        from commandasr.streaming import Stream

        return Stream(self.load, sample_rate, context, intents, patience)

    def match(
        self, text: str, *, context: Mapping[str, Any] | None = None, intents: Collection[str] | None = None
    ) -> Result:
        """Read typed text. This loads no acoustic model."""
        return Reader(self.grammar, context, intents).typed(text)

    def set_list(self, name: str, values: Iterable[str | Mapping[str, Any]]) -> None:
        """Replace a list's values. Calls under way finish with the old ones, which also stay if the new are refused.

        Before the models are loaded, a word that they can't spell is refused only when they are.
        """
        with self._changing:
            grammar = self.grammar.with_list(name, values)
            self._engine = self._engine and self._engine.varied(grammar=grammar)
            self.grammar = grammar

    def load(self) -> "Engine":
        """Load the models now, rather than with the first audio."""
        from commandasr.recognition.engine import Engine

        if self._engine is None:
            with self._changing:
                self._engine = self._engine or Engine.load(self.grammar, self._as_read, self._settings, self.bundle)
        return self._engine
