"""A test utterance, and what should come of it."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from commandasr.grammar import Grammar
from commandasr.grammar.syntax import suggestion

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Clip:
    audio: Path | None = None  # None: `text` is spoken by a synthetic voice
    text: str | None = None  # None: not known; empty: nothing is said
    intent: str | None = None  # None: not a command, or not labelled
    slots: Mapping[str, Any] = field(default_factory=dict)
    labelled: bool = True
    context: Mapping[str, Any] = field(default_factory=dict)
    place: str = ""  # the manifest's file and line


def label_clips(clips: Iterable[Clip], grammar: Grammar, context: Mapping[str, Any] | None = None) -> list[Clip]:
    """The clips in the same order, as tests of this grammar. `context` goes under each clip's own.

    What a label leaves out comes from the grammar's reading of the text. An intent that the grammar lacks is not a
    command. A clip that is not a command, but whose text the grammar matches, can't be judged and loses its label.
    """
    intents = {folded(name): name for name in grammar.intents}
    unknown: Counter[str] = Counter()
    settled = []
    for clip in clips:
        clip = replace(clip, context={**(context or {}), **clip.context})
        reading = grammar.match(clip.text, clip.context) if clip.text else None
        if clip.intent and clip.intent not in grammar.intents:
            if folded(clip.intent) not in intents:
                unknown[clip.intent] += 1
            clip = replace(clip, intent=intents.get(folded(clip.intent)))
        if not clip.labelled and clip.text is not None:
            clip = replace(clip, intent=reading.intent if reading else None, labelled=True)
        if not clip.intent:
            clip = replace(clip, slots={}, labelled=clip.labelled and not reading)
        elif reading and reading.intent == clip.intent and not clip.slots:
            clip = replace(clip, slots=reading.slots)
        settled.append(clip)
    for name, count in unknown.items():
        advice = suggestion(name, grammar.intents, "they are not commands here")
        logger.warning("The grammar has no intent %r, which labels %d of the clips; %s", name, count, advice)
    return settled


def folded(label: Any) -> str:
    """Without the differences that typing makes: case, spacing and full-width forms."""
    return " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
