"""Noise mixed into speech as the Picovoice benchmark does it."""

from os import PathLike

import numpy as np
from xxhash import xxh3_64_intdigest

from commandasr.acoustic.audio import read_audio
from commandasr.errors import AudioError

FRAME = 2048
PEAK = 0.5


def read_noise(path: str | PathLike[str]) -> np.ndarray:
    """Without its digital silence, which no gain could bring to an SNR."""
    noise = read_audio(path)
    frames = _frames(noise)
    if not frames.any():
        raise AudioError(f"{path}: is silent, so it can't be mixed in as noise")
    return noise[np.repeat(frames.any(axis=1), FRAME)[: len(noise)]]


def mix_noise(speech: np.ndarray, noise: np.ndarray, snr: float, seed: int = 0) -> np.ndarray:
    """`snr` is in dB, between the loudest frame of each. The stretch of noise depends on the arguments alone."""
    if not speech.any():
        return speech
    choice = xxh3_64_intdigest(speech.tobytes() + f"{float(snr)} {seed}".encode())
    start = choice % (len(noise) - len(speech) + 1 if len(noise) >= len(speech) else len(noise))
    stretch = noise.take(np.arange(start, start + len(speech)), mode="wrap")
    gain = np.sqrt(_loudest(speech) / (_loudest(stretch) or np.inf) / 10 ** (snr / 10))
    mixed = speech + stretch * gain
    return (mixed * PEAK / (np.abs(mixed).max() or 1)).astype(np.float32)


def _loudest(samples: np.ndarray) -> float:
    return np.square(_frames(samples), dtype=np.float64).sum(axis=1).max()


def _frames(samples: np.ndarray) -> np.ndarray:
    return np.pad(samples, (0, -len(samples) % FRAME)).reshape(-1, FRAME)
