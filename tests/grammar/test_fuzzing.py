"""Damaged files either work or are refused with a place: never any other exception."""

import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from commandasr.errors import GrammarError

MANUAL = (Path(__file__).parents[2] / "docs" / "grammars.md").read_text(encoding="utf-8")
GRAMMARS = re.findall(r"```(yaml|jsgf)\n(.*?)```", MANUAL, re.S)
DEBRIS = [
    *"()[]{}<>|;:,+*/\\\"'@$&#-.~0 \n\t\x00",
    "",
    "/0/",
    "null",
    "{}",
    "[]",
    "<<: ",
    "&a ",
    "*a",
    "1e999",
    "---\n",
]
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(DEBRIS)), min_size=1, max_size=2)


@settings(max_examples=150)
@given(st.sampled_from(GRAMMARS), EDITS)
def test_damaged_grammars(load, original, edits):
    kind, text = original
    for where, length, debris in edits:
        start = int(where * len(text))
        text = text[:start] + debris + text[start + length :]
    try:
        grammar = load(text, f"damaged.{kind}")
    except GrammarError as error:
        assert f"damaged.{kind}" in str(error)
        return
    for words in grammar.sample(3, seed=0):
        reading = grammar.match(" ".join(words)) or grammar.nearest(" ".join(words))
        assert reading is None or len(reading.word_slots) == len(reading.words)
