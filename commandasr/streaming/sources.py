"""Where `listen` gets its audio: a file, a pipe or a microphone."""

import queue
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

from commandasr.acoustic.audio import SAMPLE_RATE, SIGNATURES, open_audio
from commandasr.errors import AudioError
from commandasr.streaming.activity import CHUNK_SECONDS
from commandasr.streaming.pcm import Converter, Piece

BLOCK = 1 << 15
LONGEST_BACKLOG = 60.0  # seconds of microphone audio that may wait for the decoder
LONGEST_STALL = 5.0


class Source(NamedTuple):
    sample_rate: int
    pieces: Iterator[Piece]


@contextmanager
def sound_file(path: Path) -> Iterator[Source]:
    """Read a block at a time, so that a recording of any length fits in memory."""
    with open_audio(path) as (rate, blocks):
        yield Source(rate, blocks)


@contextmanager
def pipe(stream: BufferedReader, sample_rate: int) -> Iterator[Source]:
    """16-bit mono PCM at `sample_rate`, unless a WAV header says otherwise, as `arecord` writes one."""
    converter = Converter(sample_rate)
    if stream.peek(4).startswith(b"RIFF"):
        try:
            with wave.open(stream) as header:
                converter = Converter(header.getframerate(), header.getsampwidth(), header.getnchannels())
        except (wave.Error, EOFError) as error:
            raise AudioError("standard input: the WAV header is cut short, or is not for plain PCM") from error
    elif stream.peek(4).startswith(SIGNATURES):
        raise AudioError("standard input: must be PCM or WAV; give any other file by its path")

    def pieces() -> Iterator[Piece]:
        while piece := stream.read1(BLOCK):  # whatever has come, without waiting for a whole block
            yield converter.convert(piece)
        yield converter.drain()

    yield Source(SAMPLE_RATE, pieces())


@contextmanager
def microphone(device: int | str | None = None) -> Iterator[Source]:
    """A device's number, a part of its name, or the default one. Recording starts with the first piece asked for."""
    sounddevice = _import_sounddevice()
    # PortAudio's own buffer is too short to last while an utterance is decoded.
    backlog: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def record(pcm: Any, *_: Any) -> None:
        if backlog.qsize() * CHUNK_SECONDS > LONGEST_BACKLOG:
            raise sounddevice.CallbackAbort  # dropping audio could drop a "don't"
        backlog.put(bytes(pcm))

    def pieces(recording: Any) -> Iterator[Piece]:
        recording.start()
        while recording.active:
            try:
                yield backlog.get(timeout=LONGEST_STALL)
            except queue.Empty:
                break
        raise AudioError("the microphone stopped: it was unplugged, or decoding fell a minute behind")

    try:
        rate = _best_rate(sounddevice, device)
        recording = sounddevice.RawInputStream(
            rate, round(rate * CHUNK_SECONDS), device, channels=1, dtype="int16", latency="low", callback=record
        )
    except (sounddevice.PortAudioError, ValueError) as error:
        raise AudioError(f"the microphone can't be opened: {error}; `python -m sounddevice` lists devices") from error
    try:
        yield Source(rate, pieces(recording))
    except sounddevice.PortAudioError as error:
        raise AudioError(f"the microphone failed: {error}") from error
    finally:
        recording.close()


def _best_rate(sounddevice: Any, device: int | str | None) -> int:
    try:
        sounddevice.check_input_settings(device, channels=1, dtype="int16", samplerate=SAMPLE_RATE)
    except sounddevice.PortAudioError:
        return int(sounddevice.query_devices(device, "input")["default_samplerate"])
    return SAMPLE_RATE


def _import_sounddevice() -> Any:
    try:
        import sounddevice
    except ImportError as error:
        raise AudioError("the microphone needs sounddevice: install commandasr with its [microphone] extra") from error
    except OSError as error:
        raise AudioError("the microphone needs PortAudio; on Debian, install libportaudio2") from error
    return sounddevice
