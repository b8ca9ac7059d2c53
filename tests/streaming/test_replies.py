"""What the server says, and how it follows its files. No sockets."""

import logging
from functools import partial

import hassil
import pytest
import yaml

from commandasr import GrammarError, InputError, Recognizer, Result
from commandasr.serving.reloading import Reloader, read_areas
from commandasr.serving.service import Service


class TextOnly(Recognizer):
    def load(self):
        pass


@pytest.fixture
def grammar(tmp_path, player_yaml):
    (tmp_path / "player.yaml").write_text(player_yaml)
    return tmp_path / "player.yaml"


@pytest.fixture
def service(grammar):
    return Service(Recognizer(grammar), {}, {})


@pytest.mark.parametrize(
    "text",
    [
        "turn on the kitchen light",
        "Please, turn on the kitchen light!",
        "turn on the living please room light",
        "set the volume to twenty please one",
        "turn on the porchlight",
        "put down muffin the list",
        "turn off the lights",
        "water the plants",
    ],
)
def test_rejected_speech_never_comes_back_as_text_that_hassil_accepts(service, player_yaml, text):
    intents = hassil.Intents.from_dict(yaml.safe_load(player_yaml))
    assert hassil.recognize(text, intents, intent_context={"area": "Garden"})
    assert service.transcript(Result("partial", text=text), {}, commands_only=False).text == ""


def test_words_that_could_be_either_of_two_names_are_not_passed_on(grammar):
    recognizer = Recognizer(grammar)
    recognizer.set_list("name", ["lamp two", "Lamp 2"])
    heard = recognizer.match("turn on the lamp two light")
    assert heard.kind == "partial"
    assert Service(recognizer, {}, {}).transcript(heard, {}, commands_only=False).text == ""


@pytest.mark.parametrize("text", ["turn on the oven light", "do not stop", "how tall is a giraffe", "please"])
def test_other_speech_is_passed_on(service, text):
    assert service.transcript(Result("speech", text=text), {}, commands_only=False).text == text
    assert service.transcript(Result("speech", text=text), {}, commands_only=True).text == ""


@pytest.mark.parametrize(
    ("value", "said", "written"),
    [
        ("Lamp 2", "lamp two", "Lamp 2"),
        ("Hall", "hall", "hall"),
        ({"in": "Hue", "sounds_like": "hugh"}, "hugh", "Hue"),
        ({"in": "big", "out": "light.ceiling"}, "big", "big"),
    ],
)
def test_names_come_back_as_home_assistant_spells_them(service, value, said, written):
    service.recognizer.set_list("name", [value])
    command = service.recognizer.match(f"turn on the {said} light")
    assert service.transcript(command, {}, commands_only=True).text == f"turn on the {written} light"


def settle(files):
    files.check()
    files.check()
    return files.service


def understands(service, text, **sender):
    return service.intent(text, sender).event().type == "intent"


def test_changed_files_are_reloaded_and_broken_ones_are_not(grammar, tmp_path, caplog):
    lists, areas = tmp_path / "lists.yaml", tmp_path / "areas.yaml"
    lists.write_text("name: [attic]")
    areas.write_text("")
    files = Reloader(grammar, partial(TextOnly, grammar), lists, areas, {})
    first = files.service
    assert settle(files) is first

    lists.write_text("name: [cellar]")
    areas.write_text("abc: Garden")
    files.check()
    assert files.service is first  # they may be half written
    second = settle(files)
    assert understands(second, "turn on the cellar light") and not understands(second, "turn on the attic light")
    assert understands(second, "water the plants", device_id="abc")
    assert understands(first, "turn on the attic light")

    good = grammar.read_text()
    for path, broken, mended in [(lists, "name: [loft]\nnome: [x]", ""), (grammar, "intents: [", good)]:
        before = files.service
        path.write_text(broken)
        assert settle(files) is settle(files) is before
        assert understands(before, "stop") and not understands(before, "turn on the loft light")
        path.write_text(mended)
        assert understands(settle(files), "turn on the porch light")
    assert [record.levelno for record in caplog.records if "not reloaded" in record.message] == [logging.ERROR] * 2

    grammar.write_text(good.replace("[stop]", "[halt]"))
    assert understands(settle(files), "halt")
    grammar.unlink()
    assert understands(settle(files), "halt")


def test_an_imported_grammar_is_watched(tmp_path):
    main, rooms = tmp_path / "main.gram", tmp_path / "rooms.gram"
    main.write_text("#JSGF V1.0; grammar main; import <rooms.room>; public <Go> = go to the <room>;")
    rooms.write_text("#JSGF V1.0; grammar rooms; public <room> = hall;")
    files = Reloader(main, partial(TextOnly, main), None, None, {})
    rooms.write_text("#JSGF V1.0; grammar rooms; public <room> = attic;")
    assert understands(settle(files), "go to the attic")


def test_an_import_with_no_rules_yet_is_watched(tmp_path):
    main, middle = tmp_path / "main.gram", tmp_path / "middle.gram"
    main.write_text("#JSGF V1.0; grammar main; import <middle.*>; public <Go> = go;")
    middle.write_text("#JSGF V1.0; grammar middle;")
    files = Reloader(main, partial(TextOnly, main), None, None, {})
    first = files.service
    middle.write_text("#JSGF V1.0; grammar middle; public <room> = attic;")
    assert settle(files) is not first


def test_a_bad_map_of_areas_names_its_place(tmp_path):
    (path := tmp_path / "areas.yaml").write_text("a: Hall\nb: [Hall, Attic]")
    with pytest.raises(GrammarError, match=r"areas.yaml:2:1: .* one area"):
        read_areas(path)
    path.write_text("- Hall")
    with pytest.raises(InputError, match=r"areas.yaml: expected"):
        read_areas(path)
