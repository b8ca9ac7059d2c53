"""What pynini computed, each answer filed under a digest of its question.

Opening a bundle reads its source again and asks the same questions. So an answer is only ever used for the very
acceptor that it came from, whatever a later release makes of the source.
"""

import hashlib
from pathlib import Path

import numpy as np

from commandasr.bundle.archive import COMPILED, Members, damaged
from commandasr.grammar.minimising import Acceptor, NumberedArc, with_either
from commandasr.grammar.network import START
from commandasr.grammar.syntax import Place

ARC = np.dtype([("source", "<u4"), ("label", "<u4"), ("target", "<u4"), ("cost", "<f8")])
SEAL_BYTES = 32
COSTS = -1, 1e6  # the range of an arc's


class Answers:
    """A minimiser that works out only the answers that it does not have."""

    def __init__(self, path: Path, stored: Members) -> None:
        self._path = path
        self.stored = dict(stored)
        self.missed = 0

    def __call__(self, acceptor: Acceptor, place: Place) -> list[NumberedArc]:
        question = _digest(acceptor)
        if question not in self.stored:
            self.missed += 1
            table = np.array(with_either(acceptor, place), ARC).tobytes()
            self.stored[question] = _seal(question, table) + table
        seal, table = self.stored[question][:SEAL_BYTES], self.stored[question][SEAL_BYTES:]
        if seal != _seal(question, table) or len(table) % ARC.itemsize:
            raise damaged(self._path, f"{COMPILED}{question} does not belong to the source")
        arcs = np.frombuffer(table, ARC)
        if len(arcs) and not _is_sound(arcs, acceptor):
            raise damaged(self._path, f"{COMPILED}{question} is not a sound graph")
        return arcs.tolist()


def _digest(acceptor: Acceptor) -> str:
    arcs = np.array(acceptor.arcs, ARC)
    arcs["cost"] = arcs["cost"].round(6) + 0.0  # platforms may differ in a logarithm's last bit
    labels = f"{sorted(acceptor.marks)} {sorted(acceptor.endings)}\n"
    return hashlib.sha256(labels.encode() + arcs.tobytes()).hexdigest()


def _seal(question: str, table: bytes) -> bytes:
    return hashlib.sha256(question.encode() + table).digest()


def _is_sound(arcs: np.ndarray, acceptor: Acceptor) -> bool:
    """Whether the search stays inside its arrays. Numba checks no bounds."""
    source, label, target, cost = (arcs[column] for column in ("source", "label", "target", "cost"))
    is_ending = np.isin(label, list(acceptor.endings))
    ends, sources = np.unique(target[is_ending]), np.unique(source)
    return bool(
        ((label > 0) & (label <= max((arc[1] for arc in acceptor.arcs), default=0))).all()
        and ((cost > COSTS[0]) & (cost < COSTS[1])).all()
        and len(ends) == 1
        and sources[0] == START
        # States have no gaps in their numbers, and all but the one behind the endings lead on.
        and np.array_equal(np.sort(np.append(sources, ends)), np.arange(len(sources) + 1))
        and np.isin(target[~is_ending], sources).all()
        and (source[is_ending] != START).all()
    )
