"""Determinises and minimises a network."""

from collections.abc import Callable, Hashable

from commandasr.grammar.minimising.acceptor import Acceptor, Minimiser, NumberedArc
from commandasr.grammar.minimising.openfst import with_pynini
from commandasr.grammar.minimising.portable import in_python
from commandasr.grammar.network import START, Ending, Mark, Network
from commandasr.grammar.openfst import EPSILON, PyniniMissing
from commandasr.grammar.syntax import Place

__all__ = ["Acceptor", "Minimiser", "NumberedArc", "in_python", "optimise", "with_either", "with_pynini"]


def optimise(network: Network, place: Place, minimise: Minimiser, relabel: Callable[[Hashable], Hashable]) -> Network:
    """The smallest network with the same sentences but the empty one, once its labels have been through `relabel`.

    Arcs come out in order of their source, then of their label's first use, so that ties always break alike.
    """
    numbers: dict[Hashable, int] = {None: EPSILON}
    renumbered = {
        label: numbers.setdefault(relabel(label), len(numbers)) for label in dict.fromkeys(a[1] for a in network.arcs)
    }
    acceptor = Acceptor(
        network.size,
        [(source, renumbered[label], target, cost) for source, label, target, cost in network.arcs],
        marks=frozenset(number for label, number in numbers.items() if isinstance(label, Mark)),
        endings=frozenset(number for label, number in numbers.items() if isinstance(label, Ending)),
    )
    labels, arcs = list(numbers), sorted(minimise(acceptor, place), key=lambda arc: arc[0])
    size = 1 + max((max(source, target) for source, _, target, _ in arcs), default=START)
    return Network(size, [(source, labels[label], target, cost) for source, label, target, cost in arcs])


def with_either(acceptor: Acceptor, place: Place) -> list[NumberedArc]:
    """For a grammar that pynini is known to accept: a shipped one, one from a bundle, or a part of a compiled one."""
    try:
        return with_pynini(acceptor, place)
    except PyniniMissing:
        return in_python(acceptor, place)
