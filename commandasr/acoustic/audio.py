"""Any audio as 16 kHz mono floats."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile
import soxr

from commandasr.errors import AudioError

SAMPLE_RATE = 16_000
LOWEST_RATE, HIGHEST_RATE = 4_000, 384_000
MOST_CHANNELS = 64
LONGEST_HOURS = 2
BLOCK = 1 << 16
HEADER, NO_LENGTH = 128, b"data\0\0\0\0"  # of a WAV file

Audio = str | PathLike[str] | np.ndarray | bytes


def read_audio(audio: Audio, sample_rate: int | None = None) -> np.ndarray:
    """A file, or samples at `sample_rate`: an array of integers or floats, or the bytes of 16-bit mono PCM."""
    if isinstance(audio, str | PathLike):
        return _read_file(Path(audio))
    if sample_rate is None:
        raise AudioError("samples need their sample_rate=")
    _check_rate(sample_rate, "samples")
    samples = _mono(as_floats(audio), "samples")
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


def as_floats(audio: np.ndarray | bytes) -> np.ndarray:
    if isinstance(audio, bytes | bytearray | memoryview):
        if len(audio) % 2 or audio[:4] == b"RIFF":
            raise AudioError("bytes must be 16-bit PCM with no header; give a file by its path")
        audio = np.frombuffer(audio, "<i2")
    samples = np.asarray(audio)
    if samples.dtype.kind not in "iuf" or samples.ndim not in (1, 2):
        raise AudioError("samples must be an array of numbers: [time] or [time, channels]")
    if samples.dtype.kind == "f":
        return samples.astype(np.float32, copy=False)
    # NumPy makes int64 of a plain list; no recording has that many bits.
    half = 2.0 ** (15 if samples.itemsize == 8 else 8 * samples.itemsize - 1)
    return samples.astype(np.float32) / half - (samples.dtype.kind == "u")


@contextmanager
def open_audio(path: Path) -> Iterator[tuple[int, Iterator[np.ndarray]]]:
    """A file's sample rate, and its samples in mono a block at a time."""

    def blocks(file: soundfile.SoundFile) -> Iterator[np.ndarray]:
        while len(block := file.read(BLOCK, "float32")):
            yield _mono(block, path)

    try:
        stream = path.open("rb")
    except OSError as error:
        raise AudioError(f"{path}: {error.strerror}") from error
    try:
        with stream, _readable(stream) as readable, soundfile.SoundFile(readable) as file:
            _check_rate(file.samplerate, path)
            yield file.samplerate, blocks(file)
    except soundfile.LibsndfileError as error:
        raise AudioError(f"{path}: can't be read as audio: {error.error_string}") from error


def _read_file(path: Path) -> np.ndarray:
    pieces, length = [], 0
    for block in read_blocks(path):
        if (length := length + len(block)) > LONGEST_HOURS * 3600 * SAMPLE_RATE:
            raise AudioError(f"{path}: is over {LONGEST_HOURS} hours long; `recognize` and `listen` take any length")
        pieces.append(block)
    return np.concatenate(pieces)


@contextmanager
def _readable(stream: io.BufferedReader) -> Iterator[BinaryIO]:
    """A recorder that writes to a pipe can't know the length, and may put 0; libsndfile would then read nothing."""
    if stream.seekable() and NO_LENGTH not in stream.peek()[:HEADER]:
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        copy.write(stream.read(HEADER).replace(NO_LENGTH, b"data\xff\xff\xff\xff"))
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _check_rate(rate: float, source: object) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise AudioError(f"{source}: the sample rate is {rate} Hz; it must be from {LOWEST_RATE} to {HIGHEST_RATE}")


def _mono(samples: np.ndarray, source: object) -> np.ndarray:
    if not np.isfinite(samples).all():
        raise AudioError(f"{source}: some samples are NaN or infinite")
    if samples.ndim == 1 or not samples.size:
        return samples.ravel()
    channels_first = samples.shape[1] > MOST_CHANNELS  # as librosa and torchaudio give them
    channels = samples if channels_first else samples.T
    mixed, energies = channels.mean(axis=0), np.einsum("ct,ct->c", channels, channels)
    they_cancel = np.einsum("t,t", mixed, mixed) < energies.max() / 100  # a microphone wired the wrong way round
    return np.ascontiguousarray(channels[energies.argmax()]) if they_cancel else mixed
