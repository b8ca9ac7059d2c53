"""The numbers that balance the grammar, the n-gram and the audio, and the file that keeps tuned ones."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import yaml
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from commandasr.errors import InputError
from commandasr.grammar.readers.yaml_data import parse_yaml, read_yaml

FORMAT_VERSION = 2
STRICTEST = 8.0  # how much cheaper a backoff is at sensitivity 0 than at 0.5
# What a version 1 file means by a weight that it leaves out. Its own weights were balanced against these.
VERSION_1_DEFAULTS = {
    "doubt": 1.8,
    "blank": 1.5,
    "contradiction": 6.5,
    "overruling": 0.0,
    "ngram": 0.53,
    "spelling": 0.8,
    "choice": 0.85,
    "backoff": 7.3,
    "first_backoff": 6.7,
    "noise": 0.0,
    "eagerness": 8.0,
    "swap": 0.0,
    "comeback": 3.0,
    "lead": 1.5,
    "accepted": {"slope": 0.68, "bias": -0.9},
}

Cost = Annotated[float, Field(ge=0, le=100)]
Shift = Annotated[float, Field(ge=-100, le=100)]


class Site(NamedTuple):
    """A place in a grammar, named so that it keeps its meaning when the grammar is edited."""

    intent: str  # empty where several intents share the place, and in a list
    rule: str  # the list that the place is in, if any
    word: str  # a word, `{list}`, or empty at the start


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Adjustment:
    shift: Shift
    intent: str = ""
    rule: str = ""
    word: str = ""

    @property
    def site(self) -> Site:
        return Site(self.intent, self.rule, self.word)


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Calibration:
    """confidence = logistic(slope * the search's log-odds + bias)"""

    slope: Cost
    bias: Shift

    def confidence(self, log_odds: float) -> float:
        return (1 + math.tanh((self.slope * log_odds + self.bias) / 2)) / 2


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Weights:
    """Each is in nats, or scales a cost that is."""

    doubt: Cost = 1.35  # how much less a frame counts for each nat of entropy in the frames around
    blank: Shift = 1.9  # for each blank frame, since CTC drops tokens in noise
    contradiction: Cost = 8.0  # for another token where the start of a word was clearly heard
    overruling: Cost = 18.0  # for other tokens where all of a word was clearly heard, shared among its tokens
    skip: Cost = 12.0  # for passing over a word, or a word's ending, that was heard
    ngram: Cost = 0.62  # scales the n-gram's costs
    spelling: Cost = 1.0  # for each letter of a word that is in no vocabulary
    choice: Cost = 1.0  # scales the log of the number of ways on from a grammar state
    backoff: Shift = 8.5  # for leaving the grammar after a word
    first_backoff: Shift = 6.6  # for leaving it at the start
    noise: Cost = 8.0  # added to both for a long utterance in a loud room
    eagerness: Cost = 14.0  # added to both at sensitivity 1
    swap: Cost = 4.0  # taken off a rival that is the best command with one word swapped for another real word
    comeback: Cost = 7.4  # for returning to it
    free_text: Cost = 1.0  # for entering a free-text slot
    rescoring: Annotated[float, Field(ge=0, le=2)] = 1.0  # the rescorer's share of a word's cost
    lead: Cost = 1.0  # how far a command must be ahead of the next likeliest command
    accepted: Calibration = Calibration(0.55, -1.1)  # for commands
    rejected: Calibration = Calibration(0.28, 1.0)  # for the other kinds
    backoff_after: tuple[Adjustment, ...] = ()  # added to the backoff of the states that follow a word
    words: tuple[Adjustment, ...] = ()  # added to a word's own cost

    def at_sensitivity(self, sensitivity: float) -> "Weights":
        return self.with_backoffs_raised((2 * sensitivity - 1) * (self.eagerness if sensitivity > 0.5 else STRICTEST))

    def with_backoffs_raised(self, shift: float) -> "Weights":
        backoff, first = (min(100, max(0, cost + shift)) for cost in (self.backoff, self.first_backoff))
        return replace(self, backoff=backoff, first_backoff=first)

    def to_yaml(self) -> str:
        fields = TypeAdapter(Weights).dump_python(self, mode="json")
        for name in ("backoff_after", "words"):
            fields[name] = [{key: value for key, value in each.items() if value != ""} for each in fields[name]]
        document = {"version": FORMAT_VERSION, **fields}
        return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, allow_unicode=True)


def read_weights(path: str | Path) -> Weights:
    return _from_document(read_yaml(Path(path)), path)


def parse_weights(content: bytes, path: Path) -> Weights:
    return _from_document(parse_yaml(content, path), path)


def _from_document(document: Any, where: object) -> Weights:
    if not isinstance(document, dict) or "version" not in document:
        raise InputError(f"{where}: not a weights file: it has no `version`; `commandasr tune` writes one")
    if (version := document.pop("version")) == "1":
        document = VERSION_1_DEFAULTS | document
    elif version != str(FORMAT_VERSION):
        raise InputError(
            f"{where}: its format is version {version}, and this release reads up to {FORMAT_VERSION}; upgrade"
        )
    try:
        return TypeAdapter(Weights).validate_python(document)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = "no such weight" if fault["type"] == "unexpected_keyword_argument" else fault["msg"].lower()
        place = getattr(fault["input"], "place", where)
        raise InputError(f"{place}: {'.'.join(map(str, fault['loc']))}: {cause}") from error
