"""The public recordings that lie beside the checkout, and how results on them are counted and shown."""

import json
from functools import cache
from pathlib import Path

from tabulate import tabulate

from commandasr.acoustic.audio import read_audio
from commandasr.evaluation import Condition, label_clips, mix_noise, read_manifest, read_noise
from commandasr.evaluation.trials import Evaluation

DATA = Path(__file__).parents[2] / "shared" / "data"
COFFEE = DATA / "coffee" / "coffee_maker.yaml"
WORDS = Path(__file__).with_name("one-word-commands.yaml")
SNRS = (6, 9, 12, 15, 18, 21, 24)


def manifest(name):
    rows = [json.loads(line) for line in (DATA / name / "manifest.jsonl").read_text().splitlines()]
    return [row | {"audio": DATA / name / row["audio"]} for row in rows]


def clips(name):
    return read_manifest(DATA / name / "manifest.jsonl")


@cache
def noise(name):
    return read_noise(DATA / "noise" / f"{name}.flac")


def noisy(path, snr):
    return mix_noise(read_audio(path), noise("kitchen"), snr)


def kitchen(snr):
    return Condition(noise("kitchen"), snr)


def trials(engine, some, conditions=None, near_misses=()):
    """Scores are cached, so only the first run of a benchmark is slow."""
    evaluation = Evaluation(
        engine, label_clips(some, engine.composite.grammar), conditions or [Condition()], near_misses
    )
    evaluation.run(progress=True)
    if evaluation.unreadable:
        raise next(iter(evaluation.unreadable.values()))
    return evaluation.trials


def share(some, outcome):
    judged = [trial.outcome for trial in some if trial.outcome]
    return f"{judged.count(outcome) / len(judged):.1%} ({judged.count(outcome)} of {len(judged)})"


def show(header, rows):
    print(f"\n{tabulate(rows, header, 'github', disable_numparse=True)}", flush=True)


def show_halves(measures):
    """Each measure is (name, trials, function). The default weights were chosen on the even-numbered clips."""
    rows = [[name, f([each for each in some if each.index % 2]), f(some)] for name, some, f in measures]
    show(["Measure", "Held-out half", "All clips"], rows)
