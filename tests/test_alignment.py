"""Word times, from bursts of noise with a late spike in each, and from a synthetic clip."""

import json
import sys

import numpy as np
import pytest
from praatio import textgrid

from commandasr import AcousticModel, InputError, alignment
from commandasr.acoustic.speech import Scores
from commandasr.alignment import TextDoesNotFit, align, align_scores
from tests.test_command_line import run

PIECES = ["<blk>", "▁go", "▁left", "▁two", "▁stop", "▁", *"abcdefghijklmnopqrstuvwxyz"]
MODEL = AcousticModel.external(PIECES, 0, 0.08)
SAID = "turn on the kitchen light"


def spoken(*words, cut=(0, 0)):
    """Each word is (text, start, end). No frames come from the pause `cut`."""
    samples, starts = np.zeros(round((words[-1][2] + 1) * 16000), np.float32), np.arange(0, words[-1][2] + 1, 0.08)
    starts = starts[(starts < cut[0]) | (starts >= cut[1])]
    log_probs = np.full((len(starts), len(PIECES)), -15, np.float32)
    log_probs[:, 0] = 0
    for text, start, end in words:
        burst = samples[round(start * 16000) : round(end * 16000)]
        burst[:] = np.random.default_rng(0).normal(size=len(burst))
        log_probs[np.searchsorted(starts, start + 0.2), [0, PIECES.index(f"▁{text}")]] = -15, 0
    return MODEL, samples, Scores(log_probs, starts, 0.08)


def test_words_span_their_sound_across_a_pause_with_no_pynini(monkeypatch):
    monkeypatch.setitem(sys.modules, "pynini", None)
    words = [("go", 0.5, 0.9), ("left", 0.92, 1.4), ("two", 4.0, 4.5)]
    found = align_scores(*spoken(*words, cut=(1.6, 3.8)), "Go left, 2!").words
    assert [(each.word, each.start, each.end) for each in found] == words


def test_a_long_text():
    words = [(["go", "left", "stop"][number % 3], number / 2, number / 2 + 0.4) for number in range(600)]
    found = align_scores(*spoken(*words), " ".join(text for text, _, _ in words)).words
    assert [each.start for each in found] == [start for _, start, _ in words]


@pytest.mark.parametrize("text", ["hello there", "go", "go left stop " * 30, "go left stop and then come back again"])
def test_other_text_is_refused(text):
    with pytest.raises(TextDoesNotFit, match="does not fit"):
        align_scores(*spoken(("go", 0.5, 0.9), ("left", 1, 1.4), ("stop", 2, 2.5)), text)


def test_one_wrong_word_is_doubtful_and_any_text_can_be_forced():
    clip = spoken(("go", 0.5, 0.9), ("left", 1, 1.4), ("stop", 2, 2.5))
    assert [each.word for each in align_scores(*clip, "two left stop").doubtful] == ["two"]
    assert [each.word for each in align_scores(*clip, "hi all", force=True).doubtful] == ["hi", "all"]


@pytest.mark.parametrize(("text", "cause"), [("?!", "no words"), ("go 左", "can't spell")])
def test_unusable_text(text, cause):
    with pytest.raises(InputError, match=cause):
        align_scores(*spoken(("go", 0.5, 0.9)), text)


def test_a_model_of_phones(tmp_path, monkeypatch):
    phones = ["<blk>", "SIL", "G", "OW", "T", "UW", "AH"]
    said = [phones.index(phone) for phone in ("SIL", "G", "OW", "SIL", "T", "AH")]

    def score(model, _):
        return Scores(model.alphabet.log_probs(20 * np.eye(7)[said]), np.arange(6) * 0.2, 0.2)

    monkeypatch.setattr(alignment, "score_speech", score)
    monkeypatch.setattr(alignment, "_score_everything", score)
    (lexicon := tmp_path / "lexicon.txt").write_text("!SIL SIL\ngo G OW\nto T UW\nto T AH\nooh UW")
    samples, model = np.random.default_rng(0).normal(size=20000), AcousticModel.external(phones, 0, 0.2)
    found = align(samples, "go to", 16000, model=model, lexicon=lexicon).words
    assert [(each.word, each.confidence) for each in found] == [("go", 1), ("to", 1)]
    with pytest.raises(TextDoesNotFit, match='sounds like "G OW T AH"'):
        align(samples, "ooh", 16000, model=model, lexicon=lexicon)


def test_silence():
    with pytest.raises(TextDoesNotFit, match="no speech"):
        align(np.zeros(16000), "go", 16000, model=MODEL)


def test_speech_that_the_detector_misses(examples, monkeypatch):
    monkeypatch.setattr(alignment, "score_speech", lambda *_: Scores(np.zeros((0, 1)), np.zeros(0), 0.08))
    assert [each.word for each in align(examples / "command.wav", SAID, model="small").words] == SAID.split()


def test_the_formats_agree(examples, tmp_path):
    command = "align", examples / "command.wav", SAID, "--model", "small"
    words = [(each["start"], each["end"], each["word"]) for each in json.loads(run(*command).stdout)["words"]]
    assert [word for _, _, word in words] == SAID.split()

    rows = [line.split() for line in run(*command, "--format", "ctm").stdout.splitlines()]
    assert [(float(row[2]), round(float(row[2]) + float(row[3]), 2), row[4]) for row in rows] == words

    run(*command, "-o", tmp_path / "a.TextGrid")
    grid = textgrid.openTextgrid(str(tmp_path / "a.TextGrid"), includeEmptyIntervals=False, reportingMode="error")
    assert list(map(tuple, grid.getTier("words").entries)) == words


def test_the_command_refuses_and_writes_nothing(examples, tmp_path):
    done = run("align", examples / "command.wav", "play some jazz", "--model", "small", "-o", tmp_path / "a.json")
    assert done.exit_code == 2 and "command.wav: the text does not fit" in done.stderr
    assert not list(tmp_path.iterdir())
