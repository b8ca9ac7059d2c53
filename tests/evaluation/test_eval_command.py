import io
import json
from base64 import b64decode

import pytest
import soundfile
from bs4 import BeautifulSoup
from click.testing import CliRunner

from commandasr.acoustic import speaking
from commandasr.acoustic.audio import read_audio
from commandasr.cli import main

LIGHT = {"intent": "SetLight", "slots": {"state": "on", "room": "kitchen"}}
MARKUP = "<script>\x1b[2J"


@pytest.fixture
def run(tmp_path, examples):
    def run(rows, *options):
        rows = [row | {"audio": str(examples / row["audio"])} if "audio" in row else row for row in rows]
        (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return CliRunner().invoke(
            main, ["eval", "home", str(tmp_path / "m.jsonl"), "--model=small", *map(str, options)]
        )

    return run


def test_json_counts_each_outcome_and_goes_on_past_a_bad_clip(run):
    rows = [
        {"audio": "speech.wav", **LIGHT},
        {"audio": "command.wav", "text": "turn on the kitchen light"},
        {"audio": "gone.wav", **LIGHT},
        {"audio": "command.wav", "intent": "SetLight", "slots": {"state": "off", "room": "kitchen"}},
        {"audio": "command.wav", "intent": None},
        {"audio": "speech.wav", "intent": None},
        {"audio": "speech.wav"},
    ]
    done = run(rows, "--json")
    error, found = map(json.loads, done.stdout.splitlines())
    assert done.exit_code == 2
    assert "m.jsonl:3" in error["error"]
    names = ["right", "wrong", "missed", "false_accepts", "slot_errors", "word_error_rate"]
    assert [(found[name]["count"], found[name]["of"]) for name in names] == [*[(1, 3)] * 3, (1, 2), (1, 4), (0, 5)]
    assert (found["clips"], found["unjudged"], found["unreadable"]) == (6, 1, 1)
    assert [each["failure"] for each in found["worst"]] == ["wrong", "false accept", "missed"]
    assert {"slot": "state", "expected": "off", "heard": "on", "count": 1} in found["confusions"]


def test_noise_and_near_misses(run, examples):
    noise = ["--noise", examples / "speech.wav", "--snr", "-20", "clean"]
    found = json.loads(run([{"audio": "command.wav", **LIGHT}], *noise, "--near-miss", "--json").stdout)
    assert [(each["snr"], each["right"]["count"]) for each in found["by_snr"]] == [(-20, 0), (None, 1)]
    assert [each["removed"] for each in found["by_removal"]] == [["kitchen"], ["on"], ["SetLight"]]
    assert (found["right"]["of"], found["near_miss_accepts"]["of"], found["false_accepts"]) == (2, 6, None)


def test_text_is_spoken_only_when_asked_and_the_output_says_so(run, examples, monkeypatch):
    spoken = []
    monkeypatch.setattr(speaking, "speak", lambda text: spoken.append(text) or read_audio(examples / "command.wav"))
    rows = [{"text": "turn on the kitchen light"}] * 2
    assert 'm.jsonl:1: has no "audio"; give --speak' in run(rows).stderr
    done = run(rows, "--speak")
    assert (done.exit_code, len(spoken)) == (0, 1)
    assert "synthetic speech" in done.stdout
    assert "2 of 2" in done.stdout


def test_the_report_holds_everything_and_users_text_stays_text(run, tmp_path, examples):
    rows = [{"audio": "command.wav", "text": MARKUP, "intent": "SetLight", "slots": {MARKUP: MARKUP}}]
    done = run(rows, "--noise", examples / "speech.wav", "--snr", "40,50", "--report", tmp_path / "r.html")
    assert done.exit_code == 0
    assert "<script>\\x1b" in done.stdout
    page = BeautifulSoup((tmp_path / "r.html").read_bytes(), "html.parser")
    assert not page.select("script, link")
    assert "<script>" in page.text
    assert [each["src"].partition(";")[0] for each in page.select("[src]")] == [
        *["data:image/svg+xml"] * 3,
        *["data:audio/mpeg"] * 2,
    ]
    played = soundfile.info(io.BytesIO(b64decode(page.audio["src"].partition(",")[2])))
    assert played.duration == pytest.approx(soundfile.info(examples / "command.wav").duration, abs=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--snr", "6"], "--snr needs --noise"),
        (["--snr", "nan"], "neither a number"),
        (["--report", "m.jsonl"], "would overwrite an input"),
        (["--report", "nowhere/r.html"], "can't write"),
    ],
)
def test_bad_options(run, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    done = run([{"audio": "command.wav"}], *options)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
