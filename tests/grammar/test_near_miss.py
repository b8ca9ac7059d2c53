import pytest


def summary(reading):
    return reading and (reading.intent, reading.slots, " ".join(reading.words[index] for index in reading.unmatched))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("turn on the oven light", ("SetLight", {"state": "on"}, "oven")),
        ("please turn the wine cellar lights off", ("SetLight", {"state": "off"}, "wine cellar")),
        ("turn on the refrigerator", ("SetDevice", {"state": "on"}, "refrigerator")),
        ("flip on the kitchen light", ("SetLight", {"state": "on", "room": "kitchen"}, "flip")),
        ("do not open the garage", ("SetCover", {"motion": "open", "cover": "garage door"}, "do not")),
        ("lock the front door tomorrow", ("SetLock", {"action": "lock", "door": "front door"}, "tomorrow")),
        ("set the office thermostat to", ("SetTemperature", {"room": "office"}, "")),
        ("how tall is a giraffe", None),
        ("the light of the moon fell on the sleeping village", None),
        ("the", None),
        ("please", None),
        ("", None),
    ],
)
def test_home(home, text, expected):
    assert home.match(text) is None
    assert summary(home.nearest(text)) == expected


@pytest.mark.parametrize(
    ("text", "slots", "unmatched"),
    [
        ("a latte with a bit of oat milk", {"coffeeDrink": "latte"}, "a bit of oat milk"),
        ("brew a mocha with oat milk and sugar", {"coffeeDrink": "mocha", "sugarAmount": "sugar"}, "oat milk"),
        ("give me a large flat white with cream", {"size": "large", "milkAmount": "cream"}, "flat white"),
        ("can I get a nine ounce latte", {"coffeeDrink": "latte"}, "nine ounce"),
    ],
)
def test_unknown_values_leave_their_slot_empty(coffee, text, slots, unmatched):
    assert summary(coffee.nearest(text)) == ("orderDrink", slots, unmatched)


def test_a_tag_on_unmatched_words_fills_no_slot(jsgf):
    grammar = jsgf("public <fly> = book (two {seats=2}) seats to (new york {city=ny} | paris {city=paris});")
    assert summary(grammar.nearest("book two seats to new jersey")) == ("fly", {"seats": 2}, "jersey")
    assert summary(grammar.nearest("book six seats to paris")) == ("fly", {"city": "paris"}, "six")


def test_free_text_is_kept_but_is_no_evidence(load):
    grammar = load("intents: {Add: ['put {item} on my list'], Any: ['{item} now']}\nlists: {item: {wildcard: true}}")
    assert summary(grammar.nearest("put paprika on my shelf")) == ("Add", {"item": "paprika"}, "shelf")
    assert grammar.nearest("how tall is a giraffe") is None


def test_switched_off_intents_are_no_candidates(home):
    assert home.nearest("do not open the garage", intents=["ActivateScene"]) is None
