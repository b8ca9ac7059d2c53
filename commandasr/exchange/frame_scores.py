"""Frame scores in Kaldi's ark and scp files."""

import math
import mmap
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from commandasr.errors import CommandAsrError, InputError
from commandasr.files import read_text, replacing
from commandasr.search import FrameCosts

UNREADABLE = "is cut short, or holds something other than Kaldi's matrices"
BINARY_HEADER = re.compile(rb"\0B(?:[FD]M .(.{4}).(.{4})|CM[23]? .{8}(.{4})(.{4}))", re.DOTALL)  # rows and columns


def log_likelihoods(costs: FrameCosts, blank: int) -> np.ndarray:
    """The search's costs as a Kaldi decoder reads them. T has one blank, which costs what one between words does."""
    scores = -costs.token
    scores[:, blank] = -costs.gap
    return scores


def keys_for(clips: Sequence[Path]) -> list[str]:
    """Each file's name without its suffix, as one word."""
    owners: dict[str, Path] = {}
    for clip in clips:
        if (key := key_for(clip)) in owners:
            raise InputError(f'{clip}: would have the key "{key}", as {owners[key]} does; rename one')
        owners[key] = clip
    return list(owners)


def key_for(clip: Path) -> str:
    return "".join(each if each.isprintable() and each != " " else "_" for each in clip.stem)


def write_scores(matrices: Iterable[tuple[str, np.ndarray]], ark: Path, scp: Path) -> None:
    """A binary archive, and its index."""
    kaldi, place = _library(), _plain_path(ark)
    # Kaldi's specifiers can't quote a path, so the library writes under names of ours.
    with replacing(scp) as scp_draft, replacing(ark) as ark_draft, tempfile.TemporaryDirectory() as folder:
        try:
            with kaldi.FloatMatrixWriter(f"ark,scp:{folder}/ark,{folder}/scp") as writer:
                for key, matrix in matrices:
                    writer.write(key, np.ascontiguousarray(matrix if matrix.size else np.zeros((0, 0)), np.float32))
        except RuntimeError as error:
            raise InputError(f"{ark}: can't write: {str(error).splitlines()[-1]}") from error
        shutil.move(f"{folder}/ark", ark_draft)
        scp_draft.write_text(Path(folder, "scp").read_text("utf-8").replace(f" {folder}/ark:", f" {place}:"), "utf-8")


def read_scores(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """The keys and matrices of a file that ends in .scp, or of an archive, binary or text."""
    return _read_index(path) if path.suffix.lower() == ".scp" else _read_archive(path)


def _read_archive(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    base: Any = _library().SequentialFloatMatrixReader

    class Reader(base):
        def __del__(self) -> None:
            """The library's own prints a traceback if the file could not be opened."""

    with _reading(path) as name, Reader(f"ark:{name}") as reader:
        if reader.done:
            raise InputError(f"{path}: holds no matrices")
        yield from ((key, np.array(matrix)) for key, matrix in reader)
        if not reader._impl.close():  # the only sign of a fault after the first matrix
            raise InputError(f"{path}: {UNREADABLE}")


def _read_index(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    kaldi = _library()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if entry := re.fullmatch(r"(\S+)\s+(.+?)(?::([0-9]{1,18}))?", line.strip()):
            with _reading(Path(entry[2]), f"{path}:{number}: ", int(entry[3] or 0)) as name:
                matrix = kaldi.FloatMatrix.read(f"{name}:{entry[3] or 0}")
                yield entry[1], np.array(matrix.numpy())
        elif line.strip():
            raise InputError(f"{path}:{number}: expected a key, then FILE or FILE:OFFSET")


@contextmanager
def _reading(path: Path, named_in: str = "", offset: int | None = None) -> Iterator[str]:
    """Of the matrix at `offset`, or of all."""
    name = _plain_path(path, named_in)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        raise InputError(f"{named_in}{path}: no such file")
    try:
        _check_sizes(path, offset)
        yield name
    except (RuntimeError, MemoryError, UnicodeError) as error:
        raise InputError(f"{named_in}{path}: {UNREADABLE}") from error


def _check_sizes(path: Path, offset: int | None) -> None:
    """Kaldi fills all the memory that a header asks for before it finds that the file is shorter."""
    if not (os.access(path, os.R_OK) and path.stat().st_size):
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = offset or 0
        while header := BINARY_HEADER.search(data, end):
            cells = math.prod(int.from_bytes(size, "little") for size in header.groups() if size)
            end = header.end() + cells * {b"F": 4, b"D": 8}.get(header[0][2:3], 1)
            if end > len(data):
                raise RuntimeError("a matrix is larger than its file")
            if offset is not None:
                return


def _plain_path(path: Path, named_in: str = "") -> str:
    """A name that Kaldi can only take for a file."""
    name = str(path.absolute())
    if "|" in name or not name.isprintable():
        raise InputError(f"{named_in}{path}: is not a plain file name, and piped commands are never run")
    return name


def _library() -> Any:
    try:
        return import_module("kaldi_native_io")
    except ImportError as error:
        raise CommandAsrError("ark and scp files need `pip install 'commandasr[kaldi]'`") from error
