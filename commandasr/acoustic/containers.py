"""Sound files through libsndfile, minding those whose header does not give their true length."""

import os
import re
import shutil
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from commandasr.errors import AudioError

BLOCK = 1 << 16
HEAD = 1 << 16  # bytes in which a header is looked for
STAND_IN = 1 << 30  # a recorder that can't know the length puts 0, or a number above this
SLACK = 2048  # bytes or samples by which sloppy encoders miscount
AFTER_DATA = re.compile(rb"\0?(ID3|TAG|[A-Za-z_][\w ]{3}...\0)", re.DOTALL)  # a tag, or a chunk of under 16 MB
MP3_WITH_LENGTH = re.compile(rb"(Xing|Info)\0\0\0")  # without it, libsndfile only estimates the length
OGG_CUT_MID_PAGE = re.compile("Junk after the last page.*without an End-Of-Stream", re.DOTALL)  # in its log


class _Sequential(soundfile.SoundFile):
    def seekable(self) -> bool:
        """soundfile would seek after each read, which garbles MP3 there and fails on FLAC of unstated length."""
        return False


@contextmanager
def open_container(path: Path) -> Iterator[tuple[int, Iterator[np.ndarray]]]:
    """The sample rate, and blocks of [time, channels]. A file that is cut short fails after its last block."""
    with ExitStack() as stack:
        with _reading(path):
            stream: BinaryIO = stack.enter_context(path.open("rb", buffering=0))
            is_copy = not stream.seekable()
            stream = stack.enter_context(_copy(stream)) if is_copy else stream
            head = stream.read(HEAD)
            start, length = _wav_data(head)
            surplus = stream.seek(0, os.SEEK_END) - start - length
            stream.seek(start + length)
            if start and surplus > SLACK and not AFTER_DATA.match(stream.read(16)):  # the samples go on
                stream.seek(0)
                stream = stream if is_copy else stack.enter_context(_copy(stream))
                stream.seek(start - 4)
                stream.write(b"\xff" * 4)
            stream.seek(0)
            # Given a name, soundfile goes by its ending; given an object, it takes Ctrl-C for the end of the file.
            file = stack.enter_context(_Sequential(os.dup(stream.fileno())))

        def blocks() -> Iterator[np.ndarray]:
            missing = file.frames
            with _reading(path):
                while len(block := file.read(BLOCK, "float32", always_2d=True)):
                    missing -= len(block)
                    yield block
            if (
                (length < STAND_IN and surplus < -SLACK)
                or (file.format == "MP3" and missing > SLACK and MP3_WITH_LENGTH.search(head))
                or OGG_CUT_MID_PAGE.search(file.extra_info)
            ):  # what is left of "set it to forty five" may be another command
                raise AudioError(f"{path}: is cut short: the end of the recording is missing")

        yield file.samplerate, blocks()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except soundfile.LibsndfileError as error:
        # When its MP3 decoder gives up, libsndfile says that the file does not exist.
        reason = "it is damaged" if "does not exist" in error.error_string else error.error_string
        raise AudioError(f"{path}: can't be read as audio: {reason}") from error
    except (OSError, ValueError) as error:
        raise AudioError(f"{path}: {getattr(error, 'strerror', error)}") from error


@contextmanager
def _copy(stream: BinaryIO) -> Iterator[BinaryIO]:
    with tempfile.TemporaryFile(buffering=0) as copy:
        with open(copy.fileno(), "wb", closefd=False) as whole_writes:
            shutil.copyfileobj(stream, whole_writes)
        copy.seek(0)
        yield copy


def _wav_data(head: bytes) -> tuple[int, int]:
    """Where a WAV file's samples start, and how many bytes it claims they take; zeros for any other file."""
    place = 12
    while head.startswith(b"RIFF") and place + 8 <= len(head):
        name, length = struct.unpack_from("<4sI", head, place)
        if name == b"data":
            return place + 8, length
        place += 8 + length + length % 2
    return 0, 0
