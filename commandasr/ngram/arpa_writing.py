"""Writing ARPA files that KenLM reads."""

import gzip
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from commandasr.errors import NgramError
from commandasr.files import replacing
from commandasr.ngram.arpa import COST_PER_LOG10
from commandasr.ngram.model import Ngram
from commandasr.ngram.trie import grow

LINES_PER_WRITE = 100_000


def write_arpa(ngram: Ngram, path: str | Path) -> None:
    """Write a whole ARPA file or none; gzipped if the name ends in .gz."""
    path = Path(path)
    for word in ngram.words:
        if word.encode().split() != [word.encode()]:
            raise NgramError(f"{path}: ARPA can't hold the word {word!r}, which is empty or has a space in it")
    zipped = path.suffix.lower() == ".gz"
    with replacing(path) as draft, gzip.open(draft, "wb", compresslevel=4) if zipped else draft.open("wb") as file:
        file.writelines(text.encode() for text in _arpa_text(_with_every_suffix(ngram)))


def _with_every_suffix(ngram: Ngram) -> Ngram:
    """The same model, listing the suffixes that another tool pruned away: KenLM has room for only a few such gaps."""
    trie = ngram.trie
    if all(trie.shorter[level].min() >= below.start for below, level in pairwise(trie.levels)):
        return ngram
    padded = trie.columns(2 * ngram.order)
    whole, nodes = grow(len(ngram.words), np.hstack([padded[k : k + ngram.order] for k in range(ngram.order)]))
    costs, backoff_costs = np.full(len(whole), np.nan), np.zeros(len(whole))
    costs[nodes[: len(trie)]], backoff_costs[nodes[: len(trie)]] = ngram.arrays.cost, ngram.arrays.backoff_cost
    return Ngram.from_costs(ngram.words, ngram.order, whole, costs, backoff_costs)


def _arpa_text(ngram: Ngram) -> Iterator[str]:
    order = max(ngram.order, 2)  # KenLM loads no model of order 1, but takes an empty section of bigrams
    levels = (ngram.trie.levels + [slice(0, 0)] * order)[:order]
    yield "\\data\\\n"
    for length, level in enumerate(levels, 1):
        yield f"ngram {length}={level.stop - level.start}\n"
    words = np.array(ngram.words, object)
    for length, level in enumerate(levels, 1):
        yield f"\n\\{length}-grams:\n"
        for start in range(level.start, level.stop, LINES_PER_WRITE):
            nodes = np.arange(start, min(start + LINES_PER_WRITE, level.stop))
            yield _entries(ngram, words, nodes, length, with_backoff=length < order)
    yield "\n\\end\\\n"


def _entries(ngram: Ngram, words: np.ndarray, nodes: np.ndarray, length: int, with_backoff: bool) -> str:
    fields = np.empty((len(nodes), 1 + length + with_backoff), object)
    fields[:, 0] = np.minimum(ngram.arrays.cost[nodes] / COST_PER_LOG10, 0)
    if with_backoff:
        fields[:, -1] = ngram.arrays.backoff_cost[nodes] / COST_PER_LOG10 + 0  # adding 0 turns -0 into 0
    for position in range(length, 0, -1):
        fields[:, position] = words[ngram.trie.word[nodes]]
        nodes = ngram.trie.history[nodes]
    line = "%.6f\t" + " ".join(["%s"] * length) + "\t%.6f" * with_backoff + "\n"
    return line * len(fields) % tuple(fields.ravel().tolist())
