"""From a model's or a corpus's file to its text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from commandasr.errors import NgramError
from commandasr.files import decode

MAX_UNPACKED_BYTES, MAX_GROWTH = 100_000_000, 50  # a file may pass either, but not both; text grows about fourfold
OTHER_FORMATS = {
    b"mmap lm ": "a KenLM binary: use the ARPA file that it was built from",
    b"Trie Language Model": "a Sphinx binary: use the ARPA file that it was built from",
    b"BZh91AY": "packed with bzip2: unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz: unpack it, or use gzip",
    b"PK\x03\x04": "a zip archive or an office document: save it as plain text",
}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NgramError(f"{path}: {error.strerror}") from error


def read_file(path: Path) -> bytes:
    with reading(path):
        return path.read_bytes()


def unpack(data: bytes, path: Path) -> str:
    """The text in bytes that may be gzipped. `path` is for error messages."""
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, path)
    for opening, description in OTHER_FORMATS.items():
        if data.startswith(opening):
            raise NgramError(f"{path}: this is {description}")
    text = decode(data)
    if (place := text.find("\0")) >= 0:
        line = 1 + text.count("\n", 0, place)
        raise NgramError(f"{path}:{line}: a zero byte: this is not text, or is UTF-16 with no byte order mark")
    return text


def _gunzip(data: bytes, path: Path) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while unpacked.write(file.read(1 << 20)):
                if unpacked.tell() > max(MAX_UNPACKED_BYTES, MAX_GROWTH * len(data)):
                    raise NgramError(
                        f"{path}: it unpacks past the limit of {MAX_GROWTH} times its size; give it unpacked"
                    )
    except (OSError, EOFError, zlib.error) as error:
        raise NgramError(f"{path}: the gzip data is damaged or cut short: {error}") from error
    return unpacked.getvalue()
