"""What a recognition gives."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Kind = Literal["command", "partial", "speech", "silence"]


@dataclass(frozen=True)
class Word:
    word: str
    start: float | None  # seconds; None for typed text
    end: float | None
    source: str  # grammar, ngram or spelled
    slot: str | None
    confidence: float


@dataclass(frozen=True)
class Candidate:
    """What may have been meant. It is for asking back, never for acting on."""

    intent: str
    slots: dict[str, Any]
    unmatched: str


@dataclass(frozen=True)
class Alternative:
    text: str
    confidence: float
    candidate: Candidate | None


@dataclass(frozen=True)
class Result:
    """Only a `command` has an `intent` and `slots`, so code that acts on them never acts on a guess."""

    kind: Kind
    intent: str | None = None
    slots: dict[str, Any] = field(default_factory=dict)
    text: str = ""
    confidence: float = 1.0
    candidate: Candidate | None = None
    words: list[Word] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    slot_confidence: dict[str, float] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
