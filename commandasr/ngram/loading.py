"""Opening a user's model, through the cache."""

import mmap
from pathlib import Path

from commandasr.ngram.arpa import parse_arpa
from commandasr.ngram.cache import cached
from commandasr.ngram.model import Ngram
from commandasr.ngram.unpacking import reading

SMALLEST_CACHED = 100_000  # bytes; a smaller file is parsed in a moment


def load_ngram(path: str | Path) -> Ngram:
    """The model in an ARPA file, which may be gzipped. Its words stay as the file spells them."""
    path = Path(path)
    with reading(path), path.open("rb") as file:
        if path.stat().st_size < SMALLEST_CACHED:  # as a pipe is
            return parse_arpa(file.read(), path)
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return cached(str(path.resolve()), data, lambda: parse_arpa(file.read(), path))
