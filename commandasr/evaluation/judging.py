"""A result against its clip's label."""

import json
import math
import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from commandasr.evaluation.clips import Clip, folded
from commandasr.result import Result
from commandasr.text import words_of

NUMBER = re.compile(r"[-+]?\d{1,18}(\.\d*|,\d\d?)?(e[-+]?\d+)?")  # not "1,000", which could be 1 or 1000
CLOCK = re.compile(r"(\d\d?):(\d\d)(?::00)?")


class Outcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"  # a command, and not the one that was given
    MISSED = "missed"
    FALSE_ACCEPT = "false_accept"
    REJECTED = "rejected"  # rightly


def judge(result: Result, clip: Clip, language: str = "en") -> Outcome | None:
    """None if the clip has no label. `clip` comes from `label_clips`, which spells its intent as the grammar does."""
    if not clip.labelled:
        return None
    if clip.intent is None:
        return Outcome.FALSE_ACCEPT if result.kind == "command" else Outcome.REJECTED
    if result.kind != "command":
        return Outcome.MISSED
    is_right = result.intent == clip.intent and not slot_errors(clip.slots, result.slots, language)
    return Outcome.RIGHT if is_right else Outcome.WRONG


def slot_errors(label: Mapping[str, Any], heard: Mapping[str, Any], language: str = "en") -> list[tuple[str, Any, Any]]:
    """The name, the label's value and the value heard, of each slot that differs. An absent value is None."""
    names = {folded(name): name for name in heard}
    wanted = {name if name in heard else names.get(folded(name), name): value for name, value in label.items()}
    pairs = ((name, wanted.get(name), heard.get(name)) for name in {**wanted, **heard})
    return [(name, value, other) for name, value, other in pairs if not same_value(value, other, language)]


def same_value(label: Any, value: Any, language: str = "en") -> bool:
    """Whether `label`, perhaps typed in a spreadsheet, stands for a slot's `value`. The value's type decides how."""
    if label is None or value is None:
        return label is value
    if isinstance(value, list | dict):
        return _same_items(_parsed(label), value, language)
    typed = folded(label)
    if isinstance(value, bool):
        return typed == folded(value)
    if isinstance(value, int | float) and NUMBER.fullmatch(typed):
        return math.isclose(float(typed.replace(",", ".")), value, rel_tol=1e-14)
    if (clock := CLOCK.fullmatch(typed)) and value == f"{int(clock[1]):02}:{clock[2]}":
        return True
    return typed == folded(value) or " ".join(words_of(typed, language)) == value  # free text comes as spoken words


def _same_items(label: Any, value: list[Any] | dict[str, Any], language: str) -> bool:
    if isinstance(value, dict):
        return isinstance(label, dict) and not slot_errors(label, value, language)
    items = label if isinstance(label, list) else [label]
    return len(items) == len(value) and all(same_value(a, b, language) for a, b in zip(items, value, strict=True))


def _parsed(label: Any) -> Any:
    try:
        return json.loads(label) if isinstance(label, str) and label.startswith(("[", "{")) else label
    except (ValueError, RecursionError):
        return label
