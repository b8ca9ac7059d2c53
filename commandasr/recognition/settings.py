"""What a recognizer was asked for, kept until the first audio makes it load."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from commandasr.modes import Mode
from commandasr.weights import Weights

if TYPE_CHECKING:
    from commandasr.acoustic.model import AcousticModel
    from commandasr.composite.rescoring import WordCost


@dataclass(frozen=True)
class Settings:
    model: "str | Path | AcousticModel"
    lm: str | Path | None
    lexicon: str | Path | None
    rescore: "str | Path | WordCost | None"
    weights: Weights
    mode: Mode
    sensitivity: float
    threads: int | None
    providers: Sequence[str]
