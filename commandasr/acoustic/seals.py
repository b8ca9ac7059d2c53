"""Checksums of a folder in the cache. ONNX Runtime runs damaged weights without a word."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path

from xxhash import xxh3_128

from commandasr.errors import InputError
from commandasr.files import replacing


def seal_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.seal")


def seal(folder: Path, path: Path) -> None:
    """Write down what `folder` holds now."""
    _write(path, folder, _checksums(folder, (file.name for file in folder.iterdir() if file.is_file())))


def is_intact(folder: Path) -> bool:
    """Reading it all would slow every start, so that is done when a file has been touched, and once a day."""
    if not folder.is_dir():
        return False
    path = seal_of(folder)
    try:
        saved = json.loads(path.read_bytes())
        checksums, stamp = saved["checksums"], saved["checked"]
    except (OSError, ValueError, LookupError, TypeError):  # a folder that came without a usable seal is trusted
        with suppress(OSError, InputError):
            seal(folder, path)
        return True
    try:
        if stamp == _stamp(folder, checksums):
            return True
        if checksums != _checksums(folder, checksums):
            return False
    except (OSError, ValueError, TypeError):
        return False
    with suppress(OSError, InputError):
        _write(path, folder, checksums)
    return True


def _write(path: Path, folder: Path, checksums: dict[str, str]) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps({"checksums": checksums, "checked": _stamp(folder, checksums)}))


def _stamp(folder: Path, names: Iterable[str]) -> list[int]:
    files = [(folder / name).stat() for name in names]
    return [date.today().toordinal(), *(fact for f in files for fact in (f.st_size, f.st_mtime_ns, f.st_ctime_ns))]


def _checksums(folder: Path, names: Iterable[str]) -> dict[str, str]:
    checksums = {}
    for name in names:
        with (folder / name).open("rb") as file:
            checksums[name] = hashlib.file_digest(file, xxh3_128).hexdigest()
    return checksums
