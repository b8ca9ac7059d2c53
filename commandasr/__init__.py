"""Offline voice commands: a grammar and an n-gram in one search."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from commandasr.errors import AudioError, CommandAsrError, GrammarError, InputError, ModelError, NgramError
from commandasr.result import Alternative, Candidate, Result, Word

if TYPE_CHECKING:
    from commandasr.acoustic.model import AcousticModel
    from commandasr.recognizer import Recognizer

__all__ = [
    "AcousticModel",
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

# ONNX Runtime reports to its maker unless this is set before it is imported, and we promise to stay offline.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# These are imported when they are first wanted, so that `--help` answers at once.
_HEAVY = {"AcousticModel": "commandasr.acoustic.model", "Recognizer": "commandasr.recognizer"}


def __getattr__(name: str) -> Any:
    if name not in _HEAVY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HEAVY[name]), name)
