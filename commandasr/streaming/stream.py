"""Finds the utterances in endless audio, and recognises each."""

from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from commandasr.acoustic.audio import SAMPLE_RATE
from commandasr.acoustic.speech import score_speech
from commandasr.acoustic.voice import CHUNK
from commandasr.errors import InputError
from commandasr.recognition.engine import Engine
from commandasr.recognition.meaning import Reader
from commandasr.recognition.verdict import verdict
from commandasr.streaming.activity import CHUNK_SECONDS, Activity, Chunk
from commandasr.streaming.pcm import Converter, Piece
from commandasr.streaming.utterance import Guess, StreamResult, Utterance

LEAD_IN_CHUNKS = 32  # a second from before the detector rose, in case it missed a soft first word
LEAST_PATIENCE, MOST_PATIENCE = 1, 10


class Stream:
    """One source of audio, for one thread at a time. `Recognizer.stream` makes these.

    `context` and `intents` may be set between pieces; they apply from the next pause in speech.
    """

    def __init__(
        self,
        engine: Callable[[], Engine],
        sample_rate: int,
        context: Mapping[str, Any] | None,
        intents: Collection[str] | None,
        patience: float,
    ) -> None:
        if not LEAST_PATIENCE <= patience <= MOST_PATIENCE:
            raise InputError(f"patience must be from {LEAST_PATIENCE} to {MOST_PATIENCE}, not {patience}")
        self.context, self.intents = context, intents
        self._engine, self._sample_rate, self._patience = engine, sample_rate, patience
        self.reset()
        self._decode(np.zeros(0, np.float32))  # loading, and any refusal of `intents`, come now and not mid-speech

    def feed(self, audio: Piece) -> list[StreamResult]:
        """The utterances that ended in this piece: bytes of 16-bit mono PCM, or an array of samples."""
        return self._take(self._converter.convert(audio))

    def flush(self) -> list[StreamResult]:
        """The input is over, so what has been said is all there is. The clock runs on if more is fed."""
        results = self._take(self._converter.drain())
        now = (self._samples_heard + len(self._spare)) / SAMPLE_RATE
        if self._utterance:
            self._utterance.chunks.append(np.pad(self._spare, (0, CHUNK - len(self._spare))))
            last = self._finish(self._utterance, self._samples_heard / SAMPLE_RATE + CHUNK_SECONDS)
            results += [replace(result, decided_at=round(now, 3)) for result in last]
        self._start_at(self._samples_heard + len(self._spare))
        return results

    def reset(self) -> None:
        """Forget the utterance under way, and set the clock to zero."""
        self._converter = Converter(self._sample_rate)
        self._start_at(0)

    def interim(self) -> str:
        """The words of the utterance under way. They may yet change, so they are for showing, not for acting on."""
        return self._utterance.guess().result.text if self._utterance else ""

    def _start_at(self, sample: int) -> None:
        self._samples_heard = sample
        self._spare = np.zeros(0, np.float32)  # short of a chunk
        self._activity = Activity()
        self._lead_in: deque[np.ndarray] = deque(maxlen=LEAD_IN_CHUNKS)
        self._utterance: Utterance | None = None

    def _take(self, samples: np.ndarray) -> list[StreamResult]:
        samples = np.concatenate([self._spare, samples])
        whole = len(samples) - len(samples) % CHUNK
        self._spare = samples[whole:]
        chunks = self._activity.hear(samples[:whole].reshape(-1, CHUNK)) if whole else []
        return [result for chunk in chunks for result in self._step(chunk)]

    def _step(self, chunk: Chunk) -> list[StreamResult]:
        self._samples_heard += CHUNK
        if self._utterance is None:
            if not chunk.voiced:
                self._lead_in.append(chunk.samples)
                return []
            self._utterance = Utterance(self._lead_in, self._decode, self._patience, is_cut=False)
        utterance, now = self._utterance, self._samples_heard / SAMPLE_RATE
        if utterance.ends_with(chunk):
            self._utterance = None
        elif utterance.is_full:
            utterance.is_cut = True
            self._utterance = Utterance([chunk.samples], self._decode, self._patience, is_cut=True)
        else:
            return []
        return self._finish(utterance, now)

    def _finish(self, utterance: Utterance, now: float) -> list[StreamResult]:
        result = utterance.result(now)
        self._lead_in.clear()
        if result.kind != "silence":
            return [result]
        self._lead_in.extend(utterance.chunks)  # a sound with no words in it may make sense with what follows
        return []

    def _decode(self, samples: np.ndarray) -> Guess:
        engine = self._engine()
        reader = Reader(engine.composite.grammar, self.context, self.intents)
        scores = score_speech(engine.model, samples)
        lattice = engine.search(scores, reader)
        return Guess(verdict(engine.composite, lattice, scores, reader), engine.composite.could_go_on(lattice))
