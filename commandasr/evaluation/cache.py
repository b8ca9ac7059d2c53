"""Arrays that are slow to make, kept on disk. An entry that is damaged or can't be written only costs time."""

import io
import os
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from xxhash import xxh3_128, xxh3_128_digest, xxh3_128_hexdigest

from commandasr.errors import InputError
from commandasr.files import cache_folder, replacing

CHECKSUM_BYTES = 16
MOST_BYTES = 10 * 10**9  # of each kind
SHELVES = 256  # folders, which the names fill evenly


class Entry:
    """A checksum and then an .npz archive, in a file that is named for all that the arrays depend on."""

    def __init__(self, kind: str, *key: bytes) -> None:
        name = xxh3_128_hexdigest(b"".join(map(xxh3_128_digest, key)))
        self.path = cache_folder() / kind / name[:2] / name[2:]

    def read(self) -> dict[str, np.ndarray] | None:
        with suppress(OSError):
            data = self.path.read_bytes()
            if data[:CHECKSUM_BYTES] == xxh3_128_digest(body := data[CHECKSUM_BYTES:]):
                with suppress(OSError):
                    os.utime(self.path)  # marks it as used
                return dict(np.load(io.BytesIO(body), allow_pickle=False))
        return None

    def write(self, **arrays: Any) -> None:
        np.savez(body := io.BytesIO(), **arrays)
        with suppress(OSError, InputError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.path) as draft:
                draft.write_bytes(xxh3_128_digest(body.getvalue()) + body.getvalue())
            self._evict()

    def _evict(self) -> None:
        """Those used longest ago go. Each folder keeps to its share, so a write never has to list them all."""
        others = [(path.stat(), path) for path in self.path.parent.iterdir() if path != self.path]
        room = MOST_BYTES // SHELVES - self.path.stat().st_size
        for facts, path in sorted(others, key=lambda other: -other[0].st_mtime_ns):
            if (room := room - facts.st_size) < 0:
                path.unlink()


def source_stamp(*modules: ModuleType) -> bytes:
    stamp = xxh3_128()
    for module in modules:
        stamp.update(Path(str(module.__file__)).read_bytes())
    return stamp.digest()
