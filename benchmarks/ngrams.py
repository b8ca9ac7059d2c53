"""The n-gram toolkit beside IRSTLM and KenLM: python benchmarks/ngrams.py [PART...]

Needs `irstlm` (a Debian package) and the dev extra. The last figure needs the default acoustic model.
Times are CPU time.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import kenlm
import numpy as np

from commandasr import Recognizer
from commandasr.files import cache_folder
from commandasr.ngram import default_ngram, load_ngram, perplexity, read_sentences, train, write_arpa
from commandasr.ngram.frequencies import word_frequencies
from commandasr.ngram.model import MARKERS
from commandasr.ngram.smoothing import SMOOTHINGS
from commandasr.text import words_of

DATA = Path(__file__).parents[2] / "shared" / "data"
IRSTLM_METHODS = [(name, backoff) for name in ("wb", "sb", "isb", "ikn") for backoff in ("no", "yes")]
LM_COMMAND = [sys.executable, "-c", "from commandasr.cli.lm import lm; lm()"]
LARGE_SENTENCES = 1_001_000  # of 10 words on average
CLIPS = 20


def slurp(part):
    return list(read_sentences([DATA / "text" / f"slurp-{part}.txt"]))


def kenlm_model(path):
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), config)


def kenlm_perplexity(path, sentences, known_only):
    model = kenlm_model(path)
    scores = [score for words in sentences for score in model.full_scores(" ".join(words))]
    return 10 ** -np.mean([log10 for log10, _, unknown in scores if not (unknown and known_only)])


def run(*command):
    """CPU seconds and peak megabytes of a program that succeeded."""
    # A child starts out with its parent's peak memory, so a small process stands between them.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    output = subprocess.check_output([sys.executable, "-c", measure, *map(str, command)], text=True)
    return tuple(map(float, output.split()))


def irstlm(marked_text, arpa, order, method="ikn", backoff="no"):
    options = {"tr": marked_text, "o": arpa, "n": order, "lm": method, "bo": backoff, "ps": "no"}  # ps: keep singletons
    return run("irstlm", "tlm", *(f"-{name}={value}" for name, value in options.items()))


def write_marked(sentences, path):
    path.write_text("".join(f"<s> {sentence} </s>\n" for sentence in sentences))
    return path


def cpu_seconds(action):
    start = time.process_time()
    action()
    return time.process_time() - start


def quality(folder):
    print("Perplexity on slurp-dev without unknown words, trained on slurp-train, scored by KenLM")
    training, test, arpa = slurp("train"), slurp("dev"), folder / "slurp.arpa"
    marked = write_marked(map(" ".join, training), folder / "slurp.txt")
    for order in range(2, 6):
        ours, theirs = {}, {}
        for smoothing in SMOOTHINGS:
            write_arpa(train(training, order, smoothing), arpa)
            ours[smoothing] = kenlm_perplexity(arpa, test, known_only=True)
        for method in IRSTLM_METHODS:
            irstlm(marked, arpa, order, *method)
            with contextlib.suppress(OSError):  # KenLM refuses a model with a probability above 1
                theirs[method] = kenlm_perplexity(arpa, test, known_only=True)
        best = min(theirs, key=theirs.get)
        print(f"  order {order}:", ", ".join(f"{name} {value:.2f}" for name, value in ours.items()), end="; ")
        print(f"IRSTLM's best of {len(theirs)} ({best[0]}) {theirs[best]:.2f}")


def agreement(folder):
    test = slurp("dev")
    write_arpa(train(slurp("train"), 5), folder / "ours.arpa")
    irstlm(write_marked(map(" ".join, slurp("train")), folder / "slurp.txt"), folder / "irstlm.arpa", 3)
    paths = [path for path in (DATA / "arpa").glob("*/*") if path.suffix != ".txt"]
    gaps = []
    for path in [*paths, folder / "ours.arpa", folder / "irstlm.arpa"]:
        with contextlib.suppress(OSError):  # KenLM reads fewer files than we do
            theirs = kenlm_perplexity(path, test, known_only=False)
            gaps.append(abs(perplexity(load_ngram(path), test).perplexity / theirs - 1))
    print(f"Perplexity against KenLM's, on the {len(gaps)} files that it loads: at most {max(gaps):.5%} apart")


def default(folder):
    ngram = default_ngram([])  # also fills the cache
    print(f"Default n-gram: {len(ngram.words):,} words, built in {cpu_seconds(lambda: default_ngram([])):.3f} s")
    clips = (DATA / "open-speech" / "manifest.jsonl").read_text().splitlines()
    texts = {"slurp-dev": slurp("dev"), "open-speech": [words_of(json.loads(clip)["text"]) for clip in clips]}
    for name, sentences in texts.items():
        result = perplexity(ngram, sentences)
        print(f"  {name}: perplexity {result.known_perplexity:.0f}, {result.unknown_rate:.1%} of words unknown")


def synthetic_sentences(count):
    """Real words at their real frequencies, where each word has some favourite successors. It is not language."""
    random, unigram = np.random.default_rng(0), word_frequencies("en")
    words = np.array(unigram.words[len(MARKERS) :], object)
    shares = np.exp(-unigram.unigram_costs[len(MARKERS) :].astype(float))
    shares /= shares.sum()
    favourites = random.choice(len(words), (len(words), 64), p=shares)
    lengths = random.integers(4, 17, count)
    ids = random.choice(len(words), (16, len(lengths)), p=shares)
    for previous, current in pairwise(ids):
        ranks = random.zipf(1.5, len(lengths)) % 64
        np.copyto(current, favourites[previous, ranks], where=random.random(len(lengths)) < 0.73)
    return [" ".join(row[:length]) for row, length in zip(words[ids.T], lengths, strict=True)]


def scale(folder):
    sentences, text, arpa = synthetic_sentences(LARGE_SENTENCES), folder / "large.txt", folder / "large.arpa"
    text.write_text("\n".join(sentences))
    print(f"A trigram of {sum(sentence.count(' ') + 1 for sentence in sentences):,} synthetic words, from text to ARPA")
    run(*LM_COMMAND, "train", DATA / "text" / "slurp-train.txt", "-o", arpa)  # compiles the kernels
    ours = run(*LM_COMMAND, "train", text, "-o", arpa)
    theirs = irstlm(write_marked(sentences, folder / "large-marked.txt"), folder / "large-irstlm.arpa", 3)
    print("  ours {:.1f} s, {:.0f} MB; IRSTLM {:.1f} s, {:.0f} MB".format(*ours, *theirs), end="; ")
    print(f"{theirs[0] / ours[0]:.1f}x faster")

    first = cpu_seconds(lambda: load_ngram(arpa))
    again = min(cpu_seconds(lambda: load_ngram(arpa).index) for _ in range(3))
    size = sum(load_ngram(arpa).sizes)
    kenlms = min(cpu_seconds(lambda: kenlm_model(arpa)) for _ in range(2))
    print(f"Opening its {size:,} n-grams: first {first:.1f} s, from cache {again:.3f} s", end="; ")
    print(f"KenLM {kenlms:.2f} s; {kenlms / again:.1f}x faster")
    recognition(arpa)


def recognition(arpa):
    clips = sorted((DATA / "coffee").glob("*/*.flac"))[:CLIPS]
    recognizers = [Recognizer(DATA / "coffee" / "coffee_maker.yaml", lm=lm) for lm in (None, arpa)]
    # They take turns, so that both meet the same load on the machine. The first clip only warms them up.
    times = [[cpu_seconds(partial(recognizer.recognize, clip)) for recognizer in recognizers] for clip in clips]
    usual, large = 1000 * np.mean(times[1:], axis=0)
    print(f"A coffee order: {usual:.0f} ms by default, {large:.0f} ms with it; {large / usual:.2f}x as long")


def main():
    parts = {part.__name__: part for part in (quality, agreement, default, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    names = parser.parse_args().parts or parts
    if not set(names) <= set(parts) or not shutil.which("irstlm"):
        parser.error(f"needs irstlm, and parts among {', '.join(parts)}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        # The large model's cache entry goes with the folder, but the acoustic models are the usual ones.
        (cache_folder() / "models").mkdir(parents=True, exist_ok=True)
        Path(folder, "models").symlink_to(cache_folder().resolve() / "models")
        os.environ["COMMANDASR_CACHE"] = folder
        for name in names:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
