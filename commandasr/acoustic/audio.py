"""Any audio as 16 kHz mono floats."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from os import PathLike
from pathlib import Path

import numpy as np
import soxr

from commandasr.acoustic.containers import open_container
from commandasr.errors import AudioError

SAMPLE_RATE = 16_000
LOWEST_RATE, HIGHEST_RATE = 4_000, 384_000
MOST_CHANNELS = 64
LONGEST_HOURS = 2
SIGNATURES = (b"RIFF", b"fLaC", b"OggS", b"ID3\3", b"ID3\4")  # how files start

Audio = str | PathLike[str] | np.ndarray | bytes


def read_audio(audio: Audio, sample_rate: int | None = None) -> np.ndarray:
    """A file, or samples at `sample_rate`: an array of integers or floats, or the bytes of 16-bit mono PCM."""
    if isinstance(audio, str | PathLike):
        return _read_file(Path(audio))
    samples = _as_floats(audio)
    if not isinstance(sample_rate, Real | np.ndarray):
        raise AudioError("samples need their sample_rate=, as a number")
    check_rate(sample_rate, "samples")
    samples = _mono(samples.T if samples.shape[-1] > MOST_CHANNELS else samples, "samples")  # librosa's and torch's way
    return samples if sample_rate == SAMPLE_RATE else soxr.resample(samples, sample_rate, SAMPLE_RATE)


def read_blocks(audio: Audio, sample_rate: int | None = None) -> Iterator[np.ndarray]:
    """As `read_audio`, but a file comes a block at a time, and may have any length."""
    if not isinstance(audio, str | PathLike):
        yield read_audio(audio, sample_rate)
        return
    with open_audio(Path(audio)) as (rate, blocks):
        resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        yield from blocks if rate == SAMPLE_RATE else map(resampler.resample_chunk, blocks)
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _as_floats(audio: np.ndarray | bytes) -> np.ndarray:
    if isinstance(audio, bytes | bytearray | memoryview):
        audio = bytes(audio)
        if len(audio) % 2 or audio.startswith(SIGNATURES):
            raise AudioError("bytes must be 16-bit PCM with no header; give a file by its path")
        audio = np.frombuffer(audio, "<i2")
    try:
        samples = np.asarray(audio)
    except ValueError as error:
        raise AudioError("the channels of the samples differ in length") from error
    if samples.dtype.kind not in "iuf" or samples.ndim not in (1, 2):
        raise AudioError("audio must be a file's path, or an array of numbers: [time] or [time, channels]")
    if samples.dtype.kind == "f":
        return samples.astype(np.float32, copy=False)
    # NumPy makes int64 of a plain list; no recording has that many bits.
    half = 2.0 ** (15 if samples.itemsize == 8 else 8 * samples.itemsize - 1)
    return samples.astype(np.float32) / half - (samples.dtype.kind == "u")


@contextmanager
def open_audio(path: Path) -> Iterator[tuple[int, Iterator[np.ndarray]]]:
    """A file's sample rate, and its samples in mono a block at a time."""
    with open_container(path) as (rate, blocks):
        check_rate(rate, path)
        yield rate, (_mono(block, path) for block in blocks)


def _read_file(path: Path) -> np.ndarray:
    pieces, length = [], 0
    for block in read_blocks(path):
        if (length := length + len(block)) > LONGEST_HOURS * 3600 * SAMPLE_RATE:
            raise AudioError(f"{path}: is over {LONGEST_HOURS} hours long; `recognize` and `listen` take any length")
        pieces.append(block)
    return np.concatenate(pieces)


def check_rate(rate: float, source: object) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise AudioError(f"{source}: the sample rate is {rate} Hz; it must be from {LOWEST_RATE} to {HIGHEST_RATE}")


def _mono(samples: np.ndarray, source: object) -> np.ndarray:
    if not np.isfinite(samples).all():
        raise AudioError(f"{source}: some samples are NaN or infinite")
    if samples.ndim == 1 or samples.shape[1] == 1 or not samples.size:
        return samples.ravel()
    channels = samples.T
    mixed, energies = channels.mean(axis=0), np.array([channel.var() for channel in channels])
    they_cancel = mixed.var() < energies.max() / 100  # a microphone wired the wrong way round
    return np.ascontiguousarray(channels[energies.argmax()]) if they_cancel else mixed
