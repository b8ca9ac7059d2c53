import itertools
import math

import pytest

from commandasr.errors import GrammarError
from commandasr.grammar import Grammar, load_grammar

REFUSED = {
    "FSTGrammarTest.gram": "not JSGF",
    "importtest.gram": "<other>",
    "jsgf.gram": "<simple>",
    "Ideas.gram": "<S> -> <NP> -> <CP> -> <S>",
    "sphinx_mode.gram": "sphinx_mode.gram:1:12",
    "music.gram": "<play_music>",
    "weather_mini.gram": "<USER.nomean_begin>",
    "system_settings_min.gram": "<fuzzy.*>",
    "test9.gram": "<WILDCARD>",
}


def test_other_projects_grammars_load_or_are_refused_with_the_cause(data):
    refused = {}
    for path in (data / "jsgf").rglob("*.gram"):
        try:
            grammar = load_grammar(path)
        except GrammarError as error:
            refused[path.name] = str(error)
            continue
        assert grammar.match("") is None
        assert math.isinf(grammar.automaton.final[0])
        assert [bool(grammar.match(" ".join(words))) for words in grammar.sample(5, seed=0)] == [True] * 5
    assert refused.keys() == REFUSED.keys()
    assert all(cause in refused[name] for name, cause in REFUSED.items())


def test_examples_are_tests_of_their_rule(data):
    failed = set()
    for name in ("integers.gram", "times.gram"):
        source = load_grammar(data / "jsgf/cmusphinx__sphinx4/live/jsgf" / name).source
        grammars = {rule: Grammar.compile(source.only_rule(rule)) for rule in {one.rule for one in source.examples}}
        failed |= {one.say for one in source.examples if not grammars[one.rule].match(one.say)}
    # These are spelt differently in the rules: "forty" and "p m".
    assert failed == {"fourty", "fourty two", "fourty nine", "twelve thirty seven pm"}


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ("lock | open", "lock", "block"),
        ("delete <file>; <file> = notes", "delete notes", "notes"),
        ("cancel | <digit>+ please; <digit> = one | two", "two one please", "two cancel"),
        ("go (up | down) now | halt", "halt", "go up halt"),
        ("New York+", "new york york", "new york new york"),
        ('"New York"+', "new york new york", "new york york"),
        ("a <NULL> b | c <VOID>", "a b", "c"),
        ("/0/ no | / 3.1e1f / yes", "yes", "no"),
        ("stop | go and <main>", "go and go and stop", "go and"),
        ("public /* no */ import // no\n grammar /** no */", "public import grammar", "public no import grammar"),
        ("note <DICTATION>", "note buy eggs", "note"),
        ("<house.a-b> and/or; <a-b> = x", "x and or", "x"),
    ],
)
def test_what_a_rule_matches(jsgf, rule, good, bad):
    grammar = jsgf(f"public <main> = {rule};")
    assert grammar.match(good).intent == "main"
    assert grammar.match(bad) is None


@pytest.mark.parametrize(
    ("rule", "text", "slots", "tags"),
    [
        ("go to (New York | Paris) {city}", "go to new york", {"city": "New York"}, []),
        ("set [the (red | blue) {colour}] timer", "set timer", {}, []),
        ("delete [all] {scope=all}", "delete", {}, []),
        ("up {step=1} {unit = a notch}", "up", {"step": 1, "unit": "a notch"}, []),
        ("dial ((one | two) {digit})+", "dial two", {"digit": ["two"]}, []),
        ("(one | two) {digit} [<main>]", "two one", {"digit": ["two", "one"]}, []),
        ("note <DICTATION> {text}", "note Buy eggs?", {"text": "Buy eggs"}, []),
        (r"a { x.y = 1; } {\}} b {}", "a b", {}, [" x.y = 1; ", "}", ""]),
        ("打开 (微博|微信) {app}", "打开微信", {"app": "微信"}, []),
    ],
)
def test_tags(jsgf, rule, text, slots, tags):
    reading = jsgf(f"public <main> = {rule};").match(text)
    assert (reading.slots, reading.tags) == (slots, tags)


def test_weights_are_normalised(jsgf):
    grammar = jsgf("public <answer> = /30/ yes | /1/ no;")
    arcs = grammar.automaton
    costs = {
        arcs.words[word]: cost + arcs.final[to]
        for word, to, cost in zip(arcs.word, arcs.target, arcs.cost, strict=True)
    }
    assert costs == pytest.approx({"yes": math.log(31 / 30), "no": math.log(31)}, abs=1e-4)
    assert 10 < grammar.sample(1000, seed=0).count(["no"]) < 60


def test_only_the_importing_grammar_has_intents(jsgf):
    polite = "grammar polite; import <house.*>; public <start> = please <word>; <word> = do;"
    grammar = jsgf(
        "import <polite.*>; public <on> = <start> <word>; public <off> = <polite.start> not; <word> = it;",
        polite=polite,
    )
    assert grammar.intents == ("on", "off")
    assert grammar.match("please do it").intent == "on"
    assert grammar.match("please do not").intent == "off"


def test_a_folder_with_packages(tmp_path):
    (tmp_path / "com" / "acme").mkdir(parents=True)
    (tmp_path / "com/acme/colours.gram").write_text("grammar com.acme.colours; public <colour> = red;")
    (tmp_path / "verbs.gram").write_text("grammar verbs; public <verb> = paint;")
    (tmp_path / "main.jsgf").write_text("import <verbs.verb>; public <paint> = <verb> <com.acme.colours.colour>;")
    grammar = load_grammar(tmp_path)
    assert grammar.intents == ("paint",)
    assert grammar.match("paint red")


def test_a_declared_encoding_and_locale(load):
    grammar = load("#JSGF V1.0 ISO8859-5 ru;\ngrammar a;\npublic <on> = включи 2;".encode("iso8859-5"), "a.gram")
    assert grammar.match("Включи два").intent == "on"


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("public <a> = <colur>;\n<colour> = red;", '3:14: there is no rule <colur>; did you mean "colour"?'),
        ("public <a> = x | ;", '3:18: unexpected ";"'),
        ("public <a> = x\npublic <b> = y;", '4:12: unexpected "="'),
        ("public <a> = (x", "3:16: something is missing"),
        ("public <a> = /2/ x | y;", "3:14: /2/ weighs only some"),
        ("public <a> = /0/ x | /0/ y;", "one must be above zero"),
        ("public <a> = x;\n<a> = y;", "4:1: <a> is already defined on line 3"),
        ("public <a> = <a> x | y;", "<a> -> <a>"),
        ("public <NULL> = x;", "can't be defined"),
        ("<a> = x;", "no sentences"),
        ("import <one.secret>; public <a> = x;", "<secret> is private"),
        ("import <one.*>; import <two.*>; public <a> = <b>;", "write <one.b> or <two.b>"),
    ],
)
def test_mistakes_are_located(jsgf, refusal, rules, message):
    assert message in refusal(jsgf, rules, one="public <b> = x; <secret> = y;", two="public <b> = z;")


def test_long_choices_in_a_row_stay_small(jsgf):
    words = ["".join(letters) for letters in itertools.product("abcdefghijklmnopq", repeat=3)]
    grammar = jsgf(f"public <call> = <name> {{first}} <name> {{last}}; <name> = {' | '.join(words)};")
    assert len(grammar.automaton.word) == 2 * len(words)
    assert grammar.match("abc qqq").slots == {"first": "abc", "last": "qqq"}
