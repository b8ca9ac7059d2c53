import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commandasr.errors import NgramError
from commandasr.ngram import load_ngram, mix, mixing_weights, perplexity, prune, train, write_arpa
from commandasr.ngram.smoothing import SMOOTHINGS

texts = st.lists(st.lists(st.sampled_from(["a", "b", "c", "d", "<unk>"]), max_size=7), max_size=25)
orders = st.integers(1, 5)


def split(*lines):
    return [line.split() for line in lines]


@pytest.fixture(scope="session")
def sums_to_one(total):
    return lambda ngram: all(abs(total(ngram, state) - 1) < 1e-5 for state in {0, *ngram.arrays.next_state.tolist()})


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@settings(max_examples=50)
@given(texts, st.sampled_from([1, 1, 9]), orders, st.none() | st.integers(1, 3))
def test_distributions_sum_to_one(sums_to_one, smoothing, text, repeats, order, max_words):
    assert sums_to_one(train(text * repeats, order, smoothing, max_words=max_words))


@pytest.mark.parametrize("smoothing", ["kneser-ney", "interpolation"])
@settings(max_examples=30)
@given(texts, texts, orders)
def test_distributions_sum_to_one_whatever_is_held_out(sums_to_one, smoothing, text, held_out, order):
    assert sums_to_one(train(text, order, smoothing, held_out=held_out))


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_repetitive_text_leaves_room_for_other_sentences(log10s, smoothing):
    assert min(log10s(train(split("lamp on") * 100, 3, smoothing), "on lamp oven")) > -10


@pytest.mark.parametrize(
    ("smoothing", "expected"),
    [
        # a and b have one and two words before them, </s> has two; four words share what is discounted.
        ("kneser-ney", (2 - 1) / 3 + 1.5 / 3 * ((2 - 1) / 5 + 2.5 / 5 / 4)),
        ("katz", (2 - 1) / 3),
        ("witten-bell", 2 / 5 + 2 / 5 * (3 / 13 + 3 / 13 / 4)),
        ("additive", 2.01 / 3.04),
    ],
)
def test_a_bigram_worked_by_hand(log10s, smoothing, expected):
    ngram = train(split("a b", "a b", "a", "b"), 2, smoothing)
    assert 10 ** log10s(ngram, "a b")[1] == pytest.approx(expected)


def test_katz_uses_good_turing_discounts(log10s):
    # Six words are seen once, two twice and one three times, so with k = 2 a single count is cut to a third.
    ngram = train(split("a b c d e g g h h i i i"), 1, "katz")
    assert 10 ** log10s(ngram, "a")[0] == pytest.approx(1 / 3 / 13)


def test_methods_rank_as_the_literature_says(slurp, total):
    training, test = slurp
    models = {smoothing: train(training, 3, smoothing) for smoothing in SMOOTHINGS}
    scores = {smoothing: perplexity(ngram, test).known_perplexity for smoothing, ngram in models.items()}
    assert scores["kneser-ney"] < 43.39  # IRSTLM's best
    assert scores["kneser-ney"] < scores["interpolation"] < scores["witten-bell"] < scores["additive"]
    assert scores["katz"] < scores["additive"]
    assert [total(ngram, ngram.start) for ngram in models.values()] == pytest.approx([1] * len(models))


@pytest.mark.parametrize("smoothing", ["kneser-ney", "interpolation"])
def test_held_out_text_steers_the_fit(log10s, smoothing):
    text, other = split("a b c") * 2, split("c b a") * 20
    trusting, wary = (train(text, 2, smoothing, held_out=held_out) for held_out in (text * 10, other))
    assert sum(log10s(trusting, "a b c")) > sum(log10s(wary, "a b c")) + 1


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"max_words": 2}, ["a", "b"]),
        ({"min_count": 2}, ["a", "b"]),
        ({"vocabulary": ["c", "z", "c"]}, ["c", "z"]),
        ({"vocabulary": ["c", "b", "z"], "max_words": 1}, ["b"]),
    ],
)
def test_vocabulary_limits(limits, words):
    assert train(split("c b a", "a b a"), **limits).words == ["<unk>", "<s>", "</s>", *words]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 6}, "from 1 to 5"),
        ({"smoothing": "kn"}, "choose from kneser-ney, katz"),
        ({"added_count": 1}, "only for the smoothing 'additive'"),
        ({"added_count": float("nan"), "smoothing": "additive"}, "above 0"),
        ({"held_out": [["a"]], "smoothing": "katz"}, "held-out text is only for"),
        ({"held_out": ["a b"]}, "a list of words"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(NgramError, match=message):
        train(split("a b"), **options)


@settings(max_examples=40)
@given(texts, texts, orders, orders, st.floats(0, 1), st.sampled_from([0, 1e-3, 0.02, 5]))
def test_mixed_and_pruned_models_sum_to_one(sums_to_one, text, other, order, other_order, weight, threshold):
    other = [[word.replace("d", "e") for word in sentence] for sentence in other]
    mixed = mix([train(text, order), train(other, other_order, "katz")], [weight, 1 - weight])
    assert sums_to_one(mixed)
    assert sums_to_one(prune(mixed, threshold))


def test_mixing_repairs_other_tools_models(data, sums_to_one):
    paths = [*(data / "arpa").glob("*/*.arpa"), *(data / "arpa").glob("*/voice_cmd.lm")]
    assert sums_to_one(mix([load_ngram(path) for path in paths], [1] * len(paths)))


def test_a_mixture_has_the_weighted_mean_of_each_listed_ngram(log10s):
    first, second = train(split("a b", "b a")), train(split("a b b", "c"), 2)
    one, two, mixed = (10 ** np.array(log10s(ngram, "a b")) for ngram in (first, second, mix([first, second], [3, 1])))
    assert mixed == pytest.approx(0.75 * one + 0.25 * two)


def test_em_finds_the_shares_of_the_held_out_text():
    models = [train(split(" ".join(word * 200)), 1) for word in "ab"]
    assert mixing_weights(models, split("a a a b x " * 50)) == pytest.approx([0.75, 0.25], abs=0.01)


@pytest.mark.parametrize("weights", [[1], [0, 0], [-1, 2], [float("nan"), 1]])
def test_bad_weights(weights):
    with pytest.raises(NgramError, match="weight"):
        mix([train([]), train([])], weights)


def test_pruning_trades_size_for_perplexity(slurp, tmp_path, oracle):
    training, test = slurp
    full = train(training)
    pruned = prune(full, 2e-6)
    assert prune(full, 0).sizes == full.sizes
    assert sum(pruned.sizes) < 0.75 * sum(full.sizes)
    assert perplexity(pruned, test).perplexity < 1.15 * perplexity(full, test).perplexity
    write_arpa(pruned, tmp_path / "pruned.arpa")
    theirs = oracle(tmp_path / "pruned.arpa").perplexity(" ".join(test[0]))
    assert perplexity(pruned, test[:1]).perplexity == pytest.approx(theirs, rel=1e-4)
