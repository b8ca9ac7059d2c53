"""Accuracy on real spoken commands. Speed and memory are measured beside the peers.

Usage: python benchmarks/commands.py [--model MODEL] [accuracy] [false-accepts]
"""

import argparse
import random
import time
from functools import partial

import numpy as np
from corpus import COFFEE, DATA, SNRS, WORDS, clips, kitchen, share, show, show_halves, trials

from commandasr import Recognizer
from commandasr.evaluation import Clip, Condition, Outcome, label_clips, near_misses
from commandasr.evaluation.metrics import word_errors

REMOVED = ["latte soy twenty dark", "americano almond twelve triple", "iced skim brown", "house whole"]

right, wrong, accepted = (partial(share, outcome=each) for each in (Outcome.RIGHT, Outcome.WRONG, Outcome.FALSE_ACCEPT))


def word_error_rate(some, transcript):
    errors, words = np.sum([word_errors(trial.clip.text, transcript(trial), "en") for trial in some], axis=0)
    return f"{errors / words:.1%}"


def accuracy(model):
    engine, coffee = Recognizer(COFFEE, model=model).load(), clips("coffee")
    grammar = engine.composite.grammar
    clean, noisy = trials(engine, coffee), trials(engine, coffee, [kitchen(snr) for snr in SNRS])
    measures = [
        ("Coffee orders right, clean", clean, right),
        ("Coffee orders wrong, clean", clean, wrong),
        ("Kitchen mean, right", noisy, right),
        ("Kitchen mean, wrong", noisy, wrong),
        *((f"Right at {snr} dB", [each for each in noisy if each.condition.snr == snr], right) for snr in (6, 12, 18)),
    ]
    for name, word_sets in ("four sets", [words.split() for words in REMOVED]), ("every value in turn", None):
        removals = [each.unlearned() for each in near_misses(grammar, label_clips(coffee, grammar), word_sets)]
        for condition in Condition(), kitchen(12):
            some = [each for each in trials(engine, coffee, [condition], removals) if each.removed]
            measures.append((f"Near-miss accepts, {name}, {condition}", some, accepted))

    words = trials(Recognizer(WORDS, model=model).load(), clips("words"))
    commands = [each for each in words if each.clip.intent]
    speech = trials(engine, clips("open-speech"))
    show_halves(
        [
            *measures,
            ("One-word commands right", commands, right),
            ("One-word commands wrong", commands, wrong),
            ("Other words accepted", [each for each in words if not each.clip.intent and each.clip.text], accepted),
            ("Background accepted", [each for each in words if not each.clip.text], accepted),
            ("Word error rate, open speech", speech, partial(word_error_rate, transcript=lambda t: t.result.text)),
            ("The same for greedy decoding", speech, partial(word_error_rate, transcript=lambda t: t.greedy)),
        ]
    )


def not_commands():
    requests = (DATA / "text" / "slurp-dev.txt").read_text().splitlines()
    random.Random(0).shuffle(requests)  # the weights were chosen with the next 300
    sets = {name: [Clip(each.audio, each.text) for each in clips(name)] for name in ("open-speech", "sounds", "words")}
    return sets | {"requests (synthetic)": [Clip(text=text) for text in requests[:300]]}


def false_accepts(model):
    sets, rows = not_commands(), []
    for name, grammar in {"coffee": COFFEE, "home": "home", "media": "media", "timers": "timers"}.items():
        engine = Recognizer(grammar, model=model).load()
        found = [trials(engine, some) for some in sets.values()]
        rows.append([name, *map(accepted, found), accepted([each for some in found for each in some])])
    show(["False accepts", *sets, "all"], rows)


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "false-accepts": false_accepts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.model)
