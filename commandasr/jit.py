"""Numba's `njit`, with a cache that can only cost time.

Numba's own stops the program if it is read-only, full or damaged, runs damaged machine code, and stays in use when a
function that was compiled into it changes in another file. It has no public way to change that.
"""

import logging
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps
from xxhash import xxh3_128_digest

logger = logging.getLogger(__name__)


def njit(*, cache: bool, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compiled(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(**options)(function)
        if cache:
            try:
                dispatcher._cache = _Cache(function)
            except RuntimeError:  # none of the folders that Numba tries can be written to
                _warn_once()
        return dispatcher

    return compiled


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, _sources_stamp(function))

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            _warn_once()


class _CheckedFiles(IndexDataCacheFile):
    """The key is saved too, since two first runs at once can give one file's name to different signatures."""

    def save(self, key: Any, data: Any) -> None:
        body = dumps((key, data))
        super().save(key, (xxh3_128_digest(body), body))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            checksum, body = super().load(key)
            if checksum == xxh3_128_digest(body):
                saved_key, data = pickle.loads(body)
                return data if saved_key == key else None
        return None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            return dict(super()._load_index())
        return {}


def _sources_stamp(function: Callable[..., Any]) -> bytes:
    """Of the function's module, and of those in its package from which that takes functions or classes, and so on."""
    package, ours = function.__module__.partition(".")[0], [function.__module__]
    for name in ours:
        modules = {str(getattr(each, "__module__", "")) for each in vars(sys.modules[name]).values()}
        ours += sorted(other for other in modules if other.partition(".")[0] == package and other not in ours)
    return xxh3_128_digest(b"".join(Path(str(sys.modules[name].__file__)).read_bytes() for name in ours))


@cache
def _warn_once() -> None:
    logger.warning("Compiled code can't be saved, so each start is slow. Set NUMBA_CACHE_DIR to a folder with room.")
