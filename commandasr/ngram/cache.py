"""Models kept as memory-mapped files. An entry that is stale, damaged or can't be written only costs time.

An entry is a checksum, the length of a JSON header, the header, and the arrays one after another.
"""

import json
import mmap
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from xxhash import xxh3_128, xxh3_128_hexdigest

from commandasr.errors import InputError
from commandasr.files import cache_folder, replacing
from commandasr.ngram.model import MARKERS, Ngram, NgramArrays

FORMAT = 1  # raise it when the layout changes, or when the same input should give another model
PREFIX = struct.Struct("<16sQ")
TYPES = ("<i4", "<i4", "<i4", "<i4", "<f4", "<f4")  # of the fields of NgramArrays


def cached(name: str, source: bytes | mmap.mmap, build: Callable[[], Ngram]) -> Ngram:
    """The model that `build` makes from `source`. A name has one entry, so a new source replaces the old one's."""
    path = cache_folder() / "ngrams" / xxh3_128_hexdigest(ascii(name).encode())
    stamp = xxh3_128_hexdigest(source, seed=FORMAT)
    with suppress(OSError, ValueError, LookupError, TypeError, struct.error):
        return _open(path, stamp)
    ngram = build()
    with suppress(OSError, InputError):
        _save(ngram, path, stamp)
    return ngram


def _save(ngram: Ngram, path: Path, stamp: str) -> None:
    facts = [stamp, len(ngram.trie), ngram.order, ngram.stated_unknown_cost, "\n".join(ngram.words)]
    header = json.dumps(facts).encode()
    header += b" " * (-len(header) % 8)  # aligns the arrays
    parts = [
        memoryview(header),
        *(np.asarray(array, kind).data for array, kind in zip(ngram.arrays, TYPES, strict=True)),
    ]
    checksum = xxh3_128()
    for part in parts:
        checksum.update(part)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines([PREFIX.pack(checksum.digest(), len(header)), *parts])


def _open(path: Path, stamp: str) -> Ngram:
    with path.open("rb") as file:
        entry = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    checksum, offset = PREFIX.unpack_from(entry)
    body = entry[PREFIX.size :]
    saved_stamp, nodes, order, stated_unknown_cost, words = json.loads(bytes(body[:offset]))
    if saved_stamp != stamp or xxh3_128(body).digest() != checksum:
        raise ValueError("stale or damaged")
    arrays = []
    for field, kind in zip(NgramArrays._fields, TYPES, strict=True):
        arrays.append(np.frombuffer(body, kind, nodes + (field == "first_child"), offset))
        offset += arrays[-1].nbytes
    ngram = Ngram(str(words).split("\n"), int(order), NgramArrays(*arrays), stated_unknown_cost)
    if not is_sound(ngram):
        raise ValueError("unsound")
    return ngram


def is_sound(ngram: Ngram) -> bool:
    """Whether `advance` stays inside the arrays and comes to an end. Numba checks no bounds."""
    word, first_child, shorter, next_state, cost, backoff_cost = ngram.arrays
    size, nodes = len(ngram.words), len(word)
    if not (len(MARKERS) <= size < nodes and all(len(array) == nodes for array in ngram.arrays[2:])):
        return False
    number = np.arange(nodes, dtype=np.uint32)  # seen as unsigned, a negative index is too large
    return bool(
        len(first_child) == nodes + 1
        and (first_child[0], first_child[1], first_child[-1]) == (1, 1 + size, nodes)
        and (first_child[:-1] <= first_child[1:]).all()
        and (first_child[:-1].view(np.uint32) > number).all()
        and word.view(np.uint32).max() < size
        and shorter[0] == 0
        and (shorter[1:].view(np.uint32) < number[1:]).all()
        and next_state.view(np.uint32).max() < nodes
        and np.isfinite(cost).all()
        and np.isfinite(backoff_cost).all()
    )
