"""Where the readers get their files."""

import os
from collections.abc import Mapping
from pathlib import Path

from commandasr.grammar.readers.parsing import file_bytes


class Storage:
    """The disk. It keeps what was read."""

    def __init__(self) -> None:
        self.opened: dict[Path, bytes] = {}

    def read(self, path: Path) -> bytes:
        self.opened[path] = self._content(path)
        return self.opened[path]

    def has(self, path: Path) -> bool:
        return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on an overlong name)

    def identity(self, path: Path) -> Path:
        """The same for all the paths to one file."""
        return path.resolve()

    def _content(self, path: Path) -> bytes:
        return file_bytes(path)


class MemoryStorage(Storage):
    """Only these files: an import never reaches the disk."""

    def __init__(self, files: Mapping[Path, bytes]) -> None:
        super().__init__()
        self._files = {self.identity(path): content for path, content in files.items()}

    def has(self, path: Path) -> bool:
        return self.identity(path) in self._files

    def identity(self, path: Path) -> Path:
        return Path(os.path.normpath(path))

    def _content(self, path: Path) -> bytes:
        return self._files[self.identity(path)]
