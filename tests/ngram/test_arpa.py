import gzip
import re

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from commandasr.errors import NgramError
from commandasr.ngram import advance, load_ngram, perplexity, train, write_arpa
from commandasr.ngram.arpa import parse_arpa
from commandasr.ngram.cache import is_sound


def test_scores_are_probabilities_plus_backoffs(load, tiny, log10s):
    ngram = load(tiny)
    assert log10s(ngram, "lamp café") == pytest.approx([-0.3, -0.05, -0.25 - 0.5])
    assert log10s(ngram, "lamp lamp oven") == pytest.approx([-0.3, -0.1 - 0.2 - 0.4, -0.2 - 2.0, -0.7])


def test_histories_that_predict_alike_are_one_state(load, tiny):
    ngram = load(tiny.replace("café\t-0.25", "café"))
    lamp, cafe = ngram.index["lamp"], ngram.index["café"]
    after_lamp = advance(ngram.arrays, ngram.start, lamp)[1]
    assert advance(ngram.arrays, after_lamp, cafe)[1] == advance(ngram.arrays, 0, cafe)[1]
    assert advance(ngram.arrays, after_lamp, ngram.unknown)[1] == 0


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace("\n\n", "\n").strip(),
        lambda text: text.replace("\t", "   "),
        lambda text: text.replace("=", "=     ").replace("ngram", "ngram "),
        lambda text: text.replace("<unk>", "<UNK>").replace("s>", "S>").replace("\\data", "\\DATA"),
        lambda text: "The model starts at \\data\\, like so:\n\\data\\\nngram 1=N\n\n" + text,
        lambda text: text.replace("-99", "-inf"),
        lambda text: text.replace("3=1", "3=1\nngram 4=0").replace("\\end", "\\4-grams:\n\\end"),
        lambda text: text.replace("3=1", "3=1\nngram 4=0"),
    ],
)
def test_files_as_they_are_saved(load, tiny, log10s, save):
    for sentence in "lamp café", "café oven lamp":
        assert log10s(load(save(tiny)), sentence) == log10s(load(tiny), sentence)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace("-0.4", "nan"), ":10: nan is not the logarithm"),
        (lambda text: text.replace("-0.25", "inf"), ":15: inf is not the logarithm"),
        (lambda text: text.replace("-0.4", "0.4"), ":10: 0.4 is not the logarithm"),
        (lambda text: text.replace("-0.4", "-0,4"), ":10: expected a log probability"),
        (lambda text: text.replace("<s> lamp café", "<s> lamp"), ":19: expected a log probability, 3 word"),
        (lambda text: text.replace("café </s>", "oven </s>"), ":16: the word 'oven' is not among the 1-grams"),
        (lambda text: text.replace("2=3", "2=4"), ":18: the header counts 4 2-grams, but there are 3"),
        (lambda text: text.replace("ngram 2=3\n", ""), ":3: expected the count of 2-grams"),
        (lambda text: text[: text.index("-0.5\tcafé")], ":15: the file is cut short"),
        (lambda text: text.replace("\\end\\", ""), ":21: the file is cut short"),
        (lambda text: "iARPA\n\n" + text, ":1: this is IRSTLM's iARPA"),
        (lambda text: "", ":1: not an ARPA file"),
        (lambda text: gzip.compress(text.encode())[:-20], ": the gzip data is damaged"),
        (lambda text: b"mmap lm http://kheafield.com/code format version 5\n\0", ": this is a KenLM binary"),
    ],
)
def test_bad_files_are_refused_with_line_and_cause(load, tiny, spoil, message):
    with pytest.raises(NgramError, match=re.escape("model.arpa" + message)):
        load(spoil(tiny))


def test_a_missing_file_and_a_folder(tmp_path):
    for path in tmp_path / "absent.arpa", tmp_path:
        with pytest.raises(NgramError, match=re.escape(str(path))):
            load_ngram(path)


def test_any_small_damage_gives_a_sound_model_or_an_error(tiny, tmp_path):
    @given(st.integers(0, len(tiny)), st.integers(0, 12), st.text("\\\n\t -=.019e<s>", max_size=4))
    def check(start, length, insertion):
        try:
            ngram = parse_arpa((tiny[:start] + insertion + tiny[start + length :]).encode(), tmp_path)
        except NgramError:
            return
        assert is_sound(ngram)

    check()


def test_a_file_with_only_words_gets_usable_markers(load, log10s):
    ngram = load("\\data\\\nngram 1=2\n\\1-grams:\n-0.3 YES\n-0.3 NO\n\\end\\")
    assert log10s(ngram, "YES maybe") == pytest.approx([-0.3, -3, -3])


def test_a_missing_history_backs_off_and_still_leads_to_its_ngram(load, tiny, log10s):
    ngram = load(tiny.replace("-0.3\t<s> lamp\t-0.1\n", "").replace("2=3", "2=2"))
    assert log10s(ngram, "lamp café")[:2] == pytest.approx([-0.5 - 0.4, -0.05])


@st.composite
def arpa_files(draw):
    """Unnormalised, with positive backoffs, missing suffixes, empty orders and perhaps no <unk>."""
    log10 = st.integers(-300, -100).map(lambda number: number / 100)
    backoff = st.sampled_from(["", "\t0", "\t-0.4", "\t-1.1", "\t0.2"])
    levels = [[(word,) for word in ["<s>", "</s>", *"abc", *draw(st.sampled_from([[], ["<unk>"]]))]]]
    for _ in range(draw(st.integers(1, 4))):
        longer = [(*ngram, word) for ngram in levels[-1] if ngram[-1] != "</s>" for word in [*"abc", "</s>"]]
        levels.append(draw(st.lists(st.sampled_from(longer), unique=True, max_size=10)) if longer else [])
    lines = ["\\data\\", *(f"ngram {length}={len(level)}" for length, level in enumerate(levels, 1))]
    for length, level in enumerate(levels, 1):
        lines.append(f"\n\\{length}-grams:")
        lines += [f"{draw(log10)}\t{' '.join(ngram)}{draw(backoff) * (length < len(levels))}" for ngram in level]
    return "\n".join([*lines, "\n\\end\\\n"])


@given(arpa_files(), st.lists(st.text("abcx", min_size=1, max_size=8), min_size=1, max_size=8))
def test_perplexity_equals_kenlms(tmp_path_factory, oracle, text, sentences):
    path = tmp_path_factory.getbasetemp() / "drawn.arpa"
    path.write_text(text)
    try:
        theirs = oracle(path)
    except OSError:  # its tables have little room for missing suffixes
        reject()
    scores = [score for letters in sentences for score, _, _ in theirs.full_scores(" ".join(letters))]
    ours = perplexity(load_ngram(path), map(list, sentences))
    assert ours.perplexity == pytest.approx(10 ** (-sum(scores) / len(scores)), rel=1e-4)


def test_other_tools_files_load_and_are_written_for_kenlm(data, tmp_path, oracle, log10s):
    paths = [path for path in (data / "arpa").glob("*/*") if path.suffix != ".txt"]
    assert len(paths) >= 8
    for path in paths:
        ngram = load_ngram(path)
        assert is_sound(ngram)
        write_arpa(ngram, tmp_path / "copy.arpa")
        sentence = " ".join([*ngram.words[3:9], "xyzzy"])
        theirs = [score for score, _, _ in oracle(tmp_path / "copy.arpa").full_scores(sentence)]
        assert log10s(ngram, sentence) == pytest.approx(theirs, abs=1e-4), path


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz"])
@pytest.mark.parametrize("order", [1, 2, 5])
def test_written_files_score_the_same(tmp_path, oracle, log10s, order, name):
    ngram = train([["100%", "café"], ["café"]], order)
    write_arpa(ngram, tmp_path / name)
    expected = pytest.approx(log10s(ngram, "100% café oven"), abs=1e-5)
    assert log10s(load_ngram(tmp_path / name), "100% café oven") == expected
    if name.endswith(".arpa"):  # KenLM may be built without zlib
        assert [score for score, _, _ in oracle(tmp_path / name).full_scores("100% café oven")] == expected


def test_a_word_that_arpa_cannot_hold(tmp_path):
    with pytest.raises(NgramError, match="'new york'"):
        write_arpa(train([["new york"]]), tmp_path / "model.arpa")
    assert not list(tmp_path.iterdir())
