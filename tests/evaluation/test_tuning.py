"""Tuning, on frame scores made by hand and then through the command on synthetic speech."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from commandasr import InputError, Recognizer
from commandasr.acoustic.speech import Scores
from commandasr.cli import main
from commandasr.evaluation import Clip, near_misses
from commandasr.evaluation.tuning import make_examples, tune
from commandasr.evaluation.tuning.fitting import recalibrated
from commandasr.recognition.engine import Engine
from commandasr.weights import Adjustment, Calibration, Weights, read_weights
from tests.search.toy import composite, frames

GRAMMAR = """
intents:
  Light: ["light {room}"]
  Fan: ["fan {room}"]
lists:
  room: [hall, den, porch]
"""
START = Weights(doubt=1.0, ngram=0.5, choice=0.4, backoff=6.0, first_backoff=5.5)
TOKENS = [" light", " fan", " hall", " den", " porch", " tall", " then", " stop", " ", *"abcdefghijklmnopqrstuvwxyz"]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return Engine(
        None, composite(tmp_path_factory.mktemp("toy"), GRAMMAR, ["tall then stop", "light fan"], TOKENS, START)
    )


def toy_examples(engine, tall_for_hall, then_for_den):
    """A speaker whose "hall" sounds like "tall", and a bystander whose "then" sounds like "den", by these log-odds."""
    random, model, clips, scores = np.random.default_rng(0), engine.composite, [], []
    for index in range(120):
        intent, said = ["Light", "Fan"][index % 2], ["hall", "den", "porch", "then"][index // 2 % 4]
        heard = {f" {said}": 1, "": 2}
        if said in ("hall", "then"):
            other, log_odds = (" tall", tall_for_hall) if said == "hall" else (" den", then_for_den)
            heard = {f" {said}": 1, other: np.exp(log_odds + random.normal(0, 0.5))}
        log_probs = frames(model, f" {intent.lower()}", heard)
        scores.append(Scores(log_probs, np.arange(4) * 0.08, 0.08))
        label = {} if said == "then" else {"intent": intent, "slots": {"room": said}}
        clips.append(Clip(f"{index}.wav", f"{intent} {said}", **label))
    return make_examples(model.grammar, clips, list(near_misses(model.grammar, clips)), [scores])


def total(trial):
    return sum(trial.errors.values())


@pytest.fixture(scope="module")
def tuned(engine):
    return tune(engine, toy_examples(engine, 1.0, -1.5))


def test_per_state_weights_beat_global_ones_where_words_differ(tuned):
    assert tuned.chosen == "per-state"
    assert total(tuned.trials["per-state"]) < 0.8 * min(total(tuned.trials[name]) for name in ("heuristic", "global"))
    shifts = {each.word: each.shift for each in tuned.weights.words if each.rule == "room"}
    assert shifts["hall"] < 0 < shifts["den"]


def test_the_heuristic_is_kept_when_the_fit_is_no_better(engine):
    found = tune(engine, toy_examples(engine, -12, -12))
    assert not found.is_fitted
    assert replace(found.weights, accepted=START.accepted, rejected=START.rejected) == START


def test_a_limit_on_false_accepts_sets_the_operating_point(engine):
    some = toy_examples(engine, 2.0, -2.0)
    strict, lenient = (tune(engine, some, limit) for limit in (0.0, 0.5))
    assert strict.trials[strict.chosen].accept_rate == 0
    assert strict.trials["global"].weights.backoff < lenient.trials["global"].weights.backoff


def test_too_few_clips_are_refused(engine):
    with pytest.raises(InputError, match="at least 10"):
        tune(engine, toy_examples(engine, 0, 0)[:8])


def test_weights_follow_their_states_through_an_edit(engine, tmp_path):
    weights = Weights(backoff_after=(Adjustment(2, intent="Fan", word="fan"), Adjustment(9, word="gone")))
    edited = GRAMMAR.replace("intents:", 'intents:\n  Stop: ["stop the {room}"]').replace("hall,", "attic,")
    for grammar in GRAMMAR, edited:
        model = composite(tmp_path, grammar, ["stop"], TOKENS, weights)
        change = model.graph.backoff_cost != replace(model, weights=Weights()).graph.backoff_cost
        [state] = np.flatnonzero(change)
        automaton = model.grammar.automaton
        assert [automaton.words[word] for word in automaton.word[automaton.target == state]] == ["fan"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_gives_back_the_weights(tuned, tmp_path, encoding):
    weights = replace(tuned.weights, words=(*tuned.weights.words, Adjustment(1, word="on"), Adjustment(1, word="é")))
    (tmp_path / "w.yaml").write_text(weights.to_yaml(), encoding, newline="\r\n")
    assert read_weights(tmp_path / "w.yaml") == weights


def test_a_version_1_file_opens(request):
    weights = read_weights(request.path.with_name("version-1.weights.yaml"))
    assert (weights.backoff, weights.accepted.slope, weights.words[0]) == (
        7.25,
        0.6,
        Adjustment(-1.5, "", "state", "on"),
    )
    assert weights.backoff_after[0].site == ("SetLight", "", "{room}")
    assert weights.overruling == weights.noise == 0  # it was tuned without them


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("intents: {}", "not a weights file"),
        ("version: 3", "version 3.*upgrade"),
        ("version: 1\nbackof: 3", r"w\.yaml:2.*backof: no such weight"),
        ("version: 1\n\nngram: nan", r"w\.yaml:3.*ngram"),
        ("version: 1\nbackoff: 3,5", r"w\.yaml:2.*number"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "w.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_weights(tmp_path / "w.yaml")


def test_calibration_learns_that_confidence_was_too_high():
    log_odds = np.random.default_rng(0).normal(0, 3, 5000)
    right = np.random.default_rng(1).random(5000) < 1 / (1 + np.exp(1 - log_odds / 2))
    fitted = recalibrated(Calibration(1, 0), 1 / (1 + np.exp(-log_odds)), right)
    assert (fitted.slope, fitted.bias) == pytest.approx((0.5, -1), abs=0.1)


def test_the_command_tunes_on_text_alone_and_replaces_only_weights(tmp_path, examples):
    rooms = ["kitchen", "bedroom", "office", "garden", "garage"]
    rows = [{"text": f"turn {state} the {room} light"} for room in rooms for state in ("on", "off")]
    manifest, output = tmp_path / "say.jsonl", tmp_path / "w.yaml"
    manifest.write_text("\n".join(map(json.dumps, rows)))
    arguments = ["tune", "home", str(manifest), "--speak", "--model", "small", "-o"]
    run = CliRunner().invoke(main, [*arguments, str(output)])
    assert run.exit_code == 0 and "did not see" in run.stdout and "synthetic" in run.stdout
    assert Recognizer("home", model="small", weights=output).recognize(examples / "command.wav").intent

    refused = CliRunner().invoke(main, [*arguments, str(manifest)])
    assert refused.exit_code == 2 and manifest.read_text().count("turn") == 10
