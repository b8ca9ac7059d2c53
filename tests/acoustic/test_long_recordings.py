"""Recordings that are cut into parts. `benchmarks/long_recordings.py` runs a whole hour through a real model."""

import tracemalloc

import numpy as np
import pytest
import soundfile

from commandasr import AudioError
from commandasr.acoustic import recording
from commandasr.acoustic.audio import read_audio, read_blocks
from commandasr.acoustic.model import AcousticModel
from commandasr.acoustic.recording import cut_at_pauses

RATE = 16_000


@pytest.fixture(scope="module")
def clip(examples):
    return read_audio(examples / "command.wav")


@pytest.fixture
def quick(home, clip, monkeypatch):
    """Parts are 12 s at most, and the fake model hears the command in whatever it is given."""
    heard, score = [], AcousticModel.score
    monkeypatch.setattr(AcousticModel, "score", lambda *given: heard.append(score(*given)) or heard[0])
    home.recognize(clip, RATE)
    monkeypatch.setattr(AcousticModel, "score", lambda *_: heard[0])
    monkeypatch.setattr(recording, "LONGEST_PART", 12 * RATE)
    return home


def hiss_with(clip, seconds, starts):
    samples = np.random.default_rng(0).normal(0, 1e-4, seconds * RATE).astype(np.float32)
    for start in starts:
        samples[start * RATE :][: len(clip)] += clip
    return samples


def test_a_short_clip_stays_whole(clip, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.resize(clip, recording.LONGEST_PART), RATE)
    [(start, samples)] = cut_at_pauses(read_blocks(tmp_path / "a.wav"))
    assert start == 0 and np.array_equal(samples, soundfile.read(tmp_path / "a.wav", dtype="float32")[0])


@pytest.mark.parametrize("blocks", [1, 333])
def test_cuts_fall_in_pauses_and_lose_nothing(clip, blocks):
    talk = np.tile(clip, 200) + np.float32(0.3)
    parts = list(cut_at_pauses(np.array_split(talk, blocks)))
    assert len(parts) > 2 and np.array_equal(np.concatenate([part.samples for part in parts]), talk)
    for start, samples in parts[1:]:
        assert len(samples) <= recording.LONGEST_PART
        assert np.ptp(talk[round(start * RATE) - 800 :][:1600]) < 0.02


@pytest.mark.parametrize("start", [0, 11, 27])
def test_one_command_in_a_long_silence_is_that_command(quick, clip, start):
    result = quick.recognize(hiss_with(clip, 30, [start]), RATE)
    assert result.slots == {"state": "on", "room": "kitchen"}
    assert result.words[0].start == pytest.approx(start + quick.recognize(clip, RATE).words[0].start, abs=0.15)


def test_a_talk_is_speech_though_each_part_reads_as_a_command(quick, clip):
    result = quick.recognize(hiss_with(clip, 45, [1, 21, 41]), RATE, nbest=3)
    assert (result.kind, result.intent, result.slots, result.candidate) == ("speech", None, {}, None)
    assert result.text == " ".join(word.word for word in result.words) == " ".join(["turn on the kitchen light"] * 3)
    assert [int(word.start) for word in result.words[::5]] == [1, 21, 41]
    assert not any(word.slot for word in result.words)


@pytest.mark.parametrize(("level", "kind"), [(0.005, "command"), (0.1, "speech")])
def test_only_far_fainter_speech_is_background(quick, clip, level, kind):
    assert quick.recognize(hiss_with(clip * level, 30, [1]) + hiss_with(clip, 30, [21]), RATE).kind == kind


def test_a_fault_late_in_a_file_is_an_error_and_not_the_command_before_it(quick, clip, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.append(hiss_with(clip, 30, [1]), np.nan), RATE, "FLOAT")
    with pytest.raises(AudioError, match="NaN"):
        quick.recognize(tmp_path / "a.wav")


@pytest.mark.parametrize("length", [None, b"\0\0\0\0"], ids=["plain", "streamed header"])
def test_memory_does_not_grow_with_length(quick, clip, tmp_path, length):
    def peak(repeats):
        path = tmp_path / "a.wav"
        soundfile.write(path, np.tile(np.pad(clip, (0, 10 * RATE)), repeats), RATE)
        if length:
            path.write_bytes(path.read_bytes()[:40] + length + path.read_bytes()[44:])
        tracemalloc.start()
        try:
            assert len(quick.recognize(path).words) == 5 * repeats
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(12) < 1.2 * peak(3)
