import pytest
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def grammar(load):
    return load("""
        intents:
          A: ["big {big:n}", "real {real:n}", "place {place:n}", "pin {pin:n}", "wait {wait:n}", "at {at:n}"]
          B: ["step {-2100..9000,7:n}"]
        lists:
          big: {range: {from: 0, to: 10000000}}
          real: {range: {from: -20, to: 50, decimals: 2}}
          place: {range: {from: 1, to: 2000, type: ordinal}}
          pin: {digits: {min: 3, max: 4}}
          wait: {duration: true}
          at: {time: true}
    """)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("big a hundred and five", 105),
        ("big fifteen hundred and one", 1501),
        ("big two hundred and five thousand and six", 205_006),
        ("big ten million", 10_000_000),
        ("big ten million one", None),
        ("big twenty twenty", None),
        ("big one thousand and", None),
        ("real twelve point five", 12.5),
        ("real minus zero point oh five", -0.05),
        ("real negative three and a half", -3.5),
        ("real 50.00", 50),
        ("real 50.01", None),
        ("real -20.5", None),
        ("real 1.234", None),
        ("place one hundred and twenty first", 121),
        ("place 1002nd", 1002),
        ("place twenty", None),
        ("pin oh double four two", "0442"),
        ("pin 4921", "4921"),
        ("pin 00 20", "0020"),
        ("pin one two", None),
        ("pin 12345", None),
        ("wait half an hour", 1800),
        ("wait an hour and a half", 5400),
        ("wait 2.5 minutes", 150),
        ("wait one hour twenty minutes and five seconds", 4805),
        ("wait three quarters of an hour", 2700),
        ("wait five seconds one hour", None),
        ("at seven oh five p m", "19:05"),
        ("at 12:30 a.m.", "00:30"),
        ("at quarter to twelve pm", "11:45"),
        ("at ten to one", "12:50"),
        ("at five to midnight", "23:55"),
        ("at half past eleven at night", "23:30"),
        ("at nineteen thirty am", None),
        *((f"real {text}", -5) for text in ("–5", "(-5)", "- 5", "−5", "—5", "=-5")),
        *((f"real{text}", None) for text in ("-5", "- 5", " -(5)", " 20,5", " 20-5", " 20/5", " 20 5", " 1.5 5")),
        ("big 1000 5", None),
        ("big 100 and 5", None),
        ("big 2 million", 2_000_000),
        ("real 2 point 5", 2.5),
        ("pin 55-12", "5512"),
        ("wait 20-5 minutes", None),
        ("wait 1 hour 30 minutes", 5400),
        ("wait 2 and 1/2 hours", 9000),
        ("at 7 30 pm", "19:30"),
        ("at 7 20 5", None),
    ],
)
def test_spoken_variants(grammar, accepts, text, value):
    reading = grammar.match(text)
    assert repr(reading and reading.slots["n"]) == repr(value)
    if not any(character.isdigit() for character in text):
        assert accepts(grammar, text) == (value is not None)


@given(st.integers(-2200, 9100) | st.integers(0, 10_100_000))
def test_a_range_holds_exactly_its_numbers(grammar, number):
    for name, numbers in {"big": range(10_000_001), "step": range(-2100, 9001, 7)}.items():
        reading = grammar.match(f"{name} {number}")
        assert (reading and reading.slots) == ({"n": number} if number in numbers else None)


@given(st.times())
def test_typed_clock_times_come_back(grammar, time):
    assert grammar.match(f"at {time:%H:%M}").slots == {"n": f"{time:%H:%M}"}


def test_automata_grow_with_digits(grammar):
    assert len(grammar.callees[grammar.callee_names.index("big")].final) < 100


def test_whatever_the_search_can_say_has_a_value(grammar):
    assert all(grammar.match(" ".join(words)) for words in grammar.sample(1000, seed=0))
