"""Random grammars beside two oracles: regular expressions, and hassil."""

import itertools
import re

import hassil
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from commandasr.grammar import Grammar
from commandasr.grammar.minimising import in_python

SENTENCES = [" ".join(words) for length in range(5) for words in itertools.product("abc", repeat=length)]


def template_of(pairs):
    """Each expression is a pair: its template, and a regular expression over words that each end in a space."""

    def both(template, pattern, operands):
        return operands.map(lambda xs: (template.format(*(x[0] for x in xs)), pattern.format(*(x[1] for x in xs))))

    one, two = st.tuples(pairs), st.tuples(pairs, pairs)
    return st.one_of(
        both("({} {})", "{}{}", two),
        both("({} | {})", "(?:{}|{})", two),
        both("(/3/ {} | /1/ {})", "(?:{}|{})", two),
        both("[{}]", "(?:{})?", one),
        both("({}+)", "(?:{})+", one),
        both("({}*)", "(?:{})*", one),
    )


def expressions(leaves, more):
    words = [(word, f"{word} ") for word in "abc"]
    return st.recursive(st.sampled_from(words + leaves), lambda inner: template_of(inner) | more(inner), max_leaves=6)


JSGF = expressions(
    [("<NULL>", ""), ("<VOID>", "(?!)"), ("<DICTATION>", r"(?:\w )+"), ("<chain>", "(?:a )*b "), ('"a c"', "a c ")],
    lambda inner: st.tuples(inner, st.sampled_from(["x", "x=1", "a tag"])).map(
        lambda p: (f"({p[0][0]} {{{p[1]}}})", p[0][1])
    ),
)
SHORT_FORM = expressions(
    [("{pair}", "(?:a b |b )"), ("{text}", r"(?:\w )+"), ("{undefined}", "(?!)")],
    lambda inner: st.tuples(inner, inner).map(
        lambda p: (f"({p[0][0]};{p[1][0]})", f"(?:{p[0][1]}{p[1][1]}|{p[1][1]}{p[0][1]})")
    ),
)


def check(grammar, patterns, accepts):
    for sentence in SENTENCES:
        expected = [intent for intent, pattern in patterns.items() if re.fullmatch(pattern, f"{sentence} ")]
        reading = grammar.match(sentence)
        assert reading.intent in expected if reading else not expected, sentence
        assert accepts(grammar, sentence) == bool(expected), sentence
        assert bool(grammar.match(sentence, intents=["B"])) == ("B" in expected), sentence
        assert accepts(grammar, sentence, intents=["B"]) == ("B" in expected), sentence
        near = grammar.nearest(sentence)
        assert not near or near.words == sentence.split()
    assert all(grammar.match(" ".join(words)) for words in grammar.sample(5, seed=0, free_text="c"))


@settings(max_examples=50)
@given(JSGF, JSGF)
def test_jsgf_matches_what_a_regular_expression_does(jsgf, accepts, first, second):
    grammar = jsgf(f"public <A> = {first[0]}; public <B> = {second[0]}; <chain> = a <chain> | b;")
    check(grammar, {"A": first[1], "B": second[1]}, accepts)


@settings(max_examples=50)
@given(SHORT_FORM, SHORT_FORM)
def test_the_short_form_matches_what_a_regular_expression_does(load, accepts, first, second):
    file = {"intents": {"A": [first[0]], "B": [second[0]]}, "lists": {"pair": ["a b", "b"], "text": {"wildcard": True}}}
    check(load(yaml.safe_dump(file)), {"A": first[1], "B": second[1]}, accepts)


@settings(max_examples=25)
@given(JSGF, JSGF)
def test_minimising_in_python_keeps_the_sentences(jsgf, accepts, first, second):
    source = jsgf(
        f"public <A> = /3/ ({first[0]}) | /1/ <VOID>; public <B> = {second[0]}; <chain> = a <chain> | b;"
    ).source
    check(Grammar.compile(source, in_python), {"A": first[1], "B": second[1]}, accepts)


LONG_FORM = st.recursive(
    st.sampled_from(["on", "lamp", "lamp[s]", "(on|off)ward", "{room}", "{room:other}", "{level}"]),
    lambda inner: st.builds(str.format, st.sampled_from(["{} {}", "({}|{})", "[{}] {}", "({};{})"]), inner, inner),
    max_leaves=5,
)


@settings(max_examples=40)
@given(LONG_FORM)
def test_the_long_form_gives_a_reading_that_hassil_gives(load, template):
    file = {
        "language": "en",
        "intents": {"A": {"data": [{"sentences": [f"do {template} now"], "slots": {"room": "default"}}]}},
        "lists": {
            "room": {"values": ["hall", {"in": "[back] den", "out": "light.den"}]},
            "level": {"range": {"from": 20, "to": 22}},
        },
    }
    grammar, intents = load(yaml.safe_dump(file)), hassil.Intents.from_dict(file)
    for words in grammar.sample(5, seed=0):
        for text in (" ".join(words), " ".join(words[:1] + words[2:])):
            theirs = [{n: e.value for n, e in one.entities.items()} for one in hassil.recognize_all(text, intents)]
            ours = grammar.match(text)
            assert ours.slots in theirs if ours else not theirs, text
