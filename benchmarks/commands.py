"""Accuracy on real spoken commands. Speed and memory are measured beside the peers.

Usage: python benchmarks/commands.py [--model MODEL] [orders] [other-noise] [one-word] [false-accepts]
"""

import argparse
import random
import time
from dataclasses import dataclass
from functools import partial

import numpy as np
from corpus import COFFEE, DATA, SNRS, WORDS, clips, kitchen, noise, share, show, show_halves, trials

from commandasr import Recognizer
from commandasr.acoustic.audio import SAMPLE_RATE
from commandasr.evaluation import Clip, Condition, Outcome, label_clips, near_misses
from commandasr.evaluation.metrics import word_errors

REMOVED = ["latte soy twenty dark", "americano almond twelve triple", "iced skim brown", "house whole"]
OTHER_NOISES = "coffee-shop", "music"
EAGER = 0.75  # the sensitivity of Rhino's published run

right, wrong, accepted = (partial(share, outcome=each) for each in (Outcome.RIGHT, Outcome.WRONG, Outcome.FALSE_ACCEPT))


def word_error_rate(some, transcript):
    errors, words = np.sum([word_errors(trial.clip.text, transcript(trial), "en") for trial in some], axis=0)
    return f"{errors / words:.1%}"


def orders(model):
    engine, coffee = Recognizer(COFFEE, model=model).load(), clips("coffee")
    grammar, in_the_kitchen = engine.composite.grammar, [kitchen(snr) for snr in SNRS]
    clean, noisy = trials(engine, coffee), trials(engine, coffee, in_the_kitchen)
    eager = trials(engine.varied(sensitivity=EAGER), coffee, in_the_kitchen)
    measures = [
        ("Coffee orders right, clean", clean, right),
        ("Coffee orders wrong, clean", clean, wrong),
        ("Kitchen mean, right", noisy, right),
        ("Kitchen mean, wrong", noisy, wrong),
        *((f"Right at {snr} dB", [each for each in noisy if each.condition.snr == snr], right) for snr in (6, 12, 18)),
        (f"Kitchen mean, right, at sensitivity {EAGER}", eager, right),
        (f"Kitchen mean, wrong, at sensitivity {EAGER}", eager, wrong),
    ]
    for name, word_sets in ("four sets", [words.split() for words in REMOVED]), ("every value in turn", None):
        removals = [each.unlearned() for each in near_misses(grammar, label_clips(coffee, grammar), word_sets)]
        for condition in Condition(), kitchen(12):
            some = [each for each in trials(engine, coffee, [condition], removals) if each.removed]
            measures.append((f"Near-miss accepts, {name}, {condition}", some, accepted))
    speech = trials(engine, clips("open-speech"))
    measures += [
        ("Word error rate, open speech", speech, partial(word_error_rate, transcript=lambda t: t.result.text)),
        ("The same for greedy decoding", speech, partial(word_error_rate, transcript=lambda t: t.greedy)),
    ]
    show_halves(measures)


def other_noise(model):
    engine, held_out = Recognizer(COFFEE, model=model).load(), clips("coffee")[1::2]
    found = {name: trials(engine, held_out, [Condition(noise(name), snr) for snr in SNRS]) for name in OTHER_NOISES}
    show(["Held-out half", "Right", "Wrong"], [[name, right(some), wrong(some)] for name, some in found.items()])


@dataclass(frozen=True, eq=False)
class Padded(Condition):
    """With a second of white noise on each side."""

    deviation: float = 0.0

    def samples(self, clip):
        before, after = np.random.default_rng(0).normal(0, self.deviation, (2, SAMPLE_RATE)).astype(np.float32)
        return np.concatenate([before, super().samples(clip), after])


def one_word(model):
    engine, words = Recognizer(WORDS, model=model).load(), clips("words")
    found = trials(engine, words)
    commands = [each for each in found if each.clip.intent]
    measures = [
        ("One-word commands right", commands, right),
        ("One-word commands wrong", commands, wrong),
        ("Other words accepted", [each for each in found if not each.clip.intent and each.clip.text], accepted),
        ("Background accepted", [each for each in found if not each.clip.text], accepted),
    ]
    for name, deviation in ("zeros", 0.0), ("noise at -60 dBFS", 0.001):
        padded = [each for each in trials(engine, words, [Padded(deviation=deviation)]) if each.clip.intent]
        measures.append((f"Right, between seconds of {name}", padded, right))
    show_halves(measures)


def not_commands():
    requests = (DATA / "text" / "slurp-dev.txt").read_text().splitlines()
    random.Random(0).shuffle(requests)
    sets = {name: [Clip(each.audio, each.text) for each in clips(name)] for name in ("open-speech", "sounds", "words")}
    return sets | {"requests (synthetic)": [Clip(text=text) for text in requests[:300]]}


def false_accepts(model):
    sets, rows = not_commands(), []
    for name, grammar in {"coffee": COFFEE, "home": "home", "media": "media", "timers": "timers"}.items():
        engine = Recognizer(grammar, model=model).load()
        found = [trials(engine, some) for some in sets.values()]
        eager = trials(engine.varied(sensitivity=EAGER), [clip for some in sets.values() for clip in some])
        rows.append([name, *map(accepted, [*found, [each for some in found for each in some], eager])])
    show(["False accepts", *sets, "all", f"all, at sensitivity {EAGER}"], rows)


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


if __name__ == "__main__":
    parts = {"orders": orders, "other-noise": other_noise, "one-word": one_word, "false-accepts": false_accepts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.model)
