"""Keeps the service in step with its files."""

import ctypes
import logging
import sys
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from pathlib import Path
from typing import Any

from commandasr.errors import CommandAsrError, InputError
from commandasr.grammar import read_lists
from commandasr.grammar.readers.yaml_data import read_yaml
from commandasr.recognizer import Recognizer
from commandasr.serving.service import Service

log = logging.getLogger(__name__)

Stamps = dict[Path, tuple[int, ...] | None]


class Reloader:
    """`service` is the last version that loaded. `open_grammar` reads `grammar` anew each time."""

    def __init__(
        self,
        grammar: Path,
        open_grammar: Callable[[], Recognizer],
        lists: Path | None,
        areas: Path | None,
        context: Mapping[str, Any],
    ) -> None:
        self._grammar, self._open_grammar = grammar, open_grammar
        self._lists, self._areas, self._context = lists, areas, context
        self._imports: set[Path] = set()
        self._compiled: tuple[Stamps, Recognizer] | None = None
        self._tried = self._seen = self._stamp_all()
        self.service = self._load()
        self._tried = self._seen = self._stamp_all() | self._tried  # with the imports, now that they are known

    def check(self) -> None:
        """Reload what has changed and has then stood still since the last check, so as not to read half a file."""
        before, self._seen = self._seen, self._stamp_all()
        if self._seen != before or self._seen == self._tried:
            return
        self._tried = self._seen
        try:
            self.service = self._load()
        except CommandAsrError as error:
            log.error("not reloaded, so the last good files stay in use: %s", error)
        except Exception:
            log.exception("not reloaded, so the last good files stay in use")
        else:
            _return_freed_memory()
            log.info("reloaded")

    def _load(self) -> Service:
        lists = read_lists(self._lists) if self._lists else {}
        areas = read_areas(self._areas) if self._areas else {}
        stamps = self._stamp_grammar()
        if self._compiled is None or self._compiled[0] != stamps:
            recognizer = self._open_grammar()
            recognizer.load()
            self._imports = set(recognizer.grammar.source.files)
            self._compiled = self._stamp_grammar() | stamps, recognizer
        recognizer = copy(self._compiled[1])  # shares the models, and lets all the lists change at once or none
        for name, values in lists.items():
            recognizer.set_list(name, values)
        return Service(recognizer, self._context, areas)

    def _stamp_grammar(self) -> Stamps:
        return _stamps([self._grammar, *self._grammar.glob("[!.]*"), *self._imports])

    def _stamp_all(self) -> Stamps:
        return self._stamp_grammar() | _stamps(filter(None, [self._lists, self._areas]))


def read_areas(path: Path) -> dict[str, str]:
    areas = read_yaml(path) or {}
    if not isinstance(areas, dict):
        raise InputError(f'{path}: expected lines such as "assist_satellite.hall: Hall"')
    for satellite, area in areas.items():
        if not isinstance(area, str):
            raise satellite.place.error(f'"{satellite}" needs the name of one area')
    return {str(satellite): str(area) for satellite, area in areas.items()}


def _return_freed_memory() -> None:
    """glibc would keep the old models' pages, and the server would grow by their size with a reload."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _stamps(paths: Iterable[Path]) -> Stamps:
    def stamp(path: Path) -> tuple[int, ...] | None:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino

    return {path: stamp(path) for path in paths}
