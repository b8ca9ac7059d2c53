"""Static graphs under kaldi-decoder beside the search on the fly, and forced alignment.

Usage: python benchmarks/kaldi.py [--model MODEL] [--lm ARPA] [--graphs DIR] [static] [alignment]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from corpus import COFFEE, clips, show
from peers.hosted.decoders import kaldi_decoder

from commandasr import Recognizer
from commandasr.acoustic.audio import SAMPLE_RATE, read_audio
from commandasr.acoustic.model import load_model
from commandasr.alignment import TextDoesNotFit, align
from commandasr.evaluation import score_clips
from commandasr.exchange.frame_scores import log_likelihoods
from commandasr.recognition.meaning import Reader

BEAM, MOST_ACTIVE = 20, 2000
SENTENCES, WORDS_IN_EACH = 24, 6


def timed(function, items):
    start = time.process_time()
    return [function(each) for each in items], time.process_time() - start


def halves(name, outcomes):
    """`outcomes` has a list of truths for each clip. Choices were made on the even-numbered ones."""
    pools = ([truth for clip in some for truth in clip] for some in (outcomes[1::2], outcomes))
    return [name, *(f"{np.mean(pool):.1%} ({sum(pool)} of {len(pool)})" for pool in pools)]


def export(folder, options):
    command = ["compile", COFFEE, "--openfst", folder, "--model", options.model]
    launcher = Path(__file__).parents[1] / "cli.py"
    process = subprocess.Popen([sys.executable, launcher, *command, *(["--lm", options.lm] if options.lm else [])])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the export failed")
    return f"{usage.ru_utime + usage.ru_stime:.0f} s, with a peak of {usage.ru_maxrss / 1e6:.1f} GB"


def sizes(path):
    """As OpenFst's own tool reads them."""
    lines = subprocess.run(["fstinfo", path], capture_output=True, text=True, check=True).stdout.splitlines()
    facts = dict(line.rsplit(maxsplit=1) for line in lines)
    return [f"{int(facts['# of states']):,}", f"{int(facts['# of arcs']):,}", f"{path.stat().st_size / 1e6:.1f}"]


def static(options, scratch):
    folder = options.graphs or scratch / "graphs"
    build = "built earlier" if options.graphs else export(folder, options)
    engine = Recognizer(COFFEE, model=options.model, lm=options.lm).load()
    composite, reader = engine.composite, Reader(engine.composite.grammar, None, None)
    _, joining = timed(lambda each: each.graph, [replace(composite, spelled=WeakKeyDictionary())])
    arrays = [each for each in (*composite.graph, *composite.ngram.arrays) if isinstance(each, np.ndarray)]
    nodes, arcs, size = len(composite.graph.state), len(composite.graph.arc_node), sum(each.nbytes for each in arrays)
    rows = [[name, *sizes(folder / name)] for name in ("G.fst", "L.fst", "T.fst", "TLG.fst")]
    rows.append(["On the fly, with the n-gram", f"{nodes:,}", f"{arcs:,}", f"{size / 1e6:.1f}"])
    show(["Graph", "States", "Arcs", "MB"], rows)

    scores = score_clips(engine.model, clips("coffee"), progress=True)
    seconds = sum(len(each.starts) * each.frame_seconds for each in scores)
    engine.decode(scores[0], reader)  # loads the kernels
    ours = [engine.decode(each, reader).text for each in scores]
    _, searching = timed(lambda each: next(engine.search(each, reader).paths()), scores)
    kaldi_words = partial(kaldi_decoder(folder), beam=BEAM, max_active=MOST_ACTIVE)
    inputs = {
        "search costs": [log_likelihoods(composite.frame_costs(s.log_probs), composite.speller.blank) for s in scores],
        "log-probabilities": [each.log_probs for each in scores],
    }
    speeds, agreement = [["On the fly", f"{joining:.1f} s", f"{1000 * searching / seconds:.1f}"]], []
    for name, matrices in inputs.items():
        theirs, spent = timed(kaldi_words, matrices)
        speeds.append([f"kaldi-decoder, from {name}", build, f"{1000 * spent / seconds:.1f}"])
        agreement.append(halves(f"From {name}", [[one == other] for one, other in zip(ours, theirs, strict=True)]))
    show(["Search", "CPU time to build", "CPU ms a second of speech"], speeds)
    show(["kaldi-decoder gives our words", "Held-out half", "All clips"], agreement)


def alignment(options, _scratch):
    model = load_model(options.model)
    chosen = random.Random(0).sample([clip for clip in clips("words") if clip.text], SENTENCES * WORDS_IN_EACH)
    sentences = [chosen[first::SENTENCES] for first in range(SENTENCES)]
    texts = [" ".join(clip.text for clip in sentence) for sentence in sentences]
    inside, refused = [], []
    for number, (sentence, text) in enumerate(zip(sentences, texts, strict=True)):
        pieces = [read_audio(clip.audio) for clip in sentence]
        samples, edges = np.concatenate(pieces), np.cumsum([0, *map(len, pieces)]) / SAMPLE_RATE
        words = aligned_or_none(model, samples, text)
        middles = [(word.start + word.end) / 2 for word in words] if words else [np.nan] * len(pieces)
        inside.append([start <= at < end for start, at, end in zip(edges, middles, edges[1:], strict=False)])
        refused.append([not aligned_or_none(model, samples, texts[number - 1])])
    rows = [halves("Midpoint in its own clip", inside), halves("Another sentence's text refused", refused)]
    show(["Alignment", "Held-out half", "All sentences"], rows)


def aligned_or_none(model, samples, text):
    try:
        return align(samples, text, SAMPLE_RATE, model=model).words
    except TextDoesNotFit:
        return None


if __name__ == "__main__":
    parts = {"static": static, "alignment": alignment}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--model", default="default")
    parser.add_argument("--lm")
    parser.add_argument("--graphs", type=Path, help="an earlier export of the coffee grammar, with the same options")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for part in arguments.parts:
            parts[part](arguments, Path(temporary))
