"""Minimising with OpenFst."""

from collections.abc import Iterable

from commandasr.grammar.minimising.acceptor import MAX_ARCS, MAX_STATES, Acceptor, NumberedArc, too_large
from commandasr.grammar.network import START
from commandasr.grammar.openfst import Fst, label_encoder, load_pynini, make_fst
from commandasr.grammar.syntax import Place


def with_pynini(acceptor: Acceptor, place: Place) -> list[NumberedArc]:
    finals = (target for _, label, target, _ in acceptor.arcs if label in acceptor.endings)
    unspoken = [(START, label, START, 0.0) for label in sorted(acceptor.marks | acceptor.endings)]
    fst = _minimal(_acceptor(acceptor.arcs, finals), _acceptor(unspoken, [START]), place)
    swap = {fst.start(): START, START: fst.start()}
    return [
        (swap.get(state, state), arc.ilabel, swap.get(arc.nextstate, arc.nextstate), float(arc.weight))
        for state in fst.states()
        for arc in fst.arcs(state)
    ]


def _acceptor(arcs: Iterable[NumberedArc], finals: Iterable[int]) -> Fst:
    return make_fst(
        ((source, label, label, cost, target) for source, label, target, cost in arcs), dict.fromkeys(finals, 0)
    )


def _minimal(fst: Fst, unwanted: Fst, place: Place) -> Fst:
    pynini = load_pynini()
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
    """With weights made part of the labels, determinising always ends."""
    encoder = label_encoder(fst)
    deterministic = _determinised(fst.encode(encoder), MAX_STATES)
    if deterministic is None:
        raise too_large(place)
    return deterministic.minimize().decode(encoder)


def _determinised(fst: Fst, most_states: int) -> Fst | None:
    """None if it is too large. OpenFst can only cap states, so that cap rises in steps while the arcs are counted."""
    pynini, cap = load_pynini(), 100 + fst.num_states()
    fst.properties(pynini.ACCEPTOR, True)  # unless it knows this, OpenFst builds everything and applies the cap after
    while True:
        cap = min(cap, most_states)
        result = pynini.determinize(fst, nstate=cap)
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
            raise too_large(place)
