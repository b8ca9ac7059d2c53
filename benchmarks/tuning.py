"""What tuning gains on unseen clips, how well confidence is calibrated, and what an n-gram of the domain gains.

Usage: python benchmarks/tuning.py [weights] [an4]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from commands import seconds
from corpus import COFFEE, DATA, WORDS, clips, kitchen, show, trials

from commandasr import Recognizer
from commandasr.acoustic.speech import score_speech
from commandasr.evaluation import (
    Condition,
    Outcome,
    auroc,
    expected_calibration_error,
    label_clips,
    near_misses,
    score_clips,
)
from commandasr.evaluation.metrics import word_errors
from commandasr.evaluation.tuning import make_examples, tune
from commandasr.evaluation.tuning.tuner import Trial, attempt
from commandasr.ngram import read_sentences, train, write_arpa


def examples_of(engine, some, condition):
    grammar = engine.composite.grammar
    negatives = [each.unlearned() for each in near_misses(grammar, some)]
    return make_examples(grammar, some, negatives, [score_clips(engine.model, some, condition, progress=True)])


def calibration(name, attempts):
    commands = [each for each in attempts if each.is_command]
    everything, accepted = (
        ([each.confidence for each in some], [each.outcome in (Outcome.RIGHT, Outcome.REJECTED) for each in some])
        for some in (attempts, commands)
    )
    errors = (f"{expected_calibration_error(*some):.3f}" for some in (everything, accepted))
    return [name, *errors, f"{auroc(*accepted):.3f}"]


def tuning_and_scoring_times(engine, some, condition):
    scoring = 10 * seconds(lambda: [score_speech(engine.model, condition.samples(clip)) for clip in some[::10]])
    return f"{seconds(lambda: tune(engine, examples_of(engine, some, condition))):.0f} s", f"{scoring:.0f} s"


def weights():
    rows, times, before, after = [], [], [], []
    sets = [("words", WORDS, Condition()), ("coffee", COFFEE, kitchen(6)), ("coffee", COFFEE, kitchen(12))]
    for name, grammar, condition in sets:
        engine = Recognizer(grammar).load()
        some = label_clips(clips(name), engine.composite.grammar)
        found, unseen = (
            tune(engine, examples_of(engine, some[0::2], condition)),
            examples_of(engine, some[1::2], condition),
        )
        tried = {key: Trial(t.weights, attempt(engine, t.weights, unseen)) for key, t in found.trials.items()}
        cells = [f"{sum(t.errors.values())} ({', '.join(map(str, t.errors.values()))})" for t in tried.values()]
        rows.append([f"{name}, {condition}", *cells, found.chosen])
        before += tried["heuristic"].attempts
        after += attempt(engine, found.weights, unseen)

        if condition.snr != 12:
            times.append([name, *tuning_and_scoring_times(engine, some[:: len(some) // 300][:300], condition)])
    print("\nFitted on the even-numbered clips. Errors on the others: all (missed, wrong, false accepts, near misses).")
    show(["Clips", "Heuristic", "Global", "Per-state", "`tune` chose"], rows)
    header = ["Confidence", "Calibration error, all results", "Commands only", "AUROC, commands"]
    show(header, [calibration("Heuristic", before), calibration("Tuned", after)])
    show(["300 clips", "Tuning", "Scoring (ten times that of every tenth)"], times)


def an4():
    with tempfile.TemporaryDirectory() as folder:
        write_arpa(train(read_sentences([DATA / "an4" / "train.txt"])), Path(folder, "an4.arpa"))
        found = trials(Recognizer("home", lm=Path(folder, "an4.arpa")).load(), clips("an4"), [kitchen(6)])
    (ours, words), (greedy, _) = (
        np.sum([word_errors(trial.clip.text, text(trial), "en") for trial in found], axis=0)
        for text in (lambda trial: trial.result.text, lambda trial: trial.greedy)
    )
    show(
        ["AN4 at 6 dB", "Trigram", "Greedy", "Cut"],
        [[f"Errors in {words} words", ours, greedy, f"{1 - ours / greedy:.0%}"]],
    )


if __name__ == "__main__":
    parts = {"weights": weights, "an4": an4}
    for part in sys.argv[1:] or parts:
        parts[part]()
