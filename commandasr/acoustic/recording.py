"""A recording of any length, as parts that are cut at its pauses, so that only one is in memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from commandasr.acoustic.audio import SAMPLE_RATE

LONGEST_PART = 120 * SAMPLE_RATE
STEP = SAMPLE_RATE // 50
# How the sound around a place counts against cutting there: the peak finds a gap, and the tails prefer a long one.
NEARNESS = 1 / (1 + np.linspace(-15, 15, 201) ** 2)


class Part(NamedTuple):
    start: float  # seconds
    samples: np.ndarray

    def loudness(self, start: float, end: float) -> float:
        """Between two times of the recording."""
        first, last = (round((time - self.start) * SAMPLE_RATE) for time in (start, end))
        return float(np.ptp(self.samples[max(0, first - STEP) : last]))


def cut_at_pauses(blocks: Iterable[np.ndarray]) -> Iterator[Part]:
    """At least one part. A recording of up to `LONGEST_PART` samples stays whole."""
    start, held = 0, [np.zeros(0, np.float32)]
    for block in blocks:
        held.append(block)
        while sum(map(len, held)) > LONGEST_PART:
            samples = np.concatenate(held) if len(held) > 1 else held[0]
            cut = LONGEST_PART // 2 + _quietest(samples[LONGEST_PART // 2 : LONGEST_PART])
            yield Part(start / SAMPLE_RATE, samples[:cut])
            start, held = start + cut, [samples[cut:]]
    yield Part(start / SAMPLE_RATE, np.concatenate(held))


def _quietest(samples: np.ndarray) -> int:
    loudness = np.convolve(samples.reshape(-1, STEP).std(axis=1), NEARNESS, "valid")
    return (int(loudness.argmin()) + len(NEARNESS) // 2) * STEP
