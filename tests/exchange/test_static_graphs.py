"""kaldi-decoder, on the exported graph, against the search."""

import shutil
import subprocess
import sys

import kaldi_decoder
import kaldifst
import numpy as np
import pynini
import pytest
from click.testing import CliRunner

from commandasr import CommandAsrError, InputError
from commandasr.cli import main
from commandasr.exchange import static_graphs, word_graph
from commandasr.exchange.frame_scores import log_likelihoods
from commandasr.exchange.static_graphs import FILES, write_static_graphs
from commandasr.modes import Mode
from tests.search.toy import composite, frames

GRAMMAR = """
intents:
  Set: ["turn {state} [the] lamp"]
  Note: ["note {text} too"]
lists: {state: [on, off], text: {wildcard: true}}
skip_words: [please]
"""
TEXT = ["turn on the oven", "the oven is hot", "to the lamp", "not too hot"]
LETTERS = [*"adefhilmnoprstuvz", " "]
PIECES = [*LETTERS, " turn", " on", " o", " the", " l", "amp", "ven"]


def letters(text):
    return [*text, " "]


def export(folder, tokens, **settings):
    model = composite(folder, GRAMMAR, TEXT, tokens, **settings)
    write_static_graphs(model, folder / "graphs")
    return model


def kaldi_best(folder, matrix):
    graph = kaldifst.StdVectorFst.read(str(folder / "graphs" / "TLG.fst"))
    decoder = kaldi_decoder.FasterDecoder(graph, kaldi_decoder.FasterDecoderOptions(beam=100))
    decoder.decode(kaldi_decoder.DecodableCtc(matrix))
    _, _, labels, weight = kaldifst.get_linear_symbol_sequence(decoder.get_best_path()[1])
    symbols = pynini.SymbolTable.read_text(str(folder / "graphs" / "words.txt"))
    return " ".join(map(symbols.find, labels)), weight.value1 + weight.value2


def both(model, folder, log_probs):
    path = next(model.decode(log_probs).paths())
    ours = " ".join("<unk>" if word.source == "spelled" else word.text for word in model.words(path.steps))
    return (ours, path.cost), kaldi_best(folder, log_likelihoods(model.frame_costs(log_probs), model.speller.blank))


@pytest.mark.parametrize(
    ("tokens", "heard", "words"),
    [
        (LETTERS, letters("turn off lamp"), "turn off lamp"),
        (LETTERS, letters("please turn on the lamp"), "please turn on the lamp"),
        (LETTERS, letters("note the oven too"), "note the oven too"),
        (PIECES, [" turn", " o", "n", " l", "amp"], "turn on lamp"),
        (PIECES, [" turn", " on", " ", *"lamp"], "turn on lamp"),
    ],
)
def test_a_command_has_the_same_words_and_cost(tmp_path, tokens, heard, words):
    model = export(tmp_path, tokens)
    ours, theirs = both(model, tmp_path, frames(model, *heard))
    assert theirs == (words, pytest.approx(ours[1], abs=0.02)) and ours[0] == words


@pytest.mark.parametrize("mode", [Mode.PARALLEL, Mode.NGRAM])
@pytest.mark.parametrize(
    ("said", "words"),
    [("the oven is hot",) * 2, ("turn on the oven lamp",) * 2, ("the zzd is hot", "the <unk> is hot")],
)
def test_backoffs_returns_and_spelled_words(tmp_path, mode, said, words):
    model = export(tmp_path, LETTERS, mode=mode)
    ours, theirs = both(model, tmp_path, frames(model, *letters(said)))
    assert ours[0] == theirs[0] == words


def test_a_held_token_is_one_token(tmp_path):
    model = export(tmp_path, LETTERS, mode=Mode.NGRAM)
    log_probs = frames(model, *letters("not too hot"))
    assert kaldi_best(tmp_path, log_probs)[0] == "not too hot"
    assert kaldi_best(tmp_path, np.delete(log_probs, 11, axis=0))[0] == "not to hot"


def test_the_context_switches_sentences_on(tmp_path):
    grammar = "intents: {A: {data: [{sentences: [hot], requires_context: {area: hall}}]}, B: [oven]}"
    model = composite(tmp_path, grammar, TEXT, LETTERS, mode=Mode.GRAMMAR)
    for context, expected in ({}, "oven"), ({"area": "hall"}, "hot"):
        write_static_graphs(model, tmp_path / "graphs", context)
        assert kaldi_best(tmp_path, frames(model, *letters("hot")))[0] == expected


@pytest.mark.skipif(not shutil.which("fstprint"), reason="needs OpenFst's tools")
def test_openfsts_tools_read_each_graph_with_its_symbols(tmp_path):
    export(tmp_path, PIECES)
    tables = {"G": ("words", "words"), "L": ("tokens", "words"), "T": ("tokens", "tokens"), "TLG": ("tokens", "words")}
    for name, (read, written) in tables.items():
        command = ["fstprint", f"--isymbols={read}.txt", f"--osymbols={written}.txt", f"{name}.fst"]
        done = subprocess.run(command, cwd=tmp_path / "graphs", capture_output=True, text=True, check=True)
        assert "lamp" in done.stdout.split() or "▁turn" in done.stdout.split()
        assert not done.stderr and ("#1" in done.stdout) == (name != "TLG")


def test_the_folder_is_whole_or_untouched(tmp_path, monkeypatch):
    model, folder = export(tmp_path, LETTERS), tmp_path / "graphs"
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(word_graph, "MOST_GRAMMAR_STATES", 2)
    with pytest.raises(InputError, match="limit of 2 states"):
        write_static_graphs(model, folder)
    with pytest.raises(InputError, match="holds other files"):
        write_static_graphs(model, tmp_path)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert {path.name for path in tmp_path.iterdir()} == {"graphs", "toy.yaml"}


def test_without_pynini_the_message_says_where_to_get_it(tmp_path, monkeypatch):
    model = composite(tmp_path, GRAMMAR, TEXT, LETTERS)
    monkeypatch.setitem(sys.modules, "pynini", None)
    with pytest.raises(CommandAsrError, match="conda-forge"):
        static_graphs.write_static_graphs(model, tmp_path / "graphs")


def test_the_command(tmp_path):
    (tmp_path / "text").write_text("\n".join(TEXT))
    commands = [
        ["lm", "train", tmp_path / "text", "-o", tmp_path / "lm.arpa"],
        ["compile", "timers", "--model", "small", "--lm", tmp_path / "lm.arpa", "--openfst", tmp_path / "graphs"],
        ["compile", "timers"],
    ]
    assert [CliRunner().invoke(main, list(map(str, each))).exit_code for each in commands] == [0, 0, 2]
    assert sorted(path.name for path in (tmp_path / "graphs").iterdir()) == sorted(FILES)
