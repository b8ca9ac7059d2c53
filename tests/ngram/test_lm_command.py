import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from commandasr.cli.lm import lm
from commandasr.errors import InputError
from commandasr.ngram import load_ngram, read_sentences
from commandasr.ngram.smoothing import SMOOTHINGS
from commandasr.text import words_of

TEXT = "set the café lamp to fifty percent\nturn the lamp off\n"


@pytest.fixture(autouse=True)
def text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_bytes(TEXT.encode())


def run(command):
    result = CliRunner().invoke(lm, command, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        gzip.compress(TEXT.upper().encode("cp1252")),
        "Set the café lamp to 50%!\n...\n<s> turn the lamp off </s>".encode(),
    ],
)
def test_text_as_people_save_it(saved):
    Path("b.txt").write_bytes(saved)
    run("train a.txt -o a.arpa")
    run("train b.txt -o b.arpa")
    assert Path("b.arpa").read_bytes() == Path("a.arpa").read_bytes()
    assert run("perplexity a.arpa b.txt --json") == run("perplexity a.arpa a.txt --json")


def test_text_is_normalised_as_a_whole_line_would_be():
    line = "At 7:05 on the 3rd , Tom & Ann's (old) TV showed -1,200.5 ° and .5 or 50 %"
    Path("b.txt").write_bytes(line.encode())
    assert list(read_sentences([Path("b.txt")])) == [words_of(line)]


def test_perplexity_is_kenlms(oracle):
    Path("b.txt").write_text("turn the oven off\n")
    assert "12 1-grams" in run("train a.txt -o a.arpa --order 2 --smoothing witten-bell")
    result = json.loads(run("perplexity a.arpa b.txt --json"))
    assert result["perplexity"] == pytest.approx(oracle("a.arpa").perplexity("turn the oven off"), rel=1e-4)
    assert result["unknown_rate"] == 0.25
    assert "1 of 4 (25.00%)" in run("perplexity a.arpa b.txt")


def test_text_meets_a_model_in_its_own_spelling():
    Path("b.txt").write_text("TURN R2-D2 OFF\nTURN OFF\n")
    Path("c.txt").write_text("TURN R2-D2 OFF\nTurn off.\n")
    run("train b.txt -o b.arpa --verbatim")
    assert run("perplexity b.arpa c.txt") == run("perplexity b.arpa b.txt")
    assert json.loads(run("perplexity b.arpa c.txt --verbatim --json"))["unknown_words"] == 2


def test_vocabulary_and_pruning():
    Path("words.txt").write_text("Lamp\noven\n")
    run("train a.txt -o a.arpa --vocabulary words.txt --prune 100")
    assert load_ngram("a.arpa").words[3:] == ["lamp", "oven"]
    assert load_ngram("a.arpa").sizes == [5]


def test_mixing():
    Path("b.txt").write_text("play some jazz\n")
    run("train a.txt -o a.arpa")
    run("train b.txt -o b.arpa")
    assert run("mix a.arpa b.arpa --weight 1 --weight 3 -o c.arpa").startswith("0.2500  a.arpa\n0.7500  b.arpa\n")
    assert float(run("mix a.arpa b.arpa --held-out a.txt -o c.arpa").split()[0]) > 0.95
    assert {"lamp", "jazz"} <= set(load_ngram("c.arpa").words)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train a.txt -o ./a.txt", "would overwrite an input"),
        ("train a.txt -o absent/a.arpa", "no folder absent"),
        ("train a.txt -o .", "not an ordinary file"),
        ("train a.txt absent.txt -o a.arpa", "absent.txt: No such file"),
        ("train empty.txt -o a.arpa", "empty.txt: there are no words"),
        ("train clip.wav -o a.arpa", "clip.wav:1: a zero byte"),
        ("perplexity a.txt a.txt", "a.txt:2: not an ARPA file"),
    ],
)
def test_bad_input_changes_no_file(command, message):
    Path("empty.txt").write_text("\n...\n")
    Path("clip.wav").write_bytes(b"RIFF\0\0\0\0WAVE")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(InputError, match=message):
        run(command)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_names_every_smoothing():
    help_text = "".join(run("train --help").split())
    assert all(name in help_text for name in SMOOTHINGS)


def test_help_needs_no_numba():
    code = "import sys, commandasr.cli.lm; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).strip() == b"False"
