"""Silero's voice detector: how likely each 32 ms of audio is to be speech."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view

from commandasr.acoustic.runtime import open_session
from commandasr.acoustic.store import cached

CHUNK = 512
CONTEXT = 64
CHUNKS_AT_ONCE = 1024


class VoiceDetector:
    """Follows one recording, which may come in pieces of any size."""

    def __init__(self) -> None:
        self._waiting = np.zeros(CONTEXT, np.float32)
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)

    def feed(self, samples: np.ndarray) -> np.ndarray:
        """The probability of speech in each chunk that these samples complete."""
        samples = np.concatenate([self._waiting, samples])
        count = (len(samples) - CONTEXT) // CHUNK
        self._waiting = samples[count * CHUNK :]
        speech = np.empty(count, np.float32)
        for first in range(0, count, CHUNKS_AT_ONCE):
            batch = slice(first, first + CHUNKS_AT_ONCE)
            chunks = np.ascontiguousarray(sliding_window_view(samples, CONTEXT + CHUNK)[::CHUNK][batch])
            inputs = {"chunks": chunks, "hidden": self._hidden, "cell": self._cell}
            speech[batch], self._hidden, self._cell = _session().run(None, inputs)
        return speech


@cache
def _session() -> onnxruntime.InferenceSession:
    def convert(folder: Path) -> None:
        from commandasr.acoustic.convert import silero

        silero.convert(folder)

    return open_session(cached("silero-vad-6.2", convert) / "model.onnx", threads=1)
