"""Offline voice commands: a grammar and an n-gram in one search."""

from typing import TYPE_CHECKING, Any

from commandasr.errors import AudioError, CommandAsrError, GrammarError, InputError, ModelError, NgramError
from commandasr.result import Alternative, Candidate, Result, Word

if TYPE_CHECKING:
    from commandasr.recognizer import Recognizer

__all__ = [
    "Alternative",
    "AudioError",
    "Candidate",
    "CommandAsrError",
    "GrammarError",
    "InputError",
    "ModelError",
    "NgramError",
    "Recognizer",
    "Result",
    "Word",
]


def __getattr__(name: str) -> Any:
    """The grammar compiler is imported when it is first wanted, so that `--help` answers at once."""
    if name != "Recognizer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from commandasr.recognizer import Recognizer

    return Recognizer
