"""Other people's layouts, as tiny generated graphs, and scores that the caller brings."""

import json
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest

from commandasr import InputError, ModelError, Recognizer
from commandasr.acoustic.alphabet import Alphabet
from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.convert.graph import FLOAT, INT64, Graph
from commandasr.acoustic.model import AcousticModel, load_model


def zipformer(folder, inputs=("x", "x_lens"), bins=80):
    """Its three outputs are the features' first, middle and last bins."""
    graph = Graph()
    graph.name(graph("Gather", inputs[0], [0, bins // 2, bins - 1], axis=2), "log_probs")
    signature = {inputs[0]: (FLOAT, ["B", "T", bins]), inputs[1]: (INT64, ["B"])}
    (folder / "model.onnx").write_bytes(graph.model(signature, {"log_probs": (FLOAT, ["B", "T", 3])}))
    (folder / "tokens.txt").write_text("<blk> 0\r\n▁GO 1\r\nS 2\r\n#0 3\r\n#1 4\r\n", "utf-8-sig")
    return folder


def test_a_zipformer_gets_kaldis_filterbank(tmp_path):
    model = load_model(zipformer(tmp_path))
    assert (model.alphabet.tokens, model.alphabet.blank, model.frame_seconds) == (("", " go", "s"), 0, 0.04)
    low, high = np.log1p(np.array([20, 7600]) / 700)
    middle_bin = 700 * np.expm1(low + (high - low) * 41 / 81)
    scores = model.score(np.sin(2 * np.pi * middle_bin * np.arange(16000) / 16000).astype(np.float32))
    assert len(scores) == 100 and model.alphabet.greedy(scores) == "go"


def test_mfccs_are_the_cosine_transform_of_the_filterbank(tmp_path, examples):
    samples, plain = read_audio(examples / "command.wav"), load_model(zipformer(tmp_path, bins=40))
    (tmp_path / "config.json").write_text(json.dumps({"features": "mfcc"}))
    cepstra = load_model(tmp_path, threads=1).layout.inputs(samples)[0]
    assert np.allclose(cepstra[..., 0], plain.layout.inputs(samples)[0].sum(axis=2) / 40**0.5, atol=1e-2)


def test_a_model_that_cannot_be_used_is_refused_with_the_reason(tmp_path):
    with pytest.raises(ModelError, match="inputs are x, cached_key"):
        load_model(zipformer(tmp_path, ("x", "cached_key")))
    (zipformer(tmp_path) / "tokens.txt").write_text("a 0\nb 1\nc 2")
    with pytest.raises(ModelError, match="blank"):
        load_model(tmp_path)
    with pytest.raises(ModelError, match="no Abacus; it has"):
        load_model(tmp_path, providers=["Abacus"])


def test_a_hub_name_is_fetched_once(tmp_path, monkeypatch):
    files = [SimpleNamespace(rfilename=path.name, size=9) for path in zipformer(tmp_path).iterdir()]
    answers = [SimpleNamespace(sha="0" * 40, siblings=files)]
    monkeypatch.setenv("COMMANDASR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub, "model_info", lambda *_, **__: answers.pop())
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, name, **__: str(tmp_path / name))
    assert [load_model("someone/zipformer").frame_seconds for _ in range(2)] == [0.04, 0.04]


def test_capitals_and_punctuation_give_their_probability_away():
    alphabet = Alphabet.from_pieces(["▁on", "▁On", ".", "<unk>", "<blk>"], blank=4)
    assert alphabet.tokens == (" on", "", "", "", "")
    assert np.exp(alphabet.log_probs(np.zeros((1, 5)))) == pytest.approx(np.array([[0.4, 0, 0, 0.2, 0.4]]))


def test_the_callers_own_scores():
    pieces = ["<blk>", "|", "'", *"abcdefghijklmnopqrstuvwxyz"]
    recognizer = Recognizer("home", model=AcousticModel.external(pieces, blank=0, frame_seconds=0.04))
    heard = [index for letter in "turn|off|the|lamp|" for index in (pieces.index(letter), 0)]
    result = recognizer.recognize_scores(15 * np.eye(len(pieces))[heard])
    assert (result.intent, result.slots) == ("SetDevice", {"state": "off", "name": "lamp"})
    assert result.words[1].start == pytest.approx(0.4)
    assert recognizer.recognize_scores(np.zeros((0, len(pieces)))).kind == "silence"
    for bad in np.zeros((4, 5)), np.zeros(29), np.full((4, 29), np.nan), np.eye(29):
        with pytest.raises(InputError):
            recognizer.recognize_scores(bad)


def test_onnx_asrs_wav2vec2_gets_the_plain_samples(tmp_path):
    graph = Graph()
    graph.name(graph("Reshape", "input_values", [1, -1, 2]), "logprobs")
    inputs = {"input_values": (FLOAT, ["B", "N"]), "input_lengths": (INT64, ["B"])}
    (tmp_path / "model.onnx").write_bytes(graph.model(inputs, {"logprobs": (FLOAT, ["B", "T", 2])}))
    (tmp_path / "vocab.txt").write_text("<blk> 0\nA 1\n")
    model = load_model(tmp_path)
    assert model.frame_seconds == 0.02
    assert np.exp(model.score(np.log([0.25, 0.75], dtype=np.float32))) == pytest.approx(np.array([[0.25, 0.75]]))


def test_a_list_replaced_before_loading_is_never_spelled(tmp_path):
    (tmp_path / "g.yaml").write_text("intents: {Go: ['go {to}']}\nlists: {to: [кухня]}", "utf-8")
    recognizer = Recognizer(tmp_path / "g.yaml", model=AcousticModel.external(["<blk>", "▁go", "▁up"], 0, 0.08))
    recognizer.set_list("to", ["up"])
    assert recognizer.recognize_scores(20 * np.eye(3)[1:]).slots == {"to": "up"}
    with pytest.raises(InputError, match="кухня"):
        recognizer.set_list("to", ["кухня"])
    assert recognizer.match("go up").intent == "Go"
