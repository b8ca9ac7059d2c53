import io
import json
import runpy
import sys
from types import SimpleNamespace

import pytest
import soundfile
import soxr
from click.testing import CliRunner

from commandasr.cli import main
from commandasr.streaming import sources


@pytest.fixture
def listen(home, monkeypatch):
    monkeypatch.setitem(vars(sys.modules["commandasr.cli.listen"]), "open_recognizer", lambda **_: home)
    return lambda *arguments, input=None: CliRunner().invoke(main, ["listen", "home", *arguments], input=input)


@pytest.fixture
def sounddevice(monkeypatch):
    """A 48 kHz microphone that records `pieces`, and is then unplugged."""

    class PortAudioError(Exception):
        pass

    class Recording:
        active = True

        def __init__(self, rate, *_, callback, **__):
            assert rate == 48000
            self.start = lambda: [callback(piece, 0, None, None) for piece in fake.pieces]

        def close(self):
            fake.closed = True

    def refuse(*_, **__):
        raise PortAudioError("Invalid sample rate")

    fake = SimpleNamespace(
        PortAudioError=PortAudioError,
        CallbackAbort=InterruptedError,
        RawInputStream=Recording,
        check_input_settings=refuse,
        query_devices=lambda *_: {"default_samplerate": 48000.0},
    )
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    monkeypatch.setattr(sources, "LONGEST_STALL", 0.01)
    return fake


def test_a_file_gives_json_lines(tmp_path, say):
    path = tmp_path / "two.flac"
    soundfile.write(path, say(0.5, "command.wav", 1, "speech.wav"), 16000)
    run = CliRunner().invoke(main, ["listen", "home", "--model", "small", "--input", str(path), "--json"])
    first, second = map(json.loads, run.stdout.splitlines())
    assert (run.exit_code, first["audio"], first["intent"], second["kind"]) == (0, str(path), "SetLight", "speech")
    assert first["words"][-1]["end"] < first["decided_at"] < second["decided_at"]


def test_standard_input_is_raw_pcm_or_wav(listen, say):
    samples, wav = soxr.resample(say(0.5, "command.wav"), 16000, 22050), io.BytesIO()
    soundfile.write(wav, samples.repeat(2).reshape(-1, 2), 22050, format="WAV")
    assert "SetLight" in listen("--input", "-", "--rate", "22050", input=samples.tobytes()).stdout
    assert "SetLight" in listen("--input", "-", input=wav.getvalue()).stdout
    assert listen("--input", "-", input=b"").output == ""


def test_flac_on_standard_input_is_not_taken_for_pcm(listen, say):
    soundfile.write(flac := io.BytesIO(), say(0.5, "command.wav"), 16000, format="FLAC")
    run = listen("--input", "-", input=flac.getvalue())
    assert run.exit_code == 2 and "by its path" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--input", "missing.wav"], "missing.wav: No such file"),
        (["--input", __file__], "can't be read as audio"),
        (["--input", "-", "--rate", "16"], "sample rate is 16 Hz"),
        (["--input", "-"], "WAV header"),
        (["--input", "-", "--device", "1"], "not both"),
        ([], "[microphone] extra"),
    ],
)
def test_bad_input(listen, monkeypatch, arguments, message):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    run = listen(*arguments, input=b"RIFF")
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_microphone_that_stops_mid_sentence_gives_no_command_for_it(listen, sounddevice, say):
    sounddevice.pieces = [soxr.resample(say(0.5, "command.wav", 1, "command.wav"), 16000, 48000).tobytes()]
    run = listen("--json")
    assert [json.loads(line)["intent"] for line in run.stdout.splitlines()] == ["SetLight"]
    assert (run.exit_code, sounddevice.closed) == (2, True)
    assert "the microphone stopped" in run.stderr


def test_the_example_assistant(examples, tmp_path, say, capsys):
    soundfile.write(tmp_path / "a.wav", say(0.5, "command.wav", 2, "near-miss.wav"), 16000)
    runpy.run_path(str(examples / "assistant.py"))["main"](tmp_path / "a.wav", "small")
    assert capsys.readouterr().out.splitlines()[1:] == ["Turning on the kitchen light.", 'Sorry, I don\'t know "oven".']
