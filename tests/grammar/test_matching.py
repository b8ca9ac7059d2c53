import json
import subprocess
import sys
from collections import Counter

import pytest


@pytest.fixture(scope="module")
def player(load):
    return load("""
        intents:
          Play: ["play {text}", "play {text} on {device}"]
          Next: [play next]
          Zebra: [the same]
          Aardvark: [the same]
          Huge: ["(a|b|c|d|e|f|g|h|i|j)+ end"]
          Call: ["call {person}'s phone"]
        lists:
          text: {wildcard: true}
          person: [Ann, Mary Jo]
          device: [CO2 sensor v1.5, Tom & Ann's (old) TV, Café, {in: "[the] (Back Room | den)", out: light.den}]
        skip_words: [please, could you]
    """)


@pytest.mark.parametrize(
    ("text", "intent", "slots"),
    [
        ("play next", "Next", {}),
        ("could you play please next please", "Next", {}),
        ("play Next Year, Baby?", "Play", {"text": "Next Year, Baby"}),
        ("play please please me", "Play", {"text": "please please me"}),
        ("please play 99 Balloons (live) please", "Play", {"text": "99 Balloons (live)"}),
        ("play x on co two sensor v one point five", "Play", {"text": "x", "device": "CO2 sensor v1.5"}),
        ("play x on tom and ann's old tv", "Play", {"text": "x", "device": "Tom & Ann's (old) TV"}),
        ("play x on CAFÉ", "Play", {"text": "x", "device": "Café"}),
        ("play x on the back room", "Play", {"text": "x", "device": "light.den"}),
        ("play x on back please room", "Play", {"text": "x on back please room"}),
        ("call Mary Jo’s phone", "Call", {"person": "Mary Jo"}),
        ("the same", "Aardvark", {}),
    ],
)
def test_readings(player, accepts, text, intent, slots):
    reading = player.match(text)
    assert (reading.intent, reading.slots) == (intent, slots)
    assert accepts(player, " ".join(reading.words))


@pytest.mark.parametrize("text", ["", "please", "play", "do not play next", "call ann phone"])
def test_no_reading(player, accepts, text):
    assert player.match(text) is None
    assert not accepts(player, text)


def test_long_repetitive_text(player):
    text = "play " + "on the den please " * 2000
    assert player.match(text).slots["device"] == "light.den"
    assert player.nearest(f"never {text}") is None


def test_each_word_knows_its_slot(home):
    reading = home.match("set the living room lights to 21%")
    assert reading.word_slots == [None, None, "room", "room", None, None, "brightness", "brightness", None]


def test_samples_are_seeded_and_even_across_intents(player):
    sentences = player.sample(600, seed=1, intents=["Play", "Next", "Huge"])
    assert sentences == player.sample(600, seed=1, intents=["Play", "Next", "Huge"])
    assert ["play", "<unk>"] in sentences
    assert min(Counter(player.match(" ".join(words)).intent for words in sentences).values()) > 160


def test_intents_can_be_switched_off(player, refusal):
    assert player.match("play next", intents=["Play"]).slots == {"text": "next"}
    assert player.match("play next", intents=[]) is None
    assert 'did you mean "Play"?' in refusal(player.final_costs, intents=["play"])


def test_coffee_orders_have_their_labelled_slots(coffee, data):
    for line in (data / "coffee" / "manifest.jsonl").read_text().splitlines():
        slots = json.loads(line)["slots"]
        drink = " ".join(slots.get(name, "") for name in ("roast", "size", "numberOfShots", "coffeeDrink"))
        extras = " and ".join(slots[name] for name in ("sugarAmount", "milkAmount") if name in slots)
        assert coffee.match(f"I'd like a {drink} {extras and 'with'} {extras}").slots == slots


@pytest.fixture(scope="module")
def devices(load):
    grammar = load("""
        intents:
          Open: {data: [{sentences: ["open {name}"], requires_context: {domain: [cover, valve]}}]}
          Lift: {data: [{sentences: ["lift {name}"], requires_context: {domain: cover}}]}
          Start: {data: [{sentences: ["start {name}"], excludes_context: {domain: cover}}]}
          Here: {data: [{sentences: ["lights {state}"], requires_context: {area: {slot: true}}}]}
        lists:
          state: [on, off]
    """)
    names = [{"in": "blind", "context": {"domain": "cover"}}, {"in": "fan", "context": {"domain": "fan"}}, "toy"]
    return grammar.with_list("name", names)


@pytest.mark.parametrize(
    ("text", "context", "slots"),
    [
        ("open blind", None, {"name": "blind"}),
        ("open fan", None, None),
        ("open toy", {"domain": "cover"}, {"name": "toy"}),
        ("open blind", {"domain": "fan"}, None),
        ("start fan", None, {"name": "fan"}),
        ("start toy", None, {"name": "toy"}),
        ("start blind", None, None),
        ("lights on", {"area": "Hall"}, {"state": "on", "area": "Hall"}),
        ("lights on", None, None),
    ],
)
def test_context(devices, accepts, text, context, slots):
    reading = devices.match(text, context)
    assert (reading and reading.slots) == slots
    assert accepts(devices, text, context=context) == bool(reading)


def test_a_value_that_lacks_a_required_key_needs_it_from_the_caller(devices):
    assert devices.match("open toy") is None


def test_views_with_the_same_values_are_one_object(devices):
    views = [callee for name, callee in zip(devices.callee_names, devices.callees, strict=True) if name == "name"]
    assert (len(views), len(set(views))) == (3, 2)


def test_a_live_list_changes_nothing_else(home, accepts):
    changed = home.with_list("name", ["Lava Lamp", {"in": "Xbox", "sounds_like": "ex box"}])
    assert changed.automaton is home.automaton
    assert [new is old for new, old in zip(changed.callees, home.callees, strict=True)] == [
        name != "name" for name in home.callee_names
    ]
    assert (
        changed.match("turn on the ex box").slots
        == changed.match("turn on the Xbox").slots
        == {"state": "on", "name": "Xbox"}
    )
    assert [accepts(changed, f"turn on the {name}") for name in ("ex box", "xbox", "lamp")] == [True, False, False]
    assert home.match("turn on the lamp")
    assert changed.written_form("ex").startswith('the value "Xbox" of the list "name"')
    assert "home.yaml:" in changed.written_form("dim")


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("names", [], 'did you mean "name"?'),
        ("name", "lamp", "expected a list"),
        ("name", [None], "nothing where text"),
        ("name", [{"out": 1}], 'needs the key "in"'),
        ("name", ["★"], '"★" has no words'),
    ],
)
def test_bad_live_lists(home, refusal, name, values, message):
    assert message in refusal(home.with_list, name, values)


def test_importing_leaves_pynini_alone():
    script = "import sys, commandasr.grammar; sys.exit('pynini' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
