"""One utterance, and when it is over. All times are on the audio's clock, so a slow machine decides the same."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from commandasr.result import Candidate, Result
from commandasr.streaming.activity import CHUNK_SECONDS, Chunk

# Seconds of silence that end an utterance, by what has been said.
AFTER_FINISHED_COMMAND = 0.2
AFTER_COMMAND_THAT_COULD_GO_ON = 0.5
AFTER_OTHER_SPEECH = 1.0
AFTER_HALF_A_COMMAND = 1.5

DETECTOR_LAG = 0.075  # the silence that has passed before the first chunk that Silero calls quiet
BENEFIT_OF_DOUBT = 0.1  # more time, while a word may be starting
LONGEST_UTTERANCE = 30.0
RELUCTANCE = 0.02  # seconds of pause before decoding again, for each second that has been decoded already


@dataclass(frozen=True)
class StreamResult(Result):
    """Its words' times, and the time at which it was given, are in seconds from the start of the stream."""

    decided_at: float = 0.0


class Guess(NamedTuple):
    """What the utterance is if it ends here."""

    result: Result
    could_go_on: bool


class Utterance:
    """`is_cut` says that the length limit took away its start or its end."""

    def __init__(
        self, lead_in: Iterable[np.ndarray], decode: Callable[[np.ndarray], Guess], patience: float, is_cut: bool
    ) -> None:
        self.chunks = list(lead_in)
        self.is_cut = is_cut
        self._decode, self._patience = decode, patience
        self._most_chunks = len(self.chunks) + round(LONGEST_UTTERANCE / CHUNK_SECONDS)
        self._quiet_chunks = 0
        self._seconds_decoded = 0.0
        self._guess: Guess | None = None  # made in this pause

    @property
    def is_full(self) -> bool:
        return len(self.chunks) >= self._most_chunks

    def ends_with(self, chunk: Chunk) -> bool:
        """Take one more chunk. Decoding starts with a pause, so that it is done while we wait."""
        self.chunks.append(chunk.samples)
        if chunk.voiced:
            self._quiet_chunks, self._guess = 0, None
            return False
        self._quiet_chunks += 1
        pause = self._quiet_chunks * CHUNK_SECONDS
        if self._guess is None:
            # Each decoding starts from the beginning, so a long and halting speech would cost its length squared.
            if pause < min(self._seconds_decoded * RELUCTANCE, AFTER_OTHER_SPEECH):
                return False
            self._guess = self.guess()
            self._seconds_decoded += len(self.chunks) * CHUNK_SECONDS
        return DETECTOR_LAG + pause >= self._wait(self._guess) * self._patience + chunk.doubtful * BENEFIT_OF_DOUBT

    def guess(self) -> Guess:
        return self._guess or self._decode(np.concatenate(self.chunks))

    def result(self, now: float) -> StreamResult:
        result = self.guess().result
        if self.is_cut and result.intent:
            candidate = Candidate(result.intent, result.slots, "")
            result = replace(result, kind="partial", intent=None, slots={}, tags=[], candidate=candidate)
        start = now - len(self.chunks) * CHUNK_SECONDS
        words = [
            replace(word, start=round(start + (word.start or 0), 3), end=round(start + (word.end or 0), 3))
            for word in result.words
        ]
        return StreamResult(**vars(replace(result, words=words)), decided_at=round(now, 3))

    def _wait(self, guess: Guess) -> float:
        if self.is_cut:
            return AFTER_OTHER_SPEECH
        if guess.result.kind == "silence":
            return 0
        if guess.result.kind == "command":
            return AFTER_COMMAND_THAT_COULD_GO_ON if guess.could_go_on else AFTER_FINISHED_COMMAND
        return AFTER_HALF_A_COMMAND if guess.could_go_on else AFTER_OTHER_SPEECH
