import shutil

import pytest

from commandasr import Recognizer
from commandasr.bundle import open_bundle


@pytest.fixture(scope="module")
def home_bundle(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "home"
    run("compile", "home", "-o", path, "--model", "small")
    return path


def test_a_bundle_gives_the_results_of_its_source(home_bundle, home, examples, no_pynini, caplog):
    recognizer = Recognizer(home_bundle, model="small")
    for clip in ("command.wav", "near-miss.wav"):
        assert recognizer.recognize(examples / clip) == home.recognize(examples / clip)
    assert recognizer.bundle.weights is None
    assert not caplog.records
    recognizer.set_list("room", ["oven"])
    assert recognizer.match("turn on the oven light").slots["room"] == "oven"
    assert recognizer.recognize(examples / "near-miss.wav").slots["room"] == "oven"


def test_a_version_1_bundle_still_opens(version1, run, examples, no_pynini):
    assert "7 of 7 passed" in run("test", version1).output
    recognizer = Recognizer(version1, model="small")
    assert recognizer.recognize(examples / "command.wav").slots == {"state": "on", "room": "kitchen"}
    composite = recognizer.load().composite
    assert composite.weights.backoff == 7
    assert len(composite.ngram.words) == 15


@pytest.mark.parametrize("command", [["check"], ["sample"], ["draw", "--intent", "Paint"], ["explain", "call ann"]])
def test_the_tools_take_a_bundle(version1, run, no_pynini, command):
    assert run(command[0], version1, *command[1:]).stdout


def test_a_graph_that_does_not_fit_the_source_is_never_used(edited, no_pynini, caplog):
    def reword(members):
        members["source/house.yaml"] = members["source/house.yaml"].replace(b"- note {", b"- jot down {")

    recognizer = Recognizer(edited(reword))
    assert recognizer.match("jot down eggs").intent == "Note"
    assert recognizer.match("note eggs").intent is None
    assert "compiled again" in caplog.text


def test_compiling_a_bundle_again_keeps_what_is_not_replaced(version1, run, tmp_path):
    (tmp_path / "lists.yaml").write_text("room: [den]")
    (tmp_path / "weights.yaml").write_text("version: 1\nbackoff: 9")
    options = "--model", "small", "--lists", tmp_path / "lists.yaml", "--weights", tmp_path / "weights.yaml"
    for name in ("one", "two"):
        run("compile", version1, "-o", tmp_path / name, *options)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()
    bundle = open_bundle(tmp_path / "one")
    assert bundle.grammar.match("call bob") and bundle.grammar.match("turn on den light")
    assert (bundle.weights.backoff, len(bundle.ngram().words)) == (9, 15)


def test_imports_from_above_are_stored_without_the_folders_above_them(run, tmp_path, caplog):
    root = tmp_path / "private"
    for name, text in {
        "com/acme/main.gram": "grammar com.acme.main; import <org.ways.*>; public <Go> = go <way>;",
        "org/ways.gram": "grammar org.ways; public <way> = left | right;",
    }.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(text)
    run("compile", root / "com/acme/main.gram", "-o", tmp_path / "go.bundle", "--model", "small")
    shutil.rmtree(root)
    assert Recognizer(tmp_path / "go.bundle").match("go left").intent == "Go"
    assert b"source/org/ways.gram" in (tmp_path / "go.bundle").read_bytes()
    assert not caplog.records


def test_nothing_is_written_over_an_input_or_after_an_error(run, tmp_path):
    path = tmp_path / "house.yaml"
    path.write_text("intents: {Go: [вперёд]}", encoding="utf-8")
    assert "overwrite" in run("compile", tmp_path, "-o", path, status=2).stderr
    assert "can't spell" in run("compile", path, "-o", tmp_path / "out", "--model", "small", status=2).stderr
    assert list(tmp_path.iterdir()) == [path]
