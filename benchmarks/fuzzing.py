"""Damages good files at random. Each must work or be refused with our own error, and what loads must be safe to search.

Usage: python benchmarks/fuzzing.py [TARGET...] [--seconds 10] [--seed 0] [--keep FOLDER]

Numba checks bounds here, so the search is compiled once more, into a cache of its own.
"""

import os
import tempfile

os.environ |= {
    "NUMBA_BOUNDSCHECK": "1",
    "NUMBA_CACHE_DIR": f"{tempfile.gettempdir()}/commandasr-bounds-checked",
    "COMMANDASR_CACHE": (scratch := tempfile.TemporaryDirectory()).name,
}

import argparse
import faulthandler
import logging
import re
import resource
import signal
import string
import sys
import time
import traceback
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from commandasr import AcousticModel, CommandAsrError, Recognizer
from commandasr.acoustic.speech import given_scores
from commandasr.authoring.checking import check
from commandasr.bundle import acceptors, open_bundle
from commandasr.bundle.ngrams import COLUMNS
from commandasr.composite import Composite, Speller, Weights
from commandasr.composite.lexicon import LexiconSpeller, read_lexicon
from commandasr.evaluation import label_clips, read_manifest
from commandasr.exchange.frame_scores import read_scores, write_scores
from commandasr.grammar import Grammar, load_grammar, read_lists
from commandasr.ngram import Ngram, NgramArrays, load_ngram, mix, perplexity, prune, read_sentences, train, write_arpa
from commandasr.ngram.cache import cached
from commandasr.recognition.engine import Engine
from commandasr.recognition.meaning import Reader
from commandasr.weights import read_weights

ROOT = Path(__file__).parents[1]
BUNDLE = ROOT / "tests" / "bundle" / "version1.bundle"
LONGEST_CASE = 10  # seconds of CPU time
DEBRIS = [
    *(bytes([byte]) for byte in b"()[]{}<>|;:,=+*/\\\"'@$&#-.~0 \n\t\r\0\xff"),
    *b"/0/ null {} [] &a *a <<: --- 1e999 nan -inf 99999999999999999999 \\ud800 <unk> </s> \xff\xff\xff\x7f".split(),
    *(text.encode() for text in ("", "²", "٣", "İ", "灯", "\u2028", "9" * 5000)),
]
PIECES = ["<blk>", "|", "'", *string.ascii_lowercase]
MODEL = AcousticModel.external(PIECES, 0, 0.02)
SAID = ["turn on the hall light", "note buy eggs", "set level seven please", "paint it green now"]
HOUSE = open_bundle(BUNDLE).grammar
NGRAM = train([text.split() for text in SAID])

Target = Callable[[Random, Path], object]  # writes a damaged file in the folder, and uses it


def logits(text: str) -> np.ndarray:
    return 9 * np.eye(len(PIECES))[[n for letter in f"{text} " for n in (PIECES.index(letter.replace(" ", "|")), 0)]]


def damaged(data: bytes, random: Random) -> bytes:
    for _ in range(random.randint(1, 3)):
        start, other = random.randrange(len(data) + 1), random.randrange(len(data) + 1)
        new = random.choice([random.choice(DEBRIS), random.choice(DEBRIS), data[other : other + random.randrange(30)]])
        data = data[:start] + new + data[start + random.choice([0, 1, len(new), random.randrange(12)]) :]
    return data


def nudged(array: np.ndarray, random: Random) -> np.ndarray:
    """Mostly with values that look right, since those get past the checks."""
    array = array.copy()
    extremes = [np.nan, np.inf, 3e38, -3e38, -0.9, -500] if array.dtype.kind == "f" else [-1, len(array), 2**31 - 1]
    for place in random.choices(range(len(array)), k=random.randint(1, 2)):
        value = random.choice([random.choice(array), array[place - 1], array[place] + 1, random.choice(extremes)])
        array[place] = np.array(value).astype(array.dtype)
    return array


def search(grammar: Grammar = HOUSE, ngram: Ngram = NGRAM, **changes: object) -> None:
    composite = replace(Composite(grammar, ngram, Speller(MODEL.alphabet), Weights()), **changes)
    for text in SAID:
        Engine(MODEL, composite).decode(given_scores(MODEL, logits(text)), Reader(grammar), nbest=2)


def use_grammar(grammar: Grammar) -> None:
    for text in [*map(" ".join, grammar.sample(3, seed=0)), *SAID]:
        Reader(grammar).typed(text)
        grammar.departure(text)
    check(grammar, {})


def use_ngram(ngram: Ngram, folder: Path) -> None:
    search(ngram=ngram)
    perplexity(ngram, [text.split() for text in SAID])
    write_arpa(prune(mix([ngram, NGRAM], [1, 1]), 1e-3), folder / "out.arpa")
    write_arpa(ngram, folder / "out.arpa")


def use_lists(path: Path) -> None:
    for name, values in read_lists(path).items():
        search(HOUSE.with_list(name, values))


def use_scores(path: Path) -> None:
    for _, matrix in read_scores(path):
        Engine(MODEL, Composite(HOUSE, NGRAM, Speller(MODEL.alphabet), Weights())).decode(
            given_scores(MODEL, matrix), Reader(HOUSE)
        )


def from_files(seeds: list[tuple[str, bytes]], use: Callable[[Path], object], random: Random, folder: Path) -> None:
    name, data = random.choice(seeds)
    (folder / name).write_bytes(damaged(data, random))
    use(folder / name)


def bundle(random: Random, folder: Path) -> None:
    """Its checksums and seals are made right again."""
    with zipfile.ZipFile(BUNDLE) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = random.choice([*members, *[name for name in members if name.startswith("compiled/")] * 3])
    kind, _, stem = name.partition("/")
    if kind == "compiled":
        arcs = np.frombuffer(members[name][acceptors.SEAL_BYTES :], acceptors.ARC).copy()
        column = random.choice(["source", "label", "target", "cost"])
        arcs[column] = nudged(arcs[column], random)
        members[name] = acceptors._seal(stem, arcs.tobytes()) + arcs.tobytes()
    elif stem in COLUMNS:
        members[name] = nudged(np.frombuffer(members[name], COLUMNS[stem]), random).tobytes()
    else:
        members[name] = damaged(members[name], random)
    with zipfile.ZipFile(folder / "a.bundle", "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    opened = open_bundle(folder / "a.bundle")
    search(opened.grammar, opened.ngram(), weights=opened.weights or Weights())
    use_grammar(opened.grammar)


def cached_ngram(random: Random, folder: Path) -> None:
    """An entry with a right checksum and wrong arrays."""
    field, source = random.choice(NgramArrays._fields), random.randbytes(8)
    arrays = NGRAM.arrays._replace(**{field: nudged(getattr(NGRAM.arrays, field), random)})
    cached("fuzzed", source, lambda: replace(NGRAM, arrays=arrays))
    use_ngram(cached("fuzzed", source, lambda: NGRAM), folder)


def targets(folder: Path) -> dict[str, Target]:
    def files(use: Callable[[Path], object], **seeds: str | bytes) -> Target:
        named = [(f"a.{suffix}", data.encode() if isinstance(data, str) else data) for suffix, data in seeds.items()]
        return partial(from_files, named, use)

    manual = re.findall(r"```(yaml|jsgf)\n(.*?)```", (ROOT / "docs" / "grammars.md").read_text("utf-8"), re.S)
    write_arpa(NGRAM, folder / "seed.arpa")
    write_scores([("a", logits("go")), ("b", logits("a"))], folder / "seed.ark", folder / "seed.scp")
    rows = "\n".join(" ".join(map(str, row)) for row in logits("a"))
    return {
        "grammars": partial(
            from_files, [(f"a.{kind}", text.encode()) for kind, text in manual], lambda p: use_grammar(load_grammar(p))
        ),
        "lists": files(use_lists, yaml="name: [Ann, 7, {in: '[the] (tv|telly) 2', out: TV, context: {a: b}}]"),
        "typed text": files(
            lambda path: Reader(HOUSE).typed(path.read_text("utf-8", "surrogateescape")),
            txt="note 1,000.5% at 7:30 - 21st",
        ),
        "manifests": files(
            lambda path: label_clips(read_manifest(path), HOUSE),
            csv='audio,text,intent,slots,context.area\na.wav,"call ann",Call,name=Ann; a=b,Hall\n',
            jsonl='{"audio": "a.wav", "text": "call ann", "intent": "Call", "slots": {"name": "Ann"}}\n',
        ),
        "weights": files(
            lambda path: search(weights=read_weights(path)),
            yaml=(ROOT / "tests" / "evaluation" / "version-1.weights.yaml").read_bytes(),
        ),
        "lexicons": files(
            lambda path: search(speller=LexiconSpeller(read_lexicon(path), MODEL.alphabet)),
            txt="".join(f"{word} 0.5 {' '.join(word)}\n" for word in {*HOUSE.automaton.words, *HOUSE.skip.words})
            + "".join(f"{word} 1 {' '.join(word)}\n" for callee in HOUSE.callees if callee for word in callee.words),
        ),
        "ARPA": files(lambda path: use_ngram(load_ngram(path), path.parent), arpa=(folder / "seed.arpa").read_bytes()),
        "training text": files(lambda path: use_ngram(train(read_sentences([path])), path.parent), txt="\n".join(SAID)),
        "scores": files(
            use_scores,
            ark=(folder / "seed.ark").read_bytes(),
            scp=(folder / "seed.scp").read_bytes(),
            txt=f"a [\n{rows} ]",
        ),
        "archive": files(Recognizer, bundle=BUNDLE.read_bytes()),
        "bundle": bundle,
        "cached n-gram": cached_ngram,
    }


def fuzz(name: str, target: Target, seconds: float, seed: int, keep: Path) -> int:
    """The number of different faults. The first file to show each is kept."""
    outcomes, faults, end = Counter[str](), set(), time.process_time() + seconds
    while time.process_time() < end:
        case = f"{name} {seed} {outcomes.total()}"
        with tempfile.TemporaryDirectory(dir=keep) as folder:  # left behind by a crash
            signal.setitimer(signal.ITIMER_PROF, LONGEST_CASE)
            try:
                target(Random(case), Path(folder))
                outcomes["worked"] += 1
            except CommandAsrError:
                outcomes["refused"] += 1
            except Exception as error:
                outcomes["failed"] += 1
                last = [
                    each for each in traceback.extract_tb(error.__traceback__) if str(ROOT / "commandasr") in each[0]
                ][-1:]
                if (fault := (type(error), *((each.filename, each.lineno) for each in last))) not in faults:
                    faults.add(fault)
                    print(f"{Path(folder).rename(keep / case)}: {error!r:.200}\n{''.join(traceback.format_list(last))}")
    print(f"{name:14}", ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(outcomes.items())), flush=True)
    return len(faults)


def hung(*_: object) -> None:
    raise TimeoutError(f"no end after {LONGEST_CASE} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time, for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="where to leave the files that showed a fault")
    options = parser.parse_args()
    keep = options.keep or Path(tempfile.mkdtemp(prefix="commandasr-faults-"))
    keep.mkdir(exist_ok=True)
    use_ngram(NGRAM, Path(scratch.name))  # compiles the kernels before any clock runs
    faulthandler.enable()
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)  # NumPy's overflows
    signal.signal(signal.SIGPROF, hung)
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    every = targets(Path(scratch.name))
    faults = [fuzz(name, every[name], options.seconds, options.seed, keep) for name in options.targets or every]
    signal.setitimer(signal.ITIMER_PROF, 0)
    sys.exit(any(faults))


if __name__ == "__main__":
    main()
