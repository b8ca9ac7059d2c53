"""Determinises and minimises a network. The only module that uses pynini."""

from collections.abc import Callable, Hashable, Iterable
from importlib import import_module
from typing import Any

from commandasr.grammar.network import START, Ending, Mark, Network
from commandasr.grammar.syntax import Place

MAX_STATES = 300_000

Fst = Any  # pynini's type stubs are incomplete


def optimise(network: Network, place: Place, relabel: Callable[[Hashable], Hashable] = lambda label: label) -> Network:
    """The smallest network with the same sentences but the empty one, once its labels have been through `relabel`.

    Arcs come out in order of their source, then of their label's first use, so that ties always break alike.
    """
    numbers: dict[Hashable, int] = {None: 0}
    renumbered = {
        label: numbers.setdefault(relabel(label), len(numbers)) for label in dict.fromkeys(a[1] for a in network.arcs)
    }
    labels = list(numbers)
    fst = _acceptor(
        network.size,
        ((source, renumbered[label], target, cost) for source, label, target, cost in network.arcs),
        finals=(target for _, label, target, _ in network.arcs if isinstance(label, Ending)),
    )
    unspoken = [(START, number, START, 0.0) for label, number in numbers.items() if isinstance(label, Mark | Ending)]
    fst = _minimal(fst, _acceptor(1, unspoken, finals=[START]), place)
    if not fst.num_states():
        return Network()
    swap = {fst.start(): START, START: fst.start()}
    arcs = [
        (swap.get(state, state), labels[arc.ilabel], swap.get(arc.nextstate, arc.nextstate), float(arc.weight))
        for state in fst.states()
        for arc in fst.arcs(state)
    ]
    return Network(fst.num_states(), sorted(arcs, key=lambda arc: arc[0]))


def _pynini() -> Any:
    """Imported late: only compiling needs it, and some platforms lack it."""
    return import_module("pynini")


def _acceptor(size: int, arcs: Iterable[tuple[int, int, int, float]], finals: Iterable[int]) -> Fst:
    pynini = _pynini()
    fst = pynini.Fst()
    fst.add_states(size)
    fst.set_start(START)
    free = pynini.Weight.one(fst.weight_type())
    for source, label, target, cost in arcs:
        fst.add_arc(source, pynini.Arc(label, label, cost or free, target))
    for state in finals:
        fst.set_final(state)
    return fst


def _minimal(fst: Fst, unwanted: Fst, place: Place) -> Fst:
    pynini = _pynini()
    fst = pynini.difference(fst, unwanted.arcsort()).rmepsilon()
    # With weights made part of the labels, determinising always ends, and minimising leaves them where they are.
    encoder = pynini.EncodeMapper(fst.arc_type(), encode_labels=True, encode_weights=True)
    fst = pynini.determinize(fst.encode(encoder), nstate=MAX_STATES)
    if fst.num_states() >= MAX_STATES:
        raise place.error(
            f"the compiled grammar passes the limit of {MAX_STATES:,} states. "
            "Look for a repeat followed by many words that it could also match, or move long choices into lists"
        )
    fst.minimize().decode(encoder)
    # Paths that differ only in weight are still apart. Some weighted loops can never be merged, and stay so.
    if fst.properties(pynini.I_DETERMINISTIC, True) != pynini.I_DETERMINISTIC:
        limit = min(MAX_STATES, 1000 + 10 * fst.num_states())
        merged = pynini.determinize(fst, nstate=limit)
        if merged.num_states() < limit:
            fst = merged.encode(encoder).minimize().decode(encoder)
    return fst.arcsort()
