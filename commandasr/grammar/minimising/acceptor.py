"""What a minimiser is given, and what it gives back."""

from collections.abc import Callable
from typing import NamedTuple

from commandasr.errors import GrammarError
from commandasr.grammar.syntax import Place

MAX_STATES = 300_000
MAX_ARCS = 1_000_000

NumberedArc = tuple[int, int, int, float]  # source, label, target, cost


class Acceptor(NamedTuple):
    """A network with numbers for labels."""

    size: int
    arcs: list[NumberedArc]
    marks: frozenset[int]
    endings: frozenset[int]


# Gives the arcs of a small acceptor with the same sentences at the same costs, but for those with no spoken label.
# It has no epsilons and no dead ends, its endings all lead to one state, and each state's arcs are in order of label.
Minimiser = Callable[[Acceptor, Place], list[NumberedArc]]


def too_large(place: Place) -> GrammarError:
    return place.error(
        f"the compiled grammar passes the limit of {MAX_STATES:,} states or {MAX_ARCS:,} arcs. Move long choices into "
        "lists, and look for long rows of optional parts, or a repeat followed by many words that it could also match"
    )
