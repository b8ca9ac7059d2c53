"""The converted models and their features, beside the Transformers reference."""

import json

import numpy as np
import pytest
import torch
import transformers

from commandasr.acoustic import features
from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.convert import convert
from commandasr.acoustic.convert.graph import quantize
from commandasr.acoustic.model import load_model
from commandasr.acoustic.store import checkpoint_folder
from commandasr.errors import ModelError


@pytest.fixture(scope="module")
def samples(examples):
    return read_audio(examples / "command.wav")


@pytest.fixture(scope="module")
def tiny_parakeet(tmp_path_factory):
    """A reference with random weights, and the folder that it was converted into."""
    torch.manual_seed(0)
    encoder = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "subsampling_conv_channels": 16}
    config = transformers.ParakeetCTCConfig(encoder_config=encoder, vocab_size=5, pad_token_id=4)
    reference = transformers.ParakeetForCTC(config).eval()
    for name, tensor in reference.state_dict().items():
        if tensor.is_floating_point():
            is_scale = "norm" in name and name.endswith(("weight", "var"))
            tensor.uniform_(0.5, 1.5) if is_scale else tensor.normal_(0, 0.12)
    source, folder = tmp_path_factory.mktemp("checkpoint"), tmp_path_factory.mktemp("converted")
    reference.save_pretrained(source)
    (source / "tokenizer.json").write_text(json.dumps({"model": {"vocab": {"<unk>": 0, "▁a": 1, "B": 2, "▁": 3}}}))
    convert(source, folder)
    return reference, folder


def test_features_are_the_references(samples):
    expected = transformers.ParakeetFeatureExtractor()(samples, sampling_rate=16000).input_features[0][:-1]
    assert np.allclose(features.normalise(features.log_mel(samples, 80), prior_frames=0), expected, atol=2e-3)


@pytest.mark.parametrize("frames", [9, 100, 333])
def test_parakeet_agrees_with_the_reference(tiny_parakeet, frames):
    reference, folder = tiny_parakeet
    mel = np.random.default_rng(0).normal(size=(1, frames, 80)).astype(np.float32)
    with torch.no_grad():
        expected = reference(input_features=torch.tensor(mel)).logits.log_softmax(-1).numpy()
    [got] = load_model(folder).session.run(None, {"audio_signal": mel.transpose(0, 2, 1), "length": [frames]})
    assert np.abs(got - expected).mean() < 0.03 * expected.std()


def test_wav2vec2_agrees_with_the_reference(samples):
    reference = transformers.Wav2Vec2ForCTC.from_pretrained(checkpoint_folder("small")).eval()
    values = transformers.Wav2Vec2FeatureExtractor()(samples, sampling_rate=16000, return_tensors="pt").input_values
    with torch.no_grad():
        expected = reference(values).logits[0].log_softmax(-1).numpy()
    model = load_model("small")
    got = model.score(samples)
    assert (got.argmax(axis=1) == expected.argmax(axis=1)).mean() > 0.97
    assert model.alphabet.greedy(got) == model.alphabet.greedy(expected) == "turn on the kitchen light"


@pytest.mark.parametrize("absent", ["tokens.txt", "vocab.txt config.json"])
def test_either_nemo_layout_loads_alone(tiny_parakeet, tmp_path, samples, absent):
    for path in tiny_parakeet[1].iterdir():
        if path.name not in absent.split():
            (tmp_path / path.name).write_bytes(path.read_bytes())
    model = load_model(tmp_path)
    assert (model.alphabet.tokens, model.alphabet.blank, model.frame_seconds) == (("", " a", "b", " ", ""), 4, 0.08)
    assert np.allclose(np.exp(model.score(samples)).sum(axis=1), 1, atol=1e-4)


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(ModelError, match=r"model\.onnx"):
        load_model(tmp_path)
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(ModelError, match="can't be loaded"):
        load_model(tmp_path)


def test_no_pair_of_weights_can_saturate_sixteen_bits():
    weight = np.random.default_rng(0).standard_cauchy((200, 64))
    rounded, scale = quantize(weight)
    assert 255 * np.abs(rounded.astype(int).reshape(200, -1, 2).sum(axis=2)).max() < 2**15
    assert (np.abs(rounded * scale[:, None] - weight) <= 0.501 * scale[:, None]).all()


def test_an_xls_r_checkpoint_folder_agrees_with_the_reference(tmp_path, samples, monkeypatch):
    monkeypatch.setenv("COMMANDASR_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 2, "conv_dim": [16] * 7, "vocab_size": 4}
    variant = {"do_stable_layer_norm": True, "feat_extract_norm": "layer", "conv_bias": True, "initializer_range": 0.2}
    reference = transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(**sizes, **variant, pad_token_id=3)).eval()
    reference.save_pretrained(tmp_path)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path)
    (tmp_path / "vocab.json").write_text(json.dumps({"|": 0, "ü": 1, "ß": 2, "[PAD]": 3}))
    with torch.no_grad():
        expected = reference(torch.tensor(features.standard_score(samples))[None]).logits[0].log_softmax(-1).numpy()
    model = load_model(tmp_path)
    assert model.alphabet.tokens == (" ", "ü", "ß", "")
    assert np.abs(model.score(samples) - expected).mean() < 0.05 * expected.std()


def test_a_checkpoint_of_another_family_is_refused_with_the_reason(tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDASR_CACHE", str(tmp_path / "cache"))
    (tmp_path / "model.safetensors").touch()
    (tmp_path / "config.json").write_text('{"model_type": "whisper"}')
    with pytest.raises(ModelError, match="model_type is whisper"):
        load_model(tmp_path)
