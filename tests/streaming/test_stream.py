from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soxr

from commandasr import AudioError, GrammarError, InputError, Recognizer
from commandasr.acoustic.model import AcousticModel
from commandasr.streaming import utterance
from commandasr.streaming.pcm import Converter

KITCHEN = "turn on the kitchen light"


@pytest.fixture(scope="module")
def player(tmp_path_factory, player_yaml):
    path = tmp_path_factory.mktemp("player") / "player.yaml"
    path.write_text(player_yaml)
    return Recognizer(path, model="small")


@pytest.fixture
def scored(monkeypatch):
    """The seconds of audio in each call of the acoustic model."""
    calls, score = [], AcousticModel.score
    monkeypatch.setattr(AcousticModel, "score", lambda self, x: calls.append(len(x) / 16000) or score(self, x))
    return calls


def heard(stream, audio, size=10**9):
    return [r for at in range(0, len(audio), size) for r in stream.feed(audio[at : at + size])] + stream.flush()


def test_utterances_come_with_times_on_the_streams_clock(home, say):
    first, second = home.stream().feed(say(3, "command.wav", 2, "near-miss.wav", 2).tobytes())
    assert (first.intent, first.slots) == ("SetLight", {"state": "on", "room": "kitchen"})
    assert (second.kind, second.intent, second.candidate.unmatched) == ("partial", None, "oven")
    assert first.words[0].start == pytest.approx(3, abs=0.15)
    assert second.words[0].start == pytest.approx(len(say(3, "command.wav", 2)) / 16000, abs=0.15)
    assert first.words[-1].end < first.decided_at < second.words[0].start


@pytest.mark.parametrize("rate", [16000, 44100])
def test_the_size_of_the_pieces_changes_nothing(home, say, rate):
    pcm = soxr.resample(say(0.5, "command.wav", 1, "speech.wav", 0.1), 16000, rate).tobytes()
    whole = heard(home.stream(rate), pcm)
    assert [result.kind for result in whole] == ["command", "speech"]
    assert heard(home.stream(rate), pcm, 37) == heard(home.stream(rate), pcm, 9001) == whole


def test_the_wait_depends_on_what_could_follow(player, say):
    def wait(text, **options):
        [result] = player.stream(**options).feed(say(0.5, text, 4))
        return result.decided_at - len(say(0.5, text)) / 16000

    finished = wait(f"{KITCHEN} in the morning")
    assert 0.1 < finished < 0.35 < wait("command.wav") < 0.7 < wait("speech.wav") < 1.3 < wait("set the volume to") < 2
    assert wait("command.wav", patience=3) > 1.3


@pytest.mark.parametrize(
    ("parts", "intents"),
    [
        (["set the volume to", 0.8, "forty", 0.6, "stop"], ["SetVolume", "Stop"]),
        (["command.wav", 0.3, "in the morning"], ["SetLight"]),
        (["stop worrying about it"], [None]),
        (["do not", 0.7, "command.wav"], [None]),
    ],
)
def test_a_hesitation_does_not_end_an_utterance(player, say, parts, intents):
    assert [result.intent for result in heard(player.stream(), say(0.5, *parts, 1))] == intents


def test_a_quiet_microphone_with_an_offset_is_heard(home, say):
    samples = say(1, "command.wav", 1) / 32768 * 0.005 + 0.05
    assert [result.text for result in home.stream().feed(samples)] == [KITCHEN]


def test_the_model_rests_in_silence_and_runs_once_for_a_fluent_command(home, say, scored):
    stream = home.stream()
    assert stream.feed(say(20)) + stream.feed(bytes(64000)) == []
    assert (stream.interim(), scored) == ("", [])
    assert len(stream.feed(say("command.wav", 5))) == len(scored) == 1


def test_interim_text_changes_no_result(home, say):
    audio, stream = say(0.5, "command.wav", 1), home.stream()
    assert stream.feed(audio[:20000]) == []
    assert stream.interim().startswith("turn on")
    assert stream.feed(audio[20000:]) == home.stream().feed(audio)
    assert stream.interim() == ""


def test_flush_keeps_the_clock_and_reset_forgets_all(home, say):
    audio, stream = say(0.5, "command.wav"), home.stream()
    [first], [second] = heard(stream, audio), heard(stream, audio)
    assert first.text == second.text == KITCHEN
    assert [first.decided_at, second.decided_at] == pytest.approx([len(audio) / 16000, len(audio) / 8000], abs=0.001)
    stream.feed(audio)
    stream.reset()
    assert stream.flush() == []
    assert heard(stream, audio) == [first]


@pytest.mark.parametrize(
    "parts", [["command.wav", "speech.wav"], ["how tall is a fully grown giraffe", 0.3, "command.wav"]]
)
def test_neither_side_of_a_cut_is_a_command(home, say, monkeypatch, parts):
    monkeypatch.setattr(utterance, "LONGEST_UTTERANCE", len(say(parts[0])) / 16000 + 0.05)
    results = home.stream().feed(say(0.5, *parts, 2))
    assert KITCHEN in [result.text for result in results]
    assert all(result.kind != "command" and result.intent is None and not result.slots for result in results)


def test_halting_speech_is_not_decoded_at_every_pause(home, say, scored):
    [result] = home.stream().feed(say(*["well", 0.3] * 12, 2))
    assert result.intent is None
    assert len(scored) < 11


def test_context_and_intents(player, say):
    audio = say(0.5, "turn off the lights", 2)
    assert player.stream(context={"area": "Hall"}).feed(audio)[0].slots == {"area": "Hall"}
    assert player.stream(context={"area": "Hall"}, intents=["Stop"]).feed(audio)[0].intent is None


def test_streams_share_a_recognizer_while_its_lists_change(say):
    recognizer, audio = Recognizer("home", model="small"), say(0.5, "command.wav", 1)
    older = recognizer.stream()
    with ThreadPoolExecutor(4) as pool:
        running = [pool.submit(heard, recognizer.stream(), audio, 640) for _ in range(4)]
        for number in range(10):
            recognizer.set_list("room", ["kitchen", f"room {number}"])
        assert [[result.slots["room"] for result in each.result()] for each in running] == [["kitchen"]] * 4
    recognizer.set_list("room", ["oven"])
    assert older.feed(say(0.5, "near-miss.wav", 1))[0].slots["room"] == "oven"


def test_bad_input_is_refused(home):
    with pytest.raises(AudioError, match="sample rate is 16 Hz"):
        home.stream(16)
    with pytest.raises(GrammarError, match="no intent"):
        home.stream(intents=["Nope"])
    with pytest.raises(InputError, match="patience"):
        home.stream(patience=0)
    with pytest.raises(AudioError, match="NaN"):
        home.stream().feed(np.array([np.nan]))
    with pytest.raises(AudioError, match="array of numbers"):
        home.stream().feed("clip.wav")


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_pcm_of_each_width_is_mixed_to_mono(width):
    def sample(value):
        return (int(value * 2 ** (8 * width - 1)) + 128 * (width == 1)).to_bytes(width, "little", signed=width > 1)

    converter, pcm = Converter(16000, width, 2), b"".join(map(sample, [0.5, 0.25, -0.5, -1]))
    assert [x for byte in pcm for x in converter.convert(bytes([byte]))] == [0.375, -0.75]
