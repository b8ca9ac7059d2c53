"""Whether someone is speaking, chunk by chunk."""

from typing import NamedTuple

import numpy as np

from commandasr.acoustic.audio import SAMPLE_RATE
from commandasr.acoustic.speech import STILL_SPEECH, SURELY_SPEECH
from commandasr.acoustic.voice import CHUNK, VoiceDetector

CHUNK_SECONDS = CHUNK / SAMPLE_RATE
FADING = 0.5 ** (CHUNK_SECONDS / 2)  # a loud sound holds the gain down half as much after 2 s
PERHAPS_SPEECH = 0.15
QUIETEST_PEAK = 0.003  # -50 dB; more gain would only raise the hiss


class Chunk(NamedTuple):
    samples: np.ndarray
    voiced: bool
    doubtful: bool  # not voiced, but it may be the start of a word


class Activity:
    def __init__(self) -> None:
        self._detector = VoiceDetector()
        self._peak = QUIETEST_PEAK
        self._voiced = False

    def hear(self, chunks: np.ndarray) -> list[Chunk]:
        """`chunks` is [count, CHUNK]."""
        heard = []
        for samples, speech in zip(chunks, self._detector.feed(self._levelled(chunks).ravel()).tolist(), strict=True):
            # Two thresholds, since clatter flickers below the upper one.
            self._voiced = speech > (STILL_SPEECH if self._voiced else SURELY_SPEECH)
            heard.append(Chunk(samples, self._voiced, not self._voiced and speech > PERHAPS_SPEECH))
        return heard

    def _levelled(self, chunks: np.ndarray) -> np.ndarray:
        """Silero misses the speech of a quiet microphone."""
        centred = chunks - chunks.mean(axis=1, keepdims=True)
        peaks = np.abs(centred).max(axis=1)
        for index, peak in enumerate(peaks.tolist()):
            peaks[index] = self._peak = max(peak, self._peak * FADING, QUIETEST_PEAK)
        return centred / peaks[:, None]
