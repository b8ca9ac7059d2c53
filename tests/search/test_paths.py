"""Where the best path goes, on frame scores made by hand."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from commandasr.acoustic.model import AcousticModel
from commandasr.acoustic.speech import Scores
from commandasr.errors import GrammarError
from commandasr.modes import Mode
from commandasr.ngram import train
from commandasr.recognition.engine import Engine
from commandasr.recognition.meaning import Reader
from commandasr.recognition.verdict import verdict
from commandasr.search import Beams, Decoder, FrameCosts
from commandasr.weights import Weights
from tests.search.toy import composite, frames

GRAMMAR = """
intents:
  Switch: ["turn {state} [the] {room} light"]
  Lock: [lock]
  Note: ["note {text}"]
  NoteNothing: [note nothing]
  Timer: ["set [the {colour}] timer"]
lists:
  state: [on, off]
  room: [hall, den]
  colour: [red]
  text: {wildcard: true}
skip_words: [please]
"""
SENTENCES = ["turn on the oven light", "don't turn on the hall light", "how tall is the block", "buy eggs please"]
WORDS = "turn on off the hall den light lock note nothing set red timer please oven don't how tall is block buy eggs"
TOKENS = [*(f" {word}" for word in WORDS.split()), " ", *"abcdefghijklmnopqrstuvwxyz"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return composite(tmp_path_factory.mktemp("toy"), GRAMMAR, SENTENCES, TOKENS)


def said(model, *pieces):
    """A string stands for its words, each heard clearly."""
    heard = [each for piece in pieces for each in ([f" {w}" for w in piece.split()] if type(piece) is str else piece)]
    return frames(model, *heard)


def best(model, *pieces):
    path = next(model.decode(said(model, *pieces)).paths())
    return path.in_grammar, " ".join(f"{word.text}:{word.source[0]}" for word in model.words(path.steps))


def result(model, *pieces, nbest=1, intents=None):
    log_probs = said(model, *pieces)
    lattice = model.decode(log_probs, model.graph_ending_at(model.grammar.final_costs(None, intents)))
    scores = Scores(log_probs, np.arange(len(log_probs)) / 10, 0.1)
    return verdict(model, lattice, scores, Reader(model.grammar, None, intents), nbest)


NO_SWAP = Weights(swap=0)
DOUBTFUL = [{" tall": 0.6, " hall": 0.4}]


@pytest.mark.parametrize("mode", [Mode.PARALLEL, Mode.EXCLUSIVE, Mode.GRAMMAR])
def test_the_path_stays_in_the_grammar_when_that_scores_higher(model, mode):
    stayed = best(replace(model, mode=mode), "turn on the", DOUBTFUL, "light")
    assert stayed == (True, "turn:g on:g the:g hall:g light:g")


def test_the_ngram_alone_takes_what_sounded_likeliest(model):
    assert best(replace(model, mode=Mode.NGRAM), "how", DOUBTFUL) == (False, "how:n tall:n")


def test_the_path_backs_off_for_an_unknown_value_and_returns(model):
    cheap_return = replace(model, weights=replace(model.weights, comeback=0, choice=0, first_backoff=20))
    assert best(cheap_return, "turn on the oven light") == (False, "turn:g on:g the:g oven:n light:g")


def test_exclusive_mode_goes_on_in_the_ngram_alone(model):
    weights = replace(model.weights, comeback=0, choice=0, first_backoff=20)
    exclusive = replace(model, weights=weights, mode=Mode.EXCLUSIVE)
    assert best(exclusive, "turn on the oven light") == (False, "turn:g on:g the:g oven:n light:n")
    assert best(exclusive, "note buy eggs") == (True, "note:g buy:n eggs:n")


def test_grammar_mode_makes_a_command_of_anything(model):
    assert result(replace(model, mode=Mode.GRAMMAR), "block").intent == "Lock"


def test_a_near_miss_keeps_its_other_slots_and_has_no_intent(model):
    heard = result(model, "turn on the oven light")
    assert (heard.kind, heard.intent, heard.slots) == ("partial", None, {})
    assert (heard.candidate.intent, heard.candidate.slots) == ("Switch", {"state": "on"})


@pytest.mark.parametrize("text", ["block", "how tall is the block", "note", "turn on", "hall light", "please"])
def test_these_are_not_commands_and_keep_their_text(model, text):
    heard = result(model, text)
    assert (heard.intent, heard.text) == (None, text)


@pytest.mark.parametrize("place", range(5))
@pytest.mark.parametrize("sureness", [0.8, 0.99])
def test_a_clearly_heard_word_is_never_skipped(model, place, sureness):
    words = ["turn", "on", "hall", "light"]
    cheap_to_skip = [{" don't": sureness, "": 1 - sureness}]
    assert result(model, " ".join(words[:place]), cheap_to_skip, " ".join(words[place:])).intent is None


def test_a_clearly_heard_ending_is_never_skipped(model):
    assert result(model, "turn on hall", [{"s": 0.95, "": 0.05}], "light").intent is None


@pytest.mark.parametrize(("sureness", "kind"), [(0.99, "partial"), (0.7, "command")])
def test_a_word_is_overruled_only_if_some_of_it_is_unclear(tmp_path, sureness, kind):
    grammar = "intents: {Call: ['call {name}']}\nlists: {name: [christine]}"
    tokens = [" call", " christin", "a", "e", "o"]
    model = composite(tmp_path, grammar, ["call christina", "call christine"], tokens, NO_SWAP)
    assert result(model, "call", [" christin", {"a": sureness, "o": 0.997 - sureness, "e": 0.003}]).kind == kind


@pytest.mark.parametrize(
    ("doubtful", "rest", "kind"),
    [
        ({" ninety": 0.66, " nine": 0.001, " x": 0.3}, [" percent"], "partial"),
        ({" night": 0.66, " nine": 0.001, " x": 0.3}, [" percent"], "command"),
        ({" ninety": 0.5, " nine": 0.5}, [" percent"], "command"),
        (" nine", [{" not": 0.7, "": 0.3}, " percent"], "partial"),
        (" nine", [{" night": 0.7, "": 0.3}, " percent"], "command"),
    ],
)
def test_another_number_or_a_negation_needs_less_evidence_than_another_word(tmp_path, doubtful, rest, kind):
    words = ["dim", "nine", "ninety", "night", "not", "percent", "x"]
    model = composite(tmp_path, "intents: {Dim: [dim nine percent]}", words, [f" {word}" for word in words], NO_SWAP)
    assert result(model, "dim", [doubtful, *rest]).kind == kind


def test_one_swapped_word_needs_less_evidence(tmp_path):
    model = composite(tmp_path, "intents: {Call: [call maria]}", ["call", "marie"], [" call", " maria", " marie"])
    heard = "call", [{" marie": 0.85, " maria": 0.15}]
    kinds = [result(replace(model, weights=replace(model.weights, swap=swap)), *heard).kind for swap in (0, 10)]
    assert kinds[0] == "command" != kinds[1]


@pytest.mark.parametrize(("words", "noise", "intent"), [(7, 1, "Go"), (7, 0, None), (2, 1, None)])
def test_noise_lets_a_long_command_overrule_more(tmp_path, words, noise, intent):
    spoken = ["aa", "bb", "cc", "dd", "ee", "ff"][: words - 1]
    tokens = [f" {word}" for word in [*spoken, "hall", "tall"]]
    model = composite(tmp_path, f"intents: {{Go: [{' '.join(spoken)} hall]}}", [*spoken, "tall"], tokens, NO_SWAP)
    engine = Engine(AcousticModel.external(["<blk>", *tokens], 0, 0.08), model)
    log_probs = said(model, " ".join(spoken), [{" tall": 0.99, " hall": 0.008}])
    assert engine.decode(Scores(log_probs, np.arange(len(log_probs)), 1, noise), Reader(model.grammar)).intent == intent


def test_a_faint_trace_of_a_word_is_skipped(model):
    assert result(model, [{" don't": 0.3, "": 0.7}], "turn on hall light").intent == "Switch"


def test_declared_skip_words_are_skipped(model):
    assert result(model, "please turn on please the den light please").slots == {"state": "on", "room": "den"}


def test_a_word_in_no_vocabulary_is_spelled(model):
    assert best(model, "how", [" ", *"zyx"]) == (False, "how:n zyx:s")


def test_free_text_comes_from_the_ngram_and_a_literal_sentence_beats_it(model):
    assert result(model, "note buy", [" ", *"zyx"]).slots == {"text": "buy zyx"}
    assert result(model, "note nothing").intent == "NoteNothing"


def test_an_optional_slot_is_filled_only_on_evidence(model):
    unsure = [{"": 0.9, " the": 0.1}, {"": 0.9, " red": 0.1}]
    assert result(model, "set", unsure, "timer").slots == {}


def test_sensitivity_moves_the_decision(model):
    between = [{" block": 0.9, " lock": 0.01, "": 0.09}]
    assert [result(replace(model, sensitivity=level), between).intent for level in (0, 1)] == [None, "Lock"]


def test_an_intent_that_is_switched_off_is_only_speech(model):
    assert result(model, "lock", intents=["Lock"]).intent == "Lock"
    assert result(model, "lock", intents=["Timer"]).kind == "speech"


def test_alternatives_are_other_meanings_and_share_the_confidence(model):
    heard = result(model, "turn", [{" on": 0.8, " off": 0.2}, {" the": 0.5, "": 0.5}], "den light", nbest=2)
    [other] = heard.alternatives
    assert (heard.slots["state"], other.candidate.slots["state"]) == ("on", "off")
    assert 0.5 < heard.confidence < 0.99 and other.confidence < 0.5
    assert heard.words[1].confidence < heard.words[-1].confidence


def test_a_tie_between_two_commands_is_neither(model):
    heard = result(model, "turn", [{" on": 0.52, " off": 0.48}], "den light")
    assert (heard.kind, heard.intent, heard.candidate.slots["state"]) == ("partial", None, "on")


def test_many_wordings_of_one_command_do_not_hide_its_rival(tmp_path):
    grammar = "intents: {Switch: ['(turn|set) {state} [the] [hall] (light|lock)']}\nlists: {state: [on, off]}"
    doubts = [{" turn": 1, " set": 1}, {" on": 0.6, " off": 0.4}, {" the": 1, "": 1}, {" hall": 1, "": 1}]
    assert result(composite(tmp_path, grammar, SENTENCES, TOKENS), doubts, [{" light": 1, " lock": 1}]).intent is None


def test_a_tie_within_free_text_only_lowers_confidence(model):
    heard = result(model, "note", [{" tall": 1, " block": 1}])
    assert heard.intent == "Note" and heard.confidence < 0.6


def test_each_ngram_gets_its_own_numbers_for_the_grammars_words(model):
    other = replace(model, ngram=train([["light"]]))
    assert model.graph.end_word.max() > other.graph.end_word.max() == other.ngram.index["light"]


@pytest.mark.parametrize(("text", "more"), [("lock", False), ("turn on hall light", False), ("note eggs", True)])
def test_whether_a_command_could_go_on(model, text, more):
    assert model.could_go_on(model.decode(said(model, text))) == more


def test_a_word_that_the_tokens_cannot_spell_is_named(model):
    with pytest.raises(GrammarError, match=r'spell "кухня".*list "room"'):
        _ = replace(model, grammar=model.grammar.with_list("room", ["Café", "кухня"])).graph


def test_a_new_list_is_the_only_part_that_is_spelled_again(model):
    _ = model.graph
    before = set(model.spelled[model.ngram].values())
    changed = replace(model, grammar=model.grammar.with_list("room", ["Café Søren"]))
    assert result(changed, "turn on", [" ", *"cafe", " ", *"soren"], "light").slots["room"] == "Café Søren"
    assert len(set(changed.spelled[model.ngram].values()) - before) == 1


def test_frames_may_come_in_pieces_and_the_trace_grows(model):
    costs = model.frame_costs(said(model, *["how tall is the block"] * 2000))
    whole, pieces = (Decoder(model.graph, model.ngram.arrays, Beams(most_active=8)) for _ in range(2))
    first_room = len(whole.lattice().trace)
    whole.feed(costs)
    for piece in zip(np.array_split(costs.token, 37), np.array_split(costs.gap, 37), strict=True):
        pieces.feed(FrameCosts(*piece))
    assert next(whole.lattice().paths()) == next(pieces.lattice().paths())
    assert len(next(whole.lattice().paths()).steps) == 10_000 and len(whole.lattice().trace) > first_room


def test_a_large_grammar_cannot_crowd_out_the_fallback(model):
    crowded = replace(model, grammar=model.grammar.with_list("room", [a + b for a in "aeiouxyz" for b in "aeiouxyz"]))
    mumble = [dict.fromkeys(["", " ", *"aeiouxyz"], 1)] * 3
    _, fallback = crowded.decode(said(crowded, "turn on", mumble, "light"), beams=Beams(most_active=4)).sides()
    assert fallback.endings


def test_threads_share_a_composite(model):
    texts, found = ["turn on the den light", "how tall is the block"] * 4, {}
    threads = [threading.Thread(target=lambda t=t: found.update({t: result(model, t).text})) for t in texts]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == {text: text for text in texts}
