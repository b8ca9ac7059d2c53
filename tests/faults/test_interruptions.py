"""Kills, full disks and read-only folders."""

import json
import os
import signal

import numpy as np
import pytest

from commandasr.acoustic import store
from commandasr.acoustic.convert import silero
from commandasr.errors import ModelError
from commandasr.evaluation import cache

# The last moment: all is written, and nothing is in place. A command that wrote in place would not be killed.
KILLED_BEFORE_RENAMING = """
import os, signal, sys
def watch(event, facts):
    if event == "os.rename" and str(facts[1]).endswith(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
"""
ROOMS = ["the kitchen light", "the hall light", "the kitchen lights", "the hall lights", "kitchen light"]
COMMAND_LINE = "from commandasr.cli import main; main(sys.argv[2:])"
CONVERT = "from commandasr.acoustic import store; store.cached('model', lambda folder: (folder / 'first').touch())"


@pytest.fixture(params=["compile", "tune"])
def writing(request, examples, tmp_path, run):
    """A command that would replace a file, and that file."""
    output, manifest = tmp_path / "out" / "result", tmp_path / "clips.jsonl"
    output.parent.mkdir()
    output.write_text("version: 1\nbackoff: 7\n")
    rows = [{"text": f"turn {state} {room}"} for state in ("on", "off") for room in ROOMS]
    manifest.write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "text").write_text("turn on the light\nturn it off\n")
    run("lm", "train", tmp_path / "text", "-o", lm := tmp_path / "small.arpa")  # quicker than the default n-gram
    given = [manifest, "--speak", "--threads", 1] if request.param == "tune" else []
    return [request.param, examples / "lights.yaml", *given, "--lm", lm, "--model", "small", "-o", output], output


def test_a_kill_or_a_full_disk_leaves_the_old_file_and_the_next_run_works(writing, python, full_disk, run):
    arguments, output = writing
    old = output.read_bytes()
    killed = python(KILLED_BEFORE_RENAMING + COMMAND_LINE, output, *arguments)
    assert killed.wait(300) == -signal.SIGKILL, killed.stderr.read()
    assert output.read_bytes() == old

    left = set(output.parent.iterdir())
    with full_disk(10):
        assert f"{output}: can't write" in run(*arguments, status=2).stderr
    assert output.read_bytes() == old and set(output.parent.iterdir()) == left

    run(*arguments)
    assert output.read_bytes() != old


def test_a_killed_conversion_is_not_used_and_holds_no_lock(python, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDASR_CACHE", str(tmp_path))
    assert python(KILLED_BEFORE_RENAMING + CONVERT, f"model-v{store.CONVERSION}").wait(60) == -signal.SIGKILL
    folder = store.cached("model", lambda folder: (folder / "second").touch())
    assert [path.relative_to(folder).name for path in tmp_path.glob("models/*/*")] == ["second"]


def test_a_conversion_on_a_full_disk_says_what_to_do_and_leaves_nothing(full_disk, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDASR_CACHE", str(tmp_path))
    with full_disk(), pytest.raises(ModelError, match="COMMANDASR_CACHE"):
        store.cached("model", silero.convert)
    assert not list(tmp_path.glob("models/*/*"))


def test_a_read_only_cache_serves_what_it_has_and_says_what_to_do_for_the_rest(python, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDASR_CACHE", str(tmp_path / "cache"))
    store.cached("old", lambda folder: (folder / "weights").touch())
    for path in tmp_path.glob("cache/**/*"):
        path.chmod(0o555)
    output, errors = python(f"{CONVERT.replace('model', 'old')}; print('served'); {CONVERT}").communicate(timeout=60)
    assert output == "served\n" and "set COMMANDASR_CACHE" in errors.splitlines()[-1]


def test_the_score_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 25_000 * cache.SHELVES)
    entries = [cache.Entry("scores", b"") for _ in range(3)]
    for age, entry in enumerate(entries):
        entry.path = tmp_path / str(age)
        entries[0].read()
        entry.write(scores=np.zeros(10_000, np.uint8))
        os.utime(entry.path, (age, age))
    assert [bool(entry.read()) for entry in entries] == [True, False, True]
