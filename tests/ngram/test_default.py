import math

import pytest

from commandasr.ngram import advance, default_ngram, perplexity


@pytest.fixture(scope="module")
def plain():
    return default_ngram([])


def test_it_has_real_words_at_their_frequencies(plain):
    assert len(plain.words) > 40_000
    costs = [plain.unigram_costs[plain.index[word]] for word in ("the", "don't", "london", "giraffe")]
    assert costs == sorted(costs)
    assert not {"mooker", "qty", "allopathist"} & set(plain.words)
    assert 0.005 < math.exp(-plain.unigram_costs[plain.unknown]) < 0.05


def test_it_predicts_requests_that_it_never_saw(plain, slurp):
    result = perplexity(plain, slurp[1])
    assert result.known_perplexity < 300
    assert result.unknown_rate < 0.03


def test_the_grammar_adds_its_words_and_phrases(plain, log10s, total):
    ngram = default_ngram([["feed", "the", "giraffe"], ["wake", "zorblat"]] * 20)
    assert "zorblat" in ngram.index
    assert sum(log10s(ngram, "feed the giraffe")) > sum(log10s(plain, "feed the giraffe")) + 3
    assert total(ngram, ngram.start) == pytest.approx(1)


def test_free_text_favours_real_words_over_unknown_ones(log10s, total):
    ngram = default_ngram([["note", "<unk>"]] * 50)
    assert log10s(ngram, "note the")[1] > log10s(ngram, "note xyzzy")[1]
    assert total(ngram, advance(ngram.arrays, ngram.start, ngram.index["note"])[1]) == pytest.approx(1)


def test_other_languages():
    assert "lumière" in default_ngram([], "fr-CH").index
    swahili = default_ngram([["washa", "taa"]], "sw")
    assert swahili.words[3:] == ["washa", "taa"]
    assert math.exp(-swahili.unigram_costs[swahili.unknown]) > 0.5
