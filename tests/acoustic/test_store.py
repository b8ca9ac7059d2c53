import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import numpy as np
import pytest

from commandasr.acoustic import seals, store, voice
from commandasr.acoustic.model import load_model
from commandasr.errors import ModelError


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDASR_CACHE", str(tmp_path))


def test_a_converted_model_loads_with_no_network(monkeypatch):
    load_model("small")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a network call was made"))
    assert load_model("small").frame_seconds == 0.02


def test_a_refused_model_names_the_other_and_its_size_came_first(empty_cache, monkeypatch, caplog):
    def refuse(*_, **__):
        raise OSError("403 Forbidden")

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(ModelError, match=r"(?s)parakeet-ctc-0\.6b.*403.*--model small"):
        load_model("default")
    assert "2.4 GB" in caplog.text


def test_an_interrupted_conversion_is_never_used(empty_cache):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.cached("model", interrupted)
    folder = store.cached("model", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_first_runs_at_once_convert_once(empty_cache):
    conversions = []
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: store.cached("model", conversions.append), range(4)))
    assert len(folders) == len(conversions) == 1


def test_a_cache_that_cannot_be_written_says_what_to_do(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("COMMANDASR_CACHE", str(tmp_path / "file"))
    with pytest.raises(ModelError, match="COMMANDASR_CACHE"):
        store.cached("model", print)


def flip_a_bit(path):
    """As quietly as a program can: the size and the date stay."""
    before, data = path.stat(), bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0x40
    time.sleep(0.02)  # the file system's clock is coarse
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def make(folder):
    (folder / "model.onnx").write_bytes(b"graph")
    (folder / "model.onnx.data").write_bytes(b"weights")


@pytest.mark.parametrize("damage", [flip_a_bit, lambda path: os.truncate(path, 3), os.unlink])
@pytest.mark.parametrize("name", ["model.onnx", "model.onnx.data"])
def test_a_damaged_model_is_made_again(empty_cache, caplog, damage, name):
    path = store.cached("model", make) / name
    whole = path.read_bytes()
    damage(path)
    assert (store.cached("model", make) / name).read_bytes() == whole and "damaged" in caplog.text


def test_damage_that_leaves_no_trace_is_found_the_next_day(empty_cache, monkeypatch):
    folder = store.cached("model", make)
    monkeypatch.setattr(seals, "_checksums", lambda *_: {})
    assert seals.is_intact(folder)
    monkeypatch.setattr(seals, "date", type("Later", (), {"today": lambda date=seals.date: date.max}))
    assert not seals.is_intact(folder)


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 9)])
def test_a_model_with_no_seal_is_kept_and_sealed(empty_cache, damage):
    folder = store.cached("model", make)
    damage(seals.seal_of(folder))
    assert store.cached("model", pytest.fail) == folder
    flip_a_bit(folder / "model.onnx.data")
    assert not seals.is_intact(folder)


def test_a_damaged_voice_detector_is_made_again(empty_cache, tmp_path, monkeypatch):
    monkeypatch.setattr(voice, "_session", voice._session.__wrapped__)
    samples = np.random.default_rng(0).normal(0, 0.1, 2048).astype(np.float32)
    expected = voice.VoiceDetector().feed(samples)
    [path] = tmp_path.glob("models/*/model.onnx")
    os.truncate(path, 1000)
    assert np.array_equal(voice.VoiceDetector().feed(samples), expected)


def test_a_new_conversion_removes_only_its_own_older_ones(empty_cache, monkeypatch):
    kept = [store.cached("model-v1", make)]
    store.cached("model", make)
    monkeypatch.setattr(store, "CONVERSION", store.CONVERSION + 2)
    newer = kept[0].with_name(f"model-v{store.CONVERSION + 1}")
    newer.mkdir()
    store.cached("model", make, edition=1)
    kept += [newer, store.cached("model", make, edition=2)]
    assert {path for path in newer.parent.iterdir() if path.is_dir()} == set(kept)
