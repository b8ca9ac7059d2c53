"""Reading ARPA files, as other tools write them. Log10 goes no further than this module and `arpa_writing`."""

import io
import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from commandasr.errors import NgramError
from commandasr.ngram.model import END, MARKERS, START, UNKNOWN, Ngram
from commandasr.ngram.trie import NO_WORD, grow
from commandasr.ngram.unpacking import unpack

COST_PER_LOG10 = -math.log(10)
LOG10_ZERO = -99.0  # the format's custom
LOG10_ROUNDING = 1e-3  # some tools write a probability of 1 as a little more
LOG10_LIMIT = 1e6  # keeps any sum of costs within float32
KENLM_MISSING_LOG10 = -100.0
MISSING_MARKER_COST = -math.log(1e-3)  # rare enough to leave the file's own words their say
COUNT = re.compile(rb"ngram\s*(\d{1,2})\s*=\s*(\d{1,18})", re.IGNORECASE)


def parse_arpa(data: bytes, path: Path) -> Ngram:
    """The model in the bytes of an ARPA file. `path` is for error messages."""
    return _Parser(unpack(data, path), path).parse()


class _Parser:
    def __init__(self, text: str, path: Path) -> None:
        self.path = path
        self.number = 0
        self.line = b""  # the one being looked at; empty at the end of the file
        self.lines = self._lines(text.encode())  # as bytes, only ASCII white space parts words
        self.index = {marker.encode(): number for number, marker in enumerate(MARKERS)}
        self.words = list(MARKERS)
        self.ids, self.log10s, self.backoffs = array("i"), array("f"), array("f")

    def _lines(self, data: bytes) -> Iterator[bytes]:
        for self.number, line in enumerate(io.BytesIO(data), 1):
            if line := line.strip():
                self.line = line
                yield line
        self.line = b""

    def _error(self, cause: str) -> NgramError:
        return NgramError(f"{self.path}:{max(self.number, 1)}: {cause}")

    def _expected(self, what: str) -> NgramError:
        if not self.line:
            return self._error(f"the file is cut short: expected {what}")
        return self._error(f"expected {what}, found {self.line.decode()[:60]!r}")

    def parse(self) -> Ngram:
        counts = self._read_counts()
        for length, count in enumerate(counts, 1):
            if self.line.lower() == b"\\%d-grams:" % length:
                self._read_section(length, count)
            elif count:
                raise self._expected(f"\\{length}-grams:")
        if self.line.lower() != b"\\end\\":
            raise self._expected("\\end\\")
        return self._build(counts)

    def _read_counts(self) -> list[int]:
        counts: list[int] = []
        previous = b""
        for line in self.lines:
            if line.startswith(b"#"):
                continue
            if not previous and line.startswith((b"iARPA", b"qARPA")):
                raise self._error(
                    f"this is IRSTLM's {line[:5].decode()}, not ARPA: convert it with compile-lm --text=yes"
                )
            match = COUNT.fullmatch(line)
            if match and (counts or previous.lower() == b"\\data\\"):
                if int(match[1]) != len(counts) + 1:
                    raise self._expected(f"the count of {len(counts) + 1}-grams")
                counts.append(int(match[2]))
            elif counts:
                break
            previous = line
        if not counts:
            raise self._error("not an ARPA file: no \\data\\ line with 'ngram 1=COUNT' after it")
        if not counts[0]:
            raise self._error("the model has no words")
        return counts

    def _read_section(self, length: int, count: int) -> None:
        before = len(self.log10s)
        word_id = self._add_word if length == 1 else self.index.__getitem__
        for line in self.lines:
            if line.startswith(b"\\"):
                break
            fields = line.split()
            try:
                if not length < len(fields) <= length + 2:
                    raise ValueError
                log10, backoff = float(fields[0]), float(fields[-1]) if len(fields) == length + 2 else 0.0
                self.ids.extend(map(word_id, fields[1 : length + 1]))
            except ValueError:
                raise self._expected(f"a log probability, {length} word(s) and perhaps a backoff") from None
            except KeyError as error:
                raise self._error(f"the word {error.args[0].decode()!r} is not among the 1-grams") from None
            if not (-LOG10_LIMIT < log10 <= 0 and -LOG10_LIMIT < backoff < LOG10_LIMIT):
                log10, backoff = self._in_range(log10, LOG10_ROUNDING), self._in_range(backoff, LOG10_LIMIT)
            self.log10s.append(log10)
            self.backoffs.append(backoff)
        found = len(self.log10s) - before
        if found != count:
            cause = f"the header counts {count} {length}-grams, but there are {found}"
            raise self._error(cause if self.line else f"the file is cut short: {cause}")

    def _in_range(self, log10: float, highest: float) -> float:
        if not log10 <= highest:
            raise self._error(f"{log10} is not the logarithm of a probability")
        return log10 if log10 > -LOG10_LIMIT else LOG10_ZERO

    def _add_word(self, word: bytes) -> int:
        if word not in self.index:
            text = word.decode()
            if text.lower() in MARKERS:
                self.index[word] = MARKERS.index(text.lower())
            else:
                self.index[word] = len(self.words)
                self.words.append(text)
        return self.index[word]

    def _build(self, counts: list[int]) -> Ngram:
        order = len(counts)
        lengths = np.repeat(np.arange(1, order + 1, dtype=np.int8), counts)
        rows = np.full((len(lengths), order), NO_WORD, np.int32)
        rows[np.arange(order) < lengths[:, None]] = self.ids
        trie, nodes = grow(len(self.words), rows.T)
        nodes, first = np.unique(nodes, return_index=True)  # of an n-gram listed twice, the first counts
        log10s, backoffs = np.full(len(trie), np.nan, np.float32), np.zeros(len(trie), np.float32)
        log10s[nodes] = np.minimum(self.log10s, 0)[first]
        backoffs[nodes] = np.where(lengths < order, self.backoffs, 0)[first]

        log10s[0] = 0
        for marker, log10 in (UNKNOWN, KENLM_MISSING_LOG10), (START, LOG10_ZERO), (END, LOG10_ZERO):
            log10s[1 + marker] = np.nan_to_num(log10s[1 + marker], nan=log10)
        costs = log10s * COST_PER_LOG10
        # The search must be able to spell a new word and to stop, whatever the file thinks.
        stated_unknown_cost = None
        if log10s[1 + UNKNOWN] <= LOG10_ZERO + 1:
            stated_unknown_cost, costs[1 + UNKNOWN] = float(costs[1 + UNKNOWN]), MISSING_MARKER_COST
        if 1 + END not in nodes[: len(MARKERS)]:
            costs[1 + END] = MISSING_MARKER_COST
        ngram = Ngram.from_costs(self.words, order, trie, costs, backoffs * COST_PER_LOG10)
        return replace(ngram, stated_unknown_cost=stated_unknown_cost)
