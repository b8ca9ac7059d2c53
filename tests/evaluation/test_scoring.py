import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from commandasr import AudioError, ModelError
from commandasr.acoustic.speech import Scores
from commandasr.evaluation import Clip, Condition, cluster, each_score, mix_noise, read_noise, score_clips, scoring

NOISE = np.random.default_rng(0).normal(size=50_000).astype(np.float32)


@pytest.fixture
def model(home):
    return home.load().model


@pytest.fixture
def clips(examples):
    return [Clip(examples / name) for name in ("command.wav", "near-miss.wav", "speech.wav")]


@pytest.fixture
def runs(monkeypatch):
    """A stand-in for the model, which notes each time that it runs."""
    noted = []

    def score(model, samples):
        noted.append(len(samples))
        return Scores(np.full((2, len(model.alphabet.tokens)), samples.std()), np.arange(2.0), model.frame_seconds)

    monkeypatch.setattr(scoring, "score_speech", score)
    return noted


def same(some, others):
    return all(
        np.array_equal(a.log_probs, b.log_probs) and np.array_equal(a.starts, b.starts)
        for a, b in zip(some, others, strict=True)
    )


@pytest.mark.parametrize("noise", [NOISE, NOISE[:3000]])
def test_the_snr_is_between_the_loudest_frames(noise):
    speech = np.zeros(4 * 2048, np.float32)
    speech[:2048] = np.sin(np.arange(2048))
    mixed = mix_noise(speech, noise, 20)
    energies = (mixed.reshape(4, -1) ** 2).sum(axis=1)
    assert 10 * np.log10(energies[0] / energies[1:].max()) == pytest.approx(20, abs=0.4)
    assert np.abs(mixed).max() == 0.5
    assert np.array_equal(mixed, mix_noise(speech, noise, 20.0))
    assert not np.array_equal(mixed, mix_noise(speech, noise, 20, seed=1))


def test_silent_noise_is_refused(tmp_path):
    soundfile.write(tmp_path / "n.wav", np.zeros(5000), 16_000)
    with pytest.raises(AudioError, match="is silent"):
        read_noise(tmp_path / "n.wav")


def test_the_cache_goes_by_content_model_and_front_end(model, clips, runs, tmp_path, monkeypatch):
    first = score_clips(model, clips[:1])
    assert same(first, score_clips(model, [Clip(shutil.copy(clips[0].audio, tmp_path))]))
    assert len(runs) == 1
    score_clips(model, clips[:1], Condition(read_noise(clips[1].audio), 6))
    score_clips(replace(model, folder=tmp_path), clips[:1])
    monkeypatch.setattr(scoring, "FRONT_END", b"edited")
    score_clips(model, clips[:1])
    assert len(runs) == 4


def test_a_stopped_run_resumes_in_any_order(model, clips, runs):
    next(each_score(model, clips, Condition(NOISE, 6)))
    list(each_score(model, clips[::-1], Condition(NOISE, 6)))
    assert len(runs) == len(clips)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-1] + b"?"])
def test_a_damaged_entry_is_made_again(model, clips, runs, score_cache, damage):
    first = score_clips(model, clips[:1])
    (entry,) = score_cache.glob("scores/*/*")
    entry.write_bytes(damage(entry.read_bytes()))
    assert same(first * 2, score_clips(model, clips[:1] * 2))
    assert len(runs) == 2


def test_a_cache_that_cannot_be_written_only_costs_time(model, clips, runs, score_cache):
    score_cache.write_text("a file in the folder's place")
    assert same(score_clips(model, clips[:1]), score_clips(model, clips[:1]))
    assert len(runs) == 2


def test_two_workers_give_identical_scores(model, clips, score_cache, monkeypatch):
    distributed = pytest.importorskip("distributed")
    here = score_clips(model, clips)
    shutil.rmtree(score_cache)
    monkeypatch.delattr(scoring, "score_speech")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as local:
        with cluster.connect(local.scheduler_address, "small") as workers:
            assert same(here, score_clips(model, clips, workers=workers))
        monkeypatch.setattr(cluster, "FRONT_END", b"another version")
        with cluster.connect(local.scheduler_address, "small") as workers, pytest.raises(ModelError, match="version"):
            workers.submit(NOISE)()
