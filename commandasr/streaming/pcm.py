"""Audio that comes in pieces, as 16 kHz mono floats."""

import numpy as np
import soxr

from commandasr.acoustic.audio import MOST_CHANNELS, SAMPLE_RATE, check_rate, read_audio
from commandasr.errors import AudioError

Piece = bytes | bytearray | memoryview | np.ndarray


class Converter:
    """Gives the same samples wherever the pieces are cut, even inside a sample. `width` is in bytes."""

    def __init__(self, rate: int, width: int = 2, channels: int = 1) -> None:
        check_rate(rate, "samples")
        if width not in (1, 2, 3, 4):
            raise AudioError(f"a sample is {width} bytes wide; it must be from 1 to 4")
        if not 1 <= channels <= MOST_CHANNELS:
            raise AudioError(f"there are {channels} channels; there must be from 1 to {MOST_CHANNELS}")
        self.format = rate, width, channels
        self._resampler = None if rate == SAMPLE_RATE else soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        self._stray_bytes = b""

    def convert(self, piece: Piece) -> np.ndarray:
        is_pcm = isinstance(piece, bytes | bytearray | memoryview)
        samples = self._unpack(bytes(piece)) if is_pcm else read_audio(np.asarray(piece), SAMPLE_RATE)
        return self._resampler.resample_chunk(np.ascontiguousarray(samples)) if self._resampler else samples

    def drain(self) -> np.ndarray:
        """What the resampler still holds. More pieces may follow."""
        self._stray_bytes, rest = b"", np.zeros(0, np.float32)
        if self._resampler:
            rest = self._resampler.resample_chunk(rest, last=True)
            self._resampler.clear()
        return rest

    def _unpack(self, pcm: bytes) -> np.ndarray:
        _, width, channels = self.format
        pcm = self._stray_bytes + pcm
        whole = len(pcm) - len(pcm) % (width * channels)
        pcm, self._stray_bytes = pcm[:whole], pcm[whole:]
        if width == 1:  # unsigned, as in WAV files
            samples = np.frombuffer(pcm, np.uint8).astype(np.float32) / 2**7 - 1
        else:  # the top two bytes of a wider sample are plenty
            samples = np.frombuffer(pcm, np.uint8).reshape(-1, width)[:, -2:].view("<i2")[:, 0] / np.float32(2**15)
        return samples if channels == 1 else samples.reshape(-1, channels).mean(axis=1)
