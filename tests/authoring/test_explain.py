import subprocess
import sys

import pytest

from commandasr.composite import Composite


@pytest.mark.parametrize(
    ("text", "word", "expected", "suggestion"),
    [
        ("turn on the oven light", "oven", "{room}", None),
        ("please dim the livin room lights", "livin", "{room}", "living room"),
        ("set the lights to", None, "{brightness}", None),
        ("lok the front door", "lok", "{action}", "lock"),
    ],
)
def test_a_miss_names_the_word_and_what_was_expected(rows, text, word, expected, suggestion):
    miss = rows("explain", "home", text)[0]["miss"]
    assert (miss["word"], miss["suggestion"]) == (word, suggestion)
    assert expected in miss["expected"]


def test_extra_words_and_free_text(run):
    assert "expected  the end" in run("explain", "home", "lock the front door now").output
    assert "expected  at, in" in run("explain", "timers", "remind me to call ann").output


def test_a_command_names_its_template(rows):
    (row,) = rows("explain", "home", "turn the hall light on")
    assert (row["template"], row["miss"]) == ("<turn> [the] {room} <light> {state}", None)


def test_context_and_empty_lists_are_named(run, write):
    path = write("intents: {On: {data: [{sentences: [lights on, 'start {name}'], requires_context: {area: hall}}]}}")
    assert "On needs the context area=hall\n" in run("explain", path, "lights on").output
    assert "area=hall, and it is den" in run("explain", path, "lights on", "--context", "area=den").output
    assert "{name} is empty" in run("explain", path, "start the fan").output


def test_audio_shows_both_paths(rows, examples):
    clips = examples / "command.wav", "lost.wav", examples / "near-miss.wav"
    command, lost, miss = rows("explain", "home", *clips, "--model", "small", status=2)
    assert command["grammar_path"]["text"] == "turn on the kitchen light"
    assert command["grammar_path"]["cost"] < command["fallback_path"]["cost"]
    assert "lost.wav" in lost["error"]
    assert miss["fallback_path"]["text"] == "turn on the oven light"
    assert miss["fallback_path"]["cost"] < miss["grammar_path"]["cost"]
    assert miss["miss"]["word"] == "oven"


def test_a_clip_is_searched_once_in_each_mode(run, examples, monkeypatch):
    modes, search = [], Composite.search
    monkeypatch.setattr(Composite, "search", lambda self, *given: modes.append(self.mode) or search(self, *given))
    run("explain", examples / "lights.yaml", examples / "command.wav", "--model", "small")
    assert modes.count("parallel") == 1


def test_text_tools_load_no_acoustic_model():
    script = """
import sys
from commandasr.cli import main
for command in (["explain", "home", "open up"], ["check", "home"], ["test", "home"], ["sample", "home"]):
    try:
        main(command)
    except SystemExit as end:
        assert not end.code
assert not {"numba", "onnxruntime"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""
