"""Word lattices and rescoring, on random and hand-made frame scores."""

import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pynini
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commandasr import AcousticModel, InputError, ModelError, Recognizer
from commandasr.acoustic.convert.graph import FLOAT, INT64, Graph
from commandasr.acoustic.speech import Scores
from commandasr.composite.rescoring import NgramRescorer
from commandasr.ngram import train
from commandasr.recognition.meaning import Reader
from commandasr.recognition.word_lattice import WordLattice
from commandasr.weights import Weights
from tests.search.test_oracle import NO_BEAM
from tests.search.toy import composite

GRAMMAR = "intents: {Do: ['a {text}', 'b [a] ab']}\nlists: {text: {wildcard: true}}"
TOKENS = [" a", " b", " ab", "b"]
texts = st.lists(st.lists(st.sampled_from(["a", "b", "ab", "bb"]), min_size=1, max_size=4), min_size=2, max_size=6)
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    weights = Weights(ngram=1.5, backoff=1, first_backoff=1, comeback=0.5)
    return composite(tmp_path_factory.mktemp("toy"), GRAMMAR, ["a b ab"], TOKENS, weights)


def random_frames(seed):
    return np.log(np.random.default_rng(seed).dirichlet([0.7] * 5, size=4) + 1e-6)


def best_of_each_side(model, log_probs):
    best = (next(model.paths(side)) for side in model.decode(log_probs, beams=NO_BEAM).sides())
    return [path.cost for path in best]


@settings(max_examples=8)
@given(texts, seeds)
def test_rescoring_a_bigram_with_a_trigram_is_decoding_with_the_trigram(toy, text, seed):
    bigram, trigram, log_probs = train(text, order=2), train(text, order=3), random_frames(seed)
    rescored = replace(toy, ngram=bigram, rescorer=NgramRescorer(trigram, paths=10**6))
    expected = best_of_each_side(replace(toy, ngram=trigram), log_probs)
    assert best_of_each_side(rescored, log_probs) == pytest.approx(expected, abs=1e-3)


@settings(max_examples=25)
@given(texts, seeds)
def test_rescoring_with_the_first_ngram_changes_nothing(toy, text, seed):
    model = replace(toy, ngram=train(text), rescorer=NgramRescorer(train(text)))
    for side in model.decode(random_frames(seed)).sides():
        paths = list(model.paths(side))
        assert paths == sorted(islice(side.paths(by_source=True), len(paths)))


@settings(max_examples=25)
@given(seeds)
def test_the_word_lattices_shortest_path_is_the_decoders_with_its_costs_apart(toy, seed):
    log_probs, symbols = random_frames(seed), {}
    lattice = toy.decode(log_probs, beams=toy.beams(nbest=2))
    words = WordLattice.of(toy, lattice, Scores(log_probs, np.arange(4) * 0.08, 0.08))
    fst = pynini.Fst()
    fst.add_states(1 + max(arc.to_state for arc in words.arcs))
    fst.set_start(0)
    for *numbers, costs in (line.split("\t") for line in words.kaldi_text("a clip", symbols).splitlines()[1:-1]):
        source, *rest = map(int, numbers)
        total = sum(map(float, costs.split(",")[:2]))
        fst.add_arc(source, pynini.Arc(rest[1], rest[1], total, rest[0])) if rest else fst.set_final(source, total)
    shortest, best = pynini.shortestpath(fst).paths(), next(lattice.paths())
    assert float(shortest.weight()) == pytest.approx(best.cost, abs=1e-2)
    assert [label for label in shortest.olabels() if label] == [symbols[w.text] for w in toy.words(best.steps)]

    # Frames that all cost one more leave the language costs as they were.
    costs = toy.frame_costs(log_probs)
    dearer = toy.search(costs._replace(token=costs.token + 1, gap=costs.gap + 1))
    assert next(dearer.paths())[:2] == pytest.approx((best.cost + 4, best.language), abs=1e-3)


PIECES = ["<blk>", "▁call", "▁anna", "▁hannah", "▁stop", "▁the", "▁cat", "▁cap"]


def recognise(folder, heard, **options):
    (folder / "g.yaml").write_text("intents: {Call: ['call {who}'], Stop: [stop]}\nlists: {who: {wildcard: true}}")
    recognizer = Recognizer(folder / "g.yaml", model=AcousticModel.external(PIECES, 0, 0.08), **options)
    logits = np.array([[20 * (piece[1:] in frame.split("|")) for piece in PIECES] for frame in heard.split()], float)
    return recognizer.recognize_scores(logits)


@pytest.mark.parametrize("recent", ["anna", "hannah"])
def test_the_callers_function_chooses_free_text(tmp_path, recent):
    def called_yesterday(before, word, cost):
        return 0.5 if (before, word) == (("call",), recent) else cost

    result = recognise(tmp_path, "call anna|hannah", rescore=called_yesterday)
    assert result.slots == {"who": recent} and 0.5 < result.slot_confidence["who"] < 1


def test_a_function_that_returns_no_cost_is_refused(tmp_path):
    with pytest.raises(InputError, match="finite cost"):
        recognise(tmp_path, "call anna", rescore=lambda *_: None)


@pytest.mark.parametrize("favourite", ["cat", "cap"])
def test_a_neural_model_reorders_the_fallback_and_leaves_commands_alone(tmp_path, favourite):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    vocabulary = {word: number for number, word in enumerate(["?", ".", *(piece[1:] for piece in PIECES[1:])])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="?"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "config.json").write_text(json.dumps({"eos_token_id": 1}))
    bigram = np.zeros((len(vocabulary),) * 2, np.float32)
    bigram[vocabulary["the"], vocabulary[favourite]] = 30
    graph = Graph()
    graph.name(graph("Gather", bigram, "input_ids"), "logits")
    inputs = {"input_ids": (INT64, ["B", "T"]), "past_key_values.0.key": (FLOAT, ["B", 2, "past", 4])}
    (tmp_path / "model.onnx").write_bytes(graph.model(inputs, {"logits": (FLOAT, ["B", "T", len(vocabulary)])}))

    assert recognise(tmp_path, "the cat|cap", rescore=tmp_path).text == f"the {favourite}"
    assert recognise(tmp_path, "stop", rescore=tmp_path).intent == "Stop"
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(ModelError, match="Optimum's layout"):
        recognise(tmp_path, "stop", rescore=tmp_path)


def test_tuning_gives_a_misleading_rescorer_no_say(toy):
    from commandasr.evaluation import Clip
    from commandasr.evaluation.tuning import make_examples
    from commandasr.evaluation.tuning.rescoring import errors_by_share
    from commandasr.recognition.engine import Engine

    log_probs = np.log([[1e-9, 1, 1e-9, 1e-9, 1e-9], [1e-9, 1e-9, 0.5, 0.5, 1e-9]])
    scores = [[Scores(log_probs, np.arange(2) * 0.08, 0.08)]]
    examples = make_examples(toy.grammar, [Clip(text="a b", intent="Do")], [], scores)
    model = replace(
        toy, ngram=train([["a", "b"]] * 9 + [["ab"]]), rescorer=NgramRescorer(train([["a", "ab"]] * 9 + [["b"]]))
    )
    errors = errors_by_share(Engine(None, model), examples)
    assert (errors[0.0], errors[1.0]) == (0, 1)
    assert Engine(None, model).decode(scores[0][0], Reader(toy.grammar)).text == "a ab"
