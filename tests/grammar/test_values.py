import pytest

from commandasr.grammar.lists.values import MAX_NUMERAL_WAYS, MAX_VALUE_WORDS


@pytest.fixture(scope="module")
def grammar(load):
    return load("""
        intents:
          Call: ["call {name}", "call {anyone}"]
          Start: {data: [{sentences: ["start {name}", "start {name} and {name}"], requires_context: {area: Hall}}]}
          Stop:
            data:
              - {sentences: ["stop {name}"], requires_context: {area: Hall}}
              - {sentences: ["stop {name}"], requires_context: {area: Den}}
        lists:
          anyone: {wildcard: true}
    """)


def sam(out, **context):
    return {"in": "Sam", "out": out, "context": context}


def name_in(grammar, values, text, context=None):
    reading = grammar.with_list("name", values).match(text, context)
    return reading and reading.slots.get("name", "free text")


@pytest.mark.parametrize(
    ("values", "text", "name"),
    [
        (["C", "C#"], "call C#", "C#"),
        (["C#", "C"], "call c!", "C"),
        (["C", "C#"], "call c", "C"),
        (["C", "C#"], "call c sharp", "C#"),
        (["C#", "C"], "call c sharp", "C#"),
        (["Net", ".NET"], "call .net", ".NET"),
        (["Net", ".NET"], "call Net", "Net"),
        (["Net", ".NET"], "call net", None),
        ([".NET", "Net"], "call net", None),
        (["lamp two", "Lamp 2"], "call lamp two", None),
        ([{"in": ".NET", "sounds_like": "dot net"}, "Net"], "call net", "Net"),
        (["C#", "C♭"], "call C", None),
        (["lamp two", "Lamp 2"], "call lamp 2", "Lamp 2"),
        (["Sam", "SAM", "Sam"], "call sam", "Sam"),
        ([sam("1"), sam("1")], "call sam", "1"),
        ([sam("1"), sam("2")], "call sam", None),
        ([sam("1", area="Den"), sam("2", area="Hall")], "call sam", None),
        ([sam("1", area="Den"), sam("2", area="Hall")], "stop sam", None),
        ([sam("1", area="Den"), sam("2", area="Hall")], "start sam", "2"),
    ],
)
def test_values_that_are_said_alike(grammar, values, text, name):
    assert name_in(grammar, values, text) == name


def test_the_search_listens_for_a_sharp(load, accepts):
    grammar = load("intents: {Play: ['play {note}']}\nlists: {note: [C#, B♭]}")
    assert accepts(grammar, "play c sharp") and accepts(grammar, "play b flat") and not accepts(grammar, "play c")


def test_an_ambiguous_text_is_a_candidate_with_a_reason(grammar):
    twins = grammar.with_list("name", [sam("1"), sam("2")])
    assert twins.nearest("call sam").intent == "Call"
    assert "said alike" in twins.departure("call sam").obstacles[0]


@pytest.mark.parametrize(
    ("text", "name"), [("start lamp", "lamp"), ("start sam", None), ("start sam and fan", None), ("start fan", "fan")]
)
def test_speech_and_text_agree_on_the_callers_context(grammar, accepts, text, name):
    values, context = ["lamp", sam("1", area="Den"), {"in": "fan", "context": {"area": "Hall"}}], {"area": "Hall"}
    assert name_in(grammar, values, text, context) == name
    assert accepts(grammar.with_list("name", values), text, context=context) == bool(name)


@pytest.mark.parametrize(
    ("value", "spoken"),
    [
        ("room 101", "room one hundred one"),
        ("room 101", "room one oh one"),
        ("room 101", "room one zero one"),
        ("room 101", "room a hundred and one"),
        ("room 320", "room three twenty"),
        ("2024", "twenty twenty four"),
        ("2024", "two thousand and twenty four"),
        ("1900", "nineteen hundred"),
        ("1905", "nineteen oh five"),
        ("007", "oh oh seven"),
        ("Bedroom - 2", "bedroom two"),
    ],
)
def test_ways_to_say_a_numeral(grammar, accepts, value, spoken):
    context = {"area": "Hall"}
    assert name_in(grammar, [value], f"start {spoken}", context) == value
    assert name_in(grammar, [value], f"start {value}", context) == value
    assert accepts(grammar.with_list("name", [value]), f"start {spoken}", context=context)


@pytest.mark.parametrize(
    ("value", "typed", "name"),
    [("25", "20-5", None), ("20-5", "20 5", "20-5"), ("5", "- 5", None), ("B-12", "B-12", "B-12")],
)
def test_typed_numerals_keep_their_value(grammar, value, typed, name):
    assert name_in(grammar, [value], f"start {typed}", {"area": "Hall"}) == name


def test_numeral_variants_stay_within_the_limits(grammar):
    (ways,) = grammar.with_list("name", ["101 " * 33]).lists["name"].spoken
    assert 1 < len(ways) <= MAX_NUMERAL_WAYS
    assert max(map(len, ways)) == MAX_VALUE_WORDS


def test_numerals_written_apart_can_fill_two_slots(load):
    grammar = load('intents: {Score: ["score {0..30:ours} {0..30:theirs}"], Wait: ["wait {0..30:hours} 1/2 hours"]}')
    assert grammar.match("score 20-5").slots == {"ours": 20, "theirs": 5}
    assert grammar.match("wait 2 1/2 hours").slots == {"hours": 2}
