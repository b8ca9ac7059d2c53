"""Every command and public call on a usual input and on one ten times the size: CPU time and peak memory.

Usage: python benchmarks/scaling.py [JOB...] [--grows rules] [--model small] [--profile]

Each job runs in a fork of one warm process, so the figures leave out imports and Numba's start, and memory is what the
job adds. A name that starts with a dot is a method of a loaded Recognizer. Linux only.
"""

import argparse
import cProfile
import json
import os
import pstats
import random
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from click.testing import CliRunner

from commandasr import Recognizer
from commandasr.acoustic.audio import SAMPLE_RATE, read_audio
from commandasr.acoustic.model import load_model
from commandasr.acoustic.store import model_folder
from commandasr.cli import main as command_line
from commandasr.ngram import default_ngram, read_sentences, train, write_arpa

CLIP = Path(__file__).parents[1] / "examples" / "command.wav"
SAID = "turn on the kitchen light"
USUAL = {"rules": 100, "values": 1000, "sentences": 3000, "clips": 1, "rows": 10, "words": 100}
# By what grows. G is the grammar; the rest are files that `write_inputs` makes.
FOR_GRAMMARS = ["match G go", "check G", "sample G", "draw G --format dot", "explain G go", "test G"]
FOR_GRAMMARS += ["recognize G a.wav MODEL", "compile G -o a.bundle MODEL"]
COMMANDS = {
    "rules": FOR_GRAMMARS,
    "values": [*FOR_GRAMMARS, "compile small.yaml --openfst out --lm a.arpa MODEL"],
    "sentences": [
        "lm train a.txt -o b.arpa",
        "lm mix a.arpa a.arpa --held-out a.txt --prune 1e-7 -o b.arpa",
        "lm perplexity a.arpa a.txt",
        "recognize G a.wav --lm a.arpa MODEL",
    ],
    "clips": [
        "recognize G a.wav MODEL",
        "listen G --input a.wav MODEL",
        "explain G a.wav MODEL",
        "align a.wav TEXT MODEL",
        "scores write a.wav -o a.ark MODEL",
        "scores recognize G a.ark MODEL",
    ],
    "rows": ["eval G a.jsonl --report a.html MODEL", "tune G a.jsonl -o w.yaml MODEL"],
}

Job = Callable[[], object]


def write_inputs(size: dict[str, int], vocabulary: list[str]) -> None:
    chance = random.Random(0)

    def phrase(length: int) -> str:
        return " ".join(vocabulary[int(len(vocabulary) ** chance.random()) - 1] for _ in range(length))  # Zipf's law

    rules = {f"r{n}": f"({phrase(2)}|{phrase(1)}) [{phrase(1)}] {vocabulary[-n - 1]}" for n in range(size["rules"])}
    grammar = {
        "intents": {"Light": ["turn {state} the {room} light"]} | {n: [f"<{n}> [in the {{room}}]"] for n in rules},
        "expansion_rules": rules,
        "lists": {"state": ["on", "off"], "room": ["kitchen", *(phrase(3) for _ in range(size["values"]))]},
        "tests": [{"say": SAID, "intent": "Light"}],
    }
    Path("G.yaml").write_text(json.dumps(grammar, indent=1))
    Path("small.yaml").write_text(json.dumps({"intents": {"Go": ["go to {room}"]}, "lists": grammar["lists"]}))
    Path("a.txt").write_text("\n".join(phrase(8) for _ in range(size["sentences"])))
    write_arpa(train(read_sentences([Path("a.txt")])), "a.arpa")
    samples = np.tile(np.pad(read_audio(CLIP), (0, SAMPLE_RATE)), size["clips"])
    soundfile.write("a.wav", samples, SAMPLE_RATE)
    # The same ten clips at either size, so what grows is all but the acoustic model's work.
    for number in range(10):
        soundfile.write(f"{number}.wav", np.pad(read_audio(CLIP), (100 * number, 0)), SAMPLE_RATE)
    rows = (json.dumps({"audio": f"{number % 10}.wav", "text": SAID}) for number in range(size["rows"]))
    Path("a.jsonl").write_text("\n".join(rows))


def run(command: str, size: dict[str, int], model: str) -> None:
    filled = {"G": ["G.yaml"], "MODEL": ["--model", model], "TEXT": [f"{SAID} " * size["clips"]]}
    arguments = [each for word in command.split() for each in filled.get(word, [word])]
    result = CliRunner().invoke(command_line, arguments, catch_exceptions=False)
    if result.exit_code > 1:
        raise RuntimeError(result.output)


def calls(grows: str, size: dict[str, int]) -> dict[str, Callable[[Recognizer], object]]:
    """Each is given a loaded recognizer."""
    pcm = (soundfile.read("a.wav", dtype="int16")[0]).tobytes()
    names = json.loads(Path("G.yaml").read_text())["lists"]["room"]
    matching = {"match x100": lambda r: [r.match(text) for text in [SAID, "turn on the oven light"] * 50]}
    hearing = {"recognize nbest=5": lambda r: r.recognize("a.wav", nbest=5), "lattice": lambda r: r.lattice("a.wav")}
    return {
        "rules": matching | hearing,
        "values": matching | {"set_list": lambda r: r.set_list("room", names)},
        "clips": hearing | {"stream": lambda r: [(stream := r.stream()).feed(pcm), stream.flush()]},
        "words": {"match": lambda r: r.match(f"{SAID} " * (size["words"] // 5))},
    }.get(grows, {})


def jobs(grows: str, size: dict[str, int], model: str) -> Iterator[tuple[str, Callable[[], Job]]]:
    """Names, each with what sets its job up."""
    for command in COMMANDS.get(grows, ()):
        name = " ".join(word for word in command.split() if word.isalpha() and word.islower() and word != "go")
        yield name.replace(" out", " --openfst").removesuffix(" dot"), partial(partial, run, command, size, model)
    for name, call in calls(grows, size).items():
        yield f".{name}", partial(with_recognizer, call, model)


def with_recognizer(call: Callable[[Recognizer], object], model: str) -> Job:
    recognizer = Recognizer("G.yaml", model=model)
    recognizer.load()
    return partial(call, recognizer)


def megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024


def measure(set_up: Callable[[], Job], profile: bool) -> list[float]:
    """Seconds and megabytes."""
    if not os.fork():
        try:
            job = set_up()
            Path("/proc/self/clear_refs").write_text("5")  # the peak starts anew
            before, start, profiler = megabytes("VmRSS"), time.process_time(), cProfile.Profile()
            profiler.runcall(job) if profile else job()
            Path("figures").write_text(json.dumps([time.process_time() - start, megabytes("VmHWM") - before]))
            if profile:
                pstats.Stats(profiler).sort_stats("cumulative").print_stats("commandasr/", 18)
        except Exception:
            traceback.print_exc()
            Path("figures").write_text("[NaN, NaN]")
        sys.stdout.flush()
        os._exit(0)
    os.wait()
    return json.loads(Path("figures").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--grows", choices=USUAL)
    parser.add_argument("--model", default="small")
    parser.add_argument("--profile", action="store_true", help="show where the larger jobs spend their time")
    options = parser.parse_args()
    model = str(model_folder(options.model))
    vocabulary = [word for word in default_ngram([]).words[3:30_000] if word.isascii() and word.isalpha()]
    Recognizer("timers", model=load_model(model, threads=1)).recognize(
        CLIP
    )  # a pool of threads would not survive a fork

    print(
        "| Job | Grows | Seconds | At ten times | Ratio | MB | At ten times |\n|---|---|---|---|---|---|---|",
        flush=True,
    )
    for grows, usual in USUAL.items():
        if options.grows not in (None, grows):
            continue
        figures: dict[str, list[list[float]]] = {}
        for size in USUAL, USUAL | {grows: 10 * usual}:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                os.environ["COMMANDASR_CACHE"] = folder
                write_inputs(size, vocabulary)
                default_ngram([])
                for name, set_up in jobs(grows, size, model):
                    if name in (options.jobs or [name]):
                        figures.setdefault(name, []).append(measure(set_up, options.profile and size != USUAL))
        for name, ((seconds, memory), (more_seconds, more_memory)) in figures.items():
            cells = (
                f"{seconds:.2f} | {more_seconds:.2f} | {more_seconds / seconds:.1f} | {memory:.0f} | {more_memory:.0f}"
            )
            print(f"| `{name}` | {usual:,} {grows} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
