"""A grammar as states and labelled arcs, and the labels other than words."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from commandasr.grammar.conditions import Condition

START = 0


@dataclass(frozen=True)
class Call:
    """Says one value of a list."""

    list_name: str
    prefix: str = ""  # letters joined to the value, as in `{name}'s`
    suffix: str = ""
    conditions: tuple[Condition, ...] = ()  # on the value's context
    slot: str | None = None
    repeated: bool = False


@dataclass(frozen=True)
class Ending:
    """The last label of every sentence."""

    block: int
    lists: frozenset[str] = frozenset()  # those whose values might bring the context that the block requires


class Mark:
    """A label that is not spoken. Marks are the output side of the grammar."""


@dataclass(frozen=True)
class OpenSlot(Mark):
    pass


@dataclass(frozen=True)
class CloseSlot(Mark):
    slot: str
    value: Any  # None: what was said since the slot opened
    repeated: bool


@dataclass(frozen=True)
class Written(Mark):
    """How the author wrote the words just said."""

    text: str


@dataclass(frozen=True)
class Tag(Mark):
    text: str


@dataclass
class Network:
    """An acceptor whose sentences finish with an `Ending` arc. The label None is epsilon."""

    size: int = 1
    arcs: list[tuple[int, Hashable, int, float]] = field(default_factory=list)  # source, label, target, cost

    def new_state(self) -> int:
        self.size += 1
        return self.size - 1

    def link(self, source: int, target: int) -> None:
        self.arcs.append((source, None, target, 0))

    def extend(self, state: int, *labels: Hashable, cost: float = 0) -> int:
        """Add a chain of arcs through new states, and return the last."""
        for label in labels:
            self.arcs.append((state, label, state := self.new_state(), cost))
        return state
