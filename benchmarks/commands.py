"""Accuracy, speed and memory on real spoken commands.

Usage: python benchmarks/commands.py [--model MODEL] [accuracy] [false-accepts] [speed]
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import yaml
from corpus import COFFEE, DATA, SNRS, WORDS, clips, kitchen, share, show, show_halves, trials

from commandasr import Recognizer
from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.speech import score_speech
from commandasr.evaluation import Clip, Condition, Outcome, label_clips, near_misses
from commandasr.evaluation.metrics import word_errors
from commandasr.recognition.meaning import Reader

REMOVED = ["latte soy twenty dark", "americano almond twelve triple", "iced skim brown", "house whole"]
TIMED_CLIPS = 100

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


def pocketsphinx(folder, **settings):
    """The coffee grammar's language, factored: written out sentence by sentence it is ten times slower there."""
    import pocketsphinx

    context = yaml.safe_load(COFFEE.read_text())["context"]
    openings = context["expressions"]["orderDrink"][0][1:].partition("]")[0].lower().replace(",", " |")
    a, b, c, milk, sugar = "<size>", "<roast>", "<numberOfShots>", "<milkAmount>", "<sugarAmount>"
    kinds = f"[{a} [{b} [{c}] | {c} [{b}]] | {b} [{a} [{c}] | {c} [{a}]] | {c} [{a} [{b}] | {b} [{a}]]]"
    order = f"({openings}) (a | an) {kinds} <coffeeDrink> [with ({milk} [and {sugar}] | {sugar} [and {milk}])]"
    lists = "".join(f"<{name}> = {' | '.join(values)};\n" for name, values in context["slots"].items())
    path = Path(folder, "coffee.gram")
    path.write_text(f"#JSGF V1.0;\ngrammar coffee;\npublic <order> = {order};\n{lists}")
    decoder = pocketsphinx.Decoder(jsgf=str(path), loglevel="FATAL", **settings)

    def recognize(audio):
        decoder.start_utt()
        decoder.process_raw(soundfile.read(audio, dtype="int16")[0].tobytes(), full_utt=True)
        decoder.end_utt()
        return decoder.hyp()

    return recognize


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def speed(model):
    paths = [each.audio for each in clips("coffee")[:TIMED_CLIPS]]
    longest = max((each.audio for each in clips("open-speech")), key=lambda path: path.stat().st_size)
    command = [sys.executable, "-c", "from commandasr.cli import main; main()", "recognize", "--model", model]
    subprocess.run([*command, COFFEE, *paths[:20], longest], check=True, capture_output=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024

    recognizer = Recognizer(COFFEE, model=model)
    engine, reader = recognizer.load(), Reader(recognizer.grammar)
    with tempfile.TemporaryDirectory() as folder:
        quickest, usual = pocketsphinx(folder, bestpath=False), pocketsphinx(folder)
    recognizer.recognize(paths[0])
    times = np.array([[seconds(each, path) for each in (recognizer.recognize, quickest)] for path in paths])
    ours, theirs = times.mean(axis=0)
    by_default = sum(seconds(usual, path) for path in paths[:20]) / times[:20, 0].sum()
    search = np.mean([seconds(engine.decode, score_speech(engine.model, read_audio(p)), reader) for p in paths[:50]])
    rows = [
        ["Time per coffee clip, warm", f"{ours * 1000:.0f} ms"],
        ["PocketSphinx at its quickest (bestpath off)", f"{theirs * 1000:.0f} ms; we are {theirs / ours:.2f}x as fast"],
        ["PocketSphinx with its default settings (20 clips)", f"we are {by_default:.1f}x as fast"],
        ["Search and slot reading", f"{search * 1000:.1f} ms, {search / times[:50, 0].mean():.1%} of the time"],
        ["Peak memory of `recognize`", f"{peak / 1e9:.2f} GB"],
    ]
    show(["Measure", "Result"], rows)


if __name__ == "__main__":
    parts = {"speed": speed, "accuracy": accuracy, "false-accepts": false_accepts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.model)
