"""What the static graphs share: pynini, and how their symbols are numbered."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from commandasr.errors import CommandAsrError

Fst = Any  # pynini's type stubs are incomplete
Arc = tuple[int, int, int, float, int]  # source, input, output, cost, target
EPSILON = 0
UNKNOWN_WORD = "<unk>"


def load_pynini() -> Any:
    try:
        return import_module("pynini")
    except ImportError as error:
        raise CommandAsrError(
            "static graphs need pynini, which PyPI has for x86-64 Linux only. "
            "Install it with `conda install -c conda-forge pynini`"
        ) from error


def make_fst(arcs: Iterable[Arc], finals: dict[int, float]) -> Fst:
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


def token_label(token: int) -> int:
    return token + 1


def auxiliary_symbols(count: int) -> list[str]:
    """Kaldi's disambiguation symbols, which follow the words or the tokens in their table."""
    return [f"#{number}" for number in range(count)]
