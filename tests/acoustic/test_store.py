import socket
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import pytest

from commandasr.acoustic import store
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
