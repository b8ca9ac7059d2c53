"""`recognize` and `match`, as a person and as a program use them. The clips are synthetic."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from commandasr.cli import main

FIELDS = {"audio", "kind", "intent", "slots", "text", "confidence", "candidate", "words", "tags", "alternatives"}
FIELDS |= {"slot_confidence"}


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_command_a_near_miss_and_open_speech(examples):
    clips = [examples / f"{name}.wav" for name in ("command", "near-miss", "speech")]
    done = run("recognize", "home", *clips, "--model", "small", "--json")
    command, near_miss, speech = lines(done)
    assert done.exit_code == 0 and set(command) == FIELDS
    assert (command["intent"], command["slots"]) == ("SetLight", {"state": "on", "room": "kitchen"})
    assert [word["slot"] for word in command["words"]] == [None, "state", None, "room", None]
    assert (near_miss["kind"], near_miss["intent"], near_miss["slots"]) == ("partial", None, {})
    assert near_miss["candidate"] == {"intent": "SetLight", "slots": {"state": "on"}, "unmatched": "oven"}
    assert (speech["kind"], speech["candidate"]) == ("speech", None) and speech["text"].startswith("how tall is a")


def test_a_person_sees_which_words_came_from_the_grammar(examples):
    assert "turn on the «oven» light" in run("recognize", "home", examples / "near-miss.wav", "--model", "small").stdout


def test_a_bad_file_is_reported_and_the_rest_run(examples, tmp_path):
    clips = [tmp_path / "absent.wav", tmp_path, examples / "command.wav"]
    done = run("recognize", "home", *clips, "--model", "small", "--json")
    assert done.exit_code == 2
    assert [(line["audio"], "error" in line) for line in lines(done)] == list(
        zip(map(str, clips), [1, 1, 0], strict=True)
    )


@pytest.mark.parametrize(("mode", "kind"), [("grammar", "command"), ("exclusive", "partial"), ("ngram", "partial")])
def test_modes_on_a_near_miss(examples, mode, kind):
    [line] = lines(run("recognize", "home", examples / "near-miss.wav", "--model", "small", "--mode", mode, "--json"))
    assert line["kind"] == kind


def test_an_ngram_in_capitals_with_no_unknown_word_still_rejects(examples, tmp_path):
    words = "".join(f"-0.8 {word}\n" for word in ["<s>", "</s>", "TURN", "ON", "THE", "LIGHT"])
    (tmp_path / "a.arpa").write_text(f"\\data\\\nngram 1=6\n\n\\1-grams:\n{words}\n\\end\\\n")
    clips = examples / "command.wav", examples / "near-miss.wav"
    done = run("recognize", "home", *clips, "--model", "small", "--lm", tmp_path / "a.arpa", "--json")
    assert [(line["intent"], line["text"]) for line in lines(done)][1:] == [(None, "turn on the oven light")]
    assert lines(done)[0]["intent"] == "SetLight"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_match_reads_standard_input_a_result_a_line(encoding):
    typed = "Turn ON the lamp!\r\n\r\nwhere’s the café\r\n".encode(encoding)
    found = [(line["kind"], line["text"]) for line in lines(run("match", "home", "--json", input=typed))]
    assert found == [("command", "Turn ON the lamp!"), ("silence", ""), ("speech", "where’s the café")]


def test_lists_come_from_a_file(tmp_path):
    (tmp_path / "lists.yaml").write_text("name: [Toaster]")
    [line] = lines(run("match", "home", "turn on the toaster", "--lists", tmp_path / "lists.yaml", "--json"))
    assert line["slots"]["name"] == "Toaster"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["match", "absent.yaml", "hi"], "absent.yaml"), (["match", "home", "hi", "--context", "hall"], "KEY=VALUE")],
)
def test_bad_input_is_named(arguments, message):
    done = run(*arguments)
    assert (done.exit_code, done.stdout) == (2, "") and message in done.stderr


def test_a_misspelt_list_is_pointed_out(tmp_path):
    (tmp_path / "g.yaml").write_text("intents: {Go: ['go to {rooms}']}\nlists: {room: [hall]}")
    assert 'did you mean "room"?' in run("match", tmp_path / "g.yaml", "go to hall").stderr


def test_text_cannot_drive_the_terminal():
    assert "\x1b]" not in run("match", "\x1b]0;title\x07.yaml", "hi", color=True).stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numba", "onnxruntime", "pynini", "numpy"}),
        (["--version"], {"numba", "onnxruntime", "pynini", "numpy"}),
        (["match", "home", "hi"], {"numba", "onnxruntime"}),
    ],
)
def test_what_is_not_needed_is_not_imported(arguments, unwanted):
    script = f"import sys, commandasr.cli as c; c.main({arguments}, standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "commandasr.cli" in loaded and not unwanted & set(loaded)


def test_lattices_are_written_for_kaldi_into_a_new_folder(examples, tmp_path):
    arguments = ["recognize", "home", examples / "command.wav", "--model", "small", "--lattices", tmp_path / "out"]
    assert run(*arguments).exit_code == 0
    words = dict(line.split()[::-1] for line in (tmp_path / "out" / "words.txt").read_text().splitlines())
    arcs = [line.split("\t") for line in (tmp_path / "out" / "lat.txt").read_text().splitlines()]
    assert {"turn", "kitchen"} <= {words[arc[2]] for arc in arcs if len(arc) == 4}
    assert run(*arguments).exit_code == 2
