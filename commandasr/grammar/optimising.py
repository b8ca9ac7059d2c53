"""Determinises and minimises a network. The only module that uses pynini."""

from collections.abc import Callable, Hashable, Iterable
from importlib import import_module
from typing import Any

from commandasr.errors import GrammarError
from commandasr.grammar.network import START, Ending, Mark, Network
from commandasr.grammar.syntax import Place

MAX_STATES = 300_000
MAX_ARCS = 1_000_000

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
    # Shrinking first, with epsilon as one more label, keeps the ends of a long choice from each copying what follows.
    fst = _shrunk(pynini.difference(fst, unwanted.arcsort()), place)
    _check_size_without_epsilons(fst, place)
    fst = _shrunk(fst.rmepsilon(), place)
    # Paths that differ only in weight are still apart. Some weighted loops can never be merged, and stay so.
    if fst.properties(pynini.I_DETERMINISTIC, True) != pynini.I_DETERMINISTIC:
        merged = _determinised(fst, 1000 + 10 * fst.num_states())
        fst = fst if merged is None else _shrunk(merged, place)
    return fst.arcsort()


def _shrunk(fst: Fst, place: Place) -> Fst:
    """With weights made part of the labels, determinising always ends, and minimising leaves them where they are."""
    encoder = _pynini().EncodeMapper(fst.arc_type(), encode_labels=True, encode_weights=True)
    deterministic = _determinised(fst.encode(encoder), MAX_STATES)
    if deterministic is None:
        raise _too_large(place)
    return deterministic.minimize().decode(encoder)


def _determinised(fst: Fst, most_states: int) -> Fst | None:
    """None if it is too large. OpenFst can only cap states, so that cap rises in steps while the arcs are counted."""
    cap = 100 + fst.num_states()
    while True:
        cap = min(cap, most_states)
        result = _pynini().determinize(fst, nstate=cap)
        if sum(map(result.num_arcs, result.states())) > MAX_ARCS or result.num_states() >= most_states:
            return None
        if result.num_states() < cap:
            return result
        cap *= 4


def _check_size_without_epsilons(fst: Fst, place: Place) -> None:
    """A row of n optional words takes n * n / 2 arcs, and OpenFst would make them until memory ran out."""
    epsilon_targets = {
        state: [arc.nextstate for arc in fst.arcs(state) if not arc.ilabel]
        for state in fst.states()
        if fst.num_input_epsilons(state)
    }
    size = 0
    for state in epsilon_targets:
        reached, pending = {state}, [state]
        while pending:
            new = set(epsilon_targets.get(pending.pop(), ())) - reached
            reached |= new
            pending += new
        size += sum(map(fst.num_arcs, reached))
        if size > 10 * MAX_ARCS:  # most of these merge again
            raise _too_large(place)


def _too_large(place: Place) -> GrammarError:
    return place.error(
        f"the compiled grammar passes the limit of {MAX_STATES:,} states or {MAX_ARCS:,} arcs. Move long choices into "
        "lists, and look for long rows of optional parts, or a repeat followed by many words that it could also match"
    )
