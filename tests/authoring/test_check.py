import itertools

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from commandasr.acoustic.alphabet import Alphabet
from commandasr.authoring import checking, overlaps
from commandasr.authoring.graphs import Graphs
from commandasr.composite import Speller
from commandasr.grammar import load_grammar


def kinds(found):
    return [row["kind"] for row in found[:-1]]


def test_an_error_shows_its_place_its_text_and_a_suggestion(run, rows, write):
    path = write("intents:\n  On: [turn on <ligth>]\nexpansion_rules:\n  light: lamp\n")
    finding, _ = rows("check", path, status=1)
    assert (finding["file"], finding["line"], finding["column"]) == (str(path), 2, 16)
    assert 'did you mean "light"?' in finding["message"]
    assert run("check", path, status=1).output.splitlines()[1:3] == [f"  | {finding['text']}", f"  | {' ' * 15}^"]
    assert "no such file" in run("check", path.with_name("lost.yaml"), status=2).stderr


def test_a_comma_or_a_slash_that_was_meant_as_a_choice(rows, write):
    path = write("intents: {A: ['turn (on, off) the light'], B: [start/stop the fan], C: ['well, go (up|down)']}")
    assert kinds(rows("check", path)) == ["false-choice"] * 2
    assert kinds(rows("check", write("context: {expressions: {A: ['go [left, right]']}}"))) == []


def test_warnings_fail_only_when_strict(run, rows, write):
    path = write("intents: {Go: ['go to {rooms}', stop]}\nlists: {room: [hall]}\nexpansion_rules: {spare: word}")
    found = rows("check", path)
    assert kinds(found) == ["undefined-list", "unused-rule"]
    assert 'did you mean "room"?' in found[0]["message"]
    run("check", path, "--strict", status=1)
    assert kinds(rows("check", path, "--lists", write("rooms: [den]", "lists.yaml"))) == ["unused-rule"]


def test_counts(rows, write):
    counts = rows("check", write("intents: {Go: ['[please] go {way}', stop]}\nlists: {way: [up, down, far off]}"))
    assert counts[-1]["counts"].items() >= {"intents": 1, "templates": 2, "values": 3, "words": 7, "paths": 7}.items()
    assert rows("check", write("intents: {Go: [go on+]}"))[-1]["counts"]["paths"] is None


def test_one_shared_sentence_among_a_million_is_found_with_both_its_templates(rows, write):
    path = write("""
        intents:
          Dial:
            - hang up
            - call {number}
          Rescue:
            - help
            - call nine one one {service}
        lists:
          number: {digits: 6}
          service: [police, two two two]
    """)
    finding, _ = rows("check", path, status=1)
    assert (finding["kind"], finding["line"]) == ("shared-sentence", 4)
    assert f'"call nine one one two two two" is a sentence of Dial and of Rescue ({path}:7:7)' in finding["message"]


def test_a_value_may_end_inside_another_lists_value(rows, write):
    path = write("intents: {A: ['{x} lamp on'], B: ['{y} on']}\nlists: {x: [desk, hall], y: [desk fan, hall lamp]}")
    assert '"hall lamp on" is a sentence of' in rows("check", path, status=1)[0]["message"]


def test_free_text_that_covers_a_sentence_is_a_warning(rows, write):
    found = rows("check", write("intents: {Play: ['play {song}'], Next: [play next]}\nlists: {song: {wildcard: true}}"))
    assert kinds(found) == ["free-text-overlap"]
    assert "Next wins" in found[0]["message"]


@pytest.mark.parametrize(("second", "shared"), [("[den, loft]", False), ("[loft, hall]", True)])
def test_sentences_are_shared_only_if_one_context_allows_both(rows, write, second, shared):
    path = write(f"""
        intents:
          A: {{data: [{{sentences: [go], requires_context: {{area: [porch, hall]}}}}]}}
          B: {{data: [{{sentences: [go], requires_context: {{area: {second}}}}}]}}
    """)
    assert kinds(rows("check", path, status=shared)) == ["shared-sentence"] * shared


def test_a_search_that_gives_up_says_so(rows, monkeypatch):
    monkeypatch.setattr(overlaps, "MAX_STEPS", 10)
    assert "unfinished" in kinds(rows("check", "home"))


templates = st.lists(st.sampled_from(["a", "b", "[a]", "(a|b)", "{x}", "{y}"]), min_size=1, max_size=3).map(" ".join)
values = st.lists(st.sampled_from(["a", "b", "a a", "a b", "b a"]), min_size=1, max_size=3, unique=True)


@settings(max_examples=150)
@given(templates, templates, values, values)
def test_the_search_for_shared_sentences_agrees_with_trying_every_one(tmp_path_factory, one, other, x, y):
    path = tmp_path_factory.mktemp("shared") / "two.yaml"
    path.write_text(yaml.safe_dump({"intents": {"A": [one], "B": [other]}, "lists": {"x": x, "y": y}}))
    grammar = load_grammar(path)
    texts = (" ".join(words) for length in range(1, 7) for words in itertools.product("ab", repeat=length))
    shared = any(grammar.match(text, intents=["A"]) and grammar.match(text, intents=["B"]) for text in texts)
    search = overlaps.OverlapSearch(grammar, Graphs(grammar.automaton, grammar.callees), {})
    assert bool(search.overlaps()) == shared


def test_words_that_sound_alike_are_reported_only_where_they_change_the_meaning(rows, write):
    path = write("intents: {Lock: ['lock the door[s]'], Unlock: [unlock the door], Paint: [block out the sun]}")
    finding, _ = rows("check", path)
    assert finding["kind"] == "sound-alike"
    assert '"lock the door" (Lock)' in finding["message"] and '"unlock the door" (Unlock)' in finding["message"]


def test_values_that_sound_alike_are_found_in_a_long_list(write):
    names = [f"{a}a{b}i{c}o{d}" for a, b, c, d in itertools.product("bfklmnrst", repeat=4)]
    grammar = load_grammar(write("intents: {Call: ['call {name}']}")).with_list("name", ["Steven", *names, "Stephen"])
    assert any('"Stephen" sounds like "Steven"' in each.message for each in checking.check(grammar, {}).findings)


def test_every_word_that_the_model_cannot_spell_is_named(rows, write):
    path = write("intents:\n  Go: ['go {place}', вперёд]\nlists:\n  place: [Café, 東, {in: 西, sounds_like: she}]")
    assert kinds(rows("check", path)) == []
    found = rows("check", path, "--model", "small", status=1)[:-1]
    assert [(row["line"], row["message"].split('"')[1]) for row in found] == [(2, "вперёд"), (4, "東")]


def test_a_word_may_need_tokens_of_several_letters():
    speller = Speller(Alphabet(("", " qu", " s", "it"), 0))
    assert [speller.can_spell(word) for word in ("quit", "sit", "suit")] == [True, True, False]


@pytest.mark.parametrize("name", ["home", "timers", "media"])
def test_shipped_grammars_have_no_errors(rows, name):
    assert rows("check", name)[-1]["errors"] == 0


def test_a_mistyped_range_is_recognised(rows, write):
    assert "{1..10:slot}" in rows("check", write("intents: {Go: ['go to {1-10:level}']}"))[0]["message"]
