"""One loader for CTC models in ONNX, ours and other people's."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Semaphore
from weakref import WeakValueDictionary

import numpy as np
from onnxruntime import InferenceSession

from commandasr.acoustic.alphabet import Alphabet
from commandasr.acoustic.audio import SAMPLE_RATE
from commandasr.acoustic.layouts import Layout, read_layout
from commandasr.acoustic.runtime import open_session
from commandasr.acoustic.store import ONNX_NAMES, model_folder
from commandasr.errors import ModelError


@dataclass(frozen=True)
class AcousticModel:
    folder: Path
    session: InferenceSession | None  # None if the caller brings the log-probabilities
    layout: Layout
    turns: Semaphore = field(default_factory=Semaphore)  # runs that share a core take a third longer than in turn

    @classmethod
    def external(cls, pieces: Sequence[str], blank: int, frame_seconds: float) -> "AcousticModel":
        """Stands for a model that runs elsewhere, in a recognizer that is given its log-probabilities."""
        if not (0 <= blank < len(pieces) and 0.001 <= frame_seconds <= 1):
            raise ModelError("the blank must be an index of the pieces, and a frame last from 0.001 to 1 seconds")
        layout = Layout(Alphabet.from_pieces(pieces, blank), round(frame_seconds * SAMPLE_RATE), lambda _: [])
        return cls(Path(), None, layout)

    @property
    def alphabet(self) -> Alphabet:
        return self.layout.alphabet

    @property
    def frame_seconds(self) -> float:
        return self.layout.samples_per_frame / SAMPLE_RATE

    def with_alphabet(self, alphabet: Alphabet) -> "AcousticModel":
        """The same model, with its tokens read as a lexicon reads them."""
        return replace(self, layout=self.layout._replace(alphabet=alphabet))

    def score(self, samples: np.ndarray) -> np.ndarray:
        """Log-probabilities, [frames, tokens]."""
        if self.session is None:
            raise ModelError("an external model can't score audio; use recognize_scores")
        inputs = dict(zip((each.name for each in self.session.get_inputs()), self.layout.inputs(samples), strict=True))
        try:
            with self.turns:
                logits = self.session.run(None, inputs)[0][0]
        except Exception as error:  # the runtime's errors share no narrower base
            raise ModelError(f"{self.folder}: the model failed: {error}") from error
        if logits.shape[1:] != (len(self.alphabet.tokens),) or not np.isfinite(logits.max(axis=1)).all():
            raise ModelError(f"{self.folder}: the model's output is not one score for each of its tokens")
        return self.alphabet.log_probs(logits)


_in_use: WeakValueDictionary[object, AcousticModel] = WeakValueDictionary()


def load_model(
    model: str | Path = "default", threads: int | None = None, providers: Sequence[str] = ()
) -> AcousticModel:
    """Recognizers that ask for the same model share it."""
    folder = model_folder(model)
    path = next((folder / name for name in ONNX_NAMES if (folder / name).is_file()), None)
    if path is None:
        raise ModelError(f"{folder}: holds none of {', '.join(ONNX_NAMES)} and model.safetensors")
    key = path.resolve(), path.stat().st_mtime_ns, threads, tuple(providers)
    if (loaded := _in_use.get(key)) is None:
        session = open_session(path, threads, providers)
        turns = Semaphore(max(1, (os.cpu_count() or 1) // threads) if threads else 1)
        try:
            loaded = _in_use[key] = AcousticModel(folder, session, read_layout(folder, session), turns)
        except (KeyError, TypeError, ValueError) as error:
            reason = f"its configuration lacks or misnames {error}" if isinstance(error, KeyError) else error
            raise ModelError(f"{folder}: is not a CTC model that can be used: {reason}") from error
    return loaded
