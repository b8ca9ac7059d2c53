"""Where our files live, and how users' files are read and written."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from commandasr.errors import InputError

PACKAGE = Path(__file__).parent


def shipped(folder: str) -> Path:
    """`grammars` or `lm`: inside the package in a wheel, beside it in a checkout."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def cache_folder() -> Path:
    return Path(os.environ.get("COMMANDASR_CACHE") or user_cache_path("commandasr"))


def decode(data: bytes, declared: str = "utf-8") -> str:
    """Text with plain newlines, from UTF-8, Windows-1252 or anything that has a byte order mark."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=[declared, "windows-1252", "latin-1"]).unicode_markup if data else ""
    return (text or "").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def check_destination(path: Path, inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse an output that can't or mustn't be written. Call it before the work, which may be long."""
    if not (os.access(path.parent, os.W_OK) and path.parent.is_dir()):
        raise InputError(f"{path}: can't write: there is no folder {path.parent} that can be written to")
    if os.access(path, os.F_OK):
        if not path.is_file():
            raise InputError(f"{path}: can't write: it is not an ordinary file")
        refuse_input(path, inputs)


def refuse_input(output: Path, inputs: Iterable[str | Path | None]) -> None:
    if os.access(output, os.F_OK) and any(one and os.access(one, os.F_OK) and output.samefile(one) for one in inputs):
        raise InputError(f"{output}: the output would overwrite an input")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only once it is whole."""
    if os.access(path, os.F_OK) and not path.is_file():
        check_destination(path)
    draft = path.with_name(f".{uuid.uuid4().hex}.{path.name[-50:]}")  # some writers go by the name's ending
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: can't write: {error.strerror}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def sync(path: Path) -> None:
    """Put a file, or a folder's files, on the disk. Otherwise a power cut can keep a rename and lose the content."""
    for each in filter(Path.is_file, [path, *path.glob("*")]):
        with each.open("r+b") as file:
            os.fsync(file.fileno())


def write_folder(path: Path, texts: Mapping[str, str]) -> None:
    """A new folder, whole or not at all."""
    with replacing(path) as draft:
        draft.mkdir()
        for name, text in texts.items():
            (draft / name).write_text(text, "utf-8", "surrogateescape")
