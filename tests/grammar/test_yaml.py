import json
import re
from pathlib import Path

import pytest

from commandasr.files import shipped
from commandasr.grammar import load_grammar, read_lists
from commandasr.grammar.readers.schema import json_schema

MANUAL = (Path(__file__).parents[2] / "docs" / "grammars.md").read_text(encoding="utf-8")


def failures(grammar):
    assert grammar.source.examples
    readings = [(example, grammar.match(example.say, example.context)) for example in grammar.source.examples]
    return [
        (example.say, reading)
        for example, reading in readings
        if (reading and reading.intent) != example.intent or (reading and example.slots not in (None, reading.slots))
    ]


@pytest.mark.parametrize("name", ["home", "timers", "media"])
def test_shipped_grammars_pass_their_tests(name):
    grammar = load_grammar(name)
    assert failures(grammar) == []
    assert {example.intent for example in grammar.source.examples} == {*grammar.intents, None}
    assert not grammar.unused_rules
    assert not grammar.undefined_lists
    assert min(map(len, grammar.sample(500, seed=0))) > 1


@pytest.mark.parametrize(("kind", "text"), re.findall(r"```(yaml|jsgf)\n(.*?)```", MANUAL, re.S))
def test_the_manuals_grammars_pass_their_tests(load, kind, text):
    assert failures(load(text, f"manual.{kind}")) == []


def test_the_shipped_json_schema_is_current():
    assert json.loads((shipped("grammars") / "grammar.schema.json").read_text()) == json_schema()


def test_unquoted_values_stay_as_typed(load):
    grammar = load("language: en\nintents: {A: ['say {x}']}\nlists: {x: [on, off, no, true, null, 1.10, 007, 3]}")
    said = ["on", "off", "no", "true", "null", "one point one zero", "zero zero seven", "three"]
    values = [grammar.match(f"say {words}").slots["x"] for words in said]
    assert values == ["on", "off", "no", "true", "null", "1.10", "007", 3]
    assert {type(value) for value in values} == {str, int}


def test_repeats_and_weights_are_plain_text_in_the_long_form(load):
    grammar = load("intents: {A: {data: [{sentences: ['watch disney+ on/off *']}]}}")
    assert grammar.match("watch Disney plus on off")
    assert not grammar.match("watch disney disney on off")


def test_a_folder_shares_lists_and_rules(tmp_path):
    (tmp_path / "_common.yaml").write_text(
        "lists: {room: [hall]}\nexpansion_rules: {go: (go|walk), idle: x, den: 'den[s]'}"
    )
    (tmp_path / "a.yaml").write_text("intents: {Go: ['<go> to {room}']}\nlists: {room: {values: [<den>]}}")
    (tmp_path / "b.YML").write_text("intents: {Go: {data: [{sentences: ['enter {room}'], lists: {room: [attic]}}]}}")
    grammar = load_grammar(tmp_path)
    texts = ["walk to hall", "go to dens", "enter attic", "enter hall", "go to attic"]
    assert [bool(grammar.match(text)) for text in texts] == [True, True, True, False, False]
    assert list(grammar.unused_rules) == ["idle"]


def test_a_file_of_lists(tmp_path, home):
    (tmp_path / "lists.yaml").write_text("name: [Lava Lamp, {in: telly, out: 7}]")
    grammar = home.with_list("name", read_lists(tmp_path / "lists.yaml")["name"])
    assert grammar.match("turn on the telly").slots["name"] == 7
    assert "lists.yaml:1:8" in grammar.written_form("lava")


FILES = {
    "a.yaml": "# café\nintents:\n  Order:\n    - I'd like {drink}\n\nlists:\n  drink:\n    - Ann's café\n",
    "a.gram": "#JSGF V1.0 UTF-8;\ngrammar a;\n\npublic <Order> = I'd like\n  (Ann's café) {drink};\n",
}
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.replace("'", "’").encode("cp1252"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "trailing tabs": lambda text: text.replace("\n", "\t\n").encode(),
    "curly apostrophes": lambda text: text.replace("'", "’").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "decomposed accents": lambda text: text.replace("é", "e\u0301").encode(),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("way", SAVED_AS)
def test_files_as_people_save_them(load, name, way):
    reading = load(SAVED_AS[way](FILES[name]), name).match("I'd like Ann's café")
    assert (reading.intent, reading.slots) == ("Order", {"drink": "Ann's café"})


INTENT = "intents:\n  A: [go]\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("intnets:\n  A: [go]", '1:1: unknown key "intnets"; did you mean "intents"?'),
        ("intents:\n  A:\n    data:\n      - sentence: [go]", '4:9: unknown key "sentence"; did you mean "sentences"?'),
        (INTENT + "  A: [stop]", '3:3: the key "A" is already on line 2'),
        (INTENT + "lists:\n  n:\n    range: {from: 1}", '5:12: "range" needs the key "to"'),
        (INTENT + "lists:\n  n:\n    range: {from: 1, to: many}", '5:26: "to" has "many"'),
        (INTENT + "lists:\n  n: {range: {from: 9, to: 1}}", "4:3: the range from 9 to 1"),
        (INTENT + "lists:\n  n: {wildcard: true, values: [a]}", "give it one of"),
        (INTENT + "lists:\n  n: [a, '???']", '4:10: the value "???" has no words to say'),
        (
            "intents:\n  A:\n    - go <dir>\nexpansion_rules: {dirs: up}",
            '3:10: there is no rule <dir>; did you mean "dirs"?',
        ),
        ("intents:\n  A:\n    - 'go (up]'", '3:14: unexpected "]" in "go (up]"'),
        ("intents:\n  A:\n    - go {1..:n}", '3:10: "{1..:n}" is no range'),
        ("intents:\n  A:\n    - [the] light", "needs quotes"),
        ("intents:\n  A:\n    - {item}", "needs quotes"),
        ("intents:\n  A:\n    - /2/ go\n    - stop", "weigh all or none"),
        ("intents:\n\tA: [go]", "spaces, not tabs"),
        ("intents: !!python/object/apply:os.getcwd []", "tag"),
        ("language: English\n" + INTENT, "no language code"),
        ("context:\n  expressions:\n    A: [$rom:room]\n  slots: {room: [hall]}", 'did you mean "room"?'),
        ("language: ｅｎ\n" + INTENT, "no language code"),
        ("language:\n" + INTENT, "fill it in"),
        ("```yaml\n" + INTENT, "backticks"),
        ("", "no sentences"),
        ("just some words", "a mapping was expected"),
        (b"\x00\x01\x02", "not a text file"),
    ],
)
def test_mistakes_are_located(load, refusal, text, message):
    assert message in refusal(load, text)


def test_a_missing_grammar(refusal):
    assert 'did you mean "timers"?' in refusal(load_grammar, "timer")
