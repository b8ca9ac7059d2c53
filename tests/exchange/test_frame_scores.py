"""Scores through ark and scp files."""

import pickle
import struct

import numpy as np
import pytest
import soundfile

from commandasr import InputError
from commandasr.exchange.frame_scores import read_scores, write_scores
from tests.test_command_line import lines, run

MATRIX = np.array([[-1, -2, -np.inf], [0.5, -4, -5]], np.float32)


def test_the_bytes_are_kaldis_whatever_the_files_are_called(tmp_path):
    ark, scp = tmp_path / "a, b:1", tmp_path / "a, b.scp"
    write_scores([("one", MATRIX)], ark, scp)
    assert ark.read_bytes() == b"one \0BFM " + struct.pack("<bibi", 4, 2, 4, 3) + MATRIX.tobytes()
    assert scp.read_text() == f"one {ark}:4\n"
    assert [(key, matrix.tolist()) for key, matrix in read_scores(scp)] == [("one", MATRIX.tolist())]


def test_a_text_archive(tmp_path):
    (tmp_path / "a.txt").write_text("a [\n 1 2\n 3 4 ]\nb [\n 5 6 ]\n")
    found = dict(read_scores(tmp_path / "a.txt"))
    assert {key: matrix.tolist() for key, matrix in found.items()} == {"a": [[1, 2], [3, 4]], "b": [[5, 6]]}


def test_a_piped_command_is_not_run(tmp_path):
    (tmp_path / "a.scp").write_text(f"one touch {tmp_path}/ran |\n")
    with pytest.raises(InputError, match=r"a\.scp:1: .*never run"):
        list(read_scores(tmp_path / "a.scp"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "content", [b"one PKL" + pickle.dumps(MATRIX), b"one \0BFM " + struct.pack("<bibi", 4, 2, 4, 3), b"\xff\xfe"]
)
def test_other_contents_are_refused(tmp_path, content):
    (tmp_path / "a.ark").write_bytes(content)
    (tmp_path / "a.scp").write_text(f"one {tmp_path}/a.ark:4")
    for name in "a.ark", "a.scp":
        with pytest.raises(InputError, match="matrices"):
            list(read_scores(tmp_path / name))


def test_a_header_is_not_trusted_with_memory(tmp_path):
    write_scores([("one", MATRIX)], ark := tmp_path / "a.ark", scp := tmp_path / "a.scp")
    ark.write_bytes(ark.read_bytes().replace(struct.pack("<i", 2), struct.pack("<i", 2_000_000), 1))
    for path in ark, scp:
        with pytest.raises(InputError, match="cut short") as refusal:
            list(read_scores(path))
        assert "larger than its file" in str(refusal.value.__cause__)


def test_an_overlong_name(tmp_path):
    (tmp_path / "a.scp").write_text(f"one {'9' * 5000}")
    with pytest.raises(InputError, match="no such file"):
        list(read_scores(tmp_path / "a.scp"))


def test_an_archive_that_is_cut_short(tmp_path):
    write_scores([("one", MATRIX), ("two", MATRIX)], ark := tmp_path / "a.ark", tmp_path / "a.scp")
    ark.write_bytes(ark.read_bytes()[:-5])
    with pytest.raises(InputError, match="cut short"):
        list(read_scores(ark))


def test_written_and_recognised(examples, tmp_path):
    soundfile.write(tmp_path / "no one.wav", np.zeros(8000), 16000)
    clips = examples / "command.wav", tmp_path / "no one.wav"
    assert run("scores", "write", *clips, "-o", tmp_path / "a.ark", "--model", "small").exit_code == 0
    found = lines(run("scores", "recognize", "home", tmp_path / "a.scp", "--model", "small", "--json"))
    assert [(each["audio"], each["kind"]) for each in found] == [("command", "command"), ("no_one", "silence")]

    run("scores", "write", *clips, "-o", tmp_path / "b.ark", "--model", "small", "--search-costs")
    plain, costs = (dict(read_scores(tmp_path / name))["command"] for name in ("a.ark", "b.ark"))
    assert plain.shape == costs.shape and np.isfinite(costs).all() and not np.allclose(plain, costs)


def test_a_bad_clip_leaves_nothing(examples, tmp_path):
    for clips in [tmp_path / "absent.wav"], [examples / "command.wav"] * 2:
        assert run("scores", "write", *clips, "-o", tmp_path / "a.ark", "--model", "small").exit_code == 2
    assert not list(tmp_path.iterdir())
