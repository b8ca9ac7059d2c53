import pytest

from commandasr.grammar import read_lists
from tests.grammar.explosions import EXPLOSIONS

# The real ones take seconds to reach.
LOWER_LIMITS = {
    "unfolding.MAX_STEPS": 60_000,
    "minimising.openfst.MAX_ARCS": 50_000,
    "readers.expanding.MAX_CHARACTERS": 1_000_000,
    "minimising.openfst.MAX_STATES": 20_000,
    "transducer.MAX_ARCS": 50_000,
    "lists.MAX_RANGE_PHRASES": 3_000,
}


@pytest.mark.parametrize("name", EXPLOSIONS)
def test_limits_are_named(load, refusal, monkeypatch, name):
    for constant, value in LOWER_LIMITS.items():
        monkeypatch.setattr(f"commandasr.grammar.{constant}", value)
    suffix, text, words = EXPLOSIONS[name]
    message = refusal(load, text, f"house.{suffix}")
    assert "limit" in message and words in message


def test_a_new_list_is_not_copied_past_the_limit(load, refusal, monkeypatch):
    monkeypatch.setattr("commandasr.grammar.lists.MAX_COPIED_VALUES", 3)
    grammar = load("intents: {A: ['(un|re){name}']}")
    assert grammar.with_list("name", ["do"]).match("redo")
    assert "copies" in refusal(grammar.with_list, "name", ["do", "tie"])


def test_a_file_with_no_end(refusal):
    assert "limit of 20 MB" in refusal(read_lists, "/dev/zero")
