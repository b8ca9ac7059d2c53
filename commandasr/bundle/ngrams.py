"""The n-gram as a list of words and six columns of little-endian numbers."""

from pathlib import Path

import numpy as np

from commandasr.bundle.archive import NGRAM, Members, damaged
from commandasr.ngram import Ngram, NgramArrays
from commandasr.ngram.cache import is_sound
from commandasr.ngram.model import MARKERS

WORDS = "words.txt"
COLUMNS = {
    "word": "<i4",
    "first_child": "<i4",
    "shorter": "<i4",
    "next_state": "<i4",
    "cost": "<f4",
    "backoff_cost": "<f4",
}


def ngram_members(ngram: Ngram) -> dict[str, bytes]:
    columns = {name: np.asarray(getattr(ngram.arrays, name), kind).tobytes() for name, kind in COLUMNS.items()}
    return {WORDS: "\n".join(ngram.words).encode(), **columns}


def read_ngram(members: Members, order: int, path: Path) -> Ngram:
    if missing := [name for name in (WORDS, *COLUMNS) if name not in members]:
        raise damaged(path, f"it has no {NGRAM}{missing[0]}")
    try:
        words = members[WORDS].decode().split("\n")
        arrays = NgramArrays(**{name: np.frombuffer(members[name], kind) for name, kind in COLUMNS.items()})
    except ValueError as error:
        raise damaged(path, f"its n-gram can't be read: {error}") from error
    ngram = Ngram(words, order, arrays)
    if not (tuple(words[: len(MARKERS)]) == MARKERS and all(words) and is_sound(ngram)):
        raise damaged(path, "its n-gram is not sound")
    return ngram
