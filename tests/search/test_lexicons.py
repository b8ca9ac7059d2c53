"""Phone models, on frame scores made by hand."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from commandasr import AcousticModel, GrammarError, InputError, Recognizer
from commandasr.cli import main
from commandasr.composite.lexicon import read_lexicon
from commandasr.ngram import train, write_arpa
from tests.acoustic.test_layouts import zipformer

PHONES = ["<blk>", "SIL", "AY", "B", "F", "L", "AW", "ER", "T", "UW", "M", "EY", "AA", "OW", "DH", "AH", "S", "Z"]
KALDI = "!SIL SIL\nbuy B AY\nby B AY\nflour F L AW ER\nflower F L AW ER\nthe DH AH\n"
KALDI += "tomato T AH M EY T OW\ntomato T AH M AA T OW\n"
CMUDICT = ";;; a comment\nBUY  B AY1\nBY  B AY1\nFLOUR  F L AW1 ER0\nFLOWER  F L AW1 ER0 # a bloom\nTHE  DH AH0\n"
CMUDICT += "TOMATO  T AH0 M EY1 T OW2\nTOMATO(2)  T AH0 M AA1 T OW2\n<sil> sil"
WITH_PROBABILITIES = "".join(line.replace(" ", "\t1.0\t", 1) + "\r\n\r\n" for line in KALDI.splitlines())
SHOPPING = "intents: {Buy: ['buy {item}']}\nlists: {item: {wildcard: true}}"
SENTENCES = ["buy flour"] * 5 + ["by the flower"] * 5 + ["tomato"]


def hear(folder, said, lexicon=KALDI, grammar=SHOPPING, sentences=SENTENCES, pieces=PHONES):
    (folder / "g.yaml").write_text(grammar, "utf-8")
    (folder / "lexicon.txt").write_text(lexicon, "utf-8-sig")
    write_arpa(train([sentence.split() for sentence in sentences]), folder / "lm.arpa")
    model = AcousticModel.external(pieces, 0, 0.04)
    recognizer = Recognizer(folder / "g.yaml", model=model, lexicon=folder / "lexicon.txt", lm=folder / "lm.arpa")
    return recognizer.recognize_scores(
        20 * np.eye(len(pieces))[[i for u in said.split() for i in (pieces.index(u), 0)]]
    )


@pytest.mark.parametrize("lexicon", [KALDI, CMUDICT, WITH_PROBABILITIES])
def test_each_format_with_two_pronunciations_and_silence(tmp_path, lexicon):
    for vowel in "EY", "AA":
        assert hear(tmp_path, f"SIL B AY SIL T AH M {vowel} T OW SIL", lexicon).slots == {"item": "tomato"}


def test_tabs_comments_and_silence_probabilities(tmp_path):
    (tmp_path / "l.txt").write_text("# my words\nnew york\t1.0 N UW Y\non 0.99 0.2 1.0 1.0 AA N")
    words = read_lexicon(tmp_path / "l.txt").words
    assert {word: some[0].units for word, some in words.items()} == {"new york": ("N", "UW", "Y"), "on": ("AA", "N")}


def test_a_lexicon_from_a_spreadsheet(tmp_path):
    (tmp_path / "l.txt").write_text('"buy"\t"B AY"\n"quote\tK W OW T')
    words = read_lexicon(tmp_path / "l.txt").words
    assert (list(words), words["buy"][0].units) == (["buy", '"quote'], ("B", "AY"))
    (tmp_path / "l.txt").write_text("buy;B AY")
    with pytest.raises(InputError, match="with spaces or tabs between"):
        read_lexicon(tmp_path / "l.txt")


def test_the_ngram_tells_homophones_apart(tmp_path):
    assert hear(tmp_path, "B AY F L AW ER").slots == {"item": "flour"}
    assert hear(tmp_path, "DH AH F L AW ER").text == "the flower"


def test_a_pronunciations_probability_counts(tmp_path):
    lexicon = WITH_PROBABILITIES.replace("flour\t1.0", "flour\t0.0001")
    assert hear(tmp_path, "B AY F L AW ER", lexicon).slots == {"item": "flower"}


def test_phones_that_make_no_word_are_no_command(tmp_path):
    result = hear(tmp_path, "S UW Z B AY F L AW ER")
    assert result.intent is None and result.text.startswith("<unk>")


def test_toned_pinyin(tmp_path):
    pieces = ["<blk>", "sil", "m", "ai3", "ai4", "sh", "u1", "i4"]
    lexicon = "买 m ai3\n卖 m ai4\n书 sh u1\n输 sh u1\n是 sh i4\n<SIL> sil"
    grammar = "language: zh\nintents: {Buy: ['买{item}'], Sell: ['卖{item}']}\nlists: {item: {wildcard: true}}"
    setting = lexicon, grammar, ["买 书", "卖 书", "是 输"] * 5, pieces
    bought, sold, other = (hear(tmp_path, said, *setting) for said in ("m ai3 sh u1", "m ai4 sil sh u1", "sh i4 sh u1"))
    assert (bought.intent, sold.intent, bought.slots, other.text) == ("Buy", "Sell", {"item": "书"}, "是 输")


@pytest.mark.parametrize(
    ("lexicon", "error", "message"),
    [
        ("by B AY", GrammarError, 'lexicon has no "buy"'),
        ("buy B OY", GrammarError, 'lacks a unit of "buy"'),
        ("buy B AY\nby", InputError, r'lexicon\.txt:2: "by" has no pronunciation'),
        ("buy 0 B AY", InputError, r"lexicon\.txt:1: the probability"),
        ("buy 0.5 B AY\nby B AY", InputError, r"lexicon\.txt:2: expected a word, a probability"),
        ("buy 0,5 B AY", InputError, r"lexicon\.txt:1: expected"),
        ("buy,B AY", InputError, r"lexicon\.txt:1: expected"),
        ("\n", InputError, "empty"),
    ],
)
def test_faults_are_named(tmp_path, lexicon, error, message):
    with pytest.raises(error, match=message):
        hear(tmp_path, "B AY", lexicon)


def test_check_finds_missing_words_and_units(tmp_path):
    (zipformer(tmp_path) / "tokens.txt").write_text("<blk> 0\nB 1\nAY 2")
    (tmp_path / "g.yaml").write_text("intents: {Buy: [buy more]}")
    (tmp_path / "lexicon.txt").write_text("buy B AY1\nboy B OY1")
    write_arpa(train([["buy", "flour"]]), tmp_path / "lm.arpa")
    options = ["--model", tmp_path, "--lexicon", tmp_path / "lexicon.txt", "--lm", tmp_path / "lm.arpa", "--json"]
    done = CliRunner().invoke(main, ["check", *map(str, [tmp_path / "g.yaml", *options])])
    findings = {each["kind"]: each["message"] for each in map(json.loads, done.stdout.splitlines()[:-1])}
    assert done.exit_code == 1
    assert '"more"' in findings["unspellable"] and '"OY1"' in findings["unknown-unit"]
    assert "flour" in findings["not-in-lexicon"]
