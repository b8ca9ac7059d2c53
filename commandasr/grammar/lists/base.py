"""What every kind of list offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from commandasr.grammar.automaton import Automaton
from commandasr.grammar.conditions import Context
from commandasr.grammar.network import Call
from commandasr.text import Token


class Found(NamedTuple):
    end: int
    value: Any
    context: Context | None = None
    written: str = ""  # as its list has it
    typed_only: bool = False  # aloud, the value has other words than these


def seams(tokens: Sequence[Token]) -> set[int]:
    """Where, inside these words, one numeral gives way to another: no one number reaches across."""
    return {index for index, token in enumerate(tokens) if index and token.after_numeral}


class SlotList(ABC):
    context_keys: frozenset[str] = frozenset()  # the keys that its values can bring to the context

    @abstractmethod
    def read(self, call: Call, tokens: Sequence[Token], start: int) -> Iterable[Found]:
        """Each value that the words from `start` on begin with."""

    @abstractmethod
    def automaton(self, call: Call) -> Automaton | None:
        """The ways to say a value, or None for free text."""


class FreeText(SlotList):
    def read(self, call: Call, tokens: Sequence[Token], start: int) -> Iterable[Found]:
        """The first word only: the matcher adds the rest one by one, which keeps its work linear."""
        return [Found(start + 1, None)]

    def automaton(self, call: Call) -> None:
        return None
