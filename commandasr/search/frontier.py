"""The hypotheses of one frame: a hash table by place, which prunes and merges as they come."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from commandasr.jit import njit
from commandasr.search.arrays import HYPOTHESIS, NONE, RIVAL, TRACE, Beams, Past, Place

# Without the runtime Numba counts no references to the arrays that these functions pass around. That counting
# would be most of the search's time; the price is that they can't allocate.
kernel = njit(cache=True, nogil=True, _nrt=False)
inlined = njit(cache=True, nogil=True, _nrt=False, forceinline=True)

# The arrays hold 32 bits. Widening what is read gives every Place one type, and so each function one compilation.
wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]

COUNTS = np.dtype(
    [(name, "i8") for name in ("hypotheses", "rows", "frames")]
    + [(name, "f8") for name in ("best", "best_fallback", "beam_share")]
)


class Frontier(NamedTuple):
    hypotheses: np.ndarray
    table: np.ndarray  # indices of hypotheses; its size is a power of two
    trace: np.ndarray
    counts: np.ndarray  # one record
    beams: Beams

    @classmethod
    def empty(cls, beams: Beams) -> "Frontier":
        room = 1 << max(12, (8 * beams.most_active).bit_length())
        table = np.full(2 * room, NONE, np.int32)
        return cls(np.empty(room, HYPOTHESIS), table, np.empty(8 * room, TRACE), np.zeros(1, COUNTS), beams)


@inlined
def place_of(row: np.void) -> Place:
    return Place(
        wide(row["node"]),
        wide(row["history"]),
        wide(row["resume"]),
        wide(row["origin"]),
        wide(row["strayed"]),
        wide(row["token"]),
    )


@inlined
def past_of(row: np.void) -> Past:
    return Past(row["cost"], row["language"], wide(row["trace"]), row["words"], wide(row["word_start"]))


@inlined
def dearer(past: Past, cost: float) -> Past:
    """By an acoustic cost."""
    return Past(past.cost + cost, past.language, past.trace, past.words, past.word_start)


@inlined
def charged(past: Past, cost: float) -> Past:
    """With a cost of the grammar, the n-gram or the arcs between them."""
    return Past(past.cost + cost, past.language + cost, past.trace, past.words, past.word_start)


@inlined
def mix(hashed: int, value: int) -> int:
    hashed = (hashed + value + 1) * 0x2545F4914F6CDD1D
    return hashed ^ (hashed >> 32)


@inlined
def cutoff(frontier: Frontier, is_fallback: bool) -> float:
    counts, beams = frontier.counts[0], frontier.beams
    if is_fallback:  # a full frontier narrows this side's own beam, and never shuts the side out
        return min(counts["best"] + beams.overall, counts["best_fallback"] + beams.fallback * counts["beam_share"])
    return counts["best"] + beams.overall * counts["beam_share"]


@inlined
def recorded(frontier: Frontier, past: Past, kind: int, item: int) -> Past:
    """The path with one more row in the trace, which must have room."""
    counts = frontier.counts[0]
    row = frontier.trace[counts["rows"]]
    row["kind"], row["previous"], row["item"] = kind, past.trace, item
    row["start"], row["end"], row["cost"], row["language"] = past.word_start, counts["frames"], past.cost, past.language
    counts["rows"] += 1
    return Past(past.cost, past.language, counts["rows"] - 1, past.words, past.word_start)


@inlined
def named(past: Past, name: int) -> Past:
    return Past(past.cost, past.language, past.trace, mix(past.words, name), past.word_start)


@inlined
def _with_rival(frontier: Frontier, winner: Past, loser: Past) -> Past:
    past = recorded(frontier, winner, RIVAL, loser.trace)
    row = frontier.trace[past.trace]
    row["cost"], row["language"] = loser.cost - winner.cost, loser.language - winner.language
    return past


@inlined
def has_room(frontier: Frontier) -> bool:
    counts = frontier.counts[0]
    return counts["hypotheses"] < len(frontier.hypotheses) and counts["rows"] < len(frontier.trace)


@kernel
def clear(frontier: Frontier, beam_share: float) -> None:
    counts = frontier.counts[0]
    for index in range(counts["hypotheses"]):
        frontier.table[frontier.hypotheses[index]["slot"]] = NONE
    counts["hypotheses"], counts["best"], counts["best_fallback"] = 0, np.inf, np.inf
    counts["beam_share"] = beam_share


@inlined
def offer(frontier: Frontier, place: Place, past: Past, lookahead: float, is_fallback: bool) -> bool:
    """Put a path at its place. Returns whether it counted, as the best there or as a rival."""
    counts, rank = frontier.counts[0], past.cost + lookahead
    if not (rank < cutoff(frontier, is_fallback) and has_room(frontier)):
        return False
    counts["best"] = min(counts["best"], rank)
    if is_fallback:
        counts["best_fallback"] = min(counts["best_fallback"], rank)

    slot = _find(frontier, place)
    if frontier.table[slot] == NONE:
        frontier.table[slot] = counts["hypotheses"]
        counts["hypotheses"] += 1
        row = frontier.hypotheses[frontier.table[slot]]
        row["node"], row["history"], row["resume"], row["origin"], row["strayed"], row["token"] = place
        row["slot"] = slot
    else:
        row = frontier.hypotheses[frontier.table[slot]]
        held, beams = past_of(row), frontier.beams
        differ = past.trace != held.trace if beams.every_rival else past.words != held.words
        are_rivals = differ and abs(past.cost - held.cost) < beams.lattice
        if past.cost >= held.cost:
            if are_rivals:
                row["trace"] = _with_rival(frontier, held, past).trace
            return are_rivals
        if are_rivals:
            past = _with_rival(frontier, past, held)
    row["cost"], row["language"], row["trace"], row["words"], row["word_start"] = past
    row["rank"] = rank
    return True


@inlined
def _find(frontier: Frontier, place: Place) -> int:
    """The slot of the table that holds this place, or the empty one where it belongs."""
    hashed, mask = 0, len(frontier.table) - 1
    for value in place:
        hashed = hashed * 1_000_003 + value
    slot = mix(hashed, 0) & mask
    while frontier.table[slot] != NONE and place_of(frontier.hypotheses[frontier.table[slot]]) != place:
        slot = (slot + 1) & mask
    return slot
