"""The one way to pynini. It is imported late: only compiling needs it, and some platforms lack it."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from commandasr.errors import GrammarError

Fst = Any  # pynini's type stubs are incomplete
Arc = tuple[int, int, int, float, int]  # source, input, output, cost, target
EPSILON = 0


class PyniniMissing(GrammarError):
    pass


def load_pynini() -> Any:
    try:
        return import_module("pynini")
    except ImportError as error:
        raise PyniniMissing(
            "compiling needs pynini, which PyPI has for x86-64 Linux only. Install it with "
            "`conda install -c conda-forge pynini`, or run `commandasr compile` on a machine that has it. "
            "A bundle from there, and the shipped grammars, recognise without it"
        ) from error


def make_fst(arcs: Iterable[Arc], finals: Mapping[int, float]) -> Fst:
    """It starts in state 0. `finals` is read last, so whatever generates the arcs may fill it."""
    pynini = load_pynini()
    fst, size = pynini.Fst(), 1
    fst.set_start(fst.add_state())
    free = pynini.Weight.one(fst.weight_type())
    for source, read, written, cost, target in arcs:
        if (missing := max(source, target) + 1 - size) > 0:
            fst.add_states(missing)
            size += missing
        fst.add_arc(source, pynini.Arc(read, written, cost or free, target))
    for state, cost in finals.items():
        fst.set_final(state, cost)
    return fst


def label_encoder(fst: Fst) -> Any:
    """Makes one label of each arc's labels and weight, so that minimising leaves the weights where they are."""
    return load_pynini().EncodeMapper(fst.arc_type(), encode_labels=True, encode_weights=True)
